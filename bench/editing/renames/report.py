"""Print, save and add up the results. `python -m bench.editing.renames.report FILE...` adds up
those that `--json` saved.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from bench.editing.renames.draw import Doubt, Rename

Results = Mapping[str, Sequence[Rename]]
"""By project."""
_MOST_REASONS, _MOST_DOUBTS = 10, 8


def print_draw(renames: Sequence[Rename]) -> None:
    for each in renames:
        if each.refusal:
            print(f"refused  {each}: {each.refusal}")
            continue
        print(f"{'doubted ' if each.doubts else 'no doubt'} {each}: {each.places} places")
        for doubt in each.doubts[:_MOST_DOUBTS]:
            print(f"    {doubt.detail}")
        if rest := each.doubts[_MOST_DOUBTS:]:
            print(f"    and {len(rest)} more")
    sys.stdout.flush()


def print_summary(results: Results) -> None:
    everything = [each for renames in results.values() for each in renames]
    _print_table("project", {**results, "total": everything})
    kinds = Counter(each.kind for each in everything).most_common()
    by_kind = {kind: [each for each in everything if each.kind == kind] for kind, _ in kinds}
    by_kind["(all but parameters)"] = [each for each in everything if each.kind != "parameter"]
    by_kind["(in tests)"] = [each for each in everything if each.in_test]
    _print_table("kind", by_kind)
    reasons = Counter(r for each in everything for r in sorted({d.reason for d in each.doubts}))
    print("\nrenames by reason of doubt:")
    for reason, count in reasons.most_common(_MOST_REASONS):
        print(f"{count:6} {reason}")
    print()
    for project, renames in results.items():
        for each in renames:
            if each.broke:
                told = "BROKE with no doubt" if each.is_sure else "broke, as doubted"
                print(f"{told}: {project} {each}\n    {each.broke}")


def _print_table(heading: str, rows: Results) -> None:
    width = max(map(len, [heading, *rows]))
    print(f"\n{heading:{width}}  drawn  refused  no doubt  of drawn  of made  broke with no doubt")
    for name, renames in rows.items():
        refused = sum(bool(each.refusal) for each in renames)
        sure = sum(each.is_sure for each in renames)
        of_drawn, of_made = sure / max(len(renames), 1), sure / max(len(renames) - refused, 1)
        print(
            f"{name:{width}}  {len(renames):5}  {refused:7}  {sure:8}  {of_drawn:8.1%}"
            f"  {of_made:7.1%}  {silent_breaks(renames):19}"
        )


def silent_breaks(renames: Sequence[Rename]) -> int:
    return sum(each.is_sure and bool(each.broke) for each in renames)


def save(results: Results, file: Path) -> None:
    saved = {project: [asdict(each) for each in renames] for project, renames in results.items()}
    file.write_text(json.dumps(saved, indent=1))


def load(file: Path) -> Results:
    return {
        project: [Rename(**r | {"doubts": [Doubt(*d) for d in r["doubts"]]}) for r in renames]
        for project, renames in json.loads(file.read_text()).items()
    }


if __name__ == "__main__":
    print_summary({name: r for file in sys.argv[1:] for name, r in load(Path(file)).items()})
