"""Choose the line for a new import statement, from the habits of its file.

A group is a run of imports with no blank line in it. A statement goes into the group of those that
are most like it, in the order that the file keeps. If the file parts its sections and has none for
the statement, that gets a group of its own.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from lodemap_index.languages.import_syntax import FIRST
from lodemap_index.languages.import_syntax.orders import Key
from lodemap_index.languages.import_syntax.written import Parsed, Written
from lodemap_index.languages.spec import Modules
from lodemap_index.refactor.imports.ordering import order_of, sorted_place
from lodemap_index.refactor.imports.reading import ImportFile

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
    is_above_comments: bool = True


def place_among(
    file: ImportFile, others: Sequence[Written], given: Parsed, new: Written, modules: Modules
) -> Place:
    syntax = file.syntax
    groups = _groups(
        file, [Line(file.parsed, o, syntax.section(file.parsed, o, modules)) for o in others]
    )
    line = Line(given, new, syntax.section(given._replace(path=file.parsed.path), new, modules))
    akin = [group for group in groups if any(each.section == line.section for each in group)]
    shared = [group for group in groups if not all(e.section in syntax.apart for e in group)]
    if not akin and (line.section in syntax.apart or not shared or _parts_sections(file, shared)):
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
        if last and last.span == line.written.span:
            continue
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
