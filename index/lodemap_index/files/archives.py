"""Read libraries' zip files, such as source jars, and unpack single members into the cache.

An archive may be a stranger's, so everything about it has a limit. `zipfile` is not used: it makes
an object of every member before the first can be read, and an application has hundreds of jars.
"""

import contextlib
import hashlib
import os
import re
import stat
import struct
import threading
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import BinaryIO, Final, NamedTuple

from lodemap_base.stamps import Stamp
from lodemap_index.files.reading import read_bytes

MOST_MEMBERS: Final = 200_000
LARGEST_MEMBER: Final = 8_000_000
_LARGEST_DIRECTORY: Final = 40_000_000
_LARGEST_TOTAL: Final = 2_000_000_000
_HIGHEST_RATIO: Final = 100
"""Source code shrinks to a fifth, and the most repetitive to a fiftieth."""

_END = struct.Struct("<4s8xII2x")
_LONG_END = struct.Struct("<4s36xQQ20x")
"""Zip64's, with the locator that follows it."""
_ENTRY = struct.Struct("<4s4xHH4xIIIHHH8xI")
_HEADER = struct.Struct("<4s22xHH")
_STORED, _DEFLATED, _ENCRYPTED = 0, 8, 1
_PLAIN_FOLDER = re.compile(r"(?:[\w$-][\w$.-]*/)*")
_PLAIN_NAME = re.compile(r"[\w$-][\w$.-]*")
_OPEN_FLAGS = sum(getattr(os, name, 0) for name in ("O_NONBLOCK", "O_BINARY"))


class _Damaged(Exception):
    pass


class _Member(NamedTuple):
    flags: int
    method: int
    checksum: int
    packed_size: int
    size: int
    offset: int


class ZipArchive:
    """One state of a zip file. A member with an odd name, such as `../x`, counts as absent."""

    def __init__(
        self, path: str, stamp: Stamp, cache: str, complain: Callable[[str, str], None]
    ) -> None:
        self.path, self._complain = path, complain
        state = hashlib.sha256(os.fsencode(f"{path} {stamp[0]} {stamp[2]}")).hexdigest()[:10]
        name = re.sub(r"[^\w.-]", "_", path.rpartition("/")[2].rpartition(".")[0])[:100]
        self.unpacked = f"{cache}/{name}-{state}"

    @cached_property
    def folders(self) -> Collection[str]:
        # Most archives are only asked this, so their members are not kept.
        found = {name[: name.rfind(b"/") + 1] for name, _ in self._listed()}
        named = (folder.decode(errors="replace") for folder in found)
        return frozenset(folder[:-1] for folder in named if _PLAIN_FOLDER.fullmatch(folder))

    def files(self, folder: str) -> Collection[str]:
        return self._members.get(folder, ()) if folder in self.folders else ()

    def unpack(self, inner: str) -> bytes | None:
        """A member's bytes, which are then also in its file, if the cache can be written."""
        folder, _, name = inner.rpartition("/")
        if name not in self.files(folder):
            return None
        member, target = _Member(*self._members[folder][name]), f"{self.unpacked}/{inner}"
        with contextlib.suppress(OSError):
            known = read_bytes(target, min(member.size, LARGEST_MEMBER))[1]
            if known is not None and (len(known), zlib.crc32(known)) == (
                member.size,
                member.checksum,
            ):
                return known
        try:
            with self._opened() as file:
                data = _inflated(file, member)
        except (_Damaged, OSError, struct.error, zlib.error) as error:
            self._complain(f"{self.path}!/{inner}", _cause(error))
            return None
        _write(target, data)
        return data

    @cached_property
    def _members(self) -> dict[str, dict[str, tuple[int, ...]]]:
        found: dict[str, dict[str, tuple[int, ...]]] = {}
        for path, member in self._listed():
            folder, _, name = path.decode(errors="replace").rpartition("/")
            if _PLAIN_NAME.fullmatch(name) and not path.startswith(b"/"):
                found.setdefault(folder, {})[name] = member
        return found

    def _listed(self) -> list[tuple[bytes, tuple[int, ...]]]:
        try:
            with self._opened() as file:
                return _listing(file)
        except (_Damaged, OSError, struct.error) as error:
            self._complain(self.path, _cause(error))
            return []

    @contextlib.contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        with open(os.open(self.path, os.O_RDONLY | _OPEN_FLAGS), "rb") as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise _Damaged("it is no regular file")
            yield file


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return error.strerror or "it cannot be opened"
    return str(error) if isinstance(error, _Damaged) else "it is damaged"


