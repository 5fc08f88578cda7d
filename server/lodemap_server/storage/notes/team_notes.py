"""Team notes: Markdown files in the repository. What we learn of them stays in our own store."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import islice, takewhile

from msgspec.structs import replace

from lodemap_index.api.types import printable
from lodemap_index.api.workspace import Snapshot
from lodemap_memory.errors import Rejected
from lodemap_memory.model import Anchor, Note
from lodemap_server.api.notes import TEAM_FOLDER

_MOST_FILES = 2000
_LINES = re.compile(r"(?::|#L)[0-9][-:,L0-9]*$")


def id_of(path: str) -> str:
    """From the file's name alone, so that a file cannot pose as one of the user's notes."""
    return "s" + hashlib.sha256(path.encode()).hexdigest()[:7]


class Team:
    """The files of one snapshot."""

    def __init__(self, snapshot: Snapshot | None, files: dict[str, bytes]) -> None:
        self.files = files
        self.problems: list[str] = []
        self.parsed: list[Note] = []
        for path in files:
            assert snapshot is not None
            try:
                note, doubts = _note(snapshot, path)
                self.parsed.append(note)
                self.problems += [f"{printable(path)}: {doubt}" for doubt in doubts]
            except Rejected as problem:
                self.problems.append(f"{printable(path)} is not used: {problem}")
        if len(self.problems) > 3:
            self.problems[3:] = [f"{len(self.problems) - 3} more faults in team notes"]

    def notes(self, prefix: str, stored: Mapping[str, Note]) -> list[Note]:
        found = []
        for note in self.parsed:
            note = replace(note, anchors=[_under(prefix, anchor) for anchor in note.anchors])
            if (own := stored.get(note.id)) is not None:
                note.learning, note.project = own.learning, own.project
                if own.text == note.text:  # A verdict was on the words of its day.
                    note.status, note.reason = own.status, own.reason
                    note.replacement = own.replacement
                    note.anchors = own.anchors if own.updated else note.anchors
            found.append(note)
        return found


class TeamNotes:
    def __init__(self) -> None:
        self._team = Team(None, {})

    @property
    def prose(self) -> list[str]:
        return [note.prose for note in self._team.parsed]

    def current(self, snapshot: Snapshot) -> Team:
        ordered = snapshot.ordered
        start = bisect_left(ordered, TEAM_FOLDER)
        inside = takewhile(lambda p: p.startswith(TEAM_FOLDER), islice(ordered, start, None))
        files = {
            path: snapshot.entries[path].digest
            for path in islice(inside, _MOST_FILES)
            if path.lower().endswith(".md") and not path.lower().endswith("/readme.md")
        }
        files |= {
            path: skip.cause.encode()
            for path, skip in snapshot.skipped.items()
            if path.startswith(TEAM_FOLDER) and path.endswith(".md") and skip.cause != "ignored"
        }
        if files != self._team.files:
            self._team = Team(snapshot, files)
        return self._team


def _under(prefix: str, anchor: Anchor) -> Anchor:
    """A file's paths start at the root, and an anchor's at the repository's top."""
    return replace(
        anchor,
        path=(prefix + anchor.path).rstrip("/"),
        followed=[(prefix + path, name) for path, name in anchor.followed],
        lookalikes=[(prefix + path, name) for path, name in anchor.lookalikes],
    )


def _note(snapshot: Snapshot, path: str) -> tuple[Note, list[str]]:
    from lodemap_memory.exchange.formats import from_markdown

    if path not in snapshot.entries:
        raise Rejected(f"it is not indexed: {snapshot.skipped[path].cause}")
    incoming = from_markdown(path, snapshot.text(path), 0)
    note = incoming.note
    assert note is not None
    note = replace(
        note,
        id=id_of(path),
        scope="team",
        source=path,
        kind="fact" if note.kind == "working" else note.kind,
        anchors=[*note.anchors, *[unverified_anchor(each, "") for each in incoming.targets[:20]]],
    )
    return note, incoming.doubts


def unverified_anchor(target: str, prefix: str) -> Anchor:
    """With no record of how the code was, all that can be judged is whether it is there."""
    target = _LINES.sub("", target.replace("\\", "/").removeprefix("./").removesuffix("()"))
    path, _, name = (prefix + target).partition("#")
    if name:
        return Anchor(form="symbol", path=path, name=name)
    if path.endswith("/"):
        return Anchor(form="folder", path=path.rstrip("/"))
    return Anchor(form="file", path=path, found=True)
