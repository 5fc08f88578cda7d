"""The names that are in scope at the cursor."""

from collections.abc import Iterator
from functools import cache

from lodemap_index.completion.candidates import Candidate, Rank, Wanted, is_name, listing_of
from lodemap_index.completion.module_members import is_module, module_members
from lodemap_index.completion.probe import Probe
from lodemap_index.completion.type_members import member_names
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import FUNCTION_KINDS, Binding, Flag, Scope
from lodemap_index.model.exprs import ANY_SPACE, NONE, TYPE, VALUE, Either, Name
from lodemap_index.model.facts import Role
from lodemap_index.resolve import scopes
from lodemap_index.resolve.ancestry import ancestry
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
    yield from _variables_beside(probe)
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


def _variables_beside(probe: Probe) -> Iterator[Candidate]:
    """Where a word that is no variable yet is a call, as in Ruby, its scope has no variables."""
    unit, at = probe.unit, probe.word.start
    if not any(isinstance(unit.exprs[s.node], Either) for s in probe.sites if s.role == Role.CALL):
        return
    outline = probe.query.outline(probe.path)
    around = outline.around(at)
    for site in unit.facts.sites_between(around.start if around else 0, at):
        binding = unit.bindings[site.node] if site.role == Role.DECLARE else None
        if binding and _is_local(binding) and outline.around(site.start) is around:
            yield Candidate(binding.name, Rank.LOCAL, Decl(unit, site.node))


def _is_local(binding: Binding) -> bool:
    return binding.symbol == NONE and binding.kind in ("variable", "parameter")


def keywords(probe: Probe) -> Iterator[Candidate]:
    words = _words_of_grammar(probe.query.snapshot.entry(probe.path).dialect)
    for word in *words, *probe.language.edit_rules.reserved:
        yield Candidate(word, Rank.KEYWORD, kind="keyword")


@cache
def _words_of_grammar(dialect: str) -> list[str]:
    """With those that are keywords only in some places, as TypeScript's `readonly` is."""
    from lodemap_index.syntax.grammars import grammar_of  # It loads tree-sitter.

    grammar = grammar_of(dialect).language
    tokens = [n for n in range(1, grammar.node_kind_count) if not grammar.node_kind_is_named(n)]
    words = [grammar.node_kind_for_id(n) or "" for n in tokens if grammar.node_kind_is_visible(n)]
    return [word for word in words if word.isalpha() and word[1:]]


def overridable(probe: Probe, method: Decl) -> Iterator[Candidate]:
    """Where a method is being named: those of its class's bases that the class lacks."""
    owner = method.owner if method.is_member else None
    taken = set(method.scope.names)
    for base in ancestry(probe.r, owner).classes if owner else ():
        members = (
            base.unit.scopes[base.binding.members].names if base.binding.members != NONE else {}
        )
        for name, numbers in members.items():
            decl = Decl(base.unit, numbers[0])
            if name not in taken and decl.binding.kind in FUNCTION_KINDS:
                yield Candidate(name, Rank.INHERITED if decl.is_ours else Rank.FROM_LIBRARY, decl)


def _declared(probe: Probe, scope: Scope, space: int, is_deferred: bool) -> Iterator[Candidate]:
    unit, at = probe.unit, probe.word.start
    for name, listed in scope.names.items():
        numbers = [n for n in listed if not unit.bindings[n].flags & Flag.ATTACHED]
        numbers = [number for number in numbers if unit.bindings[number].space & space]
        if scope.kind == "sequence":
            numbers = [number for number in numbers if unit.bindings[number].visible_from <= at]
        elif space != TYPE:
            numbers = reaching(unit, numbers, at, is_deferred)
        if numbers:
            decl = Decl(unit, numbers[-1])
            yield Candidate(name, Rank.LOCAL if _is_local(decl.binding) else Rank.OWN, decl)


def _starred(probe: Probe, number: int, is_wanted: Wanted) -> Iterator[Candidate]:
    r, unit = probe.r, probe.unit
    for star in reversed(unit.scopes[number].stars):
        sources = r.value(unit, star)
        for module in filter(is_module, sources):
            for each in module_members(probe, module, by_star=True):
                yield each._replace(rank=Rank.HIDDEN if each.kind == "module" else Rank.INHERITED)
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
