"""The daemon's endpoint on Linux and macOS: a socket in a private folder."""

import contextlib
import os
import socket
import sys

from msgspec.msgpack import Decoder

from lodemap_base.stamps import stamp_at
from lodemap_server.transport import wire
from lodemap_server.transport.address import Address

assert sys.platform != "win32"


class Listener:
    def __init__(self, address: Address) -> None:
        self._path, self._socket = address.socket, socket.socket(socket.AF_UNIX)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._path)
        self._socket.bind(self._path)
        self._socket.listen(128)
        self._bound = stamp_at(self._path)[3]

    def accept(self) -> wire.Channel[wire.ToServer]:
        return _channel(self._socket.accept()[0], wire.TO_SERVER)

    @property
    def can_be_found(self) -> bool:
        return stamp_at(self._path)[3] == self._bound


def connect(
    address: Address, seconds: float, keeps_limit: bool
) -> wire.Channel[wire.ToClient] | None:
    """None if no daemon listens. With `keeps_limit`, a silence of `seconds` ends the channel."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(seconds)
    try:
        connection.connect(address.socket)
    except OSError as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        raise
    connection.settimeout(seconds if keeps_limit else None)
    return _channel(connection, wire.TO_CLIENT)


def _channel(connection: socket.socket, decoder: Decoder[wire.M]) -> wire.Channel[wire.M]:
    def hang_up() -> None:
        with connection:
            connection.shutdown(socket.SHUT_RDWR)

    return wire.Channel(connection.makefile("rb"), connection.sendall, hang_up, decoder)
