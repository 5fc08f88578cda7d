"""Types and their parameters: make instances from names, and put types in place of variables."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from msgspec.structs import replace

from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import CLASS_KINDS, CONSTRUCT, WILDCARD, Flag
from lodemap_index.model.exprs import NONE, Mapped
from lodemap_index.resolve import merging
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.standard import special_form
from lodemap_index.resolve.values import (
    EXTERNAL,
    EXTERNAL_VALUES,
    UNKNOWN_VALUES,
    Const,
    Decl,
    Deferred,
    Env,
    Function,
    Hit,
    Instance,
    Intersection,
    LibraryContainer,
    LibraryValue,
    Meta,
    ModuleValue,
    Opaque,
    Pending,
    Resolution,
    Value,
    Values,
    Variable,
    captured_by,
    our_declarations,
    union,
)

_DEEPEST_TYPE = 8
_DEEPEST_COMPUTED = 16
_MOST_COMBINATIONS = 32


def parameters(r: Context, decl: Decl) -> tuple[Decl, ...]:
    """The type parameters of a class, an alias or a function."""
    binding = decl.binding
    if not binding.type_params and (not binding.params or decl.unit.language.computed_types):
        return ()
    return r.once(_parameters, decl, (), (), decl.unit)


def _parameters(r: Context, decl: Decl) -> tuple[Decl, ...]:
    unit, binding = decl.unit, decl.binding
    if binding.type_params:
        found = [v for expr in binding.type_params for v in _variables(r, r.value(unit, expr))]
    else:
        # Variables that a module declares belong to each function that mentions them.
        mentioned = union([r.value(unit, unit.bindings[p].type) for p in binding.params])
        found = [v for v in _variables(r, mentioned) if v.scope.kind == "module"]
    return tuple(dict.fromkeys(found))


def _variables(r: Context, types: Values, depth: int = 0) -> Iterator[Decl]:
    for value in types if depth < _DEEPEST_TYPE else ():
        match value:
            case Variable(decl) if decl.binding.kind == "type parameter":
                yield decl
            case Meta(instance):
                yield from _variables(r, (instance,), depth)
            case Instance(_, env):
                for _, held in env:
                    yield from _variables(r, held, depth + 1)
            case Function((signature,)) if depth < 2:
                yield from _variables(r, r.value(signature.unit, signature.binding.type), depth + 1)


def applied(r: Context, decl: Decl, args: Sequence[Values], keywords: Sequence[str] = ()) -> Env:
    """Type parameters paired with arguments; one left out takes its default."""
    env: Env = ()
    positional = len(args) - len(keywords)
    named = dict(zip(keywords, args[positional:], strict=True))
    for position, parameter in enumerate(parameters(r, decl)):
        given = args[position] if position < positional else named.get(parameter.binding.name)
        if given and _is_wildcard(given[0]):
            given = _captured(r, parameter)
        env += ((parameter, default(r, parameter, env) if given is None else given),)
    return env


def without_wildcard(given: Values) -> Values:
    return UNKNOWN_VALUES if given and _is_wildcard(given[0]) else given


def _is_wildcard(value: Value) -> bool:
    is_sketch = isinstance(value, Instance) and value.decl.unit.path == PRELUDE
    return is_sketch and isinstance(value, Instance) and value.decl.binding.name == WILDCARD


def _captured(r: Context, parameter: Decl) -> Values:
    """What Java's `?` is known to be: the parameter's bound."""
    language = parameter.unit.language
    if parameter.binding.type != NONE:
        return default(r, parameter, ())
    root = r.builtin(language, language.root)
    return (Instance(root),) if root.is_installed else UNKNOWN_VALUES


def default(r: Context, parameter: Decl, env: Env) -> Values:
    binding = parameter.binding
    if parameter.unit.language.semantics.static_types and binding.value == NONE:
        # It may name its own type.
        return r.once(_bound, parameter, UNKNOWN_VALUES, UNKNOWN_VALUES, parameter.unit)
    declared = binding.value
    return substitute(
        r, r.value(parameter.unit, binding.type if declared == NONE else declared), env
    )


def _bound(r: Context, parameter: Decl) -> Values:
    return r.value(parameter.unit, parameter.binding.type) or UNKNOWN_VALUES


def described(
    r: Context, resolved: Resolution, args: Sequence[Values], keywords: Sequence[str] = ()
) -> Values:
    """The values of the type that a name denotes."""
    parts = [instances(r, resolved.rest, args)]
    for hit in _whole(resolved.hits):
        decl = special_form(r, hit.decl) or hit.decl
        binding = decl.binding
        if binding.kind in CLASS_KINDS:
            decl = merging.parts(r, decl)[0] if merging.is_merging(decl.unit) else decl
            parts.append((Instance(decl, applied(r, decl, args, keywords)),))
        elif binding.kind == "type parameter":
            parts.append(substitute(r, (Variable(decl),), hit.env))
        elif binding.kind == "type" or (binding.denotes != NONE and not binding.params):
            denoted = r.value(decl.unit, binding.denotes)
            if binding.kind == "type":
                env = applied(r, decl, args)
            else:
                env = tuple(zip(dict.fromkeys(_variables(r, denoted)), args, strict=False))
            parts.append(substitute(r, denoted, env + hit.env))
        elif binding.kind != "namespace":
            parts.append(instances(r, r.values_of(Resolution((hit,))), args))
    return union(parts)


def _whole(hits: Sequence[Hit]) -> Sequence[Hit]:
    """One part of a type stands for all, and a definition for its prototypes."""
    if len(hits) < 2:
        return hits
    defined = [hit for hit in hits if not hit.decl.binding.flags & Flag.FORWARD] or hits
    return defined[:1] if all(hit.decl.binding.flags & Flag.PART for hit in defined) else defined


def instances(r: Context, classes: Values, args: Sequence[Values] = ()) -> Values:
    """The instances of some classes, or of the classes in a tuple."""
    parts: list[Values] = []
    for value in classes:
        match value:
            case Meta(Instance(decl)) if decl.is_installed and merging.is_block(decl):
                pass
            case Meta(Instance(decl, ())) | Function((decl, *_)):
                parts.append((Instance(decl, applied(r, decl, args)),))
            case Meta(instance):
                parts.append((instance,))
            case Instance(items=items) if items is not None:
                parts += [instances(r, item) for item in items]
            case Instance():
                makers = r.values_of(r.member((value,), CONSTRUCT))
                parts.append(r.project(tuple([_given(r, m, args) for m in makers]), "result"))
            case Intersection(inner):
                made = [instances(r, (part,), args) for part in inner]
                parts += [each for each in made if each != UNKNOWN_VALUES] or made
            case Variable() | Pending() | Deferred():
                parts.append((Pending(value, "instance", ()),))
            case Const() | LibraryValue():
                parts.append((value,))
            case _ if value is EXTERNAL:
                held = our_declarations(union(args))
                parts.append((LibraryContainer(tuple(held)),) if held else EXTERNAL_VALUES)
            case ModuleValue():
                pass
            case _:
                parts.append(UNKNOWN_VALUES)
    return union(parts)


def _given(r: Context, maker: Value, args: Sequence[Values]) -> Value:
    """A constructor's signature that takes as many type arguments, as in `extends Map<K, V>`."""
    if not isinstance(maker, Function):
        return maker
    fitting = (each for each in maker.signatures if len(parameters(r, each)) == len(args))
    signature = next(fitting, maker.signatures[-1])
    return Function((signature,), applied(r, signature, args) + maker.env, maker.bound)


