"""Look a member up on the values that a receiver may have."""

from functools import partial

from lodemap_index.model.declarations import CLASS_KINDS, INDEX
from lodemap_index.model.exprs import ANY_SPACE, BY_NUMBER, CALLABLE, NONE, Call, Member
from lodemap_index.resolve import boundary, extensions, merging
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import in_classes, of_root, sketched
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, mapped_from
from lodemap_index.resolve.modules import module_member, namespace_member, through_stars
from lodemap_index.resolve.scopes import imports_extension
from lodemap_index.resolve.values import (
    EXTERNAL,
    EXTERNAL_NAME,
    NOTHING,
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Function,
    Hit,
    Instance,
    Intersection,
    LibraryContainer,
    LibraryValue,
    Meta,
    ModuleValue,
    Resolution,
    Unit,
    Value,
    Values,
    combine,
    our_declarations,
    union,
)

_EXTERNAL_GIVING_ANYTHING = Resolution((), UNKNOWN_VALUES)


def member(r: Context, receivers: Values, name: str, space: int = ANY_SPACE) -> Resolution:
    found, lacking = [], []
    for receiver in receivers:
        if isinstance(receiver, Intersection) and (both := _of_all(r, receiver, name, space)):
            found += both
            continue
        for value in concrete(r, (receiver,)):
            resolved = _declared(r, value, name, receiver, space)
            if resolved != NOTHING:
                found.append(resolved)
            else:
                lacking.append(value)
    # A part of a union or an intersection that lacks the member is not the one meant.
    if not any(resolved.hits or _is_computed(resolved) for resolved in found):
        found += [_undeclared(r, value, name, space) for value in lacking]
    return combine(found) if found else UNRESOLVED


def _is_computed(resolved: Resolution) -> bool:
    """Whether a type is known to have the member, although nothing declares it."""
    return any(
        isinstance(value, Instance) and value.decl.unit.language.computed_types
        for value in resolved.rest
    )


def _of_all(r: Context, receiver: Intersection, name: str, space: int) -> list[Resolution]:
    """A part whose member may be anything adds nothing to what another part says of it."""
    each = [_declared(r, value, name, receiver, space) for value in concrete(r, (receiver,))]
    declared = [found for found in each if found.hits] or [f for f in each if f != NOTHING]
    telling = [f for f in declared if not f.hits or not _may_be_anything(f.hits[0])]
    return telling or declared


def _may_be_anything(hit: Hit) -> bool:
    binding = hit.decl.binding
    is_untyped = binding.kind == "field" and binding.type == binding.value == NONE
    return hit.held == UNKNOWN_VALUES or (is_untyped and hit.decl.is_installed)


def with_extensions(
    r: Context, unit: Unit, use: Member, receivers: Values, found: Resolution
) -> Resolution:
    """A member that code spells out may also come from an extension."""
    language, name = unit.language, use.name
    is_visible = None if use.scope == NONE else partial(imports_extension, r, unit, use.scope)
    if _is_passed_over(r, unit, use, found):
        instead = with_extensions(r, unit, use, receivers, NOTHING)
        return instead if instead.hits else found
    if found.hits and not (language.overloads and found.hits[0].decl.binding.kind == "method"):
        return found
    values = [v for v in concrete(r, receivers) if not isinstance(v, ModuleValue | Function)]
    added = combine(
        [
            extensions.added(
                r,
                language,
                v.instance if isinstance(v, Meta) else v,
                name,
                not isinstance(v, Meta),
                is_visible,
            )
            for v in values
        ]
    )
    if found.hits:
        known = {hit.decl for hit in found.hits}
        return found._replace(
            hits=found.hits + tuple([h for h in added.hits if h.decl not in known])
        )
    if added.hits:
        return Resolution(added.hits)
    return (
        Resolution((), UNKNOWN_VALUES, found.open, found.suspects + added.suspects)
        if added.suspects
        else found
    )


def _is_passed_over(r: Context, unit: Unit, use: Member, found: Resolution) -> bool:
    """Whether a call finds only a field that is not known to hold a function."""
    if use.applied == NONE or not isinstance(unit.exprs[use.applied], Call):
        return False
    if unit.language.computed_types:
        return False
    if not found.hits or found.hits[0].decl.binding.kind != "field":
        return False
    held = r.values_of(found)
    is_function = any(isinstance(value, Function) for value in held)
    return not is_function and not r.member(held, unit.language.call_member).hits


