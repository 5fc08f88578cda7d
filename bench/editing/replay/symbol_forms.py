"""The ways to say a file's hunks that only `edit` has: by a symbol, or as imports.

Each is a guess from the diff and the old outline, as a caller's would be. Whether it gives the
commit's bytes is seen only once it is sent. No target is a line number.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from textwrap import dedent
from typing import Any, NamedTuple

from bench.editing.replay.history import Change, Hunk, lines_of
from bench.editing.replay.text_forms import Form, Item, joined, old_and_new, runs

_IMPORT = re.compile(r"(?:import|from \S+ import) .*[^{(,\s]\s*")
_GO_IMPORT = re.compile(r'\t(?:\w+ )?"[\w./-]+"\s*')
_TITLES = ("section", "rule", "test", "route")
"""Symbols of these kinds have no name that a caller would know by heart."""
_LEADING = re.compile(r"\s*(?:$|[#@*]|/[/*])")
"""A line that may go with the declaration below it."""


class Symbol(NamedTuple):
    target: str
    start: int
    end: int


def outlines(hits: Sequence[Any], paths: Iterable[str]) -> dict[str, list[Symbol]]:
    """Each symbol of some files that can be named, by the shortest name that no other has."""

    def spellings(hit: Any) -> list[str]:
        parts = hit["name"].split(".")
        names = [".".join(parts[at:]) for at in range(len(parts))]
        return [*names, *(f"{hit['path']}#{name}" for name in names)]

    bearers = Counter(spelling for hit in hits for spelling in spellings(hit))
    found, wanted = defaultdict[str, list[Symbol]](list), set(paths)
    for hit in hits:
        is_wanted = hit["path"] in wanted and hit["kind"] not in _TITLES
        if is_wanted and (own := [s for s in spellings(hit) if bearers[s] == 1]):
            found[hit["path"]].append(Symbol(min(own, key=len), hit["line"] - 1, hit["end_line"]))
    return found


def forms_of(change: Change, symbols: Sequence[Symbol]) -> Iterator[Form]:
    lines, hunks = lines_of(change.old), change.hunks
    for first, stop, hunk in runs(lines, hunks):
        for symbol in symbols:
            if _is_within(hunk, symbol):
                item = {"target": symbol.target, **old_and_new(lines, hunk, *symbol[1:])}
                yield Form("text in a symbol", first, stop, [item])
    for symbol in symbols:
        inside = [at for at, h in enumerate(hunks) if h.start < symbol.end and symbol.start < h.end]
        if inside and all(_is_within(hunks[at], symbol) for at in inside):
            hunk = joined(lines, hunks[inside[0] : inside[-1] + 1])
            body = [*lines[symbol.start : hunk.start], *hunk.lines, *lines[hunk.end : symbol.end]]
            if _is_one_block(body):
                item = {"target": symbol.target, "body": _body(body)}
                yield Form("symbol replaced", inside[0], inside[-1] + 1, [item])
    for at, hunk in enumerate(hunks):
        if items := _deletions(lines, hunk, symbols):
            yield Form("symbol deleted", at, at + 1, items)
        for item in _insertions(lines, hunk, symbols):
            yield Form("symbol inserted", at, at + 1, [item])
        statements = list[str]()
        for stop in range(at + 1, len(hunks) + 1):
            if not (added := _imports(change.path, lines, hunks[stop - 1])):
                break
            statements = [*statements, *added]
            yield Form("imports", at, stop, [{"target": change.path, "imports": statements}])


def _is_within(hunk: Hunk, symbol: Symbol) -> bool:
    """Lines that are added at a symbol's edge lie beside it."""
    if hunk.start == hunk.end:
        return symbol.start < hunk.start < symbol.end
    return symbol.start <= hunk.start and hunk.end <= symbol.end


def _is_one_block(lines: Sequence[str]) -> bool:
    """A body cannot say what blank lines are to stand around it."""
    return bool(lines and lines[0].strip() and lines[-1].strip())


def _body(lines: Sequence[str]) -> str:
    return dedent("".join(lines)).strip("\n")


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _deletions(lines: Sequence[str], hunk: Hunk, symbols: Sequence[Symbol]) -> list[Item]:
    inside = [s for s in symbols if hunk.start <= s.start and s.end <= hunk.end]
    outermost, at = list[Item](), hunk.start
    for symbol in sorted(inside, key=lambda each: (each.start, -each.end)):
        if symbol.start >= at:
            if not all(map(_LEADING.match, lines[at : symbol.start])):
                return []
            outermost.append({"target": symbol.target, "place": "delete"})
            at = symbol.end
    return [] if "".join([*hunk.lines, *lines[at : hunk.end]]).strip() else outermost


def _insertions(lines: Sequence[str], hunk: Hunk, symbols: Sequence[Symbol]) -> Iterator[Item]:
    """A block that a blank line sets off, at the depth of a symbol next to it."""
    code = [line for line in hunk.lines if line.strip()]
    if hunk.start < hunk.end or not code or _is_one_block(hunk.lines):
        return
    for symbol in symbols:
        is_after = symbol.end <= hunk.start
        between = lines[symbol.end : hunk.start] if is_after else lines[hunk.start : symbol.start]
        is_beside = (is_after or hunk.start <= symbol.start) and not "".join(between).strip()
        if is_beside and _indent(lines[symbol.start]) == _indent(code[0]):
            place = "after" if is_after else "before"
            yield {"target": symbol.target, "place": place, "body": _body(hunk.lines)}


def _words(line: str) -> set[str]:
    return set(re.findall(r"[\w./@-]+", line))


def _imports(path: str, lines: Sequence[str], hunk: Hunk) -> list[str]:
    """The new lines, if each is a whole import, and each old one has only gained names."""
    new = [line for line in hunk.lines if line.strip()]
    for old in map(_words, lines[hunk.start : hunk.end]):
        if not any(old and old < _words(line) for line in new):
            return []
    if PurePosixPath(path).suffix == ".go" and all(map(_GO_IMPORT.fullmatch, new)):
        return [f"import {line.strip()}" for line in new]
    return [line.strip() for line in new] if all(map(_IMPORT.fullmatch, new)) else []
