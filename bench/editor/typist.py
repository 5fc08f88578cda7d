"""The texts that a file goes through while one of its functions is typed, and what they lose."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node, Parser

from lodemap_index.model.declarations import Surface, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import unpack_surface
from lodemap_index.syntax.grammars import grammar_of
from lodemap_index.syntax.parsing import extract

_KEYSTROKE = re.compile(rb"\n[ \t]*|[\xc0-\xff][\x80-\xbf]*|.")
"""The editor indents a new line by itself."""
_QUOTED = re.compile(rb"""(?s)\w*#*("{3}|'{3}|["'`]).*?(\1#*)|(/\*).*(\*/)""")
_FUNCTIONS = ("function", "method", "constructor")


class Pair(NamedTuple):
    """Brackets or quotes: the end of the opener, and the bounds of the closer."""

    opened: int
    start: int
    end: int


class State(NamedTuple):
    text: bytes
    cursor: int


def surface_of(dialect: str, text: bytes) -> Surface:
    return unpack_surface(extract(dialect, text).surface)


def functions_of(surface: Surface, lines: range) -> list[Symbol]:
    return [s for s in surface.symbols if s.kind in _FUNCTIONS and s.end_line - s.line + 1 in lines]


def states(dialect: str, text: bytes, function: Symbol, closes: bool) -> Iterator[State]:
    """One for each keystroke. With `closes`, the editor adds closing brackets and quotes."""
    root = Parser(grammar_of(dialect).language).parse(text).root_node
    pairs = sorted(_pairs(root, text, function), reverse=True) if closes else []
    for key in _KEYSTROKE.finditer(text, function.start, function.end):
        cursor = key.end()
        pending = [_closer(text, p, cursor) for p in pairs if p.opened <= cursor < p.end]
        yield State(b"".join([text[:cursor], *pending, text[function.end :]]), cursor)


def displaced(whole: Surface, function: Symbol, shift: int, now: Surface) -> list[str]:
    """The symbols outside a function that have lost their place, their end or their container."""

    def moved(offset: int) -> int:
        return offset + shift if offset > function.start else offset

    def is_outside(symbol: Symbol) -> bool:
        return not function.start <= symbol.at < function.end and (
            symbol.parent == NONE or is_outside(whole.symbols[symbol.parent])
        )

    found = {(symbol.name, symbol.at): symbol for symbol in now.symbols}

    def is_kept(symbol: Symbol) -> bool:
        same = found.get((symbol.name, moved(symbol.at)))
        if same is None or same.kind != symbol.kind:
            return False
        ends_with_it = symbol.end == function.end  # As a Python class does with its last method.
        was = NONE if symbol.parent == NONE else moved(whole.symbols[symbol.parent].at)
        container = NONE if same.parent == NONE else now.symbols[same.parent].at
        return was == container and (ends_with_it or same.end == moved(symbol.end))

    return [s.name for s in whole.symbols if is_outside(s) and not is_kept(s)]


def _pairs(root: Node, text: bytes, function: Symbol) -> Iterator[Pair]:
    pending, opened = [root], []
    while pending:
        node = pending.pop()
        if node.end_byte <= function.start or node.start_byte >= function.end:
            continue
        is_literal = node.is_named and re.search(r"(string|_literal|comment)$", node.type)
        if is_literal and (quoted := _QUOTED.fullmatch(text, *node.byte_range)):
            opener, closer = (1, 2) if quoted[1] else (3, 4)
            yield Pair(quoted.end(opener), *quoted.span(closer))
        if node.type in ("(", "[", "{", "${", "\\(", "#{"):
            opened.append(node.end_byte)
        elif node.type in (")", "]", "}") and opened:
            yield Pair(opened.pop(), *node.byte_range)
        pending += reversed(node.children)


def _closer(text: bytes, pair: Pair, cursor: int) -> bytes:
    """Enter between a pair puts the closer on a line of its own."""
    if not text[cursor : pair.start].strip() and cursor > pair.opened:
        return text[cursor : pair.end]
    line = text.rfind(b"\n", 0, pair.start)
    is_alone = not text[line : pair.start].strip() and b"\n" in text[pair.opened : cursor]
    return text[line if is_alone else pair.start : pair.end]
