"""Choose among overloads as Java does, where the standard library's real classes are known.

An overload that takes the arguments as they are beats one that has to box them, and that beats one
that has to gather them into an array. Of those that are left, the most specific wins.
An overload is dropped only for a reason that is certain.
"""

from collections.abc import Sequence
from typing import NamedTuple

from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import CALL, Flag
from lodemap_index.model.exprs import NONE, Call
from lodemap_index.resolve.ancestry import ancestry, derives
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, substitute, substitute_env
from lodemap_index.resolve.values import (
    Decl,
    Function,
    Hit,
    Instance,
    LibraryValue,
    Meta,
    Unit,
    Value,
    Values,
    Variable,
)

_AS_IT_IS, _BOXED, _GATHERED = range(3)
_IMPLIED_BASES = ("Annotation", "Record")
_DEEPEST = 4


class _Fit(NamedTuple):
    phase: int = _AS_IT_IS
    is_sure: bool = True


_SURE, _UNSURE = _Fit(), _Fit(is_sure=False)


class _Option(NamedTuple):
    position: int
    fit: _Fit
    taken: list[Values]
    """The declared type for each argument."""


def is_known(r: Context, language: Language) -> bool:
    """The prelude's classes leave out too many bases for anything to be ruled out by them."""
    return bool(language.boxes) and r.builtin(language, language.root).is_installed


def best(r: Context, calls: Sequence[tuple[Hit, Sequence[Values]]]) -> list[int]:
    """The positions of the overloads that may be meant, each given with its arguments."""
    options = [o for n, each in enumerate(calls) if (o := _option(r, n, *each)) is not None]
    phase = min([option.fit.phase for option in options if option.fit.is_sure], default=_GATHERED)
    options = [option for option in options if option.fit.phase <= phase]
    sure = [option for option in options if option.fit.is_sure]
    return [
        option.position
        for option in options
        if not any(_beats(r, other, option) for other in sure if other is not option)
    ]


def bounded(r: Context, unit: Unit, values: Values) -> Values:
    """A file's own type parameter that has no bound is of the root class. Another's is unknown."""
    match values:
        case (Variable(decl),) if decl.unit is unit and decl.binding.kind == "type parameter":
            return _erased(r, values) if is_known(r, unit.language) else values
    return values


def boxed(r: Context, values: Values) -> Values:
    boxes = [(_box_of(r, value) or value) for value in values]
    return tuple(dict.fromkeys(boxes))


def element_of(value: Value) -> Values | None:
    """None for what is no array."""
    if isinstance(value, Instance) and value.decl.binding.name == "_array":
        return None if value.decl.is_ours or not value.env else value.env[0][1]
    return None


def is_primitive(value: Value) -> bool:
    if not isinstance(value, Instance) or value.decl.is_ours:
        return False
    return value.decl.binding.name in value.decl.unit.language.primitives


def abstract_method(r: Context, wanted: Values) -> Hit | None:
    """The one that a lambda stands for."""
    interfaces = [
        v for v in wanted if isinstance(v, Instance) and v.decl.binding.kind == "interface"
    ]
    return next(iter(r.member(tuple(interfaces), CALL).hits), None) if interfaces else None


def declared_types(r: Context, signature: Decl) -> list[Values]:
    unit = signature.unit
    return [r.value(unit, unit.bindings[number].type) for number in signature.binding.params]


def gathers(signature: Decl) -> bool:
    last = signature.binding.params[-1:]
    return any(signature.unit.bindings[number].flags & Flag.REST for number in last)


def _option(r: Context, position: int, hit: Hit, given: Sequence[Values]) -> _Option | None:
    taken = declared_types(r, hit.decl)
    plain = _of_all(r, hit, taken, given) if len(taken) == len(given) else None
    if not gathers(hit.decl) or len(given) < len(taken) - 1 or (plain and plain.is_sure):
        return None if plain is None else _Option(position, plain, taken)
    each = element_of(taken[-1][0]) or ()
    spread = taken[:-1] + [each] * (len(given) - len(taken) + 1)
    gathered = _of_all(r, hit, spread, given)
    if plain is not None:
        return _Option(position, plain, taken)
    return gathered and _Option(position, _Fit(_GATHERED, gathered.is_sure), [*spread, each])


def _of_all(r: Context, hit: Hit, taken: Sequence[Values], given: Sequence[Values]) -> _Fit | None:
    own = {r.value(hit.decl.unit, each)[0] for each in hit.decl.binding.type_params}
    env = tuple([(variable, held) for variable, held in hit.env if Variable(variable) not in own])
    fits = []
    for declared, values in zip(taken, given, strict=True):
        fit = _of_values(r, wanted := substitute(r, declared, env), values)
        if fit is None and wanted != declared and _of_values(r, declared, values):
            # The type argument may have been a lower bound, as in `List<? super Item>`.
            fit = _Fit(_GATHERED, False)
        fits.append(fit)
    return _worst(fits)


