"""Every operation."""

from typing import Any

from lodemap_server.operations import edit, editor, inspection, notes, renames, snapshots
from lodemap_server.operations.batch import batch_of
from lodemap_server.operations.brief import BRIEF
from lodemap_server.operations.calls import CALLS
from lodemap_server.operations.check import CHECK, PLAN
from lodemap_server.operations.context import CONTEXT
from lodemap_server.operations.definition import DEFINITION
from lodemap_server.operations.explain import EXPLAIN
from lodemap_server.operations.feedback import FEEDBACK
from lodemap_server.operations.finish import FINISH
from lodemap_server.operations.graph import GRAPH
from lodemap_server.operations.hook import HOOK
from lodemap_server.operations.impact import IMPACT, TEST_LENSES
from lodemap_server.operations.lens import LENS
from lodemap_server.operations.maintain import INDEX, MAINTAIN
from lodemap_server.operations.operation import Operation, Tool
from lodemap_server.operations.outline import OUTLINE
from lodemap_server.operations.read import READ
from lodemap_server.operations.recall import RECALL
from lodemap_server.operations.references import REFERENCES
from lodemap_server.operations.remember import REMEMBER
from lodemap_server.operations.results import RESULTS
from lodemap_server.operations.search import SEARCH
from lodemap_server.operations.status import STATUS
from lodemap_server.operations.wiki import PAGES, WIKI, refreshing
from lodemap_server.verifying.probes import SETUPS

_SINGLE: tuple[Tool[Any, Any], ...] = (
    BRIEF,
    SEARCH,
    CONTEXT,
    OUTLINE,
    READ,
    DEFINITION,
    REFERENCES,
    GRAPH,
    IMPACT,
    CHECK,
    RESULTS,
    RECALL,
    REMEMBER,
    FEEDBACK,
    FINISH,
    edit.EDIT,
    STATUS,
    refreshing(MAINTAIN),
)
TOOLS: tuple[Tool[Any, Any], ...] = (*_SINGLE, batch_of(_SINGLE))

_OTHERS: tuple[Operation[Any, Any], ...] = (
    INDEX,
    LENS,
    EXPLAIN,
    WIKI,
    PAGES,
    CALLS,
    PLAN,
    TEST_LENSES,
    SETUPS,
    *notes.OPERATIONS,
    *inspection.OPERATIONS,
    HOOK,
    edit.PREPARE,
    edit.WRITTEN,
    snapshots.RELATIVE,
    snapshots.CLAIM,
    renames.PREPARE_RENAME,
    renames.RENAME,
    editor.HOVER,
    editor.IMPLEMENTATION,
    editor.TYPES,
    editor.HIGHLIGHT,
    editor.SYMBOLS,
)
OPERATIONS = {operation.name: operation for operation in (*TOOLS, *_OTHERS)}
