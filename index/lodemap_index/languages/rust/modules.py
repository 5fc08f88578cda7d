"""The tree of a crate's files, and the crates of a workspace."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Iterator
from typing import Any

from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing, Modules

CRATES, MACROS = "crates", "macros"
"""Specifiers for the names of crates, and for the macros, which have a scope of their own."""
CHILD, AT_PATH = "mod ", "path "
"""Start the specifiers of `mod name;`, without and with `#[path]`."""

_DECLARATION = re.compile(rb'#\[path\s*=\s*"([^"\n]+)"\]|\bmod (?:r#)?(\w+);|\b(macro_rules)!')
_STANDARD = ("std", "core", "alloc")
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
        self._libraries: dict[str, list[str]] = {}
        self._renames: dict[str, dict[str, str]] = {}
        """For each package's folder, the dependencies that it names, with their crates' names."""
        for path in sorted(tree.paths):
            if posixpath.basename(path) == "Cargo.toml":
                self._read_manifest(path)

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier in (CRATES, MACROS):
            return f"{PACKAGE}{specifier} {self._home(importer)}"
        if specifier.startswith((CHILD, AT_PATH)):
            return self._declared(importer, specifier) or Missing.UNKNOWN
        line = self._ancestors(importer)
        if specifier == "crate":
            return line[-1]
        steps = specifier.count("super")
        return line[steps] if steps < len(line) else Missing.UNKNOWN

    def child(self, module: str, name: str) -> str | None:
        if module == PRELUDE:
            return PRELUDE if name in _STANDARD_MODULES else None
        if not module.startswith(PACKAGE + CRATES):
            return None
        home = module.partition(" ")[2]
        named = self._renames.get(home, {})
        if found := self._libraries.get(named.get(name, "" if home in self._renames else name)):
            return max(found, key=lambda path: len(posixpath.commonprefix([path, home])))
        return PRELUDE if name in _STANDARD else None

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        return MACROS, self._with_macros if package.startswith(PACKAGE + MACROS) else ()

    def _declared(self, path: str, specifier: str) -> str | None:
        folder = posixpath.dirname(path)
        if specifier.startswith(AT_PATH):
            options = [posixpath.normpath(posixpath.join(folder, specifier.removeprefix(AT_PATH)))]
        else:
            # A crate's root and a `mod.rs` have their children beside them; other files, below.
            bases = path.removesuffix(".rs"), folder
            stems = [posixpath.join(base, specifier.removeprefix(CHILD)) for base in bases]
            options = [stem + ending for stem in stems for ending in (".rs", "/mod.rs")]
        return next((option for option in options if option in self._files), None)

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

    def _home(self, path: str) -> str:
        while path and (path := posixpath.dirname(path)) not in self._renames:
            pass
        return path

    def _read_manifest(self, path: str) -> None:
        try:
            manifest = tomllib.loads(self.tree.text(path))
        except (ValueError, RecursionError):
            return
        home, library = posixpath.dirname(path), _table(manifest, "lib")
        package = str(_table(manifest, "package").get("name", "")).replace("-", "_")
        if not package:
            return
        root = posixpath.normpath(posixpath.join(home, str(library.get("path", "src/lib.rs"))))
        own = str(library.get("name", package))
        if root in self._files:
            self._libraries.setdefault(package, []).append(root)
        named = self._renames[home] = {own: package}
        for holder in manifest, *_table(manifest, "target").values():
            for kind in "dependencies", "dev-dependencies", "build-dependencies":
                listed = _table(holder, kind)
                for name in listed:
                    real = str(_table(listed, name).get("package", name))
                    named[name.replace("-", "_")] = real.replace("-", "_")


def _table(holder: Any, key: str) -> dict[str, Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}
