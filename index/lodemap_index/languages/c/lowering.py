"""From a syntax tree of C, C++ or Objective-C to facts."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache

import tree_sitter_c
import tree_sitter_cpp
import tree_sitter_objc
from tree_sitter import Language, Node, Parser

from lodemap_index.languages.c import (
    conditions,
    declarations,
    expressions,
    macros,
    masks,
    objc,
    records,
    recovery,
    standards,
    types,
)
from lodemap_index.languages.c.includes import AROUND, INCLUDED, LINKED
from lodemap_index.languages.c.preprocessor import preprocess
from lodemap_index.languages.c.state import Lowering
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Flag

RECOVERY = recovery.RULES
GRAMMARS = {
    "c": tree_sitter_c.language,
    "cpp": tree_sitter_cpp.language,
    "objc": tree_sitter_objc.language,
}
_HANDLERS = (
    without_context(expressions.CONTEXTUAL)
    | types.HANDLERS
    | expressions.HANDLERS
    | declarations.HANDLERS
    | records.HANDLERS
)
_OBJC_HANDLERS = _HANDLERS | objc.HANDLERS


def prepare(dialect: str, text: bytes) -> bytes:
    return bytes(preprocess(text, dialect).parsed)


@cache
def _grammar(dialect: str) -> Language:
    return Language(GRAMMARS[dialect]())


def _mask(rewrite: Callable[[Parser, bytes], bytes], dialect: str) -> Callable[[bytes], bytes]:
    return lambda text: rewrite(Parser(_grammar(dialect)), text)


MASKS = {dialect: [_mask(masks.macro_calls, dialect)] for dialect in GRAMMARS}
MASKS["c"][:0] = standards.C
MASKS["cpp"][:0] = [_mask(masks.braced_defaults, "cpp"), *standards.CPP]
MASKS["objc"].append(_mask(masks.unreadable_bodies, "objc"))


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    handlers = _OBJC_HANDLERS if dialect == "objc" else _HANDLERS
    w = Lowering(data, dialect, handlers, expressions.CONTEXTUAL)
    # Only C may call a function that nothing has declared.
    last_resorts = (LINKED, AROUND) if dialect == "c" else (AROUND,)
    w.scopes[MODULE_SCOPE].stars = tuple(map(w.module, last_resorts))
    w.enter_package("", INCLUDED)
    macros.lower(w, Parser(_grammar(dialect)))
    if dialect == "objc":
        objc.use_namespaces(w)
    w.statements(parts(root))
    _mention_hidden(w)
    _find_definitions(w)
    _order_rivals(w)
    return w


def _mention_hidden(w: Lowering) -> None:
    """What the grammar was not given is read in the innermost scope around it."""
    spans = sorted(w.source.hidden)
    scopes = [w.scope] * len(spans)
    for start, end, scope in reversed(w.places) if spans else ():
        first, last = bisect_left(spans, (start, 0)), bisect_left(spans, (end, 0))
        scopes[first:last] = [scope] * (last - first)
    code = bytearray(w.source.code)
    for directive in w.source.directives:
        code[directive.start : directive.end] = b" " * (directive.end - directive.start)
    for span, w.scope in zip(spans, scopes, strict=True):
        w.mention(*span, code)


def _find_definitions(w: Lowering) -> None:
    """A prototype that its own file does not define may be defined by any."""
    for index, key in w.announced:
        binding = w.bindings[index]
        if not binding.name:  # Recovery has put it in.
            continue
        others = [w.bindings[n] for n in w.scopes[binding.scope].names[binding.name]]
        is_defined = any(
            not other.flags & Flag.FORWARD
            and (other.kind, other.shape) == (binding.kind, binding.shape)
            for other in others
        )
        if not is_defined or w.scopes[binding.scope].kind == "members":
            binding.twins = w.linked(key, binding.name)


def _order_rivals(w: Lowering) -> None:
    """Of the declarations in the branches of a condition, a plain build's comes first."""
    spans = conditions.unlikely(w.source.code, w.source.directives, w.dialect)
    edges = [edge for span in spans for edge in span]
    for scope in w.shared.values() if edges else ():
        for numbers in w.scopes[scope].names.values():
            numbers.sort(key=lambda number: bisect_right(edges, w.bindings[number].at) % 2)
