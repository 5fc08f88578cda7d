"""The handlers of the type and call hierarchies."""

from collections.abc import Callable

from lsprotocol import types

from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_server.api.call_hierarchy import CALLS, CallsRequest, Direction
from lodemap_server.api.editor import TYPES, Relation, TypesRequest

Items = list[types.TypeHierarchyItem] | None


async def prepare(ls: Editor, params: types.TypeHierarchyPrepareParams) -> Items:
    return await _related(ls, params.text_document.uri, params.position, "type") or None


async def supertypes(ls: Editor, params: types.TypeHierarchySupertypesParams) -> Items:
    return await _related(ls, params.item.uri, params.item.selection_range.start, "supertypes")


async def subtypes(ls: Editor, params: types.TypeHierarchySubtypesParams) -> Items:
    return await _related(ls, params.item.uri, params.item.selection_range.start, "subtypes")


async def _related(ls: Editor, uri: str, position: types.Position, relation: Relation) -> Items:
    if (document := ls.folders.readable(uri)) is None:
        return None
    request = TypesRequest(target=convert.target(document, position), relation=relation)
    answer = await ls.ask(document.folder, TYPES, request)
    return (
        [
            convert.hierarchy_item(types.TypeHierarchyItem, document.folder, each)
            for each in answer.types
        ]
        if answer
        else None
    )


async def prepare_calls(
    ls: Editor, params: types.CallHierarchyPrepareParams
) -> list[types.CallHierarchyItem] | None:
    return [
        item for item, _ in await _calls(ls, params.text_document.uri, params.position, "self")
    ] or None


async def incoming(
    ls: Editor, params: types.CallHierarchyIncomingCallsParams
) -> list[types.CallHierarchyIncomingCall]:
    found = await _calls(ls, params.item.uri, _place_of(params.item), "callers")
    return [types.CallHierarchyIncomingCall(from_=item, from_ranges=sites) for item, sites in found]


async def outgoing(
    ls: Editor, params: types.CallHierarchyOutgoingCallsParams
) -> list[types.CallHierarchyOutgoingCall]:
    found = await _calls(ls, params.item.uri, _place_of(params.item), "callees")
    return [types.CallHierarchyOutgoingCall(to=item, from_ranges=sites) for item, sites in found]


def _place_of(item: types.CallHierarchyItem) -> types.Position | str | None:
    if isinstance(item.data, str):
        return item.data
    return None if item.kind == types.SymbolKind.Module else item.selection_range.start


async def _calls(
    ls: Editor, uri: str, place: types.Position | str | None, direction: Direction
) -> list[tuple[types.CallHierarchyItem, list[types.Range]]]:
    if (document := ls.folders.readable(uri)) is None:
        return []
    target = (
        convert.target(document, place)
        if isinstance(place, types.Position)
        else place or document.path
    )
    answer = await ls.ask(document.folder, CALLS, CallsRequest(target=target, direction=direction))
    return [
        (
            convert.hierarchy_item(types.CallHierarchyItem, document.folder, each.item),
            list(map(convert.span, each.sites)),
        )
        for each in (answer.neighbours if answer else ())
    ]


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: prepare_calls,
    types.CALL_HIERARCHY_INCOMING_CALLS: incoming,
    types.CALL_HIERARCHY_OUTGOING_CALLS: outgoing,
    types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: prepare,
    types.TYPE_HIERARCHY_SUPERTYPES: supertypes,
    types.TYPE_HIERARCHY_SUBTYPES: subtypes,
}
