"""Handle `edit`: check it, and work out the bytes to write and the answer to give."""

from collections.abc import Iterator, Sequence

from lodemap_base.errors import Outdated, Refusal, quoted
from lodemap_index.api import navigation
from lodemap_index.api.files import read_bytes
from lodemap_index.api.refactor import (
    Breakage,
    EditPlan,
    Overlay,
    Renaming,
    RequestedEdit,
    Step,
    breakage_of,
    plan_of,
    spliced,
    steps_of,
    unified_diff,
)
from lodemap_index.api.text import NotText, decode
from lodemap_index.api.types import printable
from lodemap_index.api.workspace import Query
from lodemap_server.api.edit import (
    EDIT,
    Broken,
    Edit,
    Edited,
    EditOutcome,
    EditRequest,
    Effect,
    NewContent,
    Position,
    Prepared,
    Span,
    WrittenRequest,
)
from lodemap_server.api.operation import Answer
from lodemap_server.api.read_events import Rewrite
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import read_log
from lodemap_server.handlers.notes import automatic
from lodemap_server.storage import snapshot_store, working_files


def overlay_of(call: Call) -> Overlay:
    fact_store, columns = call.workspace.fact_store, call.ask.columns
    return Overlay(
        call.query,
        lambda snapshot: Query(snapshot, fact_store, call.deadline, call.cancelled, columns),
    )


def planned(call: Call, edits: Sequence[RequestedEdit], insists: bool = False) -> EditPlan:
    overlay = overlay_of(call)
    steps = steps_of(overlay, edits)
    unsaved = unsaved_texts(call)
    for step in steps:
        if step.anchor is not None:
            check_is_saved([step.anchor.path], unsaved)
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
    return plan_of(overlay, steps, insists)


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
    query = call.query
    plan, history = planned(call, edits, insists), read_log.ReadLog(call)
    call.warnings += plan.warnings
    for step in plan.steps:
        if step.anchor is not None and step.edit.place in ("replace", "delete"):
            history.check(step.edit.target, step.anchor.path, step.anchor.start, step.anchor.end)
    contents = [_content(query, plan, path) for path in plan.texts]
    if any(step.renaming for step in plan.steps):
        call.mention_broken_files()
    answer = Edited(
        root=query.snapshot.root,
        edits=[_outcome(query, plan, step) for step in plan.steps],
        files=list(plan.texts),
        effects=[_effect(plan.after, each) for each in breakage_of(query, plan)],
        preview=is_preview,
        diff="".join(_diff(query, plan)) if is_preview else "",
    )
    if is_preview:
        call.usage.checked()
    else:
        call.usage.expect(plan.texts)
    return Prepared(
        answer=answer, contents=contents, rewrites=list(_rewrites(query, plan, history))
    )


def _content(query: Query, plan: EditPlan, path: str) -> NewContent:
    root, (old, new, splices) = query.snapshot.root, plan.in_file(query, path)
    try:
        working_files.check_is_writable(root, path)
        saved = read_bytes(f"{root}/{path}")[1] or b""
        is_current = decode(saved) == old
    except (OSError, NotText):
        is_current = False
    if not is_current:
        raise Outdated(path)
    content = spliced(path, saved, splices, new)
    return NewContent(path, snapshot_store.digest_of(saved), content)


def _outcome(query: Query, plan: EditPlan, step: Step) -> EditOutcome:
    edit = step.edit
    outcome = EditOutcome(edit.target, edit.place, remarks=step.remarks, unchanged=not step.changes)
    if step.renaming is not None:
        _describe_rename(query, plan, step.renaming, outcome)
        return outcome
    assert step.anchor is not None
    path, source = step.anchor.path, plan.after.source(step.anchor.path)
    outline = plan.after.outline(path)
    outcome.name, outcome.path = query.outline(path).qualified(step.anchor.symbols[0]), path
    if edit.place != "delete":
        start, end = step.span
        outcome.line, outcome.end_line = source.line_of(start), source.line_of(max(start, end - 1))
        outcome.symbols = [
            Span(outline.qualified(symbol), source.line_of(symbol.start), symbol.end_line)
            for symbol in plan.written(step)
        ]
    return outcome


