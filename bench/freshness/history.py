"""Replay a real history under one daemon: `python -m bench.freshness.history CLONE`.

The last commits of the first-parent line are checked out one after another. After each, the daemon
that has seen them all and a server that has just started are asked the same questions, in opposite
orders. Exit status 1 means that an answer differed.
"""

from __future__ import annotations

import argparse
import json
import random
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from bench.common.mcp_client import Client
from bench.common.scratch import Scratch, scratch
from bench.memory.function_history import git

Question = tuple[str, dict[str, Any]]

KINDS = "function", "method", "class", "struct", "field", "property", "route"
TEMPLATES = ".html", ".tmpl", ".erb", ".blade.php", ".cshtml", ".j2"
MOST_TRIES = 10


def answer(agent: Client, question: Question) -> object:
    for _ in range(MOST_TRIES):
        given = agent.call(question[0], **question[1])
        if given.refused:
            return given.text
        if not (data := json.loads(given.text)).get("not_searched"):
            return data
    raise RuntimeError(f"{question} stays partial")


def targets(agent: Client, rng: random.Random, path: str, most: int) -> list[str]:
    found: Any = answer(
        agent, ("search", {"query": "*", "mode": "symbol", "path": path, "limit": 20_000})
    )
    hits = [] if isinstance(found, str) else [h for h in found["hits"] if h.get("kind") in KINDS]
    return [
        hit["name"] if hit["kind"] == "route" else f"{hit['path']}#{hit['name']}"
        for hit in rng.sample(hits, min(most, len(hits)))
    ]


def about(target: str) -> Question:
    return "references", {"target": target, "possible": True, "limit": 500}


def timed(agent: Client, asked: list[Question]) -> tuple[list[object], float]:
    start = time.perf_counter()
    return [answer(agent, each) for each in asked], time.perf_counter() - start


def replay(space: Scratch, commits: list[str], symbols: int) -> int:
    """Some questions are asked at every commit, and others about the files that it changed."""
    rng, differing, compared, ratios = random.Random(1), 0, 0, []
    alone = replace(space, env=space.env | {"LODEMAP_DAEMON": "off"})
    git(space.root, "checkout", "-q", commits[0])
    space.index()
    with space.mcp("--format", "json") as warm:
        templates = [p for p in git(space.root, "ls-files").split("\n") if p.endswith(TEMPLATES)]
        chosen = targets(warm, rng, "", symbols) + rng.sample(templates, min(5, len(templates)))
        standing = [*map(about, chosen), ("search", {"query": "*", "kind": "route", "limit": 2000})]
        timed(warm, standing)
        for commit in commits[1:]:
            changed = git(space.root, "diff", "--name-only", "HEAD", commit).splitlines()
            git(space.root, "checkout", "-q", commit)
            space.index()
            near = [each for path in changed[:4] for each in targets(warm, rng, path, 4)]
            asked = standing + [about(target) for target in near]
            kept, seconds = timed(warm, asked)
            with alone.mcp("--format", "json") as fresh:
                anew, fresh_seconds = timed(fresh, asked[::-1])
            for question, ours, theirs in zip(asked, kept, anew[::-1], strict=True):
                if ours != theirs:
                    differing += 1
                    print(f"{commit[:10]} {question}\n  kept  {ours}\n  fresh {theirs}")
            compared += len(asked)
            ratios.append(seconds / fresh_seconds)
    print(
        f"{len(commits) - 1} commits, {compared} answers, {differing} differ; at the median"
        f" commit they take {median(ratios):.2f} of a fresh server's time"
    )
    return differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--symbols", type=int, default=40, help="asked about at every commit")
    options = parser.parse_args()
    with scratch() as space:
        space.env["LODEMAP_EMBEDDINGS"] = "off"  # No question here is ranked by the model.
        git(space.root, "clone", "-q", str(options.clone.resolve()), ".")
        line = git(space.root, "rev-list", "--first-parent", f"-{options.commits + 1}", "HEAD")
        return int(replay(space, line.split()[::-1], options.symbols) > 0)


if __name__ == "__main__":
    sys.exit(main())
