"""Find, pause and weigh all of lodemap's processes: front ends, daemons and their workers."""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import psutil

from bench.common.scratch import Scratch
from bench.common.timing import cpu_seconds, peer

PEERS = "ctags", "rg", "ty"
_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.2
_MOST_SECONDS_TO_IDLE = 300


def adopt_daemons() -> None:
    """A daemon outlives the command that started it, and would no longer be our descendant."""
    if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("this system does not let a process adopt its orphans")


def ours(parent: int | None = None) -> list[psutil.Process]:
    """Every descendant but the peers. psutil's own search reads every process of the machine."""
    found = []
    with contextlib.suppress(OSError):
        for thread in Path(f"/proc/{parent or os.getpid()}/task").iterdir():
            with contextlib.suppress(OSError):
                for pid in map(int, (thread / "children").read_text().split()):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process = psutil.Process(pid)
                        if process.name() not in PEERS and process.status() != psutil.STATUS_ZOMBIE:
                            found += [process, *ours(pid)]
    return found


@contextlib.contextmanager
def paused(processes: list[psutil.Process] | None = None) -> Iterator[None]:
    """By default all of ours. One that is paused already stays so."""
    stopped = []
    try:
        for process in ours() if processes is None else processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_STOPPED:
                    stopped.append(process)
                    process.suspend()
        yield
    finally:
        for process in stopped:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()


def undisturbed(space: Scratch, *command: str) -> float:
    """A peer's time, with the machine to itself."""
    with paused():
        return peer(space, *command)


def cpu_spent_in(seconds: float) -> float:
    """By all of ours that are there afterwards."""

    def so_far() -> dict[int, float]:
        spent = {}
        for process in ours():
            with contextlib.suppress(OSError):
                spent[process.pid] = cpu_seconds(process.pid)
        return spent

    before = so_far()
    time.sleep(seconds)
    return sum(spent - before.get(pid, 0) for pid, spent in so_far().items())


def embeddings(space: Scratch) -> dict[str, int | str]:
    found: dict[str, int | str] = json.loads(space.run("status", "--json").stdout)["embeddings"]
    if found["state"] in ("off", "unavailable"):
        raise RuntimeError(f"the model is not in use: {found}")
    return found


@contextlib.contextmanager
def idle(space: Scratch) -> Iterator[str]:
    """Gives a sentence on how idleness was reached. All the embeddings would take many minutes."""
    deadline = time.monotonic() + _MOST_SECONDS_TO_IDLE
    while not (made := embeddings(space)).get("done") and time.monotonic() < deadline:
        time.sleep(1)
    with paused([process for process in ours() if _embeds(process)]):
        while cpu_spent_in(2) > 0.04:
            if time.monotonic() > deadline:
                raise RuntimeError(f"lodemap is not idle after {_MOST_SECONDS_TO_IDLE} s")
        made = embeddings(space)
        yield (
            f"the embedding process was paused at {made['done']} of {made['total']} chunks,"
            " and all other background work had ended"
        )


def _embeds(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(word.endswith(".embedding_process") for word in process.cmdline())
    return False


class MemoryWatch:
    """The largest sum of resident sizes. Reading PSS would hold up the process that is timed."""

    def __init__(self) -> None:
        self.peak = 0.0
        """In megabytes."""
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def _sample(self) -> None:
        while not self._ended.wait(_SAMPLE_SECONDS):
            total = 0
            for process in ours():
                with contextlib.suppress(psutil.NoSuchProcess):
                    # Between `vfork` and `exec`, a child shows its parent's memory as its own.
                    if not _shares_its_parents_memory(process):
                        total += process.memory_info().rss
            self.peak = max(self.peak, total / 1e6)


def _shares_its_parents_memory(process: psutil.Process) -> bool:
    return process.memory_info() == psutil.Process(process.ppid()).memory_info()
