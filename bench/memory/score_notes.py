"""Score recall of coding notes, and the silence of `brief`.

    python -m bench.memory.score_notes bench/memory/notes/*.json

Each note is asked for once in its own words and once in others. Some tasks need no note at all.
"""

from __future__ import annotations

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.mcp_client import Client
from bench.common.scratch import scratch

DEPTH = 5


def remember_all(agent: Client, notes: list[dict[str, Any]]) -> None:
    for note in notes:
        (note["id"],) = agent.data("remember", text=note["text"], kind=note["kind"])["ids"]


def ids(answer: dict[str, Any]) -> list[str]:
    return [note["id"] for note in answer.get("notes", [])]


def score(data: dict[str, Any], results: dict[str, list[bool]]) -> None:
    with scratch() as space, space.mcp("--format", "json") as agent:
        remember_all(agent, data["notes"])
        space.index("--embeddings")
        for note in data["notes"]:
            for wording in {"own_words", "other_words"} & note.keys():
                recalled = ids(agent.data("recall", query=note[wording], limit=DEPTH))
                briefed = ids(agent.data("brief", task=note[wording]))
                for which in "all", wording.replace("_", " "):
                    results[f"recall@{DEPTH}, {which}"].append(note["id"] in recalled)
                    results[f"in the brief, {which}"].append(note["id"] in briefed)
        for task in data["need_no_note"]:
            results["brief rightly silent"].append(not ids(agent.data("brief", task=task)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    results: dict[str, list[bool]] = defaultdict(list)
    for path in parser.parse_args().sets:
        score(json.loads(path.read_text()), results)
    for what, outcomes in sorted(results.items()):
        print(f"{what}: {fmean(outcomes):.2f} of {len(outcomes)}")


if __name__ == "__main__":
    main()
