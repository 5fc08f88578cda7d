"""Make seeded renames in a copy of a project, and ask its own compiler and tests.

    python -m bench.editing.renames --project ~/shop --check 'tsc --noEmit' --check 'npm test'
    python -m bench.editing.renames --project ~/shop --list

Without `--project` it takes three pinned libraries, and needs `pyright`, `tsc` and `go` on PATH.

A rename lists no doubt if its answer has no possible use, no remark and no warning of its own. It
breaks something if a check that passed now fails, or passes fewer tests. `draw.py` says how renames
are drawn. Exit status 1 means that one with no doubt broke something, and 2 that the run failed.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from bench.common.scratch import Scratch, scratch
from bench.editing.renames import report
from bench.editing.renames.checks import Check
from bench.editing.renames.draw import Rename, draw
from bench.editing.renames.judge import Judge
from bench.editing.renames.sources import SUFFIXES, own_sources
from bench.editing.renames.working_copy import WorkingCopy, copy_project

LIBRARIES = {
    "python": ("pypi:httpx==0.28.1", ".", "pyright ."),
    "typescript": (
        "npm:rxjs@7.8.1",
        "src",
        "tsc --noEmit --strict --skipLibCheck --target esnext --module esnext"
        " --moduleResolution bundler $(find . -name '*.ts' | sort)",
    ),
    # `vet` compiles the tests too; with one cheap analyser, little else is reported.
    "go": (
        "deb:golang-github-yuin-goldmark-dev=1.5.4-1",
        "usr/share/gocode/src/github.com/yuin/goldmark",
        "GOFLAGS=-mod=mod GOPROXY=off CGO_ENABLED=0 go vet -atomic ./...",
    ),
}


def measure(
    space: Scratch, languages: Sequence[str], checks: Sequence[Check], given: argparse.Namespace
) -> list[Rename]:
    space.env["LODEMAP_EMBEDDINGS"] = "off"
    copy = WorkingCopy(space.root)
    if not (sources := own_sources(space.root, copy.originals, languages, given.exclude)):
        raise RuntimeError(f"there is no source in {', '.join(languages)} to draw from")
    print(f"drawing from {len(sources)} files, with seed {given.seed}", flush=True)
    with space.mcp("--format", "json") as client:
        judge = Judge(client, copy, checks)
        if not given.list:
            judge.take_baseline()
            judge.require_checks_read_the_copy(sources)
        space.index()
        renames = draw(client, space.root, sources, given.count, given.seed) if given.count else []
        report.print_draw(renames)
        if given.list:
            return renames
        sure = [each for each in renames if each.is_sure]
        if given.sabotage:
            judge.sabotaged = max(sure, key=lambda each: each.places, default=None)
            print(f"sabotaging {judge.sabotaged}", flush=True)
        doubted = [each for each in renames if each.doubts and given.doubted]
        for group in filter(None, (sure, doubted)):
            judge.judge(group)
    return renames


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--project", type=Path, metavar="FOLDER", help="with its dependencies installed")
    add("--corpus", nargs=2, metavar=("SPEC", "FOLDER"), help="in place of a --language's library")
    add(
        "--check",
        action="append",
        type=Check,
        dest="checks",
        metavar="COMMAND",
        help="a shell command that has to pass; give the quickest first",
    )
    add(
        "--checker",
        action="append",
        type=lambda command: Check(command, must_pass=False),
        dest="checks",
        metavar="COMMAND",
        help="one that reports errors already; only those on other lines count",
    )
    add("--language", choices=SUFFIXES, action="append", help="draw only from these")
    add("--exclude", action="append", default=[], metavar="GLOB", help="draw nothing from these")
    add("--count", type=int, default=50, help="the renames to make, besides any that are refused")
    add("--seed", type=int, default=1)
    add("--list", action="store_true", help="only list the draw and its doubts; run no check")
    add("--doubted", action="store_true", help="check the renames that list a doubt too")
    add("--sabotage", action="store_true", help="spoil one rename, to see that it is caught")
    add("--json", type=Path, metavar="FILE", help="save the results, for `report.py` to add up")
    given = parser.parse_args()
    if given.count < 0:
        parser.error("--count cannot be negative")
    if given.project and not given.project.is_dir():
        parser.error(f"{given.project} is not a folder")
    if given.project and not (given.checks or given.list):
        parser.error("--project needs a --check, or --list")
    if not given.project and (missing := set(given.language or ()) - set(LIBRARIES)):
        parser.error(f"no library is pinned for {', '.join(missing)}; give a --project")
    return given


def main() -> int:
    given, results = arguments(), dict[str, list[Rename]]()
    if given.project:
        project = given.project.resolve()
        with scratch() as space:
            copy_project(project, space.root)
            languages = given.language or list(SUFFIXES)
            results[project.name] = measure(space, languages, given.checks or [], given)
    else:
        for language in given.language or LIBRARIES:
            corpus, folder, checker = LIBRARIES[language]
            corpus, folder = given.corpus or (corpus, folder)
            checks = given.checks or [Check(checker, must_pass=False)]
            with scratch(corpus, folder) as space:
                results[corpus] = measure(space, [language], checks, given)
    if given.json:
        report.save(results, given.json)
    report.print_summary(results)
    if given.list:
        print("no check was run")
    return int(any(map(report.silent_breaks, results.values())))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RuntimeError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
