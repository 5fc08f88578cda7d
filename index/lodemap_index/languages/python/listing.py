"""Python's modules and built-in names, for completion."""

import builtins
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator

from lodemap_index.languages.listing import Listing, line_before
from lodemap_index.languages.python import standard_names
from lodemap_index.languages.spec import PRELUDE

_SPECIFIER = re.compile(rb"\s*(?:from +|import +(?:[\w. ]+, *)*)((?:[\w\x80-\xff]*\.)*)(\w*)")
_ENDINGS = (".py", ".pyi", "/")


class PythonListing(Listing):
    def children(self, module: str) -> Iterable[str]:
        folder, name = posixpath.split(module)
        if name.startswith("__init__."):
            return self._modules_in(folder)
        return () if module == PRELUDE or name.endswith(_ENDINGS) else self._modules_in(module)

    def standard_names(self) -> Iterable[str]:
        return [name for name in vars(builtins) if name != "_"]

    def importable_names(self) -> Iterable[str]:
        return standard_names.importable()

    def specifier_before(self, text: bytes, cursor: int) -> tuple[str, int] | None:
        found = _SPECIFIER.fullmatch(line_before(text, cursor))
        return (found[1].decode(), cursor - len(found[2])) if found else None

    def steps(self, importer: str, written: str) -> Iterable[str]:
        if not written:
            return [*self._our_tops(importer), *self._installed_tops(), *sys.stdlib_module_names]
        specifier = written[:-1] if written.strip(".") else written
        found = [each.find(importer, specifier) for each in (self.modules, self.installed)]
        module = next((each for each in found if isinstance(each, str) and each != PRELUDE), None)
        return () if module is None else self.children(module)

    def _modules_in(self, folder: str) -> list[str]:
        names = (re.sub(r"\.pyi?$|/$", "", e) for e in self.entries(folder) if e.endswith(_ENDINGS))
        return [name for name in names if name.isidentifier() and not name.startswith("__")]

    def _our_tops(self, importer: str) -> Iterator[str]:
        """A top-level module lies near the root, as in `backend/src/shop`, or beside its user."""
        paths = [path for path in self.modules.tree.paths if path.endswith(".py")]
        near = {step for path in paths for step in path.removesuffix(".py").split("/")[:3]}
        near.update(self._modules_in(posixpath.dirname(importer)))
        for name in filter(str.isidentifier, near - {"__init__"}):
            if isinstance(found := self.modules.find(importer, name), str) and found != importer:
                yield name

    def _installed_tops(self) -> Iterator[str]:
        for library in self.installed.libraries():
            for place in () if library.is_standard else library.places:
                name = posixpath.basename(place).partition(".")[0].removesuffix("-stubs")
                if name.isidentifier() and not name.startswith("__"):
                    yield name


LISTING = PythonListing
