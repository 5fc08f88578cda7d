"""Play through the loading of modules, to tell an import cycle that fails from one that is harmless.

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
from lodemap_index.refactor.moves.python.layout import folders_above
from lodemap_index.refactor.moves.python.program import Import, Program, PythonFile, module_place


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
        loaded = (
            [] if step.name and not step.imported else [*self._packages(step.module), step.module]
        )
        return [
            *(step._replace(module=each, name="") for each in loaded),
            *[step][: len(step.name)],
        ]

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
        program = self._program
        if not program.has(path):
            return []
        file, found = program.file(path), []
        called = (
            called_at_load(file) if any(not i.statement.is_top_level for i in file.imports) else {}
        )
        for each in file.imports:
            at, start = each.name.start, each.statement.start
            if each.name.is_type or (source := file.source_of(each)) is None:
                continue
            if not each.statement.is_top_level:
                if syntax.is_for_scripts(file.root, start):
                    continue
                if syntax.functions_around(file.root, start):
                    at = called.get(syntax.statement_at(file.root, start).start_byte, -1)
            if at >= 0:
                found += _of_import(file, each, source, at)
        for chain in file.chains:
            if file.runs_at_load(chain.start) and not syntax.is_for_scripts(file.root, chain.start):
                for package, module, word in zip(
                    chain.modules, chain.modules[1:], chain.words[1:], strict=False
                ):
                    # A package gets its submodule as an attribute only once that has loaded.
                    if not program.has(package) or not program.file(package).bindings(word):
                        found.append(Step(path, chain.start, module, WHOLE))
                for word in chain.words[len(chain.modules) :][:1]:
                    found.append(Step(path, chain.start, chain.modules[-1], word))
        return sorted([step for step in found if program.has(step.module)], key=lambda s: s.at)


def _of_import(file: PythonFile, imported: Import, source: str, at: int) -> Iterator[Step]:
    name = imported.name.name
    if imported.is_star:
        yield Step(file.path, at, source, "", imported)
        theirs = file.program.file(source) if file.program.has(source) else None
        for used in file.unit.facts.names if theirs else ():
            if theirs and theirs.bindings(used) and theirs.exports(used):
                if not file.bindings(used) and file.uses(used):
                    yield Step(file.path, at, source, used, imported)
    elif name and (child := file.program.submodule(source, name)):
        yield Step(file.path, at, child, "", imported)
    else:
        yield Step(file.path, at, source, name, imported)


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
