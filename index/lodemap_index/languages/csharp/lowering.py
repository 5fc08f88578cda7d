"""From a C# syntax tree to facts."""

import tree_sitter_c_sharp
from tree_sitter import Node

from lodemap_index.languages.csharp import (
    branches,
    calls,
    declarations,
    expressions,
    members,
    namespaces,
    patterns,
    recovery,
    statements,
    types,
)
from lodemap_index.languages.csharp.state import CSharpWalker
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker

RECOVERY = recovery.RULES
GRAMMARS = {"csharp": tree_sitter_c_sharp.language}
CONTEXTUAL = calls.CONTEXTUAL | expressions.CONTEXTUAL | patterns.CONTEXTUAL
HANDLERS = (
    without_context(CONTEXTUAL)
    | types.HANDLERS
    | calls.HANDLERS
    | expressions.HANDLERS
    | patterns.HANDLERS
    | statements.HANDLERS
    | members.HANDLERS
    | declarations.HANDLERS
    | namespaces.HANDLERS
)


def prepare(dialect: str, text: bytes) -> bytes:
    return branches.join_branches(text)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = CSharpWalker(data, HANDLERS, CONTEXTUAL)
    namespaces.file(w, root)
    branches.doubt_skipped(w, root)
    return w
