"""The part of a file where imports belong, as a row of comments, definitions and other code."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.import_syntax.written import Parsed, Span, Written
from lodemap_index.lowering.masks import blanked

_DEFINITION = re.compile(
    r"(?!function_call)(\w+_)?(function|class|method|decorated|struct|impl|interface|object|enum"
    r"|trait|protocol|module)(_\w+)?"
)
_PROSE = re.compile(rb'"(?:\\.|[^"\\\n])*"|(//.*|/\*(?s:.*?)\*/)')
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*(#[ \t]*(if|el|endif))(?:\\\n|.)*")


class Piece(NamedTuple):
    start: int
    end: int
    kind: str
    """The type of its node, or a word in that manner."""

    @property
    def is_comment(self) -> bool:
        return "comment" in self.kind

    @property
    def is_definition(self) -> bool:
        """An import below one is there for a reason, so no other joins it."""
        return bool(_DEFINITION.fullmatch(self.kind))


class Home(NamedTuple):
    pieces: Sequence[Piece]
    start: int = 0
    """Past whatever has to come before the imports."""
    opens_block: bool = False
    """Whether that is a bracket or a tag, which needs no blank line after it."""
    heading: bytes = b""
    """The block to make, if the file has none yet. `%b` is the import, and a tab one level."""


def pieces_of(file: Parsed, nodes: Iterable[Node]) -> list[Piece]:
    return [Piece(*file.span(node), node.type) for node in nodes if node.is_named]


def home_in(pieces: Sequence[Piece], is_preamble: Callable[[Piece], bool], start: int = 0) -> Home:
    """`start` is past the bracket, if the pieces are those of a block."""
    first = start
    for piece in pieces:
        if is_preamble(piece):
            start = max(start, piece.end)
        elif not piece.is_comment:
            break
    return Home(pieces, start, opens_block=0 < first == start)


class Branches(NamedTuple):
    """The `#if` blocks of a file."""

    guards: list[Span]
    """The first lines of those that hold the whole file, and so make no import conditional."""
    blocks: list[Span]
    """The outermost of the others."""

    def hold(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.blocks)

    def judged(self, written: Written) -> Written:
        is_top_level = not self.hold(written.statement.start)
        return written._replace(statement=written.statement._replace(is_top_level=is_top_level))

    def home(
        self, pieces: Iterable[Piece], is_preamble: Callable[[Piece], bool], start: int = 0
    ) -> Home:
        """Inside any guards."""
        start = max([start, *(end for _, end in self.guards)])
        return home_in([p for p in self.folded(pieces) if p.start >= start], is_preamble, start)

    def folded(self, pieces: Iterable[Piece]) -> list[Piece]:
        """Each block as one piece."""
        found = [piece for piece in pieces if not self.hold(piece.start)]
        return sorted([*found, *(Piece(*block, "branch") for block in self.blocks)])


@lru_cache(maxsize=4)
def branches_of(text: bytes) -> Branches:
    """For a language with C's comments, whose tree does not nest what `#if` holds."""
    if b"#" not in text:
        return Branches([], [])
    return branches_in(_PROSE.sub(lambda found: blanked(found[1]) if found[1] else found[0], text))


def branches_in(code: bytes, is_guard: Callable[[Span], bool] = lambda block: False) -> Branches:
    """The code's comments are blanked."""
    found, start, end = Branches([], []), 0, len(code)
    while True:
        blocks = list(_outermost(code, start, end))
        for block, opening, closing in blocks:
            is_all = not code[start : block[0]].strip() and not code[block[1] : end].strip()
            if closing and (is_all or is_guard(block)):
                found.guards.append((block[0], len(code[:opening].rstrip())))
                found.blocks.extend(other for other, _, _ in blocks if other != block)
                start, end = opening, closing
                break
        else:
            found.blocks.extend(block for block, _, _ in blocks)
            return found


def _outermost(code: bytes, start: int, end: int) -> Iterable[tuple[Span, int, int]]:
    """Each block, the end of its first line, and the start of its last; 0 if it has an `#else`."""
    depth, first, opening, has_else = 0, 0, 0, False
    for line in _DIRECTIVE.finditer(code, start, end):
        if line[2] == b"if" and (depth := depth + 1) == 1:
            first, opening, has_else = line.start(1), line.end(), False
        elif line[2] == b"el" and depth == 1:
            has_else = True
        elif line[2] == b"endif" and depth and not (depth := depth - 1):
            yield (first, line.end()), opening, 0 if has_else else line.start()