def _worst(fits: Sequence[_Fit | None]) -> _Fit | None:
    found = [fit for fit in fits if fit is not None]
    if len(found) < len(fits):
        return None
    return _Fit(max([fit.phase for fit in found], default=0), all(fit.is_sure for fit in found))


def _of_values(r: Context, wanted: Values, given: Values, depth: int = 0) -> _Fit | None:
    if len(wanted) != 1 or depth > _DEEPEST:
        return _UNSURE
    if not given:
        return None if is_primitive(wanted[0]) else _SURE
    return _worst([_of_value(r, wanted[0], value, depth) for value in given])


def _of_value(r: Context, wanted: Value, given: Value, depth: int) -> _Fit | None:
    if wanted == given and isinstance(given, Instance | Variable):
        return _SURE
    if isinstance(given, Function | Meta):
        return _of_function(r, wanted, given)
    if isinstance(wanted, Variable):
        bounds = [bound for bound in concrete(r, (wanted,)) if isinstance(bound, Instance)]
        language = wanted.decl.unit.language
        bounds = bounds or [Instance(r.builtin(language, language.root))]
        return _worst([_of_value(r, bound, given, depth) for bound in bounds])
    if isinstance(given, Variable):  # It is each of its bounds.
        fits = [_of_value(r, wanted, bound, depth) for bound in concrete(r, (given,))]
        return min(filter(None, fits), key=lambda fit: not fit.is_sure, default=None)
    if not isinstance(wanted, Instance):
        return _of_unread(r, wanted, given)
    if _is_root(wanted):
        # What is unknown may be a primitive, but then no other overload takes it as it is either.
        return (
            _Fit(_BOXED)
            if is_primitive(given)
            else _Fit(_AS_IT_IS if isinstance(given, Instance | LibraryValue) else _BOXED)
        )
    if isinstance(given, LibraryValue):
        is_closed = wanted.decl.is_ours or is_primitive(wanted) or element_of(wanted) is not None
        return None if is_closed else _UNSURE
    return _of_instance(r, wanted, given, depth) if isinstance(given, Instance) else _UNSURE


def _of_unread(r: Context, wanted: Value, given: Value) -> _Fit | None:
    """For a parameter whose type has no source."""
    match wanted, given:
        case LibraryValue(name), LibraryValue(other) if name == other:
            return _SURE
        case LibraryValue(name), Instance(decl):
            above = ancestry(r, decl)
            if any(isinstance(each, LibraryValue) and each.name == name for each in above.others):
                return _SURE
            return _UNSURE if above.others or above.unknown else None
    return _UNSURE


def _of_instance(r: Context, wanted: Instance, given: Instance, depth: int) -> _Fit | None:
    if is_primitive(wanted):
        if is_primitive(given):
            return _SURE if derives(r, given.decl, wanted.decl) else None
        plain = _unboxed(r, given)
        return _Fit(_BOXED) if plain and derives(r, plain, wanted.decl) else None
    if (box := _box_of(r, given)) is not None:
        return _Fit(_BOXED) if derives(r, box.decl, wanted.decl) else None
    asked, held = element_of(wanted), element_of(given)
    if asked is not None and held is not None:
        if any(map(is_primitive, asked + held)) and all(
            isinstance(v, Instance | Variable) for v in held
        ):
            return _SURE if asked == held else None
        return _of_values(r, asked, held, depth + 1)
    if held is not None:
        return _SURE if wanted.decl.binding.name in ("Serializable", "Cloneable") else None
    above = ancestry(r, given.decl)
    if wanted.decl in above.classes:
        env = substitute_env(r, above.classes[wanted.decl], given.env) or given.env
        clashes = any(
            _are_unrelated(r, each, dict(env).get(variable, ())) for variable, each in wanted.env
        )
        return None if clashes else _SURE
    if asked is not None:
        return None
    name = wanted.decl.binding.name
    # Projects may have different versions of one library.
    has_namesake = wanted.decl.is_installed and any(
        _is_other_copy(each, wanted.decl) for each in above.classes
    )
    is_open = above.unknown or (above.others and not wanted.decl.is_ours) or has_namesake
    return _UNSURE if is_open or name in _IMPLIED_BASES else None


def _are_unrelated(r: Context, one: Values, other: Values) -> bool:
    """Either may have been the bound of a wildcard, from above or from below."""
    match one, other:
        case (Instance() as first,), (Instance() as second,) if not first.env and not second.env:
            return not _of_value(r, first, second, 0) and not _of_value(r, second, first, 0)
    return False


def _is_other_copy(one: Decl, other: Decl) -> bool:
    is_namesake = one.binding.name == other.binding.name and one.unit is not other.unit
    return is_namesake and one.unit.facts.shared.keys() == other.unit.facts.shared.keys()


