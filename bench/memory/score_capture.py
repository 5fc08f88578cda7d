"""Score which prompts the hook keeps as standing instructions.

`python -m bench.memory.score_capture` reads the model-labelled sets. A capture is right only if
the prompt is an instruction and the note holds its heart. Exit status 1 means a missed target.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from lodemap_memory.capture.instructions import read

PROMPTS = Path(__file__).parent / "prompts"
PRECISION, RECALL = 0.95, 0.8


def score(file: Path, verbose: bool) -> bool:
    prompts = json.loads(file.read_text("utf-8"))["prompts"]
    right = captured = 0
    for prompt in prompts:
        notes = [each.text for each in read(prompt["text"]).instructions]
        is_right = prompt["capture"] and any(prompt["keep"] in note for note in notes)
        right, captured = right + is_right, captured + bool(notes)
        if verbose and not is_right and (notes or prompt["capture"]):
            print(f"  {'wrong' if notes else 'missed'}: {prompt['text']!r} {notes}")
    wanted = sum(prompt["capture"] for prompt in prompts)
    precision, recall = right / max(1, captured), right / max(1, wanted)
    print(
        f"{file.parent.name}/{file.name}: {len(prompts)} prompts; precision {precision:.2f}"
        f" ({right} of {captured}), recall {recall:.2f} ({right} of {wanted})"
    )
    return precision >= PRECISION and recall >= RECALL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(PROMPTS.rglob("*.json")))
    parser.add_argument("--verbose", action="store_true", help="list the prompts that it got wrong")
    given = parser.parse_args()
    results = [score(file, given.verbose) for file in given.files]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
