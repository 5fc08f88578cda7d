"""Both ends of a process that works beside the daemon at a low priority, one message at a time."""

import contextlib
import os
import signal
import subprocess
import sys

import msgspec

from lodemap_base.framing import frame, read_frame
from lodemap_base.processes import NO_WINDOW, module_command

LOWEST = 19
_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


class SideProcess:
    """The daemon's end. What fails raises OSError or EOFError."""

    def __init__(self, module: str, *arguments: str) -> None:
        self._process = subprocess.Popen(
            [*module_command(f"lodemap_index.search.{module}"), *arguments],
            cwd=os.path.abspath(os.sep),
            env={**os.environ, **_ONE_THREAD},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=NO_WINDOW,
        )

    def send(self, message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(frame(msgspec.msgpack.encode(message)))
        self._process.stdin.flush()

    def receive(self) -> bytes:
        assert self._process.stdout
        return read_frame(self._process.stdout)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with contextlib.suppress(OSError), self._process:
            pass


def step_back(niceness: int) -> None:
    """What such a process does first. Ctrl-C is for the daemon, which then ends it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        import psutil

        is_lowest = niceness == LOWEST
        psutil.Process().nice(
            psutil.IDLE_PRIORITY_CLASS if is_lowest else psutil.BELOW_NORMAL_PRIORITY_CLASS
        )
    else:
        os.nice(niceness)


def reply(message: object) -> None:
    sys.stdout.buffer.write(frame(msgspec.msgpack.encode(message)))
    sys.stdout.buffer.flush()
