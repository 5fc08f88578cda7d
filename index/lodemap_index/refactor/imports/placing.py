"""Choose the line for a new import statement, from the habits of its file and of those nearby.

A group is a run of imports with no blank line in it. A statement goes into the group of those that
are most like it, in the order that the file keeps. If its section has no group yet and is one that
the project keeps apart, it gets a group of its own.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from lodemap_index.languages.import_syntax import FIRST
from lodemap_index.languages.import_syntax.orders import Key, Order
from lodemap_index.languages.import_syntax.written import Parsed, Written
from lodemap_index.languages.spec import Modules
from lodemap_index.refactor.imports.habits import Nearby
from lodemap_index.refactor.imports.ordering import order_of, sorted_place
from lodemap_index.refactor.imports.reading import ImportFile

_BLANK_LINE = re.compile(rb"\n[ \t]*\n|\n\x1e")
_STEP = re.compile(r"[^./\\:]+")


class Place(NamedTuple):
    neighbour: Written
    is_before: bool
    is_apart: bool = False


class _Line(NamedTuple):
    parsed: Parsed
    written: Written
    section: int


_Group = list[_Line]
_Order = Callable[[_Line], Key]


class Placer:
    def __init__(self, file: ImportFile, nearby: Nearby, modules: Modules) -> None:
        self._file, self._syntax = file, file.syntax
        self._nearby, self._modules = nearby, modules

    def place(self, others: Sequence[Written], given: Parsed, new: Written) -> Place:
        """There is at least one other."""
        syntax = self._syntax
        line = self._line(given._replace(path=self._file.parsed.path), new)
        groups = self._groups(self._file, others)
        place = self._among(groups, line)
        lines = (each for group in groups for each in group)
        firsts = takewhile(lambda each: each.section == FIRST < line.section, lines)
        if floor := max(syntax.must_follow(others, new), len(list(firsts))):
            last = others[floor - 1]
            if (place.neighbour.span[0], not place.is_before) < (last.span[0], True):
                return Place(last, is_before=False, is_apart=place.is_apart)
        return place

    def _among(self, groups: Sequence[_Group], new: _Line) -> Place:
        akin = [group for group in groups if any(each.section == new.section for each in group)]
        if new.section == FIRST and not akin:
            is_apart = not self._mixing_with(groups[:1], FIRST)
            return Place(groups[0][0].written, is_before=True, is_apart=is_apart)
        if not (fitting := akin or self._mixing_with(groups, new.section)):
            return self._new_group(groups, new.section)

        def found_by(order: _Order | None) -> tuple[int, int]:
            number = _likest_group(fitting, new, order)
            group = fitting[number]
            index = sorted_place(group, new, order) if order else _after_its_like(group, new)
            return number, index

        orders = list(self._orders())
        if self._syntax.is_always_sorted:
            number, index = found_by(orders[0])
        else:
            number, index = found_by(order_of(groups, self._groups_nearby, orders, found_by))
        return Place(fitting[number][max(0, index - 1)].written, is_before=not index)

    def _line(self, parsed: Parsed, written: Written) -> _Line:
        return _Line(parsed, written, self._syntax.section(parsed, written, self._modules))

    def _groups(self, file: ImportFile, imports: Sequence[Written]) -> list[_Group]:
        groups: list[_Group] = []
        last = None
        for written in imports:
            if last and last.span == written.span:
                continue
            is_parted = not last or _BLANK_LINE.search(file.text, last.span[1], written.span[0])
            if is_parted or (last and last.group != written.group):
                groups.append([])
            groups[-1].append(self._line(file.parsed, last := written))
        return groups

    @cached_property
    def _files_nearby(self) -> list[list[_Group]]:
        return [
            self._groups(file, [each for each in file.imports if each.statement.is_top_level])
            for file in self._nearby()
        ]

    def _groups_nearby(self) -> list[_Group]:
        return [group for groups in self._files_nearby for group in groups]

    def _orders(self) -> Iterator[_Order]:
        def plain(order: Order) -> _Order:
            return lambda line: order(line.parsed, line.written)

        def by_section(order: Order) -> _Order:
            return lambda line: (line.section, order(line.parsed, line.written))

        yield from map(plain, self._syntax.orders)
        yield from map(by_section, self._syntax.orders)

    def _standing(self, section: int, other: int) -> str:
        """Where the files nearby have a section: `with`, `above` or `below` another; or empty."""
        votes = Counter[str]()
        for groups in self._files_nearby:
            ours, theirs = (
                {n for n, group in enumerate(groups) if any(e.section == each for e in group)}
                for each in (section, other)
            )
            if ours and theirs:
                side = "above" if min(ours) < min(theirs) else "below"
                votes["with" if ours & theirs else side] += 1
        return max(votes, key=votes.__getitem__, default="")

    def _mixing_with(self, groups: Sequence[_Group], section: int) -> list[_Group]:
        """The groups that a section may join, which have none of it yet."""
        syntax = self._syntax
        shared = [g for g in groups if any(line.section not in syntax.apart for line in g)]
        if section in syntax.apart:
            shared = []
        elif len(shared) == 1 and len(_sections(shared[0])) > 1:
            return shared
        standings = [{self._standing(section, other) for other in _sections(g)} for g in groups]
        if any(each != {""} for each in standings):
            return [group for group, each in zip(groups, standings, strict=True) if "with" in each]
        is_mixed = any(len(_sections(group)) > 1 for group in shared)
        return [] if syntax.parts_sections or (len(shared) > 1 and not is_mixed) else shared

    def _new_group(self, groups: Sequence[_Group], section: int) -> Place:
        def side(other: int) -> Key:
            standing = self._standing(section, other) if FIRST not in (section, other) else ""
            is_later = standing == "above" if standing else other > section
            return (0 if other == section else 1 if is_later else -1,)

        if index := sorted_place([group[0].section for group in groups], section, side):
            return Place(groups[index - 1][-1].written, is_before=False, is_apart=True)
        return Place(groups[0][0].written, is_before=True, is_apart=True)


def _sections(group: _Group) -> set[int]:
    return {line.section for line in group}


def _likeness(line: _Line, new: _Line) -> tuple[int, int, bool]:
    steps = [_STEP.findall(each.written.statement.module) for each in (line, new)]
    shared = len(posixpath.commonprefix(steps))
    return -abs(line.section - new.section), shared, line.written.form == new.written.form


def _likest_group(groups: Sequence[_Group], new: _Line, order: _Order | None) -> int:
    def fitness(number: int) -> Key:
        group = groups[number]
        likeness = max(_likeness(line, new) for line in group)
        if order is None:
            return likeness, number
        return likeness, 0 < sorted_place(group, new, order) < len(group), len(group)

    return max(range(len(groups)), key=fitness)


def _after_its_like(group: _Group, new: _Line) -> int:
    best = max(range(len(group)), key=lambda index: (_likeness(group[index], new), index))
    return 0 if all(new.section < line.section for line in group) else best + 1
