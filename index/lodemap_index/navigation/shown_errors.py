"""The syntax errors of a file that are sure enough to be shown while it is edited.

A grammar also fails on valid code that it lacks. Two rules keep that from being called an error:
of a language whose grammar has many gaps, only what is left open counts; and an error that the
committed text has too is taken for a gap. A compiler that runs nothing, as Python's, is believed.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from lodemap_index.db.query import Query
from lodemap_index.files import git
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.files.text.source import Source
from lodemap_index.model.syntax_errors import SyntaxFault

_MOST = 20
_EMPTY_BLOCK = re.compile(r"expected an indented block.* on line (\d+)")


def shown_errors(query: Query, path: str) -> list[SyntaxFault]:
    language = query.snapshot.language(path)
    if language is None or not language.is_program:
        return []
    source, rules = query.source(path), language.edit_rules
    faults = query.unit(path).facts.faults if query.outline(path).problem else []
    if not rules.trusts_grammar(source.data):
        faults = [each for each in faults if each.is_unclosed]
    if faults and (committed := _committed(query, path)) is not None:
        faults = _new(faults, source, committed, lambda: query.faults_in(path, committed.data))
    if rules.has_compiler and (error := query.compiler_error(path)):
        faults = _with_compiler_s(faults, source, *error)
    return [_visible(source, each) for each in faults[:_MOST]]


def _committed(query: Query, path: str) -> Source | None:
    snapshot = query.snapshot
    try:
        saved = git.output(snapshot.root, "cat-file", "blob", f"HEAD:./{path}")
        return Source(decode(saved)) if len(saved) <= snapshot.settings.cap_for(path) else None
    except (git.GitFailed, NotText):
        return None


def _new(
    faults: Sequence[SyntaxFault],
    source: Source,
    committed: Source,
    old_faults: Callable[[], Sequence[SyntaxFault]],
) -> list[SyntaxFault]:
    """An error is known by the text of its line."""

    def line_of(text: Source, fault: SyntaxFault) -> bytes:
        return text.data[slice(*text.line_around(fault.start))].strip()

    if not any(line_of(source, each) in committed.data for each in faults):
        return list(faults)
    known, new = Counter(line_of(committed, each) for each in old_faults()), []
    for fault in faults:
        known[line := line_of(source, fault)] -= 1
        if known[line] < 0:
            new.append(fault)
    return new


def _with_compiler_s(
    faults: list[SyntaxFault], source: Source, line: int, message: str
) -> list[SyntaxFault]:
    """It stops at the first error, which it may notice some lines after the grammar's place."""
    if empty := _EMPTY_BLOCK.match(message):
        line, message = int(empty[1]), "expected an indented block"
    start, end = source.bounds(line)
    if faults and faults[0].reach[0] <= end:
        return faults
    code = source.data[start:end]
    first = end - len(code.lstrip())
    return [SyntaxFault(first, first + len(code.strip()), message, (start, end)), *faults]


def _visible(source: Source, fault: SyntaxFault) -> SyntaxFault:
    """Something that is lacking has no width, so the character before it is marked."""
    if fault.start < fault.end:
        return fault
    end = len(source.data[: fault.start].rstrip())
    last = source.data[max(0, end - 4) : end].decode(errors="ignore")[-1:]
    return replace(fault, start=end - len(last.encode()), end=end)