def inherited(r: Context, owner: Decl, name: str, receiver: Value, space: int) -> Resolution:
    """A member as `super` finds it."""
    above = ancestry(r, owner)
    for static in False, True:
        found = in_classes(r, Instance(owner), name, receiver, static, space, skip=above.own)
        if found != NOTHING:
            return found
    if above.external and not above.unread and not above.unknown:
        roots = r.standard(
            owner.unit.language, owner.unit.language.universal.get("instance", ""), False
        )
        for root in roots.installed:
            if (found := in_classes(r, Instance(root), name, receiver, False, space)).hits:
                return found
    if not above.unread and (hits := of_root(r, Instance(owner), name, receiver, space)):
        return Resolution(tuple(hits))
    # In a mixin, the next class is chosen by whoever inherits from it.
    return (
        EXTERNAL_NAME
        if above.external or owner.unit.language.semantics.static_types
        else UNRESOLVED
    )


def _declared(r: Context, value: Value, name: str, receiver: Value, space: int) -> Resolution:
    match value:
        case Instance():
            found = in_classes(r, value, name, receiver, False, space)
            if found == NOTHING and name not in value.decl.unit.language.constructors:
                found = sketched(r, value, name, receiver)
            if found == NOTHING and value.decl.is_ours and value.decl.unit.language.computed_types:
                computed = in_classes(r, value, f'["{name}"]', receiver, False, space)
                found = Resolution((), r.values_of(computed)) if computed.hits else NOTHING
            if found == NOTHING and (others := ancestry(r, value.decl).others):
                spread = member(r, others, name)
                return spread if spread.hits else NOTHING
            return found
        case Meta(instance):
            options = [v for v in concrete(r, (instance,)) if isinstance(v, Instance)]
            found = combine([in_classes(r, v, name, instance, True, space) for v in options])
            unit, binding = instance.decl.unit, instance.decl.binding
            if found == NOTHING and binding.kind == "namespace" and binding.members != NONE:
                if merging.is_merging(unit):
                    return namespace_member(r, instance.decl, name, space)
                return through_stars(r, unit, unit.scopes[binding.members], name, space)
            if found == NOTHING and unit.language.separate_statics:
                return combine([_mixed_in(r, option, name, space) for option in options])
            return found
        case Function((decl, *_)):
            found = in_classes(r, Instance(decl), name, Instance(decl), True, space)
            if found == NOTHING and decl.binding.decorated != NONE:
                made = r.value(decl.unit, decl.binding.decorated)
                others = tuple([each for each in made if isinstance(each, Instance)])
                return wrapped if (wrapped := r.member(others, name, space)).hits else NOTHING
            return found
        case ModuleValue(unit):
            found = module_member(r, unit, name)
            return NOTHING if found == UNRESOLVED else found
        case LibraryContainer(held):
            return Resolution((), UNKNOWN_VALUES, suspects=held)
        case LibraryValue():
            return _EXTERNAL_GIVING_ANYTHING if our_declarations([value]) else EXTERNAL_NAME
    return EXTERNAL_NAME if value is EXTERNAL else UNRESOLVED


def _mixed_in(r: Context, instance: Instance, name: str, space: int) -> Resolution:
    """A class also has, as its own, the members of the stars of its members' scope."""
    for owner in ancestry(r, instance.decl).classes:
        unit, members = owner.unit, owner.binding.members
        for star in reversed(unit.scopes[members].stars) if members != NONE else ():
            if (found := r.member(r.value(unit, star), name, space)).hits:
                return found
    return NOTHING


