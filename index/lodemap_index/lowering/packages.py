"""Module lookup for languages whose files say which dotted package they belong to."""

from collections import defaultdict
from collections.abc import Collection

from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing, Modules


class Packages(Modules):
    """A specifier is a package's full name. The empty one is the root, which every file is in."""

    in_prelude: Collection[str] = ()
    """The standard packages that the prelude stands for."""

    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self.members: dict[str, set[str]] = defaultdict(set)
        self.known = {""}
        languages = language, *tree.peers(language)
        for path, packages in [file for each in languages for file in tree.files(each).items()]:
            for package in packages or ("",):
                self.members[package].add(path)
                while package not in self.known:
                    self.known.add(package)
                    package = package.rpartition(".")[0]

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier in self.known:
            return PACKAGE + specifier
        return PRELUDE if specifier in self.in_prelude else Missing.LIBRARY

    def child(self, module: str, name: str) -> str | None:
        if not module.startswith(PACKAGE):
            return None
        inner = f"{module.removeprefix(PACKAGE)}.{name}".removeprefix(".")
        return PACKAGE + inner if inner in self.known else None

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        key = package.removeprefix(PACKAGE)
        return key, self.members.get(key, ())
