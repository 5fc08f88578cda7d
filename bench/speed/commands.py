"""Commands against a warm daemon, from the start of the process to its end, beside ripgrep."""

from __future__ import annotations

from random import Random
from statistics import median

from bench.common.scratch import Scratch
from bench.common.timing import Row, seconds
from bench.speed import processes, questions
from bench.speed.findings import Findings
from bench.speed.questions import RG, word_of

EACH = 20


def arguments(space: Scratch, random: Random) -> dict[str, list[str]]:
    targets = questions.symbols(space.root, random, 10 * EACH)
    files = list(dict.fromkeys(target.partition("#")[0] for target in targets[3 * EACH :]))
    return {
        "definition": [target.partition("#")[2] for target in targets[:EACH]],
        "references": targets[EACH : 2 * EACH],
        "read": targets[2 * EACH : 3 * EACH],
        "outline": files[:EACH],
        "search": questions.names(space.root, random, EACH),
        "context": questions.sentences(space.root, random, EACH),
    }


def measure(space: Scratch, random: Random) -> Findings:
    asked, words = arguments(space, random), questions.symbols(space.root, random, EACH)
    ours: dict[str, list[float]] = {command: [] for command in asked}
    theirs = []
    space.index()
    with processes.idle(space) as how:
        for number in range(EACH):
            for command, given in asked.items():
                theirs.append(
                    processes.undisturbed(space, "rg", "-nw", word_of(words[number]), ".")
                )
                ours[command].append(seconds(space.output, command, given[number]))
    rg, every = median(theirs), [each for times in ours.values() for each in times]
    row = Row("A command against a warm daemon, process start included", median(every), RG, rg, 1)
    further = [
        Row(f"The command `{name}`", median(times), RG, rg, 1) for name, times in ours.items()
    ]
    return Findings([row], further, [f"For the commands, {how}."])
