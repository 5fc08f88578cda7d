"""Which function handles each operation, and what every answer gets besides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NoReturn

from lodemap_base.errors import Refusal
from lodemap_server.api import dashboard
from lodemap_server.api.brief import BRIEF
from lodemap_server.api.call_hierarchy import CALLS
from lodemap_server.api.catalog import BATCH
from lodemap_server.api.check import CHECK, PLAN
from lodemap_server.api.check_plan import NAMES
from lodemap_server.api.completion import COMPLETE, DETAILS, SIGNATURES
from lodemap_server.api.context import CONTEXT
from lodemap_server.api.definition import DEFINITION
from lodemap_server.api.diagnostics import DIAGNOSTICS
from lodemap_server.api.discovery import DISCOVER
from lodemap_server.api.edit import EDIT, PREPARE, WRITTEN
from lodemap_server.api.editor import HIGHLIGHT, HOVER, IMPLEMENTATION, SYMBOLS, TYPES
from lodemap_server.api.editor_definition import GO_TO
from lodemap_server.api.editor_edits import IMPORT_FIXES, MEND
from lodemap_server.api.explain import EXPLAIN
from lodemap_server.api.feedback import FEEDBACK
from lodemap_server.api.finish import FINISH
from lodemap_server.api.graph import GRAPH
from lodemap_server.api.hook import HOOK
from lodemap_server.api.impact import IMPACT, TEST_LENSES
from lodemap_server.api.lens import LENS
from lodemap_server.api.maintain import INDEX, MAINTAIN
from lodemap_server.api.notes import CHANGE, ERASE, EXPORT, IMPORT, IN_FILE
from lodemap_server.api.operation import A, Operation, Q, Request, Tool
from lodemap_server.api.outline import OUTLINE
from lodemap_server.api.ranges import FOLDS, SELECTIONS
from lodemap_server.api.read import READ
from lodemap_server.api.recall import RECALL
from lodemap_server.api.references import REFERENCES
from lodemap_server.api.remember import REMEMBER
from lodemap_server.api.rename import PREPARE_RENAME, RENAME
from lodemap_server.api.results import RESULTS
from lodemap_server.api.runner_setups import SETUPS
from lodemap_server.api.search import SEARCH
from lodemap_server.api.snapshots import CLAIM, RELATIVE
from lodemap_server.api.status import STATUS
from lodemap_server.api.wiki import PAGES, WIKI
from lodemap_server.handlers import batch
from lodemap_server.handlers.architecture import lens, wiki
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit import edit, editor_edits, rename, snapshots
from lodemap_server.handlers.hooks import hook
from lodemap_server.handlers.navigation import (
    call_hierarchy,
    completion,
    definition,
    diagnostics,
    editor,
    find_symbol,
    graph,
    hover,
    outline,
    ranges,
    read,
    references,
)
from lodemap_server.handlers.notes import (
    automatic,
    brief,
    browse,
    changes,
    feedback,
    finish,
    import_export,
    recall,
    remember,
)
from lodemap_server.handlers.search import context, explain, search
from lodemap_server.handlers.status import activity, maintain, status
from lodemap_server.handlers.testing import (
    check,
    code_lenses,
    discovery,
    impact,
    name_check,
    results,
    runner_setups,
)


@dataclass(frozen=True)
class Handler(Generic[Q, A]):
    """mypy checks that the function takes the operation's request, and gives its answer."""

    operation: Operation[Q, A]
    handle: Callable[[Call, Q], A]


def _only_in_client(call: Call, request: Request) -> NoReturn:
    raise Refusal("the daemon writes no file and runs no project code; call this tool by itself")


