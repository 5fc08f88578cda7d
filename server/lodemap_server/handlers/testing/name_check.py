"""Undefined names and unused imports, which `check build` reports where it has no checker."""

import os
import time
from collections import Counter
from collections.abc import Sequence

from lodemap_base.errors import Cancelled
from lodemap_index.api.navigation import (
    UndefinedName,
    supplying_import,
    undefined_names,
    unused_imports,
    why_unchecked,
)
from lodemap_index.api.workspace import Query
from lodemap_server.api.check_plan import CheckedNames, NamesRequest
from lodemap_server.handlers.call import Call
from lodemap_verify.records import Diagnostic, NameFindings

_MOST_SUGGESTIONS = 20
"""Each is a search, and only the first few errors are shown."""
_OUT_OF_TIME = "time ran out, and the latest changes came first"


def check_names(call: Call, request: NamesRequest) -> CheckedNames:
    return CheckedNames(projects=[_findings(call, paths) for paths in request.projects])


def _findings(call: Call, paths: Sequence[str]) -> NameFindings:
    query, found, unchecked = call.query, NameFindings(), Counter[str]()
    languages = {p: query.snapshot.language(p) for p in paths if p in query.snapshot.entries}
    programs = [path for path, language in languages.items() if language and language.is_program]
    for path in sorted(programs, key=lambda path: -_changed_at(query, path)):
        if call.cancelled.is_set():
            raise Cancelled
        if time.monotonic() > call.deadline:
            unchecked[_OUT_OF_TIME] += 1
            continue
        if cause := why_unchecked(query, path):
            unchecked[cause] += 1
        else:
            found.checked += 1
        _check_file(query, path, found)
    found.unchecked = dict(sorted(unchecked.items()))
    return found


def _changed_at(query: Query, path: str) -> int:
    try:
        return os.stat(os.path.join(query.snapshot.root, path)).st_mtime_ns
    except OSError:
        return 0


def _check_file(query: Query, path: str, found: NameFindings) -> None:
    first_uses = {each.name: each for each in reversed(undefined_names(query, path))}
    for each in sorted(first_uses.values(), key=lambda each: each.start):
        is_shown = len(found.errors) < _MOST_SUGGESTIONS
        statement = supplying_import(query, path, each.name) if is_shown else ""
        found.errors.append(_at(query, path, each.start, _message(each, statement)))
    for unused in unused_imports(query, path):
        listed = found.errors if unused.is_error else found.unused_imports
        listed.append(_at(query, path, unused.start, f"unused import {unused.name}"))


def _message(undefined: UndefinedName, statement: str) -> str:
    message = f"undefined {undefined.name}"
    if undefined.module:
        message += f": not in {undefined.module}"
    return f"{message}; try: {statement}" if statement else message


def _at(query: Query, path: str, offset: int, message: str) -> Diagnostic:
    line, column = query.snapshot.source(path).position(offset)
    return Diagnostic(message, path, line, column)
