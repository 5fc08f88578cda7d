"""What the next round of a cycle assumes of an entry, so that the rounds come to an end.

In `while c: x = [x]`, each round would nest the list once more. So what is assumed of `x` is cut
off at the depth that it first had, or at two, and holds *unknown* from there on.
"""

from collections.abc import Iterable
from typing import Final, TypeVar

from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    Env,
    Function,
    Instance,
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


def nesting_allowed(first: Values | Resolution) -> int:
    """How deep an entry's types may be in later rounds, given its first result."""
    if isinstance(first, Resolution):
        # A hit holds its receiver, as a bound method does.
        hits = [Function((hit.decl,), hit.env) for hit in first.hits]
        return max(_nesting([*hits, *first.rest]), _LEAST_NESTING + 1)
    return max(_nesting(first), _LEAST_NESTING)


def _nesting(values: Iterable[Value]) -> int:
    depth, level = 0, set(values)
    while level := {inner for value in level for part in _parts(value) for inner in part}:
        depth += 1
    return depth


def _parts(value: Value) -> Iterable[Values]:
    match value:
        case Instance(_, env, items):
            return [*(held for _, held in env), *(items or ())]
        case Function(_, env):
            return [held for _, held in env]
        case Meta(instance):
            return _parts(instance)
        case LibraryValue(_, args):
            return args
        case Pending(base, _, operand):
            return [(base,), () if isinstance(operand, int) else operand]
    return ()


def truncated(result: Evaluated, depth: int) -> Evaluated:
    """The result, with what is nested deeper than `depth` unknown."""
    if isinstance(result, Resolution):
        hits = [hit._replace(env=_cut_env(hit.env, depth)) for hit in result.hits]
        return result._replace(hits=tuple(dict.fromkeys(hits)), rest=_cut(result.rest, depth))
    return _cut(result, depth)


def _cut(values: Values, depth: int) -> Values:
    return union([(_cut_value(value, depth),) for value in values])


def _cut_env(env: Env, depth: int) -> Env:
    return tuple([(variable, _cut(held, depth - 1)) for variable, held in env])


def _cut_value(value: Value, depth: int) -> Value:
    if _nesting([value]) <= depth:
        return value
    match value:
        case Instance(decl, env, items) if depth > 0:
            kept = items and tuple([_cut(item, depth - 1) for item in items])
            return Instance(decl, _cut_env(env, depth), kept)
        case Function(signatures, env, bound) if depth > 0:
            return Function(signatures, _cut_env(env, depth), bound)
        case Meta(instance) if isinstance(inner := _cut_value(instance, depth), Instance):
            return Meta(inner)
        case LibraryValue(name, args) if depth > 0:
            return LibraryValue(name, tuple([_cut(arg, depth - 1) for arg in args]))
    return UNKNOWN


def joined(earlier: Evaluated, later: Evaluated) -> Evaluated:
    """All that either holds, in the earlier one's order."""
    if isinstance(earlier, Resolution):
        both = combine([earlier, later])
        return both._replace(suspects=tuple(dict.fromkeys(both.suspects)))
    return union([earlier, later])


def is_evaluated(on_limit: object) -> bool:
    """Whether an entry holds values or a resolution, which is told by its form for *unknown*."""
    return on_limit == UNKNOWN_VALUES or isinstance(on_limit, Resolution)
