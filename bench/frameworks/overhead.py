"""What do frameworks' rules cost a project that has no framework?

python -m bench.frameworks.overhead --before PATH/TO/bin [CORPUS ...]

The peer is the `lodemap` in another folder, such as that of a release with no such rules. The two
take turns, and the best of each one's runs counts, as other work on the machine only adds time.
"""

from __future__ import annotations

import argparse
import json
import os
import random
from dataclasses import replace

from bench.common.scratch import Scratch, scratch
from bench.common.timing import Row, complete, seconds, start_afresh, table

CORPORA = ("pypi:rich==13.9.4", "npm:rxjs@7.8.1")
RUNS = 5
QUESTIONS = 60


def sample(space: Scratch) -> list[str]:
    found = json.loads(space.run("search", "*", "--limit", "99999", "--json").stdout)
    hits = [hit for hit in found["hits"] if hit["kind"] in ("class", "function", "method")]
    return [f"{hit['path']}:{hit['line']}" for hit in random.Random(1).sample(hits, QUESTIONS)]


def one_run(space: Scratch, targets: list[str]) -> dict[str, float]:
    start_afresh(space)
    times = {"indexing": seconds(space.index)}
    with space.mcp() as client:
        for tool in "references", "graph":
            asked = (seconds(complete, client, tool, target=target) for target in targets)
            times[f"`{tool}` of {QUESTIONS} symbols"] = sum(asked)
    space.run("daemon", "stop")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--before", required=True, help="the folder of the other `lodemap`")
    options, rows = parser.parse_args(), []
    for corpus in options.corpora:
        with scratch(corpus) as now:
            now.env["LODEMAP_EMBEDDINGS"] = "off"  # Their background work would hide a difference.
            path = os.pathsep.join([options.before, now.env["PATH"]])
            before, targets = replace(now, env=now.env | {"PATH": path}), sample(now)
            runs = [(one_run(now, targets), one_run(before, targets)) for _ in range(RUNS)]
        for what in runs[0][0]:
            ours, theirs = (min(run[what] for run in side) for side in zip(*runs, strict=True))
            rows.append(Row(f"{corpus}, {what}", ours, "before", theirs))
    print(table(rows))


if __name__ == "__main__":
    main()
