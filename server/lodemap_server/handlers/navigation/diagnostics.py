"""Syntax errors and undefined names in one file."""

from lodemap_index.api import navigation
from lodemap_server.api.diagnostics import Diagnostics, DiagnosticsRequest, Finding
from lodemap_server.handlers.call import Call

_MOST_NAMES = 100


def diagnostics(call: Call, request: DiagnosticsRequest) -> Diagnostics:
    query, path = call.query, request.path
    if path not in query.snapshot.entries or call.is_left_out(path):
        return Diagnostics(findings=[])
    source = query.source(path)

    def ends(start: int, end: int) -> tuple[tuple[int, int], tuple[int, int]]:
        return source.position(start, query.columns), source.position(end, query.columns)

    findings = [
        Finding("syntax-error", *ends(each.start, each.end), each.message)
        for each in navigation.shown_errors(query, path)
    ]
    # A syntax error may be what keeps a name from being declared.
    for each in [] if findings else navigation.undefined_names(query, path)[:_MOST_NAMES]:
        where = f" in `{each.module}`" if each.module else ""
        message = f"`{each.name}` is not defined{where}"
        findings.append(Finding("undefined-name", *ends(each.start, each.end), message))
    return Diagnostics(findings=findings)
