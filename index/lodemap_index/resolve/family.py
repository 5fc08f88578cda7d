"""Which declarations are one thing: namesakes in a scope, overrides, and implementations."""

from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.members import own_members
from lodemap_index.resolve.values import Decl

_VARIABLES = DATA_KINDS | {"parameter"}


def namesakes(decl: Decl) -> list[Decl]:
    """The bindings that declare the same thing: overloads, accessors, repeated assignments."""
    unit, binding = decl.unit, decl.binding
    if binding.scope == NONE:
        return [decl]
    statics = Flag.STATIC if unit.language.separate_statics else 0
    found = [
        Decl(unit, number)
        for number in decl.scope.names.get(binding.name, ())
        if (other := unit.bindings[number]).kind != "alias"
        and other.space & binding.space
        and not (other.flags ^ binding.flags) & statics
    ]
    return found if decl in found else [decl]


def principal(decl: Decl) -> Decl:
    """The binding that stands for its namesakes: the first that does more than assign."""

    def rank(other: Decl) -> tuple[bool, bool]:
        binding = other.binding
        return bool(binding.flags & Flag.ATTACHED), binding.kind in DATA_KINDS

    found = namesakes(decl)
    return found[0] if len(found) == 1 else min(found, key=rank)


def is_assignment(decl: Decl) -> bool:
    """Whether a binding only gives a new value to what another declares."""
    return decl.binding.kind in _VARIABLES and principal(decl) != decl


def is_constructor(decl: Decl) -> bool:
    return decl.is_member and decl.binding.name in decl.unit.language.constructors


def lineage(r: Context, decl: Decl) -> frozenset[Decl]:
    """A declaration and all that it overrides or implements. Two that share one are a family."""
    alone = frozenset([decl])
    return r.once(_lineage, decl, alone, alone)


def _lineage(r: Context, decl: Decl) -> frozenset[Decl]:
    binding, owner = decl.binding, decl.owner
    found = {principal(decl)}
    if owner is None:
        return frozenset(found)
    if binding.kind == "parameter":
        # The overloads of a function share their parameters.
        for overload in namesakes(owner) if owner.binding.name else ():
            others = [Decl(decl.unit, number) for number in overload.binding.params]
            found.update(other for other in others if other.binding.name == binding.name)
    elif decl.is_member and not binding.flags & Flag.PRIVATE and not is_constructor(decl):
        if binding.implements != NONE:
            for expected in r.meaning(decl.unit, binding.implements).decls:
                found |= lineage(r, expected)
        if binding.kind not in CLASS_KINDS:
            for ancestor in ancestry(r, owner).classes:
                numbers = own_members(ancestor, binding.name, bool(binding.flags & Flag.STATIC))
                if numbers and ancestor.is_ours:
                    found.add(principal(Decl(ancestor.unit, numbers[0])))
    return frozenset(found)
