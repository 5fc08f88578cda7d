"""Folding and selection ranges. Lines and columns start at 1."""

from msgspec import Struct

from lodemap_server.api.operation import Answer, Operation, Request

Position = tuple[int, int]


class FoldsRequest(Request):
    path: str
    limit: int | None = None


class Fold(Struct, array_like=True):
    line: int
    """It stays in sight."""
    end_line: int
    kind: str
    closer: Position | None
    """Of its closing bracket, if that starts the line after it."""


class Folds(Answer):
    folds: list[Fold] | None = None
    """None for a file that is not parsed."""


FOLDS = Operation("editor.folds", FoldsRequest, Folds)


class SelectionsRequest(Request):
    path: str
    positions: list[Position]


class Selections(Answer):
    selections: list[list[tuple[Position, Position]]] | None = None
    """For each position, the stretches around it from the smallest on."""


SELECTIONS = Operation("editor.selections", SelectionsRequest, Selections)
