"""Print, save and add up the results. `python -m bench.editing.trial.report FILE...` adds up
those that `--json` saved.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from bench.editing.trial.drawn import Doubt, Drawn, reason_of

Results = Mapping[str, Sequence[Drawn]]
"""By project."""
_MOST_REASONS, _MOST_DOUBTS = 15, 8


def print_draw(drawn: Sequence[Drawn], unit: str) -> None:
    for each in drawn:
        if each.refusal:
            print(f"refused  {each}: {each.refusal}")
            continue
        print(f"{'doubted ' if each.doubts else 'no doubt'} {each}: {each.places} {unit}")
        for doubt in each.doubts[:_MOST_DOUBTS]:
            print(f"    {doubt.detail}")
        if rest := each.doubts[_MOST_DOUBTS:]:
            print(f"    and {len(rest)} more")
    sys.stdout.flush()


def print_summary(results: Results) -> None:
    everything = [each for drawn in results.values() for each in drawn]
    _print_table("project", {**results, "total": everything})
    kinds = Counter(each.kind for each in everything).most_common()
    by_kind = {kind: [each for each in everything if each.kind == kind] for kind, _ in kinds}
    if "parameter" in by_kind:
        by_kind["(all but parameters)"] = [each for each in everything if each.kind != "parameter"]
    by_kind["(in tests)"] = [each for each in everything if each.in_test]
    _print_table("kind", by_kind)
    reasons = Counter(r for each in everything for r in sorted({d.reason for d in each.doubts}))
    _print_counts("by reason of doubt", reasons)
    refusals = Counter(reason_of(each.refusal) for each in everything if each.refusal)
    _print_counts("by cause of refusal", refusals)
    print()
    for project, drawn in results.items():
        for each in drawn:
            if each.broke:
                told = "BROKE with no doubt" if each.is_sure else "broke, as doubted"
                print(f"{told}: {project} {each}\n    {each.broke}")


def _print_counts(heading: str, counts: Counter[str]) -> None:
    print(f"\n{heading}:")
    shown = counts.most_common(_MOST_REASONS)
    for reason, count in shown:
        print(f"{count:6} {reason}")
    if rest := counts.total() - sum(count for _, count in shown):
        print(f"{rest:6} others")


def _print_table(heading: str, rows: Results) -> None:
    width = max(map(len, [heading, *rows]))
    print(f"\n{heading:{width}}  drawn  refused  no doubt  of drawn  of made  broke with no doubt")
    for name, drawn in rows.items():
        refused = sum(bool(each.refusal) for each in drawn)
        sure = sum(each.is_sure for each in drawn)
        of_drawn, of_made = sure / max(len(drawn), 1), sure / max(len(drawn) - refused, 1)
        print(
            f"{name:{width}}  {len(drawn):5}  {refused:7}  {sure:8}  {of_drawn:8.1%}"
            f"  {of_made:7.1%}  {silent_breaks(drawn):19}"
        )


def silent_breaks(drawn: Sequence[Drawn]) -> int:
    return sum(each.is_sure and bool(each.broke) for each in drawn)


def save(results: Results, file: Path) -> None:
    saved = {project: [asdict(each) for each in drawn] for project, drawn in results.items()}
    file.write_text(json.dumps(saved, indent=1))


def load(file: Path) -> Results:
    return {
        project: [Drawn(**r | {"doubts": [Doubt(*d) for d in r["doubts"]]}) for r in drawn]
        for project, drawn in json.loads(file.read_text()).items()
    }


if __name__ == "__main__":
    print_summary({name: r for file in sys.argv[1:] for name, r in load(Path(file)).items()})
