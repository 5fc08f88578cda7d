"""The names that a value's members may have. One too many does no harm: each is then resolved."""

from collections.abc import Iterator

from lodemap_index.languages.spec import Language
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve import extensions, impl_members, impls, standard
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.traits_in_scope import Place, implicit_traits, imported_traits
from lodemap_index.resolve.values import Const, Decl, Function, Instance, Meta, Value, Values

_MOST_FORWARDS = 8


def member_names(r: Context, place: Place, receivers: Values) -> Iterator[str]:
    language, pending = place.unit.language, concrete(r, receivers)
    seen = set(pending)
    for value in pending:
        yield from _declared(r, language, value)
        further = [each for each in concrete(r, _leads_on(r, language, value)) if each not in seen]
        if len(seen) < len(receivers) + _MOST_FORWARDS:
            seen.update(further)
            pending += further
    if language.implicit_traits:
        for trait in *implicit_traits(r, language), *imported_traits(r, place):
            yield from own_names(r, trait)
    if language.extension_hint:
        yield from (name for each in extensions.ours(r, language) for name in own_names(r, each))


def own_names(r: Context, owner: Decl) -> Iterator[str]:
    if owner.binding.members == NONE:
        return
    scope = owner.unit.scopes[owner.binding.members]
    yield from scope.names
    # What a macro adds to a block, or a module to a class.
    for value in (value for star in scope.stars for value in r.value(owner.unit, star)):
        added = value.instance if isinstance(value, Meta) else value
        if isinstance(added, Instance) and (members := added.decl.binding.members) != NONE:
            yield from added.decl.unit.scopes[members].names


def _declared(r: Context, language: Language, value: Value) -> Iterator[str]:
    match value:
        case Instance(decl) | Function((decl, *_)):
            decls = [decl]
        case Meta(instance):
            decls = [each.decl for each in concrete(r, (instance,)) if isinstance(each, Instance)]
        case _:
            return
    for decl in decls:
        owners = list(ancestry(r, decl).classes)
        if language.implicit_traits and not decl.is_ours:
            owners += [*impl_members.inherent_blocks(r, decl), *impls.sketched_blocks(r, decl)]
            owners += filter(None, [standard.stand_in(r, decl)])
        for owner in owners:
            yield from own_names(r, owner)
    if language.computed_types and isinstance(value, Instance):
        yield from (key.text for key in r.project((value,), "keys") if isinstance(key, Const))


def _leads_on(r: Context, language: Language, value: Value) -> Values:
    """The other values on which a member of this one is looked for."""
    found: list[Value] = []
    if isinstance(value, Instance):
        found += ancestry(r, value.decl).others
        if language.implicit_traits:
            found += impl_members.dereferenced(r, language, (value,))
        elif language.forwarding_member:
            getter = r.member((value,), language.forwarding_member)
            found += r.project(r.values_of(getter), "result") if getter.hits else ()
    if isinstance(value, Function):
        decl = value.signatures[0]
        found += r.value(decl.unit, decl.binding.decorated)
        holders = r.standard(language, language.universal.get("function", ""), False).installed
        found += map(Instance, holders)
    if language.root and isinstance(value, Instance):
        found.append(Instance(r.builtin(language, language.root)))
    return tuple(found)
