"""The parts of values: elements, items, results, parameters, classes."""

from lodemap_index.model.declarations import CONSTRUCT, Flag
from lodemap_index.model.exprs import NONE, Projection
from lodemap_index.resolve import mapped_types
from lodemap_index.resolve.ancestry import ancestry, derives
from lodemap_index.resolve.bindings import result, stored
from lodemap_index.resolve.callees import (
    Callee,
    accepted,
    callees,
    parameter_at,
    visible_parameters,
)
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, instances, operator_of, substitute
from lodemap_index.resolve.impls import associated
from lodemap_index.resolve.inference import may_accept
from lodemap_index.resolve.type_operators import computed
from lodemap_index.resolve.values import (
    EXTERNAL,
    EXTERNAL_VALUES,
    UNKNOWN_VALUES,
    Const,
    Decl,
    Deferred,
    Function,
    Instance,
    Intersection,
    LibraryContainer,
    LibraryValue,
    Meta,
    Opaque,
    Pending,
    Value,
    Values,
    Variable,
    union,
)

_MOST_ENTRIES = 12
_TRANSPARENT = ("awaited", "pointee")
"""What gives the value itself where it wraps nothing."""


def project(r: Context, values: Values, how: Projection, operand: Values | int) -> Values:
    if how == "associated":
        return associated(r, values, operand)
    if how == "instance":
        return instances(r, values)
    if how == "singleton":
        is_bare = all(isinstance(v, Meta) for v in values) and not r.member(values, CONSTRUCT).hits
        return instances(r, values) if is_bare else values
    if how in ("annotation", "receiver"):
        return _declared_by(r, values, how, operand)
    parts: list[Values] = []
    for value in values:
        if how in ("computed", "assumed") and isinstance(value, Deferred):
            parts.append(computed(r, value, how == "assumed"))
        elif how == "keys":
            parts.append(mapped_types.keys_of(r, value))
        elif isinstance(value, Opaque):
            parts.append((value,))
        elif isinstance(value, Intersection):
            parts.append(_of_intersection(r, value, how, operand))
        elif how == "class":
            parts.append(
                (Meta(value),)
                if isinstance(value, Instance | Variable)
                else (value,)
                if isinstance(value, LibraryValue)
                else UNKNOWN_VALUES
            )
        elif _is_open(value):
            assert isinstance(value, Variable | Pending | Deferred)
            parts.append((Pending(value, how, operand),))
        elif how == "result":
            parts += [_result(r, callee) for callee in callees(r, (value,), False)]
        elif how == "parameter" and isinstance(operand, int):
            parts += [_parameter(r, callee, operand) for callee in callees(r, (value,), False)]
        else:
            parts.append(_contained(r, value, how, operand))
    merged = union(parts)
    if (
        how in ("result", "parameter")
        and len(values) > 1
        and not any(v in UNKNOWN_VALUES for v in values)
    ):
        # Of `Options | Callback`, only the part that can be called is meant.
        return tuple([value for value in merged if value not in UNKNOWN_VALUES]) or merged
    return merged


def _declared_by(r: Context, values: Values, how: Projection, operand: Values | int) -> Values:
    """What signatures state outright; a library's says nothing of what it will be given."""
    parts = []
    for callee in callees(r, values, False):
        if isinstance(callee, Opaque) or (function := callee.function) is None:
            continue
        signature = function.signatures[-1]
        declared = signature.binding.receiver
        if how == "annotation" and isinstance(operand, int):
            listed = signature.binding.params[operand : operand + 1]
            declared = signature.unit.bindings[listed[0]].type if listed else NONE
        parts.append(substitute(r, r.value(signature.unit, declared), function.env))
    return union(parts) or UNKNOWN_VALUES


def _is_open(value: Value) -> bool:
    if isinstance(value, Variable):
        return value.decl.binding.kind == "type parameter"
    return isinstance(value, Pending | Deferred)


def _of_intersection(
    r: Context, value: Intersection, how: Projection, operand: Values | int
) -> Values:
    """What those of its parts give that have such a thing."""
    if how == "item" and (named := _by_name(r, value, operand)):
        return named
    each = [r.project((part,), how, operand) for part in value.parts]
    if how in _TRANSPARENT:
        opened = [found for found, part in zip(each, value.parts, strict=True) if found != (part,)]
        return union(opened) if opened else (value,)
    return union([found for found in each if not all(isinstance(v, Opaque) for v in found)] or each)


def _result(r: Context, callee: Callee | Opaque) -> Values:
    if isinstance(callee, Opaque):
        return (callee,)
    if callee.makes is not None:
        return instances(r, (Meta(callee.makes),))
    assert callee.function is not None
    return substitute(r, result(r, callee.function.signatures[-1]), callee.function.env)


def _parameter(r: Context, callee: Callee | Opaque, position: int) -> Values:
    if isinstance(callee, Opaque):
        return (callee,)
    if (function := callee.function) is None:
        return UNKNOWN_VALUES
    parameter = parameter_at(visible_parameters(function.signatures[-1], function.bound), position)
    if parameter is None:
        return UNKNOWN_VALUES
    if not parameter.binding.flags & Flag.REST:
        return substitute(r, stored(r, parameter), function.env)
    if not parameter.unit.language.computed_types:
        return substitute(r, accepted(r, parameter), function.env)
    rest = substitute(r, r.value(parameter.unit, parameter.binding.type), function.env)
    return r.project(rest, "position", position + 1 - len(function.signatures[-1].binding.params))


