"""The modules and the global names of TypeScript and JavaScript, for completion."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from lodemap_index.languages.listing import Listing, line_before
from lodemap_index.languages.typescript import platform_names
from lodemap_index.languages.typescript.installed import ScriptInstalled
from lodemap_index.languages.typescript.modules import ScriptModules
from lodemap_index.lowering.manifests import join

_SPECIFIER = re.compile(
    rb"""(?:\bfrom|\bimport *\(?|\brequire *\() *["']((?:[^"'\n]*/)?)([^"'/\n]*)\Z"""
)
_SCRIPT = re.compile(r"(\.d)?\.[jt]sx?$")
_OTHER_MODULE = re.compile(r"(/|\.([cm][jt]s|vue|svelte|astro|json|s?css))$")
_WITH_ENDING = re.compile(r"""(?:from|import) *["']\.[^"'\n]*\.(js|ts)["']""")


class ScriptListing(Listing):
    modules: ScriptModules
    installed: ScriptInstalled

    def standard_names(self) -> Iterable[str]:
        return self.installed.global_names() or platform_names.PREDECLARED

    def importable_names(self) -> Iterable[str]:
        members = (name for names in platform_names.STANDARD_MEMBERS.values() for name in names)
        return [*platform_names.STANDARD_MODULES, *members]

    def specifier_before(self, text: bytes, cursor: int) -> tuple[str, int] | None:
        found = _SPECIFIER.search(line_before(text, cursor)[-300:])
        return (found[1].decode(errors="replace"), cursor - len(found[2])) if found else None

    def steps(self, importer: str, written: str) -> Iterator[str]:
        here = posixpath.dirname(importer)
        # A project whose imports spell the ending needs it in each.
        spelled = _WITH_ENDING.search(self.modules.tree.text(importer))
        aliased = (posixpath.dirname(each) for each in self.modules.aliased(here, f"{written}x"))
        for folder in [join(here, written)] if written.startswith(".") else aliased:
            for name in self.entries(folder):
                if _SCRIPT.search(name) and posixpath.join(folder, name) != importer:
                    is_whole = spelled and spelled[1] == "ts"
                    yield name if is_whole else _SCRIPT.sub(".js" if spelled else "", name)
                elif _OTHER_MODULE.search(name):
                    yield name.removesuffix("/")
        if not written.startswith("."):
            packages = self.installed.importable()
            yield from (name[len(written) :] for name in packages if name.startswith(written))


LISTING = ScriptListing
