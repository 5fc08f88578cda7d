"""Definitions, references, highlights and symbols, as an editor asks for them."""

import asyncio
import functools
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import Annotated, Any

import msgspec
from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_index.api.types import Location
from lodemap_lsp import convert, hover, switches
from lodemap_lsp.command_arguments import only_argument
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_server.api.editor import (
    HIGHLIGHT,
    IMPLEMENTATION,
    SYMBOLS,
    TYPES,
    At,
    Nested,
    TypesRequest,
)
from lodemap_server.api.editor_definition import GO_TO, GoToRequest
from lodemap_server.api.references import REFERENCES, ReferencesRequest
from lodemap_server.api.search import SEARCH, SearchHit, SearchRequest
from lodemap_server.client import uris

_ALL = 10**9
_MOST_SYMBOLS = 100
_MOST_SIFTED = 10_000


class _Cursor(msgspec.Struct):
    uri: str
    line: Annotated[int, msgspec.Meta(ge=0, le=_ALL)]
    character: Annotated[int, msgspec.Meta(ge=0, le=_ALL)]


async def definition(ls: Editor, params: types.DefinitionParams) -> list[types.Location] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    target = convert.target(document, params.position)
    request = GoToRequest(target=target, possible=ls.includes_possible)
    if (answer := await ls.ask(document.folder, GO_TO, request)) is None:
        return None
    return convert.locations(document.folder, answer.locations) or None


async def references(ls: Editor, params: types.ReferenceParams) -> list[types.Location] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    target = convert.target(document, params.position)
    request = ReferencesRequest(target=target, possible=ls.includes_possible, limit=_ALL)
    if (answer := await ls.ask(document.folder, REFERENCES, request)) is None:
        return None
    declarations = answer.declarations if params.context.include_declaration else []
    found: list[Location] = [
        *declarations,
        *answer.references,
        *(answer.possible if request.possible else []),
    ]
    return convert.locations(
        document.folder, list({(p.path, p.line, p.column): p for p in found}.values())
    )


async def implementation(
    ls: Editor, params: types.ImplementationParams
) -> list[types.Location] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    answer = await ls.ask(
        document.folder, IMPLEMENTATION, At(target=convert.target(document, params.position))
    )
    return convert.locations(document.folder, answer.locations) if answer else None


async def type_definition(
    ls: Editor, params: types.TypeDefinitionParams
) -> list[types.Location] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    answer = await ls.ask(
        document.folder, TYPES, TypesRequest(target=convert.target(document, params.position))
    )
    return convert.locations(document.folder, answer.types) if answer else None


async def highlight(
    ls: Editor, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    answer = await ls.ask(
        document.folder, HIGHLIGHT, At(target=convert.target(document, params.position))
    )
    if answer is None:
        return None
    kinds = (
        (answer.writes, types.DocumentHighlightKind.Write),
        (answer.reads, types.DocumentHighlightKind.Read),
    )
    found = [
        types.DocumentHighlight(range=convert.span(p), kind=kind)
        for places, kind in kinds
        for p in places
    ]
    return sorted(found, key=lambda each: (each.range.start.line, each.range.start.character))


async def document_symbols(
    ls: Editor, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    if (answer := await ls.ask(document.folder, SYMBOLS, At(target=document.path))) is None:
        return None
    _keep_to_known_kinds(ls, "text_document.document_symbol", answer.symbols)
    if get_capability(
        ls.client_capabilities, "text_document.document_symbol.hierarchical_document_symbol_support"
    ):
        return convert.symbol_tree(answer.symbols)
    return convert.symbol_list(document.folder, answer.symbols)


async def workspace_symbols(
    ls: Editor, params: types.WorkspaceSymbolParams
) -> list[dict[str, Any]]:
    query, folders = params.query.strip() or "*", list(ls.folders.all)
    ranked = await asyncio.gather(*[_best_symbols(ls, folder, query) for folder in folders])
    # Each folder's best come first, and nested folders give the same symbol twice.
    merged = {
        (folder.uri(hit.path), hit.line, hit.column): convert.workspace_symbol(folder, hit)
        for hits in zip_longest(*ranked)
        for folder, hit in zip(folders, hits, strict=True)
        if hit is not None
    }
    return list(merged.values())


async def _best_symbols(ls: Editor, folder: Folder, query: str) -> list[SearchHit]:
    """Those of languages that are switched off must not crowd out the others."""
    is_off = functools.cache(lambda path: ls.is_off("workspaceSymbols", folder.uri(path)))
    limit, hits = _MOST_SYMBOLS, list[SearchHit]()
    while limit <= _MOST_SIFTED and len(hits) < _MOST_SYMBOLS:
        request = SearchRequest(query=query, mode="symbol", limit=limit)
        if (answer := await ls.ask(folder, SEARCH, request)) is None:
            break
        hits = [hit for hit in answer.hits if not is_off(hit.path)][:_MOST_SYMBOLS]
        if not answer.cursor:
            break
        limit *= 10
    _keep_to_known_kinds(ls, "workspace.symbol", hits)
    return hits


async def hover_notes(ls: Editor, *given: object) -> types.Hover | None:
    """What lodemap adds to the hover of another server."""
    at = only_argument(given, _Cursor, '{"uri", "line", "character"}')
    params = types.HoverParams(
        text_document=types.TextDocumentIdentifier(uri=at.uri),
        position=types.Position(line=at.line, character=at.character),
    )
    with switches.without("hover"):
        return await hover.hover(ls, params)


def is_library(ls: Editor, *given: object) -> bool:
    """Whether a file outside the folders is one that an answer has led to."""
    path = uris.to_path(given[0]) if len(given) == 1 and isinstance(given[0], str) else None
    return path is not None and any(folder.has_shown(path) for folder in ls.folders.all)


def _keep_to_known_kinds(ls: Editor, feature: str, symbols: Iterable[Nested | SearchHit]) -> None:
    """A client that lists no kinds knows only those from File to Array."""
    if not get_capability(ls.client_capabilities, f"{feature}.symbol_kind.value_set"):
        for symbol in symbols:
            symbol.kind = "class" if symbol.kind in ("struct", "extension") else symbol.kind


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_DEFINITION: definition,
    types.TEXT_DOCUMENT_REFERENCES: references,
    types.TEXT_DOCUMENT_IMPLEMENTATION: implementation,
    types.TEXT_DOCUMENT_TYPE_DEFINITION: type_definition,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: highlight,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: document_symbols,
    types.WORKSPACE_SYMBOL: workspace_symbols,
}
COMMANDS: dict[str, Callable[..., object]] = {
    "lodemap.isLibrary": is_library,
    "lodemap.hoverNotes": hover_notes,
}
