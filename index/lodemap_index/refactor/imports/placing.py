"""Choose the line for a new import statement, from the habits of its file.

A group is a run of imports with no blank line in it. A statement goes into the group of those that
are most like it, in the order that the file keeps. If the file parts its sections and has none for
the statement, that gets a group of its own.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from lodemap_index.languages.import_syntax import FIRST, Home, Key, Parsed, Written, is_comment
from lodemap_index.languages.spec import Modules
from lodemap_index.refactor.imports.ordering import order_of, sorted_place
from lodemap_index.refactor.imports.reading import ImportFile
from lodemap_index.refactor.splices import Splice, line_end, line_start
from lodemap_index.refactor.trivia import blanks_below, indent_at

_BLANK_LINE = re.compile(rb"\n[ \t]*\n|\n\x1e")
_STEPS = re.compile(r"[./\\:]+")


class Line(NamedTuple):
    parsed: Parsed
    written: Written
    section: int


Group = list[Line]


class Place(NamedTuple):
    neighbour: Written
    is_before: bool
    is_apart: bool = False


def place_among(
    file: ImportFile, others: Sequence[Written], given: Parsed, new: Written, modules: Modules
) -> Place:
    syntax = file.syntax
    groups = _groups(
        file, [Line(file.parsed, o, syntax.section(file.parsed, o, modules)) for o in others]
    )
    line = Line(given, new, syntax.section(given._replace(path=file.parsed.path), new, modules))
    akin = [group for group in groups if any(each.section == line.section for each in group)]
    shared = [group for group in groups if not all(syntax.is_apart(e.section) for e in group)]
    if not akin and (syntax.is_apart(line.section) or not shared or _parts_sections(file, shared)):
        return _new_group(groups, line)
    orders = list(_orders(file))
    order = orders[0] if syntax.is_always_sorted else order_of(groups, orders)
    group = _likest_group(akin or shared, line, order)
    index = sorted_place(group, line, order) if order else _after_its_like(group, line)
    index = max(index, sum(each.section == FIRST < line.section for each in group))
    return Place(group[max(0, index - 1)].written, is_before=not index)


def _groups(file: ImportFile, lines: Sequence[Line]) -> list[Group]:
    groups: list[Group] = []
    for line in lines:
        last = groups[-1][-1].written if groups else None
        start = line.written.statement.start
        is_near = last and not _BLANK_LINE.search(file.text, last.statement.end - 1, start)
        if last and is_near and last.group == line.written.group:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _orders(file: ImportFile) -> Iterator[Callable[[Line], Key]]:
    def plain(order: Callable[[Parsed, Written], Key]) -> Callable[[Line], Key]:
        return lambda line: order(line.parsed, line.written)

    def by_section(order: Callable[[Parsed, Written], Key]) -> Callable[[Line], Key]:
        return lambda line: (line.section, order(line.parsed, line.written))

    yield from map(plain, file.syntax.orders)
    yield from map(by_section, file.syntax.orders)


def _parts_sections(file: ImportFile, groups: Sequence[Group]) -> bool:
    if any(len({line.section for line in group}) > 1 for group in groups):
        return len(groups) > 1 and file.syntax.parts_sections
    return len(groups) > 1 or file.syntax.parts_sections


def _new_group(groups: Sequence[Group], new: Line) -> Place:
    index = sorted_place([group[0] for group in groups], new, lambda line: (line.section,))
    if index:
        return Place(groups[index - 1][-1].written, is_before=False, is_apart=True)
    return Place(groups[0][0].written, is_before=True, is_apart=True)


def _likeness(line: Line, new: Line) -> tuple[int, int, bool]:
    ours, theirs = (_STEPS.split(each.written.statement.module) for each in (line, new))
    shared = sum(
        1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))
    )
    return -abs(line.section - new.section), shared, line.written.form == new.written.form


def _likest_group(groups: Sequence[Group], new: Line, order: Callable[[Line], Key] | None) -> Group:
    def fitness(group: Group) -> Key:
        is_within = order is not None and 0 < sorted_place(group, new, order) < len(group)
        return max(_likeness(line, new) for line in group), is_within, len(group)

    return max(groups, key=fitness)


def _after_its_like(group: Group, new: Line) -> int:
    best = max(range(len(group)), key=lambda index: (_likeness(group[index], new), index))
    is_early = all(new.section < line.section for line in group)
    return 0 if is_early else best + 1


def next_to(file: ImportFile, home: Home, place: Place, statement: bytes) -> Splice:
    text, node = file.text, place.neighbour.node
    indent = indent_at(text, node.start_byte)
    line = _indented(file.syntax.beside(place.neighbour, statement), indent)
    gap = b"\n\n" if place.is_apart else b"\n"
    if place.is_before:
        start = _with_comments(file, home, node)
        if text[line_start(text, start) : start].strip():
            return Splice(start, start, line.lstrip() + gap + indent)
        start = line_start(text, start)
        return Splice(start, start, line + gap)
    end = _past_its_line(file, file.parsed.span(node)[1])
    return Splice(end, end, gap + line + (b"" if end == line_end(text, end) else b"\n"))


def first_import(file: ImportFile, home: Home, statement: bytes) -> Splice:
    """Below the file's header, and above the comments of its first declaration."""
    text, statement = file.text, file.syntax.beside(None, statement)
    later = [node for node in home.nodes if node.start_byte >= home.start and node.is_named]
    code = next((node for node in later if not is_comment(node)), None)
    limit = _with_comments(file, home, code) if code else len(text)
    header = [node for node in later if node.end_byte <= limit]
    if home.start and not home.opens_block:
        header = list(
            takewhile(lambda n: file.syntax.is_header(text[slice(*n.byte_range)]), header)
        )
    at = len(text[: header[-1].end_byte if header else home.start].rstrip())
    at = _past_its_line(file, at) if at else 0
    has_own_line = code is not None and not text[line_start(text, limit) : limit].strip()
    line = _indented(statement, indent_at(text, limit) if has_own_line else b"")
    end = blanks_below(text, at) if at else len(text) - len(text.lstrip(b"\n")) - 1
    blanks = file.syntax.blank_lines_before(code) if code else 0
    if not at:
        return Splice(0, end + 1, line + b"\n" * (1 + blanks))
    before = b"\n" if home.opens_block and not header else b"\n\n"
    if at != line_end(text, at):
        return Splice(at, at, before + line + b"\n")
    return Splice(at, end, before + line + b"\n" * blanks)


