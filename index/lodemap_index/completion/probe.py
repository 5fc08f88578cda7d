"""A copy of a buffer in which the place of the cursor is a site. Error recovery does the rest."""

import re
from functools import cached_property
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.spec import Language
from lodemap_index.model.cursor import MARK
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import TYPE, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.refactor.overlay import Overlay

_ENDS_ITS_LINE = re.compile(rb"[ \t]*(?:\n(?!\s*\{)|\Z)")
_MODIFIER = re.compile(rb"\b(?:public|protected|private|internal|static|final|readonly) +\Z")
_LONGEST_WORD = 200
_NEAR = 4000
"""Bytes before the cursor in which its statement is taken to start."""


class Word(NamedTuple):
    """The one at the cursor. `typed` is its part before that."""

    start: int
    end: int
    typed: str


def word_at(text: bytes, cursor: int, language: Language) -> Word:
    rules = language.edit_rules
    letter = rb"[\w\x80-\xff$]" if rules.name.fullmatch("$a") else rb"[\w\x80-\xff]"
    sigil = b"[%b]?" % re.escape(rules.sigils).encode() if rules.sigils else b""
    before = re.search(rb"%b%b*\Z" % (sigil, letter), text[max(0, cursor - _LONGEST_WORD) : cursor])
    after = re.match(b"%b*" % letter, text[cursor : cursor + _LONGEST_WORD])
    assert before and after
    return Word(cursor - len(before[0]), cursor + after.end(), before[0].decode(errors="ignore"))


class Probe:
    """Up to the word, its offsets are the buffer's."""

    def __init__(
        self,
        overlay: Overlay,
        path: str,
        word: Word,
        spelling: str | None = None,
        after: bytes = b"",
    ) -> None:
        """The word becomes the mark, unless it is given a spelling. `after` is put after it."""
        text, language = overlay.query.source(path).data, overlay.query.snapshot.language(path)
        assert language is not None
        self.path, self.word, self.language = path, word, language
        sigil = word.typed[:1] if word.typed[:1] in language.edit_rules.sigils else ""
        # In lower case, it might be read as a package's name, or as one that is not exported.
        is_upper = word.typed[:1].isupper() or text[: word.start].endswith(b".")
        is_upper = is_upper or not language.edit_rules.is_public(MARK)
        mark = sigil + (MARK[0].upper() if is_upper else MARK[0]) + MARK[1:]
        put = (mark if spelling is None else spelling).encode()
        self.text = b"".join([text[: word.start], put, after, text[word.end :]])
        self._growth = len(self.text) - len(text)
        self.query: Query = overlay.supposing({path: self.text})
        self.r, self.unit = self.query.resolver, self.query.unit(path)
        self.sites: list[Site] = [
            site
            for site in self.unit.facts.sites_at(word.start + len(put) - 1)
            if spelling is None and site.end == word.start + len(put)
        ]

    def in_buffer(self, path: str, offset: int) -> int:
        """Near enough, for an offset on the cursor's own line."""
        is_moved = path == self.path and offset > self.word.start
        return max(self.word.start, offset - self._growth) if is_moved else offset

    @property
    def before(self) -> bytes:
        return self.text[max(0, self.word.start - _NEAR) : self.word.start]

    @cached_property
    def scope(self) -> int:
        """That of the word or, where that is no name, of the last name before it."""
        unit, start = self.unit, self.word.start
        earlier = unit.facts.sites_between(max(0, start - _NEAR), start)
        for site in *self.sites, *reversed(earlier):
            if site.role != Role.DECLARE and isinstance(name := unit.exprs[site.node], Name):
                return name.scope
        return MODULE_SCOPE


def probe_at(overlay: Overlay, path: str, word: Word) -> Probe:
    """In Java, `cart.a` alone is no statement, or is the type of what starts the next line."""
    probe = Probe(overlay, path, word)
    is_last = _ENDS_ITS_LINE.match(overlay.query.source(path).data, word.end)
    if not is_last or probe.unit.facts.prose_around(word.start):
        return probe
    uses = [probe.unit.exprs[site.node] for site in probe.sites if site.role != Role.DECLARE]
    is_joined = any(getattr(use, "space", None) == TYPE for use in uses)
    lacks_type = not uses and _MODIFIER.search(probe.before[-20:])
    if probe.sites and not ((is_joined or lacks_type) and probe.language.overloads):
        return probe
    for after in b"();", b" a;":
        other = Probe(overlay, path, word, after=after)
        if any(site.role != Role.DECLARE for site in other.sites):
            return other
    return probe