# With no annotation: an `Any` in it would stop mypy from checking the rows.
_HANDLERS = (
    # Navigation
    Handler(DEFINITION, definition.definition),
    Handler(GO_TO, definition.go_to),
    Handler(REFERENCES, references.references),
    Handler(OUTLINE, outline.outline),
    Handler(READ, read.read),
    Handler(GRAPH, graph.graph),
    Handler(CALLS, call_hierarchy.call_hierarchy),
    Handler(HOVER, hover.hover),
    Handler(IMPLEMENTATION, editor.implementation),
    Handler(TYPES, editor.types),
    Handler(HIGHLIGHT, editor.highlight),
    Handler(SYMBOLS, editor.symbols),
    Handler(DIAGNOSTICS, diagnostics.diagnostics),
    Handler(FOLDS, ranges.folds),
    Handler(SELECTIONS, ranges.selections),
    Handler(COMPLETE, completion.complete),
    Handler(DETAILS, completion.details),
    Handler(SIGNATURES, completion.signatures),
    # Search
    Handler(SEARCH, search.search),
    Handler(CONTEXT, context.context),
    Handler(EXPLAIN, explain.explain),
    # Notes
    Handler(BRIEF, brief.brief),
    Handler(RECALL, recall.recall),
    Handler(REMEMBER, remember.remember),
    Handler(FEEDBACK, feedback.feedback),
    Handler(FINISH, finish.finish),
    Handler(CHANGE, changes.change),
    Handler(ERASE, changes.erase),
    Handler(IN_FILE, changes.in_file),
    Handler(IMPORT, import_export.import_notes),
    Handler(EXPORT, import_export.export_notes),
    Handler(dashboard.NOTES, browse.notes),
    Handler(dashboard.NOTE, browse.one_note),
    Handler(dashboard.NOTE_GRAPH, browse.note_graph),
    Handler(dashboard.STORE, browse.store),
    # Edits
    Handler(EDIT, edit.preview),
    Handler(PREPARE, edit.prepare),
    Handler(WRITTEN, edit.written),
    Handler(PREPARE_RENAME, rename.prepare_rename),
    Handler(RENAME, rename.rename),
    Handler(MEND, editor_edits.mend),
    Handler(IMPORT_FIXES, editor_edits.import_fixes),
    Handler(RELATIVE, snapshots.relative),
    Handler(CLAIM, snapshots.claim),
    # Testing
    Handler(IMPACT, impact.impact),
    Handler(TEST_LENSES, code_lenses.lenses),
    Handler(DISCOVER, discovery.discover),
    Handler(CHECK, _only_in_client),
    Handler(PLAN, check.plan),
    Handler(NAMES, name_check.check_names),
    Handler(RESULTS, results.results),
    Handler(SETUPS, runner_setups.setups),
    # Architecture
    Handler(LENS, lens.lens),
    Handler(dashboard.CODE_MAP, lens.code_map),
    Handler(dashboard.SYMBOL, find_symbol.find_symbol),
    Handler(WIKI, _only_in_client),
    Handler(PAGES, wiki.pages),
    # Status and upkeep
    Handler(STATUS, status.status),
    Handler(MAINTAIN, maintain.maintain),
    Handler(INDEX, maintain.index),
    Handler(dashboard.RETRIEVALS, activity.retrievals),
    Handler(dashboard.TASKS, activity.tasks),
    Handler(dashboard.WRITES, activity.writes),
    Handler(dashboard.RUNS, activity.runs),
    Handler(dashboard.RUN, activity.one_run),
    Handler(dashboard.ROOT, activity.root),
    # The rest
    Handler(HOOK, hook.hook),
    Handler(BATCH, batch.batch),
)
_BY_NAME: dict[str, Handler[Any, Any]] = {each.operation.name: each for each in _HANDLERS}
OPERATIONS = {name: handler.operation for name, handler in _BY_NAME.items()}


def dispatch(call: Call, operation: Operation[Q, A], request: Q) -> A:
    answer: A = _BY_NAME[operation.name].handle(call, request)
    if isinstance(operation, Tool):
        if spans := list(operation.shows(answer)):
            if operation.brings_notes:
                answer.notes, answer.more_notes = automatic.on_code(call, spans)
            if not call.ask.from_editor:
                automatic.visited(call, operation.name, spans)
        operation.name_worktree(answer, call.workspace.root)
    call.annotate(answer)
    return answer
