"""Read one listed file, and decide whether it is indexed."""

import hashlib
import os
import stat

from msgspec import Struct

from lodemap_base.stamps import Stamp, settled, stamp_of
from lodemap_index.files import secrets
from lodemap_index.files.generated import MINIFIED_NAME, is_packed
from lodemap_index.files.settings import LARGEST_CAP, Settings
from lodemap_index.files.skip_reasons import Skip
from lodemap_index.files.text.decoding import NotText, decode
from lodemap_index.files.text.source import count_lines
from lodemap_index.files.text.words import vocabulary
from lodemap_index.languages.registry import BY_DIALECT, source_of

_MINIFIABLE = (".js", ".mjs", ".cjs", ".css")
_OPEN_FLAGS = sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a file's content without parsing it."""

    digest: bytes
    size: int
    lines: int
    dialect: str
    vocabulary: bytes
    packages: tuple[str, ...] = ()


class FileReading(Struct, array_like=True, gc=False):
    """One look at a file, which holds while the stamp does."""

    stamp: Stamp | None
    entry: Entry | None = None
    skip: Skip | None = None


def digest_of(text: bytes) -> bytes:
    return hashlib.sha256(text).digest()[:16]


def describe(saved: bytes, dialect: str) -> Entry:
    text = source_of(saved, dialect).data
    measures = digest_of(saved), len(text), count_lines(saved)
    if (language := BY_DIALECT.get(dialect)) is None:
        return Entry(*measures, "", b"")
    words = vocabulary(text, language.implied_names(text))
    return Entry(*measures, dialect, words, tuple(dict.fromkeys(language.packages(text))))


def read_bytes(path: str, cap: int = LARGEST_CAP) -> tuple[os.stat_result, bytes | None]:
    """A regular file's status and, unless it is over the cap, its bytes."""
    handle = os.open(path, os.O_RDONLY | _OPEN_FLAGS)
    try:
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "not a regular file")
        if status.st_size > cap:
            return status, None
        data = os.read(handle, status.st_size + 1)
        while len(data) != status.st_size and len(data) <= cap and (more := os.read(handle, 2**20)):
            data += more
        return status, data if len(data) <= cap else None
    finally:
        os.close(handle)


def read(root: str, path: str, settings: Settings) -> tuple[FileReading, bytes]:
    """A listed file's reading, and its text if it is indexed."""
    name = path.rpartition("/")[2]
    if not settings.index_secrets and secrets.has_secret_name(root, path):
        return FileReading(None, skip=Skip("secret")), b""
    try:
        status, data = read_bytes(f"{root}/{path}", settings.cap_for(name))
    except OSError as error:
        return FileReading(None, skip=Skip("unreadable", error.strerror or "")), b""
    stamp = settled(stamp_of(status))
    oversized = FileReading(stamp, skip=Skip("oversized", f"{status.st_size} bytes")), b""
    if data is None:
        return oversized
    try:
        text = decode(data)
    except NotText as error:
        return FileReading(
            stamp, skip=Skip("binary" if str(error) == "binary" else "undecodable")
        ), b""
    if not settings.index_secrets and secrets.holds_private_key(path, text):
        return FileReading(stamp, skip=Skip("secret", "a private key")), b""
    if _is_minified(name, text) and not settings.include.matching(path):
        return FileReading(stamp, skip=Skip("minified")), b""
    entry = describe(text, settings.dialect(path, text))
    if min(entry.size, len(data)) > settings.max_file_bytes:
        return oversized
    return FileReading(stamp, entry), text


def _is_minified(name: str, text: bytes) -> bool:
    return bool(MINIFIED_NAME.search(name)) or (name.endswith(_MINIFIABLE) and is_packed(text))
