"""Measure what following names into libraries costs, beside another language server.

    python -m bench.navigation.beside_peers bench/navigation/apps/python-posting.json

Needs Linux, and `ty` for a Python set or `typescript-language-server` for a TypeScript one. Each
figure is a median, and the two sides take turns, so that both meet the same load. lodemap starts
with an empty cache every time. The model is off.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import random
import re
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from bench.common.lsp_client import Client, RequestFailed, Site
from bench.common.scratch import Scratch
from bench.common.timing import Row, daemon_of, seconds, start_afresh, table
from bench.navigation.environments import IGNORED, Gold, application
from bench.navigation.library_sites import is_right
from bench.navigation.score_libraries import Run

PATIENCE = 120


@dataclass(frozen=True)
class Server:
    name: str
    command: tuple[str, ...]
    options: dict[str, Any] | None = None

    def start(self, space: Scratch, gold: Gold) -> Client:
        return Client(self.command, space.root, gold["language"], PATIENCE, space.env, self.options)


LODEMAP = Server("lodemap", ("lodemap", "lsp"))
PEERS = {
    "python": Server("ty", ("ty", "server")),
    "typescript": Server(
        "tsserver",
        ("typescript-language-server", "--stdio"),
        # It would download types, and run a second tsserver that cannot see libraries.
        {"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}},
    ),
}


def answers_rightly(client: Client, row: dict[str, Any]) -> bool:
    try:
        return is_right(client.root, row, client.locate("definition", Site(*row["at"])))
    except RequestFailed:
        return False


def ask_everything(client: Client, gold: Gold) -> set[int]:
    """Put the whole set to a server; return the numbers of the library rows that it got right."""
    run = Run(gold, client, time.monotonic())
    run.warm_up(settle=0.5, limit=600)
    rows = enumerate(gold["definitions"])
    right = {n for n, row in rows if answers_rightly(client, row) and row["tag"] == "library"}
    run.references()
    return right


def with_descendants(*pids: int) -> set[int]:
    children = defaultdict(list)
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):  # The process has just ended.
            parent = int(stat.read_text().rpartition(")")[2].split()[1])
            children[parent].append(int(stat.parent.name))
    found = list(pids)
    for pid in found:
        found.extend(children[pid])
    return set(found)


def resident_megabytes(pids: Iterable[int]) -> float:
    kilobytes = 0
    for pid in pids:
        with contextlib.suppress(OSError, IndexError):  # It has ended, or is a zombie.
            status = Path(f"/proc/{pid}/status").read_text()
            kilobytes += int(re.findall(r"VmRSS:\s*(\d+)", status)[0])
    return kilobytes * 1024 / 1e6


def memory(space: Scratch, gold: Gold, peer: Server, runs: int) -> tuple[list[Row], set[int]]:
    """Also gives the library rows that both servers got right every time."""
    alone, ours, theirs, right = [], [], [], []
    for _ in range(runs):
        start_afresh(space)
        with LODEMAP.start(space, gold) as client:
            right.append(ask_everything(client, gold))
            daemon = daemon_of(space)
            alone.append(resident_megabytes([daemon]))
            ours.append(resident_megabytes(with_descendants(daemon, client.pid)))
        start_afresh(space)
        with peer.start(space, gold) as client:
            right.append(ask_everything(client, gold))
            theirs.append(resident_megabytes(with_descendants(client.pid)))
    figures = {
        "Daemon's resident memory, after the whole set": alone,
        "The same, with its workers and the LSP front end": ours,
    }
    rows = [
        Row(what, median(sizes), peer.name, median(theirs), unit="MB")
        for what, sizes in figures.items()
    ]
    return rows, set.intersection(*right)


def first_right_answer(space: Scratch, gold: Gold, server: Server, row: dict[str, Any]) -> float:
    """From starting the server; a question is repeated until its answer is right."""
    start_afresh(space)
    start = time.perf_counter()
    with server.start(space, gold) as client:
        while not answers_rightly(client, row):
            if time.perf_counter() - start > PATIENCE:
                raise RuntimeError(f"{server.name} gave no right answer at {row['at']}")
            time.sleep(0.02)
        return time.perf_counter() - start


def first_answers(space: Scratch, gold: Gold, peer: Server, drawn: list[int]) -> Row:
    turns = [
        [first_right_answer(space, gold, each, gold["definitions"][n]) for each in (LODEMAP, peer)]
        for n in drawn
    ]
    ours, theirs = (median(times) for times in zip(*turns, strict=True))
    return Row(
        f"Start to a right definition in a library, of {len(drawn)}", ours, peer.name, theirs
    )


def cold_index(space: Scratch, gold: Gold, runs: int) -> Row:
    def timed(each: Scratch) -> float:
        try:
            start_afresh(each)
            return seconds(each.index)
        finally:
            start_afresh(each)

    folder = IGNORED[gold["language"]]
    with tempfile.TemporaryDirectory() as top:
        bare = replace(space, root=Path(top, "app").resolve())
        shutil.copytree(space.root, bare.root, ignore=shutil.ignore_patterns(folder))
        turns = [(timed(space), timed(bare)) for _ in range(runs)]
    present, absent = (median(times) for times in zip(*turns, strict=True))
    return Row(f"Cold index with `{folder}`", present, "without it", absent)


def measure(gold: Gold, kept: Path | None, runs: int) -> list[Row]:
    peer = PEERS[gold["language"]]
    with application(gold, kept) as root, tempfile.TemporaryDirectory() as top:
        ours = {"LODEMAP_HOME": str(Path(top, "home")), "LODEMAP_EMBEDDINGS": "off"}
        space = Scratch(root, os.environ | ours)
        for name in "VIRTUAL_ENV", "CONDA_PREFIX", "CLAUDE_PROJECT_DIR":
            space.env.pop(name, None)  # It would name another environment, or another root.
        try:
            rows, right = memory(space, gold, peer, runs)
            if drawn := random.Random(1).sample(sorted(right), min(runs, len(right))):
                rows.insert(0, first_answers(space, gold, peer, drawn))
            else:
                print("no library site is answered rightly by both servers", file=sys.stderr)
            return [*rows, cold_index(space, gold, runs)]
        finally:
            space.run("daemon", "stop")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=5, help="repeats of each measure")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="as in score_apps")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    for path in args.gold:
        gold = json.loads(path.read_text())
        if not (peer := PEERS.get(gold["language"])):
            sys.exit(f"{path}: there is a peer only for {' and '.join(PEERS)}")
        if missing := [s.command[0] for s in (LODEMAP, peer) if not shutil.which(s.command[0])]:
            sys.exit(f"not on PATH: {', '.join(missing)}")
        rows = measure(gold, args.keep and args.keep / path.stem, args.runs)
        print(f"{gold['corpus']}, {os.cpu_count()} cores\n\n{table(rows)}\n", flush=True)


if __name__ == "__main__":
    main()
