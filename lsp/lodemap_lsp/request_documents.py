"""The open documents as they were when a request arrived. Its positions are about those."""

import asyncio
import os
import time
from collections.abc import Mapping
from contextvars import ContextVar
from typing import NamedTuple

from lodemap_lsp.buffers import is_unsaved
from lodemap_lsp.folders import Folder, OpenDocument
from lodemap_server.client.connection import Buffers

_JUST_NOW = 1.0
_GRACE = 0.2
"""Seconds for reading a change that the editor sent before it saved."""


class Documents(NamedTuple):
    texts: Mapping[str, bytes]
    versions: Mapping[str, int]
    buffers: Mapping[Folder, Buffers]


AT_ARRIVAL: ContextVar[Documents | None] = ContextVar("at_arrival", default=None)
"""A handler's task starts later than its message is read, and perhaps after the next one is."""


async def is_saved_over(folder: Folder, pinned: Buffers) -> bool:
    """Whether a buffer that had no unsaved text has been both typed in and saved since."""

    def is_typed_in(path: str) -> bool:
        return folder.client.buffers.get(path, pinned[path]).text != pinned[path].text

    overwritten = [
        path
        for path, old in pinned.items()
        if not old.unsaved and (is_typed_in(path) or _was_just_written(folder, path))
        if is_unsaved(OpenDocument(folder, path), old.text or b"")
    ]
    if overwritten and not any(map(is_typed_in, overwritten)):
        await asyncio.sleep(_GRACE)
    return any(map(is_typed_in, overwritten))


def _was_just_written(folder: Folder, path: str) -> bool:
    try:
        return 0 <= time.time() - os.stat(f"{folder.client.root}/{path}").st_mtime < _JUST_NOW
    except OSError:
        return False