def _directory(file: BinaryIO, length: int) -> tuple[bytes, int]:
    """The list of members, and how many bytes of something else come before the archive."""
    for reach in 1024, 66_000:  # A comment may follow the end.
        start = file.seek(max(0, length - reach))
        if (at := (tail := file.read(reach)).rfind(b"PK\5\6")) >= 0:
            break
    else:
        raise _Damaged("it is no zip file, or is cut short")
    _, size, offset = _END.unpack_from(tail, at)
    if at >= _LONG_END.size and tail.startswith(b"PK\6\6", at - _LONG_END.size):
        _, size, offset = _LONG_END.unpack_from(tail, at := at - _LONG_END.size)
    if size > _LARGEST_DIRECTORY:
        raise _Damaged(f"its list of members is over {_LARGEST_DIRECTORY} bytes")
    if (shift := start + at - size - offset) < 0:
        raise _Damaged("it is damaged")
    file.seek(offset + shift)
    return file.read(size), shift


def _listing(file: BinaryIO) -> list[tuple[bytes, tuple[int, ...]]]:
    """Each file's name, with the fields of a `_Member`."""
    length = file.seek(0, os.SEEK_END)
    directory, shift = _directory(file, length)
    found: list[tuple[bytes, tuple[int, ...]]] = []
    at = total = 0
    while at < len(directory):
        mark, flags, method, checksum, packed, size, named, extra, comment, offset = (
            _ENTRY.unpack_from(directory, at)
        )
        if mark != b"PK\1\2":
            raise _Damaged("it is damaged")
        at += _ENTRY.size
        if size:
            total += size
            member = flags, method, checksum, packed, size, offset + shift
            found.append((directory[at : at + named], member))
        at += named + extra + comment
    if len(found) > MOST_MEMBERS:
        raise _Damaged(f"it has over {MOST_MEMBERS} members")
    if total > min(_LARGEST_TOTAL, 2 * LARGEST_MEMBER + _HIGHEST_RATIO * length):
        raise _Damaged(f"its {length} bytes would unpack to {total}")
    return found


def _inflated(file: BinaryIO, member: _Member) -> bytes:
    if max(member.size, member.packed_size) > LARGEST_MEMBER:
        raise _Damaged(f"it is over {LARGEST_MEMBER} bytes")
    if member.flags & _ENCRYPTED or member.method not in (_STORED, _DEFLATED):
        raise _Damaged("it is encrypted, or packed in an unusual way")
    file.seek(member.offset)
    mark, named, extra = _HEADER.unpack(file.read(_HEADER.size))
    file.seek(named + extra, os.SEEK_CUR)
    data = file.read(member.packed_size)
    if member.method == _DEFLATED:  # The size that it states may be a lie.
        data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, member.size + 1)
    if (mark, len(data), zlib.crc32(data)) != (b"PK\3\4", member.size, member.checksum):
        raise _Damaged("it is damaged")
    return data


def _write(target: str, data: bytes) -> None:
    """Whole or not at all, as other daemons share the cache; read-only, as editors open it."""
    scratch = f"{target}.{os.getpid()}-{threading.get_ident()}"
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with open(scratch, "wb") as file:
            file.write(data)
        if os.name == "posix":  # Elsewhere, that would keep it from being replaced or deleted.
            os.chmod(scratch, 0o444)
        os.replace(scratch, target)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
