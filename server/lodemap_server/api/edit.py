"""`edit`: change source by symbol or by text, and make, delete and move files.

The daemon plans, and the front end writes.
"""

from collections import defaultdict
from typing import Annotated, Literal

from msgspec import Meta, Struct

from lodemap_base.wording import counted
from lodemap_server.api.operation import Answer, Operation, Request, Tool
from lodemap_server.api.read_events import Event, Rewrite
from lodemap_server.api.reasons import by_reason, count_reasons
from lodemap_server.api.style import Style

PLANNING_TIMEOUT = 40.0
_MOST_LISTED, _LIKELIEST = 60, 20
_DIFF_LINES, _DIFF_CHARS = 200, 8000
_DONE = {
    "replace": "replaced",
    "before": "inserted",
    "after": "inserted",
    "create": "created",
    "imports": "imports added",
}


class Edit(Struct, omit_defaults=True, forbid_unknown_fields=True):
    target: str
    body: Annotated[str | None, Meta(description="The whole declaration")] = None
    place: Literal["replace", "before", "after", "delete", "create"] = "replace"
    rename: str | None = None
    drop_decorators: bool = False
    old: str | None = None
    new: str | None = None
    imports: list[str] = []
    move: Annotated[str | None, Meta(description="A path")] = None


class EditRequest(Request):
    edits: Annotated[list[Edit], Meta(description="All or none")]
    preview: Annotated[bool, Meta(description="Only the diff")] = False
    insist: Annotated[bool, Meta(description="Despite syntax errors")] = False


class Position(Struct):
    path: str
    line: int
    column: int


class Broken(Position):
    why: str


class Span(Struct):
    name: str
    line: int
    end_line: int


class EditOutcome(Struct, omit_defaults=True):
    """What one edit did. Its lines are those of the new text."""

    target: str
    place: str
    name: str = ""
    path: str = ""
    line: int = 0
    end_line: int = 0
    symbols: list[Span] = []
    unchanged: bool = False
    remarks: list[str] = []
    new_name: str = ""
    renamed: int = 0
    renamed_files: int = 0
    possible: list[Broken] = []
    """What a rename or a move may have broken."""
    moved_to: str = ""
    moved_files: int = 0
    mended: list[str] = []
    """The other files that a move changed."""


class Name(Position, omit_defaults=True):
    name: str
    import_statement: str = ""


class Effect(Struct, omit_defaults=True):
    """What came of one symbol's changing or going."""

    name: str
    gone: bool = False
    checked: int = 0
    broken: list[Broken] = []
    possible_total: int = 0
    relatives: list[Position] = []
    possible: list[Broken] = []
    """Where the text still has the name of what is gone, the likeliest uses first."""
    remarks: list[str] = []


class Edited(Answer):
    root: str
    edits: list[EditOutcome]
    files: list[str]
    effects: list[Effect] = []
    snapshot: int = 0
    preview: bool = False
    diff: str = ""
    removed: list[str] = []
    """The paths at which there is no file any longer."""
    undefined: list[Name] = []
    unused_imports: list[Name] = []


class NewContent(Struct):
    path: str
    expected: bytes | None
    content: bytes | None
    """None removes the file."""
    mode: int = 0o644
    """For a file that is new."""


class Prepared(Answer):
    answer: Edited
    contents: list[NewContent]
    rewrites: list[Rewrite]


class WrittenRequest(Request):
    symbols: int = 0
    events: list[Event] = []
    spans: list[tuple[str, int, int]] = []


def render(answer: Edited, style: Style) -> list[str]:
    paths = written_to(answer.root, answer.files or answer.removed, style)
    if not answer.files and not answer.removed:
        head = "nothing changed"
    elif answer.preview:
        head = f"preview of {paths}; nothing is written"
    else:
        head = f"{'wrote' if answer.files else 'removed'} {paths} (snapshot {answer.snapshot})"
    lines = [head]
    for outcome in answer.edits:
        lines += _outcome(outcome, style)
    for effect in answer.effects:
        lines += _effect(effect, style)
    if sound := [effect for effect in answer.effects if _is_sound(effect)]:
        count, names = sum(e.checked for e in sound), style.some([e.name for e in sound])
        lines.append(
            f"nothing broke among {counted(count, 'checked use')} of {names}"
            if count
            else f"no uses of {names} to check"
        )
    return lines + _loose_ends(answer, style) + _diff(answer.diff, style)


