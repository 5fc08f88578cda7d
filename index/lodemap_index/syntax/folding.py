"""Find what an editor can fold, in any language.

A line folds the lines that lie deeper than it. Depth is indentation, which the syntax tree
corrects: what is inside brackets or a string is deeper than the line that opens them, however it is
indented. So a line's depth is a tuple, its opener's depth followed by its own indentation:

    def page():            (0,)
        return '''         (4,)
    <html>                 (4, 0)
    '''                    (4,)

Where the tree says nothing, as in a component's markup or in half-typed code, indentation is what
remains. Comments, imports, regions and sections are laid over that.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from tree_sitter import Node

from lodemap_index.syntax.enclosures import bracket_pairs, is_text

FoldKind = Literal["", "comment", "imports", "region"]

_DEEPEST = 100
_LAST_WORDS = frozenset({"end", "fi", "done", "esac", "@end"})
_COMMENT_START = re.compile(rb"#|//|/\*|--|=begin")
_SHEET_COMMENT = re.compile(rb"(?ms)^[ \t]*(/\*.*?\*/|//[^\n]*)")
_CLOSING = re.compile(rb"[)\]}>]|\|?\}|[\"'`]+[\s,;)]*$")
_DIRECTIVE = re.compile(rb"#\s*(?:(if)(?:n?def)?|(else|elif|elseif)|(endif))\b")
_REGION = re.compile(
    rb"(?i)(?:#\s*pragma|#|//|/\*|--|<!--)\s*(?:#?(end ?)?region\b|<(/)?editor-fold\b)"
)
_IMPORT = re.compile(
    rb"""(?:pub(?:\(\w+\))?\ |global\ |@\w+\ )?
    (?: import\ +(?:[\w{*"']|\($) | from\ +[\w.]+\ +import\b | use\ +[\w\\{:] | extern\ crate\b
      | using\ +(?:static\ +)?[\w.]+\ *[;=] | \#\ *(?:include|import)\ *[<"] | @(?:import|use)\b
      | require(?:_relative|_once)?\ +["'] | (?:const|let|var|local)\ [^=]+=\ *require\b )""",
    re.X,
)


class Fold(NamedTuple):
    """Lines count from 0. The first stays in sight."""

    first: int
    last: int
    kind: FoldKind = ""
    is_closed: bool = False
    """Whether the next line starts with its closing bracket."""


class _Enclosure(NamedTuple):
    first: int
    last: int
    ends_apart: bool
    """Whether its last line starts with what closes it."""
    is_text: bool


class _Lines:
    def __init__(self, text: bytes) -> None:
        lines = text.split(b"\n")
        self.text = text
        self.starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        self.words = [line.strip() for line in lines]
        margins = [line[: len(line) - len(line.lstrip())] for line in lines]
        self.indents = [len(margin.expandtabs(4)) for margin in margins]
        self.firsts = [
            start + len(margin) for start, margin in zip(self.starts, margins, strict=False)
        ]
        """Where the words of each start."""

    def of(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def last_before(self, end: int) -> int:
        """The line of the last word before an offset."""
        line = self.of(end)
        while line and (not self.words[line] or self.firsts[line] >= end):
            line -= 1
        return line


def folds(root: Node, text: bytes, sections: Iterable[tuple[int, int]] = ()) -> list[Fold]:
    """At most one for a line, in order. They nest, and never cross."""
    lines = _Lines(text)
    is_prose = root.type == "document"
    enclosures = sorted(_enclosures(root, lines), key=lambda each: (each.first, -each.last))
    if root.has_error:
        enclosures = [each for each in enclosures if _agrees_with_indentation(each, lines)]
    in_text = {
        n for each in enclosures if each.is_text for n in range(each.first + 1, each.last + 1)
    }
    comments = {} if is_prose else _comments(root, lines)
    in_comment = {n for first, last in comments.items() for n in range(first, last + 1)}
    code = [n for n, words in enumerate(lines.words) if words and (is_prose or n not in in_text)]
    directives = [n for n in code if n not in in_comment and _DIRECTIVE.match(lines.words[n])]
    markers = [n for n in code if _REGION.match(lines.words[n])]

    depths = _depths(lines, enclosures, {*in_comment, *directives, *markers})
    closers = {each.last for each in enclosures if each.ends_apart}
    found = {
        fold.first: fold for fold in _by_depth(depths, closers) if fold.first not in in_comment
    }
    laid_over = [
        *_comment_runs(comments, lines, set(markers)),
        *(() if is_prose else _import_runs(code, in_comment, found, lines)),
        *(() if is_prose else _branches(directives, lines)),
        *_regions(markers, lines),
        *(Fold(lines.of(start), lines.last_before(end)) for start, end in sections),
    ]
    found.update({fold.first: fold for fold in laid_over if fold.last > fold.first})
    return _nested(sorted(found.values()))


def _enclosures(root: Node, lines: _Lines) -> Iterator[_Enclosure]:
    pending = [root]
    while pending:
        node = pending.pop()
        if is_text(node):
            first, last = lines.of(node.start_byte), lines.last_before(node.end_byte)
            if first < last and not node.has_error:
                yield _Enclosure(first, last, bool(_CLOSING.match(lines.words[last])), True)
            continue
        children = node.children
        pairs = list(bracket_pairs(children))
        if len(children) > 1 and children[-1].type in _LAST_WORDS:
            # An `else` in it is a line of its own, so only a body with no indentation needs this.
            first = lines.of(node.start_byte)
            if lines.indents[first + 1 : first + 2] <= lines.indents[first : first + 1]:
                pairs += [(node, children[-1])] if _is_flat(node, lines) else []
        for opener, closer in pairs:
            first, last = lines.of(opener.start_byte), lines.of(closer.start_byte)
            if first < last and not closer.is_missing:
                before = lines.text[lines.firsts[last] : closer.start_byte]
                yield _Enclosure(
                    first, last, not before.removeprefix(b"end").strip(b")]}>/ "), False
                )
        pending += [each for each in children if lines.text.find(b"\n", *each.byte_range) >= 0]


def _is_flat(node: Node, lines: _Lines) -> bool:
    """Whether the first line of words in it is indented no more than its head."""
    first, last = lines.of(node.start_byte), lines.last_before(node.end_byte)
    inner = next((n for n in range(first + 1, last) if lines.words[n]), first)
    return lines.indents[inner] <= lines.indents[first]


def _agrees_with_indentation(enclosure: _Enclosure, lines: _Lines) -> bool:
    """After an unclosed bracket or quote, the parser pairs the wrong ones."""
    first, last, ends_apart, _ = enclosure
    margin = lines.indents[first]
    if not ends_apart or lines.indents[last] != margin:
        return False
    return all(
        lines.indents[n] > margin or lines.words[n][:1] in b"#" for n in range(first + 1, last)
    )


def _comments(root: Node, lines: _Lines) -> dict[int, int]:
    """The first and the last line of each comment that has its lines to itself."""
    if not root.child_count:  # A style sheet, which is read with no grammar.
        spans = [found.span(1) for found in _SHEET_COMMENT.finditer(lines.text)]
        return {lines.of(start): lines.of(end) for start, end in spans}
    found = {}
    for number, at in enumerate(lines.firsts):
        if _COMMENT_START.match(lines.words[number]):
            node = root.named_descendant_for_byte_range(at, at + 1)
            if node is not None and node.start_byte == at and "comment" in node.type:
                last = lines.last_before(node.end_byte)
                if node.end_byte >= lines.firsts[last] + len(lines.words[last]):
                    found[number] = last
    return found


def _depths(
    lines: _Lines, enclosures: list[_Enclosure], floating: set[int]
) -> dict[int, tuple[int, ...]]:
    """Of each line with words. A floating one, such as a comment at the margin, ends no block."""
    depths: dict[int, tuple[int, ...]] = {}
    around: list[_Enclosure] = []
    waiting = enclosures[::-1]
    raised = set()
    """Closing brackets that are indented more than their openers."""
    for number, indent in enumerate(lines.indents):
        if not lines.words[number]:
            continue
        while waiting and waiting[-1].first < number:
            if (opened := waiting.pop()).first in depths and len(around) < _DEEPEST:
                around.append(opened)
        closed = None
        while around and around[-1].last < number + around[-1].ends_apart:
            closed = each if (each := around.pop()).last == number else closed
        outer = depths[around[-1].first] if around else ()
        if closed is None:
            depths[number] = (*outer, indent)
        elif closed.is_text:
            depths[number] = depths[closed.first]
        else:
            depths[number] = min(depths[closed.first], (*outer, indent))
            raised.update([number] if depths[number] < (*outer, indent) else [])
    following: tuple[int, ...] = ()
    for number in reversed(depths):
        if number in floating:
            depths[number] = max(depths[number], following)
            continue
        if number in raised and following > depths[number]:  # The opener's statement goes on.
            depths[number] += (-1,)
        following = depths[number]
    return depths


def _by_depth(depths: dict[int, tuple[int, ...]], closers: set[int]) -> Iterator[Fold]:
    above: list[int] = []
    previous = 0
    for number, depth in [*depths.items(), (-1, ())]:
        while above and depths[above[-1]] >= depth:
            if (first := above.pop()) < previous:
                is_closed = number == previous + 1 and number in closers and depths[first] == depth
                yield Fold(first, previous, "", is_closed)
        above.append(number)
        previous = number


def _comment_runs(comments: dict[int, int], lines: _Lines, markers: set[int]) -> Iterator[Fold]:
    run = None
    for first, last in comments.items():
        if first in markers:
            continue
        is_next = run and run.last + 1 == first and lines.indents[run.first] == lines.indents[first]
        if run and is_next and first == last and comments[run.first] == run.first:
            run = run._replace(last=last)
        else:
            yield from [run] if run else []
            run = Fold(first, last, "comment")
    yield from [run] if run else []


def _import_runs(
    code: list[int], in_comment: set[int], blocks: dict[int, Fold], lines: _Lines
) -> Iterator[Fold]:
    run, end = None, -1
    for number in code:
        if number <= end or number in in_comment:
            continue
        is_import = _IMPORT.match(lines.words[number])
        if run and not (is_import and lines.indents[number] == lines.indents[run.first]):
            yield run
            run = None
        if is_import:
            own = blocks.get(number, Fold(number, number))
            end = own.last + own.is_closed
            run = Fold(run.first, end, "imports") if run else own._replace(kind="imports")
    yield from [run] if run else []


def _branches(directives: list[int], lines: _Lines) -> Iterator[Fold]:
    opened: list[int] = []
    for number in directives:
        found = _DIRECTIVE.match(lines.words[number])
        if found and not found[1] and opened:
            yield Fold(opened.pop(), number - 1)
        if found and not found[3]:
            opened.append(number)


def _regions(markers: list[int], lines: _Lines) -> Iterator[Fold]:
    opened: list[int] = []
    for number in markers:
        found = _REGION.match(lines.words[number])
        if found and not found[1] and not found[2]:
            opened.append(number)
        elif opened:
            yield Fold(opened.pop(), number, "region")


def _nested(ordered: list[Fold]) -> list[Fold]:
    """A region or a directive's branch may cross a block."""
    kept: list[Fold] = []
    around: list[int] = []
    for fold in ordered:
        while around and kept[around[-1]].last < fold.first:
            around.pop()
        # Cutting the outer one short loses less than dropping either.
        while around and kept[around[-1]].last < fold.last:
            outer = around.pop()
            kept[outer] = kept[outer]._replace(last=fold.first - 1, is_closed=False)
        around.append(len(kept))
        kept.append(fold)
    return [fold for fold in kept if fold.last > fold.first]


def outermost(ordered: list[Fold], limit: int) -> list[Fold]:
    """As many as the limit allows, leaving out the deepest."""
    levels, ends = [], list[int]()
    for fold in ordered:
        while ends and ends[-1] < fold.first:
            ends.pop()
        levels.append((len(ends), fold))
        ends.append(fold.last)
    return sorted(fold for _, fold in sorted(levels)[:limit])
