"""Signature help: the parameters of the call at the cursor."""

from collections.abc import Callable
from itertools import accumulate

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_lsp.completion import documentation
from lodemap_lsp.editor import Editor
from lodemap_server.api.completion import SIGNATURES, CursorRequest, Signature

_INFORMATION = "text_document.signature_help.signature_information"
_BETWEEN = ", "


async def signature_help(
    ls: Editor, params: types.SignatureHelpParams
) -> types.SignatureHelp | None:
    if (document := ls.document(params.text_document.uri)) is None:
        return None
    cursor = params.position.line + 1, params.position.character + 1
    request = CursorRequest(path=document.path, cursor=cursor)
    answer = await ls.ask_quietly(document.folder, SIGNATURES, request)
    if answer is None or not answer.signatures:
        return None
    signatures = [_information(ls, each) for each in answer.signatures]
    best = _stepped_to(params.context, signatures)
    best = answer.best if best is None else best
    return types.SignatureHelp(
        signatures=signatures,
        active_signature=best,
        active_parameter=signatures[best].active_parameter,
    )


def _stepped_to(
    context: types.SignatureHelpContext | None, signatures: list[types.SignatureInformation]
) -> int | None:
    """The overload that is on show stays, for as long as it has room for the argument."""
    shown = context.active_signature_help if context else None
    if shown is None or not (number := shown.active_signature):
        return None
    if [each.label for each in shown.signatures] != [each.label for each in signatures]:
        return None
    kept = signatures[number] if number < len(signatures) else None
    return number if kept and (kept.active_parameter or 0) < len(kept.parameters or ()) else None


def _information(ls: Editor, found: Signature) -> types.SignatureInformation:
    capabilities = ls.client_capabilities
    formats = get_capability(capabilities, f"{_INFORMATION}.documentation_format") or ()
    by_offset = get_capability(
        capabilities, f"{_INFORMATION}.parameter_information.label_offset_support"
    )

    def shown(parameter: str = "") -> types.MarkupContent | str | None:
        return documentation(found.doc, found.dialect, parameter, formats)

    # The specification counts a label in UTF-16, but Neovim as it counts columns.
    width = ls.workspace.position_codec.client_num_units
    widths = (width(piece + _BETWEEN) for piece in found.pieces)
    starts = accumulate(widths, initial=width(f"{found.head}("))
    parameters = [
        types.ParameterInformation(
            label=(start, start + width(piece)) if by_offset else piece,
            documentation=shown(name) if name else None,
        )
        for piece, name, start in zip(found.pieces, found.names, starts, strict=False)
    ]
    return types.SignatureInformation(
        label=f"{found.head}({_BETWEEN.join(found.pieces)}){found.tail}",
        documentation=shown(),
        parameters=parameters,
        # One past the last marks none. With no number, the first would be marked.
        active_parameter=len(parameters) if found.active is None else found.active,
    )


HANDLERS: dict[str, Callable[..., object]] = {types.TEXT_DOCUMENT_SIGNATURE_HELP: signature_help}
OPTIONS = {
    types.TEXT_DOCUMENT_SIGNATURE_HELP: types.SignatureHelpOptions(
        trigger_characters=["(", ","], retrigger_characters=[")", "="]
    )
}
