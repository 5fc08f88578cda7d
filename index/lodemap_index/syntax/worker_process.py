"""The daemon's end of one parsing process."""

import contextlib
import os
import subprocess
import threading
from collections.abc import Iterator, Sequence

import msgspec

from lodemap_base.framing import frame, read_frame
from lodemap_base.processes import NO_WINDOW, module_command
from lodemap_index.model.facts import Packed

_FACTS = msgspec.msgpack.Decoder(Packed)
_FROM_OUTSIDE = (-9, -15)  # SIGKILL and SIGTERM
KILLED = "was killed"


class WorkerLost(Exception):
    """The worker crashed, was killed or took too long."""


class WorkerProcess:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._process = subprocess.Popen(
            module_command("lodemap_index.syntax.worker"),
            cwd=os.path.abspath(os.sep),
            # Or glibc returns each tree's memory to the system, only to fault it in again.
            env={"MALLOC_TOP_PAD_": str(16 << 20), **os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=NO_WINDOW,
        )

    def extract(self, batch: Sequence[tuple[str, bytes]]) -> Iterator[Packed]:
        process = self._process
        assert process.stdin and process.stdout
        watchdog = threading.Timer(self._timeout, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            process.stdin.write(frame(msgspec.msgpack.encode(batch)))
            process.stdin.flush()
            for _ in batch:
                yield _FACTS.decode(read_frame(process.stdout))
        except (OSError, EOFError, ValueError):
            if watchdog.finished.wait(0.1):
                raise WorkerLost("took too long") from None
            raise WorkerLost(KILLED if process.poll() in _FROM_OUTSIDE else "crashed") from None
        finally:
            watchdog.cancel()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in self._process.stdin, self._process.stdout:
            with contextlib.suppress(OSError):
                assert pipe
                pipe.close()
