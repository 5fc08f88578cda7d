"""Compare lodemap's routes with a framework's table, by the rules that score_routes.py states."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from bench.frameworks.paths import blanked, spellings

# Not lodemap's own rule, so that a change to the product cannot move the score's bounds.
_TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__)/|(^|/)(test_[^/]*|tests|conftest)\.py$|[._-](test|spec)\.\w+$"
)
_EVERY_METHOD = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT"}


class Row(NamedTuple):
    """An entry of a table, with the path as the framework writes it.

    `method` is empty if the table has none, and `handler` if it has no name in the application.
    `left_out` says why the row is not scored: "library" or "format suffix".
    """

    method: str
    path: str
    handler: str = ""
    left_out: str = ""


class Hit(NamedTuple):
    """A route that lodemap lists."""

    method: str
    path: str
    file: str
    line: int
    handler: str = ""


Entry = TypeVar("Entry", Row, Hit)


@dataclass(frozen=True)
class Comparison:
    found: int
    right: int
    left_out: int
    handlers_right: int
    missing: list[Row]
    extra: list[Hit]
    wrong_handlers: list[tuple[Row, Hit]]


def compare(framework: str, table: list[Row], listed: list[Hit], folder: str = ".") -> Comparison:
    routes: dict[tuple[str, frozenset[str]], list[Row]] = defaultdict(list)
    for row in _plain(row for row in table if not row.left_out):
        routes[row.method, spellings(framework, row.path)].append(row)
    unscored = {path for row in table if row.left_out for path in spellings(framework, row.path)}

    has_methods = any(row.method for row in table)
    own = [hit for hit in listed if _is_of_application(hit.file, folder)]
    hits: dict[tuple[str, str], list[Hit]] = defaultdict(list)
    for hit in _plain(own) if has_methods else own:
        hits[hit.method if has_methods else "", blanked(hit.path)].append(hit)

    missing, wrong_handlers, handlers_right = [], [], 0
    for (method, paths), rows in routes.items():
        matches = [hit for path in sorted(paths) for hit in hits.get((method, path), [])]
        named = [row for row in rows if row.handler]
        if not matches:
            missing.append(rows[0])
        elif any(_agree(row.handler, hit.handler) for row in named for hit in matches):
            handlers_right += 1
        elif named:
            wrong_handlers.append((named[0], matches[0]))

    real = {(method, path) for method, paths in routes for path in paths}
    unmatched = [key for key in hits if key not in real]
    extra = [hits[key][0] for key in unmatched if not _is_at(hits[key][0], unscored)]
    return Comparison(
        found=len(routes) - len(missing),
        right=len(hits) - len(unmatched),
        left_out=len(listed) - len(own) + len(unmatched) - len(extra),
        handlers_right=handlers_right,
        missing=missing,
        extra=extra,
        wrong_handlers=wrong_handlers,
    )


def _plain(entries: Iterable[Entry]) -> list[Entry]:
    """Write every method of a path as `ANY`, and drop a `HEAD` that goes with a `GET`."""
    by_path: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_path[entry.path].append(entry)
    plain = []
    for group in by_path.values():
        methods = {entry.method for entry in group}
        if methods >= _EVERY_METHOD:
            plain += [entry._replace(method="ANY") for entry in group]
        else:
            plain += [entry for entry in group if entry.method != "HEAD" or "GET" not in methods]
    return plain


def _is_of_application(file: str, folder: str) -> bool:
    return PurePosixPath(file).is_relative_to(folder) and not _TEST_FILE.search(file)


def _is_at(hit: Hit, paths: set[str]) -> bool:
    """Static files at `/*` are no excuse for `/{id}`, which is a route that lost its prefix."""
    path = blanked(hit.path)
    return path in paths and (path != "/{}" or "..." in hit.path)


def _agree(table: str, ours: str) -> bool:
    """`Users.get` agrees with `shop.views.Users.get`, and so does `Users`."""
    return f".{table}." in f".{ours}."
