"""The embedding process: it finds the model, then turns batches of texts into vectors."""

import contextlib
import os
import signal
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

import msgspec

from lodemap_base.framing import frame, read_frame
from lodemap_base.processes import input_stream
from lodemap_index.search.embedding_model import EmbeddingModel, locate


def _send(message: object) -> None:
    sys.stdout.buffer.write(frame(msgspec.msgpack.encode(message)))
    sys.stdout.buffer.flush()


def _listen(stream: BinaryIO, batches: SimpleQueue[list[str]]) -> None:
    """On a thread of its own, so that a download does not outlive the daemon."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            batches.put(msgspec.msgpack.decode(read_frame(stream), type=list[str]))
    os._exit(0)


def main(folder: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        os.nice(19)
    batches: SimpleQueue[list[str]] = SimpleQueue()
    threading.Thread(target=_listen, args=(input_stream(), batches), daemon=True).start()
    try:
        files = locate(folder)
        model = EmbeddingModel(files)
        model.embed("a trial")
    except Exception as error:  # noqa: BLE001  Neither the hub's client nor the runtime has one kind.
        _send(f"{type(error).__name__}: {str(error).splitlines()[0][:160] if str(error) else ''}")
        os._exit(1)
    _send(files)
    while True:
        _send([model.embed(text) for text in batches.get()])


if __name__ == "__main__":
    main(sys.argv[1])
