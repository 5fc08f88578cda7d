"""Every operation."""

from typing import Any

from lodemap_server.operations import editor
from lodemap_server.operations.batch import batch_of
from lodemap_server.operations.calls import CALLS
from lodemap_server.operations.context import CONTEXT
from lodemap_server.operations.definition import DEFINITION
from lodemap_server.operations.graph import GRAPH
from lodemap_server.operations.hook import HOOK
from lodemap_server.operations.maintain import INDEX, MAINTAIN
from lodemap_server.operations.operation import Operation, Tool
from lodemap_server.operations.outline import OUTLINE
from lodemap_server.operations.read import READ
from lodemap_server.operations.references import REFERENCES
from lodemap_server.operations.search import SEARCH
from lodemap_server.operations.status import STATUS

_SINGLE: tuple[Tool[Any, Any], ...] = (
    SEARCH,
    CONTEXT,
    OUTLINE,
    READ,
    DEFINITION,
    REFERENCES,
    GRAPH,
    STATUS,
    MAINTAIN,
)
TOOLS: tuple[Tool[Any, Any], ...] = (*_SINGLE, batch_of(_SINGLE))

_OTHERS: tuple[Operation[Any, Any], ...] = (
    INDEX,
    CALLS,
    HOOK,
    editor.HOVER,
    editor.IMPLEMENTATION,
    editor.TYPES,
    editor.HIGHLIGHT,
    editor.SYMBOLS,
)
OPERATIONS = {operation.name: operation for operation in (*TOOLS, *_OTHERS)}
