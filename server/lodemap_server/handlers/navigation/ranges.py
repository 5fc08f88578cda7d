"""Folding and selection ranges."""

from lodemap_base.errors import Refusal
from lodemap_server.api.ranges import Folds, FoldsRequest, Selections, SelectionsRequest
from lodemap_server.handlers.call import Call


def folds(call: Call, request: FoldsRequest) -> Folds:
    raise Refusal("not built yet")


def selections(call: Call, request: SelectionsRequest) -> Selections:
    raise Refusal("not built yet")
