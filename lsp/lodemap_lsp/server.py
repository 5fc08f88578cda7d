"""Run the language server on standard input and output."""

import asyncio
import contextlib
import logging
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor

from pygls.io_ import StdoutWriter, run_async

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


class _Reader:
    """Reading blocks, so it takes another thread. pygls's own reader wakes that for each line."""

    def __init__(self, source: Input, threads: Executor) -> None:
        self._source, self._threads = source, threads

    async def readline(self) -> bytes:
        if line := self._source.taken.readline():
            return line
        await asyncio.get_running_loop().run_in_executor(self._threads, self._source.take)
        return self._source.taken.readline()

    async def readexactly(self, n: int) -> bytes:
        if body := self._source.taken.read(n):
            return body
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self._source.stream.read, n)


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
    editor.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    reader, on_error = _Reader(stream, editor.thread_pool), editor.report_server_error
    try:
        with contextlib.suppress(BrokenPipeError, KeyboardInterrupt, SystemExit):
            asyncio.run(run_async(threading.Event(), reader, editor.protocol, None, on_error))
    finally:
        editor.thread_pool.shutdown()
        for folder in editor.folders.all:
            folder.client.close()
    return 0 if editor.was_shut_down else 1
