"""`Revision`: the workspace after some changes, each made on the outcome of those before it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.locations import PossibleUse
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.splices import Shift, Splice, applied, composed, line_start

Place = tuple[str, int]
Noted = tuple[int, PossibleUse]
"""A doubt, and the mark at which its place holds."""


@dataclass
class RevisedFile:
    origin: str
    """Its path before any change, or where it was created."""
    original: bytes
    text: bytes
    splices: list[Splice] = field(default_factory=list)
    """From the original to the text."""
    is_new: bool = False
    like: str = ""
    """For a new one, the file whose line endings it takes."""


class Carried(NamedTuple):
    """A stretch that is cut out of one file, and where each of its offsets turns up."""

    path: str
    start: int
    end: int
    to: Callable[[int], Place]


class _Stage(NamedTuple):
    shifts: Mapping[str, Shift]
    moves: Mapping[str, str]
    carried: Sequence[Carried] = ()


class Revision:
    """Paths and offsets are always those of the workspace as it now stands."""

    def __init__(self, overlay: Overlay) -> None:
        self.base = overlay
        self.files: dict[str, RevisedFile] = {}
        self.deleted: list[str] = []
        """By their paths before any change."""
        self._stages: list[_Stage] = []
        self._doubts: list[Noted] = []
        self._overlay: Overlay | None = overlay

    @property
    def overlay(self) -> Overlay:
        if self._overlay is None:
            changed = self.changed()
            moves = {f.origin: p for p, f in changed.items() if not f.is_new and p != f.origin}
            texts = {p: f.text for p, f in changed.items()}
            self._overlay = self.base.over(self.base.supposing(texts, self.deleted, moves))
        return self._overlay

    @property
    def query(self) -> Query:
        """It goes on answering for the texts of this moment. Each change makes another."""
        return self.overlay.query

    def changed(self) -> dict[str, RevisedFile]:
        return {p: f for p, f in self.files.items() if f.is_new or f.splices or p != f.origin}

    def text(self, path: str) -> bytes:
        return self.files[path].text if path in self.files else self.base.query.source(path).data

    def splice(
        self, splices: Mapping[str, Iterable[Splice]], carried: Sequence[Carried] = ()
    ) -> None:
        """A file's splices may come in any order, and twice, but do not overlap."""
        shifts = {}
        for path, given in splices.items():
            if ordered := sorted(dict.fromkeys(given), key=lambda each: each[:2]):
                file = self._file(path)
                text = applied(ordered, file.text)
                file.splices = (
                    composed(file.splices, ordered, text) if text != file.original else []
                )
                file.text, shifts[path] = text, Shift(ordered)
        if shifts:
            self._add(_Stage(shifts, {}, carried))

    def create(self, path: str, text: bytes, like: str = "") -> None:
        model = self.files.get(like)
        like = (model.like if model.is_new else model.origin) if model else like
        self.files[path] = RevisedFile(path, text, text, is_new=True, like=like)
        self._add(_Stage({}, {}))

    def delete(self, path: str) -> None:
        file = self.files.pop(path, None)
        if file is None or not file.is_new:
            self.deleted.append(file.origin if file else path)
        self._add(_Stage({}, {path: ""}))

    def move(self, paths: Mapping[str, str]) -> None:
        """Only the files' places change."""
        moving = {new: self._file(old) for old, new in paths.items()}
        self.files = {p: f for p, f in self.files.items() if p not in paths} | moving
        self._add(_Stage({}, paths))

    def doubt(self, path: str, start: int, end: int, why: str) -> None:
        """A place to check by hand. It is followed through the changes that come after."""
        self._doubts.append((self.mark(), PossibleUse(path, start, end, why)))

    def take_doubts(self) -> list[Noted]:
        """Those noted since the last call."""
        taken, self._doubts = self._doubts, []
        return taken

    def followed(self, doubts: Iterable[Noted]) -> list[PossibleUse]:
        """Where some doubts are now, with the first reason given for each line."""
        found: dict[Place, PossibleUse] = {}
        for mark, (path, start, end, why) in doubts:
            path, at = self.follow(path, start, mark)
            if path:
                line = path, line_start(self.text(path), at)
                found.setdefault(line, PossibleUse(path, at, at + end - start, why))
        return list(found.values())

    def mark(self) -> int:
        """Names this moment, for `follow`."""
        return len(self._stages)

    def follow(self, path: str, offset: int, since: int = 0) -> Place:
        """Where a place of an earlier moment is now. The path is empty if its file is deleted."""
        for shifts, moves, carried in self._stages[since:]:
            cut = next((c for c in carried if c.path == path and c.start <= offset < c.end), None)
            if cut is not None:
                path, offset = cut.to(offset)
            elif path in shifts:
                offset = shifts[path].landed(offset)
            path = moves.get(path, path)
        return path, offset

    def touched(self, since: int) -> Collection[str]:
        """The files that were spliced or moved since a mark, as they are now named."""
        found: dict[str, None] = {}
        for shifts, moves, _ in self._stages[since:]:
            found = {moves.get(path, path): None for path in (*found, *shifts, *moves)}
        return [path for path in found if path]

    def _file(self, path: str) -> RevisedFile:
        if path not in self.files:
            text = self.base.query.source(path).data
            self.files[path] = RevisedFile(path, text, text)
        return self.files[path]

    def _add(self, stage: _Stage) -> None:
        self._stages.append(stage)
        self._overlay = None
