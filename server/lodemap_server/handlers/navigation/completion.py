"""Handle completion and signature help."""

from lodemap_index.api import navigation, search
from lodemap_index.api.refactor import Overlay
from lodemap_index.api.workspace import Query, Snapshot
from lodemap_server.api.completion import (
    Completion,
    CompletionRequest,
    Completions,
    CursorRequest,
    Details,
    DetailsRequest,
    Signature,
    Signatures,
)
from lodemap_server.api.editor_edits import TextChange
from lodemap_server.handlers.call import Call


def _copies(call: Call, path: str) -> Overlay:
    """For copies of a buffer with the cursor marked, of which nothing has to outlast the word."""

    def query_of(snapshot: Snapshot) -> Query:
        if snapshot.entries[path] != call.query.snapshot.entries[path]:
            call.workspace.fact_store.keep_briefly(snapshot.entries[path])
        return call.query_of(snapshot)

    return Overlay(call.query, query_of)


def complete(call: Call, request: CompletionRequest) -> Completions:
    query, path = call.query, request.path
    if path not in query.snapshot.entries:
        return Completions(start=request.cursor, found=[])
    source = query.source(path)
    cursor = source.offset(*request.cursor, query.columns)
    overlay = _copies(call, path)
    start, found, is_partial = search.suggest(
        overlay, path, cursor, request.with_imports, request.only_members
    )
    return Completions(
        start=source.position(start, query.columns),
        found=[
            Completion(s.name, s.kind, s.suffix, s.declared, s.needs, s.is_guess) for s in found
        ],
        is_partial=is_partial or bool(query.snapshot.unread),
    )


def details(call: Call, request: DetailsRequest) -> Details:
    query, path, answer = call.query, request.path, Details()
    if path not in query.snapshot.entries:
        return answer
    if decls := search.declared_near(query, *request.declared) if request.declared else []:
        written = (each.signature for each in navigation.of_declarations(query, decls[:1]))
        answer.signature = search.declared_type(query, decls[0]) or next(written, "")
        answer.doc, answer.dialect, answer.parameter, _ = navigation.doc_of(query, decls)
    if request.needs is not None:
        source, columns = query.source(path), query.columns
        start = source.offset(*request.start, columns)
        overlay = _copies(call, path)
        answer.statement, splices = search.import_for(overlay, path, start, *request.needs[:2])
        answer.changes = [
            TextChange(
                path, source.position(a, columns), source.position(b, columns), text.decode()
            )
            for a, b, text in splices
        ]
    return answer


def signatures(call: Call, request: CursorRequest) -> Signatures:
    query, path = call.query, request.path
    if path not in query.snapshot.entries:
        return Signatures(signatures=[])
    cursor = query.source(path).offset(*request.cursor, query.columns)
    overlay = _copies(call, path)
    found, best = search.signature_help(overlay, path, cursor)
    return Signatures(signatures=[Signature(*each) for each in found], best=best)
