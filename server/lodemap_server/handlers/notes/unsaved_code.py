"""Notes on code that an editor has yet to save. To everyone else, it would seem gone or changed."""

from functools import cached_property

from lodemap_index.api.workspace import Snapshot
from lodemap_memory.model import Anchor
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.code_digests import FileDigests


class UnsavedCode:
    def __init__(self, call: Call) -> None:
        self._call = call

    def on_disk(self, path: str, name: str) -> str | None:
        """For `Anchor.on_disk`. None if the caller sees the code that the disk has."""
        seen = self._call.side_query.snapshot
        if path not in seen.buffers:
            return None
        saved = self._exact(self._disk, path, name)
        return None if saved == self._exact(seen, path, name) else saved

    def is_waiting(self, anchor: Anchor, path: str) -> bool:
        """Whether the caller sees what the disk had, while another editor still has other code."""
        call, name = self._call, anchor.name
        if anchor.on_disk is None:
            return False
        texts = [found[path] for each in call.others if path in (found := each.unsaved(self._disk))]
        if not texts or self._exact(call.side_query.snapshot, path, name) != anchor.on_disk:
            return False
        views = (self._disk.with_buffers({path: text}) for text in texts)
        return any(self._exact(view, path, name) not in ("", anchor.on_disk) for view in views)

    @cached_property
    def _disk(self) -> Snapshot:
        return self._call.workspace.current(self._call.deadline, self._call.suspect)

    def _exact(self, snapshot: Snapshot, path: str, name: str) -> str:
        if path not in snapshot.entries:
            return ""
        file = FileDigests(self._call.query_of(snapshot), path)
        return file.exact(name) if not name or name in file.symbols else ""
