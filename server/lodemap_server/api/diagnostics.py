"""Syntax errors and undefined names in one file."""

from typing import Literal

from msgspec import Struct

from lodemap_server.api.operation import Answer, Operation, Request


class DiagnosticsRequest(Request):
    path: str


class Finding(Struct):
    """Its ends are a line and a column, which start at 1."""

    kind: Literal["syntax-error", "undefined-name"]
    start: tuple[int, int]
    end: tuple[int, int]
    message: str


class Diagnostics(Answer):
    findings: list[Finding]


DIAGNOSTICS = Operation("editor.diagnostics", DiagnosticsRequest, Diagnostics)
