"""The daemon's endpoint on Windows: a named pipe that only its user can open.

Pipes' names are shared by all users, and one stays taken while any client holds its end of a dead
daemon's pipe. So each daemon draws a new name, and writes it where a Unix socket would be.
"""

import contextlib
import functools
import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pywintypes
import win32api
import win32event
import win32file
import win32pipe
import win32security
from msgspec.msgpack import Decoder

from lodemap_server.transport import locks, wire
from lodemap_server.transport.address import Address

assert sys.platform == "win32"

_PREFIX = r"\\.\pipe\lodemap-"
_BUFFER_BYTES = 1 << 16
_BUSY_MILLISECONDS = 100
_ERROR_PIPE_BUSY, _ERROR_NO_DATA, _ERROR_IO_PENDING = 231, 232, 997
_IDENTIFY_ONLY = 0x00110000
"""SECURITY_SQOS_PRESENT and SECURITY_IDENTIFICATION, or a pipe's server could act as its client."""


class Listener:
    def __init__(self, address: Address) -> None:
        self._file, self._name = address.socket, os.urandom(16).hex()
        self._waiting = self._instance(win32pipe.FILE_FLAG_FIRST_PIPE_INSTANCE)
        Path(self._file).write_bytes(self._name.encode())

    def accept(self) -> wire.Channel[wire.ToServer]:
        """The next instance is made first, so that the name is never free."""
        handle, overlapped = self._waiting, _overlapped()
        try:
            with _as_os_errors():
                if win32pipe.ConnectNamedPipe(handle, overlapped) == _ERROR_IO_PENDING:
                    win32file.GetOverlappedResult(handle, overlapped, True)
        except OSError as error:
            if error.winerror != _ERROR_NO_DATA:  # The client has come and gone already.
                raise
        finally:
            self._waiting = self._instance(0)
        return _channel(handle, win32event.INFINITE, wire.TO_SERVER)

    @property
    def can_be_found(self) -> bool:
        return _name_in(self._file) == self._name

    def _instance(self, flags: int) -> Any:
        with _as_os_errors():
            user = win32security.ConvertSidToStringSid(_user())
            attributes = pywintypes.SECURITY_ATTRIBUTES()
            attributes.bInheritHandle = False
            attributes.SECURITY_DESCRIPTOR = (
                win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
                    f"O:{user}D:P(A;;GA;;;{user})", win32security.SDDL_REVISION_1
                )
            )
            return win32pipe.CreateNamedPipe(
                _PREFIX + self._name,
                win32pipe.PIPE_ACCESS_DUPLEX | win32file.FILE_FLAG_OVERLAPPED | flags,
                win32pipe.PIPE_TYPE_BYTE | win32pipe.PIPE_REJECT_REMOTE_CLIENTS,
                win32pipe.PIPE_UNLIMITED_INSTANCES,
                _BUFFER_BYTES,
                _BUFFER_BYTES,
                0,
                attributes,
            )


def connect(
    address: Address, seconds: float, keeps_limit: bool
) -> wire.Channel[wire.ToClient] | None:
    """None if no daemon listens. With `keeps_limit`, a silence of `seconds` ends the channel."""
    deadline = time.monotonic() + seconds
    while name := _name_in(address.socket):
        try:
            handle = _open(_PREFIX + name)
        except FileNotFoundError:
            break
        except OSError as error:
            if error.winerror != _ERROR_PIPE_BUSY:
                if locks.is_held(address.lock):
                    raise
                break  # Another user has taken a dead daemon's name.
        else:
            if not _is_ours(handle):
                break
            limit = int(1000 * seconds) if keeps_limit else win32event.INFINITE
            return _channel(handle, limit, wire.TO_CLIENT)
        if not _becomes_free(_PREFIX + name) and not locks.is_held(address.lock):
            break
        if time.monotonic() > deadline:
            raise TimeoutError("the daemon accepts no client")
    return None


def _name_in(file: str) -> str:
    try:
        return Path(file).read_bytes().decode(errors="replace")
    except (FileNotFoundError, PermissionError):  # The latter while it is being deleted.
        return ""


def _open(pipe: str) -> Any:
    access = win32file.GENERIC_READ | win32file.GENERIC_WRITE
    flags = win32file.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY
    with _as_os_errors():
        return win32file.CreateFile(pipe, access, 0, None, win32file.OPEN_EXISTING, flags, None)


def _becomes_free(pipe: str) -> bool:
    try:
        win32pipe.WaitNamedPipe(pipe, _BUSY_MILLISECONDS)
    except pywintypes.error:
        return False
    return True


def _is_ours(handle: Any) -> bool:
    with _as_os_errors():
        security = win32security.GetKernelObjectSecurity(
            handle, win32security.OWNER_SECURITY_INFORMATION
        )
        return bool(security.GetSecurityDescriptorOwner() == _user())


@functools.cache
def _user() -> Any:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    return win32security.GetTokenInformation(token, win32security.TokenUser)[0]


class _Pipe(io.RawIOBase):
    """One end. It is overlapped, as a waiting read would otherwise hold up every write."""

    def __init__(self, handle: Any, milliseconds: int) -> None:
        self._handle, self._milliseconds = handle, milliseconds
        self._hung_up = win32event.CreateEvent(None, True, False, None)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._transfer(win32file.ReadFile, buffer)

    def send(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[self._transfer(win32file.WriteFile, left) :]

    def hang_up(self) -> None:
        """The handle closes with its last reference, and so not under a thread that uses it."""
        self._handle = None
        win32event.SetEvent(self._hung_up)

    def _transfer(self, start: Callable[[Any, Any, Any], object], buffer: Any) -> int:
        if (handle := self._handle) is None:
            raise BrokenPipeError
        overlapped = _overlapped()
        with _as_os_errors():
            start(handle, buffer, overlapped)
            events = [overlapped.hEvent, self._hung_up]
            if win32event.WaitForMultipleObjects(events, False, self._milliseconds):
                win32file.CancelIo(handle)
            return int(win32file.GetOverlappedResult(handle, overlapped, True))


def _channel(handle: Any, milliseconds: int, decoder: Decoder[wire.M]) -> wire.Channel[wire.M]:
    pipe = _Pipe(handle, milliseconds)
    return wire.Channel(io.BufferedReader(pipe, _BUFFER_BYTES), pipe.send, pipe.hang_up, decoder)


def _overlapped() -> Any:
    overlapped = pywintypes.OVERLAPPED()
    overlapped.hEvent = win32event.CreateEvent(None, True, False, None)
    return overlapped


@contextlib.contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, None, error.winerror) from None
