"""Every operation."""

from typing import Any

from lodemap_server.api import dashboard, edit, editor, notes, rename, snapshots
from lodemap_server.api.batch import batch_of
from lodemap_server.api.brief import BRIEF
from lodemap_server.api.call_hierarchy import CALLS
from lodemap_server.api.check import CHECK, PLAN
from lodemap_server.api.context import CONTEXT
from lodemap_server.api.definition import DEFINITION
from lodemap_server.api.explain import EXPLAIN
from lodemap_server.api.feedback import FEEDBACK
from lodemap_server.api.finish import FINISH
from lodemap_server.api.graph import GRAPH
from lodemap_server.api.hook import HOOK
from lodemap_server.api.impact import IMPACT, TEST_LENSES
from lodemap_server.api.lens import LENS
from lodemap_server.api.maintain import INDEX, MAINTAIN
from lodemap_server.api.operation import Operation, Tool
from lodemap_server.api.outline import OUTLINE
from lodemap_server.api.read import READ
from lodemap_server.api.recall import RECALL
from lodemap_server.api.references import REFERENCES
from lodemap_server.api.remember import REMEMBER
from lodemap_server.api.results import RESULTS
from lodemap_server.api.search import SEARCH
from lodemap_server.api.status import STATUS
from lodemap_server.api.wiki import PAGES, WIKI, refreshing
from lodemap_server.client.doctor.runners import SETUPS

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
    *dashboard.OPERATIONS,
    HOOK,
    edit.PREPARE,
    edit.WRITTEN,
    snapshots.RELATIVE,
    snapshots.CLAIM,
    rename.PREPARE_RENAME,
    rename.RENAME,
    editor.HOVER,
    editor.IMPLEMENTATION,
    editor.TYPES,
    editor.HIGHLIGHT,
    editor.SYMBOLS,
)
OPERATIONS = {operation.name: operation for operation in (*TOOLS, *_OTHERS)}
