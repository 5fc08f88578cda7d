"""The coverage map, read in terms of the code as it is today."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from lodemap_index.api.syntax import code_of
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.alignment import Alignment, Hunk, aligned
from lodemap_server.handlers.testing.changes import Change, current_code
from lodemap_verify import ids
from lodemap_verify.coverage_store import IMPORT, SUITE, CoverageStore, Mapped, Version, mask_of

_MOST_COMPARED = 60
_EVERY_LINE = -1


class CoverageMap:
    def __init__(self, query: Query, stored: CoverageStore) -> None:
        self._query, self._map = query, stored
        self._covers: dict[Version, list[tuple[Mapped, int]]] = {}
        entries = query.snapshot.entries
        self.tests = {
            test.id: test
            for test in stored.tests.values()
            if not test.id.startswith((IMPORT, SUITE)) and ids.file_of(test.id) in entries
        }

    def has(self, path: str) -> bool:
        return any(mask for version in self._versions(path) for _, mask in self._rows(version))

    def is_by_file(self, path: str) -> bool:
        rows = (row for version in self._versions(path) for row in self._rows(version))
        return any(test.grain == "file" and mask for test, mask in rows)

    def ran_file(self, path: str) -> set[Mapped]:
        return self._ran(path, lambda version: [_EVERY_LINE])

    def ran_lines(self, path: str, lines: Sequence[int]) -> set[Mapped] | None:
        """Lines too new for the map stand for their functions. None if those are too new too."""

        def old_lines(version: Version) -> list[int] | None:
            diff = self._since(path, version)
            known = [
                n
                for line in lines
                if line in diff.same
                for n in diff.old.statement(diff.same[line])
            ]
            around = _functions(diff, [line for line in lines if line not in diff.same])
            return None if around is None else [*known, *around]

        return self._ran_unless_new(path, old_lines)

    def ran_range(self, path: str, first: int, last: int) -> set[Mapped]:
        return self._ran(path, lambda version: _between(self._since(path, version), first, last))

    def ran_edit(self, change: Change, hunk: Hunk) -> set[Mapped] | None:
        """The tests that an edit in a function's body can affect."""
        edit = change.diff
        if edit is None:
            return self.ran_lines(change.path, hunk.new)
        is_in_place = edit.is_in_place(hunk)

        def old_lines(version: Version) -> list[int] | None:
            diff = self._since(change.path, version)
            if is_in_place and version.digest == change.base:
                return [n for line in hunk.old for n in diff.old.statement(line)]
            if is_in_place and len(hunk.old) == len(hunk.new) and {*hunk.new} <= diff.same.keys():
                return [n for line in hunk.new for n in diff.old.statement(diff.same[line])]
            following = next((line for line in diff.new.rows if line > hunk.after), 0)
            return _functions(diff, hunk.new or [hunk.after, following])

        return self._ran_unless_new(change.path, old_lines)

    def ran_removed(self, change: Change) -> set[Mapped]:
        """The tests that ran functions which are gone."""

        def old_lines(version: Version) -> list[int]:
            if version.digest != change.base or change.diff is None:
                return [_EVERY_LINE]
            old = change.diff.old
            return [line for hunk in change.diff.hunks for line in hunk.old if old.function(line)]

        return self._ran(change.path, old_lines)

    def knows_every_test(self, path: str) -> bool:
        """Whether a run of the whole suite has seen a test file as it is."""
        return any(
            test.id == SUITE
            for version in self._versions(path)
            if not self._is_old(path, version)
            for test, _ in self._map.covers(version)
        )

    def is_behind(self, path: str) -> bool:
        """Whether no test has run a file as it is, though some ran it as it was."""
        versions = self._versions(path)
        return bool(versions) and all(self._is_old(path, version) for version in versions)

    def _outdated(self) -> list[tuple[str, Version]]:
        return [
            (path, version)
            for path, versions in self._map.versions.items()
            for version in versions
            if self._is_old(path, version) and self._rows(version)
        ]

    @cached_property
    def drifted(self) -> set[str]:
        """The tests that ran code which has changed since, and so may take another way today."""
        found: set[str] = set()
        for position, (path, version) in enumerate(self._outdated()):
            mask = _EVERY_LINE
            if path in self._query.snapshot.entries and position < _MOST_COMPARED:
                diff = self._since(path, version)
                mask = mask_of(line for hunk in diff.hunks for line in _affected(diff, hunk))
            rows = self._rows(version)
            found.update(test.id for test, ran in rows if ran & mask or test.grain == "file")
        return found & self.tests.keys()

    def _ran_unless_new(
        self, path: str, old_lines: Callable[[Version], list[int] | None]
    ) -> set[Mapped] | None:
        known = {version: old_lines(version) for version in self._versions(path)}
        if all(lines is None for lines in known.values()) and not self.is_by_file(path):
            return None
        return self._ran(path, lambda version: known[version] or [])

    def _ran(self, path: str, old_lines: Callable[[Version], Iterable[int]]) -> set[Mapped]:
        found: set[Mapped] = set()
        for version in self._versions(path):
            lines = list(old_lines(version))
            mask = _EVERY_LINE if _EVERY_LINE in lines else mask_of(lines)
            rows = self._rows(version)
            found.update(test for test, ran in rows if ran & mask or (ran and test.grain == "file"))
        return found

    def _versions(self, path: str) -> list[Version]:
        return [version for version in self._map.versions.get(path, ()) if self._rows(version)]

    def _is_old(self, path: str, version: Version) -> bool:
        entry = self._query.snapshot.entries.get(path)
        return bool(version.digest) and (entry is None or entry.digest != version.digest)

    def _rows(self, version: Version) -> list[tuple[Mapped, int]]:
        if version not in self._covers:
            self._covers[version] = [row for row in self._map.covers(version) if row[0].id != SUITE]
        return self._covers[version]

    def _since(self, path: str, version: Version) -> Alignment:
        now, dialect = current_code(self._query, path), self._query.snapshot.entries[path].dialect
        then = code_of(self._map.text(version), dialect) if self._is_old(path, version) else now
        return aligned(then, now)


def _affected(diff: Alignment, hunk: Hunk) -> list[int]:
    """The old lines whose tests may notice a hunk."""
    if diff.is_in_place(hunk):
        return [line for each in hunk.old for line in diff.old.statement(each)]
    inner = {diff.new.function(line): line for line in hunk.new}.values()
    return [*hunk.old, *[n for line in inner for n in _functions(diff, [line]) or ()]]


def _between(diff: Alignment, first: int, last: int) -> list[int]:
    """The old lines of a stretch of new ones."""
    lines = [diff.same[line] for line in range(first, last + 1) if line in diff.same]
    for hunk in diff.hunks:
        if first <= (hunk.new or [hunk.after])[-1] and (hunk.new or [hunk.after])[0] <= last:
            lines += hunk.old
    return lines


def _functions(diff: Alignment, lines: Sequence[int]) -> list[int] | None:
    found: list[int] = []
    for function in {function for line in lines if (function := diff.new.function(line))}:
        old = _between(diff, function.body, function.last)
        if not (old := [line for line in old if diff.old.function(line)]):
            return None
        found += old
    return found
