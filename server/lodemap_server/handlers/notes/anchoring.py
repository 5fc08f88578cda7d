"""Tie a note to code: to the targets that are given, and to the names in its text."""

import re
from collections.abc import Iterator, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import paths, targets
from lodemap_index.api.targets import FoundSymbol
from lodemap_index.api.types import CLASS_KINDS, FUNCTION_KINDS, printable
from lodemap_index.api.workspace import Query
from lodemap_memory.model import Anchor
from lodemap_server.handlers.notes.code_digests import (
    CLUE,
    DigestCache,
    FileDigests,
    covered,
    digest_of,
    short,
)
from lodemap_server.handlers.notes.likeness import LikenessSearch
from lodemap_server.handlers.notes.unsaved_code import UnsavedCode

_MOST_FOUND = 5
_MOST_MENTIONS = 30
_MOST_HOLDERS = 300
_MOST_LOOKALIKES = 50
_MENTION = re.compile(r"[\w$./#-]*[\w$](?:(?:::|->)[\w$]+)*(?::\d+(?:-\d+)?)?(?:\(\))?")
_LOOKS_LIKE_CODE = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_|\w[./#:>]+\w|\(\)$")


class Anchoring:
    def __init__(self, query: Query, prefix: str, unsaved: UnsavedCode) -> None:
        self._query, self._prefix, self._unsaved = query, prefix, unsaved
        self._files = DigestCache(query)

    def of_note(self, text: str, given: Sequence[str], is_digest: bool) -> list[Anchor]:
        """Raises Refusal for a given target that is unknown or ambiguous."""
        anchors = [self.given(target, is_digest) for target in given]
        found = self._mentioned(text, is_digest) if not anchors else []
        if is_digest and not anchors and not found:
            anchors = [self._folder("", is_digest)]
        return list({anchor.target: anchor for anchor in anchors + found}.values())

    def given(self, target: str, is_digest: bool) -> Anchor:
        query = self._query
        match place := targets.parse(query, target):
            case targets.Whole(path):
                is_file = path in query.snapshot.entries
                return self.at(path, "") if is_file else self._folder(path, is_digest)
            case targets.Named():
                found = self._distinct(targets.by_name(query, place))
                if len(found) > 1:
                    listed = ", ".join(f"{printable(p)}#{name}" for p, name in found[:8])
                    raise Refusal(
                        f"the anchor {quoted(target)} fits {len(found)} symbols; give one: {listed}"
                    )
                return self.at(*found[0])
            case targets.Point(path, offset):
                first = last = query.source(path).line_of(offset)
            case targets.Lines(path, first):
                last = place.last or first
        return self._around(path, first, last)

    def at(self, path: str, name: str) -> Anchor:
        file = self._files[path]
        anchor = Anchor(form="symbol" if name else "file", path=self._prefix + path, name=name)
        anchor.exact, anchor.imprint = file.exact(name), file.imprint(name)
        anchor.clues = file.clues(name)
        anchor.line = file.lines(name)[0] if name else 0
        anchor.on_disk = self._unsaved.on_disk(path, name)
        if name:
            anchor.likeness = LikenessSearch(self._files, self._prefix).of(anchor, path, name)
        return self._with_lookalikes(anchor, path)

    def _with_lookalikes(self, anchor: Anchor, path: str) -> Anchor:
        """A copy that is there already must not pass for this code once it is deleted."""
        files, name = self._files, anchor.name
        if name:
            others = files.with_clues(anchor) or files.declaring(short(name), path, _MOST_HOLDERS)
            text = files[path].text(name)
            others = [other for other in others if _may_hold_copy(files[other], anchor, text)]
            alike = files.same_code(anchor, list(dict.fromkeys([path, *others])))
        else:
            alike = [(other, "") for other in files.with_content(anchor.exact)]
        alike = [place for place in alike if place != (path, name)][:_MOST_LOOKALIKES]
        anchor.lookalikes = [(self._prefix + other, named) for other, named in alike]
        return anchor

    def _lines(self, path: str, first: int, last: int) -> Anchor:
        file = self._files[path]
        imprint, size = file.imprint_of_lines(first, last)
        if not size:
            return self._mention_of(path)
        starts = [start for start, _ in file.lines_with(imprint, size)]
        line = next(start for start in starts if start >= first)
        anchor = Anchor(form="lines", path=self._prefix + path, line=line, exact=file.exact(""))
        anchor.imprint, anchor.size, anchor.copies = imprint, size, len(starts) - 1
        anchor.on_disk = self._unsaved.on_disk(path, "")
        return self._with_lookalikes(anchor, path)

    def _mention_of(self, path: str) -> Anchor:
        anchor = self.at(path, "")
        anchor.found = True
        return anchor

    def renewed(self, old: Anchor, path: str, name: str, lines: tuple[int, int] | None) -> Anchor:
        """The same anchor on the code as it is now. Lines that are lost give way to their file."""
        if old.form == "folder":
            return self._folder(path, bool(old.exact or old.files))
        if old.form == "lines":
            return self._lines(path, *lines) if lines else self.at(path, "")
        if path not in self._query.snapshot.entries:
            return self._folder(path, False)  # It was typed with no slash at its end.
        anchor = self.at(path, name)
        anchor.found = old.found and bool(old.imprint or not name)
        return anchor

    def _around(self, path: str, first: int, last: int) -> Anchor:
        query = self._query
        outline = query.outline(path)
        symbol = next(iter(targets.on_line(query, path, first)), None)
        while symbol and (symbol.end_line < last or (symbol.attached and symbol.kind == "field")):
            symbol = outline.around(symbol.at) if symbol.kind == "field" else None
            if symbol and symbol.kind == "field":
                symbol = outline.parent(symbol)
        if symbol is not None:
            return self.at(path, outline.qualified(symbol))
        return self._lines(path, first, last)

    def _folder(self, path: str, is_digest: bool) -> Anchor:
        anchor = Anchor(form="folder", path=(self._prefix + path).rstrip("/"))
        if is_digest:
            anchor.files = covered(self._query.snapshot, path)
            anchor.exact = digest_of(anchor.files)
        return anchor

    def _distinct(self, found: list[FoundSymbol]) -> list[tuple[str, str]]:
        query = self._query
        places = [
            (f.path, query.outline(f.path).qualified(f.symbol) if f.symbol else "") for f in found
        ]
        if len(set(places)) > 1 and len(targets.things_of(query, found)) == 1:
            sizes = [f.symbol.end - f.symbol.start if f.symbol else 0 for f in found]
            return [places[sizes.index(max(sizes))]]  # The definition, rather than its prototype.
        return list(dict.fromkeys(places))

    def _mentioned(self, text: str, is_digest: bool) -> list[Anchor]:
        if not self._query.snapshot.entries:
            return []
        mentions = list(dict.fromkeys(_mentions(text)))[:_MOST_MENTIONS]
        files = [p for m, _ in mentions if (p := self._path(m)) in self._query.snapshot.entries]
        anchors = []
        for mention, is_plain in mentions:
            if (anchor := self._meant(mention, is_plain, files, is_digest)) is not None:
                anchor.found = True
                anchors.append(anchor)
        if is_digest:
            return [anchor for anchor in anchors if anchor.form == "folder"][:_MOST_FOUND]
        with_symbols = {anchor.path for anchor in anchors if anchor.name}
        return [a for a in anchors if a.name or a.path not in with_symbols][:_MOST_FOUND]

    def _path(self, mention: str) -> str | None:
        if not re.search(r"[./]", mention):
            return None
        if (path := paths.existing(self._query, mention)) or "/" in mention:
            return path
        named = [p for p in self._query.snapshot.entries if p.endswith(f"/{mention}")]
        return named[0] if len(named) == 1 else None

    def _meant(
        self, mention: str, is_plain: bool, files: list[str | None], is_digest: bool
    ) -> Anchor | None:
        """Only what is beyond doubt: a wrong anchor would make a true note stale."""
        query = self._query
        if path := self._path(mention):
            return self.given(path, is_digest)
        if re.search(r"/|\.\w+[#:]\w", mention):
            try:
                has_file = self._path(re.split("[#:]", mention)[0])
                return self.given(mention, is_digest) if has_file else None
            except Refusal:
                return None
        last = re.split(r"\W+", mention.removesuffix("()"))[-1]
        if is_digest or len(query.snapshot.mentioning(last)) > _MOST_HOLDERS:
            return None
        kinds = {*CLASS_KINDS, "struct"} if is_plain else None
        found = [
            each
            for each in targets.fitting(query, mention)
            if each.symbol and each.symbol.kind not in ("section", "rule", "test")
            if kinds is None or each.symbol.kind in kinds
            if not mention.endswith("()") or each.symbol.kind in {*FUNCTION_KINDS, *CLASS_KINDS}
        ]
        distinct = self._distinct([each for each in found if each.path in files] or found)
        return self.at(*distinct[0]) if len(distinct) == 1 else None


def _may_hold_copy(file: FileDigests, anchor: Anchor, text: bytes) -> bool:
    """A glance at its symbols, which spares most files the making of imprints."""
    words = [clue.encode() for clue in anchor.clues] or CLUE.findall(text)
    return any(
        len(text) / 2 <= len(other) <= 2 * len(text) and all(word in other for word in words)
        for other in map(file.text, file.symbols)
    )


def _mentions(text: str) -> Iterator[tuple[str, bool]]:
    """What may name code, and whether only its capital suggests so."""
    for position, piece in enumerate(text.split("`")):
        for found in _MENTION.finditer(piece):
            word, is_called = found[0][:200], piece.startswith("(", found.end())
            is_quoted = position % 2 and (is_called or piece.strip() == word)
            if is_quoted or _LOOKS_LIKE_CODE.search(word):
                yield word, False
            elif piece.startswith("/", found.end()):
                yield f"{word}/", False
            elif (
                word.istitle() and len(word) > 2 and piece[: found.start()].rstrip()[-1:].isalnum()
            ):
                yield word, True
