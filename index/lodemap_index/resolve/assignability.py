"""Whether values are of a type, where types are compared by their members.

The verdict is None where that cannot be told. It chooses a conditional type's branch, and among
overloads. Values do not say whether they may be null, so a null is never held against them.
"""

from collections.abc import Iterable

from lodemap_index.model.declarations import CALL, CONSTRUCT, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve import mapped_types
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, operator_of, substitute_env
from lodemap_index.resolve.values import (
    UNKNOWN,
    Const,
    Function,
    Instance,
    Intersection,
    Meta,
    Origin,
    Value,
    Values,
    Variable,
    is_open,
)

Verdict = bool | None

_DEEPEST = 4
_MOST_REQUIRED = 8
_MOST_COMPARED = 4
_TRUTH = ("true", "false")


def accepts(r: Context, wanted: Values, given: Values, depth: int = 0) -> Verdict:
    """Whether each of the given values is of one of the wanted types."""
    if UNKNOWN in wanted:
        return True
    verdicts = {_accepts_one(r, wanted, value, depth, True) for value in given}
    # Our own intersections are listed like unions, so one part may be enough.
    is_mixed = len(verdicts) > 1 and any(isinstance(v, Instance) and v.decl.is_ours for v in given)
    return None if is_mixed else _all(verdicts)


def may_take(r: Context, wanted: Values, given: Values) -> bool:
    """For an argument. What a literal holds, or a callback returns, may rest on the answer."""
    if not given or UNKNOWN in wanted:
        return True
    return any(_accepts_one(r, wanted, value, 0, False) is not False for value in given)


def _all(verdicts: Iterable[Verdict]) -> Verdict:
    found: Verdict = True
    for verdict in verdicts:
        if verdict is False:
            return False
        found = found and verdict
    return found


def _any(verdicts: Iterable[Verdict]) -> Verdict:
    found: Verdict = False
    for verdict in verdicts:
        if verdict:
            return True
        found = None if verdict is None else found
    return found


def _accepts_one(r: Context, wanted: Values, given: Value, depth: int, looks_in: bool) -> Verdict:
    if given in wanted:
        return True
    if isinstance(given, Variable) and given.decl.binding.kind != "type parameter":
        given = Instance(given.decl)
    is_known = isinstance(given, Instance | Const | Function | Meta | Intersection)
    if depth > _DEEPEST or not is_known or is_open(given):
        return None
    return _any(_of_pair(r, option, given, depth, looks_in) for option in wanted)


def _of_pair(r: Context, wanted: Value, given: Value, depth: int, looks_in: bool) -> Verdict:
    match wanted:
        case Const():
            return _is_constant(r, wanted, given, depth)
        case Intersection(parts):
            demanding = [part for part in parts if not _asks_nothing(r, part)]
            if not demanding:
                return _any(_of_pair(r, part, given, depth, looks_in) for part in parts)
            return _all(_of_pair(r, part, given, depth, looks_in) for part in demanding)
        case Function():
            return _is_function(r, wanted, given, depth, looks_in)
        case Instance():
            return _is_instance(r, wanted, given, depth, looks_in)
    return None


def _asks_nothing(r: Context, wanted: Value) -> bool:
    if not isinstance(wanted, Instance) or not (wanted.decl.is_ours or wanted.decl.is_installed):
        return False
    return not primitive(wanted) and not mapped_types.required_names(r, wanted)


def primitive(value: Value) -> str:
    """The name of its class, for a value that is no object."""
    match value:
        case Const(text, language):
            return language.class_of_constant(text) or language.string
        case Instance(decl) if not decl.is_ours:
            name = decl.binding.name
            return name if name in decl.unit.language.primitives else ""
        case Intersection(parts):
            return next(filter(None, map(primitive, parts)), "")
    return ""


def _is_enum(value: Value) -> bool:
    return isinstance(value, Instance) and value.decl.binding.kind == "enum"


