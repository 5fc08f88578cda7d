"""The daemon's half of snapshots: take and list them, and check the paths of an undo."""

import os

from lodemap_base.errors import Refusal, quoted
from lodemap_base.filesystem import real_path
from lodemap_index.api.roots import is_inside
from lodemap_server.api.operation import Answer
from lodemap_server.api.snapshots import Paths, PathsRequest, Snapshots, listed
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import uncommitted
from lodemap_server.handlers.edit.edit import check_is_saved, unsaved_texts
from lodemap_server.storage import snapshot_store


def take(call: Call, answer: Snapshots) -> None:

    taken = uncommitted.take(call.query.snapshot, "manual", call.workspace.scanner.listing.uses_git)
    answer.snapshot, answer.kept, answer.left_out = taken.id, taken.files, taken.left_out
    answer.is_repeat = bool(taken.id) and not taken.is_new


def list_all(call: Call, answer: Snapshots) -> None:

    with snapshot_store.opened(call.workspace.root) as snapshots:
        answer.snapshots = [listed(*each) for each in snapshots.all()]


def relative(call: Call, request: PathsRequest) -> Paths:
    """By spelling alone, since the files may be gone."""
    root, found = call.workspace.root, []
    for given in request.paths:
        base = call.ask.here if call.ask.here and given.split("/")[0] in (".", "..") else root
        full = real_path(os.path.join(base, given.replace("\0", "")))
        if not is_inside(root, full):
            raise Refusal(f"{quoted(given)} is not a path inside the root {root}; give one that is")
        found.append(os.path.relpath(full, root).replace(os.sep, "/"))
    return Paths(paths=found)


def claim(call: Call, request: PathsRequest) -> Answer:

    check_is_saved(request.paths, unsaved_texts(call))
    call.usage.expect(request.paths)
    return Answer()
