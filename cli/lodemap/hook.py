"""`lodemap hook`. A host waits for it at every prompt, so it imports no more than it must.

A status other than 0 would block the prompt or deny the tool, so every way out is `_leave`.
"""

import gc
import json
import os
import sys
import threading
from typing import Any, NoReturn

from lodemap_server.client.hooks.events import Event, event_in

_SECONDS = 2.0
_START_SECONDS = 4.0
_LARGEST_EVENT = 64_000_000

_leaving = threading.Lock()


def is_typed() -> bool:
    """Whether a person runs it, who wants its help rather than silence."""
    return os.isatty(0)


def root_in(arguments: list[str]) -> str | None:
    """All else is ignored, since a usage error's status would block the prompt."""
    words = [part for word in arguments for part in word.replace("--root=", "--root\0").split("\0")]
    return words[words.index("--root") + 1] if "--root" in words[:-1] else None


def answer(root: str | None) -> NoReturn:
    """Reply to the event on standard input, or leave quietly."""
    output = b""
    gc.disable()  # Nothing is worth collecting in so short a life.
    try:
        timer = _leave_after(_SECONDS)
        if event := event_in(sys.stdin.buffer.read(_LARGEST_EVENT)):
            if event.request.get("start"):  # The daemon may have to start too.
                timer.cancel()
                _leave_after(_START_SECONDS)
            if reply := _reply(event, root):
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


def _reply(event: Event, root: str | None) -> dict[str, Any] | None:
    from lodemap_server.client.hooks import worktree

    if not event.request:
        return worktree.reply_to_our_tool(event, root)
    parts = [_asked(event, root)]
    if event.request.keys() & {"start", "prompt"}:
        parts.insert(0, worktree.advice(event, root))
    return event.reply(text) if (text := "\n\n".join(filter(None, parts))) else None


def _asked(event: Event, given: str | None) -> str:
    import msgspec

    from lodemap_index.files import projects, roots
    from lodemap_server.client import launch
    from lodemap_server.transport import wire

    named = given or _project_folder(event.folder)
    root = roots.checked(named) if named else roots.around(event.folder)
    # A hook runs wherever its host does, and a folder of downloads is not to be indexed unasked.
    is_wanted = named or projects.is_project(root)
    channel = launch.started(root) if is_wanted else launch.running(root)
    if channel is None:
        return ""
    request = msgspec.Raw(msgspec.msgpack.encode(event.request))
    here = os.path.realpath(event.folder)
    here = here if roots.is_inside(root, here) else ""
    channel.send(wire.Ask(1, "hook", request, here=here, connection=os.urandom(8).hex()))
    for message in channel.receive():
        if isinstance(message, wire.Answered):
            return str(msgspec.msgpack.decode(message.answer).get("text", ""))
        if isinstance(message, wire.Failed):
            break
    return ""


def _project_folder(current: str) -> str | None:
    """The MCP server's root, unless the agent has moved on to another worktree or repository."""
    from lodemap_index.files.git import top_folder

    folder = os.environ.get("CLAUDE_PROJECT_DIR")
    top = top_folder(os.path.realpath(current))
    return folder if folder and top in (None, top_folder(os.path.realpath(folder))) else None
