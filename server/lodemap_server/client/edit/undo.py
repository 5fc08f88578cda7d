"""Go back to a snapshot. That is a write like any other, with a snapshot of its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api.files import Patterns
from lodemap_server.api.edit import WrittenRequest
from lodemap_server.api.read_events import Event, FileRestored
from lodemap_server.api.snapshots import CLAIM, RELATIVE, PathsRequest, Snapshots, listed
from lodemap_server.api.style import Style
from lodemap_server.client.connection import ClientContext
from lodemap_server.client.edit import transaction
from lodemap_server.client.edit.edit import tell_written
from lodemap_server.client.edit.transaction import Write
from lodemap_server.storage import snapshot_store, working_files
from lodemap_server.storage.snapshot_store import (
    OF_TREE,
    Kind,
    SavedFile,
    SavedSnapshot,
    SnapshotStore,
    digest_of,
)

_LIST = "`maintain` with action snapshots lists them"


class _Return(NamedTuple):
    snapshot: SavedSnapshot
    writes: list[Write]
    earlier: SavedSnapshot | None = None
    """For an undo, the edit before this one that could be undone too."""

    @property
    def is_whole(self) -> bool:
        """If not, the rest may only be out of sight, as in a stash, and may come back."""
        return len(self.writes) == self.snapshot.files


def _undoing(root: str, number: int | None) -> _Return:
    """With no number it never passes over an edit, not even one that has left no trace."""
    with snapshot_store.opened(root) as snapshots:
        chosen = _chosen(snapshots, number, _is_next_to_undo, "there is no edit to undo")
        if chosen.kind in OF_TREE or chosen.state in ("undone", "writing"):
            why = "was not taken before a write" if chosen.kind in OF_TREE else f"is {chosen.state}"
            raise Refusal(f"snapshot {chosen.id} {why}; `restore` brings its files back")
        held = [(kept, _now(root, kept)) for kept in snapshots.files(chosen.id)]
        older = (each for each in snapshots.all() if each.id < chosen.id)
        earlier = next((e for e in older if _is_next_to_undo(e) and e.state == "done"), None)
        differs = any(now != kept.digest for kept, now in held)
        if number is None and chosen.state != "done" and differs:
            other = f", or id {earlier.id} for the edit before it" if earlier else ""
            raise Refusal(
                f"snapshot {chosen.id} ({chosen.about}) is of a write that was interrupted, so its"
                f" files may hold other work; give id {chosen.id} to undo it all the same{other}"
            )
        if later := [kept.path for kept, now in held if now not in (kept.written, kept.digest)]:
            raise Refusal(
                f"cannot undo snapshot {chosen.id} ({chosen.about}): {Style().some(later)} changed"
                f" since; `restore` with id {chosen.id} overwrites that, after a snapshot"
            )
        return _Return(chosen, _writes(snapshots, held), earlier)


def _is_next_to_undo(snapshot: SavedSnapshot) -> bool:
    return snapshot.kind in ("edit", "restore") and snapshot.state != "undone"


def _restoring(root: str, number: int | None, paths: Sequence[str]) -> _Return:
    """`paths` are relative to the root."""
    with snapshot_store.opened(root) as snapshots:
        chosen = _chosen(
            snapshots,
            number,
            lambda each: each.kind in OF_TREE,
            "there is no snapshot of the tree, so give an `id`",
        )
        kept = snapshots.files(chosen.id)
        wanted = {each for path in paths for each in _matching(kept, path, chosen.id)}
        held = [(each, _now(root, each)) for each in kept if not paths or each in wanted]
        return _Return(chosen, _writes(snapshots, held))


def _chosen(
    snapshots: SnapshotStore,
    number: int | None,
    is_default: Callable[[SavedSnapshot], bool],
    lack: str,
) -> SavedSnapshot:
    for each in snapshots.all():
        if is_default(each) if number is None else each.id == number:
            return each
    raise Refusal(f"{lack if number is None else f'there is no snapshot {number}'}; {_LIST}")


def _matching(kept: Sequence[SavedFile], path: str, number: int) -> list[SavedFile]:
    found = [each for each in kept if path == "." or f"{each.path}/".startswith(f"{path}/")]
    if not found and any(mark in path for mark in "*?["):
        patterns = Patterns((path,))
        found = [each for each in kept if patterns.matching(each.path)]
    if not found:
        held = Style().some([each.path for each in kept])
        raise Refusal(f"snapshot {number} has no {quoted(path)}; it has {held}")
    return found


def _now(root: str, kept: SavedFile) -> bytes | None:
    try:
        return digest_of(working_files.found_at(working_files.located(root, kept.path)).content)
    except OSError as error:
        raise Refusal(f"{quoted(kept.path)} cannot be read: {error.strerror}") from None


def _writes(
    snapshots: SnapshotStore, held: Sequence[tuple[SavedFile, bytes | None]]
) -> list[Write]:
    return [
        Write(kept.path, now, snapshots.content(kept), kept.mode)
        for kept, now in held
        if now != kept.digest
    ]


def go_back(
    context: ClientContext, undoes: bool, number: int | None, paths: list[str], answer: Snapshots
) -> None:

    root = answer.root = context.connection.root
    if undoes and paths:
        raise Refusal("`undo` takes back a whole edit; `restore` takes `paths`")
    wanted = context.ask(RELATIVE, PathsRequest(paths=paths)).paths if paths else []
    with transaction.write_lock(root, context.cancel_token.cancelled) as notices:
        context.connection.tell(notices)
        back = _undoing(root, number) if undoes else _restoring(root, number, wanted)
        source, writes = back.snapshot, back.writes
        answer.source, answer.written = listed(*source), [write.path for write in writes]
        context.ask(CLAIM, PathsRequest(paths=answer.written))
        if back.earlier is not None and not back.is_whole:
            answer.earlier = listed(*back.earlier)
        if undoes and writes:
            about = f"undo {source.id}, {source.about}"
            # What brings an edit back is the next thing to undo.
            kind: Kind = "restore" if source.kind == "undo" else "undo"
            undone = source.id if back.is_whole else None
            answer.snapshot = transaction.commit(root, kind, about, writes, undone)
        elif writes:
            answer.snapshot = transaction.commit(root, "restore", f"restore {source.id}", writes)
        events: list[Event] = [FileRestored(path) for path in answer.written]
        tell_written(context, WrittenRequest(events=events), answer)
