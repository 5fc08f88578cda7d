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
from collections.abc import Sequence

from bench.common.scratch import Scratch, scratch
from bench.editing.renames.draw import Rename, draw
from bench.editing.renames.judge import RenameJudge
from bench.editing.trial import options, report
from bench.editing.trial.checks import Check
from bench.editing.trial.sources import SUFFIXES, own_sources
from bench.editing.trial.working_copy import WorkingCopy, copy_project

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
        judge = RenameJudge(client, copy, checks)
        if not given.list:
            judge.take_baseline()
            judge.require_checks_read_the_copy(sources)
        space.index()
        renames = draw(client, space.root, sources, given.count, given.seed) if given.count else []
        report.print_draw(renames, "places")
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
    parser = options.parser_for(__doc__)
    add = parser.add_argument
    add("--corpus", nargs=2, metavar=("SPEC", "FOLDER"), help="in place of a --language's library")
    add("--count", type=options.count, default=50, help="the renames to make, besides refused ones")
    given = options.parse(parser)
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
    options.exit_with(main)
