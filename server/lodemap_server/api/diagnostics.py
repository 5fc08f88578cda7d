"""Syntax errors and undefined names in one file."""

from lodemap_server.api.operation import Answer, Operation, Request


class DiagnosticsRequest(Request):
    path: str


class Diagnostics(Answer):
    pass


DIAGNOSTICS = Operation("editor.diagnostics", DiagnosticsRequest, Diagnostics)
