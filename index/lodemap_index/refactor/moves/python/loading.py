"""Play through the loading of modules, to tell an import cycle that fails from a harmless one.

A module that is imported while it is still loading has only the names bound so far. With

    a.py:  from b import g        b.py:  from a import f
           def f(): ...                  def g(): ...

loading `a` starts `b`, which asks for `f` before `a` has come to it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from lodemap_index.model.declarations import END, WHOLE
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.needs import top_level_uses
from lodemap_index.refactor.moves.python import syntax
from lodemap_index.refactor.moves.python.paths import folders_above, module_place
from lodemap_index.refactor.moves.python.program import Import, Program, PythonFile


class Step(NamedTuple):
    """At a place in one file, a module is loaded, and perhaps a name is looked up in it."""

    path: str
    at: int
    module: str
    name: str = ""
    imported: Import | None = None


class Failure(NamedTuple):
    entry: str
    steps: list[Step]
    """From the module that is still loading to the lookup in it."""


class Loader:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.steps: Callable[[str], list[Step]] = cache(self._steps)
        self._bound_at = cache(self._binding_offset)
        self._packages = cache(self._packages_above)

    def imports(self, path: str) -> list[str]:
        return [step.module for step in self.steps(path) if step.imported]

    def loads(self, path: str) -> list[str]:
        """With the packages that are loaded on the way."""
        return [*self._packages(path), *self.imports(path)]

    def closure(self, paths: Iterable[str]) -> list[str]:
        reached = list(dict.fromkeys(paths))
        seen = set(reached)
        for path in reached:
            new = [each for each in dict.fromkeys(self.loads(path)) if each not in seen]
            seen.update(new)
            reached += new
        return reached

    def failure(self, entry: str) -> Failure | None:
        """What goes wrong if a module is the first to be imported."""
        progress: dict[str, int] = {}
        stack = [iter(self._with_packages(Step("", 0, entry)))]
        trail: list[Step] = []
        while stack:
            if (step := next(stack[-1], None)) is None:
                stack.pop()
                if trail:
                    progress[trail.pop().module] = END
                continue
            if step.path:
                progress[step.path] = step.at
            if step.name:
                if progress.get(step.module, END) < self._bound_at(step.module, step.name):
                    first = [each.path for each in (*trail, step)].index(step.module)
                    return Failure(entry, [*trail, step][first:])
            elif step.module not in progress:
                progress[step.module] = 0
                trail.append(step)
                stack.append(
                    s for each in self.steps(step.module) for s in self._with_packages(each)
                )
        return None

    def _with_packages(self, step: Step) -> list[Step]:
        """An import loads a module's packages, then the module, and then looks its name up."""
        if step.name and not step.imported:
            return [step]
        modules = (*self._packages(step.module), step.module)
        loading = [step._replace(module=each, name="") for each in modules]
        return [*loading, step] if step.name else loading

    def _packages_above(self, module: str) -> list[str]:
        inits = (f"{folder}/__init__.py" for folder in folders_above(module_place(module)))
        return [path for path in inits if self._program.has(path)][::-1]

    def _binding_offset(self, module: str, name: str) -> int:
        """0 for a name that is not known to be bound while the module loads."""
        if name == WHOLE:
            return END
        file = self._program.file(module)
        places = [b.at for b in file.bindings(name) if not syntax.is_for_types(file.root, b.at)]
        if not places and (star := file.star_with(name)):
            places = [star.name.start]
        node = syntax.statement_at(file.root, min(places)) if places else None
        if node is None or syntax.functions_around(file.root, min(places)):
            return 0
        is_whole = node.type in (*syntax.DEFINITIONS, "expression_statement")
        return node.end_byte if is_whole else min(places) + 1

    def _steps(self, path: str) -> list[Step]:
        if not self._program.has(path):
            return []
        file = self._program.file(path)
        found = [*_imports_run(file), *_lookups(file)]
        return sorted([s for s in found if self._program.has(s.module)], key=lambda s: s.at)


def _imports_run(file: PythonFile) -> Iterator[Step]:
    called = cache(lambda: called_at_load(file))
    for each in file.imports:
        at: int | None = each.name.start
        if each.name.is_type or (source := file.source_of(each)) is None:
            continue
        if not each.statement.is_top_level and syntax.is_for_scripts(file.root, each.name.start):
            continue
        if not each.statement.is_top_level and syntax.functions_around(file.root, each.name.start):
            at = called().get(syntax.statement_at(file.root, each.name.start).start_byte)
        if at is not None:
            yield from _of_import(file, each, source, at)


def _of_import(file: PythonFile, imported: Import, source: str, at: int) -> Iterator[Step]:
    program, name = file.program, imported.name.name
    if not imported.is_star:
        child = program.submodule(source, name) if name else None
        yield Step(file.path, at, child or source, "" if child else name, imported)
        return
    yield Step(file.path, at, source, "", imported)
    for used in file.unit.facts.names if program.has(source) else ():
        is_supplied = program.file(source).bindings(used) and program.file(source).exports(used)
        if is_supplied and not file.bindings(used) and file.uses(used):
            yield Step(file.path, at, source, used, imported)


def _lookups(file: PythonFile) -> Iterator[Step]:
    program = file.program
    for _, start, words, _, modules in file.chains:
        if not file.runs_at_load(start) or syntax.is_for_scripts(file.root, start):
            continue
        for package, module, word in zip(modules, modules[1:], words[1:], strict=False):
            # A package gets its submodule as an attribute only once that has loaded.
            if not program.has(package) or not program.file(package).bindings(word):
                yield Step(file.path, start, module, WHOLE)
        if len(words) > len(modules):
            yield Step(file.path, start, modules[-1], words[len(modules)])


def called_at_load(file: PythonFile) -> dict[int, int]:
    """For the start of each definition that loading its own file calls, where it first does."""
    uses, found = top_level_uses(file.unit), dict[int, int]()
    calls = sorted(
        (use.start, name, use.is_deferred)
        for name, each in uses.items()
        for use in each
        if use.role == Role.CALL or file.text.endswith(b"@", 0, use.start)
        if any(binding.kind in ("function", "class") for binding in file.bindings(name))
    )
    for at, first, is_deferred in calls:
        if is_deferred or syntax.is_for_scripts(file.root, at):
            continue
        names = [first]
        for name in names:
            node = syntax.statement_at(file.root, file.bindings(name)[-1].at)
            if node.start_byte not in found:
                found[node.start_byte] = at
                names += [n for start, n, _ in calls if node.start_byte <= start < node.end_byte]
    return found


def new_failures(
    before: Loader, after: Loader, changed: Collection[str], origin: Callable[[str], str]
) -> Iterator[Failure]:
    """Of the modules that loaded before. The changed ones come first."""
    reached = after.closure(changed)
    importers: dict[str, list[str]] = {}
    for path in reached:
        for module in after.loads(path):
            importers.setdefault(module, []).append(path)
    entries = list(changed)
    seen = set(entries)
    for path in entries:
        new = [each for each in dict.fromkeys(importers.get(path, ())) if each not in seen]
        seen.update(new)
        entries += new
    for entry in entries:
        if (failure := after.failure(entry)) and not before.failure(origin(entry)):
            yield failure
