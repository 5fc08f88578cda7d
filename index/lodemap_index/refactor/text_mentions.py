"""The places where a renamed name stands in the text, and the resolver has no site for it."""

import re
from collections.abc import Collection

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import NONE
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.possible_uses import Word
from lodemap_index.refactor.sites import Sites
from lodemap_index.resolve.values import Decl

_QUOTES = (b'"', b"'", b"`")
_PATH_BEFORE = re.compile(rb"[\"'`][\w.]*[.:]\Z")
_REACH = 200
_LARGEST_CONFIGURATION = 100_000
_CONFIGURATION = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".json", ".xml", ".properties")


def text_mentions(
    overlay: Overlay, sites: Sites, family: Collection[Decl], name: str
) -> dict[Word, str]:
    return _in_code(overlay, sites, family, name) | _configured(overlay.query, family, name)


def _in_code(
    overlay: Overlay, sites: Sites, family: Collection[Decl], name: str
) -> dict[Word, str]:
    """The name as a whole string, in code that yields no facts, or as a key that has no type."""
    query = overlay.query
    language = next(iter(family)).unit.language
    homes = sorted({decl.unit.path for decl in family})
    is_member = any(decl.is_member for decl in family)
    is_wide = is_member or any(
        decl.binding.symbol != NONE and (decl.owner is None or not decl.owner.binding.params)
        for decl in family
    )
    pattern = re.compile(rb"(?<![\w\x80-\xff])%b(?![\w$\x80-\xff])" % re.escape(name.encode()))
    found = {}
    for path in query.each(query.mentioning(name, language) if is_wide else homes):
        text = query.snapshot.source(path).data
        for match in pattern.finditer(text):
            word = Word(path, *match.span())
            if sites.at(path, word.start) or sites.at(path, word.start - 1):
                continue
            if is_wide and (why := _mention(overlay, text, word, is_member)):
                found[word] = why
            elif not is_wide and _is_beside(query, family, word):
                found.update({word: why} if (why := _mention(overlay, text, word, False)) else {})
    return found


def _mention(overlay: Overlay, text: bytes, word: Word, is_member: bool) -> str:
    """A member is looked up by its bare name, and anything else by a path that ends in it."""
    syntax = overlay.syntax(word.path, text)
    if syntax.is_name(word.start, word.end):
        return "not resolved"
    before = text[max(0, word.start - _REACH) : word.start]
    is_whole = before.endswith(_QUOTES) and text[word.end : word.end + 1] in _QUOTES
    is_path = _PATH_BEFORE.search(before) and text[word.end : word.end + 1] in (*_QUOTES, b".")
    string = syntax.string_around(word.start) if is_path or (is_whole and is_member) else None
    is_short = string is not None and string.end_byte - string.start_byte < _REACH
    return "in a string" if is_short else ""


def _is_beside(query: Query, family: Collection[Decl], word: Word) -> bool:
    """Whether a word is in the symbol that a local belongs to."""
    outline = query.outline(word.path)
    holders = [outline.around(d.binding.at) for d in family if d.unit.path == word.path]
    return any(holder and holder.start <= word.start < holder.end for holder in holders)


def _configured(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """As in an entry point, `shop.cli:main`."""
    snapshot, found = query.snapshot, {}
    holders = {
        decl.owner.binding.name
        if decl.is_member and decl.owner
        else snapshot.module_name(decl.unit.path).rpartition(".")[2]
        for decl in family
        if decl.binding.symbol != NONE
    }
    heads = "|".join(sorted(re.escape(holder) for holder in holders if holder))
    pattern = re.compile(rf"\b(?:{heads})(?:\.|::?)({re.escape(name)})\b".encode())
    for path, entry in snapshot.entries.items() if heads else ():
        if path.endswith(_CONFIGURATION) and entry.size < _LARGEST_CONFIGURATION:
            text = snapshot.source(path).data
            for match in pattern.finditer(text) if name.encode() in text else ():
                found[Word(path, *match.span(1))] = "in a configuration file"
    return found
