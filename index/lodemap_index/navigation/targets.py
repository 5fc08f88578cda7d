"""Read a target: a name, a path, a name in a path, or a place in a file."""

import re
from dataclasses import dataclass

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.navigation import paths, route_targets

# Answers print `path:3,5,8` for uses in one symbol, and that reads as the range 3-8.
_LINES = re.compile(
    r"(.+?):([0-9]{1,9})(?::([0-9]{1,9})|(?:-|(?:,[0-9]+)*,)([0-9]{1,9}))?", re.DOTALL
)
_PATH_LIKE = re.compile(r"[/\\]|^\.|[^.]#|:-?[0-9]")
_LONGEST = 4096
FORMS = "Name, Type.member, path, path#Name, path:line, path:line:column or path:first-last"


@dataclass(frozen=True)
class Named:
    name: str
    path: str | None = None
    if_unknown: Refusal | None = None
    """Set where the text looks more like a path."""


@dataclass(frozen=True)
class Whole:
    path: str


@dataclass(frozen=True)
class Lines:
    path: str
    first: int
    last: int | None = None


@dataclass(frozen=True)
class Point:
    path: str
    offset: int


Target = Named | Whole | Lines | Point


def parse(query: Query, text: str, in_libraries: bool = False) -> Target:
    existing = paths.readable if in_libraries else paths.existing
    if len(text) > _LONGEST:
        raise Refusal(f"target {quoted(text)} is over {_LONGEST} characters; give {FORMS}")
    text = text if text in query.snapshot.entries else text.strip()
    if not text.strip("#"):
        raise Refusal(f"the target is empty; give {FORMS}")
    lines, entries = _LINES.fullmatch(text), query.snapshot.entries
    is_place = lines and lines[1] in entries and text not in entries  # Spares asking the disk.
    if not is_place and (path := existing(query, text)) is not None:
        return Whole(path)
    if lines and (file := existing(query, lines[1])) and query.snapshot.find(file):
        return _place(query, text, file, *[int(n) if n else None for n in lines.groups()[1:]])
    for mark in list(re.finditer("#", text))[:8]:
        if mark.start() and (path := existing(query, text[: mark.start()])) is not None:
            return Named(text[mark.end() :], path) if text[mark.end() :] else Whole(path)
    if routes := route_targets.routes_named(query, text):
        return _handler(query, text, routes)
    if text.startswith("#"):
        return Named(text[1:])
    return Named(text, if_unknown=_as_missing_path(query, text, lines[1] if lines else text))


def routes_meant(query: Query, text: str) -> list[int]:
    """The routes that a target stands for, unless it is a file or a place in one."""
    file = re.split("[:#]", text.strip())[0]
    is_file = len(text) > _LONGEST or (file and paths.readable(query, file) is not None)
    return [] if is_file else route_targets.routes_named(query, text)


def _handler(query: Query, text: str, numbers: list[int]) -> Target:
    """A route stands for its handler, or for the lines that declare it."""
    routes = [route_targets.route_at(query, number) for number in numbers]
    if len({route.handler or route.place for route in routes}) > 1:
        options = route_targets.titles(query, numbers)
        raise Refusal(f"{quoted(text)} fits several handlers: {options}; `definition` lists them")
    route = routes[0]
    if route.handler and (name := route_targets.handler_name(query, route)):
        path, binding = route.handler.unit.path, route.handler.binding
        if query.outline(path).named(binding.name)[1:]:
            return Lines(path, query.snapshot.source(path).line_of(binding.at))
        return Named(name, path)
    path, start, end = route.place
    return Lines(path, *map(query.snapshot.source(path).line_of, (start, max(start, end - 1))))


def _as_missing_path(query: Query, text: str, path: str) -> Refusal | None:
    path = path.partition("#")[0]
    snapshot = query.snapshot
    if paths.existing(query, path.partition(":")[0]) is not None and ":" in text:
        return Refusal(f"target {quoted(text)} is malformed; give {FORMS}")
    is_file_name = snapshot.settings.dialect(path, b"") or path in snapshot.skipped
    return paths.missing(query, path) if _PATH_LIKE.search(text) or is_file_name else None


def _place(query: Query, text: str, path: str, *numbers: int | None) -> Target:
    first, column, last = numbers
    count = query.snapshot.entry(path).lines
    if not first or column == 0:
        raise Refusal(f"{quoted(text)}: lines and columns start at 1")
    if last is not None and last < first:
        raise Refusal(f"{quoted(text)} ends before it starts; give path:first-last")
    if first > max(1, count):
        raise Refusal(f"{quoted(text)} is past the end: the file has {count} lines")
    if column is not None:
        return Point(path, query.source(path).offset(first, column, query.columns))
    return Lines(path, first, last and min(last, max(1, count)))
