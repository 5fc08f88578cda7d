"""Time `search` and `context` on whole bug reports against Django, with default settings.

    python -m bench.search.report_speed CASES.json [--home FOLDER]

The reports are those on Django in a file of cases for locate.py, and none is asked twice. The
daemon is warm: it has embedded everything, and has answered one other report that has a URL.
"""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path
from statistics import median, quantiles

from bench.common.scratch import scratch
from bench.common.timing import CORPUS, Row, complete, peer, seconds, table
from bench.speed.questions import RG, TARGETS, word_of

TARGET = 3
WARM_UP = "The login page is blank\nOpen /admin/login/ after `authenticate()` has failed."


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", type=Path)
    parser.add_argument("--home", type=Path, metavar="FOLDER", help="keep the cache between runs")
    args = parser.parse_args()
    cases = json.loads(args.cases.read_bytes())
    reports = [case["report"][:20_000] for case in cases if "django" in case["corpus"]]
    os.environ.pop("LODEMAP_EMBEDDINGS", None)
    rows = []
    with scratch(CORPUS) as space:
        if args.home:
            space.env["LODEMAP_HOME"] = str(args.home.resolve())
        space.index("--embeddings")
        with space.mcp() as client:
            first = seconds(complete, client, "context", query=WARM_UP)
            for tool, own in ("search", reports[::2]), ("context", reports[1::2]):
                ours, theirs = [], []
                for number, report in enumerate(own):
                    ours.append(seconds(complete, client, tool, query=report))
                    word = word_of(TARGETS[number % len(TARGETS)])
                    theirs.append(peer(space, "rg", "-nw", word, "."))
                rg = median(theirs)
                rows += [
                    Row(
                        f"`{tool}` for each of {len(own)} reports, median",
                        median(ours),
                        RG,
                        rg,
                        TARGET,
                    ),
                    Row("The same, 95th percentile", quantiles(ours, n=20)[-1], RG, rg, TARGET),
                ]
        rows.append(Row("The first report with a URL", first, RG, rg))
    print(f"{CORPUS}, {os.cpu_count()} cores\n\n{table(rows)}")


if __name__ == "__main__":
    main()
