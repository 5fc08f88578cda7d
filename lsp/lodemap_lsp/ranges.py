"""Folding and selection ranges. With no answer, an editor goes by indentation and words."""

from collections.abc import Callable

from lsprotocol import types
from pygls.lsp._capabilities import get_capability

from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_server.api.ranges import (
    FOLDS,
    SELECTIONS,
    Fold,
    FoldsRequest,
    Position,
    SelectionsRequest,
)


async def folding_ranges(
    ls: Editor, params: types.FoldingRangeParams
) -> list[types.FoldingRange] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    can = get_capability(ls.client_capabilities, "text_document.folding_range")
    request = FoldsRequest(path=document.path, limit=can.range_limit if can else None)
    answer = await ls.ask(document.folder, FOLDS, request)
    if answer is None or answer.folds is None:
        return None
    takes_columns = can is not None and not can.line_folding_only
    return [_up_to_closer(fold) if takes_columns else _of_lines(fold) for fold in answer.folds]


def _of_lines(fold: Fold) -> types.FoldingRange:
    return types.FoldingRange(
        start_line=fold.line - 1, end_line=fold.end_line - 1, kind=fold.kind or None
    )


def _up_to_closer(fold: Fold) -> types.FoldingRange:
    """So that it is shown as `{…}`, on one line."""
    found = _of_lines(fold)
    if fold.closer:
        found.end_line, found.end_character = fold.closer[0] - 1, fold.closer[1] - 1
    return found


async def selection_ranges(
    ls: Editor, params: types.SelectionRangeParams
) -> list[types.SelectionRange] | None:
    if (document := ls.folders.readable(params.text_document.uri)) is None:
        return None
    positions = [(each.line + 1, each.character + 1) for each in params.positions]
    request = SelectionsRequest(path=document.path, positions=positions)
    answer = await ls.ask(document.folder, SELECTIONS, request)
    if answer is None or answer.selections is None:
        return None
    return [_chained(each) for each in answer.selections]


def _chained(spans: list[tuple[Position, Position]]) -> types.SelectionRange:
    found = types.SelectionRange(range=convert.between(*spans[-1]))
    for span in reversed(spans[:-1]):
        found = types.SelectionRange(range=convert.between(*span), parent=found)
    return found


HANDLERS: dict[str, Callable[..., object]] = {
    types.TEXT_DOCUMENT_FOLDING_RANGE: folding_ranges,
    types.TEXT_DOCUMENT_SELECTION_RANGE: selection_ranges,
}
