"""Run `hook`."""

import time
from typing import TYPE_CHECKING

from lodemap_server.hooks import pointers, relevance, warming
from lodemap_server.memory import offering
from lodemap_server.operations.brief import BRIEF, BriefRequest
from lodemap_server.operations.context import CONTEXT, Bundle, ContextRequest
from lodemap_server.operations.hook import HOOK, HookRequest, Said
from lodemap_server.operations.style import Style

if TYPE_CHECKING:
    from lodemap_server.call import Call

_CODE_CHARS = 3000
_NOTE_CHARS = 1000
_MOST_POINTERS = 3
_MOST_PENDING = 300
_FIRST_SCAN_SECONDS = 1.0
_BRIEF_TITLE = "The brief from lodemap, this repository's code index and memory:"
_CODE_TITLE = "Code that lodemap found for this prompt, which may not be all that matters:"
_NOTES_TITLE = "Notes in lodemap's memory that fit this prompt:"


def answer(call: "Call", request: HookRequest) -> Said:
    started = time.monotonic()
    if request.start:
        parts = [_brief(call)]
    elif request.prompt:
        parts = _for_prompt(call, request.prompt)
    else:
        parts = [
            pointers.to_outline(call.query, path, request.read_lines) for path in request.reads
        ]
        parts += [pointers.to_edit(call.query, e.path, e.old, e.new) for e in request.edits]
    text = "\n\n".join([part for part in dict.fromkeys(parts) if part][:_MOST_POINTERS])
    if text:
        call.usage.record(HOOK.name, len(text), time.monotonic() - started)
    return Said(text=text)


def _brief(call: "Call") -> str:
    call.deadline += _FIRST_SCAN_SECONDS
    text = BRIEF.text(call.nested(BRIEF, BriefRequest()), Style())
    if call.server_mode == "daemon":
        warming.warm_up(call.workspace)
    return f"{_BRIEF_TITLE}\n{text}"


def _for_prompt(call: "Call", prompt: str) -> list[str]:
    if not relevance.says_enough(prompt):
        return []
    bundle = _code_for(call, relevance.question_in(prompt))
    notes = offering.for_prompt(call, prompt, _NOTE_CHARS)
    parts = ["\n".join([_NOTES_TITLE, *notes])] if notes else []
    if bundle is not None:
        listed = {line.partition(" ")[0] for line in notes}
        bundle.notes, bundle.warnings = [n for n in bundle.notes if n.id not in listed], []
        parts.append(f"{_CODE_TITLE}\n{CONTEXT.text(bundle, Style())}")
    return parts


def _code_for(call: "Call", question: str) -> Bundle | None:
    query = call.query
    # It could not finish in time, and would put every file ahead of the agent's own questions.
    if query.snapshot.unread or call.workspace.supply.pending > _MOST_PENDING:
        return None
    files = list(relevance.files_in(query, question))
    is_named = bool(files) or relevance.names_code(query, question)
    topic = relevance.Topic(call.workspace.library, query, question)
    if not is_named and not topic.may_fit:
        return None
    # Not through `nested`, which would enter a mere guess in the journal of the agent's work.
    asked = ContextRequest(query=question, active_files=files, max_chars=_CODE_CHARS)
    bundle = CONTEXT.run(call, asked)
    found = [
        relevance.Found(each.path, each.name, each.line, each.end_line or each.line)
        for group in (bundle.bodies, bundle.signatures)
        for each in group
    ]
    # The best of a part of the files would pass for the best there is.
    is_whole = not call.not_searched
    return bundle if is_whole and found and (is_named or topic.fits(found)) else None
