"""What has been worked out about a snapshot's code, and how much of it outlasts a change."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakSet

from lodemap_index.db.invalidation import (
    Changes,
    changed_inputs,
    is_program,
    is_relisted,
    outdated_units,
    words_that_differ,
)
from lodemap_index.languages.registry import LANGUAGES
from lodemap_index.languages.spec import Language, Modules
from lodemap_index.model.facts import Facts
from lodemap_index.model.outline import Outline
from lodemap_index.resolve.inputs import Input, Key
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.values import Unit
from lodemap_index.wiring.remembering import without_terms

if TYPE_CHECKING:
    from lodemap_index.db.query import Query
    from lodemap_index.db.snapshot import Snapshot

_HEAVIEST_MEMO = 80_000_000
_HEAVIEST_TERMS = 150_000_000
_MOST_UNITS = 6000
_MOST_RECORDS = 200_000
_MANIFESTS = "|".join(language.manifests for language in LANGUAGES if language.manifests)


def is_manifest(path: str) -> bool:
    """Whether module lookup, or the search for libraries, may read a file."""
    return bool(re.search(rf"(?:^|/)(?:{_MANIFESTS})$", path))


@dataclass
class FileLayout:
    """What rests on the set of files, their packages and the manifests alone."""

    ordered: list[str] | None = None
    code: list[str] | None = None
    not_code: list[str] | None = None
    xml_files: list[str] | None = None
    peers: dict[Language, list[Language]] = field(default_factory=dict)
    modules: dict[Language, Modules] = field(default_factory=dict)
    has_file_like: dict[str, bool] = field(default_factory=dict)
    broken_manifests: dict[tuple[Language, str], Mapping[str, str]] = field(default_factory=dict)


class _Lineage:
    """The snapshots whose memos may have units in common.

    A unit whose facts have only moved is given the new ones, so that what refers to it stays. That
    must not happen under a query, and any other memo that has the unit has to notice.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.resolvers: WeakSet[Resolver] = WeakSet()
        self.moves = 0


class Analysis:
    """Of one snapshot. Its memo is made from an earlier one's when a query first needs it."""

    def __init__(self, layout: FileLayout | None = None) -> None:
        self.layout = layout or FileLayout()
        self.outlines: dict[str, Outline] = {}
        self.shortlists: dict[bytes, list[str]] = {}
        self.other_vocabularies: list[tuple[str, bytes]] | None = None
        self._memo: Memo | None = None
        self._earlier: Snapshot | None = None
        self._lineage = _Lineage()
        self._moves_seen = 0
        self._may_move = True
        self._lock = threading.Lock()

    def successor(self, own: "Snapshot", changes: Changes, supersedes: bool) -> "Analysis":
        """One that does not supersede this, such as an edit's preview, leaves its units alone."""
        is_same_layout = not any(
            is_relisted(*entries) or is_manifest(path) for path, entries in changes.items()
        )
        later = Analysis(self.layout if is_same_layout else None)
        later.outlines, later.shortlists = self.outlines.copy(), self.shortlists.copy()
        for path, entries in changes.items():
            later.outlines.pop(path, None)
            for word in words_that_differ(*entries) if later.shortlists else ():
                later.shortlists.pop(word, None)
        if all(is_program(e) for entries in changes.values() for e in entries if e):
            later.other_vocabularies = self.other_vocabularies
        earlier = self._earlier  # It is let go only once there is a memo.
        later._earlier = own if self._memo else earlier
        later._lineage, later._may_move = self._lineage, supersedes
        return later

    def resolver(self, query: "Query", unsound: Memo | None = None) -> Resolver:
        """For a new query. Queries that are running keep the memo that they have."""
        lineage = self._lineage
        with self._lock:
            while True:
                moves = lineage.moves
                memo, changed = self._next_memo(query, unsound, moves)
                is_new = memo is not self._memo
                outdated = outdated_units(memo, query, self._may_move) if is_new else {}
                with lineage.lock:
                    if moves == lineage.moves:  # Else another snapshot has moved a unit meanwhile.
                        dropped = self._move(outdated, query)
                        lineage.resolvers.add(resolver := Resolver(query, memo))
                        break
            if is_new:
                changed.update((Input.FACTS, unit.path) for unit in dropped)
                memo.forget(memo.inputs.among(changed), dropped)
            self._memo, self._earlier = memo, None
            return resolver

    def release(self, resolver: Resolver) -> None:
        with self._lineage.lock:
            self._lineage.resolvers.discard(resolver)

    def _next_memo(self, query: "Query", unsound: Memo | None, moves: int) -> tuple[Memo, set[Key]]:
        """With the inputs that have changed since the one that it succeeds."""
        of_libraries, earlier = query.snapshot.libraries.memo, self._earlier
        last = earlier.analysis._memo if earlier else self._memo
        if last is None or last is unsound or last.lasting is not of_libraries or _is_large(last):
            if last is not None:
                last.drop_decoded_pages()  # Its facts stay cached, with their pages uncounted.
            return Memo(of_libraries), set()
        is_heavy, has_many_terms = last.weight > _HEAVIEST_MEMO, last.terms_weight > _HEAVIEST_TERMS
        if not (earlier or is_heavy or has_many_terms or moves != self._moves_seen):
            return last, set()
        # No part needs another, since each result has all its inputs.
        memo = last.successor(with_entries=not is_heavy)
        if is_heavy:
            memo.drop_decoded_pages()
        if has_many_terms:
            memo.records, memo.doubtful, memo.terms = without_terms(memo.records), {}, set()
        if earlier is None:
            return memo, set()
        memo.is_checked = False
        changed = changed_inputs(memo, earlier, query)
        return (Memo(of_libraries), set()) if changed is None else (memo, changed)

    def _move(self, outdated: Mapping[Unit, Facts | None], query: "Query") -> list[Unit]:
        """Give units their new facts where that is safe, and return the others."""
        lineage, others = self._lineage, []
        for unit, facts in outdated.items():
            if facts is None or lineage.resolvers:
                others.append(unit)
            else:
                unit.take(facts, query.digest(unit.path))
                lineage.moves += 1
        self._moves_seen = lineage.moves
        return others


def _is_large(memo: Memo) -> bool:
    kept = len(memo.records) + len(memo.doubtful) + len(memo.module_answers)
    return len(memo.units) > _MOST_UNITS or kept > _MOST_RECORDS
