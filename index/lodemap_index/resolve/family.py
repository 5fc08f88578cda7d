"""Which declarations are one thing: namesakes in a scope, twins, overrides, and implementations."""

from collections.abc import Iterable

from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.foreign_members import is_property, rules_of
from lodemap_index.resolve.overloads import same_signature
from lodemap_index.resolve.structural_types import satisfied_methods
from lodemap_index.resolve.values import Decl, Env, Hit, Instance

_VARIABLES = DATA_KINDS | {"parameter"}


def namesakes(decl: Decl) -> list[Decl]:
    """The bindings that declare the same thing: signatures, accessors, repeated assignments."""
    unit, binding = decl.unit, decl.binding
    if binding.scope == NONE or decl.scope.kind == "sequence":
        return [decl]
    statics = Flag.STATIC if unit.language.separate_statics else 0
    found = [
        Decl(unit, number)
        for number in decl.scope.names.get(binding.name, ())
        if (other := unit.bindings[number]).kind != "alias"
        and other.space & binding.space
        and not (other.flags ^ binding.flags) & statics
    ]
    if unit.language.overloads and len(found) > 1:
        found = [other for other in found if _is_same_overload(decl, other)]
    return found if decl in found else [decl]


def _is_same_overload(one: Decl, other: Decl) -> bool:
    first, second = one.binding, other.binding
    if (first.flags | second.flags) & Flag.FORWARD and first.kind in CLASS_KINDS:
        return True
    return first.shape == second.shape and len(first.type_params) == len(second.type_params)


def principal(decl: Decl) -> Decl:
    """The binding that stands for its namesakes: the first to do more than assign or announce."""

    def rank(other: Decl) -> tuple[bool, bool]:
        binding = other.binding
        return bool(binding.flags & (Flag.ATTACHED | Flag.FORWARD)), binding.kind in DATA_KINDS

    found = namesakes(decl)
    return found[0] if len(found) == 1 else min(found, key=rank)


def twins(r: Context, decl: Decl) -> list[Decl]:
    """A declaration with those of the same thing elsewhere: definitions first, then prototypes."""
    binding, owner, found = decl.binding, decl.owner, [decl]
    if binding.twins != NONE:
        listed = r.resolve(decl.unit, binding.twins)
        same_origin = listed.installed if decl.is_installed else listed.decls
        found += [other for other in same_origin if other.binding.twins != NONE]
    if owner is not None and decl.is_member and decl.unit.language.extends_types:
        for whole in extended_by(r, owner) if _is_part(owner) else ():
            above = ancestry(r, whole)
            for part in filter(_is_part, list(above.classes)[: above.own]):
                numbers = own_members(part, binding.name, bool(binding.flags & Flag.STATIC))
                others = [Decl(part.unit, number) for number in numbers]
                if decl.unit.language.overloads:
                    others = [o for o in others if (o.binding.flags ^ binding.flags) & Flag.FORWARD]
                found += others
    alike = [d for d in dict.fromkeys(found) if d.binding.space & binding.space]
    if decl.unit.language.overloads:
        same = [other for other in alike if _is_same_overload(decl, other)]
        alike = same + _spelled_otherwise(decl, alike)
    is_variant = r.modules_of(decl.unit).is_variant
    return sorted(
        alike,
        key=lambda d: (
            d.binding.flags & Flag.FORWARD,
            is_variant(d.unit.path),
            bool(binding.flags & Flag.PART) and not _is_named_after(d),
            d.unit.path,
            d.binding.at,
        ),
    )


def _spelled_otherwise(decl: Decl, alike: list[Decl]) -> list[Decl]:
    """A prototype and its definition may write one type in two ways; then neither has a match."""
    binding = decl.binding
    own = {d.binding.shape for d in alike if not (d.binding.flags ^ binding.flags) & Flag.FORWARD}
    others = [d for d in alike if (d.binding.flags ^ binding.flags) & Flag.FORWARD]
    if any(_is_same_overload(decl, other) for other in others):
        return []
    left = [
        other
        for other in others
        if (shape := other.binding.shape) not in own
        and other.binding.kind in FUNCTION_KINDS
        and (
            len(shape) == len(binding.shape)
            or not (other.binding.flags | binding.flags) & Flag.OVERLOAD
        )
    ]
    return left if len({other.binding.shape for other in left}) == 1 else []


def _is_named_after(decl: Decl) -> bool:
    """Of a type's parts, the main one is in the file of its name."""
    return decl.unit.path.rpartition("/")[2].rpartition(".")[0] == decl.binding.name


def _is_part(owner: Decl) -> bool:
    return owner.binding.kind != "extension" or bool(owner.binding.flags & Flag.PART)


def is_assignment(decl: Decl) -> bool:
    """Whether a binding only gives a new value to what another declares."""
    is_variable = (
        decl.binding.kind in _VARIABLES and not decl.unit.language.semantics.explicit_declarations
    )
    return is_variable and principal(decl) != decl


