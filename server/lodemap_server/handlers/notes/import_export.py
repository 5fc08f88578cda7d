"""Import and export notes."""

import sqlite3

import msgspec

from lodemap_base.errors import Refusal
from lodemap_memory import writing
from lodemap_memory.exchange import formats, markdown
from lodemap_memory.exchange.formats import Incoming
from lodemap_memory.model import Anchor, Note
from lodemap_memory.secrets import secret_in
from lodemap_memory.storage import notes
from lodemap_server.api.notes import (
    LARGEST_DOCUMENT,
    Document,
    Exported,
    ExportRequest,
    Imported,
    ImportRequest,
)
from lodemap_server.api.remember import SaveOutcome
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes import remember
from lodemap_server.handlers.notes.changes import own_note
from lodemap_server.handlers.notes.note_context import NoteContext
from lodemap_server.storage.notes import team_notes
from lodemap_server.storage.notes.store import refusing


@refusing()
def import_notes(call: Call, request: ImportRequest) -> Imported:
    context = NoteContext(call)
    found = [each for d in request.documents for each in formats.read(d.name, d.text, context.now)]
    drafts = [_draft(context, each) for each in found]
    call.warnings += [f"{each.origin}: {doubt}" for each in found for doubt in each.doubts]
    rewritten = [each.note for each in found if each.note and each.is_rewritten]
    earlier = _earlier_imports(context, rewritten)

    def write(db: sqlite3.Connection, project: str) -> list[SaveOutcome]:
        outcomes, renamed, fresh = [], {}, []
        for draft in drafts:
            # Importing twice must neither strengthen a note nor bring back one that was put away.
            if isinstance(draft, Note) and (known := _already(db, project, draft)):
                renamed[draft.id] = known.id
                outcomes.append(SaveOutcome(known.id, repeat=True))
            elif isinstance(draft, Note):
                former = draft.id
                outcomes.append(remember.outcome_of(writing.add(db, project, draft), draft))
                renamed[former] = draft.id
                fresh.append(draft)
            else:
                outcomes.append(SaveOutcome(None, error=draft))
        for note in fresh:
            if note.replacement or note.learning.related:
                note.replacement = note.replacement and renamed.get(note.replacement, "")
                related = note.learning.related.items()
                note.learning.related = {renamed[k]: why for k, why in related if k in renamed}
                notes.save(db, note)
        _supersede(db, project, earlier, fresh, {each.id for each in outcomes}, context.now)
        return outcomes

    outcomes = context.service.write_once(context.request_key, list[SaveOutcome], write)
    items = remember.answer_of(context, outcomes).items
    return Imported(origins=[each.origin for each in found], items=items)


def _file_of(note: Note) -> tuple[str, str]:
    return note.provenance.client, note.title


def _earlier_imports(context: NoteContext, rewritten: list[Note]) -> dict[tuple[str, str], str]:
    """The ids of the notes in use that these files gave before, unless edited here since."""
    files = set(map(_file_of, rewritten))
    return {
        _file_of(note): note.id
        for note in context.service.stored().values()
        if _file_of(note) in files and note.status == "active" and not note.updated
    }


def _supersede(
    db: sqlite3.Connection,
    project: str,
    earlier: dict[tuple[str, str], str],
    fresh: list[Note],
    still_said: set[str | None],
    now: float,
) -> None:
    for note in fresh:
        key = earlier.get(_file_of(note))
        if key and key not in still_said and (old := notes.find(db, project, key)):
            old.status, old.replacement, old.updated = "superseded", note.id, now
            notes.save(db, old)


def _already(db: sqlite3.Connection, project: str, draft: Note) -> Note | None:
    if draft.kind in ("episode", "procedure"):  # Two tasks may well have had the same words.
        alike = [note for note in notes.saying(db, project, draft.text) if note.kind == draft.kind]
        return next((note for note in alike if int(note.created) == int(draft.created)), None)
    return writing.repeated(db, project, draft)


def _draft(context: NoteContext, incoming: Incoming) -> Note | str:
    if (note := incoming.note) is None:
        return incoming.error
    if note.scope == "branch":
        note.branch = note.branch or context.service.checkout.branch
    if note.scope == "team" or (note.scope == "branch" and not note.branch):
        note.scope, note.source = "project", ""
    for target in incoming.targets[: writing.MOST_ANCHORS] if note.scope != "global" else ():
        try:
            note.anchors.append(context.anchoring.given(target, note.kind == "digest"))
        except Refusal as refusal:
            incoming.doubts.append(f"its anchor is kept as it was typed: {refusal}")
            note.anchors.append(
                team_notes.unverified_anchor(target, context.service.checkout.prefix)
            )
    note.anchors = note.anchors or remember.anchors_for(context, note, [])
    return note


@refusing()
def export_notes(call: Call, request: ExportRequest) -> Exported:
    context = NoteContext(call)
    call.warnings += context.visible.warnings
    chosen = [own_note(context, key) for key in dict.fromkeys(request.ids)] or [
        note for note in context.service.stored().values() if note.scope != "team"
    ]
    if request.form == "json":
        if len((text := formats.export(chosen)).encode()) > LARGEST_DOCUMENT:
            raise Refusal(
                f"the export is over {LARGEST_DOCUMENT} bytes, more than an import takes;"
                " use `--markdown`, or `lodemap notes backup`"
            )
        return Exported(documents=[Document("notes.json", text)], count=len(chosen))
    documents = []
    for note in chosen:
        name = markdown.file_name(note.title or note.text, note.id)
        note = _for_the_team(context, note) if request.form == "team" else note
        documents.append(Document(name, formats.to_markdown(note)))
    return Exported(documents=documents, count=len(chosen))


def _for_the_team(context: NoteContext, note: Note) -> Note:
    if secret := secret_in(" ".join([note.prose, *note.steps, *note.caveats])):
        raise Refusal(f"{note.id} seems to hold {secret}; `lodemap notes edit` it before sharing")
    if not context.is_active(note):
        raise Refusal(f"{note.id} is {context.state(note)[0]}; share a note that is in use")
    anchors: list[Anchor] = [
        msgspec.structs.replace(
            anchor,
            path=path,
            followed=_inside(context, anchor.followed),
            lookalikes=_inside(context, anchor.lookalikes),
        )
        for anchor in note.anchors
        if (path := context.checker.local(anchor.path)) is not None
    ]
    if outside := [a.target for a in note.anchors if context.checker.local(a.path) is None]:
        context.call.warnings.append(
            f"the team's copy of {note.id} has no anchor on {', '.join(outside)}, outside this root"
        )
    return msgspec.structs.replace(note, id="", scope="project", branch="", anchors=anchors)


def _inside(context: NoteContext, places: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(path, name) for whole, name in places if (path := context.checker.local(whole))]
