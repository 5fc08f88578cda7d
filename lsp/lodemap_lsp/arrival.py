"""The open documents as they were when a request arrived. Its positions are about those."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import NamedTuple

from lodemap_lsp.folders import Folder
from lodemap_server.client import Buffers


class Documents(NamedTuple):
    texts: Mapping[str, bytes]
    versions: Mapping[str, int]
    buffers: Mapping[Folder, Buffers]


AT_ARRIVAL: ContextVar[Documents | None] = ContextVar("at_arrival", default=None)
"""A handler's task starts later than its message is read, and perhaps after the next one is."""
