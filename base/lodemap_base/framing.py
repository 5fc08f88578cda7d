"""Length-prefixed messages, as they pass between lodemap's processes."""

from typing import IO, Final

LARGEST: Final = 2**28


def frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(4) + payload


def read_frame(stream: IO[bytes]) -> bytes:
    """The next message. Raises EOFError when the other side is gone or makes no sense."""
    header = stream.read(4)
    size = int.from_bytes(header)
    if len(header) < 4 or size > LARGEST or len(payload := stream.read(size)) < size:
        raise EOFError
    return payload
