"""What an edit breaks: each use of a changed declaration is resolved again in the new text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Symbol
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation import names
from lodemap_index.navigation.mentions.possible import likeliest_first, reason_of, unexplained
from lodemap_index.navigation.mentions.unindexed import unindexed_warnings
from lodemap_index.navigation.names import FoundSymbol
from lodemap_index.navigation.references import uses_in_code
from lodemap_index.navigation.unseen_callers import registered
from lodemap_index.navigation.wired import wired_uses
from lodemap_index.refactor.arity import fit_of
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.planning import EditPlan, Step
from lodemap_index.refactor.sites import Sites
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.family import is_constructor, namesakes
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl

_UNNAMED = ("test", "section", "rule", "extension")
_GONE = "no longer resolves"
_DOUBT = "?"


class Break(NamedTuple):
    path: str
    offset: int
    """In the new text."""
    problem: str


@dataclass
class Breakage:
    """What comes of one symbol's changing or going."""

    name: str
    is_gone: bool
    certain: list[Break] = field(default_factory=list)
    possible: int = 0
    mentions: list[Break] = field(default_factory=list)
    """Those of the possible uses of what is gone that no site explains, the likeliest first."""
    remarks: list[str] = field(default_factory=list)
    sound: int = 0
    relatives: list[tuple[str, int]] = field(default_factory=list)
    """The overrides, bases and prototypes that were not changed with it."""


def breakage_of(before: Query, plan: EditPlan) -> list[Breakage]:
    judge = _BreakageChecker(before, plan)
    found = [
        judge.breakage(step.anchor.path, symbol, is_gone)
        for step in plan.steps
        if step.anchor and step.changes and step.edit.place in ("replace", "delete")
        for symbol, is_gone in _changed(before, plan, step)
    ]
    told = {each.name for each in found}
    return found + [
        judge.breakage(path, symbol, is_gone=False)
        for path in dict.fromkeys(s.anchor.path for s in plan.steps if s.anchor and s.changes)
        for symbol in _made_otherwise(before, plan.after, path)
        if before.outline(path).qualified(symbol) not in told
    ]


def _made_otherwise(before: Query, after: Query, path: str) -> Iterator[Symbol]:
    """The classes that had no constructor, and now take other arguments."""
    old, new = _makings(before, path), _makings(after, path)
    for name, (symbol, has_constructor, fields) in old.items():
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


def _changed(before: Query, plan: EditPlan, step: Step) -> Iterator[tuple[Symbol, bool]]:
    """The symbols that are gone or are declared otherwise, without what lay inside the former."""
    assert step.anchor is not None
    path, start, end = step.anchor.path, step.anchor.start, step.anchor.end
    old, new = before.outline(path), plan.after.outline(path)
    inside = [s for s in old.symbols if start <= s.at < end and s.kind not in _UNNAMED]
    named = {symbol.name for symbol in inside}
    kept = [symbol for symbol in new.symbols if symbol.name in named]
    left = Counter(_form(plan.after, path, symbol) for symbol in kept)
    left.subtract(
        _form(before, path, s) for s in old.symbols if s.name in named and not start <= s.at < end
    )
    remaining, lost, told = {new.qualified(symbol) for symbol in kept}, [], set()
    for symbol in inside:
        form, name = _form(before, path, symbol), old.qualified(symbol)
        left[form] -= 1
        parent = old.parent(symbol)
        is_local = parent is not None and parent.kind in FUNCTION_KINDS
        if left[form] >= 0 or name in told or (is_local and name not in remaining):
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
    return query.outline(path).qualified(symbol), symbol.kind, binding.flags, params, head


