"""Handle `edit`: check it, and work out the bytes to write and the answer to give."""

from collections.abc import Iterator, Sequence

from lodemap_base.errors import Refusal
from lodemap_index.api import navigation
from lodemap_index.api.refactor import (
    EditPlan,
    Overlay,
    RequestedEdit,
    breakage_of,
    plan_of,
    steps_of,
    unknown_module_warnings,
    with_unindexed,
)
from lodemap_server.api.edit import EDIT, Edited, EditRequest, Prepared, WrittenRequest
from lodemap_server.api.operation import Answer
from lodemap_server.api.read_events import Rewrite
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import read_log
from lodemap_server.handlers.edit.contents import contents_of, diff_of
from lodemap_server.handlers.edit.outcomes import add_loose_ends, effect_of, outcome_of
from lodemap_server.handlers.edit.requested import requested_edits
from lodemap_server.handlers.notes import automatic
from lodemap_server.handlers.notes.following_moves import follow_moves


def overlay_of(call: Call) -> Overlay:
    return Overlay(call.query, lambda snapshot: call.query_of(snapshot, call.ask.columns))


def planned(call: Call, edits: Sequence[RequestedEdit], insists: bool = False) -> EditPlan:
    overlay = with_unindexed(overlay_of(call), [e.target for e in edits if e.place == "text"])
    steps = steps_of(overlay, edits)
    unsaved = unsaved_texts(call)
    for step in steps:
        check_is_saved([step.path, step.destination, *step.moves], unsaved)
        if step.renaming is not None:
            call.warnings += step.renaming.warnings
            name, language = (
                step.renaming.subject.name,
                step.renaming.subject.decls[0].unit.language,
            )
            mentioning = [
                path
                for path, text in unsaved.items()
                if name.encode() in text and call.query.snapshot.language(path) is language
            ]
            is_local = not any(navigation.symbol_of(call.query, d) for d in step.renaming.family)
            check_is_saved([*step.renaming.splices, *([] if is_local else mentioning)], unsaved)
    plan = plan_of(overlay, steps, insists)
    check_is_saved([file.origin for file in plan.files.values()], unsaved)
    return plan


def unsaved_texts(call: Call) -> dict[str, bytes]:
    """Other editors' texts that the disk does not have."""
    disk = call.workspace.current(call.deadline) if call.ask.from_editor else call.query.snapshot
    return {
        path: text
        for other in call.others
        for path, text in other.unsaved(disk).items()
        if path in disk.entries
    }


def check_is_saved(paths: Sequence[str], unsaved: dict[str, bytes]) -> None:
    if held := sorted(unsaved.keys() & set(paths)):
        raise Refusal(
            f"an editor has unsaved changes in {Style().some(held)}; save or discard them first"
        )


def prepared(
    call: Call, edits: Sequence[RequestedEdit], is_preview: bool, insists: bool
) -> Prepared:
    plan, history = planned(call, edits, insists), read_log.ReadLog(call)
    call.warnings += [*plan.warnings, *unknown_module_warnings(plan)]
    for step in plan.steps:
        if step.anchor is not None and step.edit.place in ("replace", "delete"):
            history.check(step.edit.target, step.path, step.anchor.start, step.anchor.end)
        elif (step.deletes_file or step.edit.is_blind) and step.path in call.query.snapshot.entries:
            history.check(step.edit.target, step.path, 0, len(call.query.source(step.path).data))
    contents = contents_of(plan)
    if any(step.renaming or step.destination for step in plan.steps):
        call.mention_broken_files()
    answer = Edited(
        root=call.query.snapshot.root,
        edits=[outcome_of(plan, step) for step in plan.steps],
        files=[each.path for each in contents if each.content is not None],
        removed=[each.path for each in contents if each.content is None],
        effects=[effect_of(plan, each) for each in breakage_of(plan)],
        preview=is_preview,
        diff="".join(diff_of(plan)) if is_preview else "",
    )
    add_loose_ends(plan, answer)
    if is_preview:
        call.usage.checked()
    else:
        call.usage.expect(each.path for each in contents)
        follow_moves(call, plan)
    return Prepared(answer=answer, contents=contents, rewrites=list(_rewrites(plan, history)))


def _rewrites(plan: EditPlan, history: read_log.ReadLog) -> Iterator[Rewrite]:
    """A connection knows what it changes itself."""
    query, after = plan.before, plan.after
    for path in [path for path in plan.files if path in query.snapshot.entries]:
        old = {key: symbol for key, symbol in read_log.keyed(query, path) if key in history}
        spans = [step.span for step in plan.steps if step.anchor and step.path == path]
        sent = {
            key
            for key, symbol in read_log.keyed(plan.drafted.after, path)
            if any(start <= symbol.start and symbol.end <= end for start, end in spans)
        }
        for key, symbol in read_log.keyed(after, path):
            is_sent = key in sent
            if key in history and (is_sent or key in old):
                before = "" if is_sent else read_log.digest_of(query, path, old[key])
                if before != (digest := read_log.digest_of(after, path, symbol)):
                    yield Rewrite(key, before, digest)


def prepare(call: Call, request: EditRequest) -> Prepared:

    return prepared(call, requested_edits(request), request.preview, request.insist)


def written(call: Call, request: WrittenRequest) -> Answer:

    read_log.record(call, request.events)
    if spans := [span for span in request.spans if span[0] in call.query.snapshot.entries]:
        automatic.visited(call, EDIT.name, spans)
    if request.symbols:
        call.usage.edited(request.symbols)
    return Answer()


def preview(call: Call, request: EditRequest) -> Edited:
    return prepared(call, requested_edits(request), True, request.insist).answer
