"""Definitions, references, highlights and symbols, as an editor asks for them."""

import asyncio
from collections.abc import Callable, Iterable
from itertools import chain, zip_longest

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_index.api.types import Location
from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_server.api.definition import DEFINITION, DefinitionRequest
from lodemap_server.api.editor import (
    HIGHLIGHT,
    IMPLEMENTATION,
    SYMBOLS,
    TYPES,
    At,
    Nested,
    TypesRequest,
)
from lodemap_server.api.references import REFERENCES, ReferencesRequest
from lodemap_server.api.search import SEARCH, SearchHit, SearchRequest
from lodemap_server.client import uris

_ALL = 10**9
_MOST_SYMBOLS = 100


async def definition(ls: Editor, params: types.DefinitionParams) -> list[types.Location] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    request = DefinitionRequest(
        target=convert.target(document, params.position), limit=_MOST_SYMBOLS
    )
    if (answer := await ls.ask(document.folder, DEFINITION, request)) is None:
        return None
    guesses = answer.possible if ls.includes_possible else []
    return (
        convert.locations(document.folder, answer.definitions + guesses or answer.imports) or None
    )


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
) -> list[types.SymbolInformation]:
    request = SearchRequest(query=params.query.strip() or "*", mode="symbol", limit=_MOST_SYMBOLS)
    folders = list(ls.folders.all)
    answers = await asyncio.gather(*[ls.ask(folder, SEARCH, request) for folder in folders])
    for answer in filter(None, answers):
        _keep_to_known_kinds(ls, "workspace.symbol", answer.hits)
    ranked = [
        [convert.workspace_symbol(folder, hit) for hit in answer.hits]
        for folder, answer in zip(folders, answers, strict=True)
        if answer is not None
    ]
    # Each folder's best come first, and nested folders give the same symbol twice.
    merged = [symbol for symbol in chain(*zip_longest(*ranked)) if symbol is not None]
    starts = [(s.location.uri, s.location.range.start) for s in merged]
    places = [(uri, start.line, start.character) for uri, start in starts]
    return list(dict(zip(places, merged, strict=True)).values())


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
COMMANDS: dict[str, Callable[..., object]] = {"lodemap.isLibrary": is_library}
