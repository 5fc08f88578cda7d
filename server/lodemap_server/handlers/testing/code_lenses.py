"""The tests that reach each function of a file, quickly enough for an editor."""

import time
from collections import Counter
from collections.abc import Collection, Iterator

from lodemap_index.api import paths
from lodemap_index.api.relations import Node
from lodemap_index.api.types import FUNCTION_KINDS
from lodemap_index.api.workspace import Query
from lodemap_server.api.impact import LineLens, LineLenses, LineLensRequest
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.testing import selection
from lodemap_server.handlers.testing.changes import Change
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.handlers.testing.reach import WALK_SECONDS
from lodemap_server.handlers.testing.selection import Selector

_EACH_SECONDS, _ALL_SECONDS = 0.15, 2.0
_RUN_KINDS = *FUNCTION_KINDS, "constructor"


def lenses(call: Call, request: LineLensRequest) -> LineLenses:
    query = call.query
    path, layout = paths.required(query, request.path), ProjectLayout(query.snapshot)
    if not layout.is_code(path) or not layout.tested:
        return LineLenses(lenses=[])
    found = selection.with_selector(
        call, layout, lambda selector: list(_gather(query, selector, path, request))
    )
    return LineLenses(lenses=found)


def _around(query: Query, path: str, tests: Collection[int], line: int) -> int | None:
    """A function inside a test counts as that test."""
    source, symbols = query.snapshot.source(path), query.outline(path).symbols
    around = [n for n, s in enumerate(symbols) if source.line_of(s.start) <= line <= s.end_line]
    functions = [number for number in around if symbols[number].kind in _RUN_KINDS]
    return max([number for number in around if number in tests] or functions, default=None)


def _gather(
    query: Query, selector: Selector, path: str, request: LineLensRequest
) -> Iterator[LineLens]:
    outline, tests = query.outline(path), selector.cases.in_file(path)
    names = Counter(map(outline.qualified, outline.symbols))
    deadline = time.thread_time() + _ALL_SECONDS
    only = request.target or request.line
    at_line = _around(query, path, tests, request.line) if request.line else None
    for number, symbol in enumerate(outline.symbols):
        name, node = outline.qualified(symbol), Node(path, number)
        target = tests.get(number) or (
            f"{path}#{name}" if names[name] == 1 else f"{path}:{symbol.line}"
        )
        if only and target != request.target and number != at_line:
            continue
        if number in tests:
            yield LineLens(symbol.line, target, is_test=True)
        elif symbol.kind in _RUN_KINDS:
            chosen = selector.ran(path, symbol)
            is_late = time.thread_time() > deadline or time.monotonic() > query.deadline
            if chosen is None and is_late:
                yield LineLens(symbol.line, target, is_more=True)
                continue
            if chosen is None:
                change = Change(path, "asked", is_code=True, declared=[node])
                seconds = WALK_SECONDS if only else _EACH_SECONDS
                chosen = selector.select([change], seconds=seconds)
            if chosen.count or chosen.whole:
                # With no ids, a click runs what is affected, and leaves out what it cannot run.
                is_listed = only and not chosen.unknown_reach
                ids = [test for test, _ in chosen.tests] if is_listed else []
                known = chosen.count - chosen.unknown_reach
                is_more = bool(chosen.whole or chosen.unknown_reach)
                yield LineLens(symbol.line, target, known, is_more=is_more, ids=ids)
