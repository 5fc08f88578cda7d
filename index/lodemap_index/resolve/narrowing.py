"""What is left of a value's options once a test on it has held or failed."""

from lodemap_index.model.exprs import NONE, Narrowed
from lodemap_index.resolve.ancestry import derives
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, instances, operator_of
from lodemap_index.resolve.values import (
    UNKNOWN,
    Const,
    Function,
    Instance,
    LibraryContainer,
    Opaque,
    Unit,
    Value,
    Values,
    union,
)

_MOST_TAGS = 3
_TRUTH = ("true", "false")


def narrowed(r: Context, unit: Unit, test: Narrowed) -> Values:
    subject, operand = r.value(unit, test.subject), r.value(unit, test.operand)
    if test.test == "tag":
        return _by_tag(r, subject, test, operand) or subject
    proven = instances(r, operand) if test.test == "class" else _guarded(r, operand)
    if not proven or UNKNOWN in proven:
        return subject
    kept = tuple([value for value in subject if _is_one_of(r, value, proven) == test.holds])
    if not test.holds:
        return kept or subject
    if not kept and len(subject) == 1 and all(_is_shape(value) for value in proven):
        return union(
            [tuple(v for v in subject if not isinstance(v, Opaque | LibraryContainer)), proven]
        )
    # What the subject was not known to be, it has now turned out to be.
    return union(
        [kept, tuple([p for p in proven if not any(_is_one_of(r, v, (p,)) for v in kept)])]
    )


def agreeing(r: Context, parts: list[Values]) -> list[Values]:
    """In `Message & { type: "text" }`, only those of the messages are left that have that tag."""
    if all(len(part) < 2 for part in parts):
        return parts
    for shape in [part[0] for part in parts if len(part) == 1 and _is_shape(part[0])]:
        for key in r.project((shape,), "keys")[:_MOST_TAGS]:
            if isinstance(key, Const):
                tags = r.values_of(r.member((shape,), key.text))
                test = Narrowed(NONE, "tag", NONE, True, key.text)
                parts = [_by_tag(r, part, test, tags) or part for part in parts]
    return parts


def _is_shape(value: Value) -> bool:
    """Whether a type only lists members, which a value can have on top of its own."""
    return isinstance(value, Instance) and value.decl.binding.kind == "object"


def _guarded(r: Context, predicates: Values) -> Values:
    signatures = [value.signatures[0] for value in predicates if isinstance(value, Function)]
    return union(
        r.value(s.unit, s.binding.denotes) for s in signatures if s.binding.denotes != NONE
    )


def _is_one_of(r: Context, value: Value, types: Values) -> bool:
    return value in types or any(
        isinstance(option, Instance)
        and isinstance(wanted, Instance)
        and derives(r, option.decl, wanted.decl)
        and operator_of(wanted.decl) is None
        for option in concrete(r, (value,))
        for wanted in types
    )


def _by_tag(r: Context, subject: Values, test: Narrowed, operand: Values) -> Values:
    wanted = {value.text for value in operand if isinstance(value, Const)}
    if len(subject) < 2 or not wanted or len(wanted) < len(operand):
        return subject

    def stays(option: Value) -> bool:
        found = r.member((option,), test.member)
        values = r.values_of(found) if found.hits else ()
        tags = {value.text for value in values if isinstance(value, Const)}
        # A test for truth says nothing of tags that are no truth values.
        if (
            not tags
            or len(tags) < len(values)
            or wanted.isdisjoint(_TRUTH) != tags.isdisjoint(_TRUTH)
        ):
            return True
        return not wanted.isdisjoint(tags) if test.holds else not tags <= wanted

    return tuple(filter(stays, subject))
