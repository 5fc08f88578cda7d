"""After a symbol has moved, check what the changed imports do to the loading of modules."""

from collections.abc import Collection
from itertools import islice

from lodemap_index.languages.import_syntax.written import parts
from lodemap_index.refactor.moves.cycles import cycle_remark, new_cycle, spelled
from lodemap_index.refactor.moves.typescript.links import reached
from lodemap_index.refactor.moves.typescript.load_order import EarlyUse, Loading
from lodemap_index.refactor.moves.typescript.move import Move
from lodemap_index.refactor.moves.typescript.script_file import ScriptFile

_MOST_FILES = 600
"""In each direction from the changed files. Each may have to be parsed."""
_MOST_DOUBTS = 3


def check_loading(move: Move, mark: int) -> None:
    links, source, destination = move.links, move.source.path, move.destination.path
    changed = list(dict.fromkeys([source, destination, *move.revision.touched(mark)]))
    above = list(islice(reached(changed, links.importers), _MOST_FILES))
    among = {*above, *islice(reached(above, links.targets), 2 * _MOST_FILES)}
    before = Loading(move.overlay, move.lookup, among, move.keeps_imports)
    after = Loading(move.revision.overlay, move.lookup, among, move.keeps_imports)
    if all(set(before.imports(path)) == set(after.imports(path)) for path in changed):
        return
    if cycle := new_cycle(changed, before.imports, after.imports):
        if move.source.format == "CommonJS":
            raise move.refusal(
                f"`require` would give unfinished exports in the cycle {spelled(cycle)};"
                " first move what it uses"
            )
        move.remarks.append(cycle_remark(cycle))
    imported = {target for path in above for target in before.imports(path)}
    roots = [path for path in above if path not in imported]
    _check_order(move, before, after, roots, changed)
    _check_effects(move, before, after, changed)


def _check_order(
    move: Move, before: Loading, after: Loading, roots: list[str], changed: Collection[str]
) -> None:
    source, destination = move.source.path, move.destination.path
    if move.is_blank:
        roots = [root for root in roots if root != destination]
    loaded = set(reached(roots, before.imports))
    roots += [p for p in changed if p not in loaded and not (move.is_blank and p == destination)]
    failing: dict[EarlyUse, list[str]] = {}
    loads = {}
    for root in roots or [source]:
        found, loads[root] = after.failures(root)
        known = {use.name for use in before.failures(root)[0]} if found else set()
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
        was_loaded = any(path in before.imports(p) for p in move.links.importers(path))
        if gained and effects and not was_loaded and not (move.is_blank and path == destination):
            move.revision.doubt(path, *effects[0], f"now runs whenever {gained[0]} is loaded")
    losing = [
        p
        for p in changed
        if source in before.imports(p) and source not in reached([p], after.imports)
    ]
    if not losing or move.is_type:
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
    for span in relied_on[:1]:
        move.revision.doubt(source, *span, f"no longer runs when {losing[0]} is loaded")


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
