"""Time answers on Django with each watcher, beside ripgrep: `python -m bench.speed.watchers`.

Needs Linux and `rg`. Answers and runs of `rg` take turns, so that a busy machine slows both. `rg`
searches a copy, since it takes twice as long in a tree that watchfiles follows. Each time is a
median. The model is off. Exit status 1 means that a figure missed its target.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
import time
from collections import defaultdict
from statistics import median

from bench.common.mcp_client import Client
from bench.common.scratch import Scratch, scratch
from bench.common.timing import (
    CORPUS,
    Row,
    complete,
    daemon_of,
    peer,
    seconds,
    table,
    wait_until_idle,
)
from bench.speed.questions import RG, TARGETS, word_of

WARM_TARGETS = {"portable": 0.3, "inotify": 0.2, "poll": None}


def after_a_save(space: Scratch, client: Client, target: str, path: str) -> float:
    """From the end of a write that adds a use, to the answer that counts it."""

    def count() -> int:
        return int(complete(client, "references", target=target).split()[0])

    before, module = count(), target.partition(".py")[0].replace("/", ".")
    with (space.root / path).open("a") as file:
        file.write(f"\nimport {module}\n{module}.{target.partition('#')[2]}\n")
    start = time.perf_counter()
    if count() != before + 1:
        raise RuntimeError(f"the use of {target} that was added to {path} is not counted")
    return time.perf_counter() - start


def measure(space: Scratch, copy: str, watcher: str, rounds: int) -> list[Row]:
    space.run("daemon", "stop")
    space.env["LODEMAP_WATCHER"] = watcher
    space.index()
    wait_until_idle(daemon_of(space))
    rg: list[float] = []
    warm: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with space.mcp() as client:
        for target in TARGETS:
            complete(client, "references", target=target)
        for target in TARGETS * rounds:
            rg.append(peer(space, "rg", "-nw", word_of(target), copy))
            for tool, arguments in {
                "definition": {"target": target.partition("#")[2]},
                "references": {"target": target},
                "read": {"targets": [target]},
            }.items():
                warm[tool][target].append(seconds(complete, client, tool, **arguments))
        saves, rg_between_saves = [], []
        for _ in range(rounds):
            rg_between_saves.append(peer(space, "rg", "-nw", word_of(TARGETS[0]), copy))
            saves.append(after_a_save(space, client, TARGETS[0], "tests/basic/tests.py"))
    print(f"{watcher}: {json.loads(space.run('status', '--json').stdout)['watcher']}")
    rows = []
    for tool, times in warm.items():
        what = f"`{watcher}`: warm MCP {tool}, slowest of {len(times)}"
        slowest = max(map(median, times.values()))
        rows.append(Row(what, slowest, RG, median(rg), WARM_TARGETS[watcher]))
    what = f"`{watcher}`: save, then references to `{word_of(TARGETS[0])}`"
    return [*rows, Row(what, median(saves), RG, median(rg_between_saves))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="repeats of each question")
    parser.add_argument("--only", choices=WARM_TARGETS, help="time one watcher")
    options = parser.parse_args()
    if missing := [name for name in ("lodemap", "rg") if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    rows = []
    with scratch(CORPUS) as space:
        space.env["LODEMAP_EMBEDDINGS"] = "off"
        space.commit()
        copy = str(shutil.copytree(space.root, space.root.with_name("unwatched")))
        for watcher in [options.only] if options.only else WARM_TARGETS:
            rows += measure(space, copy, watcher, options.rounds)
    print(f"{CORPUS}, {os.cpu_count()} cores\n\n{table(rows)}")
    return int(any(row.is_missed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
