"""From a Python syntax tree to facts."""

import tree_sitter_python
from tree_sitter import Node

from lodemap_index.languages.python import expressions, masks, notebooks, recovery, statements
from lodemap_index.languages.python.state import PythonWalker
from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import MODULE_SCOPE, WHOLE
from lodemap_index.model.exprs import Module
from lodemap_index.model.facts import Role

RECOVERY = recovery.RULES
GRAMMARS = dict.fromkeys(("python", notebooks.NOTEBOOK), tree_sitter_python.language)
MASKS = dict.fromkeys(GRAMMARS, masks.MASKS)
HANDLERS = expressions.HANDLERS | statements.HANDLERS


def prepare(dialect: str, text: bytes) -> bytes:
    return b"".join(notebooks.cells(text)) if dialect == notebooks.NOTEBOOK else text


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = PythonWalker(data, HANDLERS)
    w.statements(root.named_children)
    if dialect == notebooks.NOTEBOOK:
        _run_files(w, root)
    return w


def _run_files(w: PythonWalker, root: Node) -> None:
    """`%run helpers.ipynb` brings in that file's names, as a star import would."""
    for node in root.named_children:
        if found := notebooks.RUNS_A_FILE.match(w.data, node.start_byte):
            module = w.add(Module(notebooks.RUN + found["path"].decode(errors="replace")))
            w.sites[WHOLE] += (*found.span("path"), module, Role.IMPORT)
            w.scopes[MODULE_SCOPE].stars += (module,)
