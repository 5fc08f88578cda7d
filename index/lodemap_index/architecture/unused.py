"""Code that nothing seems to use, with the reason to doubt that."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from lodemap_index.architecture.graph import UseGraph, program_files
from lodemap_index.architecture.model import WIKI_MARK, SymbolNode, Unused
from lodemap_index.db.query import Query
from lodemap_index.files.text.words import needle, vocabulary
from lodemap_index.model.declarations import Flag, Symbol
from lodemap_index.navigation import relations
from lodemap_index.navigation.centrality import outermost
from lodemap_index.navigation.references import uses_of
from lodemap_index.navigation.relations import Node
from lodemap_index.navigation.unseen_callers import registered
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.detection import frameworks

_KINDS = ("function", "class", "struct", "interface", "enum", "method")
_CHEAP_TO_RESOLVE = 4
_CALLED_BY_THE_LANGUAGE = re.compile(r"__\w+__|main|Main|init|default|constructor|.*\W.*")
_TRANSLATIONS = (".po", ".pot", ".lock")


def unused(query: Query, graph: UseGraph, handlers: Collection[tuple[str, str]]) -> list[Unused]:
    """A name that few files hold is resolved. One that many hold is taken to be in use."""
    snapshot, code = query.snapshot, program_files(query)
    holders: Counter[bytes] = Counter()
    for path in code:
        holders.update(snapshot.entries[path].vocabulary.split())
    candidates = [
        (path, symbol)
        for path in query.each(graph.paths)
        for symbol in _candidates(query, graph, path, holders)
        if (path, query.outline(path).qualified(symbol)) not in handlers
        if not _is_used_by_another_name(query, Decl(query.unit(path), symbol.binding))
    ]
    named = _named_in_text(query, set(code), {needle(s.name).strip() for _, s in candidates})
    found = []
    for path, symbol in candidates:
        doubt = _doubt(query, path, symbol, named.get(needle(symbol.name).strip(), ""))
        spot = SymbolNode(path, symbol.line, query.outline(path).qualified(symbol), symbol.kind)
        found.append(Unused(spot, "uncertain" if doubt else "likely", doubt))
    return sorted(found, key=lambda u: (bool(u.doubt), not u.doubt.startswith("public")))


def _candidates(
    query: Query, graph: UseGraph, path: str, holders: Counter[bytes]
) -> Iterator[Symbol]:
    outline, facts = query.outline(path), query.unit(path).facts
    outer = {id(symbol) for symbol in outermost(query, path)}
    for number, symbol in enumerate(outline.symbols):
        if symbol.kind not in _KINDS or _CALLED_BY_THE_LANGUAGE.fullmatch(symbol.name):
            continue
        count, node = holders[needle(symbol.name).strip()], Node(path, number)
        if count <= 1:
            if len(list(facts.sites(symbol.name))) <= 1 and (
                id(symbol) in outer or symbol.kind == "method"
            ):
                yield symbol
        elif id(symbol) in outer and count <= _CHEAP_TO_RESOLVE and node not in graph.users:
            uses = uses_of(query, relations.decls_of(query, node))
            if not uses.certain and not uses.possible:
                yield symbol


def _is_used_by_another_name(query: Query, decl: Decl) -> bool:
    """As `getCity` is by `city`, in a template or in Kotlin. Counting words does not show that."""
    may_be = frameworks(Code(query)) or query.peers(decl.unit.language)
    return bool(may_be and uses_of(query, [decl]).certain)


def _named_in_text(query: Query, code: set[str], words: set[bytes]) -> dict[bytes, str]:
    """For each of some words, a template, document or setting that holds it."""
    found: dict[bytes, str] = {}
    others = [p for p in query.snapshot.ordered if p not in code and not p.endswith(_TRANSLATIONS)]
    for path in query.in_time(others if words else []):
        data = query.snapshot.source(path).data
        if not data.startswith(WIKI_MARK.encode()):
            for word in words.intersection(vocabulary(data).split()):
                found.setdefault(word, path)
    return found


def _is_in_a_string(name: bytes, text: bytes) -> bool:
    """The pattern is slow to compile and to try, so it comes last."""
    return (name + b'"' in text or name + b"'" in text) and bool(
        re.search(rb"""["'][\w.:/]*\b%b["']""" % re.escape(name), text)
    )


def _doubt(query: Query, path: str, symbol: Symbol, named_in: str) -> str:
    snapshot, unit = query.snapshot, query.unit(path)
    data = snapshot.source(path).data
    lead, owner = data[symbol.start : symbol.at], query.outline(path).parent(symbol)
    if named_in:
        return f"named in {named_in}"
    for other in snapshot.mentioning(symbol.name):
        if _is_in_a_string(symbol.name.encode(), snapshot.source(other).data):
            return f"named in a string in {other}"
    if said := registered(query, Decl(unit, symbol.binding)):
        return said
    if symbol.kind == "method" and (owner is None or unit.bindings[owner.binding].bases):
        return "a base class or a library may call it"
    if unit.bindings[symbol.binding].bases:
        return "a framework may find it by its base class"
    is_marked = unit.bindings[symbol.binding].flags & Flag.PRIVATE or b"private " in lead
    if not (
        is_marked or symbol.name.startswith(("_", "#")) or unit.language.is_private(symbol, lead)
    ):
        return "public, so other projects may use it"
    suffix = symbol.name.rpartition("_")[0]
    if suffix.strip("_") and re.search(rb"""["']%b_""" % re.escape(suffix.encode()), data):
        return "its name may be put together at run time"
    return ""
