"""Syntax errors and undefined names in one file."""

from lodemap_base.errors import Refusal
from lodemap_server.api.diagnostics import Diagnostics, DiagnosticsRequest
from lodemap_server.handlers.call import Call


def diagnostics(call: Call, request: DiagnosticsRequest) -> Diagnostics:
    raise Refusal("not built yet")
