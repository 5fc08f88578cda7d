"""`outline`: a file's declarations, or the map of a folder."""

from typing import Annotated

from msgspec import Meta, Struct

from lodemap_base.wording import counted
from lodemap_index.api.types import DATA_KINDS, FUNCTION_KINDS, Declaration, Package
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, continuation
from lodemap_server.api.style import Style

MOST_LARGEST = 5
_PLAIN_KINDS = FUNCTION_KINDS | DATA_KINDS
"""Kinds that a name and its place in the tree tell well enough."""


class OutlineRequest(Request):
    path: Annotated[str, Meta(description="Default: the root")] = ""
    signatures: Annotated[bool, Meta(description="Give full signatures")] = False
    depth: Annotated[
        int | None, Meta(description="Levels; default: all of a file, 1 of a folder")
    ] = None
    limit: Limit | None = None
    cursor: Cursor = ""


class OutlineItem(Struct, omit_defaults=True, gc=False):
    name: str
    kind: str
    line: int
    end_line: int
    depth: int = 0
    signature: str = ""


class Size(Struct, omit_defaults=True, gc=False):
    """A file or, with a `/` at the end of its path, all that is in a folder."""

    path: str
    files: int = 0
    lines: int = 0
    symbols: int = 0


class OutlineAnswer(Answer):
    path: str
    size: Size
    total: int
    symbols: list[OutlineItem] | None = None
    entries: list[Size] | None = None
    largest: list[Size] = []
    central: list[Declaration] = []
    cursor: str = ""
    library: Package | None = None


def central_row(found: Declaration, style: Style) -> str:
    return f" {style.place(found.path, found.line)} {found.kind} {style.name(found.name)}"


def render(answer: OutlineAnswer, style: Style) -> list[str]:
    if answer.symbols is None:
        rows, shown = _map(answer, style), len(answer.entries or [])
    else:
        none = "" if answer.total else ", no symbols"
        rows = [f"{style.path(answer.path)} {counted(answer.size.lines, 'line')}{none}"]
        rows += [_item(item, style) for item in answer.symbols]
        shown = len(answer.symbols)
    rows[0] += f" ({style.code(answer.library.title)})" if answer.library else ""
    return rows + continuation(style, shown, answer.total, answer.cursor)


def _item(item: OutlineItem, style: Style) -> str:
    what = (
        style.code(item.name)
        if item.kind in _PLAIN_KINDS
        else f"{item.kind} {style.name(item.name)}"
    )
    lines = style.lines(item.line, item.end_line)
    if item.kind == "route":
        return f"{' ' * item.depth}{lines} {what} {style.code(item.signature)}".rstrip()
    return f"{' ' * item.depth}{lines} {style.code(item.signature) or what}"


def _map(answer: OutlineAnswer, style: Style) -> list[str]:
    size, folder = answer.size, answer.path
    rows = [f"{style.path(folder or './')} {_counts(size, style, is_folder=True)}"]
    for entry in answer.entries or []:
        above, _, name = entry.path.removeprefix(folder).rstrip("/").rpartition("/")
        indent = " " * (above.count("/") + 1 + bool(above))
        is_folder = entry.path.endswith("/")
        shown = f"{name}/" if is_folder else name
        rows.append(f"{indent}{style.path(shown)} {_counts(entry, style, is_folder)}")
    if answer.largest and size.files > MOST_LARGEST:
        rows.append(
            "most lines: " + ", ".join(f"{style.path(s.path)} {s.lines}" for s in answer.largest)
        )
    central = [central_row(found, style) for found in answer.central]
    return [*rows, "most central:", *central] if central else rows


def _counts(size: Size, style: Style, is_folder: bool) -> str:
    counts = [counted(size.files, "file")] if is_folder else []
    counts.append(counted(size.lines, "line"))
    if size.symbols:
        counts.append(counted(size.symbols, "symbol"))
    return ", ".join(counts)


OUTLINE = Tool(
    "outline",
    OutlineRequest,
    OutlineAnswer,
    summary="A file's declarations with their lines, or the map of a folder.",
    render=render,
    examples=("", "django/db --depth 2", "django/utils/text.py --signatures"),
)
