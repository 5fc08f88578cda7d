"""Search symbols by name: exact, prefix, substring, subsequence, `*` patterns, qualified."""

import fnmatch
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Symbol
from lodemap_index.model.outline import Outline

_EXACT, _ANY_CASE, _PREFIX, _WORD, _SUBSTRING, _SUBSEQUENCE = range(6)
_ENOUGH = 20
"""With this many closer matches, subsequences would only be noise."""

_MINOR = (
    dict.fromkeys(FUNCTION_KINDS, 1)
    | dict.fromkeys(DATA_KINDS, 2)
    | dict.fromkeys(("test", "constructor", "extension", "section", "rule"), 3)
)

Rank = tuple[int, bool, int, int, str, int]


def search_symbols(
    query: Query, text: str, paths: Sequence[str], kind: str | None
) -> list[tuple[str, Symbol]]:
    """Every match, the best first."""
    text = text.replace("::", ".")
    outlines = query.outlines(paths)
    qualifier, _, name = text.rpartition(".")
    # A test's title may have dots of its own.
    readings = [("", text), (qualifier.lower(), name or "*")] if qualifier else [("", name or text)]
    found: dict[tuple[str, int], tuple[Rank, Symbol]] = {}
    for matcher in _contiguous, _scattered:
        for owner, wanted in readings[-1 if matcher is _scattered else 0 :]:
            (may_match, matches), is_owned = matcher(wanted), _owner_test(query, owner)
            for path, outline in _holding(outlines, may_match, owner):
                is_test = is_test_file(path)
                for symbol, closeness in matches(outline):
                    if kind in (None, symbol.kind) and (not owner or is_owned(path, symbol)):
                        minor = _MINOR.get(symbol.kind, 0)
                        rank = (
                            closeness,
                            is_test,
                            minor,
                            len(symbol.name),
                            path,
                            symbol.at,
                        )
                        found.setdefault((path, symbol.at), (rank, symbol))
        if len(found) >= _ENOUGH or "*" in text:
            break
    return [(rank[4], symbol) for rank, symbol in sorted(found.values(), key=lambda pair: pair[0])]


def _piece(pattern: str) -> str:
    return max(pattern.split("*"), key=len)


def _holding(
    outlines: Mapping[str, Outline], may_match: Callable[[str], object], owner: str
) -> list[tuple[str, Outline]]:
    outer = _piece(owner.replace(".", "*"))
    return [
        (p, o)
        for p, o in outlines.items()
        if o.count and (outer in o.names or o.extended or outer in p.lower()) and may_match(o.names)
    ]


Matcher = tuple[Callable[[str], object], Callable[[Outline], Iterator[tuple[Symbol, int]]]]
"""A quick test of a file's names, and what finds its matches with their closeness."""


def _contiguous(wanted: str) -> Matcher:
    lower = wanted.lower()
    piece = _piece(lower)
    pattern = _glob(lower) if "*" in wanted else None

    def matches(outline: Outline) -> Iterator[tuple[Symbol, int]]:
        for symbol in outline.containing(piece):
            name = symbol.name.lower()
            if pattern is not None:
                if pattern.match(name):
                    yield symbol, _EXACT
            elif name == lower:
                yield symbol, _EXACT if symbol.name == wanted else _ANY_CASE
            elif (at := name.find(lower)) >= 0:
                starts_word = not name[at - 1].isalnum() or symbol.name[at : at + 1].isupper()
                yield symbol, _PREFIX if at == 0 else _WORD if starts_word else _SUBSTRING

    return (lambda names: piece in names), matches


def _scattered(wanted: str) -> Matcher:
    letters = [re.escape(letter) for letter in wanted.lower() if not letter.isspace()]
    pattern = re.compile(
        letters[0] + "".join(f"[^\n{each}]*+{each}" for each in letters[1:]) + ".*"
    )

    def matches(outline: Outline) -> Iterator[tuple[Symbol, int]]:
        names = outline.names
        for found in pattern.finditer(names):
            symbol = outline.symbols[names.count("\n", 0, found.start()) - 1]
            rest = iter(symbol.name)
            other_case = not wanted.islower() and not all(letter in rest for letter in wanted)
            yield symbol, _SUBSEQUENCE + (2 if names[found.start() - 1] != "\n" else 0) + other_case

    return pattern.search, matches


def _glob(pattern: str) -> re.Pattern[str]:
    return re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", pattern)))


def _owner_test(query: Query, owner: str) -> Callable[[str, Symbol], bool]:
    pattern = _glob(f"*.{owner}*")

    def is_owned(path: str, symbol: Symbol) -> bool:
        full = f".{query.snapshot.module_name(path)}.{query.outline(path).qualified(symbol)}"
        return bool(pattern.match(full.removesuffix(f".{symbol.name}").lower()))

    return is_owned