class _BreakageChecker:
    def __init__(self, before: Query, plan: EditPlan) -> None:
        self._before, self._after = before, plan.after
        self._old, self._new = Sites(before), Sites(plan.after)
        self._shifts = {path: plan.shift(path) for path in plan.splices}

    def breakage(self, path: str, symbol: Symbol, is_gone: bool) -> Breakage:
        before = self._before
        decl = Decl(before.unit(path), symbol.binding)
        thing = names.things_of(before, [FoundSymbol(path, symbol)])[0]
        found = uses_in_code(before, thing)
        result = Breakage(before.outline(path).qualified(symbol), is_gone)
        result.possible = sum(self._moved(use) is not None for use in found.possible)
        verdicts = [
            Break(use.path, at, self._verdict(decl, use, at, is_gone))
            for use in found.certain
            if (at := self._moved(use)) is not None
        ]
        if is_gone:
            self._add_unseen_users(thing, result)
            verdicts += [
                Break(use.path, at, _GONE)
                for use in wired_uses(before, thing).certain
                if (at := self._moved(use)) is not None
            ]
        for verdict in sorted({*verdicts, *self._in_new_code(path, symbol)}):
            if verdict.problem == _DOUBT:
                result.possible += 1
            elif verdict.problem:
                result.certain.append(verdict)
            else:
                result.sound += 1
        result.relatives = [
            (use.path, at)
            for use in found.declarations
            if use.role == Role.DECLARE and symbol.kind in FUNCTION_KINDS and not is_gone
            if (at := self._moved(use)) is not None and (use.path, use.start) != (path, symbol.at)
        ]
        return result

    def _add_unseen_users(self, thing: Sequence[Decl], result: Breakage) -> None:
        before = self._before
        doubted = wired_uses(before, thing).possible
        found = [PossibleUse(*use[:3], reason_of(before, use)) for use in doubted]
        places = {each[:2]: each for each in (*unexplained(before, thing), *found)}
        result.mentions = [
            Break(each.path, at, each.why)
            for each in likeliest_first(before, thing[0], places.values())
            if (at := self._moved(each)) is not None
        ]
        result.possible += len(result.mentions)
        said = [registered(before, thing[0]), *unindexed_warnings(before, thing)]
        result.remarks = [remark for remark in said if remark]

    def _moved(self, use: Use | PossibleUse) -> int | None:
        shift = self._shifts.get(use.path)
        if shift is None:
            return use.start
        return shift.moved(use.start) if shift.keeps(use.start) else None

    def _verdict(self, decl: Decl, use: Use, at: int, is_gone: bool) -> str:
        """Empty if the use is as sound as it was."""
        if use.role == Role.WIRING:
            return _GONE if is_gone else ""
        pairs = zip(self._old.at(use.path, use.start), self._new.at(use.path, at), strict=False)
        verdicts = [self._of_site(decl, use.path, old, new, is_gone) for old, new in pairs]
        return max(verdicts, key=len, default="")

    def _of_site(self, decl: Decl, path: str, old: Site, new: Site, is_gone: bool) -> str:
        meant = self._old.decls(path, old)
        if meant and not self._new.decls(path, new):
            return _DOUBT if self._may_be_inherited(decl) else _GONE
        is_function = decl.binding.kind in FUNCTION_KINDS - {"property"}
        if old.role != Role.CALL:
            is_passed = old.role == Role.READ and is_function and not is_gone
            return _DOUBT if is_passed else ""
        was = fit_of(self._before, self._before.unit(path), old)
        now = fit_of(self._after, self._after.unit(path), new)
        # A call that did not fit before is meant to fail, or is beyond what the facts describe.
        if now.problem and not was.problem:
            return now.problem
        is_class = decl.binding.kind == "class"
        is_direct = is_class or not set(was.signatures).isdisjoint(namesakes(decl))
        # Only the arguments' types could say whether another overload takes the call.
        has_rivals = (
            decl.unit.language.overloads and len({s.binding.shape for s in was.signatures}) > 1
        )
        is_sound = now.is_sure and not now.problem and (is_direct or is_gone) and not has_rivals
        return "" if is_sound else _DOUBT

    def _may_be_inherited(self, decl: Decl) -> bool:
        if not decl.is_member or decl.owner is None or is_constructor(decl):
            return False
        above = ancestry(self._before.resolver, decl.owner)
        return above.external or above.unknown

    def _in_new_code(self, path: str, symbol: Symbol) -> Iterator[Break]:
        """Calls on the lines that the edits wrote."""
        after = self._after
        outline, name = after.outline(path), self._before.outline(path).qualified(symbol)
        own = [s.binding for s in outline.named(symbol.name) if outline.qualified(s) == name]
        signatures = {Decl(after.unit(path), number) for number in own}
        for where, shift in self._shifts.items():
            if signatures and after.snapshot.language(where) is after.snapshot.language(path):
                unit = after.unit(where)
                for site in [
                    s for span in shift.written() for s in unit.facts.sites_between(*span)
                ]:
                    fit = fit_of(after, unit, site) if site.role == Role.CALL else None
                    if fit and fit.problem and not signatures.isdisjoint(fit.signatures):
                        yield Break(where, site.start, fit.problem)
