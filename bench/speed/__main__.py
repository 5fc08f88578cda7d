"""Time what a user meets on Django, beside ty, ripgrep and ctags: `python -m bench.speed`.

Settings are the default ones, so the model is on, and is fetched first if need be. Each part starts
from an empty cache, and draws its own questions by the seed. A peer is timed by turns with lodemap,
whose processes are paused meanwhile, so that their background work does not slow it.

Needs Linux, Universal Ctags, `rg`, and lodemap's `bench` extra. Exit status 1 means that a figure
missed its target.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import time
from pathlib import Path
from random import Random

from bench.common.scratch import scratch
from bench.common.timing import CORPUS, Row, table
from bench.speed import chart, cold, commands, editor, edits, processes, references
from bench.speed.findings import Findings

PARTS = {
    "editor": editor.measure,
    "edits": edits.measure,
    "references": references.measure,
    "commands": commands.measure,
    "cold": cold.measure,
}


def use_defaults() -> None:
    """An installed lodemap has its bytecode too, which a checkout gets on its first run."""
    for name in list(os.environ):
        if name.startswith("LODEMAP_") and name != "LODEMAP_CORPORA":
            del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with scratch() as space:
        (space.root / "a.py").write_text("def f(): ...\n")
        space.index("--embeddings")
        if "words only" in (status := space.run("status").stdout):
            sys.exit(f"the model cannot be used:\n{status}")
        with space.mcp() as agent, editor.connect(space, "lodemap", "lsp"):
            agent.call("context", query="what does f do")
            agent.call("references", target="f")


def measure(part: str, seed: int) -> Findings:
    start = time.monotonic()
    with scratch(CORPUS) as space:
        space.commit()
        with processes.MemoryWatch() as memory:
            found = PARTS[part](space, Random(f"{seed} {part}"))
    found.further.append(Row(f"Peak memory of all processes: {part}", memory.peak, unit="MB"))
    print(f"{part}: {time.monotonic() - start:.0f} s", file=sys.stderr)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m bench.speed",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios, as SVG")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="draws the questions")
    options = parser.parse_args()
    if missing := [name for name in ("lodemap", *processes.PEERS) if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    if options.chart and not options.chart.parent.is_dir():
        parser.error(f"--chart: there is no folder {options.chart.parent}")
    processes.adopt_daemons()
    use_defaults()
    parts = [measure(part, options.seed) for part in ([options.only] if options.only else PARTS)]
    rows = [row for part in parts for row in part.rows]
    further = [row for part in parts for row in part.further]
    notes = "\n".join(f"- {note}" for part in parts for note in part.notes)
    heading = f"{CORPUS}, {os.cpu_count()} cores, seed {options.seed}"
    print(heading, table(rows), table(further), notes, sep="\n\n")
    if options.chart:
        chart.draw(rows + further, options.chart)
    return int(any(row.is_missed for row in rows + further))


if __name__ == "__main__":
    sys.exit(main())
