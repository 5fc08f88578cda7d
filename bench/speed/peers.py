"""Time lodemap on Django beside ctags, ripgrep and ty, in one run: `python -m bench.speed.peers`.

Needs Linux, Universal Ctags, `rg`, and lodemap's `bench` extra. Each time is a median. The model is
off. Exit status 1 means that a figure missed its target.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from bench.common.mcp_client import Client
from bench.common.scratch import Scratch, scratch
from bench.common.timing import (
    CORPUS,
    Row,
    cache_megabytes,
    complete,
    cpu_seconds,
    daemon_of,
    peak_megabytes,
    peer,
    seconds,
    start_afresh,
    table,
    wait_until_idle,
)
from bench.speed import chart, editor

# From 4 uses to thousands, with a method whose receivers are mostly unknown.
TARGETS = (
    "django/utils/text.py#slugify",
    "django/urls/base.py#reverse",
    "django/db/models/query.py#QuerySet",
    "django/db/models/query.py#QuerySet.filter",
    "django/core/exceptions.py#ValidationError",
)
QUESTIONS = (
    "how are passwords hashed and verified",
    "where are migrations ordered by their dependencies",
    "how does the template engine escape variables",
)
SAMPLED = 200
IDLE_SECONDS = 20
CTAGS, RG = "`ctags -R`", "`rg -nw`"


def word_of(target: str) -> str:
    return re.split("[#.]", target)[-1]


def first_answer(space: Scratch, tool: str, target: str) -> float:
    """From starting `lodemap mcp`, with no daemon, to a complete answer."""
    space.run("daemon", "stop")
    start = time.perf_counter()
    with space.mcp() as client:
        complete(client, tool, target=target)
        return time.perf_counter() - start


def starts(space: Scratch, runs: int) -> list[Row]:
    def cold(target: str) -> float:
        start_afresh(space)
        return first_answer(space, "references", target)

    tags = str(space.root.parent / "tags")
    ctags = median(peer(space, "ctags", "-R", "-f", tags, ".") for _ in range(2 * runs + 1))
    rows = []
    for target in TARGETS[0], TARGETS[1], TARGETS[3]:
        what = f"Empty cache to references to `{word_of(target)}`"
        rows.append(Row(what, median(cold(target) for _ in range(runs)), CTAGS, ctags, 6))
    opened = median(editor.first_answers(space) for _ in range(runs))
    rows.append(Row("Empty cache to an editor's definition and outline", opened, CTAGS, ctags, 2))
    start_afresh(space)
    rows.append(
        Row("Empty cache to every file parsed", whole := seconds(space.index), CTAGS, ctags)
    )
    wait_until_idle(daemon_of(space))
    again = median(first_answer(space, "definition", "QuerySet") for _ in range(runs))
    rows.append(Row("Full cache, no daemon, to an MCP answer", again, CTAGS, ctags, 2))
    rows.append(Row("Cache on disk", cache_megabytes(space), "the limit", 40, 1, "MB"))
    worktree = median(new_worktree(space, number) for number in range(runs))
    return [*rows, Row("Indexing a new worktree", worktree, "a cold index", whole, 0.3)]


def git(space: Scratch, *arguments: str) -> None:
    author = "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"
    subprocess.run(["git", *author, *arguments], cwd=space.root, check=True, capture_output=True)


def new_worktree(space: Scratch, number: int) -> float:
    other = replace(space, root=space.root.with_name(f"worktree-{number}"))
    git(space, "worktree", "add", "--detach", str(other.root))
    try:
        return seconds(other.index)
    finally:
        other.run("daemon", "stop")


def sample(space: Scratch) -> list[str]:
    """Classes and functions of the library, drawn with a fixed seed."""
    found = json.loads(
        space.run("search", "*", "--path", "django", "--limit", "99999", "--json").stdout
    )
    hits = [hit for hit in found["hits"] if hit["kind"] in ("class", "function", "method")]
    return [f"{hit['path']}#{hit['name']}" for hit in random.Random(1).sample(hits, SAMPLED)]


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


def lookups(space: Scratch, runs: int) -> list[Row]:
    space.index()
    wait_until_idle(daemon := daemon_of(space))
    words = [word_of(target) for target in TARGETS]
    rg = median(peer(space, "rg", "-nw", word, ".") for word in words * runs)
    asked = [{"query": question} for question in QUESTIONS]
    questions: dict[str, tuple[float, list[dict[str, Any]]]] = {
        "definition": (0.2, [{"target": target.partition("#")[2]} for target in TARGETS]),
        "references": (0.2, [{"target": target} for target in TARGETS]),
        "read": (0.2, [{"targets": [target]} for target in TARGETS]),
        "outline": (0.5, [{"path": target.partition("#")[0]} for target in TARGETS]),
        "search for a symbol": (0.5, [{"query": target.partition("#")[2]} for target in TARGETS]),
        "search for text": (0.5, [{"query": word, "mode": "text"} for word in words]),
        "search for a regex": (0.5, [{"query": rf"\b{w}\(", "mode": "regex"} for w in words]),
        "search by intent": (1, [call | {"mode": "intent"} for call in asked]),
        "context": (1, asked),
    }
    rows = []
    with space.mcp() as client:
        for what, (limit, calls) in questions.items():
            slowest = max(
                median(seconds(complete, client, what.split()[0], **call) for _ in range(5 * runs))
                for call in calls
            )
            rows.append(Row(f"Warm MCP {what}, slowest of {len(calls)}", slowest, RG, rg, limit))
        for target in TARGETS[0], TARGETS[1], TARGETS[3]:
            for where, path in (
                ("a test", "tests/basic/tests.py"),
                ("its file", target.split("#")[0]),
            ):
                saved = median(after_a_save(space, client, target, path) for _ in range(2 * runs))
                rows.append(
                    Row(f"Save {where}, then references to `{word_of(target)}`", saved, RG, rg, 1)
                )
        first = [seconds(complete, client, "references", target=each) for each in sample(space)]
        rows.append(
            Row(f"First references to each of {SAMPLED} symbols", median(first), RG, rg, 0.5)
        )
        rows.append(Row("The same, 95th percentile", quantiles(first, n=20)[-1], RG, rg))
        rows.append(
            Row(
                "Daemon's peak memory, after those",
                peak_megabytes(daemon),
                "the limit",
                350,
                1,
                "MB",
            )
        )
        wait_until_idle(daemon)
        before = cpu_seconds(daemon)
        time.sleep(IDLE_SECONDS)
        rows.append(Row("Idle daemon's CPU", cpu_seconds(daemon) - before, "waiting", IDLE_SECONDS))
    return rows


PARTS = {"starts": starts, "editor": editor.warm, "agent": lookups}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="repeats of each cold start")
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--chart", type=Path, help="draw the ratios in this SVG file")
    options = parser.parse_args()
    if missing := [name for name in ("lodemap", "ctags", "rg", "ty") if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    rows = []
    with scratch(CORPUS) as space:
        space.env["LODEMAP_EMBEDDINGS"] = "off"
        for command in ["init"], ["add", "."], ["commit", "-m", "Django"]:
            git(space, *command)
        for name in [options.only] if options.only else PARTS:
            rows += PARTS[name](space, options.runs)
    print(f"{CORPUS}, {os.cpu_count()} cores\n\n{table(rows)}")
    if options.chart:
        chart.draw(rows, options.chart)
    return int(any(row.is_missed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
