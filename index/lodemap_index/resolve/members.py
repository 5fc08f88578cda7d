"""Look a member up on the values that a receiver may have."""

from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, INDEX, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, substitute_env
from lodemap_index.resolve.scopes import follow, module_member
from lodemap_index.resolve.values import (
    ANYTHING,
    EXTERNAL,
    NOTHING,
    OUTSIDE,
    UNRESOLVED,
    Carrier,
    Decl,
    Function,
    Hit,
    Instance,
    Meaning,
    Meta,
    ModuleValue,
    Types,
    Value,
    combine,
)


def member(r: Context, receivers: Types, name: str) -> Meaning:
    found, lacking = [], []
    for receiver in receivers:
        for value in concrete(r, (receiver,)):
            meaning = _declared(r, value, name, receiver)
            if meaning != NOTHING:
                found.append(meaning)
            else:
                lacking.append(value)
    # A part of a union or an intersection that lacks the member is not the one meant.
    if not any(meaning.hits for meaning in found):
        found += [_undeclared(r, value, name) for value in lacking]
    return combine(found) if found else UNRESOLVED


def inherited(r: Context, owner: Decl, name: str, receiver: Value) -> Meaning:
    """A member as `super` finds it."""
    for static in False, True:
        found = _in_classes(r, Instance(owner), name, receiver, static, skip=1)
        if found != NOTHING:
            return found
    # In a mixin, the next class is chosen by whoever inherits from it.
    return OUTSIDE if ancestry(r, owner).external else UNRESOLVED


def _declared(r: Context, value: Value, name: str, receiver: Value) -> Meaning:
    match value:
        case Instance():
            found = _in_classes(r, value, name, receiver, static=False)
            if found == NOTHING and (others := ancestry(r, value.decl).others):
                spread = member(r, others, name)
                return spread if spread.hits else NOTHING
            return found
        case Meta(instance):
            options = [v for v in concrete(r, (instance,)) if isinstance(v, Instance)]
            return combine([_in_classes(r, v, name, instance, static=True) for v in options])
        case Function((decl, *_)):
            return _in_classes(r, Instance(decl), name, Instance(decl), static=True)
        case ModuleValue(unit):
            found = module_member(r, unit, name)
            return NOTHING if found == UNRESOLVED else found
        case Carrier(held):
            return Meaning((), ANYTHING, suspects=held)
    return OUTSIDE if value is EXTERNAL else UNRESOLVED


def _undeclared(r: Context, value: Value, name: str) -> Meaning:
    """A member that no known class declares is a library's only if one is among the bases."""
    instance = value.instance if isinstance(value, Meta) else value
    if isinstance(value, Function):
        return Meaning((), ANYTHING, open=value.signatures[0].is_ours)
    if isinstance(instance, ModuleValue):
        return UNRESOLVED
    meanings = []
    for option in concrete(r, (instance,)):
        if not isinstance(option, Instance):
            meanings.append(OUTSIDE if option is EXTERNAL else UNRESOLVED)
        elif (table := _in_classes(r, option, INDEX, option, static=False)).hits and _is_table(
            table
        ):
            meanings.append(Meaning((), r.project(r.values_of(table), "result")))
        elif not option.decl.is_ours:
            meanings.append(OUTSIDE)
        elif (above := ancestry(r, option.decl)).external and not above.unknown:
            meanings.append(Meaning((), ANYTHING, suspects=(option.decl,)))
        else:
            meanings.append(UNRESOLVED)
    return combine(meanings) if meanings else UNRESOLVED


def _is_table(indexer: Meaning) -> bool:
    """Whether any name is a key, unlike in a sequence, whose other members are the library's."""
    owner = indexer.hits[0].decl.owner
    return owner is not None and owner.binding.kind != "class"


def _in_classes(
    r: Context, instance: Instance, name: str, receiver: Value, static: bool, skip: int = 0
) -> Meaning:
    first = NOTHING
    for position, (owner, env) in enumerate(ancestry(r, instance.decl).classes.items()):
        if position < skip or not (numbers := own_members(owner, name, static)):
            continue
        unit = owner.unit
        bindings = [unit.bindings[number] for number in numbers]
        if bindings[0].kind == "alias":
            return follow(r, unit, numbers)
        env = substitute_env(r, env, instance.env) if env else instance.env if not position else ()
        if owner.binding.kind in CLASS_KINDS:
            env = (*env, (owner, (receiver,)))
        hits = [
            Hit(Decl(unit, number), env, not static or bool(binding.flags & Flag.CLASS_BOUND))
            for number, binding in zip(numbers, bindings, strict=True)
        ]
        if any(b.kind not in DATA_KINDS or b.type != NONE for b in bindings):
            return Meaning(tuple(hits)) if first == NOTHING or owner.is_ours else first
        # An assignment through the receiver declares a member only where no ancestor does.
        if first == NOTHING:
            first = Meaning(tuple(hits))
            if not all(binding.flags & Flag.ATTACHED for binding in bindings):
                break
    return first


def own_members(owner: Decl, name: str, static: bool) -> list[int]:
    """The bindings of a name among the members that a declaration itself has."""
    unit, binding = owner.unit, owner.binding
    numbers = unit.scopes[binding.members].names.get(name) if binding.members != NONE else None
    if not numbers or not unit.language.separate_statics or binding.kind == "namespace":
        return numbers or []
    return [n for n in numbers if bool(unit.bindings[n].flags & Flag.STATIC) == static]
