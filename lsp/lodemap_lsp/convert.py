"""From answers to LSP's types. The server has already counted columns in the agreed unit."""

from collections.abc import Sequence
from typing import Any, TypeVar

from lsprotocol import types

from lodemap_index.api.types import Declaration, Location
from lodemap_lsp.folders import Folder, OpenDocument
from lodemap_server.api.editor import Nested
from lodemap_server.api.search import SearchHit
from lodemap_server.api.shown_notes import ShownNote, marks

Item = TypeVar("Item", types.TypeHierarchyItem, types.CallHierarchyItem)

_DEEPEST = 32
"""Below this the tree is flat, since serializers recurse."""
_KINDS = {
    "class": types.SymbolKind.Class,
    "module": types.SymbolKind.Module,
    "struct": types.SymbolKind.Struct,
    "extension": types.SymbolKind.Object,
    "constructor": types.SymbolKind.Constructor,
    "macro": types.SymbolKind.Function,
    "section": types.SymbolKind.String,
    "rule": types.SymbolKind.Class,
    "interface": types.SymbolKind.Interface,
    "enum": types.SymbolKind.Enum,
    "type": types.SymbolKind.Interface,
    "namespace": types.SymbolKind.Namespace,
    "function": types.SymbolKind.Function,
    "method": types.SymbolKind.Method,
    "property": types.SymbolKind.Property,
    "field": types.SymbolKind.Field,
    "constant": types.SymbolKind.Constant,
    "route": types.SymbolKind.Function,
    "test": types.SymbolKind.Function,
}


def target(document: OpenDocument, position: types.Position) -> str:
    return f"{document.path}:{position.line + 1}:{position.character + 1}"


def _position(line: int, column: int) -> types.Position:
    return types.Position(line=line - 1, character=column - 1)


def between(start: tuple[int, int], end: tuple[int, int]) -> types.Range:
    return types.Range(start=_position(*start), end=_position(*end))


def span(place: Location) -> types.Range:
    return types.Range(
        start=_position(place.line, place.column), end=_position(place.line, place.end_column)
    )


def locations(folder: Folder, places: Sequence[Location]) -> list[types.Location]:
    return [types.Location(uri=folder.uri(place.path), range=span(place)) for place in places]


def _kind(kind: str) -> types.SymbolKind:
    return _KINDS.get(kind, types.SymbolKind.Variable)


def workspace_symbol(folder: Folder, hit: SearchHit) -> dict[str, Any]:
    """A `SymbolInformation` as JSON. They come by the hundred, and each would be five objects."""
    container, _, name = hit.name.rpartition(".")
    if hit.kind in ("test", "section", "rule") or not name.strip():  # Its dots are its own.
        container, name = "", hit.name.strip() or "(unnamed)"
    start = {"line": hit.line - 1, "character": hit.column - 1}
    end = {"line": hit.line - 1, "character": hit.end_column - 1}
    location = {"uri": folder.uri(hit.path), "range": {"start": start, "end": end}}
    found = {"name": name, "kind": _kind(hit.kind).value, "location": location}
    return found | {"containerName": container} if container else found


def hierarchy_item(make: type[Item], folder: Folder, found: Declaration) -> Item:
    end = _position(found.end_line + 1, 1)
    return make(
        name=found.name or "(unnamed)",
        kind=_kind(found.kind),
        uri=folder.uri(found.path),
        range=types.Range(start=_position(found.line, 1), end=end),
        selection_range=span(found),
        detail=found.path,
        # Several routes may be declared at one place, so a route is asked for by its name.
        data=found.name if found.kind == "route" else None,
    )


def symbol_tree(symbols: Sequence[Nested]) -> list[types.DocumentSymbol]:
    levels: list[list[types.DocumentSymbol]] = [[]]
    for symbol in symbols:
        children: list[types.DocumentSymbol] = []
        depth = min(symbol.depth, _DEEPEST)
        levels[depth].append(
            types.DocumentSymbol(
                name=symbol.name.strip() or "(unnamed)",
                detail=symbol.signature,
                kind=_kind(symbol.kind),
                range=between(symbol.start, symbol.end),
                selection_range=span(symbol.location),
                children=children,
            )
        )
        levels[depth + 1 :] = [children]
    return levels[0]


def symbol_list(folder: Folder, symbols: Sequence[Nested]) -> list[types.SymbolInformation]:
    """For a client that cannot show a tree."""
    found, names = [], list[str]()
    for symbol in symbols:
        names[symbol.depth :] = [symbol.name]
        extent = between(symbol.start, symbol.end)
        found.append(
            types.SymbolInformation(
                name=symbol.name.strip() or "(unnamed)",
                kind=_kind(symbol.kind),
                location=types.Location(uri=folder.uri(symbol.location.path), range=extent),
                container_name=".".join(names[:-1]) or None,
            )
        )
    return found


def note_heading(note: ShownNote) -> str:
    found = marks(note)
    return ("Note" if note.kind == "fact" else note.kind.title()) + (
        f" ({'; '.join(found)})" if found else ""
    )
