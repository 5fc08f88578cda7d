"""The workspace's Go packages and modules, as they are before a move."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from lodemap_index.db.query import Query
from lodemap_index.languages.go import LANGUAGE, manifests, packages
from lodemap_index.languages.spec import PACKAGE
from lodemap_index.lowering.manifests import upwards
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.mentions.unindexed import warnings_of_word
from lodemap_index.refactor.edit_targets import check_is_complete
from lodemap_index.refactor.moves.go.constraints import is_never_built
from lodemap_index.refactor.moves.go.sources import (
    BLANK,
    TEST,
    GoFile,
    Package,
    is_exported,
    is_test_file,
)
from lodemap_index.refactor.revision import Place


class Modules:
    """Each module's path, by the folder of its go.mod."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        self.paths = paths

    def home_of(self, folder: str) -> str | None:
        return next((up for up in upwards(folder) if up in self.paths), None)

    def import_path(self, folder: str) -> str:
        """Empty where no module holds the folder."""
        home = self.home_of(folder)
        if home is None or not self.paths[home]:
            return ""
        return f"{self.paths[home]}/{folder.removeprefix(home).lstrip('/')}".rstrip("/")


class Workspace:
    def __init__(self, query: Query) -> None:
        self.query, snapshot = query, query.snapshot
        self.modules = Modules(
            {
                posixpath.dirname(path): manifests.parse(path, snapshot.text(path)).module
                for path in snapshot.entries
                if posixpath.basename(path) == "go.mod"
            }
        )
        self.files = {path: GoFile(query, path) for path in snapshot.files(LANGUAGE)}
        self._folders = defaultdict[str, list[GoFile]](list)
        for path, file in self.files.items():
            self._folders[posixpath.dirname(path)].append(file)
        self._declared: dict[Package, dict[str, list[Place]]] = {}

    def files_in(self, folder: str) -> list[GoFile]:
        return [file for file in self._folders.get(folder, ()) if file.clause]

    def files_of(self, package: Package) -> list[GoFile]:
        return [file for file in self.files_in(package.folder) if file.package == package]

    def package_in(self, folder: str, without: Collection[str] = ()) -> Package | None:
        """The one that the folder builds: not its external tests, nor a generator's."""
        files = [
            file
            for file in self.files_in(folder)
            if file.path not in without and not is_never_built(file.path, file.text)
        ]
        if not files:
            return None
        file = min(files, key=lambda file: (is_test_file(file.path), file.package.name == "main"))
        name = file.package.name
        return Package(folder, name.removesuffix(TEST) if is_test_file(file.path) else name)

    def imported(self, importer: str, path: str) -> Package | None:
        """None for a library's."""
        found = self.query.modules(LANGUAGE).find(importer, path)
        is_ours = isinstance(found, str) and found.startswith(PACKAGE)
        return Package(*packages.split(str(found))) if is_ours else None

    def declared(self, package: Package) -> Mapping[str, list[Place]]:
        """A name has several places where files for different builds declare it."""
        if package not in self._declared:
            found = self._declared[package] = {}
            for file in self.loaded([file.path for file in self.files_of(package)]):
                for symbol in file.symbols:
                    if not symbol.owner and symbol.name not in ("init", BLANK):
                        found.setdefault(symbol.name, []).append((file.path, symbol.at))
        return self._declared[package]

    def exports(self, importer: str, path: str, name: str) -> bool | None:
        """Whether a dot import brings a name. None for a library that is not installed."""
        if not is_exported(name):
            return False
        if package := self.imported(importer, path):
            return any(not is_test_file(file) for file, _ in self.declared(package).get(name, ()))
        installed = self.query.installed(LANGUAGE)
        if not isinstance(found := installed.find(importer, path), str):
            return None
        return any(
            symbol.parent == NONE and not symbol.owner
            for file in installed.parts_for(found, name)[1]
            for symbol in self.query.outline(file).named(name)
        )

    def importers(self, folder: str) -> list[GoFile]:
        path = self.modules.import_path(folder)
        words = re.findall(r"[^\W\d]\w*", path or folder)
        suspects = self.query.mentioning(words[-1], LANGUAGE) if words else list(self.files)
        return [
            file
            for file in self.loaded(suspects)
            if file.clause
            and any(
                each.path == path
                or ((found := self.imported(file.path, each.path)) and found.folder == folder)
                for each in file.imports
            )
        ]

    def loaded(self, paths: Collection[str]) -> list[GoFile]:
        """Parsed side by side."""
        found = [self.files[path] for path in self.query.each(list(paths))]
        check_is_complete(self.query)
        return found

    def unindexed_with(self, word: str) -> list[str]:
        """Remarks that name the Go files which hold a word, and cannot be mended."""
        return warnings_of_word(self.query, word, LANGUAGE.dialects)

    def where(self, path: str, offset: int) -> str:
        return f"{path}:{self.query.snapshot.source(path).line_of(offset)}"
