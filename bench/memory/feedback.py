"""Does feedback help with phrasings that it has not seen?

    python -m bench.memory.feedback bench/memory/notes/*.json

Some notes have four tasks in other words than their own. For each seed, a simulated agent asks two
of them and rates what comes back, leaving some notes unrated and rating some wrongly. The other two
are asked before and after. So are the tasks of notes that it never asked for, to show any harm.
"""

from __future__ import annotations

import argparse
import json
import random
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.mcp_client import Client
from bench.common.scratch import scratch
from bench.memory.score_notes import DEPTH, ids, remember_all

UNRATED, WRONG = 0.3, 0.1
Tasks = list[tuple[str, str]]


def measure(agent: Client, tasks: Tasks) -> list[float]:
    """Precision at 1, precision of the strong matches, and recall at 5."""
    firsts, strong, found = [], [], []
    for task, wanted in tasks:
        answer = agent.data("recall", query=task, limit=DEPTH)
        firsts.append(ids(answer)[:1] == [wanted])
        found.append(wanted in ids(answer))
        strong += [note["id"] == wanted for note in answer["notes"] if not note.get("weak")]
    return [fmean(firsts), fmean(strong), fmean(found)]


def teach(agent: Client, tasks: Tasks, chance: random.Random) -> None:
    for task, wanted in tasks:
        answer = agent.data("recall", query=task, limit=DEPTH)
        items = [
            {"id": key, "verdict": "used" if is_used else "irrelevant"}
            for key in ids(answer)
            for is_used in [(key == wanted) != (chance.random() < WRONG)]
            if chance.random() > UNRATED
        ]
        if items:
            agent.data("feedback", retrieval=answer["retrieval"], items=items)


def simulate(notes: list[dict[str, Any]], seed: int) -> list[list[float]]:
    chance = random.Random(seed)
    with scratch() as space, space.mcp("--format", "json") as agent:
        remember_all(agent, notes)
        space.index("--embeddings")
        taught: Tasks = []
        new: Tasks = []
        others: Tasks = []
        for note in notes:
            if "more_words" in note:
                phrasings = chance.sample([note["other_words"], *note["more_words"]], 4)
                taught += [(task, note["id"]) for task in phrasings[:2]]
                new += [(task, note["id"]) for task in phrasings[2:]]
            elif "other_words" in note:
                others += [(note[wording], note["id"]) for wording in ("own_words", "other_words")]
        before = measure(agent, new), measure(agent, others)
        teach(agent, chance.sample(taught, len(taught)), chance)
        space.index("--embeddings")
        return [before[0], measure(agent, new), before[1], measure(agent, others)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    notes = [note for path in args.sets for note in json.loads(path.read_text())["notes"]]
    runs = [simulate(notes, seed) for seed in range(args.seeds)]
    print(
        "| Tasks | Precision at 1 | Precision of strong matches | Recall at 5 |\n|---|---|---|---|"
    )
    names = [
        f"{what}, {when}" for what in ("new phrasings", "others") for when in ("before", "after")
    ]
    for name, rows in zip(names, zip(*runs, strict=True), strict=True):
        print(
            f"| {name} | {' | '.join(f'{fmean(each):.2f}' for each in zip(*rows, strict=True))} |"
        )


if __name__ == "__main__":
    main()
