"""Time the hook beside ripgrep, and count how often it rightly speaks or stays silent.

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
import uuid
from pathlib import Path
from statistics import median, quantiles

from bench.common.scratch import Scratch, scratch
from bench.common.timing import CORPUS, peer, seconds
from lodemap_server.client.hooks.tool_uses import LARGE_FILE

PROMPTS = Path(__file__).parent / "prompts"
NOTES = Path(__file__).parents[1] / "memory/notes/app.json"
SPEAKING, SILENT = 3, 1
"""The most that it should cost, in runs of `rg`."""
DEADLINE = 2.0


Event = dict[str, object]


def prompted(prompt: str) -> Event:
    return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}


def tool_uses(space: Scratch) -> dict[str, list[Event]]:
    """What a host does most, in code that has no notes."""
    files = sorted((space.root / "django/utils").glob("[a-z]*.py"))
    small = [f for f in files if f.stat().st_size < LARGE_FILE and b"def " in f.read_bytes()][:20]

    def used(when: str, tool: str, **arguments: str) -> Event:
        done = {"tool_response": {"stdout": "", "interrupted": False}} if when == "Post" else {}
        event = {"hook_event_name": f"{when}ToolUse", "tool_name": tool, "tool_input": arguments}
        return {**event, **done}

    def edit(when: str, file: Path) -> Event:
        line = next(each for each in file.read_text("utf-8").splitlines() if "def " in each)
        old, new = (line, f"{line} ") if when == "Pre" else (f"{line} ", line)
        return used(when, "Edit", file_path=str(file), old_string=old, new_string=new)

    return {
        "reads": [used("Pre", "Read", file_path=str(file)) for file in small],
        "edits, before": [edit("Pre", file) for file in small],
        "edits, after": [edit("Post", file) for file in small],
        "shell commands": [used("Post", "Bash", command=f"git log {file}") for file in small],
    }


def said(space: Scratch, event: Event) -> str:
    """Each event is a new conversation's, so that none is passed over as a repeat."""
    whole = {**event, "cwd": str(space.root), "session_id": uuid.uuid4().hex}
    output = space.run("hook", stdin=json.dumps(whole)).stdout
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""


def timed(space: Scratch, spoken: list[str], silent: list[str]) -> bool:
    """Each event takes turns with `rg`, so that both meet the same load."""
    print(
        "\n| Events | Hook, median | 95th percentile | `rg -nw` | Ratio | Target |\n"
        + "|---" * 6
        + "|"
    )
    is_met = True
    for what, events, edits, target in (
        ("prompts that it speaks to", [*map(prompted, spoken)], False, SPEAKING),
        ("of those, each just after an edit", [*map(prompted, spoken[::4])], True, SPEAKING),
        ("prompts that it passes over", [*map(prompted, silent)], False, SILENT),
        *[(what, events, False, SILENT) for what, events in tool_uses(space).items()],
    ):
        pairs = []
        for event in events:
            if edits:
                with (space.root / "django/utils/text.py").open("a") as file:
                    file.write("edited = 1\n")
            pairs.append((seconds(said, space, event), peer(space, "rg", "-nw", "slugify", ".")))
        if (slowest := max(ours for ours, _ in pairs)) >= DEADLINE:
            print(f"a hook gave up after {slowest:.1f} s, so these times are too low")
            return False
        ours, theirs = zip(*pairs, strict=True)
        ratio = median(ours) / median(theirs)
        is_met = is_met and ratio <= target
        times = median(ours), quantiles(ours, n=20)[-1], median(theirs)
        shown = " | ".join(f"{each * 1000:.0f} ms" for each in times)
        print(f"| {len(events)} {what} | {shown} | {ratio:.2f} | {target} |")
    return is_met


def measure(file: Path, embeddings: str, verbose: bool) -> bool:
    labelled = json.loads(file.read_text("utf-8"))
    about, other = labelled["about"], labelled["other"]
    with scratch(labelled["corpus"]) as space:
        if embeddings == "off":
            space.env["LODEMAP_EMBEDDINGS"] = "off"
        subprocess.run(["git", "init", "-q"], cwd=space.root, check=True)
        space.index(*["--embeddings"] * (embeddings == "first"))
        while "\npartial: " in space.run("context", "load what the first question loads").stdout:
            pass
        texts = {prompt: said(space, prompted(prompt)) for prompt in (*about, *other)}
        # Saying that an instruction is saved is scored by `bench.memory.score_capture`.
        spoken = [
            prompt
            for prompt, text in texts.items()
            if "that lodemap found" in text or "lodemap finds" in text
        ]
        print(
            f"\n{labelled['corpus']}: speaks to {sum(p in spoken for p in about)} of {len(about)}"
            f" prompts about the code, in {median(len(texts[p]) for p in spoken):.0f} characters at"
            f" the median; silent on {sum(p not in spoken for p in other)} of {len(other)} others"
        )
        for prompt in texts if verbose else ():
            if (prompt in spoken) != (prompt in about):
                print(f"  {'spoke to' if prompt in spoken else 'missed'}: {prompt!r}")
        # An empty store would be cheaper to pass over than a user's.
        for note in json.loads(NOTES.read_text("utf-8"))["notes"]:
            space.run("remember", note["text"], "--kind", note["kind"])
        silent = [p for p in texts if p not in spoken and not said(space, prompted(p))]
        return labelled["corpus"] != CORPUS or timed(space, spoken, silent)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(PROMPTS.rglob("*.json")))
    parser.add_argument(
        "--embeddings",
        choices=("off", "default", "first"),
        default="off",
        nargs="?",
        const="first",
        help="`default` lets them be made in the background, and `first` waits for them",
    )
    parser.add_argument("--verbose", action="store_true", help="list the prompts that it got wrong")
    given = parser.parse_args()
    if missing := [name for name in ("lodemap", "rg") if not shutil.which(name)]:
        sys.exit(f"not on PATH: {', '.join(missing)}")
    print(f"{os.cpu_count()} cores, embeddings {given.embeddings}")
    results = [measure(file, given.embeddings, given.verbose) for file in given.files]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
