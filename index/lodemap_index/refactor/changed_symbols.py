"""The symbols that edits take away, or declare in a way that their users may notice."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Symbol
from lodemap_index.refactor.awaiting import asynchrony_of
from lodemap_index.refactor.counterparts import Counterparts
from lodemap_index.refactor.lost_bases import dropped_bases
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.steps import Step
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.values import Decl

_UNNAMED = ("test", "section", "rule", "extension")


def changed_symbols(
    counterparts: Counterparts, steps: Sequence[Step]
) -> list[tuple[str, Symbol, bool]]:
    """Each once, with its file and whether it is gone."""
    before = counterparts.before
    steps = [step for step in steps if step.changes and (step.anchor or step.splice)]
    changes = [(step.path, *each) for step in steps for each in _changed(counterparts, step)]
    changes += [
        (path, symbol, False)
        for path in dict.fromkeys(step.path for step in steps)
        for symbol in _made_otherwise(counterparts, path)
    ]
    found: dict[tuple[str, str], tuple[str, Symbol, bool]] = {}
    for path, symbol, is_gone in changes:
        found.setdefault((path, before.outline(path).qualified(symbol)), (path, symbol, is_gone))
    return list(found.values())


def _made_otherwise(counterparts: Counterparts, path: str) -> Iterator[Symbol]:
    """The classes that had no constructor, and now take other arguments."""
    old, new = _makings(counterparts.before, path), _makings(counterparts.after, path)
    for symbol, has_constructor, fields in old.values():
        name = counterparts.qualified(path, symbol)
        if not has_constructor and name in new and new[name][1:] != (False, fields):
            yield symbol


def _makings(query: Query, path: str) -> dict[str, tuple[Symbol, bool, list[tuple[str, bool]]]]:
    """Each class, whether it has a constructor, and any fields that stand in for one."""
    outline, text = query.outline(path), query.source(path).data
    record, members = edit_rules_of(query, path).record, defaultdict(list)
    for symbol in outline.symbols:
        members[symbol.parent].append(symbol)
    found = {}
    for number, symbol in enumerate(outline.symbols):
        if symbol.kind in ("class", "struct"):
            is_record = record and record.search(text, symbol.start, symbol.signature[1])
            fields = [
                (member.name, b"=" in text[member.at : member.end])
                for member in members[number]
                if is_record and member.kind in DATA_KINDS and not member.attached
            ]
            is_made = any(
                is_constructor(Decl(query.unit(path), m.binding)) for m in members[number]
            )
            found[outline.qualified(symbol)] = symbol, is_made, fields
    return found


def _changed(counterparts: Counterparts, step: Step) -> Iterator[tuple[Symbol, bool]]:
    """The symbols that are gone or are declared otherwise, without what lay inside the former."""
    path, before, after = step.path, counterparts.before, counterparts.after
    old, new = before.outline(path), after.outline(path)

    def old_form(symbol: Symbol) -> Hashable:
        return counterparts.qualified(path, symbol), _form(before, path, symbol)

    def is_reached(symbol: Symbol) -> bool:
        if step.splice is not None:
            return step.splice.start <= symbol.end and symbol.start <= step.splice.end
        is_taken = step.anchor is not None and step.anchor.start <= symbol.at < step.anchor.end
        return is_taken and step.edit.place in ("replace", "delete")

    inside = [s for s in old.symbols if is_reached(s) and s.kind not in _UNNAMED]
    named = {counterparts.name(path, symbol) for symbol in inside}
    kept = [symbol for symbol in new.symbols if symbol.name in named]
    left = Counter[Hashable]((new.qualified(s), _form(after, path, s)) for s in kept)
    left.subtract(
        old_form(s)
        for s in old.symbols
        if counterparts.name(path, s) in named and not is_reached(s)
    )
    remaining, lost, told = {new.qualified(symbol) for symbol in kept}, [], set()
    for symbol in inside:
        form, name = old_form(symbol), counterparts.qualified(path, symbol)
        left[form] -= 1
        parent = old.parent(symbol)
        is_local = parent is not None and parent.kind in FUNCTION_KINDS
        is_same = left[form] >= 0 and not dropped_bases(counterparts, path, symbol)
        if is_same or name in told or (is_local and name not in remaining):
            continue
        if name not in remaining:
            lost.append(symbol)
        if not any(parent is other for other in lost):
            told.add(name)
            yield symbol, name not in remaining or step.edit.place == "delete"


def _form(query: Query, path: str, symbol: Symbol) -> Hashable:
    """What users of a symbol rely on."""
    unit, text = query.unit(path), query.source(path).data
    binding, (start, end) = unit.bindings[symbol.binding], symbol.signature
    params = tuple([(unit.bindings[n].name, unit.bindings[n].flags) for n in binding.params])
    is_function = binding.kind in FUNCTION_KINDS or symbol.kind in FUNCTION_KINDS
    head = b"".join(text[start : end if is_function else symbol.at].split()).replace(b",)", b")")
    is_async = asynchrony_of(query, path, symbol).is_async
    return symbol.kind, binding.flags, params, head, is_async
