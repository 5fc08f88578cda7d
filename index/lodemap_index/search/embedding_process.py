"""The embedding process: it finds the model, then turns batches of texts into vectors."""

import contextlib
import os
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

import msgspec

from lodemap_base.framing import read_frame
from lodemap_base.processes import input_stream
from lodemap_index.search.embedding_model import EmbeddingModel, locate
from lodemap_index.search.side_process import LOWEST, reply, step_back


def _listen(stream: BinaryIO, batches: SimpleQueue[list[str]]) -> None:
    """On a thread of its own, so that a download does not outlive the daemon."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            batches.put(msgspec.msgpack.decode(read_frame(stream), type=list[str]))
    os._exit(0)


def main(folder: str) -> None:
    step_back(LOWEST)
    batches: SimpleQueue[list[str]] = SimpleQueue()
    threading.Thread(target=_listen, args=(input_stream(), batches), daemon=True).start()
    try:
        files = locate(folder)
        model = EmbeddingModel(files)
        model.embed("a trial")
    except Exception as error:  # noqa: BLE001  Neither the hub's client nor the runtime has one kind.
        reply(f"{type(error).__name__}: {str(error).splitlines()[0][:160] if str(error) else ''}")
        os._exit(1)
    reply(files)
    while True:
        reply([model.embed(text) for text in batches.get()])


if __name__ == "__main__":
    main(sys.argv[1])
