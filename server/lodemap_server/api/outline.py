"""`outline`: a file's declarations, or the map of a folder."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Symbol
from lodemap_index.navigation import paths, places
from lodemap_index.navigation.places import Declaration
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, Page, continuation
from lodemap_server.api.style import Style

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

_LARGEST = 5
_CENTRAL_CHARS = 1000
_PAGE_CHARS = 9000
_PLAIN_KINDS = FUNCTION_KINDS | DATA_KINDS
"""Kinds that a name and its place in the tree tell well enough."""


class OutlineRequest(Request):
    path: Annotated[str, Meta(description="A file or a folder; default: the root")] = ""
    signatures: Annotated[bool, Meta(description="Give a file's full signatures")] = False
    depth: Annotated[
        int | None, Meta(description="Levels to show; default: all of a file, 1 of a folder")
    ] = None
    limit: Limit | None = None
    cursor: Cursor = ""


class Item(Struct, omit_defaults=True, gc=False):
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


class Outline(Answer):
    path: str
    size: Size
    total: int
    symbols: list[Item] | None = None
    entries: list[Size] | None = None
    largest: list[Size] = []
    central: list[Declaration] = []
    cursor: str = ""


def run(call: "Call", request: OutlineRequest) -> Outline:
    query, page = call.query, Page(request.cursor, request.limit or 200)
    if request.depth is not None and request.depth < 1:
        raise Refusal(f"depth {request.depth} shows nothing; give 1 or more")
    path = paths.required(query, request.path) if request.path else ""
    if path in query.snapshot.entries:
        answer = _file(query, path, request, page)
        if not call.ask.from_editor:
            call.usage.outlined(path)
        if problem := query.outline(path).problem:
            call.warnings.append(f"{quoted(path)}: {problem}; symbols may be missing")
    else:
        answer = _folder(query, f"{path}/" if path else "", request.depth or 1, page)
        if not path and not page.start:
            _add_central(call, answer)
    answer.cursor = page.close(answer.total, call.warnings)
    return answer


def _file(query: Query, path: str, request: OutlineRequest, page: Page) -> Outline:
    query.shown.add(path)
    outline = query.outline(path)
    listed = [
        (symbol, depth)
        for symbol, depth in outline.tree()
        if depth < (request.depth or depth + 1) and (request.signatures or not _is_detail(symbol))
    ]
    items: list[Item] = []
    room = _PAGE_CHARS
    for symbol, depth in listed[page.start : page.stop]:
        in_full = request.signatures or symbol.kind == "extension"
        signature = places.signature(query, path, symbol) if in_full else ""
        room -= len(signature or symbol.name) + depth + 16
        if room < 0 and request.limit is None:
            page.stop = page.start + len(items)
            break
        items.append(
            Item(symbol.title, symbol.kind, symbol.line, symbol.end_line, depth, signature)
        )
    size = Size(path, 1, query.snapshot.entries[path].lines, len(outline.symbols))
    return Outline(path=path, size=size, total=len(listed), symbols=items)


def _add_central(call: "Call", answer: Outline) -> None:
    room = min(_CENTRAL_CHARS, _PAGE_CHARS - len(OUTLINE.text(answer, Style())))
    for path, symbol in call.workspace.landmarks.of(call.query):
        found = places.of_symbol(call.query, path, symbol)
        if (room := room - len(_landmark(found, Style())) - 1) < 0:
            break
        answer.central.append(found)


def _landmark(found: Declaration, style: Style) -> str:
    return f" {style.place(found.path, found.line)} {found.kind} {style.name(found.name)}"


def _is_detail(symbol: Symbol) -> bool:
    return symbol.attached and symbol.kind in DATA_KINDS


def _folder(query: Query, folder: str, depth: int, page: Page) -> Outline:
    entries = query.snapshot.entries
    inside = [path for path in query.snapshot.ordered if path.startswith(folder)]
    code = [path for path in inside if entries[path].dialect]
    symbols = {path: outline.count for path, outline in query.outlines(code).items()}
    sizes: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for path in inside:
        steps = path.removeprefix(folder).split("/")
        holders = [folder + "/".join([*steps[:n], ""]) for n in range(min(depth + 1, len(steps)))]
        for holder in holders + ([path] if len(steps) <= depth else []):
            size = sizes[holder]
            size[:] = size[0] + 1, size[1] + entries[path].lines, size[2] + symbols.get(path, 0)
    whole = Size(folder, *sizes.pop(folder, []))
    programs = [p for p in code if (known := query.snapshot.language(p)) and known.is_program]
    largest = sorted(programs or inside, key=lambda path: -entries[path].lines)[:_LARGEST]
    return Outline(
        path=folder,
        size=whole,
        total=len(sizes),
        entries=[Size(path, *sizes[path]) for path in list(sizes)[page.start : page.stop]],
        largest=[
            Size(p, 1, entries[p].lines, symbols.get(p, 0)) for p in largest if not page.start
        ],
    )


def render(answer: Outline, style: Style) -> list[str]:
    if answer.symbols is None:
        rows, shown = _map(answer, style), len(answer.entries or [])
    else:
        none = "" if answer.total else ", no symbols"
        rows = [f"{style.path(answer.path)} {style.count(answer.size.lines, 'line')}{none}"]
        rows += [_item(item, style) for item in answer.symbols]
        shown = len(answer.symbols)
    return rows + continuation(style, shown, answer.total, answer.cursor)


def _item(item: Item, style: Style) -> str:
    what = (
        style.code(item.name)
        if item.kind in _PLAIN_KINDS
        else f"{item.kind} {style.name(item.name)}"
    )
    lines = style.lines(item.line, item.end_line)
    return f"{' ' * item.depth}{lines} {style.code(item.signature) or what}"


def _map(answer: Outline, style: Style) -> list[str]:
    size, folder = answer.size, answer.path
    rows = [f"{style.path(folder or './')} {_counts(size, style, is_folder=True)}"]
    for entry in answer.entries or []:
        above, _, name = entry.path.removeprefix(folder).rstrip("/").rpartition("/")
        indent = " " * (above.count("/") + 1 + bool(above))
        is_folder = entry.path.endswith("/")
        rows.append(
            f"{indent}{style.path(name + '/' * is_folder)} {_counts(entry, style, is_folder)}"
        )
    if answer.largest and size.files > _LARGEST:
        rows.append(
            "most lines: " + ", ".join(f"{style.path(s.path)} {s.lines}" for s in answer.largest)
        )
    central = [_landmark(found, style) for found in answer.central]
    return rows + ["most central:"] * bool(central) + central


def _counts(size: Size, style: Style, is_folder: bool) -> str:
    counts = [style.count(size.files, "file")] * is_folder + [style.count(size.lines, "line")]
    return ", ".join(counts + [style.count(size.symbols, "symbol")] * bool(size.symbols))


OUTLINE = Tool(
    "outline",
    OutlineRequest,
    Outline,
    run,
    summary="A file's declarations with their lines, or the map of a folder.",
    render=render,
    examples=("", "django/db --depth 2", "django/utils/text.py --signatures"),
)
