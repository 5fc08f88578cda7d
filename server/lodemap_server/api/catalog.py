"""The tools that agents are offered, in the order of their list. Each is a command too."""

from typing import Any

from lodemap_server.api.batch import batch_of
from lodemap_server.api.brief import BRIEF
from lodemap_server.api.check import CHECK
from lodemap_server.api.context import CONTEXT
from lodemap_server.api.definition import DEFINITION
from lodemap_server.api.edit import EDIT
from lodemap_server.api.feedback import FEEDBACK
from lodemap_server.api.finish import FINISH
from lodemap_server.api.graph import GRAPH
from lodemap_server.api.impact import IMPACT
from lodemap_server.api.maintain import MAINTAIN
from lodemap_server.api.operation import Tool
from lodemap_server.api.outline import OUTLINE
from lodemap_server.api.read import READ
from lodemap_server.api.recall import RECALL
from lodemap_server.api.references import REFERENCES
from lodemap_server.api.remember import REMEMBER
from lodemap_server.api.results import RESULTS
from lodemap_server.api.search import SEARCH
from lodemap_server.api.status import STATUS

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
    EDIT,
    STATUS,
    MAINTAIN,
)
BATCH = batch_of(_SINGLE)
TOOLS: tuple[Tool[Any, Any], ...] = (*_SINGLE, BATCH)
