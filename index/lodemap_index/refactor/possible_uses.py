"""Find the places that a rename may break, although they do not resolve to its symbol."""

import re
from collections.abc import Collection
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.navigation import places
from lodemap_index.navigation.references import alike, uses_of
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.sites import Sites
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.values import Decl, Instance

_QUOTES = (b'"', b"'", b"`")
_PATH_BEFORE = re.compile(rb"[\"'`][\w.]*[.:]\Z")
_OVERRIDE = re.compile(rb"\boverride\s|@Override\b")
_AMBIENT = re.compile(rb"declare\s+(?:global\b|module\s*[\"'])")
_REACH = 200
_LARGEST_CONFIGURATION = 100_000
_CONFIGURATION = (".toml", ".cfg", ".ini", ".yaml", ".yml", ".json", ".xml", ".properties")


class Word(NamedTuple):
    path: str
    start: int
    end: int


class PossibleUse(NamedTuple):
    path: str
    start: int
    end: int
    why: str


def unresolved_mentions(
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
    found, shapes = {}, _Shapes(query, family)
    for path in query.each(query.mentioning(name, language) if is_wide else homes):
        text = query.snapshot.source(path).data
        for match in pattern.finditer(text):
            word = Word(path, *match.span())
            if here := sites.at(path, word.start) or sites.at(path, word.start - 1):
                declared = [Decl(query.unit(path), s.node) for s in here if s.role == Role.DECLARE]
                if is_member and any(_is_untyped_key(query, decl) for decl in declared):
                    found[word] = "a key of an untyped literal"
                elif any(map(shapes.resembles, declared)):
                    found[word] = "in a type of the same shape"
            elif is_wide and (why := _mention(overlay, text, word, is_member)):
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


def _is_untyped_key(query: Query, decl: Decl) -> bool:
    """Such a literal may later be passed as anything that has its keys."""
    owner, binding = decl.owner, decl.binding
    if owner is None or owner.binding.kind != "object" or not decl.is_member:
        return False
    return (
        binding.implements == NONE or not query.resolver.resolve(decl.unit, binding.implements).hits
    )


class _Shapes:
    """The types whose members are renamed, and whether another may stand in for one unsaid."""

    def __init__(self, query: Query, family: Collection[Decl]) -> None:
        self._query, self._family = query, family
        self._owners = {decl.owner for decl in family if decl.is_member and decl.owner}
        self._shapes = [owner for owner in self._owners if _is_shape(query, owner)]

    def resembles(self, other: Decl) -> bool:
        query, owner = self._query, other.owner
        if owner is None or not other.is_member or other in self._family:
            return False
        if any(owner != shape and _has_members(query, owner, shape) for shape in self._shapes):
            return True
        return _is_shape(query, owner) and any(
            ours != owner and _has_members(query, ours, owner) for ours in self._owners
        )


def _is_shape(query: Query, decl: Decl) -> bool:
    """Whether any type satisfies it by having its members."""
    path, symbol = decl.unit.path, places.symbol_of(query, decl)
    mark, text = edit_rules_of(query, path).structural_type, query.snapshot.source(path).data
    is_marked = mark and symbol and mark.search(text, *symbol.signature)
    return bool(is_marked or (mark and decl.binding.kind == "object"))


def _has_members(query: Query, candidate: Decl, shape: Decl) -> bool:
    unit, text = shape.unit, query.snapshot.source(shape.unit.path).data
    names = unit.scopes[shape.binding.members].names if shape.binding.members != NONE else {}
    return all(
        text.startswith(b"?", unit.bindings[numbers[0]].end)
        or query.resolver.member((Instance(candidate),), name).hits
        for name, numbers in names.items()
    )


def configured(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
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


def functions_taking(decls: Collection[Decl]) -> list[Decl]:
    """The functions of those declarations that are parameters, and can be given by name."""
    owners = [
        decl.owner
        for decl in decls
        if decl.binding.kind == "parameter" and decl.unit.language.keyword_arguments
    ]
    return [owner for owner in dict.fromkeys(owners) if owner and owner.binding.name]


def passed_keywords(
    query: Query, sites: Sites, family: Collection[Decl], name: str
) -> dict[Word, str]:
    """Near a use of a parameter's function, as in `partial(f, x=1)` or `f(**{"x": 1})`."""
    spelled = re.escape(name.encode())
    pattern = re.compile(rb"[(,{]\s*(?:(%b)=(?!=)|[\"'](%b)[\"']:)" % (spelled, spelled))
    found = {}
    for use in [
        use for each in alike(functions_taking(family)) for use in uses_of(query, each).certain
    ]:
        text, holder = query.source(use.path).data, query.outline(use.path).around(use.start)
        start, end = (holder.start, holder.end) if holder else (0, len(text))
        if use.role == Role.READ or (use.role == Role.CALL and b"**" in text[use.start : end]):
            for match in pattern.finditer(text, start, end):
                word = Word(use.path, *match.span(1 if match[1] else 2))
                if not any(sites.decls(word.path, s) for s in sites.at(word.path, word.start)):
                    found[word] = "may be passed on as a keyword"
    return found


def augmentations(overlay: Overlay, family: Collection[Decl]) -> list[PossibleUse]:
    """In `declare global` or `declare module "x"`, a type merges with any other of its name."""
    found = []
    for decl in family:
        path, binding = decl.unit.path, decl.binding
        text = overlay.query.snapshot.source(path).data
        if binding.kind in ("interface", "namespace") and _AMBIENT.search(text, 0, binding.at):
            starts = overlay.syntax(path, text).starts_around(binding.at)
            if any(_AMBIENT.match(text, start) for start in starts):
                found.append(
                    PossibleUse(path, binding.at, binding.end, "may add to a library's type")
                )
    return found


def inherited_doubts(query: Query, family: Collection[Decl], name: str) -> list[PossibleUse]:
    """The declarations that a library may know by their name."""
    members = [d for d in family if d.is_member and not d.binding.flags & Flag.ATTACHED]
    if members and all(_says_it_overrides(query, decl) for decl in members):
        raise Refusal(
            f"{quoted(name)} overrides a member that is declared outside the workspace,"
            " so it has to keep its name"
        )
    return [
        PossibleUse(decl.unit.path, decl.binding.at, decl.binding.end, why)
        for decl in members
        if (why := _reason(query, decl, name, members))
    ]


def _says_it_overrides(query: Query, decl: Decl) -> bool:
    symbol, owner = places.symbol_of(query, decl), decl.owner
    if symbol is None or owner is None:
        return False
    if edit_rules_of(query, decl.unit.path).overrides_in_blocks:
        return owner.binding.kind == "extension" and bool(owner.binding.bases)
    return bool(_OVERRIDE.search(query.source(decl.unit.path).data, symbol.start, symbol.at))


def _reason(query: Query, decl: Decl, name: str, family: Collection[Decl]) -> str:
    r, owner, language = query.resolver, decl.owner, decl.unit.language
    rules = edit_rules_of(query, decl.unit.path)
    if owner is None or (language.semantics.static_types and decl.binding.kind in DATA_KINDS):
        return ""
    if rules.implicit_members and rules.implicit_members.fullmatch(name):
        return "the language or its library may call it by this name"
    if decl.binding.flags & Flag.PRIVATE or rules.overrides_are_marked:
        return ""
    lines = [ancestry(r, whole) for whole in dict.fromkeys([owner, *extended_by(r, owner)])]
    is_open = any(above.external or above.unknown for above in lines)
    if not language.structural:
        return "may override a member of a library's type" if is_open else ""
    if owner.binding.kind != "interface" or not rules.is_public(name):
        return ""
    is_abstract = all(d.owner and d.owner.binding.kind == "interface" for d in family)
    return "a library's type may implement it" if is_open or is_abstract else ""
