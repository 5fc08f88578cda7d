"""Handle `remember`."""

import sqlite3
from collections.abc import Iterable
from typing import get_args

import msgspec

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api.types import shortened
from lodemap_memory import tasks, writing
from lodemap_memory.errors import Rejected
from lodemap_memory.kinds import GivenWrittenKind, stored_kind
from lodemap_memory.model import Anchor, Note, Provenance, WrittenKind
from lodemap_memory.secrets import secret_in
from lodemap_memory.storage import notes
from lodemap_server.api.remember import OtherNote, Remembered, RememberRequest, SaveOutcome
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.note_context import NoteContext, date_of
from lodemap_server.storage.notes.store import refusing

_MOST_TEXTS = 1000
_NOT_GLOBAL = "a global note cannot be about this project's code; use the scope `project`"
_MOST_NAMED, _QUOTED = 3, 120
_WORTH_A_PROCESS = 16
"""Fewer new notes than this are embedded by the next recall itself."""


@refusing()
def remember(call: Call, request: RememberRequest) -> Remembered:
    context = NoteContext(call)
    texts = [request.text, *request.texts] if request.text else request.texts
    _check(context, request, texts)
    provenance = context.provenance()
    kinds = request.kinds or [request.kind] * len(texts)
    drafts = [
        _draft(context, request, text, kind or request.kind, provenance)
        for text, kind in zip(texts, kinds, strict=True)
    ]
    if not request.texts and isinstance(drafts[0], str):
        raise Refusal(f"not saved: {drafts[0]}")

    if request.scope == "branch":  # Or a repeat would not be known after a rename.
        context.service.with_branches_followed(context.service.stored())
    replaced = team_notes(context, [request.supersedes]) if request.supersedes else []
    if request.supersedes and not request.anchors and isinstance(drafts[0], Note):
        _inherit_anchors(context, drafts[0], request.supersedes)

    peers = context.peers

    def write(db: sqlite3.Connection, project: str) -> list[SaveOutcome]:
        task = tasks.touch(db, project, context.connection, request.task_id, context.now)
        provenance.task = task.id if task else ""
        adopt(db, project, replaced)
        outcomes = [
            SaveOutcome(None, error=draft)
            if isinstance(draft, str)
            else outcome_of(writing.remember(db, project, draft, peers, request.supersedes), draft)
            for draft in drafts
        ]
        if task is not None:
            for key in filter(None, (outcome.id for outcome in outcomes)):
                task.note_saved(key)
            tasks.save(db, task)
        return outcomes

    return answer_of(
        context, context.service.write_once(context.request_key, list[SaveOutcome], write)
    )


def outcome_of(result: writing.Saved, draft: Note) -> SaveOutcome:
    targets = [anchor.target for anchor in draft.anchors]
    secret = secret_in(f"{draft.title} {draft.text}")
    outcome = SaveOutcome(result.id, result.repeat, result.revived, result.similar, targets, secret)
    outcome.contradicts = [
        OtherNote(note.id, date_of(note), shortened(" ".join(note.text.split()), _QUOTED))
        for note in result.contradicts[:_MOST_NAMED]
    ]
    outcome.paraphrases = [note.id for note in result.paraphrases[:_MOST_NAMED]]
    return outcome


def answer_of(context: NoteContext, outcomes: list[SaveOutcome]) -> Remembered:
    service, prefix = context.service, context.service.checkout.prefix
    for outcome in outcomes:
        outcome.anchors = [target.removeprefix(prefix) for target in outcome.anchors]
        if outcome.id and outcome.secret:
            context.call.warnings.append(secret_warning(outcome.id, outcome.secret))
    service.unembedded += len(outcomes)
    search_index = context.call.workspace.search_index
    if service.unembedded >= _WORTH_A_PROCESS or search_index.vectors is None:
        service.unembedded = 0
        search_index.prompt_for_prose()
    return Remembered(ids=[outcome.id for outcome in outcomes], items=outcomes)


def secret_warning(key: str, secret: str) -> str:
    return f"{key} seems to hold {secret}; `lodemap notes erase {key}` removes it for good"


def team_notes(context: NoteContext, ids: Iterable[str]) -> list[Note]:
    return [
        note for key in ids if (note := context.visible.by_id.get(key)) and note.scope == "team"
    ]


def adopt(db: sqlite3.Connection, project: str, shared: list[Note]) -> None:
    """Give team notes a row, to keep what is learnt of them."""
    for note in shared:
        if (known := notes.find(db, project, note.id)) is None or known.text != note.text:
            notes.save(db, msgspec.structs.replace(note, project=project))


def _inherit_anchors(context: NoteContext, note: Note, superseded: str) -> None:
    old = context.visible.on_every_branch.by_id.get(superseded)
    if old is None or not old.anchors:
        return
    if note.scope == "global":
        context.call.warnings.append(f"a global note cannot take over the anchors of {old.id}")
    else:
        note.anchors = context.corrected(old, note.anchors)


def _check(context: NoteContext, request: RememberRequest, texts: list[str]) -> None:
    if not 0 < len(texts) <= _MOST_TEXTS:
        raise Refusal(f"give `text`, or from 1 to {_MOST_TEXTS} `texts`")
    if request.kinds and len(request.kinds) != len(texts):
        raise Refusal(f"give one of `kinds` for each text: {len(texts)}, not {len(request.kinds)}")
    if len(request.anchors) > writing.MOST_ANCHORS:
        raise Refusal(f"give at most {writing.MOST_ANCHORS} `anchors`")
    if request.supersedes and len(texts) > 1:
        raise Refusal("`supersedes` goes with one note; give it as `text`")
    if request.scope == "branch" and not context.service.checkout.branch:
        raise Refusal("no git branch is checked out, so there is no `branch` scope; use `project`")
    if request.scope == "global" and (request.anchors or request.kind == "digest"):
        raise Refusal(_NOT_GLOBAL)


def _kind(given: str, request: RememberRequest) -> WrittenKind:
    try:
        kind: WrittenKind = msgspec.convert(stored_kind(given), WrittenKind)
    except msgspec.ValidationError:
        choices = ", ".join(get_args(GivenWrittenKind))
        raise Refusal(f"bad kind {quoted(given)}; choose from {choices}") from None
    if kind == "digest" and request.scope == "global":
        raise Refusal(_NOT_GLOBAL)
    return kind


def _draft(
    context: NoteContext, request: RememberRequest, text: str, kind: str, provenance: Provenance
) -> Note | str:
    """A note, or the reason why there is none."""
    try:
        note = Note(
            id="",
            text=text,
            created=context.now,
            kind=_kind(kind, request),
            title=request.title,
            tags=request.tags,
            confidence=request.confidence,
            pinned=request.pinned,
            scope=request.scope,
            branch=context.service.checkout.branch if request.scope == "branch" else "",
            occurred=writing.moment_of(request.occurred_at) if request.occurred_at else None,
            provenance=provenance,
        )
        writing.tidy(note).anchors = anchors_for(context, note, request.anchors)
        return note
    except (Rejected, Refusal) as problem:
        return str(problem)


def anchors_for(context: NoteContext, note: Note, given: list[str]) -> list[Anchor]:
    if note.scope == "global":
        return []
    return context.anchoring.of_note(f"{note.title}. {note.text}", given, note.kind == "digest")
