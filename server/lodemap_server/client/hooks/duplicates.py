"""Let one hook speak, where a host gives the same event to several.

It does so when lodemap is in two scopes or also a plug-in, and Cursor runs Claude Code's hooks
beside its own. They run at once, and the first to create the event's file has it.
"""

import contextlib
import json
import os
import time
import zlib

from lodemap_server.client.hooks.events import Event
from lodemap_server.storage.home import home

_SECONDS = 5.0
"""Longer than a hook lives. The same event after that is a new one."""


def is_first(event: Event, root: str | None) -> bool:
    if not event.request.get("conversation"):
        return True  # Nothing tells it from the same event in another conversation.
    # Gemini CLI and Copilot stamp an event, and need not give each hook the same stamp.
    fields = {key: value for key, value in event.fields.items() if key != "timestamp"}
    name = f"{zlib.crc32(json.dumps([root, fields], sort_keys=True).encode()):08x}"
    folder = os.path.join(home(), "cache", "hook-events")
    with contextlib.suppress(OSError):  # Twice is better than never.
        for each in home(), os.path.dirname(folder), folder:
            os.makedirs(each, 0o700, exist_ok=True)
        _forget_old(folder)
        try:
            os.close(os.open(os.path.join(folder, name), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
    return True


def _forget_old(folder: str) -> None:
    for entry in os.scandir(folder):
        with contextlib.suppress(OSError):  # Another hook may be at it too.
            if abs(time.time() - entry.stat().st_mtime) > _SECONDS:
                os.unlink(entry.path)
