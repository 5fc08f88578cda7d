"""Find the members that a rename leaves behind in types that stand in for the renamed one's."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, partial

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.files.text.words import needle
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.exprs import NONE, Keyword
from lodemap_index.model.facts import Role
from lodemap_index.navigation import places
from lodemap_index.refactor.flows import flows
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.possible_uses import Word, functions_taking
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.library_bases import written_name
from lodemap_index.resolve.values import Decl, Instance, Unit, Values, our_declarations

_MOST_FILES = 20
_SPREAD = re.compile(rb"\.\.\.\s*[\w$.]+")


def lookalikes(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """The members of the same name that another type or literal declares, and that may stand in."""
    if not any(decl.is_member for decl in family):
        return _parameters(query, family, name) if _are_keywords(family) else {}
    found, shapes = {}, _Shapes(query, family)
    for path in query.each(query.mentioning(name, next(iter(family)).unit.language)):
        unit = query.unit(path)
        for site in unit.facts.sites(name):
            if site.role != Role.DECLARE:
                continue
            word, decl = Word(path, site.start, site.end), Decl(unit, site.node)
            if _is_untyped_key(query, decl):
                found[word] = "a key of an untyped literal"
            elif shapes.resembles(decl):
                found[word] = "in a type of the same shape"
    return found


def _are_keywords(family: Collection[Decl]) -> bool:
    return any(d.binding.kind == "parameter" and d.unit.language.keyword_arguments for d in family)


def _parameters(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """A keyword that is meant for one function may reach another that stands in for it.

    Type checkers insist on the same names even where no call uses them.
    """
    r, language = query.resolver, next(iter(family)).unit.language
    params, keywords = [], []
    for unit in map(query.unit, query.each(query.mentioning(name, language))):
        for site in unit.facts.sites(name):
            if site.role == Role.DECLARE and unit.bindings[site.node].kind == "parameter":
                params.append(Decl(unit, site.node))
            elif site.role == Role.KEY and isinstance(keyword := unit.exprs[site.node], Keyword):
                word, meant = Word(unit.path, site.start, site.end), r.site(unit, site).decls
                keywords.append((word, written_name(unit, keyword.call).rpartition(".")[2], meant))
    callees = {callee for _, callee, meant in keywords if any(d in family for d in meant)}
    functions = functions_taking(family)
    shapes, titles = _Shapes(query, functions), {each.binding.name for each in functions}
    found = {}
    for param in params:
        function, word = param.owner, Word(param.unit.path, param.binding.at, param.binding.end)
        is_double = function is not None and _is_test_double(function)
        words = query.snapshot.entries[word.path].vocabulary
        if param in family:
            for keyword_word, callee, _ in keywords if is_double else ():
                if needle(callee) in words and not is_test_file(keyword_word.path):
                    found[keyword_word] = "may reach a test's stand-in"
        elif (is_double and any(needle(callee) in words for callee in callees)) or (
            function and function.binding.name in titles and shapes.resembles(function)
        ):
            found[word] = "in a function that may stand in"
    return found


def _is_test_double(function: Decl) -> bool:
    """Whether a test hands a function on, as it does to put it in another's place."""
    unit, name = function.unit, function.binding.name
    if not is_test_file(unit.path):
        return False
    is_passed = not name or any(site.role == Role.READ for site in unit.facts.sites(name))
    is_fixture = any(
        site.role == Role.READ and site.start == unit.bindings[number].at
        for number in function.binding.params
        for site in unit.facts.sites(unit.bindings[number].name)
    )
    return is_passed and not is_fixture


def _is_untyped_key(query: Query, decl: Decl) -> bool:
    """Such a literal may later be passed as anything that has its keys."""
    owner, binding = decl.owner, decl.binding
    if owner is None or owner.binding.kind != "object" or not decl.is_member:
        return False
    return (
        binding.implements == NONE or not query.resolver.resolve(decl.unit, binding.implements).hits
    )


