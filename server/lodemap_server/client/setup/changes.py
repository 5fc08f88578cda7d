"""Plan a change to one of a host's files, show it, and make it."""

import contextlib
import difflib
import glob
import hashlib
import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from lodemap_base import filesystem
from lodemap_index.api.roots import is_inside
from lodemap_server.client.setup import entries, guide
from lodemap_server.client.setup.documents import (
    SettingsDocument,
    Unusable,
    content_of,
    text_of,
    with_text,
)
from lodemap_server.client.setup.entries import Launch
from lodemap_server.client.setup.hosts import SettingsFile
from lodemap_server.storage.home import home

_LONGEST_SHOWN, _LEAD = 400, 20


class SettingsChange(NamedTuple):
    """None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None

    def diff(self) -> list[str]:
        """With one line around each change, since other servers' entries may hold keys."""
        old, new = (_lines_of(content) if content else [] for content in (self.before, self.after))
        names = ["/dev/null" if side is None else self.path for side in (self.before, self.after)]
        lines = difflib.unified_diff(old, new, names[0], names[1], n=1, lineterm="")
        # In a file of one long line, it is the change that has to be seen.
        pairs = zip(*old, *new, strict=False) if len(old) == len(new) == 1 else ()
        same = next((number for number, (a, b) in enumerate(pairs) if a != b), 0)
        return [_part_of(line, same - _LEAD) for line in lines]


def _lines_of(content: bytes) -> list[str]:
    """To be shown, which the bytes of a legacy encoding cannot be."""
    text = text_of(content).encode(errors="replace").decode()
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _part_of(line: str, start: int) -> str:
    if len(line) > _LONGEST_SHOWN and start > 1:
        line = f"{line[0]}…{line[start:]}"
    return line[:_LONGEST_SHOWN] + ("…" if len(line) > _LONGEST_SHOWN else "")


def document_at(path: str, within: str) -> tuple[bytes | None, SettingsDocument]:
    """A repository's link must not lead lodemap to the user's other files."""
    if within and not is_inside(within, os.path.realpath(path)):
        raise Unusable("a link takes it out of the project")
    content = content_of(path)
    return content, SettingsDocument(content or b"", path.endswith(".toml"))


def adding(place: SettingsFile, launch: Launch, within: str) -> SettingsChange:
    before, document = document_at(place.path, within)
    return SettingsChange(place.path, before, _wired(document, place, launch))


def removing(place: SettingsFile, launch: Launch, within: str) -> SettingsChange:
    before, document = document_at(place.path, within)
    data = document.data
    if not entries.commands_in(data, place.shape):
        return SettingsChange(place.path, before, before)
    # If nothing else has changed since setup, the file is as it was then, byte for byte.
    for content in _backed_up(place.path):
        earlier = SettingsDocument(content, document.is_toml)
        with contextlib.suppress(Unusable):
            is_clean = not entries.commands_in(earlier.data, place.shape)
            if is_clean and _wired(earlier, place, launch) == before:
                return SettingsChange(place.path, before, content)
    rest = document.holding(entries.without_entry(data, place.shape, prune=True))
    if rest.comments != document.comments:
        rest = document.holding(entries.without_entry(data, place.shape, prune=False))
    is_needed = rest.data or rest.comments or os.path.islink(place.path)
    return SettingsChange(place.path, before, rest.content if is_needed else None)


def has_guide(path: str, within: str) -> bool:
    with contextlib.suppress(Unusable):
        return guide.is_in(text_of(document_at(path, within)[1].content))
    return False


def adding_guide(path: str, within: str) -> SettingsChange:
    before, document = document_at(path, within)
    return SettingsChange(path, before, _rewritten(document.content, guide.added_to))


def removing_guide(path: str, within: str) -> SettingsChange:
    before, document = document_at(path, within)
    after = _rewritten(document.content, guide.removed_from)
    if after == document.content:
        return SettingsChange(path, before, before)
    is_needed = after or os.path.islink(path) or b"" in _backed_up(path)
    return SettingsChange(path, before, after if is_needed else None)


def _rewritten(content: bytes, rewrite: Callable[[str], str]) -> bytes:
    try:
        return with_text(content, rewrite(text_of(content)))
    except UnicodeError as error:
        raise Unusable(f"it is not valid text ({error})") from None


def _wired(document: SettingsDocument, place: SettingsFile, launch: Launch) -> bytes:
    data = document.data
    wanted = entries.with_entry(data, place.shape, launch)
    return document.content if wanted == data else document.holding(wanted).content


def apply(change: SettingsChange, within: str) -> str:
    """Returns the backup's path, if there was a file to back up."""
    target = os.path.realpath(change.path)
    try:
        if change.before is not None and not _is_writable(target):
            raise Unusable("it is read-only")
        backup = "" if change.before is None else _back_up(change.path, change.before)
        if change.after is None:
            _check_unchanged(change)
            os.unlink(target)
            _remove_empty_folders(os.path.dirname(target), within)
        else:
            _replace(target, change, is_private=not within)
    except OSError as error:
        raise Unusable(f"{error.filename or 'it'} cannot be written ({error.strerror})") from None
    return backup


def _is_writable(path: str) -> bool:
    return os.access(path, os.W_OK) and bool(os.stat(path).st_mode & 0o222)


def _check_unchanged(change: SettingsChange) -> None:
    if content_of(change.path) != change.before:
        raise Unusable("another program changed it meanwhile")


def _replace(target: str, change: SettingsChange, is_private: bool) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    mode = 0o600 if is_private or change.before is not None else 0o666
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(change.after or b"")
            file.flush()
            os.fsync(file.fileno())
        if change.before is not None:
            status = os.stat(target)
            if sys.platform != "win32":
                with contextlib.suppress(OSError):  # Under sudo, it stays the user's.
                    os.chown(draft, status.st_uid, status.st_gid)
            os.chmod(draft, stat.S_IMODE(status.st_mode))
        _check_unchanged(change)
        filesystem.replace(draft, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def _remove_empty_folders(folder: str, within: str) -> None:
    with contextlib.suppress(OSError):
        while within and folder != within:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _backup_stem(path: str) -> str:
    """Backups may hold keys, so they lie in the private home and never in a repository."""
    place = hashlib.sha256(os.fsencode(path)).hexdigest()[:8]
    return os.path.join(home(), "data", "backups", f"{os.path.basename(path).lstrip('.')}.{place}.")


def _back_up(path: str, content: bytes) -> str:
    folder, stem = os.path.split(_backup_stem(path))
    for each in home(), os.path.dirname(folder), folder:
        os.makedirs(each, 0o700, exist_ok=True)
    handle, backup = tempfile.mkstemp(".bak", f"{stem}{datetime.now(UTC):%Y%m%d-%H%M%S}.", folder)
    with open(handle, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(handle)
    return backup


def _backed_up(path: str) -> Iterator[bytes]:
    """The latest first."""
    for backup in sorted(glob.glob(f"{glob.escape(_backup_stem(path))}*.bak"), reverse=True):
        with contextlib.suppress(Unusable):
            yield content_of(backup) or b""
