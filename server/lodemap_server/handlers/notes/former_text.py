"""Match the anchors of format 1 whose digests are of a legacy file read as Windows-1252.

A lodemap without chardet stores such digests, as it reads every byte that is not UTF-8 that way.
Their code has not changed just because the file's real encoding is detected.
"""

import re
from collections.abc import Callable

from lodemap_index.api.files import read_bytes
from lodemap_index.api.text import NotText, encoding_of
from lodemap_index.api.workspace import Snapshot

_STRAY = re.compile("[\udc80-\udcff]")


def former_reading(snapshot: Snapshot, path: str) -> Callable[[bytes], bytes] | None:
    """A function from any part of a file's text to its Windows-1252 reading; None for UTF."""
    if snapshot.source(path).data.isascii():
        return None
    try:
        codec = encoding_of(read_bytes(f"{snapshot.root}/{path}")[1] or b"")
    except (OSError, NotText):
        return None

    def former(part: bytes) -> bytes:
        text = part.decode().encode(codec, "replace").decode(errors="surrogateescape")
        return _STRAY.sub(_as_western, text).encode()

    return None if codec.startswith("utf") else former


def _as_western(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", "replace")
