"""A parsing process: batches of texts in, one message of facts for each text out."""

import contextlib
import faulthandler
import gc
import signal
import sys

import msgspec

from lodemap_base.framing import frame, read_frame
from lodemap_index.syntax.parsing import extract

_RECURSION_LIMIT = 6000
_MEMORY_BYTES = 4 << 30
_ORPHAN_SECONDS = 120


def _serve() -> None:
    batches = msgspec.msgpack.Decoder(list[tuple[str, bytes]])
    with contextlib.suppress(EOFError, OSError):
        while True:
            batch = batches.decode(read_frame(sys.stdin.buffer))
            # The daemon kills a worker that hangs, but it may have been killed itself.
            faulthandler.dump_traceback_later(_ORPHAN_SECONDS, exit=True)
            for dialect, text in batch:
                sys.stdout.buffer.write(frame(msgspec.msgpack.encode(extract(dialect, text))))
                sys.stdout.buffer.flush()
            faulthandler.cancel_dump_traceback_later()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    gc.set_threshold(100_000)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    _serve()


if __name__ == "__main__":
    main()
