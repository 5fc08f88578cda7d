"""Find the symbols that an edit's target names. An ambiguous target is refused."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Flag, Symbol
from lodemap_index.model.locations import Declaration, printable
from lodemap_index.navigation import names, places, targets
from lodemap_index.navigation.names import FoundSymbol

_MOST_CANDIDATES = 20
_WORD = re.compile(r"\w+")
_ORDINAL = re.compile(r"@[0-9]+\Z")


class EditTarget(NamedTuple):
    """A symbol, or the signatures or accessors of one that `read` gives as one passage."""

    path: str
    symbols: Sequence[Symbol]

    @property
    def start(self) -> int:
        return self.symbols[0].start

    @property
    def end(self) -> int:
        return max(symbol.end for symbol in self.symbols)


def edit_target_of(query: Query, text: str) -> EditTarget:
    found = declared(query, text)
    path, symbols = found[0].path, [each.symbol for each in found if each.symbol]
    if found[1:] and not (len(names.things_of(query, found)) == 1 and _is_run(query, found)):
        raise ambiguous(query, text, found)
    check_is_named(query, text, found[0], steps=2)
    return EditTarget(path, symbols)


def check_is_named(query: Query, text: str, found: FoundSymbol, steps: int) -> None:
    """A name also leads to what is inherited or aliased under it, which others use too."""
    target = targets.parse(query, text)
    if isinstance(target, targets.Named) and found.symbol is not None:
        own = query.outline(found.path).qualified(found.symbol)
        given, real = (_WORD.findall(_ORDINAL.sub("", n).lower())[::-1] for n in (target.name, own))
        if any(a != b for a, b in zip(given[:steps], real, strict=False)):
            raise Refusal(
                f"{quoted(text)} is not declared there, but stands for"
                f" {names.label(query, found.path, found.symbol)}; target that, if it is meant"
            )


def declared(query: Query, text: str) -> list[FoundSymbol]:
    """The symbols that a name fits, or that are declared at a place; at least one."""
    match target := targets.parse(query, text):
        case targets.Named():
            found = names.by_name(query, target)
            check_is_complete(query)
        case targets.Whole(path):
            found = [FoundSymbol(path, None)]
        case targets.Lines(path, first, last):
            found = [FoundSymbol(path, symbol) for symbol in _on_lines(query, path, first, last)]
        case targets.Point(path, offset):
            symbols = query.outline(path).symbols
            found = [FoundSymbol(path, s) for s in symbols if s.at <= offset <= s.name_end]
    if not found:
        assert not isinstance(target, targets.Named | targets.Whole)
        raise _undeclared(query, text, target)
    if any(each.symbol is None for each in found):
        raise Refusal(
            f"{quoted(text)} is a file or a folder; name a symbol in it as path#Name,"
            " which `outline` lists, or give `old` and `new`"
        )
    return found


def check_is_complete(query: Query) -> None:
    if query.unsearched or query.snapshot.unread:
        raise Refusal("nothing is changed on a partial search; ask again when indexing is done")


def ambiguous(query: Query, text: str, found: Sequence[FoundSymbol], why: str = "") -> Refusal:
    options = [places.of_symbol(query, path, symbol) for path, symbol in found if symbol]
    rows = [_candidate(each, options) for each in options[:_MOST_CANDIDATES]]
    shown = (f"{len(rows)} of " if len(rows) < len(options) else "") + f"{len(options)} candidates"
    head = f"{quoted(text)} is ambiguous{why}: {shown}; ask again with one of them"
    return Refusal("\n".join([head, *rows]))


def _candidate(one: Declaration, options: Sequence[Declaration]) -> str:
    shares_line = sum((o.path, o.line) == (one.path, one.line) for o in options) > 1
    column = f":{one.column}" if shares_line else ""
    return f"{printable(one.path)}:{one.line}{column} {one.name}: {one.signature}"


def _on_lines(query: Query, path: str, first: int, last: int | None) -> list[Symbol]:
    """Answers print a symbol's lines from its name or from its decorators."""
    outline, source = query.outline(path), query.source(path)
    found = [s for s in outline.symbols if first in (s.line, source.line_of(s.start))]
    if last is not None:
        whole = [symbol for symbol in found if symbol.end_line == last]
        found = whole or [s for symbol in found[:1] for s in _run_until(query, path, symbol, last)]
    return [s for s in found if not any(_holds(other, s) for other in found)]


def _holds(outer: Symbol, inner: Symbol) -> bool:
    extents = (outer.start, outer.end), (inner.start, inner.end)
    return extents[0] != extents[1] and outer.start <= inner.start and inner.end <= outer.end


def _run_until(query: Query, path: str, first: Symbol, last: int) -> list[Symbol]:
    run = [
        symbol
        for symbol in query.outline(path).named(first.name)
        if symbol.parent == first.parent and first.start <= symbol.start and symbol.end_line <= last
    ]
    return run if run and run[-1].end_line == last else []


def _is_run(query: Query, found: Sequence[FoundSymbol]) -> bool:
    path, symbols = found[0].path, [each.symbol for each in found if each.symbol]
    if any(each.path != path for each in found):
        return False
    source = query.source(path)
    return not any(source.data[a.end : b.start].strip(b" \t\n;,") for a, b in pairwise(symbols))


def is_one_function(query: Query, anchor: EditTarget) -> bool:
    """Whether a run is signatures or accessors, and not one name declared again."""
    bindings = query.unit(anchor.path).bindings
    return any(bindings[s.binding].flags & (Flag.OVERLOAD | Flag.SETTER) for s in anchor.symbols)


def _undeclared(query: Query, text: str, target: targets.Lines | targets.Point) -> Refusal:
    path = target.path
    if isinstance(target, targets.Point):
        line, problem = query.source(path).line_of(target.offset), "no symbol is declared at"
    else:
        line = target.first
        problem = "no symbol spans exactly" if target.last else "no symbol is declared on"
    near = [
        f"{names.label(query, path, symbol)} is at lines {symbol.line}-{symbol.end_line}"
        for symbol in names.on_line(query, path, line)[:1]
    ]
    advice = f"{near[0]}, if that is meant" if near else "`outline` lists the file's symbols"
    return Refusal(f"{problem} {quoted(text)}; {advice}")
