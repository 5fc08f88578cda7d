"""Point to a cheaper way, when a host's own tool reads or re-sends much code."""

import shlex

from lodemap_base.wording import counted
from lodemap_index.api import paths, targets
from lodemap_index.api.text import Source
from lodemap_index.api.types import FUNCTION_KINDS, Symbol, printable
from lodemap_index.api.workspace import Query

_MANY_LINES = 25
_HOLDERS = ("class", "struct", "interface", "namespace", "extension")


def to_outline(query: Query, given: str, lines_read: int) -> str:
    path = _code_file(query, given)
    if not path or 0 < lines_read < query.snapshot.entries[path].lines:
        return ""
    symbols = query.outline(path).symbols
    if len(symbols) < 2:
        return ""
    example = next((s for s in symbols if s.kind in FUNCTION_KINDS), symbols[0])
    lines, shown = query.snapshot.entries[path].lines, printable(path)
    return (
        f"{shown} has {counted(lines, 'line')}. lodemap's `outline` lists its symbols with"
        f" their lines in far fewer tokens (in a shell: lodemap outline {shlex.quote(shown)}),"
        f" and `read` gives just one, such as {targets.label(query, path, example)}."
    )


def to_edit(query: Query, given: str, old: str, new: str) -> str:
    """With no old text, the new one is the whole file. The edit may have been made already."""
    path = _code_file(query, given)
    if not path:
        return ""
    source, symbols = query.snapshot.source(path), query.outline(path).symbols
    before, after = (text.replace("\r\n", "\n").encode() for text in (old, new))
    if before:
        resent = _within(source, symbols, before, after)
    else:
        long = [s for s in symbols if s.end_line - s.line + 1 >= _MANY_LINES]
        resent = [
            (s, s.end_line - s.line + 1) for s in long if source.data[s.start : s.end] in after
        ]
    if not resent:
        return ""
    symbol, count = min(resent, key=lambda pair: pair[0].end - pair[0].start)
    label = targets.label(query, path, symbol)
    return (
        f"That edit re-sends {count} lines of {label}. lodemap's `edit`"
        " takes a symbol's name and only its new code, and names the calls that the change breaks."
    )


def _within(
    source: Source, symbols: list[Symbol], before: bytes, after: bytes
) -> list[tuple[Symbol, int]]:
    """The symbols that have many lines in an edit, each with how many."""
    text = next((text for text in (before, after) if text.strip() and text in source.data), b"")
    if not text:
        return []
    start = source.data.index(text)
    first, last = source.line_of(start), source.line_of(start + len(text) - 1)
    sent = before.rstrip(b"\n").count(b"\n") + 1
    # Once it is made, the old text may have been longer than what stands in its place.
    gone = max(0, sent - (last - first + 1))
    found = []
    for symbol in symbols:
        top = source.line_of(symbol.start)
        shared = min(last, symbol.end_line) - max(first, top) + 1
        count = min(sent, shared + (gone if shared == last - first + 1 else 0))
        # A few short methods are not their class, which `edit` would have to be sent whole.
        holds_others = symbol.kind in _HOLDERS
        if count >= _MANY_LINES and not (holds_others and 2 * shared < symbol.end_line - top):
            found.append((symbol, count))
    return found


def indexed_file(query: Query, given: str) -> str:
    path = paths.existing(query, given)
    return path if path and path in query.snapshot.entries else ""


def _code_file(query: Query, given: str) -> str:
    path = indexed_file(query, given)
    return path if path and query.snapshot.language(path) else ""