def _loose_ends(answer: Edited, style: Style) -> list[str]:
    lines = []
    if answer.undefined:
        lines.append(style.notice(f"{counted(len(answer.undefined), 'name')} undefined:"))
        lines += _rows([_as_row(each, style) for each in answer.undefined], style)
    if answer.unused_imports:
        lines.append(style.notice(f"{counted(len(answer.unused_imports), 'import')} now unused:"))
        lines += _rows([_as_row(each, style) for each in answer.unused_imports], style)
    return lines


def _as_row(found: Name, style: Style) -> Broken:
    advice = f"; `imports` can add: {found.import_statement}" if found.import_statement else ""
    return Broken(found.path, found.line, found.column, style.code(found.name + advice))


def _is_sound(effect: Effect) -> bool:
    return not effect.broken and bool(
        effect.checked or not (effect.possible_total or effect.remarks)
    )


def written_to(root: str, paths: list[str], style: Style) -> str:
    """In full, since an agent may have moved to another worktree."""
    if len(paths) == 1:
        return style.path(f"{root}/{paths[0]}")
    return f"{counted(len(paths), 'file')} in {style.path(root)}"


def _outcome(outcome: EditOutcome, style: Style) -> list[str]:
    name, place = (
        style.name(outcome.name),
        style.place(outcome.path, outcome.line, outcome.end_line),
    )
    remarks = "".join(f"; {style.code(remark)}" for remark in outcome.remarks)
    if outcome.new_name:
        where = f"{counted(outcome.renamed, 'place')} in"
        where += f" {counted(outcome.renamed_files, 'file')}"
        where += ", and its file" if outcome.moved_to else ""
        line = f"{place} renamed {name} to {style.name(outcome.new_name)}: {where}{remarks}"
        return [line, *_to_check(outcome, style)]
    if outcome.moved_to:
        count = f" ({outcome.moved_files} files)" if outcome.moved_files > 1 else ""
        what = f"moved{count}" if outcome.moved_files else f"moved {name}"
        mended = f"; mended {style.some(outcome.mended)}" if outcome.mended else ""
        line = f"{style.path(outcome.path)} {what} to {style.path(outcome.moved_to)}"
        return [line + mended + remarks, *_to_check(outcome, style)]
    if outcome.place == "delete":
        what = "" if outcome.name == outcome.path else f" {name}"
        return [f"{style.path(outcome.path)} deleted{what}{remarks}"]
    if outcome.place in ("create", "imports"):
        verb = "has those imports already" if outcome.unchanged else _DONE[outcome.place]
        return [f"{style.path(outcome.path)} {verb}{remarks}"]
    if outcome.place == "text":
        verb = "unchanged" if outcome.unchanged else "changed"
        return [f"{place} {verb}{f' in {name}' if outcome.name else ''}{remarks}"]
    verb = "unchanged" if outcome.unchanged else _DONE[outcome.place]
    spans, is_beside = outcome.symbols[:_MOST_LISTED], outcome.place != "replace"
    new = ", ".join(
        style.name(span.name)
        + (f" {style.lines(span.line, span.end_line)}" if len(spans) > 1 else "")
        for span in spans
    )
    if is_beside:
        what = f"{new} {outcome.place} {name}".lstrip()
    else:
        what = name if [s.name for s in spans] in ([], [outcome.name]) else f"{name} with {new}"
    return [f"{place} {verb} {what}{remarks}"]


def _to_check(outcome: EditOutcome, style: Style) -> list[str]:
    if not outcome.possible:
        return []
    count = counted(len(outcome.possible), "possible use")
    return [style.notice(f"{count}, to check by hand:"), *_doubts(outcome.possible, style)]


