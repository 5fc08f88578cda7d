"""Score how well a bug report leads to the code that its fix changed.

    python -m bench.search.locate CASES.json [MORE.json] [--embeddings] [--only pytest] [--misses]

A file holds a list of cases. Each has an `id`, a `corpus` that corpus.py understands, a `report`,
and in `changed` the first and last line of each changed function, by path. A case with a `parent`
is asked at that commit of its corpus, which is then a git clone.

The whole report is the query of `search` by intent and of `context`, or its start if it is too
long. `file@k` and `function@k` are the shares of reports with every changed file, or function,
among the first k. `context` is the share whose default bundle gives every changed function's body.
Totals are printed for each project, for each file of cases, and for all.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.mcp_client import Client
from bench.common.scratch import scratch

Case = dict[str, Any]
Marks = dict[str, bool]


def git(root: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=root, stdout=subprocess.PIPE, check=True).stdout


def ask(agent: Client, tool: str, report: str, cut: int, **arguments: Any) -> Any:
    answer = agent.call(tool, query=report, **arguments)
    if answer.refused:
        return agent.data(tool, query=report[:cut], **arguments)
    return json.loads(answer.text)


def functions_of(case: Case) -> list[tuple[str, int, int]]:
    return [(path, first, last) for path, spans in case["changed"].items() for first, last in spans]


def search_marks(agent: Client, case: Case) -> Marks:
    hits = ask(agent, "search", case["report"], 2000, mode="intent", limit=100).get("hits", [])
    files = list(dict.fromkeys(hit["path"] for hit in hits))

    def named(k: int) -> bool:
        return all(
            any(hit["path"] == path and first <= hit["line"] <= last for hit in hits[:k])
            for path, first, last in functions_of(case)
        )

    return {
        "file@1": set(case["changed"]) <= set(files[:1]),
        "file@5": set(case["changed"]) <= set(files[:5]),
        "function@5": named(5),
        "function@10": named(10),
    }


def all_marks(agent: Client, case: Case) -> Marks:
    bodies = ask(agent, "context", case["report"], 8000).get("bodies", [])
    return search_marks(agent, case) | {
        "context": all(
            any(b["path"] == path and b["line"] <= last and first <= b["end_line"] for b in bodies)
            for path, first, last in functions_of(case)
        ),
    }


def marked(corpus: str, cases: list[Case], home: Path, args: argparse.Namespace) -> Iterator[Marks]:
    """The marks of the cases of one corpus, which are all asked in one working copy."""
    is_clone = "parent" in cases[0]
    marks = search_marks if args.no_context else all_marks
    with scratch(None if is_clone else corpus) as space:
        space.env["LODEMAP_HOME"] = str(home)
        if (
            is_clone
        ):  # It borrows the objects and has no branch, so nothing leads to a later commit.
            objects = git(
                Path(corpus), "rev-parse", "--path-format=absolute", "--git-path", "objects"
            )
            git(space.root, "init", "-q")
            (space.root / ".git/objects/info/alternates").write_bytes(objects)
        with space.mcp("--format", "json") as agent:
            for parent, alike in groupby(cases, lambda case: case.get("parent")):
                if parent:
                    git(space.root, "checkout", "-qf", "--detach", parent)
                # A process for each commit would take most of the time.
                if args.embeddings or parent == cases[0].get("parent"):
                    space.index(*(["--embeddings"] if args.embeddings else []))
                while "not_searched" in agent.data("search", query="read it", mode="intent"):
                    pass
                yield from (marks(agent, case) for case in alike)


def project_of(corpus: str) -> str:
    """Without its version."""
    return Path(corpus).name if os.path.isdir(corpus) else re.sub(r"[=@:]+v?\d.*", "", corpus)


def print_totals(name: str, every: list[Marks]) -> None:
    scores = {key: round(fmean(each[key] for each in every), 3) for key in every[0]}
    print(json.dumps({"of": name, "reports": len(every), **scores}), flush=True)


def score(groups: dict[str, list[Case]], args: argparse.Namespace) -> None:
    if not args.embeddings:
        os.environ["LODEMAP_EMBEDDINGS"] = "off"
    every: list[Marks] = []
    with tempfile.TemporaryDirectory() as temporary:  # One cache, since releases share many files.
        home = (args.home or Path(temporary)).resolve()
        for name, cases in groups.items():
            projects = defaultdict(list)
            for corpus in sorted({case["corpus"] for case in cases}):
                own = [case for case in cases if case["corpus"] == corpus]
                for case, got in zip(own, marked(corpus, own, home, args), strict=True):
                    projects[project_of(corpus)].append(got)
                    every.append(got)
                    if args.misses and not got["function@10"]:
                        print(case["id"], corpus, case["changed"], flush=True)
                print(f"asked {len(own)} of {corpus}", file=sys.stderr, flush=True)
            if len(projects) > 1:
                for project, its in projects.items():
                    print_totals(project, its)
            print_totals(name, every[-len(cases) :])
    if len(groups) > 1:
        print_totals("all", every)


def parser_of(description: str | None) -> argparse.ArgumentParser:
    """With the options that `score` reads."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--embeddings", action="store_true", help="wait for them; else words alone")
    parser.add_argument("--home", type=Path, metavar="FOLDER", help="keep the cache between runs")
    parser.add_argument("--no-context", action="store_true", help="leave out the slowest mark")
    parser.add_argument("--misses", action="store_true", help="print each miss of function@10")
    return parser


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--only", default="", help="corpora whose spec holds this text")
    args = parser.parse_args()
    groups = {}
    for path in args.cases:
        try:
            cases = [case for case in json.loads(path.read_bytes()) if args.only in case["corpus"]]
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{path} is not a list of cases: {error}")
        if cases:
            groups[str(path)] = cases
    if not groups:
        parser.error("there is no case to ask")
    score(groups, args)


if __name__ == "__main__":
    main()
