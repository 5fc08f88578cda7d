"""What may use a symbol without naming it: a decorator, an annotation or a library's base."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, FUNCTION_KINDS, Flag
from lodemap_index.model.regions import Span
from lodemap_index.navigation import places
from lodemap_index.resolve.ancestry import extended_by
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.library_bases import library_bases
from lodemap_index.resolve.values import Decl

_HEAD = re.compile(rb"(@|#!?\[|\[)\s*((?:derive\([^()]*\))|[\w.:\\$]+)")
_SPACE = re.compile(rb"\s*")
_TYPE = re.compile(rb"(?:[\w\s.?$\[\]]|<[^()]*>)*")
"""What stands between a parameter's annotation and its name."""
_MARKED_OVERRIDE = re.compile(rb"\boverride\s|@Override\b")
_ANY_MEMBER = "(any)"
"""Only a type whose members are not known may have it."""


class Registration(NamedTuple):
    by: Literal["annotation", "base", "test runner"]
    name: str = ""


def registrations(query: Query, decl: Decl) -> list[Registration]:
    if decl.unit.path not in query.snapshot.entries or decl.binding.kind == "module":
        return []
    if is_test(query, decl):
        return [Registration("test runner", "the test runner")]
    found = [Registration("annotation", name) for name in annotations_of(query, decl)]
    return found + [Registration("base", name) for name in _bases_that_know(query, decl)]


def listed(found: Iterable[Registration]) -> str:
    first = list(dict.fromkeys(found))[:3]
    names = [each.name for each in first if each.by != "base"]
    if bases := [each.name for each in first if each.by == "base"]:
        names.append(f"the library's type {' or '.join(bases)}")
    return " or ".join(names)


def plainly_overrides(query: Query, decl: Decl) -> bool:
    symbol, text = places.symbol_of(query, decl), query.snapshot.source(decl.unit.path).data
    if symbol is None or symbol.kind not in FUNCTION_KINDS:
        return False
    call = re.compile(
        rb"\b(?:super(?:\([^()]*\))?|base|parent)(?:\.|::)%b\b" % re.escape(symbol.name.encode())
    )
    is_marked = _MARKED_OVERRIDE.search(text, symbol.start, symbol.at)
    is_marked = is_marked or call.search(text, symbol.at, symbol.end)
    return bool(is_marked) or decl.unit.language.edit_rules.overrides_in_blocks


def annotations_of(query: Query, decl: Decl) -> list[str]:
    """Those that are not inert, with its owner's where they reach it."""
    names, owner = _own_annotations(query, decl), decl.owner
    if owner is not None and _is_reached_by_its_owners(decl):
        names += _own_annotations(query, owner)
    return list(dict.fromkeys(names))


def _is_reached_by_its_owners(decl: Decl) -> bool:
    binding, language = decl.binding, decl.unit.language
    if is_constructor(decl):
        return True
    if not language.mention_rules.reflects_declarations:
        return False
    if binding.kind == "parameter":
        return not binding.flags & Flag.RECEIVER
    is_static = language.semantics.static_types and binding.flags & Flag.STATIC
    is_declared = decl.is_member and not binding.flags & Flag.ATTACHED
    return is_declared and binding.kind in DATA_KINDS and not is_static


def _own_annotations(query: Query, decl: Decl) -> list[str]:
    if decl.unit.path not in query.snapshot.entries:
        return []
    text = query.snapshot.source(decl.unit.path).data
    inert, names = decl.unit.language.mention_rules.inert_annotations, []
    for start, end in reversed(list(_annotation_spans(query, decl, text))):
        if head := _HEAD.match(text, start, end):
            mark, name = head[1].decode(), " ".join(head[2].decode(errors="replace").split())
            if not (inert and inert.fullmatch(name)):
                names.append(f"{mark}{name}{'' if mark == '@' else ']'}")
    return names


def _annotation_spans(query: Query, decl: Decl, text: bytes) -> Iterator[Span]:
    """Those before a name, the nearest first. Some grammars leave them outside the declaration."""
    facts, symbol = decl.unit.facts, places.symbol_of(query, decl)
    first = symbol.start if symbol else decl.binding.at
    if symbol is None and decl.binding.kind != "parameter":
        return
    for start, end in facts.regions("annotation").before(decl.binding.at):
        at = end
        while at < first:
            at = _past(_SPACE if symbol else _TYPE, text, at, first)
            if (comment := facts.regions("comment").around(at)) is None:
                break
            at = comment[1]
        if at < first:
            return
        first = min(first, start)
        yield start, end


def _past(pattern: re.Pattern[bytes], text: bytes, start: int, end: int) -> int:
    return found.end() if (found := pattern.match(text, start, end)) else start


def is_test(query: Query, decl: Decl) -> bool:
    path, symbol = decl.unit.path, places.symbol_of(query, decl)
    rules = decl.unit.language.test_rules
    if symbol is None or not (is_test_file(path) or rules.has_inline_tests):
        return False
    text = query.snapshot.source(path).data
    start = min([symbol.start, *(span[0] for span in _annotation_spans(query, decl, text))])
    head = text[start : symbol.at].decode(errors="replace")
    if symbol.kind == "class" and rules.is_test_class:
        bases = text[symbol.name_end : symbol.signature[1]].decode(errors="replace")
        return rules.is_test_class(symbol.name, head, bases)
    return symbol.kind in ("function", "method") and rules.is_test(path, symbol, head)


def _bases_that_know(query: Query, decl: Decl) -> list[str]:
    binding, language, owner = decl.binding, decl.unit.language, decl.owner
    if binding.kind == "class":
        return bases_of(query, decl)
    if owner is None or not decl.is_member or binding.flags & (Flag.PRIVATE | Flag.ATTACHED):
        return []
    symbol, rules = places.symbol_of(query, decl), language.edit_rules
    if not language.semantics.static_types:
        # An interface only describes.
        return [] if owner.binding.kind == "interface" else bases_of(query, owner, binding.name)
    if binding.kind not in FUNCTION_KINDS or binding.flags & Flag.STATIC or symbol is None:
        return []
    if rules.overrides_in_blocks:
        return [base.written for base in library_bases(query.resolver, [owner], binding.name)]
    text = query.snapshot.source(decl.unit.path).data
    is_marked = _MARKED_OVERRIDE.search(text, symbol.start, symbol.at)
    if not is_marked and (rules.overrides_are_marked or _MARKED_OVERRIDE.search(text)):
        return []
    return bases_of(query, owner, binding.name, [decl])


def bases_of(
    query: Query, owner: Decl | None, member: str = _ANY_MEMBER, methods: Sequence[Decl] = ()
) -> list[str]:
    """The libraries' types that a class derives from, and that may know a member of it."""
    if owner is None or owner.binding.kind not in (*CLASS_KINDS, "extension"):
        return []
    found = library_bases(query.resolver, extended_by(query.resolver, owner), member, methods)
    return [base.written for base in found if base.written]