def _indented(statement: bytes, indent: bytes) -> bytes:
    return indent + statement.replace(b"\n", b"\n" + indent)


def _past_its_line(file: ImportFile, at: int) -> int:
    """The end of a line, unless other code follows on it."""
    text, root = file.text, file.parsed.root
    while rest := text[at : line_end(text, at)].lstrip(b" \t"):
        start = line_end(text, at) - len(rest)
        node = root.descendant_for_byte_range(start, start + 1)
        while node is not None and node.parent is not None and is_comment(node.parent):
            node = node.parent
        if node is not None and is_comment(node):
            at = len(text[: node.end_byte].rstrip())
        elif rest.startswith(b";"):
            at = start + 1
        else:
            return at
    return line_end(text, at)


def _with_comments(file: ImportFile, home: Home, node: Node) -> int:
    """Where the comments that belong to a node start."""
    text, start = file.text, node.start_byte
    comments: list[Node] = []
    above = node.prev_named_sibling
    while above is not None and is_comment(above) and above.start_byte >= home.start:
        is_alone = not text[line_start(text, above.start_byte) : above.start_byte].strip()
        if not is_alone or _BLANK_LINE.search(text, above.end_byte - 1, start):
            break
        comments.append(above)
        start, above = above.start_byte, above.prev_named_sibling
    start = node.start_byte
    is_top = not any(each.end_byte <= start and not is_comment(each) for each in home.nodes)
    for comment in comments:
        if is_top and file.syntax.is_header(text[slice(*comment.byte_range)]):
            return start if text.startswith(b"#!", comment.start_byte) else node.start_byte
        start = comment.start_byte
    return start
