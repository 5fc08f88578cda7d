"""What the next round of a cycle assumes of an entry, so that the rounds come to an end.

In `while c: x = [x]`, each round would nest the list once more. So what is assumed of `x` is cut
off at about the depth that it first had (from two to four), and holds *unknown* from there on.
A recursive parser that returns tuples nests them within one round, so sizes are bounded too.
"""

from collections.abc import Iterable
from functools import cache
from typing import Final, TypeVar

from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    Deferred,
    Env,
    Function,
    Instance,
    Intersection,
    LibraryValue,
    Meta,
    Pending,
    Resolution,
    Value,
    Values,
    combine,
    union,
)

Evaluated = TypeVar("Evaluated", Values, Resolution)

_LEAST_NESTING: Final = 2
_MOST_NESTING: Final = 4
_LARGEST: Final = 200


def nesting_allowed(first: Values | Resolution) -> int:
    """How deep an entry's types may be in later rounds, given its first result."""
    if isinstance(first, Resolution):
        return 1 + nesting_allowed(first.rest + _held_by(first))
    return min(max(_nesting(first), _LEAST_NESTING), _MOST_NESTING)


def bounded(result: Evaluated) -> Evaluated:
    """The result, cut until it is small enough to be compared from one round to the next."""
    for depth in range(_MOST_NESTING, 0, -1):
        if _is_small(result.rest + _held_by(result) if isinstance(result, Resolution) else result):
            break
        result = truncated(result, depth)
    return result


def _is_small(values: Values) -> bool:
    written = list(values)
    for value in written:
        for part in _parts(value):
            written += part
        if len(written) > _LARGEST:
            return False
    return True


def _held_by(resolved: Resolution) -> Values:
    given = [value for hit in resolved.hits for value in hit.held or ()]
    return (*[value for hit in resolved.hits for _, held in hit.env for value in held], *given)


def _nesting(values: Iterable[Value]) -> int:
    depth, level = 0, set(values)
    while level := {inner for value in level for part in _parts(value) for inner in part}:
        depth += 1
    return depth


def _parts(value: Value) -> Iterable[Values]:
    match value:
        case Instance(_, env, items):
            return [*(held for _, held in env), *(items or ())]
        case Function(_, env) | Deferred(_, _, env):
            return [held for _, held in env]
        case Intersection(parts):
            return [parts]
        case Meta(instance):
            return _parts(instance)
        case LibraryValue(_, args):
            return args
        case Pending(base, _, operand):
            return [(base,), () if isinstance(operand, int) else operand]
    return ()


def truncated(result: Evaluated, depth: int) -> Evaluated:
    """The result, with what is nested deeper than `depth` unknown."""

    @cache  # Types share their parts: written out, one may be far larger.
    def cut(values: Values, depth: int) -> Values:
        return union([(cut_value(value, depth),) for value in values])

    def cut_env(env: Env, depth: int) -> Env:
        return tuple([(variable, cut(held, depth - 1)) for variable, held in env])

    def cut_value(value: Value, depth: int) -> Value:
        match value:
            case Instance(decl, env, items) if depth:
                kept = items and tuple([cut(item, depth - 1) for item in items])
                return Instance(decl, cut_env(env, depth), kept)
            case Function(signatures, env, bound) if depth:
                return Function(signatures, cut_env(env, depth), bound)
            case Meta(instance) if isinstance(inner := cut_value(instance, depth), Instance):
                return Meta(inner)
            case Intersection(parts) if depth:
                return Intersection(cut(parts, depth))
            case LibraryValue(name, args) if depth:
                return LibraryValue(name, tuple([cut(arg, depth - 1) for arg in args]))
        return value if _nesting([value]) <= depth else UNKNOWN

    if isinstance(result, Resolution):
        hits = [
            hit._replace(env=cut_env(hit.env, depth), held=hit.held and cut(hit.held, depth))
            for hit in result.hits
        ]
        return result._replace(hits=tuple(dict.fromkeys(hits)), rest=cut(result.rest, depth))
    return cut(result, depth)


def joined(earlier: Evaluated, later: Evaluated) -> Evaluated:
    """All that either holds, in the earlier one's order."""
    if isinstance(earlier, Resolution):
        both = combine([earlier, later])
        return both._replace(suspects=tuple(dict.fromkeys(both.suspects)))
    return union([earlier, later])


def is_evaluated(on_limit: object) -> bool:
    """Whether an entry holds values or a resolution, which is told by its form for *unknown*."""
    return on_limit == UNKNOWN_VALUES or isinstance(on_limit, Resolution)
