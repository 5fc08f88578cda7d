"""What is shown of the name under the pointer."""

from collections.abc import Callable

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_server.api.editor import HOVER, At, Hover


async def hover(ls: Editor, params: types.HoverParams) -> types.Hover | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    answer = await ls.ask(
        document.folder, HOVER, At(target=convert.target(document, params.position))
    )
    if answer and ls.is_off("hover", params.text_document.uri):
        answer = Hover(declarations=[], notes=answer.notes, more_notes=answer.more_notes)
    formats = get_capability(ls.client_capabilities, "text_document.hover.content_format") or ()
    return convert.hover(answer, types.MarkupKind.Markdown in formats) if answer else None


HANDLERS: dict[str, Callable[..., object]] = {types.TEXT_DOCUMENT_HOVER: hover}
