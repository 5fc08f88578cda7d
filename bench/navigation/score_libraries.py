"""Score a language server's go-to-definition and find-references against gold sets.

    python -m bench.navigation.score_libraries bench/navigation/libraries/*.json \\
        --min-def 0.9 --min-f1 0.9 -- lodemap lsp

A definition is right when the first location is on an accepted line. Precision, recall and
F1 are averaged per symbol. They leave out the sites on which the oracle is undecided; strict
precision counts those as wrong. Exit status: 0 passed, 1 below a minimum, 2 could not run.
"""

from __future__ import annotations

import argparse
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from fnmatch import fnmatch
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.corpus import copy_root
from bench.common.lsp_client import Client, RequestFailed, ServerGone, Site
from bench.navigation.lexer import LANGUAGES

TAGS = ("local", "name", "member")
MAX_FAILURES = 20


class Run:
    """Puts one gold set's questions to one server."""

    def __init__(self, gold: dict[str, Any], client: Client, started: float) -> None:
        self.gold, self.client, self.started = gold, client, started
        self.first_answer: float | None = None
        self.misses: list[str] = []
        self.failures = 0

    def warm_up(self, settle: float, limit: float) -> None:
        """Ask once straight away, then wait for the work that the server reports to end."""
        probe = next(row for row in self.gold["definitions"] if row["tag"] != "local")
        self._ask(lambda site: self.client.locate("definition", site), Site(*probe["at"]), [])
        self.client.wait_idle(settle, limit)

    def definitions(self) -> dict[str, Any]:
        marks: list[tuple[str, bool]] = []
        times: list[float] = []
        for row in self.gold["definitions"]:
            at = Site(*row["at"])
            found = self._ask(lambda site: self.client.locate("definition", site), at, times)
            right = bool(found) and [found[0].path, found[0].line] in row["accept"]
            marks.append((row["tag"], right))
            if not right:
                wanted = " or ".join(f"{path}:{line + 1}" for path, line in row["accept"])
                got = _show(found[:1]) or "nothing"
                self.misses.append(
                    f"def {row['tag']} {row['name']} at {_show([at])}: wanted {wanted}, got {got}"
                )
        by_tag = {tag: [right for t, right in marks if t == tag] for tag in TAGS}
        return {
            "accuracy": fmean(right for _, right in marks),
            "by_tag": {
                tag: {"accuracy": fmean(m), "count": len(m)} for tag, m in by_tag.items() if m
            },
            **_latency(times),
        }

    def references(self) -> dict[str, Any]:
        scores: list[dict[str, float]] = []
        times: list[float] = []
        for row in self.gold["references"]:
            at = Site(*row["at"])
            uses, optional, undecided = (
                _sites(row[key]) for key in ("uses", "optional", "undecided")
            )
            found = {
                s for s in self._ask(self.client.references, at, times) if self._judged(s)
            } - optional
            hits, judged = len(found & uses), found - undecided
            scores.append(
                {
                    "precision": hits / max(len(judged), 1),
                    "recall": hits / len(uses),
                    "f1": 2 * hits / (len(judged) + len(uses)),
                    "strict_precision": hits / max(len(found), 1),
                }
            )
            for label, sites in ("missing", uses - found), ("extra", judged - uses):
                if sites:
                    self.misses.append(
                        f"ref {row['kind']} {row['name']} at {_show([at])} ({len(uses)} uses):"
                        f" {len(sites)} {label}: {_show(sorted(sites)[:5])}"
                    )
        kinds = [row["kind"] for row in self.gold["references"]]
        by_kind = {
            k: fmean(s["f1"] for s, kind in zip(scores, kinds, strict=True) if kind == k)
            for k in sorted(set(kinds))
        }
        means = {key: fmean(score[key] for score in scores) for key in scores[0]}
        return {**means, "f1_by_kind": by_kind, **_latency(times)}

    def _ask(
        self, question: Callable[[Site], list[Site]], at: Site, times: list[float]
    ) -> list[Site]:
        self.client.open(at.path)
        self.client.wait_idle(0, self.client.timeout)
        start = time.monotonic()
        try:
            found = question(at)
        except RequestFailed as error:
            found = []
            self.failures += 1
            self.misses.append(f"error at {_show([at])}: {error}")
            if self.failures > MAX_FAILURES:
                raise RequestFailed(
                    f"over {MAX_FAILURES} requests failed; the last: {error}"
                ) from error
        times.append(time.monotonic() - start)
        if found and self.first_answer is None:
            self.first_answer = round(time.monotonic() - self.started, 3)
        return found

    def _judged(self, site: Site) -> bool:
        """Whether the site is in a file that the oracle covered."""
        suffixes = LANGUAGES[self.gold["language"]].suffixes
        covered = site.path.endswith(suffixes) and not Path(site.path).is_absolute()
        return covered and not any(fnmatch(site.path, glob) for glob in self.gold["exclude"])


