"""The actions of `maintain` that take snapshots, list them and go back to them."""

import os
import time
from typing import TYPE_CHECKING

from msgspec import Struct

from lodemap_base.errors import Refusal, quoted
from lodemap_server.api.edit import WrittenRequest, tell_written, written_to
from lodemap_server.api.operation import Answer, Operation, Request
from lodemap_server.api.style import Style
from lodemap_server.handlers.edit import read_log

if TYPE_CHECKING:
    from lodemap_server.client.connection import Errand
    from lodemap_server.handlers.call import Call
    from lodemap_server.storage.snapshot_store import Kind

_MOST_OF_WRITES = 20


class Listed(Struct):
    id: int
    kind: str
    at: str
    about: str
    state: str
    files: int
    bytes: int


class Snapshots(Answer):
    """What those actions add to the answer."""

    root: str = ""
    snapshot: int = 0
    """The one that this call took."""
    is_repeat: bool = False
    kept: int = 0
    left_out: dict[str, str] = {}
    snapshots: list[Listed] = []
    source: Listed | None = None
    """The one that files were put back from."""
    written: list[str] = []
    earlier: Listed | None = None
    """Where an undo leaves its edit the next to undo, the one before that."""


class PathsRequest(Request):
    paths: list[str]


class Paths(Answer):
    paths: list[str]


def take(call: "Call", answer: Snapshots) -> None:
    from lodemap_server.handlers.edit import uncommitted

    taken = uncommitted.take(call.query.snapshot, "manual", call.workspace.scanner.listing.uses_git)
    answer.snapshot, answer.kept, answer.left_out = taken.id, taken.files, taken.left_out
    answer.is_repeat = bool(taken.id) and not taken.is_new


def list_all(call: "Call", answer: Snapshots) -> None:
    from lodemap_server.storage import snapshot_store

    with snapshot_store.opened(call.workspace.root) as snapshots:
        answer.snapshots = [_listed(*each) for each in snapshots.all()]


def _listed(number: int, kind: str, at: float, about: str, state: str, *sizes: int) -> Listed:
    when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))
    return Listed(number, kind, when, about, state, *sizes)


def go_back(
    errand: "Errand", undoes: bool, number: int | None, paths: list[str], answer: Snapshots
) -> None:
    from lodemap_server.client.edit import transaction, undo

    root = answer.root = errand.client.root
    if undoes and paths:
        raise Refusal("`undo` takes back a whole edit; `restore` takes `paths`")
    wanted = errand.ask(RELATIVE, PathsRequest(paths=paths)).paths if paths else []
    with transaction.turn(root, errand.ticket.cancelled) as notices:
        errand.client.tell(notices)
        back = undo.undoing(root, number) if undoes else undo.restoring(root, number, wanted)
        source, writes = back.snapshot, back.writes
        answer.source, answer.written = _listed(*source), [write.path for write in writes]
        errand.ask(CLAIM, PathsRequest(paths=answer.written))
        if back.earlier is not None and not back.is_whole:
            answer.earlier = _listed(*back.earlier)
        if undoes and writes:
            about = f"undo {source.id}, {source.about}"
            # What brings an edit back is the next thing to undo.
            kind: Kind = "restore" if source.kind == "undo" else "undo"
            undone = source.id if back.is_whole else None
            answer.snapshot = transaction.commit(root, kind, about, writes, undone)
        elif writes:
            answer.snapshot = transaction.commit(root, "restore", f"restore {source.id}", writes)
        lapses: list[read_log.Event] = [read_log.Lapse(path) for path in answer.written]
        tell_written(errand, WrittenRequest(events=lapses), answer)


def relative(call: "Call", request: PathsRequest) -> Paths:
    """By spelling alone, since the files may be gone."""
    root, found = call.workspace.root, []
    for given in request.paths:
        base = call.ask.here if call.ask.here and given.split("/")[0] in (".", "..") else root
        full = os.path.join(base, given.replace("\0", ""))
        path = os.path.relpath(os.path.realpath(full), root).replace(os.sep, "/")
        if f"{path}/".startswith("../"):
            raise Refusal(f"{quoted(given)} is not a path inside the root {root}; give one that is")
        found.append(path)
    return Paths(paths=found)


def claim(call: "Call", request: PathsRequest) -> Answer:
    from lodemap_server.handlers.edit.edit import check_is_saved, unsaved_texts

    check_is_saved(request.paths, unsaved_texts(call))
    call.usage.expect(request.paths)
    return Answer()


def render(action: str, answer: Snapshots, style: Style) -> list[str]:
    if action == "snapshots":
        return _table(answer.snapshots, style)
    if answer.source is not None:
        return _gone_back(action, answer, answer.source, style)
    files = style.count(answer.kept, "uncommitted file")
    lines = [f"snapshot {answer.snapshot}: {files}{', unchanged since' * answer.is_repeat}"]
    if not answer.snapshot:
        lines = [
            "no snapshot taken: "
            + ("no file can be kept" if answer.left_out else "all is committed")
        ]
    for why in sorted(set(answer.left_out.values())):
        paths = [path for path, cause in answer.left_out.items() if cause == why]
        lines.append(style.notice(f"left out, {why}: {style.some(paths)}"))
    return lines


def _gone_back(action: str, answer: Snapshots, source: Listed, style: Style) -> list[str]:
    named = f"snapshot {source.id} ({style.code(source.about)})"
    if answer.written:
        verb = "undid" if action == "undo" else "restored"
        lines = [f"{verb} {named}: wrote {written_to(answer.root, answer.written, style)}"]
        if len(answer.written) > 1:
            lines.append(f" {style.some(answer.written, 20)}")
        lines.append(f"what was there is in snapshot {answer.snapshot}")
    elif action == "undo" and source.state == "rolled back":
        lines = [f"nothing changed: {named} was rolled back after a crash"]
    else:
        lines = [f"nothing changed: the files are as in {named}"]
    if (earlier := answer.earlier) is not None:
        lines.append(
            f"snapshot {source.id} is still the next to undo; for the edit before it"
            f" ({style.code(earlier.about)}), give id {earlier.id}"
        )
    return lines


def _table(found: list[Listed], style: Style) -> list[str]:
    older = [each for each in found if each.kind not in ("manual", "hourly")][_MOST_OF_WRITES:]
    lines = [
        f"{style.name(str(each.id))} {each.at} {each.kind}, {style.count(each.files, 'file')}:"
        f" {style.code(each.about)}{f' ({each.state})' * (each.state != 'done')}"
        for each in found
        if each not in older
    ]
    cut = f"cut short: {len(lines)} of {len(found)} snapshots; JSON has all"
    return [*lines, *[style.notice(cut)] * bool(older)] or ["no snapshots"]


RELATIVE = Operation("snapshots.relative", PathsRequest, Paths, relative)
CLAIM = Operation("snapshots.claim", PathsRequest, Answer, claim)
