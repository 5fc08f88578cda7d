"""Judge anchors against one worktree's code as it is now."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from lodemap_index.navigation import names
from lodemap_index.navigation.paths import is_folder, printable
from lodemap_index.query import Query
from lodemap_memory.model import Anchor
from lodemap_server.memory.anchoring import mentions_clues
from lodemap_server.memory.code import File, covered

State = Literal["live", "moved", "renamed", "changed", "gone", "unchecked"]
_MOST_SEARCHED = 40
_MOST_NAMED = 5


class Placed(Struct, omit_defaults=True):
    """Where an anchor's code is now or, if it is gone, where it was."""

    state: State
    path: str
    name: str = ""
    line: int = 0
    end_line: int = 0
    was: str = ""
    why: str = ""
    changed: list[str] = []
    """For a digest, the first of the files that were changed, added or removed."""
    changed_total: int = 0

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "gone")

    @property
    def target(self) -> str:
        return printable(self.path) + (f"#{self.name}" if self.name else "")


class Judge:
    def __init__(self, query: Query, prefix: str) -> None:
        self._query, self._prefix, self._entries = query, prefix, query.snapshot.entries
        self._files: dict[str, File] = {}
        self._placed: dict[int, tuple[Anchor, Placed]] = {}
        self.followed: list[tuple[Anchor, tuple[str, str]]] = []
        """The anchors that were found at a place that they do not know yet."""

    def place(self, anchor: Anchor) -> Placed:
        if id(anchor) not in self._placed:
            self._placed[id(anchor)] = anchor, self._place(anchor)
        return self._placed[id(anchor)][1]

    def local(self, path: str) -> str | None:
        """None for what is outside this root."""
        return path[len(self._prefix) :] if f"{path}/".startswith(self._prefix) else None

    def file(self, path: str) -> File:
        return self._files.get(path) or self._files.setdefault(path, File(self._query, path))

    def is_in_place(self, path: str | None, name: str) -> bool:
        return (
            path is not None
            and path in self._entries
            and (not name or name in self.file(path).symbols)
        )

    def _place(self, anchor: Anchor) -> Placed:
        path, snapshot = self.local(anchor.path), self._query.snapshot
        if path is None:
            return Placed("unchecked", anchor.path, anchor.name, why="it is outside this root")
        if anchor.form == "folder" or (not anchor.exact and path and is_folder(snapshot, path)):
            return self._folder(anchor, path)
        if path not in self._entries and (snapshot.unread or snapshot.why_skipped(path)):
            return Placed("unchecked", path, anchor.name, why=f"{printable(path)} is not indexed")
        if anchor.form == "lines":
            return self._lines(anchor, path)
        if self.is_in_place(path, anchor.name):
            return self._compared(anchor, path, anchor.name)
        for elsewhere, name in reversed(anchor.followed):
            if self.is_in_place(known := self.local(elsewhere), name):
                return self._compared(anchor, known or "", name)
        if (found := next(self._relocations(anchor, path), None)) is not None:
            if anchor.imprint:
                self.followed.append((anchor, (self._prefix + found[0], found[1])))
            return self._compared(anchor, *found)
        return self._gone(anchor, path)

    def _compared(self, anchor: Anchor, path: str, name: str) -> Placed:
        file, origin = self.file(path), self.local(anchor.path)
        placed = Placed("live", path, name, *file.lines(name))
        if anchor.imprint and (path, name) != (origin, anchor.name):
            placed.state = "moved" if _short(name) == _short(anchor.name) else "renamed"
            placed.was = Placed("gone", origin or "", anchor.name).target
        # A note that only mentions a file is seldom about all that is in it.
        is_watched = anchor.imprint and (name or not anchor.found)
        if is_watched and file.exact(name) != anchor.exact and file.imprint(name) != anchor.imprint:
            placed.state = "changed"
            placed.why = f"the body of {name} changed" if name else f"{placed.target} changed"
        return placed

    def _relocations(self, anchor: Anchor, path: str) -> Iterator[tuple[str, str]]:
        """Where the same code is, the likeliest first. Several equally likely places are none."""
        query, short = self._query, _short(anchor.name)
        if not anchor.imprint:  # It was typed into a file, and may be a bare name.
            wanted = anchor.name or path
            found = [f for f in names.fitting(query, wanted) if f.symbol and wanted]
            found = [f for f in found if not anchor.name or path in ("", f.path)]
            yield from _only(
                [(f.path, query.outline(f.path).qualified(f.symbol)) for f in found if f.symbol]
            )
            return
        if not anchor.name:
            yield from _only(
                [(p, "") for p, e in self._entries.items() if e.digest[:8].hex() == anchor.exact]
            )
            alike = [
                p for p in self._holding_clues(anchor) if self.file(p).imprint("") == anchor.imprint
            ]
            yield from _only([(p, "") for p in alike])
            return
        if path in self._entries:
            here = [
                n for n in self.file(path).names_with(anchor.imprint) if n not in anchor.lookalikes
            ]
            yield from _only([(path, name) for name in here if _short(name) == short])
            yield from _only(
                [
                    (path, name)
                    for name in here
                    if anchor.clues or _owner(name) == _owner(anchor.name)
                ]
            )
        same = self._same_code(anchor, self._declaring(short, path))
        yield from _only([place for place in same if place[1] == anchor.name])
        yield from _only([place for place in same if _short(place[1]) == short and anchor.clues])
        yield from _only(
            self._same_code(anchor, [p for p in self._holding_clues(anchor) if p != path])
        )

    def _same_code(self, anchor: Anchor, paths: list[str]) -> list[tuple[str, str]]:
        return [
            (path, name) for path in paths for name in self.file(path).names_with(anchor.imprint)
        ]

    def _declaring(self, name: str, other_than: str) -> list[str]:
        query = self._query
        last = re.findall(r"[\w$]+|$", name)[0]
        mentioning = [path for path in query.snapshot.mentioning(last) if path != other_than]
        return [p for p in query.each(mentioning) if query.outline(p).named(name)][:_MOST_SEARCHED]

    def _holding_clues(self, anchor: Anchor) -> list[str]:
        first = self._query.snapshot.mentioning(anchor.clues[0]) if anchor.clues else ()
        paths = [path for path in first if mentions_clues(self._entries[path].vocabulary, anchor)]
        return paths[:_MOST_SEARCHED]

    def _gone(self, anchor: Anchor, path: str) -> Placed:
        placed = Placed("gone", path, anchor.name, why=f"{printable(path)} is gone")
        if path in self._entries and (problem := self._query.outline(path).problem):
            placed.state, placed.why = "unchecked", f"{anchor.name} is not found: {problem}"
        elif self._query.unsearched:
            placed.state, placed.why = "unchecked", f"{placed.target} is being looked for"
        elif anchor.name:
            placed.why = f"{anchor.name} is gone"
            others = self._declaring(_short(anchor.name), path)
            namesakes = [other for other in others if anchor.name in self.file(other).symbols]
            if len(namesakes) == 1:
                placed.why += f"; the one in {printable(namesakes[0])} differs"
        return placed

    def _lines(self, anchor: Anchor, path: str) -> Placed:
        if path not in self._entries:
            return self._gone(anchor, path)
        data = self.file(path).data
        pattern = rb"\s*".join(re.escape(word.encode()) for word in anchor.excerpt.split())
        ending = rb"(?=[ \t]*$)" if len(anchor.excerpt) < 390 else b""
        spans = [
            (data.count(b"\n", 0, found.start()) + 1, found[0].count(b"\n"))
            for found, _ in zip(
                re.finditer(pattern + ending, data, re.MULTILINE), range(100), strict=False
            )
        ]
        if not spans:
            line = min(anchor.line, max(1, self._entries[path].lines))
            return Placed("changed", path, "", line, line, why="its lines changed")
        line, more = min(spans, key=lambda span: abs(span[0] - anchor.line))
        return Placed("live", path, "", line, line + more)

    def _folder(self, anchor: Anchor, path: str) -> Placed:
        snapshot, shown = self._query.snapshot, f"{path or '.'}/"
        if snapshot.unread:
            return Placed("unchecked", shown, why="the files are still being read")
        if not is_folder(snapshot, path):
            return Placed("gone", shown, why=f"{printable(shown)} is gone")
        now = covered(snapshot, path) if anchor.files else {}
        differing = {name for name, _ in now.items() ^ anchor.files.items()}
        if not differing:
            return Placed("live", shown)
        changed = [f"{path}/{name}".lstrip("/") for name in sorted(differing)]
        named = ", ".join(map(printable, changed[:_MOST_NAMED])) + ", …" * bool(
            changed[_MOST_NAMED:]
        )
        why = f"{len(changed)} of its files changed since: {named}"
        return Placed("changed", shown, why=why, changed=changed[:200], changed_total=len(changed))


def _short(name: str) -> str:
    return name.rpartition(".")[2]


def _owner(name: str) -> str:
    return name.rpartition(".")[0]


def _only(places: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return places[:1] if len(set(places)) == 1 else []
