"""Put a host's event to the daemon. It goes without `Client`, which would take long to import."""

import os
from collections.abc import Callable

import msgspec

from lodemap_base.filesystem import real_path
from lodemap_index.api import roots
from lodemap_index.api.git import top_folder
from lodemap_server.client import launch
from lodemap_server.client.hooks.events import Event
from lodemap_server.transport import wire


def ask_daemon(event: Event, given: str | None, before_starting: Callable[[], None]) -> str:
    named = given or _project_folder(event.folder)
    root = roots.checked(named) if named else roots.around(event.folder)
    # A hook runs wherever its host does, and a folder of downloads is not to be indexed unasked.
    if (channel := launch.running(root)) is None and (named or roots.is_project(root)):
        before_starting()
        channel = launch.started(root)
    if channel is None:
        return ""
    request = msgspec.Raw(msgspec.msgpack.encode(event.request))
    here = real_path(event.folder)
    here = here if roots.is_inside(root, here) else ""
    # A conversation's hooks count as one connection, whose requests each need their own number.
    connection = f"conversation {event.request['conversation'] or os.urandom(8).hex()}"
    number = int.from_bytes(os.urandom(7))
    channel.send(wire.Ask(number, "hook", request, here=here, connection=connection))
    for message in channel.receive():
        if isinstance(message, wire.Answered):
            return str(msgspec.msgpack.decode(message.answer).get("text", ""))
        if isinstance(message, wire.Failed):
            break
    return ""


def _project_folder(current: str) -> str | None:
    """The MCP server's root, unless the agent has moved on to another worktree or repository."""

    folder = os.environ.get("CLAUDE_PROJECT_DIR")
    top = top_folder(real_path(current))
    return folder if folder and top in (None, top_folder(real_path(folder))) else None
