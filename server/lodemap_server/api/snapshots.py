"""The actions of `maintain` that take snapshots, list them and go back to them."""

from msgspec import Struct

from lodemap_base.wording import counted, iso
from lodemap_server.api.edit import written_to
from lodemap_server.api.operation import Answer, Operation, Request
from lodemap_server.api.style import Style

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


def listed(number: int, kind: str, at: float, about: str, state: str, *sizes: int) -> Listed:
    return Listed(number, kind, iso(at), about, state, *sizes)


def render(action: str, answer: Snapshots, style: Style) -> list[str]:
    if action == "snapshots":
        return _table(answer.snapshots, style)
    if answer.source is not None:
        return _gone_back(action, answer, answer.source, style)
    files = counted(answer.kept, "uncommitted file")
    lines = [
        f"snapshot {answer.snapshot}: {files}{', unchanged since' if answer.is_repeat else ''}"
    ]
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
        f"{style.name(str(each.id))} {each.at} {each.kind}, {counted(each.files, 'file')}:"
        f" {style.code(each.about)}{'' if each.state == 'done' else f' ({each.state})'}"
        for each in found
        if each not in older
    ]
    cut = f"cut short: {len(lines)} of {len(found)} snapshots; JSON has all"
    return [*lines, style.notice(cut)] if older else lines or ["no snapshots"]


RELATIVE = Operation("snapshots.relative", PathsRequest, Paths)
CLAIM = Operation("snapshots.claim", PathsRequest, Answer)
