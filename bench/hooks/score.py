"""Time the prompt hook beside ripgrep, and count how often it rightly speaks or stays silent.

`python -m bench.hooks.score` needs `lodemap` and `rg` on PATH. Each time is of a whole process,
from its start to its end, with a warm daemon. Exit status 1 means that it missed its target.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median, quantiles

from bench.common.scratch import Scratch, scratch
from bench.common.timing import CORPUS, peer, seconds

PROMPTS = Path(__file__).parent / "prompts"
TARGET = 3
DEADLINE = 2.0


def said(space: Scratch, prompt: str) -> str:
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(space.root), "prompt": prompt}
    output = space.run("hook", stdin=json.dumps(event)).stdout
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""


def timed(space: Scratch, spoken: list[str], silent: list[str]) -> bool:
    """Each prompt takes turns with `rg`, so that both meet the same load."""
    print(
        "\n| Prompts | Hook, median | 95th percentile | `rg -nw` | Ratio | Target |\n"
        + "|---" * 6
        + "|"
    )
    ratios = []
    for what, prompts, edits in (
        ("that it speaks to", spoken, False),
        ("that it passes over", silent, False),
        ("that it speaks to, each just after an edit", spoken[::4], True),
    ):
        pairs = []
        for prompt in prompts:
            if edits:
                with (space.root / "django/utils/text.py").open("a") as file:
                    file.write("edited = 1\n")
            pairs.append((seconds(said, space, prompt), peer(space, "rg", "-nw", "slugify", ".")))
        if (slowest := max(ours for ours, _ in pairs)) >= DEADLINE:
            print(f"a hook gave up after {slowest:.1f} s, so these times are too low")
            return False
        ours, theirs = zip(*pairs, strict=True)
        ratios.append(median(ours) / median(theirs))
        times = median(ours), quantiles(ours, n=20)[-1], median(theirs)
        shown = " | ".join(f"{each * 1000:.0f} ms" for each in times)
        print(f"| {len(prompts)} {what} | {shown} | {ratios[-1]:.2f} | {TARGET} |")
    return max(ratios) <= TARGET


def measure(file: Path, embeddings: bool, verbose: bool) -> bool:
    labelled = json.loads(file.read_text("utf-8"))
    about, other = labelled["about"], labelled["other"]
    with scratch(labelled["corpus"]) as space:
        if not embeddings:
            space.env["LODEMAP_EMBEDDINGS"] = "off"
        subprocess.run(["git", "init", "-q"], cwd=space.root, check=True)
        space.index(*["--embeddings"] * embeddings)
        space.run("context", "load what the first question loads")
        texts = {prompt: said(space, prompt) for prompt in (*about, *other)}
        spoken = [prompt for prompt, text in texts.items() if text]
        print(
            f"\n{labelled['corpus']}: speaks to {sum(p in spoken for p in about)} of {len(about)}"
            f" prompts about the code, in {median(len(texts[p]) for p in spoken):.0f} characters at"
            f" the median; silent on {sum(p not in spoken for p in other)} of {len(other)} others"
        )
        for prompt in texts if verbose else ():
            if (prompt in spoken) != (prompt in about):
                print(f"  {'spoke to' if prompt in spoken else 'missed'}: {prompt!r}")
        silent = [prompt for prompt in texts if prompt not in spoken]
        return labelled["corpus"] != CORPUS or timed(space, spoken, silent)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(PROMPTS.rglob("*.json")))
    parser.add_argument("--embeddings", action="store_true", help="embed the code first")
    parser.add_argument("--verbose", action="store_true", help="list the prompts that it got wrong")
    given = parser.parse_args()
    if missing := [name for name in ("lodemap", "rg") if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    print(f"{os.cpu_count()} cores, embeddings {'on' if given.embeddings else 'off'}")
    results = [measure(file, given.embeddings, given.verbose) for file in given.files]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
