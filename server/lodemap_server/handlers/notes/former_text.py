"""The text that older anchors were made from, in a file that is neither UTF-8 nor Windows-1252.

Anchors of format 1 may have been made before encodings were detected, when every byte that is not
UTF-8 was read as Windows-1252. Their code has not changed just because it is now read rightly.
"""

import re
from collections.abc import Callable

from lodemap_index.api.files import read_bytes
from lodemap_index.api.text import NotText, encoding_of
from lodemap_index.api.workspace import Snapshot

_STRAY = re.compile("[\udc80-\udcff]")


def former_reading(snapshot: Snapshot, path: str) -> Callable[[bytes], bytes] | None:
    """A function from any part of a file's text to how it used to be read; None for UTF."""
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
