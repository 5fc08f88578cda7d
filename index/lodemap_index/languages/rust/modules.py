"""The tree of a crate's files, and the crates of a workspace."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

from lodemap_index.languages.rust.manifests import Cargo
from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing, Modules

CRATES, MACROS = "crates", "macros"
"""Specifiers for the names of crates, and for the macros, which have a scope of their own."""
EXPORTED_MACROS, USED_MACROS = "(macros)", "(macro_use)"
"""What a library's root offers, and what a root takes by `#[macro_use] extern crate`."""
OF_LIBRARY = "rust-library"
"""The dialect of installed files."""
CHILD, AT_PATH = "mod ", "path "
"""Start the specifiers of `mod name;`, without and with `#[path]`."""

_DECLARATION = re.compile(rb'#\[path\s*=\s*"([^"\n]+)"\]|\bmod (?:r#)?(\w+);|\b(macro_rules)!')
STANDARD = ("std", "core", "alloc")
_STANDARD_MODULES = frozenset(
    {
        "borrow",
        "boxed",
        "cell",
        "collections",
        "convert",
        "io",
        "iter",
        "mem",
        "ops",
        "option",
        "pin",
    }
    | {"rc", "result", "slice", "sync", "vec", "cmp", "hash_map", "btree_map", "string", "future"}
)


def declared_modules(text: bytes) -> Iterator[str]:
    for path, name, macro in _DECLARATION.findall(text):
        yield MACROS if macro else (AT_PATH if path else CHILD) + (path or name).decode()


def module_files(path: str, specifier: str) -> list[str]:
    """Where the module may be that a file declares."""
    folder = posixpath.dirname(path)
    if specifier.startswith(AT_PATH):
        return [posixpath.normpath(posixpath.join(folder, specifier.removeprefix(AT_PATH)))]
    # A crate's root and a `mod.rs` have their children beside them; other files, below.
    bases = path.removesuffix(".rs"), folder
    stems = [posixpath.join(base, specifier.removeprefix(CHILD)) for base in bases]
    return [stem + ending for stem in stems for ending in (".rs", "/mod.rs")]


class RustModules(Modules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._files = tree.files(language)
        self._with_macros = {path for path, found in self._files.items() if MACROS in found}
        self._parents: dict[str, str] = {}
        for path, specifiers in self._files.items():
            for specifier in specifiers:
                if (child := self._declared(path, specifier)) not in (None, path):
                    self._parents.setdefault(child or "", path)
        self.cargo = Cargo(tree, self._files)

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier in (CRATES, MACROS):
            return f"{PACKAGE}{specifier} {self.cargo.home(importer)}"
        if specifier.startswith((CHILD, AT_PATH)):
            return self._declared(importer, specifier) or Missing.UNKNOWN
        line = self._ancestors(importer)
        if specifier == "crate":
            return line[-1]
        steps = specifier.count("super")
        return line[steps] if steps < len(line) else Missing.UNKNOWN

    def child(self, module: str, name: str) -> str | Missing | None:
        if module == PRELUDE:
            return PRELUDE if name in _STANDARD_MODULES else None
        if not module.startswith(PACKAGE + CRATES):
            return None
        found = self.cargo.crate(module.partition(" ")[2], name)
        return PRELUDE if name in STANDARD and not isinstance(found, str) else found

    def broken_manifests(self, folder: str) -> Mapping[str, str]:
        return self.cargo.problems(folder)

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        return MACROS, self._with_macros if package.startswith(PACKAGE + MACROS) else ()

    def _declared(self, path: str, specifier: str) -> str | None:
        return next((each for each in module_files(path, specifier) if each in self._files), None)

    def _ancestors(self, path: str) -> list[str]:
        line = [path]
        while (parent := self._parents.get(line[-1]) or self._by_layout(line[-1])) not in (
            None,
            *line,
        ):
            line.append(parent or "")
        return line

    def _by_layout(self, path: str) -> str | None:
        """The parent of a file that a macro or an inline module declares."""
        folder = posixpath.dirname(path.removesuffix("/mod.rs"))
        if (
            path.endswith(("/lib.rs", "/main.rs"))
            or "/src/" not in f"/{path}"
            or folder.endswith("/bin")
        ):
            return None
        options = [f"{folder}/mod.rs", f"{folder}.rs", f"{folder}/lib.rs", f"{folder}/main.rs"]
        found = next((option for option in options if option in self._files), None)
        return found or self._by_layout(f"{folder}.rs")
