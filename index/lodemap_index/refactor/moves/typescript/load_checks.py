"""After a symbol has moved, check what the changed imports do to the loading of modules."""

from collections.abc import Collection
from functools import cache
from itertools import islice

from lodemap_index.lowering.walker import parts
from lodemap_index.refactor.moves.cycles import cycle_remark, import_chain, new_cycle, spelled
from lodemap_index.refactor.moves.typescript.links import reached
from lodemap_index.refactor.moves.typescript.load_order import EarlyUse, Loading
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import ScriptFile

_MOST_FILES = 600
"""In each direction from the changed files. Each may have to be parsed."""
_FEW_FILES = 100
_MOST_DOUBTS = 3


def check_loading(move: Move, mark: int) -> None:
    source, destination = move.source.path, move.destination.path
    changed = list(dict.fromkeys([source, destination, *move.revision.touched(mark)]))
    keeps_imports = cache(move.keeps_imports)
    before = Loading(move.overlay, move.lookup, keeps_imports)
    after = Loading(move.revision.overlay, move.lookup, keeps_imports)
    if all(before.imports(path) == after.imports(path) for path in changed):
        return
    above, among = _near_cycles(move, after, changed)
    if move.manner(move.source).is_commonjs:
        _check_has_no_cycle(move, before, after, changed, among)
    elif cycle := new_cycle(changed, before.within(among), after.within(among)):
        move.remarks.append(cycle_remark(cycle))
    imported = {target for path in above for target in before.within(among)(path)}
    roots = [path for path in above if path not in imported]
    loaded = set(reached(roots, before.within(among)))
    roots += [path for path in changed if path in among and path not in loaded]
    if move.is_blank:
        roots = [root for root in roots if root != destination]
    _check_order(move, before, after, roots, among)
    _check_effects(move, before, after, changed)


def _near_cycles(move: Move, after: Loading, changed: list[str]) -> tuple[list[str], set[str]]:
    """Of the files that may lead to a cycle: those that lead to a changed one, and all nearby."""

    def targets(path: str) -> list[str]:
        return after.imports(path) if path in changed else move.links.targets(path)

    above = list(islice(reached(changed, move.links.importers), _MOST_FILES))
    left = {path: set(targets(path)) for path in islice(reached(above, targets), 2 * _MOST_FILES)}
    while ends := [path for path, following in left.items() if left.keys().isdisjoint(following)]:
        for path in ends:
            del left[path]
    return [path for path in above if path in left], set(left)


def _check_has_no_cycle(
    move: Move, before: Loading, after: Loading, changed: Collection[str], among: Collection[str]
) -> None:
    """`const { a } = require(...)` takes what there is at that moment, and keeps it."""
    ends = move.source.path, move.destination.path
    for path in changed:
        gained = [e for e in after.imports(path) if e in ends or e not in before.imports(path)]
        for each in gained if path in ends else {*gained} & {ends[1]}:
            if back := import_chain(each, path, after.within(among)):
                raise move.refusal(
                    "`require` would give unfinished exports in the cycle"
                    f" {spelled([path, *back[:-1]])}; first move what they share to another file"
                )


def _check_order(
    move: Move, before: Loading, after: Loading, roots: list[str], among: Collection[str]
) -> None:
    failing: dict[EarlyUse, list[str]] = {}
    loads = {}
    for root in roots:
        found, loads[root] = after.failures(root, among)
        known = {use.name for use in before.failures(root, among)[0]} if found else set()
        for use in found:
            if use.name not in known:
                failing.setdefault(use, []).append(root)
    for use, firsts in failing.items():
        if use.is_sure and all(root in firsts for root in loads if use.path in loads[root]):
            raise move.refusal(
                f"through an import cycle, {use.path} would use {use.name} before"
                f" {use.declared_in} has run; first move what they share to a file of its own"
            )
    by_name = {use.name: use for use in sorted(failing, key=lambda use: use.is_sure)}
    for use in sorted(by_name.values(), key=lambda use: not use.is_sure)[:_MOST_DOUBTS]:
        why = f"may come before {use.declared_in} has run, when {failing[use][0]} loads first"
        move.revision.doubt(use.path, use.start, use.end, why)


def _check_effects(move: Move, before: Loading, after: Loading, changed: Collection[str]) -> None:
    source, destination = move.source.path, move.destination.path
    for path in source, destination:
        gained = [p for p in changed if path in after.imports(p) and p != path]
        effects = _effects(after.file(path))
        if not gained or not effects or (move.is_blank and path == destination):
            continue
        if not any(path in before.imports(each) for each in move.links.importers(path)):
            move.revision.doubt(path, *effects[0], f"now runs whenever {gained[0]} is loaded")
    if move.is_type:
        return
    old, rest = move.source, after.file(source)
    shared = {name for name, uses in old.uses.items() if any(move.is_cut(u.start) for u in uses)}
    shared = shared & old.imported.keys() | {move.name}
    starts = [use.start for name in shared for use in rest.uses.get(name, ())]
    relied_on = [(a, b) for a, b in _effects(rest) if any(a <= start < b for start in starts)]
    has_too = {each.module for each in move.destination.imports}
    relied_on += [
        each.module_span
        for each in rest.imports
        if [name[:2] for name in each.names] == [("", "")] and each.module not in has_too
    ]
    for path in changed if relied_on else ():
        still_loaded = islice(reached([path], after.imports), _FEW_FILES)
        if source in before.imports(path) and source not in still_loaded:
            move.revision.doubt(source, *relied_on[0], f"no longer runs when {path} is loaded")
            return


def _effects(file: ScriptFile) -> list[tuple[int, int]]:
    """The statements that do something, other than declare a name or give one a property."""

    def is_property(target: str) -> bool:
        return target.partition(".")[0] in (*file.declarations, "module", "exports")

    return [
        each.byte_range
        for each in file.statements
        if each.type
        in ("expression_statement", "if_statement", "for_in_statement", "try_statement")
        and parts(each)[0].type not in ("string", "internal_module")
        and not is_property(file.assignment(each)[0])
    ]
