"""Does `impact` select a failing test for each mutation, and how much of the suite does it take?

python -m bench.test_selection.score [--seed 1] [--count 60] [--verdicts-only]

Each mutant meets the project's whole suite and pytest-testmon once; those verdicts are kept beside
the corpora. `lodemap` is then asked twice: with a coverage map of the unmutated code, and without.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench.common.corpus import cache_dir
from bench.common.scratch import Scratch, scratch
from bench.test_selection import mutants
from bench.test_selection.mutants import EVERYTHING, Mutant

PROJECTS = ("sdist:jinja2==3.1.6", "sdist:marshmallow==3.26.1")
_PACKAGES = (
    "pytest==9.2.0",
    "coverage==7.18.0",
    "pytest-testmon==2.4.2",
    "markupsafe==3.0.4",
    "trio==0.35.0",
    "simplejson==3.20.1",
    "tzdata==2025.2",
    "marshmallow==3.26.1",  # A test reads its metadata; PYTHONPATH puts the copy first.
)


@dataclass
class Score:
    shares: list[float] = field(default_factory=list)
    """Of the suite, for each mutant that the suite catches."""
    missed: list[str] = field(default_factory=list)

    def add(self, name: str, chosen: set[str], failing: set[str], suite: set[str]) -> None:
        self.shares.append(len(chosen) / len(suite))
        if not chosen & failing:
            self.missed.append(name)

    def __str__(self) -> str:
        total = len(self.shares)
        median, mean = statistics.median(self.shares), statistics.mean(self.shares)
        return f"caught {total - len(self.missed)} of {total}, median {median:.1%}, mean {mean:.1%}"


def environment() -> Path:
    folder = cache_dir() / "mutation" / "venv"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-q", *_PACKAGES], check=True)
        (folder / "ready").touch()
    return folder


@contextlib.contextmanager
def copy_of(spec: str) -> Iterator[Scratch]:
    with scratch(spec) as space:
        venv = environment()
        space.env.update(
            PATH=f"{venv / 'bin'}{os.pathsep}{space.env['PATH']}",
            VIRTUAL_ENV=str(venv),
            PYTHONPATH=str(space.root / "src"),
            PYTHONDONTWRITEBYTECODE="1",
            LODEMAP_EMBEDDINGS="off",
        )
        yield space


def verdicts(spec: str, seed: int, count: int) -> tuple[list[Mutant], dict]:
    file = cache_dir() / "mutation" / f"{spec.partition(':')[2]}.json"
    with copy_of(spec) as space:
        known = json.loads(file.read_text()) if file.exists() else {}
        chosen = mutants.sample(space.root, seed, count)
        if waiting := [mutant for mutant in chosen if mutant.name not in known]:
            known["suite"] = mutants.suite(space.root, space.env)
        for mutant in waiting:
            with mutant.applied(space.root):
                failing = mutants.failing(space.root, space.env)
                testmon = mutants.chosen_by_testmon(space.root, space.env) if failing else []
            known[mutant.name] = {"failing": failing, "testmon": testmon}
            file.write_text(json.dumps(known))
    return chosen, known


def expanded(ids: list[str], suite: set[str]) -> set[str]:
    """The suite's tests that some ids of tests, classes or files stand for."""
    starts = tuple(id + mark for id in ids if id not in suite for mark in ("::", "[", "/"))
    named = suite.intersection(ids) | {test for test in suite if test.startswith(starts)}
    return suite if EVERYTHING in ids else named


def ask(space: Scratch, *arguments: str) -> dict:
    done = space.run(*arguments, "--json")
    if done.returncode:
        raise RuntimeError(f"lodemap {arguments[0]}: {done.stderr.strip()}")
    return json.loads(done.stdout)


def commit_and_index(space: Scratch) -> None:
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for command in ["init", "-q"], ["add", "-A"], ["commit", "--allow-empty", "-qm", "corpus"]:
        subprocess.run(["git", *identity, *command], cwd=space.root, check=True)
    space.index()


def selections(spec: str, caught: list[Mutant], with_map: bool) -> Iterator[list[str]]:
    with copy_of(spec) as space:
        commit_and_index(space)
        if with_map:
            run = ask(space, "check", "test", "--coverage", "--wait", "900")
            if run["status"] != "passed":
                raise RuntimeError(f"the run that makes the map: {run}")
        for mutant in caught:
            with mutant.applied(space.root):
                answer = ask(space, "impact", "--limit", "100000")
            ids = [test["id"] for test in answer.get("tests", ())]
            yield [EVERYTHING] if answer.get("whole") else ids


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60, help="mutants for each project")
    parser.add_argument("--verdicts-only", action="store_true")
    options = parser.parse_args()
    totals = {way: Score() for way in ("map", "static graph", "pytest-testmon")}
    for spec in options.projects:
        chosen, known = verdicts(spec, options.seed, options.count)
        if options.verdicts_only:
            continue
        suite = set(known["suite"])
        caught = [mutant for mutant in chosen if known[mutant.name]["failing"]]
        print(f"{spec}: {len(suite)} tests catch {len(caught)} of {len(chosen)} mutants")
        for way, picks in {
            "map": selections(spec, caught, with_map=True),
            "static graph": selections(spec, caught, with_map=False),
            "pytest-testmon": (known[mutant.name]["testmon"] for mutant in caught),
        }.items():
            score = Score()
            for mutant, ids in zip(caught, picks, strict=True):
                failing = expanded(known[mutant.name]["failing"], suite)
                for each in score, totals[way]:
                    each.add(mutant.name, expanded(ids, suite), failing, suite)
            print(f"  {way}: {score}", *score.missed, sep="\n    missed ", flush=True)
    if not options.verdicts_only:
        print("all", *[f"  {way}: {score}" for way, score in totals.items()], sep="\n")


if __name__ == "__main__":
    main()