def _describe_rename(
    query: Query, plan: EditPlan, renaming: Renaming, outcome: EditOutcome
) -> None:
    first = renaming.subject.decls[0]
    path, after = first.unit.path, plan.after
    outcome.name, outcome.new_name, outcome.path = renaming.subject.name, renaming.new, path
    outcome.line = outcome.end_line = query.source(path).line_of(first.binding.at)
    if (symbol := navigation.symbol_of(query, first)) is not None:
        outcome.end_line = symbol.end_line
    at = plan.shift(path).moved(first.binding.at)
    moved = after.source(path).line_of(at) - outcome.line
    outcome.line, outcome.end_line = outcome.line + moved, outcome.end_line + moved
    outcome.renamed = sum(map(len, renaming.splices.values()))
    outcome.renamed_files = len(renaming.splices)
    outcome.remarks = renaming.remarks
    outcome.possible = [
        Broken(d.path, *after.source(d.path).position(plan.shift(d.path).moved(d.start)), d.why)
        for d in navigation.likeliest_first(query, first, renaming.doubts)
    ]


def _effect(after: Query, found: Breakage) -> Effect:
    def place(path: str, offset: int) -> tuple[str, int, int]:
        return path, *after.source(path).position(offset)

    return Effect(
        found.name,
        found.is_gone,
        found.sound + len(found.certain),
        [Broken(*place(path, offset), problem) for path, offset, problem in found.certain],
        found.possible,
        [Position(*place(*each)) for each in found.relatives],
        [Broken(*place(path, offset), why) for path, offset, why in found.mentions],
        found.remarks,
    )


def _diff(query: Query, plan: EditPlan) -> Iterator[str]:
    for path in plan.texts:
        yield from unified_diff(printable(path), *plan.in_file(query, path))


def _rewrites(query: Query, plan: EditPlan, history: read_log.ReadLog) -> Iterator[Rewrite]:
    """A connection knows what it changes itself."""
    for path in plan.texts:
        old = {key: symbol for key, symbol in read_log.keyed(query, path) if key in history}
        spans = [step.span for step in plan.steps if step.anchor and step.anchor.path == path]
        for key, symbol in read_log.keyed(plan.after, path):
            is_sent = any(start <= symbol.start and symbol.end <= end for start, end in spans)
            if key in history and (is_sent or key in old):
                before = "" if is_sent else read_log.digest_of(query, path, old[key])
                if before != (digest := read_log.digest_of(plan.after, path, symbol)):
                    yield Rewrite(key, before, digest)


_MOST_EDITS = 200


def _requested_edits(request: EditRequest) -> list[RequestedEdit]:

    if not 0 < len(request.edits) <= _MOST_EDITS:
        raise Refusal(f"give from 1 to {_MOST_EDITS} edits, each with a target")
    for edit in request.edits:
        if problem := _problem(edit):
            raise Refusal(f"the edit of {quoted(edit.target)} {problem}")
    return [
        RequestedEdit(edit.target, "rename", edit.rename)
        if edit.rename
        else RequestedEdit(edit.target, edit.place, edit.body or None, edit.drop_decorators)
        for edit in request.edits
    ]


def _problem(edit: Edit) -> str:
    has_body = bool(edit.body and edit.body.strip())
    if edit.drop_decorators and (edit.rename or edit.place != "replace"):
        return "cannot take `drop_decorators`, which goes with place replace"
    if edit.rename:
        is_alone = not has_body and edit.place == "replace"
        return "" if is_alone else "has `rename` with `body` or `place`; send them in turn"
    if edit.place == "delete":
        return "deletes, so it takes no `body`" if has_body else ""
    if not has_body and not (edit.drop_decorators and not edit.body):
        return "has no `body`; give one, or `rename`, or place delete"
    return "has a NUL in its `body`; write it as an escape" if "\0" in (edit.body or "") else ""


def prepare(call: Call, request: EditRequest) -> Prepared:

    return prepared(call, _requested_edits(request), request.preview, request.insist)


def written(call: Call, request: WrittenRequest) -> Answer:

    read_log.record(call, request.events)
    if spans := [span for span in request.spans if span[0] in call.query.snapshot.entries]:
        automatic.visited(call, EDIT.name, spans)
    if request.symbols:
        call.usage.edited(request.symbols)
    return Answer()


def preview(call: Call, request: EditRequest) -> Edited:
    return prepared(call, _requested_edits(request), True, request.insist).answer
