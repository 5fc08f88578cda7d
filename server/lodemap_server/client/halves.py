"""The function behind each operation that `runs_in_client`."""

from collections.abc import Callable
from typing import Any

from lodemap_server.api.check import CHECK, Checked, CheckRequest
from lodemap_server.api.edit import EDIT, Edited, EditRequest
from lodemap_server.api.maintain import INDEX_COMMAND, MAINTAIN
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.api.status import STATUS
from lodemap_server.api.wiki import WIKI
from lodemap_server.client import maintain, status, wiki
from lodemap_server.client.connection import ClientContext


def _check(context: ClientContext, request: CheckRequest) -> Checked:
    from lodemap_server.client.check import check  # It loads every runner.

    return check.run_in_client(context, request)


def _edit(context: ClientContext, request: EditRequest) -> Edited:
    from lodemap_server.client.edit import edit  # It loads SQLite and every language.

    return edit.run_in_client(context, request)


def _row(
    operation: Operation[Q, A], half: Callable[[ClientContext, Q], A]
) -> tuple[object, Callable[[ClientContext, Any], Any]]:
    return operation, half


HALVES = dict(
    [
        _row(CHECK, _check),
        _row(EDIT, _edit),
        _row(INDEX_COMMAND, maintain.index),
        _row(MAINTAIN, maintain.run_in_client),
        _row(STATUS, status.run_in_client),
        _row(WIKI, wiki.run_in_client),
    ]
)
