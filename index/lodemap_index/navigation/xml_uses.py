"""Types that XML names as an element's value, as Salesforce sidecars and Java descriptors do."""

import re
from collections.abc import Callable, Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.facts import Role
from lodemap_index.resolve.family import twins
from lodemap_index.resolve.uses import Use, Uses
from lodemap_index.resolve.values import Decl

_VALUE = re.compile(
    rb"<!--.*?(?:-->|\Z)|>\s*(?:<!\[CDATA\[)?([\w.$\\]+)(?:\]\]>)?\s*(?=</)", re.DOTALL
)
_SEPARATOR = re.compile(r"[$\\]")


def values(text: bytes) -> Iterator[tuple[str, int, int]]:
    """Each value as a dotted name, with the place of its last part."""
    for found in _VALUE.finditer(text):
        if found[1]:
            name = _SEPARATOR.sub(".", found[1].decode())
            yield name, found.end(1) - len(name.rpartition(".")[2]), found.end(1)


def _folding(decl: Decl) -> Callable[[str], str]:
    return str.lower if decl.unit.language.ignores_case else str


def types_named(query: Query, name: str) -> list[list[Decl]]:
    """The declarations of each type that a value may mean."""
    last, things = name.rpartition(".")[2], {}
    for path in query.each(
        sorted({*query.snapshot.mentioning(last), *query.snapshot.mentioning(last.lower())})
    ):
        outline, module = query.outline(path), query.snapshot.module_name(path)
        for symbol in outline.containing(last.lower()):
            decl = Decl(query.unit(path), symbol.binding)
            fold = _folding(decl)
            fits = fold(f".{module}.{outline.qualified(symbol)}").endswith(fold(f".{name}"))
            if fits and decl.binding.kind in CLASS_KINDS:
                whole = twins(query.resolver, decl)
                things[whole[0]] = whole
    return list(things.values())


def add_uses(query: Query, thing: list[Decl], found: Uses) -> None:
    """A value that fits several types is only a possible use of each."""
    decl = thing[0]
    if decl.binding.kind not in CLASS_KINDS or decl.binding.symbol < 0:
        return
    fold = _folding(decl)
    own = fold(query.outline(decl.unit.path).symbols[decl.binding.symbol].name)
    for path in query.in_time(query.snapshot.xml_files):
        text = query.snapshot.source(path).data
        for name, start, end in values(text) if own.lower().encode() in text.lower() else ():
            meant = types_named(query, name) if fold(name.rpartition(".")[2]) == own else []
            if any(decl in each for each in meant):
                (found.possible if meant[1:] else found.certain).append(
                    Use(path, start, end, Role.WIRING)
                )
    found.certain.sort()
    found.possible.sort()
