"""Run the language server on standard input and output."""

import logging

from lodemap_lsp import features, hierarchy, lifecycle
from lodemap_lsp.editor import Editor


def serve(root: str | None) -> int:
    """Returns the exit status, which the specification ties to whether `shutdown` came."""
    logging.getLogger("pygls").setLevel(logging.ERROR)
    editor = Editor(root)
    for handlers in lifecycle.HANDLERS, features.HANDLERS, hierarchy.HANDLERS:
        for method, handler in handlers.items():
            editor.feature(method)(handler)
    try:
        editor.start_io()
    finally:
        for folder in editor.folders.all:
            folder.client.close()
    return 0 if editor.was_shut_down else 1