def operator_of(decl: Decl) -> Mapped | None:
    """For the object of a mapped type."""
    binding = decl.binding
    is_mapped = binding.kind == "object" and binding.denotes != NONE
    operator = decl.unit.exprs[binding.denotes] if is_mapped else None
    return operator if isinstance(operator, Mapped) else None


def mapped_from(r: Context, value: Value, depth: int = 0) -> list[Value]:
    """The types whose members a mapped type takes, through any number of such."""
    operator = operator_of(value.decl) if isinstance(value, Instance) else None
    if not isinstance(value, Instance) or not operator or operator.source == NONE:
        return []
    if depth > _DEEPEST_TYPE:
        return list(UNKNOWN_VALUES)
    sources = concrete(r, substitute(r, r.value(value.decl.unit, operator.source), value.env))
    return [each for source in sources for each in mapped_from(r, source, depth + 1) or [source]]


def intersected(parts: Sequence[Values]) -> Values:
    """Each combination of the parts' options; where those are many, simply all the options."""
    if prod(map(len, parts)) > _MOST_COMBINATIONS and not all(map(_are_scalars, parts)):
        return _listed(parts)
    if all(map(_are_scalars, parts)) and any(isinstance(v, Const) for p in parts for v in p):
        # As in `keyof T & string`.
        options = [v for part in parts for v in part if isinstance(v, Const)]
        return union([tuple([v for v in options if all(_admits(part, v) for part in parts)])])
    if prod(map(len, parts)) > _MOST_COMBINATIONS:
        return _listed(parts)
    found: list[Values] = []
    for chosen in product(*parts):
        flat = union(v.parts if isinstance(v, Intersection) else (v,) for v in chosen)
        flat = tuple([replace(v, is_part=False) if isinstance(v, Deferred) else v for v in flat])
        flat = (
            tuple([value for value in flat if not _is_empty(value)]) or flat[:1] or UNKNOWN_VALUES
        )
        is_plain = len(flat) == 1 or any(isinstance(value, Opaque) for value in flat)
        marked = [replace(v, is_part=True) if isinstance(v, Deferred) else v for v in flat]
        found.append(flat if is_plain else (Intersection(tuple(marked)),))
    return union(found)


def _listed(parts: Sequence[Values]) -> Values:
    return tuple([value for value in union(parts) if value != Intersection(())])


