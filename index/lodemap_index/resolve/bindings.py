"""The values that declarations have."""

from lodemap_index.model.declarations import CLASS_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import substitute
from lodemap_index.resolve.merging import is_merging
from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    Decl,
    Function,
    Hit,
    Instance,
    Meta,
    ModuleValue,
    Resolution,
    Value,
    Values,
    Variable,
    union,
)

_MOST_ASSIGNMENTS = 12


def values_of(r: Context, resolved: Resolution) -> Values:
    if len(resolved.hits) == 1 and not resolved.rest:
        return _of_namesakes(r, list(resolved.hits))
    if resolved.hits and all(hit.decl.binding.flags & Flag.PART for hit in resolved.hits):
        # One part stands for all, of which there may be hundreds.
        return union([_of_hit(r, resolved.hits[0]), resolved.rest])
    groups: dict[object, list[Hit]] = {}
    for hit in resolved.hits:
        # The parts of a merged type each add overloads.
        is_merged = hit.env and hit.decl.binding.flags & Flag.OVERLOAD and is_merging(hit.decl.unit)
        place = None if is_merged else (hit.decl.unit, hit.decl.binding.scope)
        groups.setdefault((place, hit.env), []).append(hit)
    return union([*[_of_namesakes(r, hits) for hits in groups.values()], resolved.rest])


def _of_namesakes(r: Context, hits: list[Hit]) -> Values:
    """The values of the bindings that one name has in one scope."""
    if len(hits) == 1 or hits[0].held is not None:
        return _of_hit(r, hits[0])
    overloads = [h.decl for h in hits if h.decl.binding.flags & Flag.OVERLOAD]
    if overloads and overloads[0].binding.kind != "property":
        others = [h for h in hits if h.decl.binding.kind not in ("function", "method")]
        function = Function(tuple(overloads), hits[0].env, hits[0].bound)
        return union([(function,), *[_of_hit(r, hit) for hit in others]])
    if hits[0].decl.is_member:
        getters = [h for h in hits if not h.decl.binding.flags & Flag.SETTER] or hits
        declared = [h for h in getters if _is_declared(h.decl)]
        hits = declared or getters
    rest = [UNKNOWN_VALUES] if len(hits) > _MOST_ASSIGNMENTS else []
    return union([_of_hit(r, hit) for hit in hits[:_MOST_ASSIGNMENTS]] + rest)


def _is_declared(decl: Decl) -> bool:
    return decl.binding.type != NONE or decl.binding.kind in ("property", "method")


def declared(decl: Decl) -> Values:
    """The function, class, object, module or type parameter that a binding is."""
    match decl.binding.kind:
        case "function" | "method":
            return (Function((decl,)),)
        case "object":
            return (Instance(decl),)
        case "type parameter":
            return (Variable(decl),)
        case "module":
            return (ModuleValue(decl.unit),)
        case kind if kind in CLASS_KINDS or kind == "namespace":
            return (Meta(Instance(decl)),)
    return UNKNOWN_VALUES


def _of_hit(r: Context, hit: Hit) -> Values:
    decl, binding = hit.decl, hit.decl.binding
    if hit.held is not None:
        return hit.held
    match binding.kind:
        case "function" | "method":
            return hit.sketch or (Function((decl,), hit.env, hit.bound),)
        case "namespace" | "macro" if binding.value != NONE:
            return r.value(decl.unit, binding.value)
        case "type" if decl.unit.language.semantics.types_in_expressions:
            denoted = substitute(r, r.value(decl.unit, binding.denotes), hit.env)
            return r.project(denoted, "class")
        case "type parameter" if decl.unit.language.semantics.types_in_expressions:
            return substitute(r, (Variable(decl),), hit.env)
        case "property" if binding.flags & Flag.SETTER:
            given = [Decl(decl.unit, number) for number in binding.params[-1:]]
            return substitute(r, union([stored(r, parameter) for parameter in given]), hit.env)
        case "property":
            return substitute(r, result(r, decl), hit.env)
        case "field":
            held = substitute(r, stored(r, decl), hit.env)
            return held if binding.flags & Flag.ATTACHED else _through_class(r, held, hit)
        case "variable" | "constant" | "parameter":
            return substitute(r, stored(r, decl), hit.env)
    return declared(decl)


def result(r: Context, function: Decl) -> Values:
    binding = function.binding
    return r.value(function.unit, binding.value if binding.type == NONE else binding.type)


def stored(r: Context, decl: Decl) -> Values:
    """What a variable holds: by its annotation, its value, or a namesake's annotation."""
    unit, binding = decl.unit, decl.binding
    if binding.type != NONE:
        return r.value(unit, binding.type)
    values = r.value(unit, binding.value)
    if (not values or UNKNOWN in values) and decl.scope.kind != "sequence":
        for number in decl.scope.names.get(binding.name, ())[:_MOST_ASSIGNMENTS]:
            other = unit.bindings[number]
            if other.type != NONE and other.kind in ("variable", "parameter"):
                return r.value(unit, other.type)
    return values


def _through_class(r: Context, held: Values, hit: Hit) -> Values:
    """A function stored in a class becomes a method, and a descriptor computes the value."""
    getter = hit.decl.unit.language.descriptor_member
    if not getter or not hit.env:
        return held
    parts: list[Values] = []
    for value in held:
        if isinstance(value, Function):
            parts.append((Function(value.signatures, value.env or hit.env, hit.bound),))
        elif isinstance(value, Instance) and (found := r.member((value,), getter)).hits:
            getters = [_getter(r, each, hit.bound) for each in r.values_of(found)]
            parts.append(r.project(tuple(getters), "result"))
        else:
            parts.append((value,))
    return union(parts)


def _getter(r: Context, getter: Value, on_instance: bool) -> Value:
    """Of a descriptor's overloads, the one for the class takes no instance, but a null."""
    if not isinstance(getter, Function):
        return getter
    for signature in getter.signatures:
        taken = [signature.unit.bindings[number].type for number in signature.binding.params[1:2]]
        if taken and bool(r.value(signature.unit, taken[0])) == on_instance:
            return Function((signature,), getter.env, getter.bound)
    return getter
