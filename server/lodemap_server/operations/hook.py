"""`hook`: the whole text for one of a host's events, so that the hook's own process stays small."""

import time
from typing import TYPE_CHECKING

from msgspec import Struct

from lodemap_server.operations.context import CONTEXT, ContextRequest
from lodemap_server.operations.operation import Answer, Operation, Request
from lodemap_server.operations.style import Style

if TYPE_CHECKING:
    from lodemap_server.call import Call

_CODE_CHARS = 3000
_NOTE_CHARS = 1000
_CODE_TITLE = "Code that lodemap found for this prompt, which may not be all that matters:"


class HostEdit(Struct):
    path: str
    old: str
    new: str


class HookRequest(Request):
    start: bool = False
    prompt: str = ""
    reads: list[str] = []
    read_lines: int = 0
    """How many lines are read from the top; 0 for all."""
    edits: list[HostEdit] = []


class Said(Answer):
    text: str = ""


def run(call: "Call", request: HookRequest) -> Said:
    from lodemap_server.hooks import pointers, warming

    started = time.monotonic()
    if request.start:
        parts = []
        if call.server_mode == "daemon":
            warming.warm_up(call.workspace)
    elif request.prompt:
        parts = [_code_for(call, request.prompt)]
    else:
        parts = [pointers.to_outline(call.query, p, request.read_lines) for p in request.reads[:3]]
        parts += [pointers.to_edit(call.query, e.path, e.old, e.new) for e in request.edits]
    text = "\n\n".join(filter(None, dict.fromkeys(parts)))
    if text:
        call.usage.record(HOOK.name, len(text), time.monotonic() - started)
    return Said(text=text)


def _code_for(call: "Call", prompt: str) -> str:
    from lodemap_server.hooks import relevance

    query, prompt = call.query, relevance.question_in(prompt)
    files = list(relevance.files_in(query, prompt))
    is_named = bool(files) or relevance.names_code(query, prompt)
    topic = relevance.Topic(call.workspace.library, query, prompt)
    if not is_named and not topic.may_fit:
        return ""
    asked = ContextRequest(query=prompt, active_files=files, max_chars=_CODE_CHARS)
    bundle = call.nested(CONTEXT, asked)
    found = [
        relevance.Found(each.path, each.name, each.line, each.end_line or each.line)
        for group in (bundle.bodies, bundle.signatures)
        for each in group
    ]
    # The best of a part of the files would pass for the best there is.
    if bundle.not_searched or not found or not (is_named or topic.fits(found)):
        return ""
    bundle.warnings = []
    return f"{_CODE_TITLE}\n{CONTEXT.text(bundle, Style())}"


HOOK = Operation("hook", HookRequest, Said, run, patience=1.2)
