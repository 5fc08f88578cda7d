"""Put a host's event to the daemon. It goes without `Client`, which would take long to import."""

import os

import msgspec

from lodemap_base.filesystem import real_path
from lodemap_index.api import roots
from lodemap_index.api.git import top_folder
from lodemap_server.client import launch
from lodemap_server.client.hooks.events import Event
from lodemap_server.transport import wire


def ask_daemon(event: Event, given: str | None) -> str:

    named = given or _project_folder(event.folder)
    root = roots.checked(named) if named else roots.around(event.folder)
    # A hook runs wherever its host does, and a folder of downloads is not to be indexed unasked.
    is_wanted = named or roots.is_project(root)
    channel = launch.started(root) if is_wanted else launch.running(root)
    if channel is None:
        return ""
    request = msgspec.Raw(msgspec.msgpack.encode(event.request))
    here = real_path(event.folder)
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

    folder = os.environ.get("CLAUDE_PROJECT_DIR")
    top = top_folder(real_path(current))
    return folder if folder and top in (None, top_folder(real_path(folder))) else None