def _are_scalars(values: Values) -> bool:
    return all(
        isinstance(v, Const)
        or (isinstance(v, Instance) and v.decl.binding.name in v.decl.unit.language.primitives)
        for v in values
    )


def _admits(values: Values, constant: Const) -> bool:
    name = "Number" if constant.text.isdigit() else constant.language.string
    name = constant.language.class_of_constant(constant.text) or name
    return constant in values or any(
        isinstance(value, Instance) and value.decl.binding.name == name for value in values
    )


def _is_empty(value: Value) -> bool:
    if not isinstance(value, Instance) or (binding := value.decl.binding).kind != "object":
        return False
    return not binding.bases and not value.decl.unit.scopes[binding.members].names


def rebound(env: Env, variable: Decl, values: Values) -> Env:
    return tuple([(each, values if each == variable else held) for each, held in env])


def substitute(r: Context, types: Values, env: Env, depth: int = 0) -> Values:
    if not env:
        return types
    if depth > (_DEEPEST_COMPUTED if env[0][0].unit.language.computed_types else _DEEPEST_TYPE):
        return UNKNOWN_VALUES
    if len(types) == 1:
        return _substitute(r, types[0], env, depth)
    return union([_substitute(r, value, env, depth) for value in types])


def substitute_env(r: Context, inner: Env, env: Env, depth: int = 0) -> Env:
    return tuple([(variable, substitute(r, held, env, depth + 1)) for variable, held in inner])


def _substitute(r: Context, value: Value, env: Env, depth: int) -> Values:
    if isinstance(value, Instance | Function | Deferred) and env[0][0].unit.language.computed_types:
        return _substitute_exactly(r, value, env, depth)
    match value:
        case Variable(decl):
            return next((held for variable, held in env if variable == decl), (value,))
        case Intersection(parts):
            return intersected([_substitute(r, part, env, depth + 1) for part in parts])
        case Instance(decl, inner, items):
            if items is not None:
                items = tuple([substitute(r, item, env, depth + 1) for item in items])
            if decl.binding.kind == "object":
                return (Instance(decl, _enclosed(r, decl, inner, env, depth)),)
            return (Instance(decl, substitute_env(r, inner, env, depth), items),)
        case Function(signatures, inner, bound):
            return (Function(signatures, _enclosed(r, signatures[0], inner, env, depth), bound),)
        case LibraryValue(name, args) if args:
            return (
                LibraryValue(name, tuple([substitute(r, arg, env, depth + 1) for arg in args])),
            )
        case Meta(instance):
            return r.project(_substitute(r, instance, env, depth), "class")
        case Pending(base, how, operand):
            if not isinstance(operand, int):
                operand = substitute(r, operand, env, depth + 1)
            return r.project(_substitute(r, base, env, depth), how, operand)
    return (value,)


def _substitute_exactly(
    r: Context, value: Instance | Function | Deferred, env: Env, depth: int
) -> Values:
    """Where it is known which variables a value uses, all that has none of these is left alone."""
    free = value.summary.free
    env = tuple([pair for pair in env if pair[0] in free]) if free else ()
    if not env:
        return (value,)
    inner, given = substitute_env(r, value.env, env, depth), dict(reversed(env))
    own = dict(inner)
    around = [
        (v, given[v]) for v in dict.fromkeys(captured_by(value)) if v in given and v not in own
    ]
    if isinstance(value, Function):
        return (Function(value.signatures, (*around, *inner), value.bound),)
    if isinstance(value, Deferred):
        return r.project((replace(value, env=(*around, *inner)),), "computed")
    items = value.items and tuple([substitute(r, item, env, depth + 1) for item in value.items])
    return (Instance(value.decl, (*around, *inner), items),)


def _enclosed(r: Context, decl: Decl, inner: Env, env: Env, depth: int) -> Env:
    """A function or an object may use any variable of the code around it, so it keeps those."""
    own = {variable for variable, _ in inner}
    around = [
        (variable, held)
        for variable, held in env
        if variable not in own and (variable.unit is decl.unit or variable.scope.kind == "module")
    ]
    return substitute_env(r, inner, env, depth) + tuple(around)


def concrete(r: Context, types: Values, depth: int = 0) -> list[Value]:
    """The values, with each variable replaced by what is known of it."""
    found: list[Value] = []
    for value in types if depth < _DEEPEST_TYPE else UNKNOWN_VALUES:
        match value:
            case Variable(decl) if decl.binding.kind != "type parameter":
                found.append(Instance(decl))
            case Variable(decl):
                found += concrete(r, r.value(decl.unit, decl.binding.type), depth + 1)
            case Pending(base, how, operand):
                part = r.project(tuple(concrete(r, (base,), depth + 1)), how, operand)
                found += concrete(r, part, depth + 1)
            case Deferred():
                found += concrete(r, r.project((value,), "assumed"), depth + 1)
            case Intersection(parts):
                found += concrete(r, parts, depth + 1)
            case Const(text, language):
                name = language.class_of_constant(text) or language.string
                found.append(Instance(r.builtin(language, name)))
            case _:
                found.append(value)
    return found
