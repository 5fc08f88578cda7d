"""Completion. An item's docs and its import are worked out when the editor resolves it."""

from collections.abc import Callable, Sequence

import msgspec
from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_base.errors import Refusal
from lodemap_lsp import convert, doc_markdown, edits
from lodemap_lsp.editor import Editor
from lodemap_server.api.completion import (
    COMPLETE,
    DETAILS,
    Completion,
    CompletionRequest,
    DetailsRequest,
)

_ITEM = "text_document.completion.completion_item"
_OF_MEMBERS = ".", ":", ">"
_OF_MODULES = "/", '"', "'"
_Kind = types.CompletionItemKind
_KINDS = {
    "class": _Kind.Class,
    "interface": _Kind.Interface,
    "type": _Kind.Interface,
    "type parameter": _Kind.Class,
    "enum": _Kind.Enum,
    "module": _Kind.Module,
    "namespace": _Kind.Module,
    "function": _Kind.Function,
    "macro": _Kind.Function,
    "method": _Kind.Method,
    "property": _Kind.Property,
    "field": _Kind.Field,
    "constant": _Kind.Value,
    "keyword": _Kind.Keyword,
    "text": _Kind.Text,
}
"""Only those of LSP's first version, which every client knows."""


class _Data(msgspec.Struct, array_like=True):
    uri: str
    request: DetailsRequest


async def complete(ls: Editor, params: types.CompletionParams) -> types.CompletionList | None:
    uri, cursor = params.text_document.uri, params.position
    if (document := ls.document(uri)) is None:
        return None
    resolved = get_capability(ls.client_capabilities, f"{_ITEM}.resolve_support.properties") or ()
    request = CompletionRequest(
        path=document.path,
        cursor=(cursor.line + 1, cursor.character + 1),
        with_imports="additionalTextEdits" in resolved,
        only_members=bool(params.context and params.context.trigger_character),
    )
    if (answer := await ls.ask_quietly(document.folder, COMPLETE, request)) is None:
        return None
    span = convert.between(answer.start, request.cursor)
    has_details = get_capability(ls.client_capabilities, f"{_ITEM}.label_details_support")

    def item(position: int, found: Completion) -> types.CompletionItem:
        remark = "guess" if found.is_guess else found.needs and found.needs[2]
        wanted = DetailsRequest(
            path=document.path,
            start=answer.start,
            declared=found.declared,
            needs=found.needs,
        )
        is_resolvable = found.declared or found.needs
        return types.CompletionItem(
            label=found.name + found.suffix.rstrip(),
            kind=_KINDS.get(found.kind, _Kind.Variable),
            label_details=types.CompletionItemLabelDetails(description=remark)
            if remark and has_details
            else None,
            detail=None if has_details else remark or None,
            sort_text=f"{position:04}",
            text_edit=types.TextEdit(range=span, new_text=found.name + found.suffix),
            data=msgspec.json.encode(_Data(uri, wanted)).decode() if is_resolvable else None,
        )

    items = [item(*each) for each in enumerate(answer.found)]
    return types.CompletionList(is_incomplete=answer.is_partial, items=items)


async def resolve(ls: Editor, item: types.CompletionItem) -> types.CompletionItem:
    try:
        data = msgspec.json.decode(item.data if isinstance(item.data, str) else "", type=_Data)
    except msgspec.DecodeError:
        return item
    if (document := ls.document(data.uri)) is None:
        return item
    folder = document.folder
    try:
        answer = await ls.read(folder, DETAILS, data.request, edits.as_in_the_editor(ls, folder))
    except Refusal as refusal:  # The import clashes with one that the file has.
        item.detail = str(refusal)
        return item
    item.detail = answer.statement or answer.signature or item.detail
    if data.request.needs and not answer.statement:
        item.detail = "no import can be added here"
    formats = get_capability(ls.client_capabilities, f"{_ITEM}.documentation_format") or ()
    item.documentation = documentation(answer.doc, answer.dialect, answer.parameter, formats)
    for changes in edits.by_uri(folder, answer.changes).values():
        item.additional_text_edits = edits.in_line_endings_of(ls, data.uri, changes)
    return item


def documentation(
    doc: str, dialect: str, parameter: str, formats: Sequence[types.MarkupKind]
) -> types.MarkupContent | str | None:
    """With a parameter's name, only what the doc says of that."""
    if parameter:
        text = doc_markdown.parameter_doc(doc, dialect, parameter)
    else:
        text = doc_markdown.to_markdown(doc, dialect)
    if text and types.MarkupKind.Markdown in formats:
        return types.MarkupContent(kind=types.MarkupKind.Markdown, value=text)
    return doc_markdown.without_marks(text) or None


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_COMPLETION: complete,
    types.COMPLETION_ITEM_RESOLVE: resolve,
}
OPTIONS = {
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(
        trigger_characters=[*_OF_MEMBERS, *_OF_MODULES], resolve_provider=True
    )
}
