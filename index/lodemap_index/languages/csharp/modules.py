"""Namespaces, as a project sees them.

A specifier is a namespace's full name, perhaps after a mark. A module's name adds, after `|`, the
projects that are looking.
"""

from collections.abc import Collection, Mapping, Sequence

from lodemap_index.languages.csharp.projects import CSharpProjects
from lodemap_index.languages.csharp.scanning import GLOBAL_USINGS
from lodemap_index.languages.spec import PACKAGE, PRELUDE, FileTree, Language, Missing
from lodemap_index.lowering.packages import Packages

TYPES_OF = "*"
"""Marks a namespace without those inside it, which `using` does not import."""
OWN = "="
"""Marks what the asker's own project declares, where the parts of a partial type are."""
INSIDE = "+"
"""Joins a namespace and a type, to name the partial members of that type."""

_STANDARD = frozenset(
    {"Collections", "Generic", "Concurrent", "ObjectModel", "Linq", "Text", "Threading", "Tasks"}
    | {"Immutable", "IO", "Reflection", "RegularExpressions"}
)


class Namespaces(Packages):
    def __init__(self, tree: FileTree, language: Language) -> None:
        super().__init__(tree, language)
        self._projects = CSharpProjects(tree)
        self._files: dict[str, frozenset[str]] = {}
        self._seen: dict[str, set[str]] = {}

    def find(self, importer: str, specifier: str) -> str | Missing:
        if specifier.lstrip(TYPES_OF + OWN).partition(INSIDE)[0] not in self.known:
            return Missing.LIBRARY
        return "|".join([PACKAGE + specifier, *sorted(self._projects.owners(importer))])

    def broken_manifests(self, folder: str) -> Mapping[str, str]:
        return self._projects.problems(folder)

    def group(self, importer: str, specifier: str) -> Sequence[str]:
        if specifier != GLOBAL_USINGS:
            return ()
        owners = self._projects.owners(importer)
        declaring = sorted(self.members.get(GLOBAL_USINGS, ()))
        files = [p for p in declaring if not owners or owners & self._projects.owners(p)]
        listed = [name for each in sorted(owners) for name in self._projects.by_folder[each].usings]
        found = [self.find(importer, TYPES_OF + name) for name in listed]
        return files + [module for module in found if isinstance(module, str)]

    def child(self, module: str, name: str) -> str | None:
        if module == PRELUDE:
            return PRELUDE if name in _STANDARD else None
        outer, bar, viewers = module.removeprefix(PACKAGE).partition("|")
        inner = f"{outer}.{name}".removeprefix(".")
        if inner in self.known and inner in self._namespaces(bar + viewers):
            return PACKAGE + inner + bar + viewers
        is_standard = inner == "System" or (inner.startswith("System.") and name in _STANDARD)
        return PRELUDE if is_standard else None

    def parts(self, package: str) -> tuple[str, Collection[str]]:
        specifier, *viewers = package.removeprefix(PACKAGE).split("|")
        key = specifier.lstrip(TYPES_OF + OWN)
        if package not in self._files:
            seen = frozenset(() if self.is_out_of_sight(package) else viewers)
            seen = seen if specifier.startswith(OWN) else self._projects.reach(seen)
            self._files[package] = frozenset(
                path
                for path in self.members.get(key.partition(INSIDE)[0], ())
                if not seen or not (owners := self._projects.owners(path)) or owners & seen
            )
        return key, self._files[package]

    def is_out_of_sight(self, package: str) -> bool:
        """Whether only projects that are not referred to have a namespace.

        A `using` of it may reach them all the same: through an imported file, or a built assembly.
        """
        name, bar, viewers = package.removeprefix(PACKAGE + TYPES_OF).partition("|")
        if name not in self.members or self._projects.is_from_library(name):
            return False
        return name not in self._namespaces(bar + viewers)

    def _namespaces(self, viewers: str) -> set[str]:
        """Those that some projects see. Any other must not hide a type of its name."""
        if viewers not in self._seen:
            seen = self._projects.reach(frozenset(viewers.split("|")[1:]))
            found: set[str] = set()
            for name, paths in self.members.items():
                owners = map(self._projects.owners, paths)
                if not seen or any(not each or each & seen for each in owners):
                    steps = name.split(".")
                    found.update(".".join(steps[: n + 1]) for n in range(len(steps)))
            self._seen[viewers] = found
        return self._seen[viewers]