def _of_function(r: Context, wanted: Value, given: Function | Meta) -> _Fit | None:
    """A class stands for its constructors."""
    if not isinstance(wanted, Instance):
        return _UNSURE
    if (method := abstract_method(r, (wanted,))) is None:
        is_open = wanted.decl.binding.kind == "interface" and ancestry(r, wanted.decl).others
        return _UNSURE if is_open else None
    if not r.once(_is_functional, wanted.decl, True, True, wanted.decl.unit):
        return None
    if isinstance(given, Meta):
        return _SURE
    count, is_void = len(method.decl.binding.params), _is_void(r, method.decl)
    if not (own := given.signatures[0].binding).name:
        is_unfit = own.flags & (Flag.HAS_RESULT if is_void else Flag.HAS_NO_RESULT)
        is_unfit = is_unfit or (not is_void and not count and _calls_a_void(r, given.signatures[0]))
        return None if is_unfit or len(own.params) != count else _SURE
    for each in given.signatures:
        takes_receiver = not given.bound and not each.binding.flags & Flag.STATIC
        has_room = gathers(each) or len(each.binding.params) + takes_receiver == count
        if has_room and (is_void or not _is_void(r, each)):
            return _SURE
    return None


def _is_functional(r: Context, interface: Decl) -> bool:
    """One that declares a single abstract method may inherit more."""
    language = interface.unit.language
    owners = [each for each in ancestry(r, interface).classes if each.binding.members != NONE]
    names = {name for each in owners for name in each.unit.scopes[each.binding.members].names}
    root = (Instance(r.builtin(language, language.root)),)
    abstract = [
        name
        for name in sorted(names - {CALL})
        if any(_is_abstract(hit.decl) for hit in r.member((Instance(interface),), name).hits)
        and not r.member(root, name).hits
    ]
    return len(abstract) < 2


def _is_abstract(decl: Decl) -> bool:
    return decl.binding.kind == "method" and decl.binding.value == NONE


def _is_void(r: Context, method: Decl) -> bool:
    return not r.value(method.unit, method.binding.type)


def _calls_a_void(r: Context, function: Decl) -> bool:
    """Whether a lambda's body is the call of a method that gives nothing."""
    unit, binding = function.unit, function.binding
    body = unit.exprs[binding.value] if binding.value != NONE else None
    if binding.flags & Flag.HAS_RESULT or not isinstance(body, Call):
        return False
    hits = [hit.decl for hit in r.resolve(unit, body.callee).hits]
    hits = [each for each in hits if gathers(each) or len(each.binding.params) == len(body.args)]
    return bool(hits) and all(each.binding.kind == "method" and _is_void(r, each) for each in hits)


def _beats(r: Context, one: _Option, other: _Option) -> bool:
    if one.fit.phase != other.fit.phase or not other.fit.is_sure:
        return False
    return _is_as_specific(r, one, other) and not _is_as_specific(r, other, one)


def _is_as_specific(r: Context, one: _Option, other: _Option) -> bool:
    return all(_is_narrower(r, a, b) for a, b in zip(one.taken, other.taken, strict=False))


def _is_narrower(r: Context, one: Values, other: Values) -> bool:
    if one == other or _of_values(r, other, _erased(r, one)) == _SURE:
        return True
    if _of_values(r, one, _erased(r, other)) == _SURE:
        return False
    # Of two unrelated interfaces that a lambda fits, the one with a result is meant.
    first, second = abstract_method(r, one), abstract_method(r, other)
    return bool(first and second and _is_void(r, second.decl) and not _is_void(r, first.decl))


def _erased(r: Context, values: Values) -> Values:
    """With the root class for a type parameter that has no bound."""
    match values:
        case (Variable(decl),) if decl.binding.type == NONE:
            return (Instance(r.builtin(decl.unit.language, decl.unit.language.root)),)
        case (Instance(decl, ((variable, _),)) as array,) if held := element_of(array):
            return (Instance(decl, ((variable, _erased(r, held)),)),)
    return values


def _is_root(value: Instance) -> bool:
    language = value.decl.unit.language
    return value.decl.is_installed and value.decl.binding.name == language.root


def _box_of(r: Context, value: Value) -> Instance | None:
    if not isinstance(value, Instance) or not is_primitive(value):
        return None
    language = value.decl.unit.language
    return Instance(r.builtin(language, language.boxes[value.decl.binding.name]))


def _unboxed(r: Context, value: Instance) -> Decl | None:
    language, name = value.decl.unit.language, value.decl.binding.name
    plain = next((plain for plain, box in language.boxes.items() if box == name), None)
    return r.builtin(language, plain) if plain and r.builtin(language, name) == value.decl else None
