"""Finish the line that is being typed, so that its names have their scopes and their receivers.

`if any(x.lodemapCursor` becomes `if any(x.lodemapCursor):`. Nothing here knows a language: each
ending is tried, by an incremental parse, until the line has no error. No offset changes, since
completion has left room (`model/cursor.py`).
"""

import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser, Point, Tree

from lodemap_index.model.cursor import ROOM

_CLOSER_OF = {"(": b")", "[": b"]", "{": b"}", "${": b"}"}
_ENDINGS = (
    *(b";", b"", b":", b",", b" {}", b"();", b" />", b" then end", b" do end", b" = 0;"),
    *(b" x;", b" => 0,", b" else 0", b" : 0;", b" in x:", b": 0", b" x() {}", b"():", b"() {}"),
)
_JOINERS = b",", b";"
"""For a word that is typed in front of another."""
_STRING_OR_QUOTE = re.compile(rb"""(["'`])(?:\\.|(?!\1)[^\\])*\1|(["`]|(?<![&<])')""")
_MOST_TOKENS = 400
_MOST_CLOSERS = 5
_MOST_TRIES = 60


def finished(language: Language, text: bytes) -> bytes:
    """With its room filled, if it has any."""
    first, last = text.find(ROOM), text.rfind(ROOM)
    if last < first + len(ROOM) or b"\n" in text[first:last]:
        return text
    parser = Parser(language)
    start, end = text.rfind(b"\n", 0, first) + 1, last + len(ROOM)
    typed, rest = text[start:first], text[first + len(ROOM) : last]
    row = text.count(b"\n", 0, start)
    stretch = Point(row, 0), Point(row, end - start)

    def with_line(line: bytes) -> bytes:
        return text[:start] + line.ljust(end - start) + text[end:]

    def parse(line: bytes, earlier: Tree) -> Tree:
        earlier = earlier.copy()
        earlier.edit(start, end, end, stretch[0], stretch[1], stretch[1])
        return parser.parse(with_line(line), earlier)

    tree = parser.parse(with_line(plain := _line(typed, b"", rest, b"")))
    lines = _lines(typed, rest, _unclosed(tree.root_node, start, end))
    least, best = _errors_near(tree.root_node, start, end), plain
    for _, line in zip(range(_MOST_TRIES), lines, strict=False):
        other = tree if line == plain else parse(line, tree)
        if (errors := _errors_near(other.root_node, start, end)) < least or not errors:
            least, best = errors, line
        if not least:
            break
    return with_line(best)


def _line(typed: bytes, joiner: bytes, rest: bytes, ending: bytes) -> bytes:
    return typed + joiner.ljust(len(ROOM)) + rest + ending[: len(ROOM)]


def _lines(typed: bytes, rest: bytes, unclosed: tuple[list[bytes], int]) -> Iterator[bytes]:
    """The likeliest first. A `;` comes before nothing, as it keeps the next line out."""
    closers, on_this_line = unclosed
    quote = b"".join(found[2] or b"" for found in _STRING_OR_QUOTE.finditer(typed + rest))[:1]
    if rest.strip():
        yield from (_line(typed, joiner, rest, b"") for joiner in (b"", *_JOINERS))
    counts = list(dict.fromkeys([on_this_line, 0, *range(len(closers) + 1)]))
    for count in counts:
        closing = b"".join(closers[:count])
        for ending in _ENDINGS if count == on_this_line else _ENDINGS[:5]:
            yield _line(typed, b"", rest, quote + closing + ending)
        if quote and b"{" in typed:  # The cursor may be in an interpolation.
            yield _line(typed, b"", rest, b"}" + quote + closing.removeprefix(b"}"))
        if rest.strip() and count == on_this_line:
            yield from (_line(typed, b"", b"", ending) for ending in _ENDINGS[:5])


def _unclosed(root: Node, start: int, end: int) -> tuple[list[bytes], int]:
    """The closers that are due at the end of a line, and how many of those it opened itself."""
    closers, on_this_line, depth = list[bytes](), 0, 0
    for _, token in zip(range(_MOST_TOKENS), _tokens_before(root, end), strict=False):
        if token.type in (")", "]", "}"):
            depth += 1
        elif token.type in _CLOSER_OF and depth:
            depth -= 1
        elif token.type in _CLOSER_OF and len(closers) < _MOST_CLOSERS:
            closers.append(_CLOSER_OF[token.type])
            on_this_line += token.start_byte >= start
    return closers, on_this_line


def _tokens_before(root: Node, end: int) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.child_count:
            pending += [child for child in node.children if child.start_byte < end]
        elif not node.is_missing:
            yield node


def _errors_near(root: Node, start: int, end: int) -> int:
    """The bytes of the errors that this line may have caused: all that do not end before it."""
    total, pending = 0, [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += inner
        if not inner and node.end_byte >= start:
            total += 1 + node.end_byte - node.start_byte
    return total
