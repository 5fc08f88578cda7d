"""What to offer at a cursor: members, names in scope, keyword arguments, modules and imports."""

import re
from itertools import chain
from typing import NamedTuple

from lodemap_index.completion.access import Access
from lodemap_index.completion.auto_imports import auto_imports
from lodemap_index.completion.candidates import (
    Candidate,
    Rank,
    Unimported,
    is_name,
    listing_of,
    matcher,
)
from lodemap_index.completion.probe import Probe, probe_at, word_at
from lodemap_index.completion.sources import AFTER_A_DOT, Sources
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.exprs import TYPE
from lodemap_index.navigation.file_names import spells_imports
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.values import Decl
from lodemap_index.resolve.visibility import follow

_MOST_SUGGESTIONS = 1000
_MOST_FOLLOWED = 30
"""Imports whose targets are read to tell their kind. With more, their spelling tells it."""
_AFTER_A_NUMBER = re.compile(rb"(?<![\w.\x80-\xff])\d[\d_]*\.\Z")


class Suggestion(NamedTuple):
    name: str
    kind: str
    suffix: str = ""
    declared: tuple[str, str, int] | None = None
    """The file, the name and the offset of its declaration, or of an import of it."""
    needs: Unimported | None = None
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
    if is_number or (only_members and not AFTER_A_DOT.search(before)):
        return Suggestions(cursor, [])
    probe, is_wanted = probe_at(overlay, path, word), matcher(word.typed)
    sources, access = Sources(overlay, probe, is_wanted), Access(probe)
    with_imports = with_imports and spells_imports(language)
    found: dict[tuple[str, str], Candidate] = {}
    for each in chain(sources.members(with_imports), () if only_members else sources.others()):
        key = each.name, each.suffix
        is_new = key not in found and is_wanted(each.name) and is_name(each.name)
        if is_new and (each.decl is None or access.allows(each.decl)):
            found[key] = each
    may_import = with_imports and sources.takes_imports and not only_members
    for each in auto_imports(probe) if may_import else ():
        if each.needs and (each.name, "") not in found:
            found.setdefault((each.name, each.needs.origin), each)
    chosen = sorted(
        found.values(), key=lambda each: _order(each, word.typed, sources.space == TYPE)
    )
    shown = chosen[:_MOST_SUGGESTIONS]
    unread = [c for c in shown if not c.kind and (not c.decl or c.decl.binding.kind == "alias")]
    follows = len([each for each in unread if not each.needs]) <= _MOST_FOLLOWED
    is_partial = may_import or len(chosen) > len(shown) or bool(probe.query.unsearched)
    return Suggestions(word.start, [_described(probe, c, follows) for c in shown], is_partial)


def _order(candidate: Candidate, typed: str, is_type: bool) -> tuple[int, Rank, int, str, str]:
    """What starts with the typed letters comes first, above all in their case; then the short."""
    name, rank = candidate[:2]
    is_private = name.startswith("_") and Rank.LOCAL < rank < Rank.HIDDEN
    if is_private or (rank == Rank.KEYWORD and is_type):
        rank = Rank.HIDDEN
    misfit = 0 if name.startswith(typed) else 1 if name.lower().startswith(typed.lower()) else 2
    return misfit, rank, len(name) if typed else 0, name.lower(), name


def _described(probe: Probe, candidate: Candidate, follows: bool) -> Suggestion:
    name, rank, decl, kind, suffix, needs = candidate
    if decl is None and not kind and follows and rank == Rank.STANDARD:
        decl = next(iter(probe.r.standard(probe.language, name, True).installed), None)
    target = decl
    if decl is not None and decl.binding.kind == "alias":
        hits = follow(probe.r, decl.unit, [decl.number]).hits if follows and not needs else ()
        target = hits[0].decl if hits else None
    declared = None
    if decl is not None and (path := decl.unit.path) != PRELUDE:
        declared = path, decl.binding.name, probe.in_buffer(path, decl.binding.at)
    return Suggestion(
        name, kind or _kind(name, target), suffix, declared, needs, rank == Rank.GUESS
    )


def _kind(name: str, decl: Decl | None) -> str:
    if decl is not None:
        return decl.binding.kind
    return "constant" if name.isupper() else "class" if name[0].isupper() else "variable"
