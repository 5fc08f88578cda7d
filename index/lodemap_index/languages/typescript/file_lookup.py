"""Module lookup for rewriting specifiers: it finds assets too, and tells what manifests offer."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from lodemap_index.languages.spec import PRELUDE, FileTree, Language
from lodemap_index.languages.typescript.modules import ENTRY_FIELDS, ScriptModules
from lodemap_index.languages.typescript.specifiers import is_path, mapped, split
from lodemap_index.languages.typescript.tsconfig import CompilerOptions, compiler_options
from lodemap_index.lowering.manifests import Table, join, strings, table, upwards

_SUFFIX = re.compile(r"(?<=.)[?#][^/]*\Z")
_SOURCE_FOLDERS = ("src", "source", "lib", ".")
_FRAMEWORK_PATTERNS = ("$lib/*", "~/*", "@/*", "~~/*", "@site/*")


def without_suffix(specifier: str) -> tuple[str, str]:
    """A specifier, and a bundler's `?raw` or `#fragment` after it."""
    found = _SUFFIX.search(specifier)
    return (specifier[: found.start()], found[0]) if found else (specifier, "")


class FileLookup(ScriptModules):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._files: dict[tuple[str, str], str] = {}
        self._homes: dict[str, str] = {}

    def file(self, importer: str, specifier: str) -> str:
        """Empty if the specifier leads to no file here."""
        folder = importer.rpartition("/")[0]
        key = folder if is_path(specifier) else self._nearest_settings(folder), specifier
        if key not in self._files:
            found = self.find(importer, without_suffix(specifier)[0]) if specifier else ""
            self._files[key] = found if isinstance(found, str) and found != PRELUDE else ""
        return self._files[key]

    def _nearest_settings(self, folder: str) -> str:
        """The folder from which a name means the same, so that it is looked up once for many."""
        if folder not in self._homes:
            is_home = folder in self._configured or self._import_maps.files(folder)
            above = posixpath.dirname(folder)
            self._homes[folder] = folder if is_home else self._nearest_settings(above)
        return self._homes[folder]

    @cached_property
    def _configured(self) -> set[str]:
        """The folders that have a manifest in or under them."""
        is_manifest = re.compile(rf"(?:^|/)(?:{self.language.manifests})\Z").search
        paths = filter(is_manifest, self.tree.paths)
        return {"", *(up for path in paths for up in upwards(posixpath.dirname(path)))}

    def package_of(self, path: str) -> str:
        return self._packages.around(posixpath.dirname(path))

    def manifest(self, home: str) -> Table:
        return self._packages.manifest(home)

    def depends_on(self, path: str, package: str) -> bool:
        return self._packages.dependency(posixpath.dirname(path), package) is not None

    def options_of(self, path: str) -> list[CompilerOptions]:
        """Those of the nearest config, and of the ones that it refers to."""
        return self._options_in(posixpath.dirname(path))

    def options_from(self, config: str) -> CompilerOptions:
        return compiler_options(self._manifests, config, self._package_path)[0]

    def patterns(self, importer: str, target: str) -> Iterator[str]:
        """The aliases and packages by which a file might be reached, with a `*` as in `paths`."""
        folder = posixpath.dirname(importer)
        for options in self._options_in(folder):
            yield from options.paths
        yield from table(self.manifest(self.package_of(importer)), "imports")
        yield from self._bundlers.patterns(folder)
        yield from _FRAMEWORK_PATTERNS
        home = self.package_of(target)
        name = self.manifest(home).get("name")
        if isinstance(name, str) and self.depends_on(importer, name):
            yield from (name + key[1:] for key in self._packages.exports(home))

    def is_barred(self, importer: str, specifier: str) -> bool:
        """Whether it goes into a package of ours by a path that its `exports` leave out."""
        folder, (name, inside) = posixpath.dirname(importer), split(specifier)
        home = None if is_path(specifier) else self._packages.named(name, folder)
        if home is None or any(options.aliases(specifier) for options in self._options_in(folder)):
            return False
        key = f"./{inside}" if inside else "."
        return "exports" in self.manifest(home) and not mapped(self._packages.exports(home), key)

    def entries_naming(self, path: str) -> list[str]:
        """The entry points of a file's package that are it or are built from it, as written."""
        home = self.package_of(path)
        manifest = self.manifest(home)
        entries = list(strings([manifest.get(key) for key in (*ENTRY_FIELDS, "exports", "bin")]))
        if manifest and not entries:
            entries = ["index.js"] if self._file(join(home, "index")) == path else []
        return [
            entry
            for entry in entries
            if any(self._built_from(home, each) == path for each in _filled(entry, path))
        ]

    def _built_from(self, home: str, entry: str) -> str | None:
        """A bundler's settings are not read, so the usual places for sources are tried too."""
        inner = posixpath.normpath(entry).partition("/")[2]
        guesses = [join(home, f"{folder}/{inner}") for folder in _SOURCE_FOLDERS if inner]
        return self._first([*self._sources(home, [entry]), *guesses])

    def _file(self, path: str) -> str | None:
        found = super()._file(path)
        return found or next((p for p in (path, f"{path}.json") if p in self.tree.paths), None)


def _filled(entry: str, path: str) -> list[str]:
    """An entry with its `*` replaced in each way that could lead to a file."""
    if "*" not in entry:
        return [entry]
    steps = posixpath.splitext(path)[0].split("/")
    return [entry.replace("*", "/".join(steps[first:])) for first in range(len(steps))]
