"""`lodemap hook`. A host waits for it at every prompt, so it imports no more than it must.

A status other than 0 would block the prompt or deny the tool, so every way out is `_leave`.
"""

import gc
import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from lodemap_server.client.hooks.events import Event, event_in

_SECONDS = 2.0
_START_SECONDS = 4.0
_LARGEST_EVENT = 64_000_000
_FOR_SUBAGENTS = (
    "lodemap's tools, which are also commands, are cheaper and more exact than grep and whole-file"
    " reads: `context` for a question in words, `definition` or `references` for a name, and"
    " `outline` before `read`."
)

_leaving = threading.Lock()


def is_typed() -> bool:
    """Whether a person runs it, who wants its help rather than silence."""
    return os.isatty(0)


def is_meant(arguments: list[str]) -> bool:
    """Cursor runs Claude Code's hooks too, and its documentation knows nothing of their `args`."""
    if not arguments:
        return "CURSOR_PROJECT_DIR" in os.environ and not is_typed()
    return arguments[0] == "hook" and not {"-h", "--help"} & set(arguments) and not is_typed()


def value_of(flag: str, arguments: list[str]) -> str | None:
    """All else is ignored, since a usage error's status would block the prompt."""
    words = [
        part for word in arguments for part in word.replace(f"{flag}=", f"{flag}\0").split("\0")
    ]
    return words[words.index(flag) + 1] if flag in words[:-1] else None


def answer(root: str | None, home: str | None, plugin: str | None) -> NoReturn:
    """Reply to the event on standard input, or leave quietly."""
    output = b""
    gc.disable()  # Nothing is worth collecting in so short a life.
    try:
        timer = _leave_after(_SECONDS)
        if home:
            os.environ["LODEMAP_HOME"] = home
        if event := event_in(sys.stdin.buffer.read(_LARGEST_EVENT)):

            def allow_for_a_start() -> None:
                """A prompt may hold an instruction, which would be lost if the hook gave up."""
                if event.request.keys() & {"start", "prompt"}:
                    timer.cancel()
                    _leave_after(_START_SECONDS)

            if event.request.get("start"):
                allow_for_a_start()
            if reply := _reply(event, root, allow_for_a_start) | _notice(event, plugin):
                output = json.dumps(reply).encode() + b"\n"
    finally:
        _leave(output)


def _leave_after(seconds: float) -> threading.Timer:
    timer = threading.Timer(seconds, _leave, [b""])
    timer.start()
    return timer


def _leave(output: bytes) -> NoReturn:
    _leaving.acquire()  # The deadline must not cut a reply in half.
    try:
        while output:
            output = output[os.write(1, output) :]
    finally:
        os._exit(0)


def _reply(event: Event, root: str | None, before_starting: Callable[[], None]) -> dict[str, Any]:
    from lodemap_server.client.hooks import worktree

    if not event.request:
        return worktree.reply_to_our_tool(event, root) or {}
    from lodemap_server.client.hooks import duplicates
    from lodemap_server.client.hooks.ask import ask_daemon

    # Before the daemon is asked, which counts what it sends.
    if not duplicates.is_first(event, root):
        return {}
    parts = [ask_daemon(event, root, before_starting)]
    if parts[0] and event.fields.get("hook_event_name") == "SubagentStart":
        parts.append(_FOR_SUBAGENTS)
    if event.request.keys() & {"start", "prompt"}:
        parts.insert(0, worktree.advice(event, root))
    return event.reply(text) if (text := "\n\n".join(filter(None, parts))) else {}


def _notice(event: Event, plugin: str | None) -> dict[str, Any]:
    """The host shows it to the user, and not to the agent."""
    if not plugin or event.fields.get("source") != "startup":
        return {}
    from lodemap_server.client.setup.plugins import notice_of_second_server

    return {"systemMessage": text} if (text := notice_of_second_server(plugin)) else {}
