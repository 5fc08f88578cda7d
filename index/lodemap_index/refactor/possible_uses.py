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

_OVERRIDE = re.compile(rb"\boverride\s|@Override\b")
_AMBIENT = re.compile(rb"declare\s+(?:global\b|module\s*[\"'])")


class Word(NamedTuple):
    path: str
    start: int
    end: int


class PossibleUse(NamedTuple):
    path: str
    start: int
    end: int
    why: str


def lookalikes(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """The members of the same name that another type or literal declares, and that may stand in."""
    if not any(decl.is_member for decl in family):
        return {}
    found, shapes = {}, _Shapes(query, family)
    for path in query.each(query.mentioning(name, next(iter(family)).unit.language)):
        unit = query.unit(path)
        for site in unit.facts.sites(name):
            if site.role != Role.DECLARE:
                continue
            word, decl = Word(path, site.start, site.end), Decl(unit, site.node)
            if _is_untyped_key(query, decl):
                found[word] = "a key of an untyped literal"
            elif shapes.resembles(decl):
                found[word] = "in a type of the same shape"
    return found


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
