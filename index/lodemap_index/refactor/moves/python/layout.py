"""The dotted name by which one file imports another, once some files have moved.

A name starts at a root, which is a folder on `sys.path`. No interpreter is asked. The imports that
are there show the roots, and failing those, the packages and the projects' files do.
"""

import keyword
import posixpath
from collections.abc import Iterator, Mapping
from itertools import islice

from lodemap_base.errors import Refusal, quoted
from lodemap_index.refactor.moves.python.paths import folders_above, is_package_file, module_place
from lodemap_index.refactor.moves.python.program import Program

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_MOST_WITNESSES = 25


def _steps(place: str, root: str) -> list[str]:
    return [step for step in place[len(root) :].split("/") if step]


def _moved_folders(program: Program, moves: Mapping[str, str]) -> dict[str, str]:
    """Those whose Python files all go, and keep their places in them."""
    found = {}
    for old, new in moves.items():
        for folder in filter(None, folders_above(old)):
            if new.endswith(tail := old[len(folder) :]):
                found[folder] = new.removesuffix(tail)
    for path in filter(program.has, program.query.snapshot.code if found else ()):
        for folder in folders_above(path):
            if folder in found and moves.get(path) != found[folder] + path[len(folder) :]:
                del found[folder]
    return found


class Layout:
    """Importers are given by their paths before the moves, and modules by theirs after."""

    def __init__(self, program: Program, moves: Mapping[str, str] = {}) -> None:
        self._program, self._moves = program, moves
        self.folders = _moved_folders(program, {o: n for o, n in moves.items() if program.has(o)})
        self._paths = {moves.get(path, path) for path in program.entries}
        self._seen: dict[str, list[tuple[str, str]]] = {}
        self.unsure: set[tuple[str, str]] = set()
        """Importers, each with a name whose root may not be on its `sys.path`."""

    def moved(self, module: str) -> str:
        return self._moves.get(module) or self.folders.get(module, module)

    def add_packages(self, paths: Mapping[str, str]) -> list[str]:
        """The `__init__.py` files that some new paths need. Each comes with the path it is like."""
        existing = {f for path in self._program.entries for f in folders_above(path)}
        added = []
        for model, path in paths.items():
            is_packaged = (
                f"{posixpath.dirname(model)}/__init__.py".lstrip("/") in self._program.entries
            )
            for folder in reversed([f for f in folders_above(path) if f not in existing]):
                is_wanted = is_packaged or self.is_package(posixpath.dirname(folder))
                if folder in self.folders.values() or self._is_project(folder):
                    continue
                is_around_one = any(new.startswith(f"{folder}/") for new in self.folders.values())
                if is_around_one and not self._is_in_package(folder):
                    continue
                if is_wanted and not self.is_package(folder):
                    added.append(f"{folder}/__init__.py")
                    self._paths.add(added[-1])
        return added

    def check_is_unrivalled(self, path: str) -> None:
        """Of a module and a package with one name, only one can be imported."""
        place = module_place(path)
        rivals = [f"{folder}.py" for folder in folders_above(path) if folder]
        for rival in rivals if is_package_file(path) else [*rivals, f"{place}/__init__.py"]:
            if rival in self._paths and path.endswith(".py"):
                raise Refusal(
                    f"{quoted(path)} and {quoted(rival)} would share a module's name, so one could"
                    " not be imported; choose another path"
                )

    def is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self._paths

    def is_beside(self, path: str, module: str | None) -> bool:
        """Whether a file could import a module in either way, as one package holds them."""
        folders = posixpath.dirname(path), module_place(module or "")
        return module is not None and self._is_in_package(posixpath.commonpath(folders))

    def specifier(self, importer: str, module: str, like: str = "") -> str:
        """Relative if another specifier of the importer is, and one can be."""
        if like.startswith(".") and (found := self.relative(importer, module)):
            return found
        return self.absolute(importer, module, like)

    def relative(self, importer: str, module: str) -> str:
        """Empty unless one package holds both."""
        folder, place = posixpath.dirname(self.moved(importer)), module_place(module)
        shared = posixpath.commonpath([folder, place])
        if shared == place and not is_package_file(module) and module != place:
            shared = posixpath.dirname(shared)
        if not self._is_in_package(shared):
            root = self._root(importer, module, "")
            if len(shared) <= len(root):
                return ""
        return "." * (1 + len(_steps(folder, shared))) + _dotted(_steps(place, shared), module)

    def absolute(self, importer: str, module: str, like: str = "") -> str:
        root = self._root(importer, module, like)
        steps = _steps(module_place(module), root)
        if not root and self.is_package("") and not (steps and self._roots_in(importer)):
            return self.relative(importer, module)
        name = _dotted(steps, module)
        if name == "__main__":
            raise Refusal(
                f"{quoted(module)} cannot be imported, as `__main__` is whatever program is"
                " running; choose another file"
            )
        if not self._is_on_path(root, importer):
            self.unsure.add((importer, name))
        return name

    def carried(self, source: str, importer: str, specifier: str) -> str:
        """An absolute name that one file uses, for another to use."""
        root, module = self.root_of(source, specifier), self._program.find(source, specifier)
        if root is None or module is None or self._is_on_path(root, importer):
            return specifier
        if root == posixpath.dirname(source) and not self._is_project(root):
            return self.absolute(importer, module)
        return specifier

    def keeps_name(self, importer: str, specifier: str) -> bool:
        """As where a whole root moves, or a package goes from one root to another."""
        module = self.moved(self._program.find(importer, specifier) or "")
        steps = _steps(module_place(module), self._root(importer, module, specifier))
        return steps == specifier.split(".")

    def unresolved(self, importer: str, specifier: str) -> str:
        """Where a relative import would find a module that is generated, or compiled."""
        name = specifier.lstrip(".")
        ups = [".."] * (len(specifier) - len(name) - 1)
        path = posixpath.join(posixpath.dirname(importer), *ups, *name.split("."))
        place = posixpath.normpath(path)
        folders = [folder for folder in folders_above(place) if folder in self.folders]
        return (self.folders[folders[0]] + place[len(folders[0]) :] if folders else place) + ".py"

    def root_of(self, importer: str, specifier: str) -> str | None:
        """That of an absolute import as it resolves before the moves."""
        found = None if specifier.startswith(".") else self._program.find(importer, specifier)
        place, tail = f"/{module_place(found or '')}", "/" + specifier.replace(".", "/")
        return place.removesuffix(tail)[1:] if found and place.endswith(tail) else None

    def _roots_in(self, importer: str) -> list[tuple[str, str]]:
        """The roots that a file's imports show, each with the folder or module under it."""
        if importer not in self._seen:
            imports = self._program.file(importer).imports if self._program.has(importer) else []
            roots = {each.module: self.root_of(importer, each.module) for each in imports}
            self._seen[importer] = [
                (moved, name.partition(".")[0])
                for name, root in roots.items()
                if root is not None and (moved := self._moved_root(root)) is not None
            ]
        return self._seen[importer]

    def _moved_root(self, root: str) -> str | None:
        moved = self.folders.get(root, root)
        return None if moved != root and self._is_in_package(moved) else moved

    def _root(self, importer: str, module: str, like: str) -> str:
        above = list(folders_above(module_place(module))) or [""]
        tops = {folder: _steps(module_place(module), folder)[:1] for folder in above}
        written = self.root_of(importer, like) if like else None
        written = None if written is None else self._moved_root(written)
        if written in tops and tops[written] == like.split(".")[:1]:
            return written
        for witness in self._witnesses(importer, module):
            for root, top in self._roots_in(witness):
                if tops.get(root) == [top]:
                    return root
        likely = {written, *(root for root, _ in self._roots_in(importer))}
        packages = [f for f in folders_above(module) if f and self.is_package(f)]
        if packages and f"{packages[-1]}/__init__.py" in self._program.entries:
            likely.add(posixpath.dirname(packages[-1]))
        if written not in above and self._is_script(importer):
            likely.add(posixpath.dirname(self.moved(importer)))
        fitting = [f for f in above if f in likely or self._is_project(f)]
        return fitting[0] if fitting else ""

    def _witnesses(self, importer: str, module: str) -> Iterator[str]:
        yield importer
        for word in module_place(module).split("/"):
            for file in islice(self._program.mentioning(word), _MOST_WITNESSES):
                yield file.path

    def _is_script(self, importer: str) -> bool:
        """Python puts a script's folder on the path, and pytest a test's."""
        imports = self._program.file(importer).imports if self._program.has(importer) else []
        is_relative = any(each.module.startswith(".") for each in imports)
        return not is_relative and not self._is_in_package(posixpath.dirname(self.moved(importer)))

    def _is_on_path(self, root: str, importer: str) -> bool:
        path = self.moved(importer)
        if root in folders_above(path):
            is_own = root == posixpath.dirname(path) or self.is_package(
                f"{root}/{_steps(path, root)[0]}"
            )
            if is_own or not root or f"{root}/conftest.py" in self._paths:
                return True
        was_beside = root == posixpath.dirname(importer) != posixpath.dirname(path)
        is_shown = any(root == seen for seen, _ in self._roots_in(importer)) and not was_beside
        is_old = any(each.startswith(f"{root}/") for each in self._program.entries)
        return is_shown or not root or (self._is_project(root) and is_old)

    def _is_in_package(self, folder: str) -> bool:
        return any(map(self.is_package, (folder, *filter(None, folders_above(folder)))))

    def _is_project(self, folder: str) -> bool:
        if self._is_in_package(folder):
            return False
        has_manifest = any(posixpath.join(folder, name) in self._paths for name in _PROJECT_FILES)
        return has_manifest or posixpath.basename(folder) == "src"


def _dotted(steps: list[str], module: str) -> str:
    for step in steps:
        if not step.isidentifier() or keyword.iskeyword(step):
            raise Refusal(
                f"{quoted(module)} would have to be imported, and {quoted(step)} cannot be part of"
                " a module's name; choose a path of letters, digits and underscores"
            )
    if not module.endswith((".py", ".pyi")) and "." in posixpath.basename(module):
        raise Refusal(f"{quoted(module)} would have to be imported, which takes a .py file")
    return ".".join(steps)