def _effect(effect: Effect, style: Style) -> list[str]:
    name, lines = style.code(effect.name), []
    if effect.broken:
        lines.append(style.notice(f"broke {counted(len(effect.broken), 'use')} of {name}:"))
        lines += _rows(effect.broken, style)
    if effect.possible_total:
        count = counted(effect.possible_total, "possible use")
        how = "`search` finds them" if effect.gone else "`references` lists them"
        lines.append(style.notice(f"{count} of {name} not checked; {how}"))
        lines += _doubts(effect.possible, style)
    lines += [style.notice(f"{name}: {style.code(remark)}") for remark in effect.remarks]
    if effect.relatives:
        others = style.some([f"{spot.path}:{spot.line}" for spot in effect.relatives])
        lines.append(style.notice(f"{name} is also declared, as before, at {others}"))
    return lines


def _doubts(found: list[Broken], style: Style) -> list[str]:
    """Whole if it is short enough to go through, by line or by file. Else the likeliest."""
    ordered = sorted(found, key=lambda each: (each.path, each.line))
    if len({(each.path, each.line) for each in found}) <= _MOST_LISTED:
        return _rows(ordered, style)
    lines: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for each in ordered:
        lines[each.path, each.why][style.lines(each.line)] = None
    if len(lines) <= _MOST_LISTED and len(found) <= 4 * _MOST_LISTED:
        return [f" {style.path(path)}:{','.join(at)} {why}" for (path, why), at in lines.items()]
    rest = found[_LIKELIEST:]
    files = counted(len({each.path for each in rest}), "file")
    reasons = by_reason(count_reasons(each.why for each in rest))
    cut = f"cut short: {len(rest)} more in {files} ({reasons}); JSON has all, or `search` the name"
    return [*_rows(found[:_LIKELIEST], style), style.notice(cut)]


def _rows(found: list[Broken], style: Style) -> list[str]:
    """Each place is spelled in full, since each is a thing to go and mend."""
    rows = list(dict.fromkeys((each.path, each.line, each.why) for each in found))
    lines = [f" {style.place(path, line)} {why}" for path, line, why in rows[:_MOST_LISTED]]
    if rest := rows[_MOST_LISTED:]:
        files = style.some(list(dict.fromkeys(path for path, _, _ in rest)))
        lines.append(style.notice(f"cut short: {len(rest)} more lines, in {files}; JSON has all"))
    return lines


def _diff(diff: str, style: Style) -> list[str]:
    lines, room = diff.split("\n")[:-1], _DIFF_CHARS
    shown = [line for line in lines[:_DIFF_LINES] if (room := room - len(line) - 1) >= 0]
    rows = list(map(style.code, shown))
    cut = f"cut short: {len(shown)} of {len(lines)} lines of the diff; JSON has all"
    return [*rows, style.notice(cut)] if len(shown) < len(lines) else rows


EDIT = Tool(
    "edit",
    EditRequest,
    Edited,
    timeout=PLANNING_TIMEOUT,
    runs_in_client=True,
    summary="Edit a symbol or exact text (old, new), add imports, rename, create, delete, or move"
    " a symbol, file or folder. Lists what broke.",
    render=render,
    examples=(
        """'{"target": "Cart.total", "body": "def total(self):\\n    return 0"}' --preview""",
        """'{"target": "shop/cart.py#legacy", "place": "delete"}'""",
        """'{"target": "Cart.total", "rename": "subtotal"}'""",
        """'{"target": "config.yml", "old": "port: 80", "new": "port: 8080"}'""",
        """'{"target": "shop/cart.py", "imports": ["from datetime import date"]}'""",
        """'{"target": "shop/cart.py#discount", "move": "shop/prices.py"}'""",
    ),
    read_only=False,
    destructive=True,
    names_worktree=True,
    core=False,
)
PREPARE = Operation("edit.prepare", EditRequest, Prepared, PLANNING_TIMEOUT)
WRITTEN = Operation("edit.written", WrittenRequest, Answer)
