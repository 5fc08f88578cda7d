"""What `#{dish.name}` and `test="name != null"` mean, by the parameters of a mapper's method."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

from lodemap_index.frameworks.java import annotations, beans, expressions
from lodemap_index.frameworks.java.tags import Span
from lodemap_index.languages.rules import word_set
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    Decl,
    Hit,
    Resolution,
    Values,
    combine,
    union,
)
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Link, Meaning, meaning_of
from lodemap_index.wiring.templates import Step

PACKAGE: Final = "org.apache.ibatis"

_PLACEHOLDER = re.compile(rb"[#$]\{([^{},:]*+)")
_NOT_PASSED: Final = ("RowBounds", "ResultHandler")
_SCALARS: Final = word_set(
    "String Long long Integer Int int Short short Byte byte Boolean boolean Double double"
    " BigDecimal Date LocalDate LocalDateTime Instant UUID"
)
_COLLECTION_TYPES: Final = ("List", "Set", "Collection", "[]", "Array")


class Scope(NamedTuple):
    methods: Callable[[Code], list[Decl]]
    """Those whose statement it is."""
    items: "Mapping[str, tuple[Sequence[Step], Scope] | None]"
    """The statement's own variables; for a loop's, what it runs over."""


class _Parameter(NamedTuple):
    decl: Decl
    name: str
    type: str
    is_named: bool
    """Whether a `@Param` gives the name."""


def in_sql(code: Code, path: str, span: Span, scope: Scope) -> Iterator[Link]:
    for found in _PLACEHOLDER.finditer(code.text(path), *span):
        yield from in_expression(code, path, found.span(1), scope)


def in_expression(
    code: Code, path: str, span: Span, scope: Scope, is_set: bool = False
) -> Iterator[Link]:
    for steps, _ in expressions.paths(code.text(path), *span):
        for count, step in enumerate(steps, 1):
            if step.is_called:
                break
            if count > 1 or step.name not in scope.items:
                meaning = partial(_meaning, scope, steps[:count], is_set and count == len(steps))
                yield Link(path, step.start, step.end, step.name, meaning)


def _meaning(scope: Scope, steps: Sequence[Step], is_set: bool, code: Code) -> Meaning:
    name, look_up = steps[-1].name, beans.writer if is_set else beans.reader
    found, is_free = [], False
    for method in scope.methods(code):
        listed = _parameters(code, method)
        if steps[1:]:
            found.append(look_up(code, _values(code, scope, steps[:-1], listed), name))
        elif _is_bare(listed) and listed[0].type in _SCALARS:
            is_free = True
        elif _is_bare(listed) and listed[0].type not in _COLLECTION_TYPES:
            found.append(look_up(code, _held(code, listed[0]), name))
        else:
            is_own = _is_bare(listed) and name in ("list", "collection", "array")
            named = [each for each in listed if each.name == name and not is_own]
            found += [Resolution((Hit(each.decl),)) for each in named if not each.is_named]
            is_free |= any(each.is_named for each in named)
    if not found:
        # A `@Param`'s string is no declaration, and a lone scalar answers to any name.
        return Meaning(is_certain=is_free)
    meaning = beans.named_as(name, meaning_of(combine(found)))
    return meaning._replace(is_certain=False) if is_free else meaning


def _parameters(code: Code, method: Decl) -> list[_Parameter]:
    term, found = code.term_of(method), []
    for each in term.of_kind("parameter") if term else ():
        mark = annotations.find(code, each, "Param", package=PACKAGE)
        names = mark.texts(code, "value") if mark else []
        name, written = [*names, each.text][0], each.type.text if each.type else ""
        if written not in _NOT_PASSED:
            found += [_Parameter(decl, name, written, bool(mark)) for decl in code.decls(each)]
    return found


def _is_bare(listed: Sequence[_Parameter]) -> bool:
    """A lone parameter with no `@Param` is itself what names are looked up in."""
    return len(listed) == 1 and not listed[0].is_named


def _held(code: Code, parameter: _Parameter) -> Values:
    return code.r.values_of(Resolution((Hit(parameter.decl),)))


def _values(code: Code, scope: Scope, steps: Sequence[Step], listed: list[_Parameter]) -> Values:
    names = [step.name for step in steps]
    if not names or any(step.is_called for step in steps):
        return UNKNOWN_VALUES
    if names[0] in scope.items:
        loop = scope.items[names[0]]
        over = _values(code, loop[1], loop[0], listed) if loop else UNKNOWN_VALUES
        return beans.read(code, code.r.project(over, "element"), names[1:])
    if _is_bare(listed):
        is_itself = listed[0].type in _COLLECTION_TYPES or names[0] == "_parameter"
        return beans.read(code, _held(code, listed[0]), names[is_itself:])
    named = union(_held(code, each) for each in listed if each.name == names[0])
    return beans.read(code, named or UNKNOWN_VALUES, names[1:])
