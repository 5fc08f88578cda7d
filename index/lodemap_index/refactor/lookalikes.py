"""Find the members that a rename leaves behind in types that stand in for the renamed one's."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property, partial

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.exprs import NONE, Call
from lodemap_index.model.facts import Role
from lodemap_index.navigation import places
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.refactor.possible_uses import Word
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.calls import expected
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.values import Decl, Instance, Unit, Values, our_declarations

_MOST_FILES = 20


def lookalikes(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """The members of the same name that another type or literal declares, and that may stand in."""
    if not any(decl.is_member for decl in family):
        return {}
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

    def resembles(self, other: Decl) -> bool:
        query, owner = self._query, other.owner
        if owner is None or not other.is_member or other in self._family:
            return False
        if any(owner != shape and _has_members(query, owner, shape) for shape in self._shapes):
            return True
        if _is_shape(query, owner):
            return any(ours != owner and _has_members(query, ours, owner) for ours in self._owners)
        return any(
            self._stands_in(owner, ours) or self._stands_in(ours, owner)
            for ours in self._roots
            if owner.binding.kind == "class" and owner != ours
        )

    @cached_property
    def _roots(self) -> list[Decl]:
        """The classes of the family that derive from no other of them."""
        r = self._query.resolver
        return [
            owner
            for owner in self._owners
            if owner.binding.kind == "class" and not owner.unit.language.semantics.static_types
            if self._owners.isdisjoint(list(ancestry(r, owner).classes)[1:])
        ]

    def _stands_in(self, one: Decl, other: Decl) -> bool:
        """Whether a class may be given where another is expected, as a test's fake is."""
        query, r = self._query, self._query.resolver
        if is_test_file(one.unit.path) and not is_test_file(other.unit.path):
            names = one.unit.scopes[one.binding.members].names
            methods = [n for n in names if one.unit.bindings[names[n][0]].kind in FUNCTION_KINDS]
            public = [name for name in methods if not name.startswith("_")]
            is_alike = public and all(r.member((Instance(other),), name).hits for name in public)
            if is_alike or other.binding.name in one.binding.name:
                return True
        name, language = one.binding.name, one.unit.language
        paths = query.mentioning(name, language)[:_MOST_FILES] if name else ()
        return any(other in self._flows_in(query.unit(path)).get(one, ()) for path in paths)

    def _flows_in(self, unit: Unit) -> dict[Decl, set[Decl]]:
        if unit not in self._flows:
            self._flows[unit] = _flows(self._query.resolver, unit)
        return self._flows[unit]


def _flows(r: Context, unit: Unit) -> dict[Decl, set[Decl]]:
    """For each type whose values a file hands on, the types that are declared where they go."""
    found = defaultdict(set)

    def note(value: int, wanted: Callable[[], Values]) -> None:
        for decl in our_declarations(r.value(unit, value)):
            found[decl].update(our_declarations(wanted()))

    for binding in unit.bindings:
        if binding.type != NONE:
            note(binding.value, partial(r.value, unit, binding.type))
    for number, call in enumerate(unit.exprs):
        if isinstance(call, Call):
            if call.expected != NONE:
                note(number, partial(r.value, unit, call.expected))
            for position, arg in enumerate(call.args):
                note(arg, partial(expected, r, unit, call, position))
    return found


def _is_shape(query: Query, decl: Decl) -> bool:
    """Whether any type satisfies it by having its members."""
    path, symbol = decl.unit.path, places.symbol_of(query, decl)
    mark, text = edit_rules_of(query, path).structural_type, query.snapshot.source(path).data
    is_marked = mark and symbol and mark.search(text, *symbol.signature)
    return bool(is_marked or (mark and decl.binding.kind == "object"))


def _has_members(query: Query, candidate: Decl, shape: Decl) -> bool:
    unit, text = shape.unit, query.snapshot.source(shape.unit.path).data
    names = unit.scopes[shape.binding.members].names if shape.binding.members != NONE else {}
    return all(
        text.startswith(b"?", unit.bindings[numbers[0]].end)
        or query.resolver.member((Instance(candidate),), name).hits
        for name, numbers in names.items()
    )
