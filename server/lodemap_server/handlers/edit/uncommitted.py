"""Snapshots of all the files that git could not bring back."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from lodemap_base.errors import Refusal
from lodemap_index.api import git
from lodemap_index.api.files import Entry, has_secret_name, holds_private_key
from lodemap_index.api.text import NotText, decode
from lodemap_index.api.workspace import Snapshot, Workspace
from lodemap_server.storage import snapshot_store, working_files
from lodemap_server.storage.snapshot_paths import marker_of, stem_of
from lodemap_server.storage.snapshot_store import OF_TREE, Kind, SavedFile, digest_of

_log = logging.getLogger(__name__)
LARGEST_FILE, LARGEST_SNAPSHOT = 10_000_000, 50_000_000
HOUR, FIRST_LOOK, LOOK = 3600.0, 5.0, 30.0


@dataclass
class Taken:
    id: int = 0
    """None is taken if there is nothing to keep."""
    files: int = 0
    is_new: bool = False
    left_out: dict[str, str] = field(default_factory=dict)


def take(tree: Snapshot, kind: Kind, uses_git: bool) -> Taken:
    """The same files as the last time make no second snapshot, so this can be repeated."""
    root, taken, room = tree.root, Taken(), LARGEST_SNAPSHOT
    held: list[tuple[SavedFile, bytes | None]] = []
    paths = _uncommitted(root) if uses_git else tree.entries
    for size, path in sorted((_size(root, path), path) for path in paths):
        if why := _why_not(tree, path, size, room):
            taken.left_out[path.encode(errors="replace").decode()] = why
            continue
        try:
            content, mode = working_files.found_at(working_files.located(root, path))
        except (OSError, Refusal):
            taken.left_out[path] = "no regular file that can be read"
            continue
        if content and not tree.settings.index_secrets and _holds_private_key(path, content):
            taken.left_out[path] = "secret"
            continue
        room -= size
        held.append((SavedFile(path, mode, digest_of(content)), content))
    if not held:
        return taken
    with snapshot_store.opened(root) as snapshots:
        last = next((each for each in snapshots.all() if each.kind in OF_TREE), None)
        is_same = last and set(snapshots.files(last.id)) == {kept for kept, _ in held}
        if last and is_same and kind in ("hourly", last.kind):
            taken.id = last.id
        else:
            about = (
                f"on top of {commit}" if uses_git and (commit := git.head(root)) else "all files"
            )
            taken.id, taken.is_new = snapshots.add(kind, about, held, "done"), True
            snapshots.prune()
    taken.files = len(held)
    return taken


def _why_not(tree: Snapshot, path: str, size: int, room: int) -> str:
    if path.encode(errors="replace").decode() != path:
        return "a name that is not UTF-8"
    # The index cannot tell: it never looks into a folder that `.lodemap.toml` leaves out.
    if not tree.settings.index_secrets and has_secret_name(tree.root, path):
        return "secret"
    return "too large" if size > min(LARGEST_FILE, room) else ""


def _holds_private_key(path: str, content: bytes) -> bool:
    with contextlib.suppress(NotText):
        content = decode(content)
    return holds_private_key(path, content)


def _size(root: str, path: str) -> int:
    try:
        return os.lstat(os.path.join(root, path)).st_size
    except OSError:
        return 0


def _uncommitted(root: str) -> set[str]:
    try:
        prefix = git.run(root, "rev-parse", "--show-prefix").removesuffix("\n")
        options = "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"
        rows = git.run(root, *git.without_filters(root), "status", *options, "--", ".").split("\0")
    except git.GitFailed as error:
        raise Refusal(f"git cannot say what is uncommitted in {root}: {error}") from None
    paths = {row[3:].removeprefix(prefix) for row in rows if row and not row.endswith("/")}
    return {path for path in paths if working_files.STAGED not in path}


class Hourly:
    """Takes a snapshot whenever the tree is dirty and the last one is an hour old."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._closed = workspace, threading.Event()
        self._seen: Mapping[str, Entry] | None = None
        self._running = threading.Lock()
        threading.Thread(target=self._keep_up, name="snapshots", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        with self._running:
            pass

    def look(self) -> None:
        root, uses_git = self._workspace.root, self._workspace.scanner.listing.uses_git
        if not uses_git or os.path.exists(marker_of(root)) or not _is_due(root):
            return
        tree = self._workspace.current(time.monotonic())
        if not tree.unread and self._seen != tree.entries:
            self._seen = tree.entries
            take(tree, "hourly", uses_git)

    def _keep_up(self) -> None:
        pause = FIRST_LOOK
        while not self._closed.wait(pause):
            pause = LOOK
            try:
                with self._running:
                    self.look()
            except (Refusal, OSError) as error:
                _log.warning("no snapshot is taken: %s", error)


def _is_due(root: str) -> bool:
    if not os.path.exists(f"{stem_of(root)}.sqlite"):
        return True
    with snapshot_store.opened(root) as snapshots:
        times = [each.at for each in snapshots.all() if each.kind in OF_TREE]
    return not times or abs(time.time() - times[0]) >= HOUR
