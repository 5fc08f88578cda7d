"""Check whether an anchor's code is unchanged, moved, changed or gone in this worktree."""

from collections.abc import Iterator
from typing import Literal

from lodemap_index.api import targets
from lodemap_index.api.paths import is_folder
from lodemap_index.api.types import printable
from lodemap_index.api.workspace import Query
from lodemap_memory.model import Anchor, Likeness
from lodemap_server.api.shown_notes import ShownAnchor
from lodemap_server.handlers.notes.code_digests import (
    DigestCache,
    FileDigests,
    Place,
    covered,
    digest_of,
    short,
)
from lodemap_server.handlers.notes.likeness import LikenessSearch
from lodemap_server.handlers.notes.unsaved_code import UnsavedCode

State = Literal["live", "moved", "renamed", "changed", "gone", "unchecked"]
_MOST_NAMED = 5
_MOST_SKETCHED = 50
"""In one request. The rest wait for the next."""


class AnchorState(ShownAnchor):
    """Where an anchor's code is now or, if it is gone, where it was."""

    state: State

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "gone")

    @property
    def target(self) -> str:
        return printable(self.path) + (f"#{self.name}" if self.name else "")


class AnchorChecker:
    def __init__(self, query: Query, prefix: str, unsaved: UnsavedCode) -> None:
        self._query, self._prefix, self._entries = query, prefix, query.snapshot.entries
        self.files, self._unsaved = DigestCache(query), unsaved
        self._placed: dict[int, tuple[Anchor, AnchorState]] = {}
        self._likeness = LikenessSearch(self.files, prefix)
        self._seen: list[tuple[Anchor, AnchorState]] = []

    @property
    def followed(self) -> list[tuple[Anchor, tuple[str, str, Likeness | None]]]:
        """What `Anchor.seen_at` should be told: a new place, or a look that has changed much."""
        news: list[tuple[Anchor, tuple[str, str, Likeness | None]]] = []
        for anchor, placed in self._seen:
            path, name, likeness = placed.path, placed.name, None
            is_new = (self._prefix + path, name) not in anchor.places
            may_sketch = name and len(news) < _MOST_SKETCHED and not self._query.unsearched
            if may_sketch and (is_new or self._has_drifted(anchor, placed)):
                likeness = self._likeness.of(anchor, path, name, self.is_guess(anchor, placed))
            if likeness or (is_new and not placed.is_stale):
                news.append((anchor, (self._prefix + path, name, likeness)))
        return news

    def place(self, anchor: Anchor) -> AnchorState:
        if id(anchor) not in self._placed:
            placed = self._place(anchor)
            if placed.is_stale and self._unsaved.is_waiting(anchor, placed.path):
                what = anchor.name or printable(placed.path)
                what = f"a change to {what}" if placed.state == "changed" else what
                placed.state, placed.why = "unchecked", f"{what} is not saved yet in an editor"
            self._placed[id(anchor)] = anchor, placed
        return self._placed[id(anchor)][1]

    def local(self, path: str) -> str | None:
        """None for what is outside this root."""
        return path[len(self._prefix) :] if f"{path}/".startswith(self._prefix) else None

    def is_in_place(self, path: str | None, name: str) -> bool:
        return (
            path is not None
            and path in self._entries
            and (not name or name in self.files[path].symbols)
        )

    def _place(self, anchor: Anchor) -> AnchorState:
        path, snapshot = self.local(anchor.path), self._query.snapshot
        if path is None:
            return AnchorState("unchecked", anchor.path, anchor.name, why="it is outside this root")
        if anchor.form == "folder" or (not anchor.exact and path and is_folder(snapshot, path)):
            return self._folder(anchor, path)
        if path not in self._entries and (snapshot.unread or snapshot.why_skipped(path)):
            return AnchorState(
                "unchecked", path, anchor.name, why=f"{printable(path)} is not indexed"
            )
        if (placed := self._found(anchor, path)) is None:
            return self._gone(anchor, path)
        if anchor.imprint:
            self._seen.append((anchor, placed))
        return placed

    def _found(self, anchor: Anchor, path: str) -> AnchorState | None:
        """The same code at a known place, or elsewhere; failing that, code that has changed."""
        changed: dict[Place, AnchorState] = {}
        for stored, name in anchor.places:
            if self.is_in_place(known := self.local(stored) or "", name):
                if not (placed := self._compared(anchor, known, name)).is_stale:
                    return placed
                changed[known, name] = placed
        if (path, anchor.name) not in changed and (found := self._relocated(anchor, path)):
            return self._compared(anchor, *found)
        if len(changed) > 1 and not (anchor.likeness and anchor.likeness.guessed):
            # Its old name has been given to other code.
            return changed[max(changed, key=lambda place: self._likeness.shared(anchor, *place))]
        if changed:
            return next(iter(changed.values()))
        if not anchor.name or not anchor.imprint or self._may_be_hidden(path):
            return None
        found = self._likeness.successor(anchor)
        return self._compared(anchor, *found) if found and not self._query.unsearched else None

    def _has_drifted(self, anchor: Anchor, placed: AnchorState) -> bool:
        may_have = placed.is_stale or anchor.likeness is None
        return may_have and self._likeness.is_outdated(anchor, placed.path, placed.name)

    def _may_be_hidden(self, path: str) -> bool:
        """Whether the symbol may still be there, behind a syntax error."""
        return path in self._entries and bool(self._query.outline(path).problem)

    def is_guess(self, anchor: Anchor, placed: AnchorState) -> bool:
        """Whether nothing but likeness ties the anchor to that place."""
        place = self._prefix + placed.path, placed.name
        if not placed.is_stale or place == (anchor.path, anchor.name):
            return False
        return place not in anchor.followed or bool(anchor.likeness and anchor.likeness.guessed)

    def _compared(self, anchor: Anchor, path: str, name: str) -> AnchorState:
        file, origin = self.files[path], self.local(anchor.path)
        placed = AnchorState("live", path, name, *file.lines(name))
        if anchor.imprint and (path, name) != (origin, anchor.name):
            placed.state = "moved" if short(name) == short(anchor.name) else "renamed"
            placed.was = AnchorState("gone", origin or "", anchor.name).target
        if anchor.form == "lines":
            return _on_lines(placed, anchor, file)
        # A note that only mentions a file is seldom about all that is in it.
        is_watched = anchor.imprint and (name or not anchor.found)
        if not is_watched or file.exact(name) == anchor.exact:
            return placed
        if not file.has_imprint(name, anchor.imprint) and file.former_exact(name) != anchor.exact:
            placed.state = "changed"
            placed.why = f"the body of {name} changed" if name else f"{placed.target} changed"
            if self.is_guess(anchor, placed) and name:
                old = anchor.name if name != anchor.name else placed.was
                new = name if name != anchor.name else placed.target
                placed.why = f"{old} seems to have become {new}, and its body changed"
        return placed

    def _relocated(self, anchor: Anchor, path: str) -> Place | None:
        """Several equally likely places are none."""
        copies = {(self.local(other), name) for other, name in anchor.lookalikes}
        for candidates in self._candidates(anchor, path):
            if len(found := set(candidates) - copies) == 1:
                return next(place for place in candidates if place in found)
        return None

    def _candidates(self, anchor: Anchor, path: str) -> Iterator[list[Place]]:
        """Where the code may be, the likeliest first."""
        query, files, last = self._query, self.files, short(anchor.name)
        if not anchor.imprint:  # It was typed into a file, and may be a bare name.
            wanted = anchor.name or path
            found = targets.fitting(query, wanted) if wanted else []
            found = [f for f in found if not anchor.name or path in ("", f.path)]
            yield [(f.path, query.outline(f.path).qualified(f.symbol)) for f in found if f.symbol]
            return
        if not anchor.name:
            yield [(other, "") for other in files.with_content(anchor.exact)]
            yield [
                (other, "")
                for other in files.with_clues(anchor)
                if files[other].has_imprint("", anchor.imprint)
            ]
            return
        if path in self._entries:
            here = files.same_code(anchor, [path])
            yield [place for place in here if short(place[1]) == last]
            yield [p for p in here if anchor.clues or _owner(p[1]) == _owner(anchor.name)]
        same = files.same_code(anchor, files.declaring(last, path))
        yield [place for place in same if place[1] == anchor.name]
        yield [place for place in same if short(place[1]) == last and anchor.clues]
        yield files.same_code(anchor, [p for p in files.with_clues(anchor) if p != path])

    def _gone(self, anchor: Anchor, path: str) -> AnchorState:
        placed = AnchorState("gone", path, anchor.name, why=f"{printable(path)} is gone")
        if path in self._entries and (problem := self._query.outline(path).problem):
            placed.state, placed.why = "unchecked", f"{anchor.name} is not found: {problem}"
        elif self._query.unsearched:
            placed.state, placed.why = "unchecked", f"{placed.target} is being looked for"
        elif anchor.name:
            placed.why = f"{anchor.name} is gone"
        return placed

    def _folder(self, anchor: Anchor, path: str) -> AnchorState:
        snapshot, shown = self._query.snapshot, f"{path or '.'}/"
        if snapshot.unread:
            return AnchorState("unchecked", shown, why="the files are still being read")
        if path and not is_folder(snapshot, path):
            for elsewhere, _ in reversed(anchor.followed):
                if (known := self.local(elsewhere)) and is_folder(snapshot, known):
                    placed = self._folder(anchor, known)
                    placed.state, placed.was = "changed" if placed.is_stale else "moved", shown
                    return placed
            return AnchorState("gone", shown, why=f"{printable(shown)} is gone")
        now = covered(snapshot, path) if anchor.files or anchor.exact else {}
        differing = {name for name, _ in now.items() ^ anchor.files.items()}
        for name in differing & now.keys() & anchor.files.keys():
            former = self.files[f"{path}/{name}".lstrip("/")].former_exact("")
            if former and former.startswith(anchor.files[name]):
                differing.remove(name)
        if not differing or digest_of(now) == anchor.exact:
            return AnchorState("live", shown)
        if not anchor.files and anchor.exact != digest_of({}):  # Markdown leaves out a long list.
            return AnchorState("changed", shown, why=f"files in {printable(shown)} changed since")
        changed = [f"{path}/{name}".lstrip("/") for name in sorted(differing)]
        named = [*map(printable, changed[:_MOST_NAMED]), *(["…"] if changed[_MOST_NAMED:] else [])]
        why = f"{len(changed)} of its files changed since: {', '.join(named)}"
        return AnchorState(
            "changed", shown, why=why, changed=changed[:200], changed_total=len(changed)
        )


def _on_lines(placed: AnchorState, anchor: Anchor, file: FileDigests) -> AnchorState:
    spans = file.lines_with(anchor.imprint, anchor.size)
    if len(spans) <= anchor.copies:  # One of the copies is lost, and it may be this one.
        spans = [span for span in spans if span[0] == anchor.line]
    if spans:
        placed.line, placed.end_line = min(spans, key=lambda span: abs(span[0] - anchor.line))
    else:
        placed.line = placed.end_line = min(anchor.line, placed.end_line)
        placed.state, placed.why = "changed", "its lines changed"
    return placed


def _owner(name: str) -> str:
    return name.rpartition(".")[0]