def _undeclared(r: Context, value: Value, name: str, space: int) -> Resolution:
    """A member that no known class declares is a library's only if one is among the bases."""
    instance = value.instance if isinstance(value, Meta) else value
    if (universal := _universal(r, value, name, space)).hits:
        return universal
    if isinstance(value, Function):
        return Resolution((), UNKNOWN_VALUES, open=value.signatures[0].is_ours)
    if isinstance(instance, ModuleValue):
        return UNRESOLVED
    resolutions = []
    for option in concrete(r, (instance,)):
        if not isinstance(option, Instance):
            resolutions.append(
                EXTERNAL_NAME
                if option is EXTERNAL or isinstance(option, LibraryValue)
                else UNRESOLVED
            )
        elif (indirect := _indirect(r, option, name, space, isinstance(value, Meta))) != NOTHING:
            resolutions.append(indirect)
        elif sources := mapped_from(r, option):
            # It may be a member of theirs that is not known, but is none that was left out.
            found = r.member(tuple(sources), name, space)
            resolutions.append(UNRESOLVED if found.decls else found._replace(hits=()))
        elif option.decl.is_installed and _was_inferred_wrongly(r, option, space):
            resolutions.append(UNRESOLVED)
        elif option.decl.is_installed:
            resolutions.append(boundary.undeclared(r, option))
        elif not option.decl.is_ours:
            may_hold = option.decl.unit.language.semantics.static_types and our_declarations(
                [option]
            )
            resolutions.append(_EXTERNAL_GIVING_ANYTHING if may_hold else EXTERNAL_NAME)
        elif (above := ancestry(r, option.decl)).external and not above.unknown:
            resolutions.append(Resolution((), UNKNOWN_VALUES, suspects=(option.decl,)))
        else:
            resolutions.append(UNRESOLVED)
    return combine(resolutions) if resolutions else UNRESOLVED


def _was_inferred_wrongly(r: Context, instance: Instance, space: int) -> bool:
    """Code that compiles calls nothing that its receiver lacks. A bound was taken for the type."""
    language = instance.decl.unit.language
    is_sought = space == CALLABLE or instance.decl.binding.name == language.root
    return bool(language.boxes) and is_sought and not ancestry(r, instance.decl).others


def _universal(r: Context, value: Value, name: str, space: int) -> Resolution:
    """A member that the installed standard library gives to every value of a kind."""
    match value:
        case Instance(decl):
            kinds: tuple[str, ...] = ("instance",)
        case Meta(instance):
            decl, kinds = instance.decl, ("class", "instance")
        case Function((decl, *_)):
            kinds = "function", "instance"
        case _:
            return NOTHING
    language = decl.unit.language
    if name in language.constructors or not language.universal:
        return NOTHING
    holders = [
        Instance(holder)
        for kind in kinds
        for holder in r.standard(language, language.universal.get(kind, ""), False).installed
        if holder.binding.kind in CLASS_KINDS
    ]
    if isinstance(value, Meta):
        makers = [c for c in ancestry(r, decl).classes if c.binding.metaclass != NONE][:1]
        made_by = union(r.project(r.value(c.unit, c.binding.metaclass), "instance") for c in makers)
        holders[:0] = [v for v in made_by if isinstance(v, Instance) and v.decl.is_installed]
    found = (in_classes(r, holder, name, value, False, space) for holder in holders)
    return next((each for each in found if each.hits), NOTHING)


def _indirect(r: Context, instance: Instance, name: str, space: int, static: bool) -> Resolution:
    """A member that every value has, that a wrapper forwards, or that is a table's key."""
    language = instance.decl.unit.language
    if language.root:
        root = Instance(r.builtin(language, language.root))
        if (found := in_classes(r, root, name, instance, static, space)).hits:
            return found
    if language.forwarding_member and not static:
        getter = in_classes(r, instance, language.forwarding_member, instance, False)
        if getter.hits:
            return r.member(r.project(r.values_of(getter), "result"), name, space)
    if (
        language.subscripts_members
        and (table := in_classes(r, instance, INDEX, instance, False)).hits
    ):
        # In a sequence, unlike in a table, the other names are the library's.
        owner, shapes = table.hits[0].decl.owner, {hit.decl.binding.shape for hit in table.hits}
        takes_names = owner is not None and (owner.is_ours or shapes != {BY_NUMBER})
        if takes_names and owner is not None and owner.binding.kind != "class":
            held = r.project(r.values_of(table), "result")
            # Any object of ours may pass for a `Record<string, any>`.
            return Resolution((), held, open=owner.is_installed and held == UNKNOWN_VALUES)
    return NOTHING
