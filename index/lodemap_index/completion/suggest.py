"""What to offer at a cursor: members, names in scope, keyword arguments, modules and imports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.completion import members, names
from lodemap_index.completion.access import Access
from lodemap_index.completion.arguments import keyword_arguments
from lodemap_index.completion.auto_imports import auto_imports, may_offer_imports
from lodemap_index.completion.candidates import Candidate, Rank, is_name, listing_of, matcher
from lodemap_index.completion.members import Wanted
from lodemap_index.completion.probe import Probe, word_at
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.exprs import ANY_SPACE, TYPE, Either, Module, Name
from lodemap_index.model.facts import Role
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.values import Decl
from lodemap_index.resolve.visibility import follow

_MOST_SUGGESTIONS = 1000
_MOST_FOLLOWED = 30
"""Imports whose targets are read to tell their kind. With more, their spelling tells it."""
_AFTER_A_DOT = re.compile(rb"(?<!\.)(\.|->|::)\s*\Z")
_AFTER_A_NUMBER = re.compile(rb"(?<![\w.\x80-\xff])\d[\d_]*\.\Z")
_STARTS_A_STATEMENT = re.compile(rb"(?:\A|[\n;{}])[ \t]*\Z")


class Suggestion(NamedTuple):
    name: str
    kind: str
    suffix: str = ""
    declared: tuple[str, str, int] | None = None
    """The file, the name and the offset of its declaration, or of an import of it."""
    source: str = ""
    origin: str = ""
    is_guess: bool = False


class Suggestions(NamedTuple):
    start: int
    """Where the text starts that one would replace."""
    found: list[Suggestion]
    is_partial: bool = False
    """Whether more letters may bring others."""


def suggest(
    overlay: Overlay, path: str, cursor: int, with_imports: bool, only_members: bool
) -> Suggestions:
    query = overlay.query
    text, language = query.source(path).data, query.snapshot.language(path)
    if language is None or not language.is_program:
        return Suggestions(cursor, [])
    listing = listing_of(query, language)
    if specifier := listing.specifier_before(text, cursor):
        written, start = specifier
        steps = filter(matcher(text[start:cursor].decode()), listing.steps(path, written))
        ordered = sorted(set(filter(None, steps)), key=lambda step: (step[0] == "_", step))
        return Suggestions(start, [Suggestion(step, "module") for step in ordered])
    word = word_at(text, cursor, language)
    before = text[max(0, word.start - 200) : word.start]
    is_number = word.typed[:1].isdigit() or _AFTER_A_NUMBER.search(before)
    if is_number or (only_members and not _AFTER_A_DOT.search(before)):
        return Suggestions(cursor, [])
    probe, is_wanted = Probe(overlay, path, word), matcher(word.typed)
    access, found, is_bare = Access(probe), dict[tuple[str, str], Candidate](), False
    for each in _candidates(probe, is_wanted):
        is_bare = is_bare or (each.rank in (Rank.KEYWORD, Rank.STANDARD) and each.decl is None)
        key = each.name, each.suffix
        if key not in found and is_wanted(each.name) and is_name(each.name):
            if each.decl is None or access.allows(each.decl):
                found[key] = each
    may_import = is_bare and with_imports and may_offer_imports(probe)
    for each in auto_imports(probe) if may_import else ():
        if (each.name, "") not in found:
            found.setdefault((each.name, each.origin), each)
    chosen = sorted(map(_ranked, found.values()), key=lambda c: (c.rank, c.name.lower(), c.name))
    shown = chosen[:_MOST_SUGGESTIONS]
    follows = sum(c.decl is None or c.decl.binding.kind == "alias" for c in shown) <= _MOST_FOLLOWED
    is_partial = may_import or len(chosen) > len(shown) or bool(probe.query.unsearched)
    return Suggestions(word.start, [_described(probe, c, follows) for c in shown], is_partial)


def _candidates(probe: Probe, is_wanted: Wanted) -> Iterator[Candidate]:
    unit, before = probe.unit, probe.before
    uses = [site for site in probe.sites if site.role != Role.DECLARE]
    if not uses and probe.prose_around(probe.word.start):
        return
    is_dotted, spaces = bool(_AFTER_A_DOT.search(before[-200:])), []
    for site in uses:
        for use in members.members_in(unit, site.node):
            found = members.members(probe, use, is_wanted)
            yield from _keys(probe, found) if site.role == Role.KEY else found
            if is_dotted and not members.is_known(probe, probe.r.value(unit, use.base)):
                yield from members.guesses(probe)
        expr = unit.exprs[site.node]
        expr = unit.exprs[expr.then] if isinstance(expr, Either) and expr.then >= 0 else expr
        if isinstance(expr, Name):
            spaces.append(expr.space)
        elif isinstance(expr, Module):
            yield from members.packages_beside(probe, expr)
    if not uses and is_dotted:
        yield from members.guesses(probe)
    elif not uses and _STARTS_A_STATEMENT.search(before):
        spaces.append(ANY_SPACE)  # It was read as a declaration, but may be anything yet.
    if not is_dotted or spaces:
        yield from keyword_arguments(probe)
    for space in spaces[:1]:
        yield from names.names_in_scope(probe, space, is_wanted)
        yield from names.keywords(probe) if space != TYPE else ()


def _keys(probe: Probe, found: Iterator[Candidate]) -> Iterator[Candidate]:
    """Those that a literal can set."""
    for each in found:
        kind = each.decl.binding.kind if each.decl else each.kind
        if each.rank != Rank.STANDARD and (
            kind == "field" or not probe.language.semantics.static_types
        ):
            yield each._replace(rank=Rank.ARGUMENT if each.rank == Rank.OWN else Rank.LOCAL)


def _ranked(candidate: Candidate) -> Candidate:
    is_hidden = candidate.name.startswith("_") and Rank.LOCAL < candidate.rank < Rank.HIDDEN
    return candidate._replace(rank=Rank.HIDDEN) if is_hidden else candidate


def _described(probe: Probe, candidate: Candidate, follows: bool) -> Suggestion:
    name, rank, decl, kind, suffix, source, origin = candidate
    if decl is None and not kind and follows and rank == Rank.STANDARD:
        decl = next(iter(probe.r.standard(probe.language, name, True).installed), None)
    target = decl
    if decl is not None and decl.binding.kind == "alias":
        hits = follow(probe.r, decl.unit, [decl.number]).hits if follows else ()
        target = hits[0].decl if hits else None
    declared = None
    if decl is not None and (path := decl.unit.path) != PRELUDE:
        declared = path, decl.binding.name, probe.in_buffer(path, decl.binding.at)
    return Suggestion(
        name, kind or _kind(name, target), suffix, declared, source, origin, rank == Rank.GUESS
    )


def _kind(name: str, decl: Decl | None) -> str:
    if decl is not None:
        return decl.binding.kind
    return "constant" if name.isupper() else "class" if name[0].isupper() else "variable"
