"""The names that are in scope at the cursor."""

from collections.abc import Iterator

from lodemap_index.completion.candidates import Candidate, Rank, is_name, listing_of
from lodemap_index.completion.members import Wanted
from lodemap_index.completion.module_members import is_module, module_members
from lodemap_index.completion.probe import Probe
from lodemap_index.completion.type_members import member_names
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import Flag, Scope
from lodemap_index.model.exprs import ANY_SPACE, NONE, TYPE, VALUE, Name
from lodemap_index.resolve import scopes
from lodemap_index.resolve.context import prelude_scope
from lodemap_index.resolve.traits_in_scope import Place
from lodemap_index.resolve.values import Decl
from lodemap_index.resolve.visibility import reaching

_MOST_SHARERS = 200


def names_in_scope(probe: Probe, space: int, is_wanted: Wanted) -> Iterator[Candidate]:
    """The innermost first."""
    unit, language, number = probe.unit, probe.language, probe.scope
    # Elsewhere, what looks like a value may be the type that a declaration starts with.
    space = space if space == TYPE or (space == VALUE and language.computed_types) else ANY_SPACE
    is_deferred, merge_key = False, ""
    while number != NONE:
        scope = unit.scopes[number]
        yield from _declared(probe, scope, space, is_deferred)
        yield from _starred(probe, number, is_wanted)
        is_deferred, merge_key = (
            is_deferred or scope.kind == "function",
            merge_key or scope.merge_key,
        )
        number = scope.parent
    yield from _shared(probe, merge_key) if merge_key else ()
    standard = list(listing_of(probe.query, language).standard_names())
    if not standard and language.prelude:
        sketched = prelude_scope(probe.r.unit(PRELUDE, language)).names
        standard = [name for name in sketched if not name.startswith("_")]
    yield from (Candidate(name, Rank.STANDARD) for name in standard)


def keywords(probe: Probe) -> Iterator[Candidate]:
    for word in probe.language.edit_rules.reserved:
        yield Candidate(word, Rank.KEYWORD, kind="keyword")


def _declared(probe: Probe, scope: Scope, space: int, is_deferred: bool) -> Iterator[Candidate]:
    unit, at = probe.unit, probe.word.start
    rank = Rank.OWN if scope.kind in ("module", "members") else Rank.LOCAL
    for name, listed in scope.names.items():
        numbers = [n for n in listed if not unit.bindings[n].flags & Flag.ATTACHED]
        numbers = [number for number in numbers if unit.bindings[number].space & space]
        if scope.kind == "sequence":
            numbers = [number for number in numbers if unit.bindings[number].visible_from <= at]
        elif space != TYPE:
            numbers = reaching(unit, numbers, at, is_deferred)
        if numbers:
            yield Candidate(name, rank, Decl(unit, numbers[-1]))


def _starred(probe: Probe, number: int, is_wanted: Wanted) -> Iterator[Candidate]:
    r, unit = probe.r, probe.unit
    for star in reversed(unit.scopes[number].stars):
        sources = r.value(unit, star)
        for module in filter(is_module, sources):
            for each in module_members(probe, module, by_star=True):
                yield each._replace(rank=Rank.INHERITED)
        typed = tuple([source for source in sources if not is_module(source)])
        names = dict.fromkeys(member_names(r, Place(unit, number), typed) if typed else ())
        for name in (name for name in names if is_name(name) and is_wanted(name)):
            for hit in scopes.lookup(r, unit, Name(name, number, probe.word.start)).hits[:1]:
                yield Candidate(name, Rank.OWN if hit.decl.is_ours else Rank.INHERITED, hit.decl)


def _shared(probe: Probe, merge_key: str) -> Iterator[Candidate]:
    """What other files put in scope with no import, as scripts do."""
    paths = probe.r.mentioning(merge_key, probe.language)[:_MOST_SHARERS]
    for unit in probe.r.units(paths, probe.language):
        if merge_key in unit.facts.shared:
            for name, numbers in unit.scopes[unit.facts.shared[merge_key]].names.items():
                yield Candidate(name, Rank.INHERITED, Decl(unit, numbers[0]))
