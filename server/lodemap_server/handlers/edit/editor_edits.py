"""Plan the changes that an editor applies itself. The plans are those of `edit`."""

import os
from collections.abc import Iterator, Mapping

from lodemap_index.api import navigation
from lodemap_index.api.refactor import EditPlan, Overlay, RequestedEdit, Step, plan_of
from lodemap_index.api.text import Source
from lodemap_index.api.workspace import Snapshot
from lodemap_server.api.editor_edits import (
    FixRequest,
    ImportFix,
    ImportFixes,
    Mended,
    MendRequest,
    TextChange,
)
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit.edit import check_is_saved, overlay_of, unsaved_texts
from lodemap_server.handlers.edit.outcomes import outcome_of
from lodemap_server.handlers.notes.following_moves import follow_moves

_MOST_FIXES = 10


def mend(call: Call, request: MendRequest) -> Mended:
    """The editor moves the files whatever is said, so its paths are not checked as `edit`'s are."""
    snapshot, steps, done = call.query.snapshot, [], dict[str, str]()
    for old, new in request.moves.items():
        is_done = not os.path.lexists(f"{snapshot.root}/{old}")
        moves = {old + rest: new + rest for rest in _below(snapshot, new if is_done else old)}
        if moves and old != new:
            steps.append(Step(RequestedEdit(old, "move", new), old, destination=new, moves=moves))
            done |= moves if is_done else {}
    plan = plan_of(_taken_back(overlay_of(call), done), steps)
    # The editor knows a file that it has moved by its new path, unless it is open under the old.
    gone = {old: new for old, new in done.items() if old not in snapshot.entries}
    changes = list(_changes(plan, gone))
    check_is_saved([change.path for change in changes], unsaved_texts(call))
    call.mention_broken_files()
    follow_moves(call, plan)
    outcomes = [outcome_of(plan, step) for step in steps]
    return Mended(
        changes=changes,
        possible=[each for outcome in outcomes for each in outcome.possible],
        remarks=[each for outcome in outcomes for each in outcome.remarks],
    )


def _below(snapshot: Snapshot, path: str) -> list[str]:
    """What follows a path in those of its files. Code may import an image, which has no index."""
    binary = [each for each, skip in snapshot.skipped.items() if skip.cause == "binary"]
    held = [each for each in (*snapshot.entries, *binary) if f"{each}/".startswith(f"{path}/")]
    return sorted(each.removeprefix(path) for each in held)


def _taken_back(overlay: Overlay, moves: Mapping[str, str]) -> Overlay:
    """The workspace as it was before some moves, for an editor that tells of them afterwards."""
    snapshot = overlay.query.snapshot
    back = {new: old for old, new in moves.items() if new in snapshot.entries}
    texts = {
        old: snapshot.source(old if old in snapshot.entries else new).data
        for new, old in back.items()
    }
    return overlay.over(overlay.supposing(texts, moves=back)) if back else overlay


def import_fixes(call: Call, request: FixRequest) -> ImportFixes:
    query, path = call.query, request.path
    if path not in query.snapshot.entries:
        return ImportFixes(fixes=[])
    source = query.source(path)
    start, end = (source.offset(*at, query.columns) for at in (request.start, request.end))
    names = dict.fromkeys(
        each.name
        for each in navigation.undefined_names(query, path)
        if each.start <= end and start <= each.end and not each.module
    )
    fixes = []
    for name in list(names)[:_MOST_FIXES]:
        if statement := navigation.supplying_import(query, path, name):
            step = Step(RequestedEdit(path, "imports", None, imports=[statement]), path)
            if changes := list(_changes(plan_of(overlay_of(call), [step]), {})):
                fixes.append(ImportFix(statement, changes))
    return ImportFixes(fixes=fixes)


def _changes(plan: EditPlan, renamed: Mapping[str, str]) -> Iterator[TextChange]:
    columns = plan.before.columns
    for file in plan.files.values():
        original, _, splices = plan.in_file(file)
        source, path = Source(original), renamed.get(file.origin, file.origin)
        for start, end, text in splices:
            ends = source.position(start, columns), source.position(end, columns)
            yield TextChange(path, *ends, text.decode())
