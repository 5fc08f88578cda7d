"""Folding and selection ranges."""

from lodemap_index.api import navigation, paths
from lodemap_server.api.ranges import Fold, Folds, FoldsRequest, Selections, SelectionsRequest
from lodemap_server.handlers.call import Call


def folds(call: Call, request: FoldsRequest) -> Folds:
    query = call.query
    path = paths.required(query, request.path, in_libraries=True)
    if (found := navigation.folds_of(query, path, request.limit)) is None:
        return Folds()

    def first_word(line: int) -> tuple[int, int]:
        text = query.source(path).line(line)
        return line, len(text) - len(text.lstrip()) + 1

    return Folds(
        folds=[
            Fold(first + 1, last + 1, kind, first_word(last + 2) if is_closed else None)
            for first, last, kind, is_closed in found
        ]
    )


def selections(call: Call, request: SelectionsRequest) -> Selections:
    query = call.query
    path = paths.required(query, request.path, in_libraries=True)
    source, columns = query.source(path), query.columns
    offsets = [source.offset(line, column, columns) for line, column in request.positions]
    if (found := navigation.selections_at(query, path, offsets)) is None:
        return Selections()
    return Selections(
        selections=[
            [
                (source.position(start, columns), source.position(end, columns))
                for start, end in each
            ]
            for each in found
        ]
    )
