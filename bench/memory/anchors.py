"""Do notes stay on their functions over a real history? `python -m bench.memory.anchors CLONE`.

Functions of one commit get a note each. The next 500 commits of the first-parent line are checked
out, with lodemap told nothing, and each note's place is compared with `function_history`'s.
"""

from __future__ import annotations

import argparse
import os
import random
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.common.scratch import Scratch, scratch
from bench.memory.function_history import History, Place, git

KEPT, MOVED, DELETED = "kept their file and name", "were renamed or moved", "were deleted"
VERDICTS = ON_IT, ELSEWHERE, GONE = "on it", "on another", "on nothing"
PAGE = 20


def save_notes(space: Scratch, history: History, most: int) -> dict[str, Place]:
    places = sorted(history.functions)
    notes = {}
    space.index()
    with space.mcp("--format", "json") as agent:
        for number, place in enumerate(random.Random(1).sample(places, min(most, len(places)))):
            target = f"{place[0]}:{history.functions[place].lines[0]}"
            try:
                (item,) = agent.data("remember", text=f"Note {number}", anchors=[target])["items"]
            except RuntimeError:
                continue
            # Lodemap leaves some files out, and has no symbol for a function of a local class.
            if item.get("id") and item["anchors"][0].endswith(place[1].rpartition(".")[2]):
                notes[item["id"]] = place
    space.run("daemon", "stop")
    print(f"{len(notes)} notes, of {min(most, len(places))} tried, on {len(places)} functions")
    return notes


def read_notes(space: Scratch, ids: list[str]) -> dict[str, dict[str, Any]]:
    """A few at a time, or a busy machine would leave some `unchecked` at the request's deadline."""
    space.index()
    anchors = {}
    with space.mcp("--format", "json") as agent:
        for start in range(0, len(ids), PAGE):
            page = agent.data("recall", ids=ids[start : start + PAGE], max_chars=10**5)
            anchors |= {note["id"]: note["anchors"][0] for note in page["notes"]}
    return anchors


def verdict(history: History, first: Place, anchor: dict[str, Any]) -> str:
    if anchor["state"] in ("gone", "unchecked"):
        return GONE
    if (place := history.places.get(first)) is None or anchor["path"] != place[0]:
        return ELSEWHERE
    is_named = anchor["name"].rpartition(".")[2] == place[1].rpartition(".")[2]
    holds = any(anchor["line"] <= n <= anchor["end_line"] for n in history.functions[place].lines)
    return ON_IT if is_named and holds else ELSEWHERE


def report(counts: dict[str, Counter[str]]) -> bool:
    survivors = counts[KEPT] + counts[MOVED]
    print("| Functions that | Notes | On it | On another | On nothing |\n|---|---|---|---|---|")
    for label, row in ("survived", survivors), (MOVED, counts[MOVED]), (DELETED, counts[DELETED]):
        cells = [f"{row[each]} ({row[each] / max(1, row.total()):.1%})" for each in VERDICTS]
        print(f"| {label} | {row.total()} | {' | '.join(cells)} |")
    total = survivors.total()
    return survivors[ON_IT] >= 0.95 * total > 0 and survivors[ELSEWHERE] <= 0.01 * total


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="it is only read")
    parser.add_argument("--end", default="HEAD", help="the last commit")
    parser.add_argument("--commits", type=int, default=500)
    parser.add_argument(
        "--notes", type=int, default=2000, help="a seeded sample, if there are more"
    )
    parser.add_argument(
        "--read-every", type=int, metavar="COMMITS", help="default: only at the end"
    )
    parser.add_argument("--saved-by", metavar="FOLDER", help="holds a `lodemap` to save them with")
    parser.add_argument("--misses", action="store_true", help="list them")
    args = parser.parse_args()
    line = git(args.clone, "rev-list", "--first-parent", f"-{args.commits + 1}", args.end).split()
    if len(line) <= args.commits:
        parser.error(f"{args.clone} has only {len(line)} commits up to {args.end}")
    first, *later = reversed(line)
    print(f"{first[:10]}..{later[-1][:10]}")
    with scratch() as space:
        home = Path(space.env["LODEMAP_HOME"])
        home.mkdir()
        (home / "config.toml").write_text("embeddings = false\n")
        git(space.root, "clone", "-q", "--shared", "--no-checkout", str(args.clone.resolve()), ".")
        history = History(space.root, first)
        path = os.pathsep.join(filter(None, [args.saved_by, space.env["PATH"]]))
        notes = save_notes(replace(space, env=space.env | {"PATH": path}), history, args.notes)
        for number, commit in enumerate(later):
            if args.read_every and number % args.read_every == 0:
                read_notes(space, list(notes))
            history.advance(commit)
        anchors = read_notes(space, list(notes))
    counts = defaultdict[str, Counter[str]](Counter)
    for key, place in sorted(notes.items(), key=lambda pair: pair[1]):
        now, anchor = history.places.get(place), anchors[key]
        fate = DELETED if now is None else KEPT if now == place else MOVED
        counts[fate][found := verdict(history, place, anchor)] += 1
        if args.misses and found != (GONE if now is None else ON_IT):
            print(f"{place} is {now}; {anchor['state']}: {anchor['path']}#{anchor.get('name')}")
    return int(not report(counts))


if __name__ == "__main__":
    sys.exit(main())
