"""Time what a new user meets on Django: default settings, and no question asked twice.

python -m bench.speed.first_questions

Needs Linux, Universal Ctags and `rg`. The model is on, and is fetched first if need be. The symbols
are asked about straight after indexing, while the embeddings are still being made.
"""

from __future__ import annotations

import os
from statistics import median, quantiles

from bench.common.scratch import Scratch, scratch
from bench.common.timing import CORPUS, Row, complete, peer, seconds, start_afresh, table
from bench.speed.peers import CTAGS, RG, TARGETS, first_answer, git, sample, word_of

RUNS = 3


def from_an_empty_cache(space: Scratch) -> list[Row]:
    rows, tags = [], str(space.root.parent / "tags")
    for target in TARGETS[0], TARGETS[1], TARGETS[3]:
        turns = []
        for _ in range(RUNS):
            start_afresh(space)
            ctags = peer(space, "ctags", "-R", "-f", tags, ".")
            turns.append((first_answer(space, "references", target), ctags))
        ours, theirs = (median(times) for times in zip(*turns, strict=True))
        rows.append(Row(f"Empty cache to references to `{word_of(target)}`", ours, CTAGS, theirs))
    return rows


def after_indexing(space: Scratch) -> list[Row]:
    """The peer is timed with no daemon running, so that our background work does not slow it."""
    start_afresh(space)
    space.index()
    targets = sample(space)
    start_afresh(space)
    rg = median(peer(space, "rg", "-nw", word_of(target), ".") for target in targets)
    space.index()
    with space.mcp() as client:
        times = [seconds(complete, client, "references", target=target) for target in targets]
    if "words only" in (status := space.run("status").stdout):
        raise RuntimeError(f"the model was not in use:\n{status}")
    return [
        Row(f"First references to each of {len(targets)} symbols, median", median(times), RG, rg),
        Row("The same, 95th percentile", quantiles(times, n=20)[-1], RG, rg),
        Row("The same, slowest", max(times), RG, rg),
    ]


def main() -> None:
    os.environ.pop("LODEMAP_EMBEDDINGS", None)
    with scratch() as space:
        (space.root / "a.py").write_text("def f(): ...\n")
        space.index("--embeddings")
    with scratch(CORPUS) as space:
        for command in ["init"], ["add", "."], ["commit", "-m", "Django"]:
            git(space, *command)
        rows = from_an_empty_cache(space) + after_indexing(space)
    print(f"{CORPUS}, {os.cpu_count()} cores\n\n{table(rows)}")


if __name__ == "__main__":
    main()
