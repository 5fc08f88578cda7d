"""From a style sheet to its rules. A selector is no use of a name in code.

Braces alone give the outline. They do so in SCSS, Less and new CSS too, on which the grammar fails.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_css
from tree_sitter import Node

from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import MODULE_SCOPE, Binding

GRAMMARS = dict.fromkeys(("css", "scss", "less"), tree_sitter_css.language)

_OPAQUE = rb"""\\.|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|url\([^()"'\n]*\)|[#@]\{[^{}]*\}"""
_IN_CSS = re.compile(_OPAQUE + rb"|(/\*.*?(?:\*/|\Z))", re.DOTALL)
_IN_SUPERSETS = re.compile(_OPAQUE + rb"|(/\*.*?(?:\*/|\Z)|//[^\n]*)", re.DOTALL)
STATEMENT = re.compile(rb"\s*+([^{};]*+)([{};]|\Z)")
_NO_RULE = re.compile(rb"--|[^\n]*:\s*\Z|@(?:else|if|each|for|while)\b")
_CALLABLE = re.compile(rb"@(?:mixin|function|include)\s+[\w.-]+|[.#][\w-]+(?=\s*\()")
_LONGEST_NAME = 200
_DEEPEST = 40


class _Block(NamedTuple):
    symbols: list[int]
    container: int
    start: int
    holds_rules: bool


def prepare(dialect: str, text: bytes) -> bytes:
    return b" " * len(text)


def prose_in(dialect: str) -> re.Pattern[bytes]:
    """It finds strings and addresses and, as its group, comments."""
    return _IN_CSS if dialect == "css" else _IN_SUPERSETS


def outlined(dialect: str, text: bytes) -> bytes:
    """With no bracket or semicolon that is not the sheet's own."""
    return prose_in(dialect).sub(_hidden, text)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = Walker(data, {})
    plain = outlined(dialect, data)
    around: list[_Block] = []
    for found in STATEMENT.finditer(plain):
        if found[2] == b"{":
            allowed = not around or (around[-1].holds_rules and len(around) < _DEEPEST)
            symbols = _rule(w, plain, found.span(1)) if allowed else []
            holds_rules = allowed and not re.match(rb"@[\w-]*keyframes", found[1])
            around.append(_Block(symbols, w.container, found.start(1), holds_rules))
            w.container = symbols[-1] if symbols else w.container
        elif found[2] == b"}" and around:
            _close(w, around.pop(), found.end())
        elif found[2] == b"}":
            _complain(w, found.start(2))
    while around:
        _complain(w, around[-1].start)
        _close(w, around.pop(), len(data.rstrip()))
    return w


def _hidden(found: re.Match[bytes]) -> bytes:
    return (b" " if found[1] else b"_") * len(found[0])


def _complain(w: Walker, at: int) -> None:
    if not w.problem:
        line = w.data.count(b"\n", 0, at) + 1
        w.problem = f"syntax error at line {line}"


def _close(w: Walker, block: _Block, end: int) -> None:
    w.container = block.container
    for number in block.symbols:
        w.symbols[number].end = end


def _rule(w: Walker, plain: bytes, head: tuple[int, int]) -> list[int]:
    """A symbol for an at-rule, or one for each selector of a list."""
    if _NO_RULE.match(plain, *head):
        return []
    if named := _CALLABLE.match(plain, *head):
        spans = [named.span()]
    else:
        spans = [head] if plain.startswith(b"@", head[0]) else list(_selectors(plain, *head))
    symbols, doc = [], comment_before(w.data, head[0])
    for start, end in spans:
        written = plain[start:end]
        span = end - len(written.lstrip()), start + len(written.rstrip())
        if written.strip():
            index = w.bind(Binding("", "rule", MODULE_SCOPE, *span))
            name = w.data[span[0] : span[1]].decode(errors="replace")
            w.bindings[index].name = " ".join(name.split())[:_LONGEST_NAME]
            symbols.append(w.show(index, "rule", head, head if named else span, doc))
    return symbols


def _selectors(plain: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth, origin = 0, start
    for sign in re.finditer(rb"[][(),]", plain[start:end]):
        depth += (sign[0] in b"([") - (sign[0] in b")]")
        if sign[0] == b"," and not depth:
            yield start, origin + sign.start()
            start = origin + sign.end()
    yield start, end
