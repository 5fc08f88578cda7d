"""The messages between a front end and the server, and the channel that carries them."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import IO, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder

from lodemap_base.framing import LARGEST, frame, read_frame
from lodemap_index.api.text import Columns

VERSION = 3
"""Raised when a change would confuse an older client or daemon; each version has its own daemon."""


class _Message(Struct, tag=True, omit_defaults=True):
    pass


class Ask(_Message):
    id: int
    operation: str
    request: Raw
    columns: Columns = "utf-32"
    here: str = ""
    from_editor: bool = False
    caller: str = ""
    """The program that asks, as it names itself."""
    connection: str = ""
    """The same for all the requests of one client, even to another daemon."""
    for_text: bool = False
    """Whether the answer is to be read as text, where less is more, and not by a program."""


class Cancel(_Message):
    id: int


class Buffer(_Message):
    """An editor's text for a file, or None once it is closed."""

    path: str
    text: bytes | None = None
    unsaved: bool = False
    opened: tuple[float, float] | None = None
    """For a text that is as it was opened, the times between which the editor read it."""


class Spent(_Message):
    """The cost of a tool that ran in the client, for `status usage`."""

    tool: str
    chars: int
    seconds: float


class Stop(_Message):
    pass


class Hello(_Message):
    """The server's first message."""

    pid: int
    version: str


class Answered(_Message):
    id: int
    answer: Raw


class Failed(_Message):
    """A refusal or, if `internal`, a fault of ours."""

    id: int
    message: str
    internal: bool = False


class Progress(_Message):
    id: int
    done: int
    total: int


class Goodbye(_Message):
    """The server is leaving on purpose."""


ToServer = Ask | Cancel | Buffer | Spent | Stop
ToClient = Hello | Answered | Failed | Progress | Goodbye
TO_SERVER: Decoder[ToServer] = Decoder(ToServer)
TO_CLIENT: Decoder[ToClient] = Decoder(ToClient)

M = TypeVar("M")


class Channel(Generic[M]):
    """One thread receives; any may send. `hang_up` makes the other side, and so this one, end."""

    def __init__(
        self,
        reader: IO[bytes],
        write: Callable[[bytes], object],
        hang_up: Callable[[], None],
        decoder: Decoder[M],
    ) -> None:
        self._reader, self._write, self._hang_up, self._decoder = reader, write, hang_up, decoder
        self._sending = threading.Lock()
        self.screen: Callable[[Iterator[M]], Iterator[M]] = iter
        """Sees the messages first, and may delay or drop them."""

    def send(self, message: _Message) -> None:
        """A failure shows on the receiving side, as the end of the messages."""
        payload = msgspec.msgpack.encode(message)
        if len(payload) > LARGEST:
            payload = msgspec.msgpack.encode(_in_place_of(message))
        with self._sending, contextlib.suppress(OSError, ValueError):
            self._write(frame(payload))

    def receive(self) -> Iterator[M]:
        return self.screen(self._messages())

    def _messages(self) -> Iterator[M]:
        try:
            with contextlib.suppress(EOFError, OSError, ValueError, RecursionError):
                while True:
                    yield self._decoder.decode(read_frame(self._reader))
        finally:
            self._reader.close()
            self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._hang_up()


def _in_place_of(oversized: _Message) -> _Message:
    """The other side would hang up on it, and the client would then send or ask it again."""
    if isinstance(oversized, Buffer):
        return Buffer(oversized.path)
    assert isinstance(oversized, Answered | Failed)
    return Failed(oversized.id, f"the answer is over {LARGEST} bytes; ask for less")


def within_process() -> tuple[Channel[ToClient], Channel[ToServer]]:
    """The client's end and the server's, over pipes, which sandboxes allow."""

    def end(reading: int, writing: int, decoder: Decoder[M]) -> Channel[M]:
        writer = os.fdopen(writing, "wb")

        def write(data: bytes) -> None:
            writer.write(data)
            writer.flush()

        return Channel(os.fdopen(reading, "rb"), write, writer.close, decoder)

    (from_client, to_server), (from_server, to_client) = os.pipe(), os.pipe()
    return end(from_server, to_server, TO_CLIENT), end(from_client, to_client, TO_SERVER)
