"""Mutate a web application: does `impact`, with no coverage map, list a failing test, and early?

python -m bench.test_selection.applications FOLDER --venv DIR --sources app [--seed 1] [--count 60]

FOLDER is a checkout whose suite passes under `python -m pytest`, in the caller's environment, with
pytest-cov installed in DIR. Mutants are drawn from the sources, less tests and migrations. To save
time, a mutant meets only the tests that ran its statement; if that ran outside any test's own body,
it meets the whole suite. The verdicts are kept beside the corpora. lodemap never sees the coverage.

"The first ten" are ten single tests: a file or a class that is listed counts for all that it holds.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import re
import sqlite3
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bench.common.corpus import cache_dir
from bench.common.scratch import Scratch, scratch
from bench.test_selection import mutants
from bench.test_selection.mutants import EVERYTHING, Mutant
from bench.test_selection.score import ask, commit_and_index, expanded

_NOT_PRODUCT = re.compile(r"(^|/)(tests?|migrations|alembic)/|(^|/)(test_\w*|tests|conftest)\.py$")
_FIRST = 10


@contextmanager
def copy_of(options: argparse.Namespace) -> Iterator[Scratch]:
    with scratch(str(options.folder)) as space:
        space.env.update(
            PATH=f"{options.venv / 'bin'}{os.pathsep}{space.env['PATH']}",
            VIRTUAL_ENV=str(options.venv),
            PYTHONPATH=os.pathsep.join([str(space.root), space.env.get("PYTHONPATH", "")]),
            PYTHONDONTWRITEBYTECODE="1",
            WITNESS_SECONDS="120",
        )
        yield space


def measure(space: Scratch, sources: str) -> tuple[list[str], dict[str, dict[str, list[str]]]]:
    """The suite, and for each file and line the tests that ran it, with their phases."""
    with tempfile.TemporaryDirectory() as top:
        data = Path(top, "coverage")
        env = space.env | {"COVERAGE_FILE": str(data), "COVERAGE_CORE": "ctrace"}
        flags = f"--cov={sources}", "--cov-context=test", "--cov-report=", "--cov-branch"
        code, seen = mutants.run_pytest(space.root, env, *flags)
        if code:
            raise RuntimeError(f"the suite fails before any mutation: {seen['failed'][:5]}")
        ran: dict[str, dict[str, list[str]]] = {}
        with closing(sqlite3.connect(data)) as db:
            for path, line, context in db.execute(
                "select distinct path, tono, context from arc"
                " join file on file.id = file_id join context on context.id = context_id"
            ):
                file = os.path.relpath(space.root / path, space.root)
                ran.setdefault(file, {}).setdefault(str(line), []).append(context)
    return seen["collected"], ran


def failing(space: Scratch, mutant: Mutant, ran: dict[str, list[str]]) -> list[str]:
    tree = ast.parse((space.root / mutant.path).read_bytes())
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and _first_line(node) <= mutant.line <= node.end_lineno
    ]
    contexts = {
        c for n in range(_first_line(around[-1]), mutant.line + 1) for c in ran.get(str(n), ())
    }
    if not contexts:
        return []
    with tempfile.TemporaryDirectory() as top, mutant.applied(space.root):
        env = dict(space.env)
        if all(context.endswith("|run") for context in contexts):
            env["WITNESS_ONLY"] = f"{top}/only.json"
            Path(env["WITNESS_ONLY"]).write_text(json.dumps([c[:-4] for c in contexts]))
        return mutants.failing(space.root, env)


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def verdicts(options: argparse.Namespace) -> tuple[list[Mutant], dict]:
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=options.folder, text=True)
    file = cache_dir() / "mutation" / f"{options.folder.name}-{head[:12]}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    known = json.loads(file.read_text()) if file.exists() else {}
    with copy_of(options) as space:
        root = space.root
        files = (root / options.sources).rglob("*.py")
        files = [f for f in files if not _NOT_PRODUCT.search(f.relative_to(root).as_posix())]
        chosen = mutants.sample(root, options.seed, options.count, files)
        if "suite" not in known:
            known["suite"], known["ran"] = measure(space, options.sources)
        for mutant in [each for each in chosen if each.name not in known]:
            known[mutant.name] = failing(space, mutant, known["ran"].get(mutant.path, {}))
            file.write_text(json.dumps(known))
    return chosen, known


def in_order(answer: dict, suite: list[str]) -> list[str]:
    """The single tests that an answer lists, the nearest first."""
    every, place = set(suite), {test: n for n, test in enumerate(suite)}
    listed = (expanded([test["id"]], every) for test in answer.get("tests", ()))
    return list(dict.fromkeys(test for tests in listed for test in sorted(tests, key=place.get)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--venv", type=Path, required=True)
    parser.add_argument("--sources", required=True, help="the folder to mutate, from the root")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--verdicts-only", action="store_true")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    chosen, known = verdicts(options)
    suite, caught = known["suite"], [mutant for mutant in chosen if known[mutant.name]]
    print(f"{options.folder.name}: {len(suite)} tests catch {len(caught)} of {len(chosen)} mutants")
    if options.verdicts_only:
        return
    selected, early, shares = 0, 0, []
    with copy_of(options) as space:
        commit_and_index(space)
        for mutant in caught:
            with mutant.applied(space.root):
                answer = ask(space, "impact", "--limit", "100000")
            failed, listed = expanded(known[mutant.name], set(suite)), in_order(answer, suite)
            picked = set(suite if answer.get("whole") else listed)
            rank = next((n for n, test in enumerate(listed, 1) if test in failed), None)
            if EVERYTHING in known[mutant.name] and picked:
                rank = 1  # The suite cannot start, so whichever test is run shows it.
            selected += bool(picked & failed)
            early += rank is not None and rank <= _FIRST
            shares.append(len(picked) / len(suite))
            if options.misses and (rank is None or rank > _FIRST):
                print(f"  {mutant.name[:90]}: rank {rank} of {len(listed)}; fails {min(failed)}")
    print(
        f"  selected {selected} of {len(caught)}; among the first ten {early};"
        f" median share of the suite {statistics.median(shares):.0%}"
    )


if __name__ == "__main__":
    main()
