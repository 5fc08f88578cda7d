"""Definitions and workspace symbols in an editor, beside ty's language server."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from statistics import median
from typing import Any

from bench.common.lsp_client import Client, Site
from bench.common.scratch import Scratch
from bench.common.timing import Row, cache_megabytes, p95, peak_megabytes
from bench.speed import processes, questions
from bench.speed.findings import Findings

FILES, SITES_IN_EACH = 60, 4
PAUSE_SECONDS = 0.05
"""Before each question, as nobody asks the moment that an answer has come."""
IDLE_SECONDS = 10


def connect(space: Scratch, *command: str) -> Client:
    return Client(command, space.root, "python", 120, space.env)


@dataclass
class Times:
    seconds: list[float] = field(default_factory=list)
    answered: int = 0

    def take(self, ask: Callable[[Client], Any], server: Client) -> None:
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        answer = ask(server)
        self.seconds.append(time.perf_counter() - start)
        self.answered += bool(answer)


class Turns:
    """One kind of question, each put to ty and then to lodemap."""

    def __init__(self, lodemap: Client, ty: Client) -> None:
        self._lodemap, self._ty = lodemap, ty
        self.ours, self.theirs = Times(), Times()

    def definitions(self, sites: list[Site]) -> None:
        """In one file, which is opened for them."""
        for server in self._lodemap, self._ty:
            server.open(sites[0].path)
        for site in sites:
            self._ask(lambda server, site=site: server.locate("definition", site))
        for server in self._lodemap, self._ty:
            server.close(sites[0].path)

    def symbols(self, name: str) -> None:
        self._ask(lambda server: server.request("workspace/symbol", {"query": name}))

    def row(self, what: str, target: float) -> Row:
        if self.ours.answered * 2 < self.theirs.answered:
            raise RuntimeError(f"{what}: too few answers to be worth timing: {self.tally()}")
        return Row(what, median(self.ours.seconds), "ty", median(self.theirs.seconds), target)

    def tally(self) -> str:
        return f"{self.ours.answered} and {self.theirs.answered} of {len(self.ours.seconds)}"

    def _ask(self, ask: Callable[..., Any]) -> None:
        with processes.paused():
            self.theirs.take(ask, self._ty)
        self.ours.take(ask, self._lodemap)


def measure(space: Scratch, random: Random) -> Findings:
    files = questions.call_sites(space.root, random, 2 * FILES, SITES_IN_EACH)
    names = questions.names(space.root, random, FILES)
    with connect(space, "ty", "server") as ty, connect(space, "lodemap", "lsp") as lodemap:
        busy, quiet, symbols = (Turns(lodemap, ty) for _ in range(3))
        space.index()
        start = time.monotonic()
        for sites, name in zip(files[:FILES], names, strict=True):
            busy.definitions(sites)
            symbols.symbols(name)
        lasted, state = time.monotonic() - start, processes.embeddings(space)["state"]
        with processes.idle(space) as how:
            for sites in files[FILES:]:
                quiet.definitions(sites)
            time.sleep(3)  # For the work that closing the last file leaves.
            spent = processes.cpu_spent_in(IDLE_SECONDS)
            cache, tys_memory = cache_megabytes(space), peak_megabytes(ty.pid)
    slow, slow_when_idle = p95(busy.ours.seconds), p95(quiet.ours.seconds)
    rows = [
        busy.row("Go to definition, after indexing", 5),
        Row("Go to definition, after indexing, p95", slow, "the idle p95", slow_when_idle, 3),
        quiet.row("Go to definition, on an idle daemon", 4),
        symbols.row("Workspace symbols, after indexing", 1.5),
    ]
    further = [
        Row("Cache on disk", cache, "the limit", 40, 1, "MB"),
        Row("CPU of all processes while idle", spent, "waiting", IDLE_SECONDS),
    ]
    notes = [
        f"The editor asked for {lasted:.0f} s after indexing; the model was then `{state}`.",
        f"For the idle editor, the idle CPU and the cache's size, {how}.",
        f"lodemap and ty found something for {busy.tally()} definitions after indexing,"
        f" {quiet.tally()} when idle, and {symbols.tally()} names.",
        f"ty's peak memory in the editor was {tys_memory:.0f} MB.",
    ]
    return Findings(rows, further, notes)
