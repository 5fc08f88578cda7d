"""Score note recall on LoCoMo: `python -m bench.memory.score_locomo memory/locomo.json --min 0.66`.

Each turn is saved as a note, in order; each question should bring back its evidence turns.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.scratch import scratch

DEPTH = 10


def score(conversation: dict[str, Any]) -> list[float]:
    """For each question, the share of its evidence among the first notes returned."""
    with scratch() as space, space.mcp("--format", "json") as agent:
        note_of = {
            turn["id"]: agent.data("remember", text=turn["text"])["ids"][0]
            for turn in conversation["turns"]
        }
        space.index("--embeddings")
        shares = []
        for case in conversation["questions"]:
            notes = agent.data("recall", query=case["question"], limit=DEPTH).get("notes", [])
            found = {note["id"] for note in notes[:DEPTH]}
            shares.append(fmean(note_of[turn] in found for turn in case["evidence"]))
    return shares


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--first", type=int, help="use only this many conversations")
    parser.add_argument("--min", type=float, default=0, help="least mean recall")
    args = parser.parse_args()
    every: list[float] = []
    for conversation in json.loads(args.data.read_text())["conversations"][: args.first]:
        shares = score(conversation)
        print(f"{conversation['id']}: {fmean(shares):.3f}", flush=True)
        every += shares
    print(f"recall@{DEPTH} {fmean(every):.3f} over {len(every)} questions")
    return int(fmean(every) < args.min)


if __name__ == "__main__":
    sys.exit(main())
