"""Time lodemap on Django beside ctags and ripgrep, in one run: `python bench/speed.py`.

Needs `lodemap`, Universal Ctags and `rg` on PATH, and Linux for the memory figure. Each time is a
median. Exit status 1 means that a figure missed its target.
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
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from mcp_client import Client
from scratch import Scratch, scratch

CORPUS = "sdist:django==5.2"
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


def seconds(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def peer(space: Scratch, *command: str) -> float:
    quiet = {"stdin": subprocess.DEVNULL, "capture_output": True}
    return seconds(subprocess.run, command, cwd=space.root, check=True, **quiet)


def ripgrep(space: Scratch, target: str) -> float:
    return peer(space, "rg", "-nw", re.split("[#.]", target)[-1], ".")


def complete(client: Client, tool: str, **arguments: Any) -> None:
    answer = client.call(tool, **arguments)
    if answer.refused or re.search("^partial:", answer.text, re.MULTILINE):
        raise RuntimeError(f"{tool} {arguments}: {answer.text}")


def cold(space: Scratch, target: str) -> float:
    """From starting `lodemap mcp` with no daemon and no cache, to a complete answer."""
    space.run("daemon", "stop")
    shutil.rmtree(space.env["LODEMAP_HOME"], ignore_errors=True)
    start = time.perf_counter()
    with space.mcp() as client:
        complete(client, "references", target=target)
        return time.perf_counter() - start


def sample(space: Scratch) -> list[str]:
    """Classes and functions of the library, drawn with a fixed seed."""
    found = json.loads(
        space.run("search", "*", "--path", "django", "--limit", "99999", "--json").stdout
    )
    hits = [hit for hit in found["hits"] if hit["kind"] in ("class", "function", "method")]
    return [f"{hit['path']}#{hit['name']}" for hit in random.Random(1).sample(hits, SAMPLED)]


def peak_megabytes(space: Scratch) -> float:
    pid = json.loads(space.run("daemon", "status", "--json").stdout)["pid"]
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def measure(space: Scratch, runs: int) -> list[tuple[str, float, str, float, float | None]]:
    """Rows of what was timed, its seconds, the peer, the peer's seconds, and the target ratio."""
    tags = str(space.root.parent / "tags")
    ctags = median(peer(space, "ctags", "-R", "-f", tags, ".") for _ in range(2 * runs + 1))
    rows: list[tuple[str, float, str, float, float | None]] = []
    for target in TARGETS[0], TARGETS[1], TARGETS[3]:
        ours = median(cold(space, target) for _ in range(runs))
        rows.append(
            (f"empty cache to references {target.partition('#')[2]}", ours, "ctags -R", ctags, 8)
        )
    space.run("daemon", "stop")
    shutil.rmtree(space.env["LODEMAP_HOME"])
    rows.append(("empty cache to every file parsed", seconds(space.index), "ctags -R", ctags, None))
    rg = median(ripgrep(space, target) for target in TARGETS * runs)
    with space.mcp() as client:
        first = [seconds(complete, client, "references", target=each) for each in sample(space)]
        rows.append(
            (f"first references to each of {SAMPLED} symbols", median(first), "rg -nw", rg, 0.5)
        )
        rows.append(("the same, 95th percentile", quantiles(first, n=20)[-1], "rg -nw", rg, None))
        questions: dict[str, list[dict[str, Any]]] = {
            "definition": [{"target": target.partition("#")[2]} for target in TARGETS],
            "references": [{"target": target} for target in TARGETS],
            "read": [{"targets": [target]} for target in TARGETS],
            "outline": [{"path": target.partition("#")[0]} for target in TARGETS],
            "search": [{"query": target.partition("#")[2]} for target in TARGETS],
        }
        words = [re.split("[#.]", target)[-1] for target in TARGETS]
        questions["search for text"] = [{"query": word, "mode": "text"} for word in words]
        questions["search for a regex"] = [
            {"query": rf"\b{word}\(", "mode": "regex"} for word in words
        ]
        asked = [{"query": question} for question in QUESTIONS]
        questions |= {"search by intent": [c | {"mode": "intent"} for c in asked], "context": asked}
        for what, calls in questions.items():
            tool, limit = what.split()[0], 1 if what in ("search by intent", "context") else 0.5
            slowest = max(
                median(seconds(complete, client, tool, **call) for _ in range(5 * runs))
                for call in calls
            )
            rows.append((f"warm {what}, slowest of {len(calls)}", slowest, "rg -nw", rg, limit))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="repeats of each cold start")
    runs = parser.parse_args().runs
    if missing := [name for name in ("lodemap", "ctags", "rg") if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    with scratch(CORPUS) as space:
        rows, megabytes = measure(space, runs), peak_megabytes(space)
    print(f"{CORPUS}, {os.cpu_count()} cores\n")
    print("| Measure | lodemap | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for what, ours, name, theirs, target in rows:
        times = f"{ours * 1000:.1f} ms | `{name}` {theirs * 1000:.0f} ms"
        print(f"| {what} | {times} | {ours / theirs:.2f} | {target or ''} |")
    print(f"| daemon's peak memory through all of that | {megabytes:.0f} MB | | | 350 MB |")
    slow = any(target and ours / theirs > target for _, ours, _, theirs, target in rows)
    return int(slow or megabytes > 350)


if __name__ == "__main__":
    sys.exit(main())
