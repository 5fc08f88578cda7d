"""Read an editor's first message before pygls is imported, so that indexing can start meanwhile."""

import contextlib
import io
import json
import re
import threading
from typing import BinaryIO

from lodemap_base.errors import Refusal
from lodemap_index.api import roots
from lodemap_server.client import launch, uris

_LENGTH = re.compile(rb"Content-Length: (\d{1,6})\r\n")


class Input:
    """A stream that is taken in a message at a time."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.first_message = self.take()

    def take(self) -> bytes:
        """Have the next message with its header in `taken`, or else a line. Returns the message."""
        head, body = self.stream.readline(), b""
        if length := _LENGTH.fullmatch(head):
            while (line := self.stream.readline()).strip():
                head += line
            head += line
            body = self.stream.read(int(length[1]))
        self.taken = io.BytesIO(head + body)
        return body


def warm_up(root: str | None, first_message: bytes) -> None:
    def start() -> None:
        # What is wrong with the message or the root is reported when pygls gets to it.
        with contextlib.suppress(
            ValueError, LookupError, TypeError, AttributeError, Refusal, OSError
        ):
            params = json.loads(first_message)["params"]
            named = params.get("workspaceFolders") or [{"uri": params["rootUri"]}]
            if folder := root or uris.to_path(named[0]["uri"]):
                launch.started(roots.checked(folder)).close()

    threading.Thread(target=start, name="warm-up", daemon=True).start()