class _Shapes:
    """The types whose members are renamed, and whether another may stand in for one unsaid."""

    def __init__(self, query: Query, family: Collection[Decl]) -> None:
        self._query, self._family = query, family
        self._owners = {decl.owner for decl in family if decl.is_member and decl.owner}
        self._shapes = [owner for owner in self._owners if _is_shape(query, owner)]
        self._flows: dict[Unit, dict[Decl, set[Decl]]] = {}
        self._spreads: dict[Unit, set[Decl]] = {}

    def resembles(self, other: Decl) -> bool:
        query, owner = self._query, other.owner
        if owner is None or not other.is_member or other in self._family:
            return False
        if any(owner != shape and _has_members(query, owner, shape) for shape in self._shapes):
            return True
        if _is_shape(query, owner) and any(
            ours != owner and _has_members(query, ours, owner) for ours in self._owners
        ):
            return True
        return owner not in self._owners and any(
            self._stands_in(owner, ours) or self._stands_in(ours, owner) for ours in self._roots
        )

    @cached_property
    def _roots(self) -> list[Decl]:
        """The types of the family that derive from no other, where types go by their members."""
        r = self._query.resolver
        return [
            owner
            for owner in self._owners
            if owner.unit.language.structural or not owner.unit.language.semantics.static_types
            if owner.binding.kind != "extension" and not _is_literal(owner)
            if self._owners.isdisjoint(list(ancestry(r, owner).classes)[1:])
        ]

    def _stands_in(self, one: Decl, other: Decl) -> bool:
        """Whether a value of one type may be given where the other is expected."""
        query, name, language = self._query, _name_of(self._query, one), one.unit.language
        if language.structural and list(_members_of(one)) != list(_members_of(other)):
            return False  # Only a struct with the same fields converts.
        if not language.structural and self._is_fake(one, other):
            return True
        paths = query.mentioning(name, language)[:_MOST_FILES] if name else [one.unit.path]
        return any(
            other in self._flows_in(unit).get(one, ()) or self._is_spread(unit, one, other)
            for unit in map(query.unit, paths)
        )

    def _is_fake(self, one: Decl, other: Decl) -> bool:
        is_class = one.binding.kind == other.binding.kind == "class"
        if not is_class or not is_test_file(one.unit.path) or is_test_file(other.unit.path):
            return False
        public = [
            name
            for name, numbers in _members_of(one).items()
            if one.unit.bindings[numbers[0]].kind in FUNCTION_KINDS and not name.startswith("_")
        ]
        has = partial(self._query.resolver.member, (Instance(other),))
        is_alike = bool(public) and all(has(name).hits for name in public)
        return is_alike or bool(other.binding.name and other.binding.name in one.binding.name)

    def _is_spread(self, unit: Unit, one: Decl, other: Decl) -> bool:
        """Whether a file copies one type's members with `...`, and has to do with the other."""
        query, language = self._query, unit.language
        if not language.subscripts_members:
            return False
        if unit not in self._spreads:
            ends = [m.end() - 1 for m in _SPREAD.finditer(query.snapshot.source(unit.path).data)]
            sites = [s for end in ends for s in unit.facts.sites_at(end) if s.role == Role.READ]
            values = [value for site in sites for value in query.resolver.value(unit, site.node)]
            self._spreads[unit] = {
                above
                for value in concrete(query.resolver, tuple(values))
                if isinstance(value, Instance)
                for above in ancestry(query.resolver, value.decl).classes
            }
        if one not in self._spreads[unit]:
            return False
        module = language.module_name(other.unit.path).rpartition(".")[2]
        words, names = (
            query.snapshot.entries[unit.path].vocabulary,
            (_name_of(query, other), module),
        )
        return unit is other.unit or any(name and needle(name) in words for name in names)

    def _flows_in(self, unit: Unit) -> dict[Decl, set[Decl]]:
        if unit not in self._flows:
            self._flows[unit] = _types_wanted(self._query.resolver, unit)
        return self._flows[unit]


def _name_of(query: Query, decl: Decl) -> str:
    symbol = places.symbol_of(query, decl)
    return symbol.name if symbol else decl.binding.name


def _members_of(decl: Decl) -> dict[str, list[int]]:
    return decl.unit.scopes[decl.binding.members].names if decl.binding.members != NONE else {}


def _is_literal(decl: Decl) -> bool:
    """Whether it is an object whose keys are those of a type that is expected of it."""
    bindings = decl.unit.bindings
    return any(bindings[numbers[0]].implements != NONE for numbers in _members_of(decl).values())


def _types_wanted(r: Context, unit: Unit) -> dict[Decl, set[Decl]]:
    """For each type whose values a file hands on, the other types that are declared for them."""
    found = defaultdict[Decl, set[Decl]](set)

    def with_bases(values: Values) -> set[Decl]:
        return {above for decl in our_declarations(values) for above in ancestry(r, decl).classes}

    for value, wanted in flows(r, unit):
        given = with_bases(r.value(unit, value))
        if given and given.isdisjoint(declared := with_bases(wanted())):
            for each in given:
                found[each] |= declared
    return found


def _is_shape(query: Query, decl: Decl) -> bool:
    """Whether any type satisfies it by having its members."""
    path, symbol = decl.unit.path, places.symbol_of(query, decl)
    mark, text = edit_rules_of(query, path).structural_type, query.snapshot.source(path).data
    is_marked = mark and symbol and mark.search(text, *symbol.signature)
    return bool(is_marked or (mark and decl.binding.kind == "object"))


def _has_members(query: Query, candidate: Decl, shape: Decl) -> bool:
    unit, text = shape.unit, query.snapshot.source(shape.unit.path).data
    return all(
        text.startswith(b"?", unit.bindings[numbers[0]].end)
        or query.resolver.member((Instance(candidate),), name).hits
        for name, numbers in _members_of(shape).items()
    )
