"""What the timed benchmarks share."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import quantiles
from typing import Any, NamedTuple

from bench.common.mcp_client import Client
from bench.common.scratch import Scratch

CORPUS = "sdist:django==5.2"
MOST_TRIES = 5


class Row(NamedTuple):
    """A figure beside a peer's, and the most that their ratio should be."""

    what: str
    ours: float
    peer: str = ""
    theirs: float = 0
    target: float | None = None
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.ratio > self.target

    def figure(self, value: float) -> str:
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def table(rows: list[Row]) -> str:
    lines = ["| Measure | lodemap | Beside | Ratio | Target |", "|---|---|---|---|---|"]
    for row in rows:
        if not row.peer:
            lines.append(f"| {row.what} | {row.figure(row.ours)} | | | |")
            continue
        beside = f"{row.peer} {row.figure(row.theirs)}"
        target = f"{row.target or ''}{', missed' * row.is_missed}"
        lines.append(
            f"| {row.what} | {row.figure(row.ours)} | {beside} | {row.ratio:.2f} | {target} |"
        )
    return "\n".join(lines)


def seconds(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def peer(space: Scratch, *command: str) -> float:
    quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
    return seconds(subprocess.run, command, cwd=space.root, check=True, **quiet)


def complete(client: Client, tool: str, **arguments: Any) -> str:
    """A partial answer says to ask again, so every try counts toward the time."""
    for _ in range(MOST_TRIES):
        answer = client.call(tool, **arguments)
        if answer.refused:
            break
        if not re.search("^partial:", answer.text, re.MULTILINE):
            return answer.text
    raise RuntimeError(f"{tool} {arguments}: {answer.text}")


def start_afresh(space: Scratch) -> None:
    """No daemon, and no cache."""
    space.run("daemon", "stop")
    shutil.rmtree(space.env["LODEMAP_HOME"], ignore_errors=True)


def daemon_of(space: Scratch) -> int:
    return int(json.loads(space.run("daemon", "status", "--json").stdout)["pid"])


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    """With that of the threads that have ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def cache_megabytes(space: Scratch) -> float:
    files = Path(space.env["LODEMAP_HOME"], "cache").rglob("*")
    return sum(file.stat().st_size for file in files) / 1e6


def wait_until_idle(pid: int) -> None:
    """After parsing, the daemon still has words to index."""
    before = -1.0
    while (spent := cpu_seconds(pid)) > before + 0.02:
        before = spent
        time.sleep(3)
