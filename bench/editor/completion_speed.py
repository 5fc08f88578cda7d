"""Time completion while typing in Django's `query.py`, beside ty's language server.

    python -m bench.editor.completion_speed

Seeded lines of the file's functions are typed again, one keystroke at a time, with brackets and
quotes closed as an editor closes them. Each keystroke is sent to both servers. Completion is asked
for after each `.` and each letter of a name, and timed from the change to the answer. Most editors
ask only at the start of a word and filter the list themselves, so those requests also have a row.
The servers take turns, so that both meet the same load. The model is off.
"""

from __future__ import annotations

import argparse
import ast
import random
import re
import time
from collections.abc import Iterator
from statistics import median, quantiles

from bench.common.lsp_client import Site
from bench.common.scratch import scratch
from bench.common.timing import CORPUS, Row, daemon_of, table, wait_until_idle
from bench.editor.completion import completions
from bench.speed.editor import connect

PATH = "django/db/models/query.py"
_STATEMENT = re.compile(r" {8,}(?!def |class |#)[a-z][^\"'#]*\.[^\"'#]*[\w)\]:]")
_PAIRS = {"(": ")", "[": "]", "{": "}"}
_PAUSE = 0.06
"""Seconds between keystrokes, as at 200 words a minute."""


def statements(lines: list[str]) -> list[int]:
    """The lines that are a whole statement, or the head of a block, and have a member."""

    nodes = [each for each in ast.walk(ast.parse("\n".join(lines))) if isinstance(each, ast.stmt)]
    return sorted(
        node.lineno - 1
        for node in nodes
        if _STATEMENT.fullmatch(line := lines[node.lineno - 1])
        and (node.end_lineno == node.lineno or line.endswith(":"))
    )


def keystrokes(line: str) -> Iterator[tuple[str, str]]:
    """What is before and after the cursor."""
    closers = ""
    for count in range(len(line) - len(line.lstrip()) + 1, len(line) + 1):
        typed = line[count - 1]
        closers = closers[1:] if typed in _PAIRS.values() else _PAIRS.get(typed, "") + closers
        yield line[:count], closers


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--lines", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with scratch(CORPUS) as space:
        space.env["LODEMAP_EMBEDDINGS"] = "off"
        space.index()
        lines = (space.root / PATH).read_text("utf-8").split("\n")
        times: dict[bool, list[list[float]]] = {True: [], False: []}
        empty = [0, 0]
        with connect(space, "lodemap", "lsp") as ours, connect(space, "ty", "server") as theirs:
            wait_until_idle(daemon_of(space))
            for number in random.Random(args.seed).sample(statements(lines), args.lines):
                for before, after in keystrokes(lines[number]):
                    text = "\n".join([*lines[:number], before + after, *lines[number + 1 :]])
                    turn = []
                    for side, client in enumerate((ours, theirs)):
                        start = time.perf_counter()
                        if re.search(r"(\.|[^\W\d]\w*)$", before):
                            found = completions(client, Site(PATH, number, len(before)), text)
                            turn.append(time.perf_counter() - start)
                            empty[side] += not found
                        else:
                            client.replace(PATH, text)
                        time.sleep(_PAUSE / 2)
                    if turn:
                        times[bool(re.search(r"(\.|[^\w.]\w)$", before))].append(turn)
    rows = []
    for what, turns in (
        ("Every letter", times[True] + times[False]),
        ("A word's start", times[True]),
    ):
        mine, tys = zip(*turns, strict=True)
        slow = [quantiles(each, n=20)[-1] for each in (mine, tys)]
        rows.append(Row(f"{what}, median of {len(turns)}", median(mine), "ty", median(tys)))
        rows.append(Row(f"{what}, p95", slow[0], "ty", slow[1], 5))
    print(table(rows), f"\nEmpty answers: lodemap {empty[0]}, ty {empty[1]}", sep="\n")


if __name__ == "__main__":
    main()
