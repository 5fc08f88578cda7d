"""Folding and selection ranges."""

from lodemap_server.api.operation import Answer, Operation, Request


class FoldsRequest(Request):
    path: str


class Folds(Answer):
    pass


FOLDS = Operation("editor.folds", FoldsRequest, Folds)


class SelectionsRequest(Request):
    path: str


class Selections(Answer):
    pass


SELECTIONS = Operation("editor.selections", SelectionsRequest, Selections)