def is_constructor(decl: Decl) -> bool:
    return decl.is_member and decl.binding.name in decl.unit.language.constructors


def lineage(r: Context, decl: Decl) -> frozenset[Decl]:
    """A declaration, its twins, and all that it overrides or implements."""
    alone = frozenset([decl])
    return r.once(_lineage, decl, alone, alone)


def are_related(r: Context, one: Decl, other: Decl) -> bool:
    """Whether a use of one counts as a use of the other."""
    first, second = lineage(r, one), lineage(r, other)
    if one.unit.language.siblings:
        return not first.isdisjoint(second)
    return principal(one) in second or principal(other) in first


class Family:
    """Tests `are_related` against many declarations, at a cost that does not grow with them."""

    def __init__(self, r: Context, members: Iterable[Decl] = ()) -> None:
        self._r = r
        self._principals: set[Decl] = set()
        self._lineages: set[Decl] = set()
        for decl in members:
            self.add(decl)

    def add(self, decl: Decl) -> None:
        self._principals.add(principal(decl))
        self._lineages |= lineage(self._r, decl)

    def is_related(self, decl: Decl) -> bool:
        own = lineage(self._r, decl)
        if decl.unit.language.siblings:
            return not own.isdisjoint(self._lineages)
        return principal(decl) in self._lineages or not own.isdisjoint(self._principals)


def _lineage(r: Context, decl: Decl) -> frozenset[Decl]:
    binding, owner, language = decl.binding, decl.owner, decl.unit.language
    found = {principal(twin) for twin in twins(r, decl)}
    if owner is None:
        return frozenset(found)
    if binding.kind == "parameter" and not language.semantics.explicit_declarations:
        # The signatures of a function share their parameters.
        for overload in namesakes(owner) if owner.binding.name else ():
            others = [Decl(decl.unit, number) for number in overload.binding.params]
            found.update(other for other in others if other.binding.name == binding.name)
    elif decl.is_member and not binding.flags & Flag.PRIVATE and not is_constructor(decl):
        if binding.implements != NONE:
            for expected in r.resolve(decl.unit, binding.implements).decls:
                found |= lineage(r, expected)
        found.update(map(principal, _declared_by_library(r, decl)))
        if language.structural:
            found.update(satisfied_methods(r, decl))
        elif binding.kind not in CLASS_KINDS:
            for overridden in _overridden(r, decl, owner):
                found.update(map(principal, twins(r, overridden)))
    return frozenset(found)


def sets_a_librarys_member(r: Context, decl: Decl) -> bool:
    """As `self.title = ...` does, where an installed base declares `title`."""
    return bool(_declared_by_library(r, decl))


def _declared_by_library(r: Context, decl: Decl) -> list[Decl]:
    if not decl.is_ours or not decl.binding.flags & Flag.ATTACHED or decl.owner is None:
        return []
    found = r.member((Instance(decl.owner),), decl.binding.name)
    return [] if found.decls else found.installed


def _overridden(r: Context, decl: Decl, owner: Decl) -> list[Decl]:
    binding, language = decl.binding, decl.unit.language
    found = []
    for whole in extended_by(r, owner) if _is_part(owner) else [owner]:
        above = ancestry(r, whole)
        for position, (ancestor, env) in enumerate(above.classes.items()):
            if not ancestor.is_ours or (
                language.semantics.checked_overrides and position < above.own
            ):
                continue
            if ancestor.unit.language is not language:
                found += _overridden_abroad(r, decl, ancestor, env)
                continue
            numbers = own_members(
                ancestor, binding.name, bool(binding.flags & Flag.STATIC), binding.space
            )
            others = [Decl(ancestor.unit, number) for number in numbers]
            if language.semantics.checked_overrides:
                others = [other for other in others if not other.binding.flags & Flag.PRIVATE]
            found += [
                o
                for o in others
                if not language.overloads or same_signature(r, Hit(decl), Hit(o, env))
            ][:1]
    return found


def _overridden_abroad(r: Context, decl: Decl, ancestor: Decl, env: Env) -> list[Decl]:
    """In a class of another language. A property meets a method through its accessors."""
    name, theirs = decl.binding.name, rules_of(ancestor)
    names = [name, *theirs.properties(name)]
    names += rules_of(decl).accessors(name) if is_property(decl) else ()
    others = [Decl(ancestor.unit, n) for each in names for n in own_members(ancestor, each, False)]
    return [
        other
        for other in others
        if not other.binding.flags & Flag.PRIVATE
        and not _as_methods(decl).isdisjoint(_as_methods(other))
        and (
            is_property(decl) or is_property(other) or same_signature(r, Hit(decl), Hit(other, env))
        )
    ][:1]


def _as_methods(decl: Decl) -> set[tuple[str, int]]:
    """The names and arities of those that a member is compiled to."""
    binding = decl.binding
    if is_property(decl):
        return {(name, n) for n, name in enumerate(rules_of(decl).accessors(binding.name))}
    return {(binding.name, len(binding.shape))} if binding.kind == "method" else set()
