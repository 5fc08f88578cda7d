"""Run the language server on standard input and output."""

import logging
from collections.abc import Callable
from typing import BinaryIO, cast

from lodemap_lsp import (
    comment_notes,
    completion,
    diagnostics,
    file_renames,
    hierarchy,
    hover,
    lenses_and_actions,
    lifecycle,
    navigation,
    notes,
    ranges,
    rename,
    signature_help,
    testing,
    tools,
)
from lodemap_lsp.editor import Editor
from lodemap_lsp.note_watch import NoteWatch
from lodemap_lsp.startup import Input

_HANDLERS: dict[str, Callable[..., object]] = {
    **lifecycle.HANDLERS,
    **navigation.HANDLERS,
    **hierarchy.HANDLERS,
    **completion.HANDLERS,
    **signature_help.HANDLERS,
    **hover.HANDLERS,
    **ranges.HANDLERS,
    **rename.HANDLERS,
    **file_renames.HANDLERS,
    **lenses_and_actions.HANDLERS,
}
_OPTIONS: dict[str, object] = {
    **file_renames.OPTIONS,
    **completion.OPTIONS,
    **signature_help.OPTIONS,
}
_COMMANDS: dict[str, Callable[..., object]] = {
    **comment_notes.COMMANDS,
    **navigation.COMMANDS,
    **notes.COMMANDS,
    **testing.COMMANDS,
    **tools.COMMANDS,
}


def serve(root: str | None, stream: Input) -> int:
    """Returns the exit status, which the specification ties to whether `shutdown` came."""
    logging.getLogger("pygls").setLevel(logging.ERROR)
    editor = Editor(root)
    editor.listeners.append(NoteWatch(editor).prompt)
    diagnostics.follow(editor)
    testing.follow(editor)
    for method, handler in _HANDLERS.items():
        editor.feature(method, _OPTIONS.get(method))(handler)
    for name, handler in _COMMANDS.items():
        editor.command(name)(handler)
    try:
        editor.start_io(cast(BinaryIO, stream))
    finally:
        for folder in editor.folders.all:
            folder.client.close()
    return 0 if editor.was_shut_down else 1