def _is_constant(r: Context, wanted: Const, given: Value, depth: int) -> Verdict:
    if isinstance(given, Const):
        return given.text == wanted.text
    if _is_enum(given) or isinstance(given, Intersection):
        return None
    # Only the strings among literals keep their values, and those not inside others.
    verdict = _is_primitive(primitive(given), wanted) if primitive(given) else False
    return False if verdict is False or (primitive(given) == "String" and not depth) else None


def _is_primitive(name: str, given: Value) -> Verdict:
    if _is_enum(given):
        return None if name in ("String", "Number") else False
    if not isinstance(given, Const):
        return primitive(given) == name
    # A constant is kept without its quotes, and an enum's as `Enum.member`.
    if given.text in _TRUTH:
        return True if name == "Boolean" else None if name == "String" else False
    if given.text.lstrip("-")[:1].isdigit():
        return True if name == "Number" else None if name == "String" else False
    return True if name == "String" else None if name == "Number" and "." in given.text else False


def _can_be_called(r: Context, given: Value) -> Verdict:
    parts = given.parts if isinstance(given, Intersection) else (given,)
    if any(isinstance(part, Function) for part in parts):
        return True
    return False if isinstance(given, Meta) else has_member(r, given, CALL)


def _is_function(r: Context, wanted: Function, given: Value, depth: int, looks_in: bool) -> Verdict:
    if not (verdict := _can_be_called(r, given)):
        return verdict
    asked = wanted.signatures[-1]
    if isinstance(given, Instance):  # As `Boolean` is, in `filter(Boolean)`.
        given = next(iter(_held(r, given, CALL)), given)
    if isinstance(given, Function):
        own = [signature.binding for signature in given.signatures]
        if asked.binding.denotes != NONE and all(each.denotes == NONE for each in own):
            return False  # A predicate is wanted.
        flags = [given.signatures[0].unit.bindings[n].flags for n in own[0].params]
        needed = sum(not each & (Flag.OPTIONAL | Flag.REST) for each in flags)
        takes_more = any(asked.unit.bindings[n].flags & Flag.REST for n in asked.binding.params)
        if len(own) == 1 and needed > len(asked.binding.params) and not takes_more:
            return False
    result = r.project((wanted,), "result") if looks_in else ()
    if not result or UNKNOWN in result:
        return True
    return accepts(r, result, r.project((given,), "result"), depth + 1)


def _is_instance(r: Context, wanted: Instance, given: Value, depth: int, looks_in: bool) -> Verdict:
    decl, language = wanted.decl, wanted.decl.unit.language
    name = "" if decl.is_ours else decl.binding.name
    if primitive(wanted):
        return _is_primitive(name, given)
    if name == "__Object":
        return not primitive(given)
    if name == "Function":
        return isinstance(given, Meta) or _can_be_called(r, given)
    if decl.binding.kind == "enum":
        return None if primitive(given) in ("String", "Number") else False
    options = [value for value in concrete(r, (given,)) if isinstance(value, Instance)]
    is_sequence = name in (language.sequence, f"Readonly{language.sequence}")
    for option in options:
        inherited = ancestry(r, option.decl).classes.get(decl)
        if is_sequence and option.decl == r.builtin(language, language.sequence):
            return _of_sequences(r, wanted, option, depth, looks_in)
        if inherited is not None and decl.binding.kind != "object":
            is_own = option.decl == decl
            held = dict(option.env if is_own else substitute_env(r, inherited, option.env))
            pairs = [(types, held[each]) for each, types in wanted.env if each in held]
            return _of_arguments(r, pairs, depth, looks_in)
    if is_sequence or decl.unit.origin is Origin.PRELUDE:
        is_closed = all(_is_read(r, option) for option in options if not primitive(option))
        return False if is_closed and (is_sequence or decl.binding.kind == "class") else None
    return _has_members(r, wanted, given, depth, looks_in)


