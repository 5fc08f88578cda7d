"""One request's access to the notes, and to the code that they are checked against."""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from lodemap_base.wording import iso
from lodemap_index.api import git
from lodemap_index.api.types import shortened
from lodemap_memory import learning, writing
from lodemap_memory.agreement import arrangement
from lodemap_memory.agreement.peers import Links, Peers, stated_at
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Anchor, Note, Provenance
from lodemap_memory.retrievals import RetrievedNote
from lodemap_memory.salience import salience
from lodemap_memory.storage import notes
from lodemap_server.api.shown_notes import Record, ShownAnchor, ShownNote
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.anchoring import Anchoring
from lodemap_server.handlers.notes.staleness import AnchorChecker, AnchorState
from lodemap_server.handlers.notes.unsaved_code import UnsavedCode
from lodemap_server.storage.notes.service import SHORT_TIMEOUT, VisibleNotes
from lodemap_server.storage.trust import is_trusted

if TYPE_CHECKING:
    from lodemap_memory.search.ranking import Match

PREVIEW = 240
_RECENT_SECONDS = 1800
_REANCHOR = "`lodemap notes edit --anchors` sets others"
_MOST_LINKED = 3


class NoteContext:
    def __init__(self, call: Call, timeout: float = 30) -> None:
        self.call, self.service, self.now = call, call.memory, time.time()
        self._timeout, self._unsaved = timeout, UnsavedCode(call)
        self.is_words_only = False

    @cached_property
    def visible(self) -> VisibleNotes:
        return self.service.visible(self.call.query.snapshot, self._timeout)

    @cached_property
    def peers(self) -> Peers:
        """A team note that is not trusted casts no doubt on another, and is never quoted."""
        peers, known = self.service.peers, self.visible.notes
        if known and known[0].scope == "team" and not self.is_trusted:  # The team's come first.
            known = [note for note in known if note.scope != "team"]
        peers.follow(known)
        return peers

    @cached_property
    def checker(self) -> AnchorChecker:
        return AnchorChecker(self.call.side_query, self.service.checkout.prefix, self._unsaved)

    @cached_property
    def anchoring(self) -> Anchoring:
        return Anchoring(self.call.side_query, self.service.checkout.prefix, self._unsaved)

    @property
    def connection(self) -> str:
        """Each command is a new process, so a terminal's commands count as one connection."""
        ask = self.call.ask
        return f"terminal {self.service.root}" if ask.caller == "terminal" else ask.connection

    @property
    def request_key(self) -> str:
        return f"{self.call.ask.connection} {self.call.ask.id}"

    def is_active(self, note: Note) -> bool:
        return note.status_at(self.now) == "active"

    def may_offer(self, note: Note) -> bool:
        """Whether it may be put before an agent that did not ask for notes."""
        return self.is_active(note) and (note.scope != "team" or self.is_trusted)

    @cached_property
    def is_trusted(self) -> bool:
        return is_trusted(self.service.root)

    def in_hand(self) -> list[str]:
        """The targets that this connection looked at last, the latest first."""
        visits = [v for v in list(self.service.visits) if v.connection == self.connection]
        fresh = [visit for visit in reversed(visits) if visit.at > self.now - _RECENT_SECONDS]
        return list(dict.fromkeys(target for visit in fresh for target in visit.targets))

    def provenance(self) -> Provenance:
        root = self.service.root
        return Provenance(
            client=self.call.ask.caller[:100],
            commit=git.head(root) if self.service.checkout.place.is_git else "",
            looking_at=self.in_hand()[:3],
        )

    def matches(
        self, query: str, wanted: Callable[[Note], bool], files: Collection[str] = ()
    ) -> "list[Match]":
        call, visible = self.call, self.visible
        if not visible.notes:
            return []
        search_index, settings = call.workspace.search_index, call.query.snapshot.settings
        paths = {*files, *call.open_files, *(t.partition("#")[0] for t in self.in_hand()[:10])}
        prefix = self.service.checkout.prefix
        near = {note.id for path in paths for note, _ in visible.by_path.get(prefix + path, ())}
        matches, unembedded = self.service.ranker.rank(
            visible.notes, query, search_index.at_hand(settings), wanted, near, self.now
        )
        if unembedded and settings.uses_embeddings:
            self.is_words_only = True
            self.call.mention_missing_runtime()
            search_index.prompt_for_prose()
        return matches

    def placed(self, note: Note) -> list[AnchorState]:
        return [self.checker.place(anchor) for anchor in note.anchors]

    def state(self, note: Note) -> tuple[str, str]:
        status = note.status_at(self.now)
        if status != "active":
            by = f"{'into' if status == 'merged' else 'by'} {note.replacement}"
            reasons = [note.reason if note.reason != status else "", by if note.replacement else ""]
            return status, " ".join(filter(None, reasons))
        placed = self.placed(note)
        stale = [each.why for each in placed if each.is_stale]
        whys = stale or [each.why for each in placed if each.why]
        return "stale" if stale else "live", "; ".join(dict.fromkeys(whys[:3]))

    def arranged(self, notes: Sequence[Note]) -> list[Note]:
        """In their order, but paraphrases once, and notes that disagree together, newer first.

        A newer note that contradicts a listed one comes in with it, if it may be offered.
        """
        if not notes:
            return []
        groups = arrangement.groups(notes, self.peers, self.holds_here)
        return [n for group in groups for n in arrangement.without_paraphrases(group, self.peers)]

    def holds_here(self, note: Note) -> bool:
        return note.id in self.visible.by_id and self.may_offer(note)

    def links(self, note: Note) -> Links:
        if not self.is_active(note):
            return Links()
        return Links(*(list(filter(self.holds_here, each)) for each in self.peers.of(note)))

    def shown(
        self, note: Note, longest: int = PREVIEW, entry: RetrievedNote | None = None
    ) -> ShownNote:
        """A preview, on one line but for a procedure's steps."""
        shown, flat = self._shown(note), " ".join(note.text.split())
        shown.text, shown.cut = shortened(flat, longest), len(flat) > longest
        if note.kind == "procedure" and longest >= PREVIEW:
            shown.steps = [shortened(step, 120) for step in note.steps[:8]]
            shown.caveats = [shortened(caveat, 160) for caveat in note.caveats[:3]]
            shown.cut |= (shown.steps, shown.caveats) != (note.steps, note.caveats)
            if shown.cut and not shown.text.endswith("…"):
                shown.text += "…"
        for anchor in shown.anchors:
            anchor.changed = anchor.changed[:5]
        if entry is not None:
            shown.weak, shown.associated = entry.weak, entry.associated
        return shown

    def whole(self, note: Note, db: sqlite3.Connection) -> ShownNote:
        shown, its, origin = self._shown(note), note.learning, note.provenance
        shown.steps, shown.caveats = note.steps, note.caveats
        verdicts = [
            f"{iso(at)[:10]} {item.wording}" for at, item in learning.history(db, note)[-10:]
        ]
        shown.record = Record(
            round(salience(note, self.now), 2),
            *(origin.client, origin.commit, origin.looking_at, origin.task),
            *(its.uses, its.repeats, note.evidence, verdicts),
            {key: why for key, why in its.related.items() if key in self.visible.by_id}
            | dict.fromkeys(shown.paraphrases, "says the same"),
        )
        return shown

    def renewed(self, note: Note) -> list[Anchor]:
        """Its anchors, vouched for against the code as it is. The answer names any that is lost."""
        if not self._is_on_this_branch(note):  # Its code is not here to be vouched for.
            return note.anchors
        kept, gone = [], []
        for anchor, placed in zip(note.anchors, self.placed(note), strict=True):
            lines = None if placed.is_stale else (placed.line, placed.end_line)
            if placed.state == "unchecked":
                kept.append(anchor)
            elif placed.state == "gone":
                gone.append(placed.target)
            else:
                kept.append(self.anchoring.renewed(anchor, _bare(placed.path), placed.name, lines))
                if anchor.form == "lines" and lines is None:
                    self.call.warnings.append(
                        f"the lines that {note.id} was anchored to have changed, so its anchor is"
                        f" now all of {placed.target}; {_REANCHOR}"
                    )
        if gone:
            self.call.warnings.append(
                f"{note.id} loses its anchor on {', '.join(gone)}, as that is gone; {_REANCHOR}"
            )
        return kept

    def corrected(self, old: Note, found: list[Anchor]) -> list[Anchor]:
        """The anchors of a note's new text: the old ones, which it need not name, and `found`."""
        kept = self.renewed(old)
        if any(not anchor.found for anchor in kept):
            return kept  # Given anchors take the place of found ones.
        return list({each.target: each for each in kept + found}.values())[: writing.MOST_ANCHORS]

    @contextlib.contextmanager
    def recording(self, what: str) -> Iterator[None]:
        """Around a write that an answer can do without."""
        try:
            yield
        except StoreProblem as problem:
            self.call.warnings.append(f"{what}: {problem}")

    def keep_track(self) -> None:
        """Note where anchors were followed to, or the next edit of that code would lose them."""
        followed = self.checker.followed if "checker" in self.__dict__ else []
        if followed and not self.call.query.snapshot.buffers:
            with contextlib.suppress(StoreProblem):
                self.amend({id(anchor): anchor.seen_at(*place) for anchor, place in followed})

    def amend(self, anchors: Mapping[int, Anchor]) -> None:
        """Store others in place of some visible anchors, which are given by their identities."""
        owners = [n for n in self.visible.notes if any(id(a) in anchors for a in n.anchors)]
        if not owners:
            return
        with self.service.writing(SHORT_TIMEOUT) as (db, project):
            for owner in owners:
                note = notes.find(db, project, owner.id)
                if note is not None and note.anchors == owner.anchors:
                    note.anchors = [anchors.get(id(each), each) for each in owner.anchors]
                    notes.save(db, note)

    def _is_on_this_branch(self, note: Note) -> bool:
        return note.scope != "branch" or note.applies_on(self.service.checkout.branch)

    def _shown(self, note: Note) -> ShownNote:
        state, why = self.state(note)
        links, age = self.links(note), self.peers.age_key
        older = [other.id for other in links.contradictions if age(other) < age(note)]
        newer = [other.id for other in links.contradictions if other.id not in older]
        return ShownNote(
            id=note.id,
            kind=note.kind,
            state=state,
            why=why,
            text=note.text,
            title=note.title,
            created=iso(note.created) if note.created else "",
            scope=note.scope,
            other_branch="" if self._is_on_this_branch(note) else note.branch,
            source=note.source,
            tags=note.tags,
            pinned=note.pinned,
            captured=note.provenance.captured,
            confidence=note.confidence,
            occurred_at="" if note.occurred is None else iso(note.occurred),
            anchors=[ShownAnchor(*msgspec.structs.astuple(each)) for each in self.placed(note)],
            outcomes={str(name): count for name, count in note.outcomes.items()},
            effects={str(name): count for name, count in note.learning.effects.items()},
            contradicts=older[:_MOST_LINKED],
            contradicted_by=newer[:_MOST_LINKED],
            stated_at=date_of(note) if links.contradictions else "",
            paraphrases=[other.id for other in links.paraphrases[:_MOST_LINKED]],
        )


def date_of(note: Note) -> str:
    """A team note may have none."""
    return iso(stated_at(note)) if stated_at(note) else ""


def _bare(path: str) -> str:
    return "" if path == "./" else path.removesuffix("/")
