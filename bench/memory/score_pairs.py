"""Score the noticing of contradictions and paraphrases among notes.

    python -m bench.memory.score_pairs bench/memory/pairs/held-out/pairs.json

A file's notes are all put in one index, so each has to find its partner among the others. It prints
only totals, which leaves a held-out set held out. A file of `notes/` has notes that all hold, so
any link between two of them is a false alarm.
"""

from __future__ import annotations

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from lodemap_memory.agreement.peers import Peers
from lodemap_memory.model import Note

LEAST_RECALL, LEAST_PRECISION = 0.7, 0.9


def indexed(texts: list[str]) -> tuple[list[Note], Peers]:
    notes = [Note(id=str(n), text=text, created=n + 1) for n, text in enumerate(texts)]
    peers = Peers()
    peers.follow(notes)
    return notes, peers


def score_pairs(pairs: list[dict[str, str]]) -> bool:
    notes, peers = indexed([pair[which] for pair in pairs for which in ("older", "newer")])
    counts: Counter[tuple[str, str]] = Counter()
    for pair, older, newer in zip(pairs, notes[::2], notes[1::2], strict=True):
        links = peers.of(newer)
        found = "contradicts" if older in links.contradictions else "related"
        counts[pair["label"], "paraphrase" if older in links.paraphrases else found] += 1
    figures = {}
    for label in "contradicts", "paraphrase":
        right = counts[label, label]
        labelled = sum(n for (given, _), n in counts.items() if given == label)
        claimed = sum(n for (_, found), n in counts.items() if found == label)
        figures[label] = recall, precision = right / (labelled or 1), right / (claimed or 1)
        print(
            f"  {label}: recall {recall:.2f} ({right} of {labelled}),"
            f" precision {precision:.2f} ({right} of {claimed})"
        )
    recall, precision = figures["contradicts"]
    return recall >= LEAST_RECALL and precision >= LEAST_PRECISION


def count_alarms(texts: list[str]) -> bool:
    notes, peers = indexed(texts)
    linked = sum(any(peers.of(note)) for note in notes)
    print(f"  {linked} of {len(notes)} notes are wrongly linked with another")
    return not linked


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+")
    passed = []
    for path in parser.parse_args().sets:
        print(path)
        data = json.loads(path.read_text())
        if "pairs" in data:
            passed.append(score_pairs(data["pairs"]))
        else:
            passed.append(count_alarms([note["text"] for note in data["notes"]]))
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