def _of_sequences(
    r: Context, wanted: Instance, given: Instance, depth: int, looks_in: bool
) -> Verdict:
    if wanted.items is None:
        pairs = [
            (ours, theirs) for (_, ours), (_, theirs) in zip(wanted.env, given.env, strict=False)
        ]
        return _of_arguments(r, pairs, depth, looks_in)
    if given.items is None:
        return False if looks_in and not wanted.items else None
    if len(given.items) > len(wanted.items):
        return False
    verdict = _of_arguments(r, list(zip(wanted.items, given.items, strict=False)), depth, looks_in)
    # The last ones may be optional.
    return verdict if len(given.items) == len(wanted.items) else verdict and None


def _of_arguments(
    r: Context, pairs: list[tuple[Values, Values]], depth: int, looks_in: bool
) -> Verdict:
    if looks_in:
        return _all(accepts(r, wanted, given, depth + 1) for wanted, given in pairs)
    return _all(
        _any(_accepts_one(r, wanted, value, depth + 1, False) for value in given)
        for wanted, given in pairs
        if wanted and given and UNKNOWN not in wanted
    )


def _has_members(r: Context, wanted: Instance, given: Value, depth: int, looks_in: bool) -> Verdict:
    required = mapped_types.required_names(r, wanted)[:_MOST_REQUIRED]
    if not required:
        is_made = isinstance(given, Instance) and given.decl.binding.kind == "class"
        if is_made and not looks_in and wanted.decl.binding.kind == "object":
            return not r.project((wanted,), "keys")  # Another overload is likelier than options.
        return _shares_a_member(r, wanted, given)
    if not (verdict := _all(has_member(r, given, name) for name in required)):
        return verdict
    is_literal = isinstance(given, Instance) and given.decl.binding.kind == "object"
    if not looks_in:
        return not any(_is_optional(r, given, name) for name in required)
    compared = [name for name in required if name not in (CALL, CONSTRUCT)]
    if not is_literal and wanted.decl.binding.kind != "object":
        compared = compared[:_MOST_COMPARED] if depth < 2 else []
    return _all(
        accepts(r, _held(r, wanted, name), _held(r, given, name), depth + 1) for name in compared
    )


def _is_optional(r: Context, value: Value, name: str) -> bool:
    return (hits := r.member((value,), name).hits) != () and all(
        hit.decl.binding.flags & Flag.OPTIONAL for hit in hits
    )


def _held(r: Context, value: Value, name: str) -> Values:
    return r.values_of(r.member((value,), name))


def _shares_a_member(r: Context, wanted: Instance, given: Value) -> Verdict:
    """A type whose members are all optional takes only what has one of them, or has none."""
    keys = r.project((wanted,), "keys")
    if not keys:
        return True
    if primitive(given):
        return False
    if not all(isinstance(key, Const) for key in keys):
        return True
    if isinstance(given, Function | Meta):
        return False
    own = r.project((given,), "keys")
    if not own or not set(own).isdisjoint(keys):
        return True
    return False if all(isinstance(key, Const) for key in own) else None


def has_member(r: Context, value: Value, name: str) -> Verdict:
    if isinstance(value, Function | Meta) and name in (CALL, CONSTRUCT):
        return (name == CALL) == isinstance(value, Function)
    if r.member((value,), name).hits:
        return True
    options = concrete(r, (value,))
    if any(isinstance(each, Instance) and mapped_types.lists(r, each, name) for each in options):
        return True
    return False if all(_is_read(r, each) for each in options) else None


def _is_read(r: Context, value: Value) -> bool:
    """Whether all of its members are known."""
    if not isinstance(value, Instance):
        return isinstance(value, Function | Meta)
    above = ancestry(r, value.decl)
    if value.decl.unit.origin is Origin.PRELUDE or above.unknown or above.unread or above.others:
        return False
    is_mapped = operator_of(value.decl) is not None
    return not is_mapped or UNKNOWN not in r.project((value,), "keys")
