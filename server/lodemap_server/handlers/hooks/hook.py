"""Handle `hook`: the brief, or the notes and code for a prompt, or a pointer to a cheaper tool."""

import time

from lodemap_index.api import navigation
from lodemap_server.api.brief import BRIEF, BriefRequest
from lodemap_server.api.context import CONTEXT, Bundle, ContextRequest
from lodemap_server.api.hook import HOOK, HookReply, HookRequest
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.hooks import pointers, relevance
from lodemap_server.handlers.notes import automatic
from lodemap_server.handlers.search import warm_up
from lodemap_server.handlers.search.context import context

_CODE_CHARS = 3000
_NOTE_CHARS = 1000
_MOST_POINTERS = 3
_MOST_PENDING = 300
_MOST_NAMESAKES, _MOST_DECLARED = 4, 8
_FIRST_SCAN_SECONDS = 1.0
_BRIEF_TITLE = "The brief from lodemap, this repository's code index and memory:"
_CODE_TITLE = "Code that lodemap found for this prompt, which may not be all that matters:"
_NAMES_TITLE = "Where lodemap finds names in this prompt declared:"
_NOTES_TITLE = "Notes in lodemap's memory that fit this prompt:"


def hook(call: Call, request: HookRequest) -> HookReply:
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
    return HookReply(text=text)


def _brief(call: Call) -> str:
    call.deadline += _FIRST_SCAN_SECONDS
    text = BRIEF.text(call.nested(BRIEF, BriefRequest()), Style())
    if call.server_mode == "daemon":
        warm_up.warm_up(call.workspace)
    return f"{_BRIEF_TITLE}\n{text}"


def _for_prompt(call: Call, prompt: str) -> list[str]:
    if not relevance.says_enough(prompt):
        return []
    notes = automatic.for_prompt(call, prompt, _NOTE_CHARS)
    code = _code_for(call, relevance.question_in(prompt), {row.split(" ")[0] for row in notes})
    return ["\n".join([title, *rows]) for title, rows in ((_NOTES_TITLE, notes), code) if rows]


def _code_for(call: Call, question: str, given_notes: set[str]) -> tuple[str, list[str]]:
    """The best of a part of the files would pass for the best there is, so it is never offered."""
    query = call.query
    named = relevance.declarations_in(query, question)
    if call.not_searched:
        return "", []
    # A search that cannot finish would only put every file ahead of the agent's own questions.
    is_indexed = call.workspace.fact_store.pending <= _MOST_PENDING
    if is_indexed and (bundle := _bundle_for(call, question, bool(named))):
        bundle.notes = [note for note in bundle.notes if note.id not in given_notes]
        bundle.warnings = []
        return _CODE_TITLE, [CONTEXT.text(bundle, Style())]
    rare = [each for found in named if len(found) <= _MOST_NAMESAKES for each in found]
    declared = [navigation.of_symbol(query, *each) for each in rare[:_MOST_DECLARED]]
    return _NAMES_TITLE, Style().declarations(declared)


def _bundle_for(call: Call, question: str, has_names: bool) -> Bundle | None:
    query, search_index = call.query, call.workspace.search_index
    files = list(relevance.files_in(query, question))
    is_named, topic = has_names or bool(files), relevance.Topic(search_index, query, question)
    if not (is_named or topic.may_fit) or call.not_searched:
        return None
    # Not through `nested`, which would enter a mere guess in the journal of the agent's work.
    asked = ContextRequest(query=question, active_files=files, max_chars=_CODE_CHARS)
    bundle = context(call, asked)
    found = [
        relevance.FoundCode(each.path, each.name, each.line, each.end_line or each.line)
        for group in (bundle.bodies, bundle.signatures)
        for each in group
    ]
    return bundle if found and not call.not_searched and (is_named or topic.fits(found)) else None