def _contained(r: Context, value: Value, how: Projection, operand: Values | int) -> Values:
    if isinstance(value, Meta):
        if value.instance.decl.binding.kind == "enum":
            return (value.instance,)
        return (value,) if how == "item" else UNKNOWN_VALUES  # `Box[int]` is still the class.
    (instance, *_) = concrete(r, (value,)) or UNKNOWN_VALUES
    if isinstance(instance, LibraryContainer):
        return (instance,) if how == "entered" else UNKNOWN_VALUES
    if isinstance(instance, LibraryValue):
        # A container or a wrapper of one type holds that type.
        held = instance.args[0] if len(instance.args) == 1 else UNKNOWN_VALUES
        return held if instance.args else (value,) if how in _TRANSPARENT else EXTERNAL_VALUES
    if isinstance(instance, Function) and instance.signatures[0].binding.type_params:
        return (value,)  # As `Box[int]` is the class, `first[int]` is the function.
    if not isinstance(instance, Instance):
        named = _by_name(r, value, operand) if how == "item" else None
        return named or ((value,) if how in _TRANSPARENT else UNKNOWN_VALUES)
    if instance.items is not None and (item := _at(instance.items, how, operand)) is not None:
        return item
    language = instance.decl.unit.language
    if language.computed_types:
        is_sequence = instance.decl == r.builtin(language, language.sequence)
        if is_sequence and instance.env and how in ("element", "position"):
            return instance.env[0][1]
        if how == "item" and operator_of(instance.decl) and not isinstance(operand, int):
            return mapped_types.entry(r, instance, operand)
    if (fields := _fields(r, instance)) and (item := _at(fields, how, operand)) is not None:
        return item
    if (
        how == "position"
        and language.semantics.numbered_fields
        and (field := r.member((value,), str(operand))).hits
    ):
        return r.values_of(field)
    is_keyed = language.keyed and derives(r, instance.decl, r.builtin(language, language.keyed))
    if (
        how == "item"
        and (language.subscripts_members or is_keyed)
        and (named := _by_name(r, value, operand))
    ):
        return named
    for chain in language.protocols.get("element" if how == "position" else how, ()):
        if (found := _along(r, value, chain, operand if how == "item" else ())) is not None:
            return found
    if how in _TRANSPARENT:
        return (value,)
    if how == "item" and instance.decl.binding.kind == "object":
        return _any_entry(r, instance)
    return EXTERNAL_VALUES if not instance.decl.is_ours and not instance.env else UNKNOWN_VALUES


def _fields(r: Context, instance: Instance) -> tuple[Values, ...]:
    """What a record unpacks into."""
    language, classes = instance.decl.unit.language, ancestry(r, instance.decl).classes
    if not language.record or (record := r.builtin(language, language.record)) not in classes:
        return ()
    for owner in reversed(classes):
        if owner != record and record in ancestry(r, owner).classes:
            unit = owner.unit
            listed = unit.scopes[owner.binding.members].names.items()
            names = [name for name, numbers in listed if unit.bindings[numbers[0]].kind == "field"]
            return tuple([r.values_of(r.member((instance,), name)) for name in names])
    return ()


def _at(items: tuple[Values, ...], how: Projection, operand: Values | int) -> Values | None:
    match how, operand:
        case "position", int(position):
            return items[position] if position < len(items) else UNKNOWN_VALUES
        case "item", (Const(text),) if text.isascii() and text.isdigit() and len(text) < 4:
            return items[int(text)] if int(text) < len(items) else UNKNOWN_VALUES
    return None


def _by_name(r: Context, value: Value, operand: Values | int) -> Values | None:
    """`value["name"]`, in a language where that is `value.name`."""
    keys = [] if isinstance(operand, int) else [k.text for k in operand if isinstance(k, Const)]
    found = [resolved for key in keys if (resolved := r.member((value,), key.strip('"'))).hits]
    return union([r.values_of(resolved) for resolved in found]) if found else None


def _along(r: Context, value: Value, chain: tuple[str, ...], key: Values | int) -> Values | None:
    """Call a chain of methods, if the value has the first."""
    values: Values = (value,)
    for position, name in enumerate(chain):
        if name == "await":
            values = r.project(values, "awaited")
            continue
        found = r.member(values, name)
        if not found.hits:
            return (
                (EXTERNAL_VALUES if values == (EXTERNAL,) else UNKNOWN_VALUES) if position else None
            )
        methods = [_taking(r, method, key) for method in r.values_of(found)]
        values = r.project(tuple(methods), "result")
    return values


def _taking(r: Context, method: Value, key: Values | int) -> Value:
    """Of an installed method's overloads, the first that takes a key: an index is no slice."""
    if not isinstance(method, Function) or not method.signatures[0].is_installed:
        return method
    if method.signatures[0].unit.language.computed_types:
        return method
    for signature in method.signatures:
        wanted = [accepted(r, each) for each in visible_parameters(signature, method.bound)[:1]]
        if isinstance(key, int) or not wanted or may_accept(r, wanted[0], key, method.env):
            return Function((signature,), method.env, method.bound)
    return Function(method.signatures[:1], method.env, method.bound)


def _any_entry(r: Context, instance: Instance) -> Values:
    decl: Decl = instance.decl
    members = decl.binding.members
    names = list(decl.unit.scopes[members].names) if members != NONE else []
    entries = [r.values_of(r.member((instance,), name)) for name in names[:_MOST_ENTRIES]]
    return union([*entries, UNKNOWN_VALUES])
