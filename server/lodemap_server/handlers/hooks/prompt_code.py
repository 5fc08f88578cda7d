"""The code that a prompt is about."""

import contextlib
import threading
import time
from dataclasses import replace

from lodemap_base.errors import Cancelled
from lodemap_index.api import navigation
from lodemap_server.api.context import CONTEXT, Bundle, ContextRequest
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.hooks import relevance
from lodemap_server.handlers.hooks.listener import Listener
from lodemap_server.handlers.search.context import context

_GRACE_SECONDS = 0.3
"""Past the deadline. The rest of the hook's two seconds goes to its process and to stopping."""
_MOST_PENDING = 300
_MOST_NAMESAKES, _MOST_DECLARED = 4, 8
_CODE_TITLE = "Code that lodemap found for this prompt, which may not be all that matters:"
_NAMES_TITLE = "Where lodemap finds names in this prompt declared:"


def code_for(listener: Listener, question: str, budget: int) -> str:
    """Nothing, if it takes so long that the hook would give up, and lose the prompt's notes too."""
    call, is_late = listener.call, threading.Event()
    timer = threading.Timer(call.deadline + _GRACE_SECONDS - time.monotonic(), is_late.set)
    timer.daemon = True
    timer.start()
    try:
        with contextlib.closing(replace(call, cancelled=is_late, _query=None)) as limited:
            return _code_for(limited, listener, question, budget)
    except Cancelled:
        return ""
    finally:
        timer.cancel()


def _code_for(call: Call, listener: Listener, question: str, budget: int) -> str:
    """The best of a part of the files would pass for the best there is, so it is never offered."""
    query = call.query
    named = relevance.declarations_in(query, question)
    if call.not_searched:
        return ""
    # A search that cannot finish would only put every file ahead of the agent's own questions.
    is_indexed = call.workspace.fact_store.pending <= _MOST_PENDING
    if is_indexed and (bundle := _bundle_for(call, question, bool(named), budget)):
        bundle.warnings = []
        bundle.notes = [each for each in bundle.notes if not listener.has_seen(each)]
        listener.shown(bundle.notes)
        return f"{_CODE_TITLE}\n{CONTEXT.text(bundle, Style())}"
    rare = [each for found in named if len(found) <= _MOST_NAMESAKES for each in found]
    declared = [navigation.of_symbol(query, *each) for each in rare[:_MOST_DECLARED]]
    return "\n".join([_NAMES_TITLE, *Style().declarations(declared)]) if declared else ""


def _bundle_for(call: Call, question: str, has_names: bool, budget: int) -> Bundle | None:
    query, search_index = call.query, call.workspace.search_index
    files = list(relevance.files_in(query, question))
    is_named, topic = has_names or bool(files), relevance.Topic(search_index, query, question)
    if is_named:
        search_index.corpus(query)  # To learn at once whether the search would be partial.
    if not (is_named or topic.may_fit) or call.not_searched:
        return None
    # Not through `nested`, which would enter a mere guess in the journal of the agent's work.
    asked = ContextRequest(query=question, active_files=files, max_chars=budget)
    bundle = context(call, asked)
    found = [
        relevance.FoundCode(each.path, each.name, each.line, each.end_line or each.line)
        for group in (bundle.bodies, bundle.signatures)
        for each in group
    ]
    return bundle if found and not call.not_searched and (is_named or topic.fits(found)) else None
