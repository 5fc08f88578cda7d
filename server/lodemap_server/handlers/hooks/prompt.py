"""Answer a prompt: keep its standing instructions, and give the notes and the code that fit."""

import contextlib
import sqlite3

from lodemap_base.errors import Cancelled
from lodemap_index.api.types import shortened
from lodemap_memory import writing
from lodemap_memory.capture import instructions, own_words
from lodemap_memory.capture.instructions import Instruction
from lodemap_memory.errors import StoreProblem
from lodemap_memory.model import Note
from lodemap_memory.secrets import may_hold_secret
from lodemap_server.handlers.hooks import episode, prompt_code, relevance
from lodemap_server.handlers.hooks.listener import Listener
from lodemap_server.handlers.notes.remember import anchors_for

_BUDGET = 4000
_NOTE_CHARS, _CODE_CHARS, _LEAST_CODE = 2500, 3000, 1000
_MOST_NOTES = 6
_NOTES_TITLE = "Notes in lodemap's memory that fit this prompt:"
_HAS_SECRET = "lodemap did not save an instruction in this prompt, as it may hold a secret."


def for_prompt(listener: Listener, prompt: str) -> list[str]:
    # A host sends a subagent's report or a command's end as a prompt too.
    if prompt.lstrip().startswith("<task-notification>"):
        return []
    reading = instructions.read(prompt)
    if listener.captures and not listener.agent:
        news = _capture(listener, reading.instructions), _HAS_SECRET * reading.has_secret
        if (told := "\n".join(filter(None, news))) not in listener.conversation.unsent:
            listener.conversation.unsent = f"{listener.conversation.unsent}\n{told}".strip()
    rest = reading.rest
    if not relevance.says_enough(rest):
        return []
    # Of a prompt, only this is ever stored: not what was pasted, nor what may hold a secret.
    own = [each.text for each in own_words.sentences_of(rest) if not may_hold_secret(each.text)]
    typed = " ".join(" ".join(own).split())
    episode.hear(listener, typed)
    parts = [_notes_for(listener, rest, typed)]
    room = min(_CODE_CHARS, _BUDGET - len(listener.conversation.unsent + parts[0]))
    if room >= _LEAST_CODE:
        parts.append(prompt_code.code_for(listener, relevance.question_in(rest), room))
    return parts


def _notes_for(listener: Listener, prompt: str, typed: str) -> str:
    context, task = listener.context, listener.conversation.task
    try:
        matches = context.matches(prompt[:2000], context.may_offer)
    except StoreProblem:
        return ""
    strong = [match.note for match in matches if not match.weak]
    # Episodes are in the words of prompts, and would crowd out what was learnt.
    earlier = [
        n for n in strong if n.kind == "episode" and not (task and n.provenance.task == task)
    ]
    best = [note for note in strong if note.kind != "episode"][:_MOST_NOTES] + earlier[:1]
    notes = [note for note in best if not listener.knows(note)]
    return listener.tell(_NOTES_TITLE, notes, _NOTE_CHARS, typed)


def _capture(listener: Listener, found: list[Instruction]) -> str:
    if not found:
        return ""
    context = listener.context
    drafts = [_draft(listener, each) for each in found]
    try:
        peers = context.peers

        def write(db: sqlite3.Connection, project: str) -> list[writing.Saved]:
            return [writing.remember(db, project, draft, peers) for draft in drafts]

        saved = context.service.write_once(context.request_key, list[writing.Saved], write)
    except StoreProblem as problem:
        return f"lodemap could not save the user's standing instruction: {problem}"
    for draft, result in zip(drafts, saved, strict=True):
        draft.id = result.id
    listener.told(drafts)
    listener.call.workspace.search_index.prompt_for_prose()
    return "\n".join(_report(*pair) for pair in zip(drafts, saved, strict=True))


def _draft(listener: Listener, instruction: Instruction) -> Note:
    context = listener.context
    note = Note(id="", text=instruction.text, created=context.now, kind=instruction.kind)
    note.scope = "global" if instruction.is_global else "project"
    note.provenance = context.provenance()
    note.provenance.captured, note.provenance.task = True, listener.conversation.task
    with contextlib.suppress(Cancelled):  # The hook has given up on a cold index. Save it anyway.
        note.anchors = anchors_for(context, note, [])
    return writing.tidy(note)


def _report(note: Note, saved: writing.Saved) -> str:
    how = "already has" if saved.repeat and not saved.revived else "has saved"
    where = ", for all projects" if note.scope == "global" else ""
    lines = [
        f"lodemap {how} the user's words as note {note.id} ({note.kind}{where}), so they need no"
        f" `remember`: {_quoted(note)}. If they were not meant to last, `feedback`"
        " with the verdict `forget` takes the note back."
    ]
    lines += [
        f"It may disagree with the older note {old.id}: {_quoted(old)}. If so, `feedback` with"
        f" `stale`, the reason `superseded` and the replacement {note.id} retires that one."
        for old in saved.contradicts[:2]
    ]
    return "\n".join(lines)


def _quoted(note: Note) -> str:
    return f'"{shortened(" ".join(note.text.split()), 120)}"'
