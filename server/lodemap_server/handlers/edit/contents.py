"""Turn a plan into the bytes that each file is to hold, and into a diff."""

import stat
from collections.abc import Iterator

from lodemap_base.errors import Outdated, Refusal, quoted
from lodemap_index.api.files import read_bytes
from lodemap_index.api.refactor import (
    LARGEST_FILE,
    EditPlan,
    RevisedFile,
    Splice,
    check_declared_encoding,
    spliced,
    unified_diff,
)
from lodemap_index.api.text import NotText, decode
from lodemap_index.api.types import printable
from lodemap_server.api.edit import NewContent
from lodemap_server.storage import working_files
from lodemap_server.storage.snapshot_store import digest_of

_MOST_BYTES = 40_000_000


def contents_of(plan: EditPlan) -> list[NewContent]:
    """Files go last, so that whenever a write stops, each moved text is on the disk."""
    root, written, gone, room = plan.before.snapshot.root, [], [], _MOST_BYTES
    bodies = {s.path: s.edit.text or "" for s in plan.steps if s.edit.place == "create"}
    for path, file in plan.files.items():
        if file.is_new:
            content = _new_content(plan, file, bodies)
            check_declared_encoding(plan.after, path, (b"", b""), (content, file.text))
            written.append(NewContent(path, None, content))
            continue
        old, new, splices = plan.in_file(file)
        saved, mode = _saved(root, file.origin, old)
        content = spliced(path, saved, splices, new) if splices else saved
        check_declared_encoding(plan.after, path, (saved, old), (content, new))
        if path == file.origin:
            written.append(NewContent(path, digest_of(saved), content))
        else:
            written.append(NewContent(path, None, content, mode))
            gone.append(NewContent(file.origin, digest_of(saved), None))
    for path in plan.revision.deleted:
        saved, _ = _saved(root, path, plan.before.source(path).saved)
        gone.append(NewContent(path, digest_of(saved), None))
    for path, new_path in plan.unindexed.items():
        saved, mode = _saved(root, path, None)
        if (room := room - len(saved)) < 0:
            raise Refusal(f"the files hold over {_MOST_BYTES} bytes; move fewer at a time")
        written += [NewContent(new_path, None, saved, mode)] if new_path else []
        gone.append(NewContent(path, digest_of(saved), None))
    return written + gone


def _saved(root: str, path: str, text: bytes | None) -> tuple[bytes, int]:
    """A file's bytes and its mode. They have to give the text that the plan rests on."""
    try:
        working_files.check_is_writable(root, path)
        status, saved = read_bytes(f"{root}/{path}", *([LARGEST_FILE] if text is None else []))
        if saved is None:
            raise Refusal(f"{quoted(path)} is over {LARGEST_FILE} bytes, too large for a snapshot")
        if text is None or decode(saved) == text:
            return saved, stat.S_IMODE(status.st_mode)
    except PermissionError as error:
        raise Refusal(f"{quoted(path)} cannot be read: {error.strerror}") from None
    except (OSError, NotText):
        pass
    raise Outdated(path)


def _new_content(plan: EditPlan, file: RevisedFile, bodies: dict[str, str]) -> bytes:
    """A body is saved as it was sent. Moved code ends its lines as it did before."""
    if file.origin in bodies:
        sent = bodies[file.origin].encode(errors="replace")
        return spliced(file.origin, sent, file.splices, file.text) if file.splices else sent
    model = _saved(plan.before.snapshot.root, file.like, None)[0] if file.like else b""
    return file.text.replace(b"\n", b"\r\n") if b"\r\n" in model else file.text


def diff_of(plan: EditPlan) -> Iterator[str]:
    """A bare rename has no hunk, so git would take a plain diff after it for its own."""
    renamed = {f.origin: p for p, f in plan.files.items() if not f.is_new and not f.splices}
    for path, file in plan.files.items():
        if file.is_new:
            yield from unified_diff(
                ("", printable(path)), b"", file.text, [Splice(0, 0, file.text)]
            )
        elif file.splices:
            yield from unified_diff((printable(file.origin), printable(path)), *plan.in_file(file))
    for path in plan.revision.deleted:
        text = plan.before.source(path).saved
        yield from unified_diff((printable(path), ""), text, b"", [Splice(0, len(text), b"")])
    for path, new_path in sorted((renamed | plan.unindexed).items(), key=lambda each: each[1]):
        yield from unified_diff((printable(path), printable(new_path)), b"", b"", [])
