"""An agent's first references to many symbols, straight after indexing, beside ripgrep."""

from __future__ import annotations

from random import Random
from statistics import median

from bench.common.scratch import Scratch
from bench.common.timing import Row, complete, p95, seconds
from bench.speed import processes, questions
from bench.speed.findings import Findings
from bench.speed.questions import RG, word_of

SYMBOLS = 200


def measure(space: Scratch, random: Random) -> Findings:
    targets = questions.symbols(space.root, random, SYMBOLS)
    ours, theirs = {}, []
    with space.mcp() as agent:
        space.index()
        for target in targets:
            theirs.append(processes.undisturbed(space, "rg", "-nw", word_of(target), "."))
            ours[target] = seconds(complete, agent, "references", target=target)
    times, rg = list(ours.values()), median(theirs)
    what = f"First references to each of {SYMBOLS} symbols"
    further = [
        Row(f"{what}, median", median(times), RG, rg, 0.5),
        Row(f"{what}, slowest", max(times), RG, rg),
    ]
    note = f"The slowest first references were to `{max(ours, key=ours.__getitem__)}`."
    return Findings([Row(f"{what}, p95", p95(times), RG, rg, 0.7)], further, [note])
