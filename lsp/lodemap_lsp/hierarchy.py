"""The handlers of the type hierarchy."""

from collections.abc import Callable

from lsprotocol import types

from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_server.operations.editor import TYPES, Relation, TypesRequest

Items = list[types.TypeHierarchyItem] | None


async def prepare(ls: Editor, params: types.TypeHierarchyPrepareParams) -> Items:
    return await _related(ls, params.text_document.uri, params.position, "type") or None


async def supertypes(ls: Editor, params: types.TypeHierarchySupertypesParams) -> Items:
    return await _related(ls, params.item.uri, params.item.selection_range.start, "supertypes")


async def subtypes(ls: Editor, params: types.TypeHierarchySubtypesParams) -> Items:
    return await _related(ls, params.item.uri, params.item.selection_range.start, "subtypes")


async def _related(ls: Editor, uri: str, position: types.Position, relation: Relation) -> Items:
    if (document := ls.document(uri)) is None:
        return None
    request = TypesRequest(target=convert.target(document, position), relation=relation)
    answer = await ls.ask(document.folder, TYPES, request)
    return (
        [convert.hierarchy_item(document.folder, each) for each in answer.types] if answer else None
    )


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: prepare,
    types.TYPE_HIERARCHY_SUPERTYPES: supertypes,
    types.TYPE_HIERARCHY_SUBTYPES: subtypes,
}
