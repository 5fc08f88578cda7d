"""The packages and classes of Java's libraries, for completion. None is parsed to tell."""

from collections.abc import Iterable

from lodemap_index.languages.java import standard_names
from lodemap_index.languages.java.installed import JavaInstalled
from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.languages.listing import Listing
from lodemap_index.languages.spec import is_library


class JavaListing(Listing):
    installed: JavaInstalled

    def children(self, module: str) -> Iterable[str]:
        return self.installed.names_in(module) if is_library(module) else super().children(module)

    def standard_names(self) -> Iterable[str]:
        return JAVA_LANG

    def importable_names(self) -> Iterable[str]:
        return standard_names.importable()


LISTING = JavaListing
