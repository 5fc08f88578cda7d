"""What an edit breaks: each use of a changed declaration is resolved again in the new text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_index.model.declarations import DATA_KINDS, END, FUNCTION_KINDS, Symbol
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
from lodemap_index.refactor.awaiting import DOUBT, Asynchrony, asynchrony_of, verdict_of
from lodemap_index.refactor.changed_symbols import changed_symbols
from lodemap_index.refactor.counterparts import Counterparts
from lodemap_index.refactor.importers import users_of
from lodemap_index.refactor.lost_bases import dropped_bases, inherited_uses
from lodemap_index.refactor.package_clauses import changed_clause
from lodemap_index.refactor.plan import EditPlan
from lodemap_index.refactor.sites import Sites
from lodemap_index.refactor.stale_paths import documents_remark, stale_paths
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.family import is_constructor, namesakes
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl

_GONE = "no longer resolves"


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


def breakage_of(plan: EditPlan) -> list[Breakage]:
    """Moves break nothing without saying so, and are left out. Places are as the files end up."""
    counterparts = Counterparts(plan.before, plan.imported.after, plan.steps)
    judge = _BreakageChecker(plan, counterparts)
    results = [judge.breakage(*each) for each in changed_symbols(counterparts, plan.steps)]
    results += [judge.of_file(step.path) for step in plan.steps if step.deletes_file]
    moving = {path for step in plan.steps if not step.renaming for path in step.moves}
    results += [
        judge.of_package(path)
        for path in dict.fromkeys(step.path for step in plan.steps if step.splice)
        if path not in moving and changed_clause(plan.before, plan.imported.after, path)
    ]

    def followed(path: str, offset: int) -> tuple[str, int]:
        return plan.revision.follow(path, offset, plan.imported.mark)

    for result in results:
        result.certain = [Break(*followed(*each[:2]), each.problem) for each in result.certain]
        result.mentions = [Break(*followed(*each[:2]), each.problem) for each in result.mentions]
        result.relatives = [followed(*each) for each in result.relatives]
    return results


class _BreakageChecker:
    def __init__(self, plan: EditPlan, counterparts: Counterparts) -> None:
        self._counterparts = counterparts
        self._before, self._after = plan.before, plan.imported.after
        self._old, self._new = Sites(self._before), Sites(self._after)
        self._shifts, self._deleted = plan.imported.shifts, plan.imported.deleted
        self._overlay = plan.revision.base.over(self._after)

    def of_file(self, path: str) -> Breakage:
        """For a file that is deleted."""
        result = Breakage(path, is_gone=True, certain=self._lost_users(path))
        stale, documents = stale_paths(self._before, self._after, {path: ""})
        told = {each.path for each in result.certain}
        result.mentions = [Break(e.path, e.start, e.why) for e in stale if e.path not in told]
        result.possible, result.remarks = len(result.mentions), documents_remark(documents)
        return result

    def of_package(self, path: str) -> Breakage:
        """For a file that stays where it is, and declares another package."""
        result = Breakage(path, is_gone=False, certain=self._lost_users(path))
        result.remarks.append("is in another package now; `move` would mend its users")
        return result

    def _lost_users(self, path: str) -> list[Break]:
        """In each file that needed another, the first place, and each line that imports it."""
        before, found, told = self._before, dict[tuple[str, int], Break](), set[str]()
        for use in users_of(before, path) if path in before.snapshot.entries else ():
            is_telling = use.path not in told or use.role in (Role.IMPORT, Role.WIRING)
            if is_telling and (at := self._moved(use)) is not None:
                sites = self._new.at(use.path, at) if use.role != Role.WIRING else ()
                if not any(self._new.decls(use.path, site) for site in sites):
                    line = self._after.source(use.path).line_of(at)
                    found.setdefault((use.path, line), Break(use.path, at, _GONE))
                    told.add(use.path)
        return list(found.values())

    def breakage(self, path: str, symbol: Symbol, is_gone: bool) -> Breakage:
        before = self._before
        decl = Decl(before.unit(path), symbol.binding)
        thing = names.things_of(before, [FoundSymbol(path, symbol)])[0]
        found = uses_in_code(before, thing)
        result = Breakage(self._counterparts.qualified(path, symbol), is_gone)
        result.possible = sum(self._moved(use) is not None for use in found.possible)
        twin = None if is_gone else self._asynchronies(path, symbol)
        verdicts = [
            Break(use.path, at, self._verdict(decl, use, at, is_gone, twin))
            for use in found.certain
            if (at := self._moved(use)) is not None
        ]
        if not is_gone and (bases := dropped_bases(self._counterparts, path, symbol)):
            verdicts += self._lost_members(decl, symbol)
            result.remarks.append(
                f"is no longer a {' or a '.join(bases)}; where it is passed as one is not checked"
            )
        if is_gone:
            self._add_unseen_users(thing, result)
            verdicts += [
                Break(use.path, at, _GONE)
                for use in wired_uses(before, thing).certain
                if (at := self._moved(use)) is not None
            ]
        for verdict in sorted({*verdicts, *self._in_new_code(path, symbol)}):
            if verdict.problem == DOUBT:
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

    def _asynchronies(self, path: str, symbol: Symbol) -> tuple[Asynchrony, Asynchrony] | None:
        """Those of a function before and after."""
        same = self._counterparts.of(path, symbol)
        if not same or symbol.kind not in FUNCTION_KINDS | DATA_KINDS:
            return None
        return asynchrony_of(self._before, path, symbol), asynchrony_of(self._after, path, same[-1])

    def _lost_members(self, decl: Decl, symbol: Symbol) -> Iterator[Break]:
        is_unsure = self._has_unread_base(decl.unit.path, symbol)
        for path, old in inherited_uses(self._before, decl):
            if (at := self._moved(PossibleUse(path, old.start, old.end, ""))) is not None:
                unit = self._after.unit(path)
                found = [self._after.resolver.site(unit, s) for s in self._new.at(path, at)]
                if found and not any(each.hits for each in found):
                    lost = f"{self._before.source(path).text(old.start, old.end)} {_GONE}"
                    yield Break(path, at, DOUBT if is_unsure else lost)

    def _has_unread_base(self, path: str, symbol: Symbol) -> bool:
        """As the class is after the edit."""
        found = [ancestry(self._after.resolver, d) for d in self._counterparts.decls(path, symbol)]
        return any(each.unread or each.unknown for each in found)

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
        if use.path in self._deleted:
            return None
        shift = self._shifts.get(use.path)
        if shift is None:
            return use.start
        is_kept = shift.keeps(use.start) or self._counterparts.is_renamed_at(use.path, use.start)
        return shift.moved(use.start) if is_kept else None

    def _verdict(
        self,
        decl: Decl,
        use: Use,
        at: int,
        is_gone: bool,
        asynchronies: tuple[Asynchrony, Asynchrony] | None,
    ) -> str:
        """Empty if the use is as sound as it was."""
        if use.role == Role.WIRING:
            return _GONE if is_gone else ""
        pairs = zip(self._old.at(use.path, use.start), self._new.at(use.path, at), strict=False)
        verdicts = [self._of_site(decl, use.path, old, new, is_gone) for old, new in pairs]
        verdicts += [
            verdict_of(self._overlay, use.path, site, *asynchronies)
            for site in self._new.at(use.path, at)
            if asynchronies and site.role == Role.CALL
        ]
        return max(verdicts, key=len, default="")

    def _of_site(self, decl: Decl, path: str, old: Site, new: Site, is_gone: bool) -> str:
        meant = self._old.decls(path, old)
        if meant and not self._new.decls(path, new):
            return DOUBT if self._may_be_inherited(decl) else _GONE
        is_function = decl.binding.kind in FUNCTION_KINDS - {"property"}
        if old.role != Role.CALL:
            is_passed = old.role == Role.READ and is_function and not is_gone
            return DOUBT if is_passed else ""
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
        return "" if is_sound else DOUBT

    def _may_be_inherited(self, decl: Decl) -> bool:
        if not decl.is_member or decl.owner is None or is_constructor(decl):
            return False
        above = ancestry(self._before.resolver, decl.owner)
        return above.external or above.unknown

    def _in_new_code(self, path: str, symbol: Symbol) -> Iterator[Break]:
        """Calls on the lines that the edits wrote."""
        after = self._after
        signatures = set(self._counterparts.decls(path, symbol))
        for where, shift in self._shifts.items():
            if signatures and after.snapshot.language(where) is after.snapshot.language(path):
                unit = after.unit(where)
                spans = (
                    [(0, END)] if where not in self._before.snapshot.entries else shift.written()
                )
                for site in [s for span in spans for s in unit.facts.sites_between(*span)]:
                    fit = fit_of(after, unit, site) if site.role == Role.CALL else None
                    if fit and fit.problem and not signatures.isdisjoint(fit.signatures):
                        yield Break(where, site.start, fit.problem)
