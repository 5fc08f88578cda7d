"""Look a member up in a class and its ancestors."""

from lodemap_index.model.declarations import CALL, CLASS_KINDS, DATA_KINDS, Flag
from lodemap_index.model.exprs import ANY_SPACE, CALLABLE, NONE
from lodemap_index.resolve import mapped_types, merging, standard
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import applied, operator_of, parameters, substitute_env
from lodemap_index.resolve.overloads import with_inherited
from lodemap_index.resolve.values import (
    NOTHING,
    UNKNOWN_VALUES,
    Decl,
    Hit,
    Instance,
    Resolution,
    Value,
    Variable,
    our_declarations,
)
from lodemap_index.resolve.visibility import follow


def sketched(r: Context, instance: Instance, name: str, receiver: Value) -> Resolution:
    """The prelude adds members to the installed classes, such as those that carry `await` out."""
    if name not in standard.sketched_members(r, instance.decl.unit.language):
        return NOTHING
    for owner, env in ancestry(r, instance.decl).classes.items():
        sketch = standard.stand_in(r, owner)
        if sketch is not None and (numbers := own_members(sketch, name, False)):
            held = dict(substitute_env(r, env, instance.env) if env else instance.env)
            given = [held.get(each, UNKNOWN_VALUES) for each in parameters(r, owner)]
            mapped = (*applied(r, sketch, given), (sketch, (receiver,)))
            return Resolution(tuple([Hit(Decl(sketch.unit, n), mapped, True) for n in numbers]))
    return NOTHING


def in_classes(
    r: Context,
    instance: Instance,
    name: str,
    receiver: Value,
    static: bool,
    space: int = ANY_SPACE,
    skip: int = 0,
) -> Resolution:
    first, language = NOTHING, instance.decl.unit.language
    overloads: list[Hit] = []
    above = ancestry(r, instance.decl)
    for position, (owner, env) in enumerate(above.classes.items()):
        if position < skip or owner in above.mapped_from:
            continue
        if language.computed_types and operator_of(owner):
            if position:
                continue  # It counts with its heir, as one mapped type may be several bases.
            return NOTHING if static else mapped_types.member(r, instance, name, space)
        if not (numbers := own_members(owner, name, static, space)):
            has_bases = language.computed_types and not static and owner.binding.bases
            for base in mapped_types.bases_of(r, instance, owner) if has_bases else ():
                found = r.look_up(_in_base, (base, name, receiver), NOTHING, NOTHING)
                if found != NOTHING:
                    return found if first == NOTHING or found.decls else first
            continue
        is_embedded = language.structural and owner.is_installed and instance.decl.is_ours
        if is_embedded and not language.edit_rules.is_public(name):
            continue  # It is another name than ours, though spelled the same.
        is_own_only = name in language.constructors or (name == CALL and language.boxes)
        if overloads and is_own_only and position >= above.own:
            break
        unit = owner.unit
        bindings = [unit.bindings[number] for number in numbers]
        if bindings[0].kind == "alias":
            return follow(r, unit, numbers)
        env = substitute_env(r, env, instance.env) if env else instance.env if not position else ()
        if owner.binding.kind in CLASS_KINDS or owner.binding.kind == "extension":
            env = (*env, (owner, (receiver,)))
        hits = [
            Hit(Decl(unit, number), env, not static or bool(binding.flags & Flag.CLASS_BOUND))
            for number, binding in zip(numbers, bindings, strict=True)
        ]
        if bindings[0].kind == "method" and merging.is_merging(unit) and first == NOTHING:
            return Resolution(_with_other_parts(r, owner, hits, static))
        if language.overloads and (overloads or bindings[0].kind == "method"):
            # A base's overloads are visible too, but for those that are overridden.
            overloads = with_inherited(r, overloads, hits)
        elif (
            language.semantics.checked_overrides
            and owner.binding.kind == "extension"
            and owner.binding.bases
            and not owner.binding.flags & Flag.PART
        ):
            overloads += hits  # Several interfaces' implementations may each have it.
        elif overloads:
            break
        elif language.semantics.explicit_declarations or any(
            b.kind not in DATA_KINDS or b.type != NONE for b in bindings
        ):
            if first == NOTHING or owner.is_ours:
                return Resolution(tuple(hits))
            if not owner.is_installed or language.computed_types:
                return first
            # What we assign may be of a narrower type than the library declares.
            assigned = r.values_of(first) if first.decls else ()
            return Resolution(tuple(hits), tuple([v for v in assigned if our_declarations([v])]))
        # An assignment through the receiver declares a member only where no ancestor does.
        elif first == NOTHING:
            first = Resolution(tuple(hits))
            if not all(binding.flags & Flag.ATTACHED for binding in bindings):
                break
    if language.boxes and space & CALLABLE and name in standard.sketched_members(r, language):
        implied = of_root(r, instance, name, receiver, space) if overloads else []
        if instance.decl.binding.kind == "enum":  # The compiler gives it `values` and `valueOf`.
            given = sketched(r, instance, name, receiver).hits
            implied += [hit for hit in given if hit.decl.binding.flags & Flag.STATIC]
        overloads = with_inherited(r, overloads, implied)
    return Resolution(tuple(overloads)) if overloads else first


def _in_base(r: Context, key: tuple[Instance, str, Value]) -> Resolution:
    return in_classes(r, *key, False)


def of_root(r: Context, heir: Instance, name: str, receiver: Value, space: int) -> list[Hit]:
    """The members of the installed root class, which no class has to name as its base."""
    language = heir.decl.unit.language
    if not language.boxes or not (root := r.builtin(language, language.root)).is_installed:
        return []
    env = ((root, (receiver,)),)
    return [Hit(Decl(root.unit, n), env, True) for n in own_members(root, name, False, space)]


def _with_other_parts(r: Context, owner: Decl, hits: list[Hit], static: bool) -> tuple[Hit, ...]:
    """The overloads in all the parts of a merged type, where a later part's come first."""
    name, env, bound = hits[0].decl.binding.name, hits[0].env, hits[0].bound
    parts = merging.parts(r, owner) if owner.binding.kind == "interface" else ()
    having = {part: own for part in reversed(parts) if (own := own_members(part, name, static))}
    if len(having) < 2:
        return tuple(hits)
    held = dict(env)
    given = [held.get(each, (Variable(each),)) for each in parameters(r, owner)]
    for part in having.keys() - {owner}:
        held.update([*zip(parameters(r, part), given, strict=False), (part, env[-1][1])])
    order = [variable for part in having for variable in (*parameters(r, part), part)]
    env = tuple([(variable, held[variable]) for variable in order if variable in held])
    return tuple([Hit(Decl(p.unit, n), env, bound) for p, own in having.items() for n in own])


def own_members(owner: Decl, name: str, static: bool, space: int = ANY_SPACE) -> list[int]:
    """The bindings of a name among the members that a declaration itself has."""
    unit, binding = owner.unit, owner.binding
    numbers = unit.scopes[binding.members].names.get(name) if binding.members != NONE else None
    if numbers and space != ANY_SPACE and unit.language.semantics.strict_spaces:
        numbers = [number for number in numbers if unit.bindings[number].space & space]
    if not numbers or not unit.language.separate_statics or binding.kind == "namespace":
        return numbers or []
    return [n for n in numbers if bool(unit.bindings[n].flags & Flag.STATIC) == static]
