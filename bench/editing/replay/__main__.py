"""Replay real commits as single `edit` calls, and count the characters beside a plain text tool's.

    python -m bench.editing.replay ~/shop ~/blog@1a2b3c4 ~/chat --count 100

It takes each repository's newest commits in git's own order, from HEAD or the commit given, and
shares the count out evenly. Merges are passed over. A commit that no text tool could make is left
out, and counted by its cause; nothing else is. A commit is exact if the tree then has its bytes and
modes. `sending.py` says how a call is made up, and `text_forms.py` what the plain tool sends.

Exit status 1 means that some commit could not be replayed, and 2 that the run failed.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median

from bench.common.scratch import scratch
from bench.editing.replay.history import Clone, LeftOut
from bench.editing.replay.sending import Replayed, Sender
from bench.editing.trial import options

_ANSWER_SECONDS = 600
_SHOWN = 300


def replay(repository: str, count: int, left_out: Counter[str]) -> list[Replayed]:
    folder, _, newest = repository.partition("@")
    results = list[Replayed]()
    with scratch() as space:
        space.env["LODEMAP_EMBEDDINGS"] = "off"
        clone = Clone(Path(folder).resolve(), space.root)
        commits = clone.commits(newest or "HEAD")
        with space.mcp("--format", "json") as client:
            client.timeout = _ANSWER_SECONDS
            for commit in commits:
                if len(results) == count:
                    break
                try:
                    changes = clone.changes(commit)
                except LeftOut as cause:
                    left_out[str(cause)] += 1
                    print(f"{commit[:8]} left out: {cause}", flush=True)
                    continue
                clone.check_out(f"{commit}^")
                space.index()
                results.append(Sender(client, clone, commit, changes).replay())
                _print_commit(results[-1])
    return results


def _print_commit(result: Replayed) -> None:
    verdict = "exact" if result.is_exact else "FAILED"
    print(f"{result.commit[:8]} {verdict}: {result.sent} characters, plain {result.plain}")
    for failure in result.failures:
        print(f"    a call: {failure[:_SHOWN]}")
    for kind, outcome, items in result.wrong_forms:
        print(f"    {kind}: {outcome[:_SHOWN]}\n        {json.dumps(items)[:_SHOWN]}")
    print(end="", flush=True)


def _row(results: Sequence[Replayed]) -> dict[str, str]:
    """Characters are those of the exact commits, on both sides."""
    exact = [each for each in results if each.is_exact]
    plain, sent = sum(each.plain for each in exact), sum(each.sent for each in exact)
    wasted = sum(each.wasted for each in exact)
    return {
        "commits": f"{len(results)}",
        "exact": f"{len(exact)}",
        "at once": f"{sum(not each.failures for each in exact)}",
        "insisted": f"{sum(each.insisted for each in exact)}",
        "edit sent": f"{sent:,}",
        "plain sent": f"{plain:,}",
        "ratio": f"{sent / max(plain, 1):.2f}",
        "median": f"{median([each.sent / each.plain for each in exact] or [0]):.2f}",
        "with failed calls": f"{(sent + wasted) / max(plain, 1):.2f}",
        "plain calls": f"{sum(each.plain_calls for each in exact)}",
    }


def _print_summary(results: Mapping[str, Sequence[Replayed]], left_out: Counter[str]) -> None:
    everything = [each for replayed in results.values() for each in replayed]
    rows = {name: _row(replayed) for name, replayed in {**results, "total": everything}.items()}
    width = max(map(len, rows))
    print(f"\n{'':{width}}", *rows["total"], sep="  ")
    for name, row in rows.items():
        print(f"{name:{width}}", *(cell.rjust(len(head)) for head, cell in row.items()), sep="  ")
    counts = {
        "forms in the exact calls": sum(
            (Counter(each.forms) for each in everything if each.is_exact), Counter[str]()
        ),
        "forms that were wrong": Counter(f[0] for each in everything for f in each.wrong_forms),
        "commits left out": left_out,
    }
    print()
    for heading, found in counts.items():
        print(f"{heading}: {', '.join(f'{n} {key}' for key, n in found.most_common()) or 'none'}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", nargs="+", metavar="FOLDER[@COMMIT]")
    parser.add_argument("--count", type=options.count, default=100, help="commits in all")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save each commit's result")
    given = parser.parse_args()
    share, odd = divmod(given.count, len(given.repositories))
    left_out = Counter[str]()
    results = {
        repository: replay(repository, share + 1 if number < odd else share, left_out)
        for number, repository in enumerate(given.repositories)
    }
    if given.json:
        saved = {name: list(map(asdict, replayed)) for name, replayed in results.items()}
        given.json.write_text(json.dumps(saved, indent=1))
    _print_summary(results, left_out)
    return int(not all(each.is_exact for replayed in results.values() for each in replayed))


if __name__ == "__main__":
    options.exit_with(main)
