"""What `recall` and `remember` cost at 10,000 notes, as a ratio to 1,000 in the same run.

The notes are seeded shuffles of the words of the notes in `notes/`. The two stores are asked by
turns, so that both meet the same load.
"""

from __future__ import annotations

import contextlib
import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from bench.common.scratch import scratch

SIZES = 1000, 10_000
ROUNDS = 40


def main() -> int:
    sets = [
        json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("notes/*.json"))
    ]
    words = [word for data in sets for note in data["notes"] for word in note["text"].split()]
    chance = random.Random(1)

    def sentence(length: int = 20) -> str:
        return " ".join(chance.sample(words, length))

    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with contextlib.ExitStack() as stack:
        agents = {}
        for size in SIZES:
            space = stack.enter_context(scratch())
            agents[size] = agent = stack.enter_context(space.mcp("--format", "json"))
            for _ in range(size // 500):
                agent.data("remember", texts=[sentence() for _ in range(500)])
            space.index("--embeddings")
            agent.data("recall", query=sentence(6))
        for _ in range(ROUNDS):
            calls = {
                "recall": ("recall", {"query": sentence(6)}),
                "remember": ("remember", {"text": sentence()}),
                "recall just after a remember": ("recall", {"query": sentence(6)}),
            }
            for size, agent in agents.items():
                for what, (tool, arguments) in calls.items():
                    start = time.perf_counter()
                    agent.data(tool, **arguments)
                    times[what][size].append(time.perf_counter() - start)
    print("| Call | 1,000 notes | 10,000 notes | Ratio |\n|---|---|---|---|")
    ratios = {}
    for what, by_size in times.items():
        small, large = (median(by_size[size]) for size in SIZES)
        ratios[what] = large / small
        print(f"| {what} | {small * 1000:.0f} ms | {large * 1000:.0f} ms | {ratios[what]:.1f} |")
    return int(max(ratios.values()) > 10 or ratios["remember"] > 1.5)


if __name__ == "__main__":
    sys.exit(main())
