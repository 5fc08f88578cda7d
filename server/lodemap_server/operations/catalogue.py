"""Every operation."""

from typing import Any

from lodemap_server.operations import editor
from lodemap_server.operations.definition import DEFINITION
from lodemap_server.operations.maintain import INDEX, MAINTAIN
from lodemap_server.operations.operation import Operation, Tool
from lodemap_server.operations.outline import OUTLINE
from lodemap_server.operations.read import READ
from lodemap_server.operations.references import REFERENCES
from lodemap_server.operations.search import SEARCH
from lodemap_server.operations.status import STATUS

TOOLS: tuple[Tool[Any, Any], ...] = (
    SEARCH,
    OUTLINE,
    READ,
    DEFINITION,
    REFERENCES,
    STATUS,
    MAINTAIN,
)

_OTHERS: tuple[Operation[Any, Any], ...] = (
    INDEX,
    editor.HOVER,
    editor.IMPLEMENTATION,
    editor.TYPES,
    editor.HIGHLIGHT,
    editor.SYMBOLS,
)
OPERATIONS = {operation.name: operation for operation in (*TOOLS, *_OTHERS)}
