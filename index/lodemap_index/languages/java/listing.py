"""The packages and classes of Java's libraries, for completion. None is parsed to tell."""

import re
from collections.abc import Iterable

from lodemap_index.languages.java import standard_names
from lodemap_index.languages.java.installed import JavaInstalled
from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.languages.listing import Listing, line_before
from lodemap_index.languages.spec import is_library

_FIRST_STEP = re.compile(rb"\s*import +(?:static +)?(\w*)")


class JavaListing(Listing):
    installed: JavaInstalled

    def children(self, module: str) -> Iterable[str]:
        return self.installed.names_in(module) if is_library(module) else super().children(module)

    def standard_names(self) -> Iterable[str]:
        return [*JAVA_LANG, "var"]

    def specifier_before(self, text: bytes, cursor: int) -> tuple[str, int] | None:
        """Only its first step: the others are members."""
        found = _FIRST_STEP.fullmatch(line_before(text, cursor))
        return ("", cursor - len(found[1])) if found else None

    def steps(self, importer: str, written: str) -> Iterable[str]:
        roots = (each.find(importer, "") for each in (self.modules, self.installed))
        return [
            "static",
            *(n for root in roots if isinstance(root, str) for n in self.children(root)),
        ]

    def importable_names(self) -> Iterable[str]:
        return standard_names.importable()


LISTING = JavaListing