def score(path: Path, command: list[str], timeout: float, settle: float) -> dict[str, Any]:
    """Score the server on one gold file, in a scratch copy of its corpus."""
    gold = json.loads(path.read_text())
    with tempfile.TemporaryDirectory() as scratch:
        root = copy_root(gold["corpus"], gold["root"], Path(scratch, "corpus"))
        started = time.monotonic()
        with Client(command, root, gold["language"], timeout) as client:
            run = Run(gold, client, started)
            run.warm_up(settle, limit=10 * timeout)
            results = {"definition": run.definitions(), "references": run.references()}
    return {
        "gold": str(path),
        **results,
        "first_answer_s": run.first_answer,
        "total_s": round(time.monotonic() - started, 1),
        "failed_requests": run.failures,
        "misses": run.misses,
    }


def report(result: dict[str, Any]) -> str:
    """One gold file's result as text."""
    defs, refs = result["definition"], result["references"]
    tags = ", ".join(
        f"{tag} {t['accuracy']:.3f} of {t['count']}" for tag, t in defs["by_tag"].items()
    )
    kinds = ", ".join(f"{kind} {f1:.3f}" for kind, f1 in refs["f1_by_kind"].items())
    first = "never" if result["first_answer_s"] is None else f"{result['first_answer_s']:.2f} s"
    lines = [
        f"definition  {defs['accuracy']:.3f} ({tags})",
        (
            f"references  F1 {refs['f1']:.3f} ({kinds}), precision {refs['precision']:.3f}"
            f" (strict {refs['strict_precision']:.3f}), recall {refs['recall']:.3f}"
        ),
        (
            f"latency     definition median {defs['median_ms']} ms, p95 {defs['p95_ms']} ms;"
            f" references median {refs['median_ms']} ms, p95 {refs['p95_ms']} ms"
        ),
        (
            f"run         first answer {first}, total {result['total_s']} s,"
            f" {result['failed_requests']} failed requests"
        ),
    ]
    return "\n  ".join([result["gold"], *lines, *result.get("misses", [])])


def _sites(by_path: dict[str, list[list[int]]]) -> set[Site]:
    return {Site(path, line, column) for path, spots in by_path.items() for line, column in spots}


def _show(sites: Iterable[Site]) -> str:
    """Sites as an editor shows them, counted from 1."""
    return " ".join(f"{s.path}:{s.line + 1}:{s.column + 1}" for s in sites)


def _latency(times: list[float]) -> dict[str, float]:
    ranked = sorted(times)
    shares = {"median_ms": 0.5, "p95_ms": 0.95}
    return {
        key: round(1000 * ranked[math.ceil(q * len(ranked)) - 1], 1) for key, q in shares.items()
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list every failure")
    parser.add_argument("--json", action="store_true", help="print a JSON list instead of text")
    parser.add_argument(
        "--min-def", type=float, default=0, help="least definition accuracy, for each file"
    )
    parser.add_argument(
        "--min-f1", type=float, default=0, help="least references F1, for each file"
    )
    parser.add_argument("--timeout", type=float, default=30, help="seconds allowed for one request")
    parser.add_argument(
        "--settle", type=float, default=0.5, help="seconds without progress that mean ready"
    )
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if not command:
        parser.error("give the server's command after --")
    results, status = [], 0
    for path in args.gold:
        try:
            result = score(path, command, args.timeout, args.settle)
        except (RequestFailed, ServerGone, KeyError, OSError, RuntimeError, ValueError) as error:
            print(f"{path}: {type(error).__name__}: {error}", file=sys.stderr)
            status = 2
            continue
        result["passed"] = (
            result["definition"]["accuracy"] >= args.min_def
            and result["references"]["f1"] >= args.min_f1
        )
        if not args.misses:
            del result["misses"]
        results.append(result)
        if not args.json:
            print(report(result), flush=True)
        if not result["passed"]:
            print(
                f"{path}: below --min-def {args.min_def:g} or --min-f1 {args.min_f1:g}",
                file=sys.stderr,
            )
            status = max(status, 1)
    if args.json:
        print(json.dumps(results, indent=2))
    return status


if __name__ == "__main__":
    sys.exit(main())
