"""Take an import out of a file, add it back, and see whether the file is as it was.

python -m bench.editing.imports FOLDER ... [--files 100] [--seed 1] [--misses]

One imported name is drawn from each file. Its whole statement is given back, so the other names
must not be doubled. Nothing is written to the folders. Run it with lodemap's own Python.

A file is *sound* if it parses after each step, ends with the imports that it had, and still passes
gofmt, rustfmt or Ruff's order of imports if it did before. Those that are not on PATH are skipped.
Exit status 1 means that a file was not sound, or was refused.
"""

from __future__ import annotations

import argparse
import contextlib
import difflib
import math
import random
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from pathlib import Path

from lodemap_base.errors import Refusal
from lodemap_index.api.workspace import Query, Workspace
from lodemap_index.db.snapshot import Snapshot
from lodemap_index.refactor.imports import add_imports, remove_imports, statements_in
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.revision import Revision

FORMATTERS = {
    ".go": "gofmt",
    ".rs": "rustfmt --edition 2021",
    ".py": "ruff check --no-cache --select I --fix-only --stdin-filename {} -",
}
OUTCOMES = ("identical", "sound", "unsound", "refused")


def is_formatted(root: str, path: Path, text: bytes) -> bool:
    command = [word.format(path) for word in FORMATTERS.get(path.suffix, "").split()]
    if not command or not shutil.which(command[0]):
        return True
    done = subprocess.run(command, input=text, capture_output=True, cwd=root, check=False)
    return done.stdout == text


def imported(overlay: Overlay, path: str) -> set[tuple[str, ...]]:
    """Rust's `a::b::{self}` is `a::b`."""
    return {
        (*s.module.split("::"), *({n.name} - {"self"}), n.local)
        for s in statements_in(overlay, path)
        for n in s.names
    }


def trial(overlay: Overlay, path: str, draw: random.Random) -> tuple[str, str] | None:
    """The outcome and what shows it; None for a file with nothing to draw."""
    if overlay.problem(path):
        return None
    names = [(s, n) for s in statements_in(overlay, path) if s.is_top_level for n in s.names]
    if not names:
        return None
    statement, name = draw.choice(names)
    revision = Revision(overlay)
    before = revision.text(path)
    remove_imports(revision, [path], lambda _, __, each: each == name)
    problem = revision.overlay.problem(path)
    try:
        add_imports(revision, {path: [before[statement.start : statement.end].decode()]})
    except Refusal as refusal:
        return "refused", str(refusal)
    if (after := revision.text(path)) == before and not problem:
        return "identical", ""
    root, file = overlay.query.snapshot.root, Path(path)
    is_sound = (
        not (problem or revision.overlay.problem(path))
        and imported(revision.overlay, path) == imported(overlay, path)
        and (is_formatted(root, file, after) or not is_formatted(root, file, before))
    )
    old, new = (text.decode().splitlines(keepends=True) for text in (before, after))
    return "sound" if is_sound else "unsound", "".join([*difflib.unified_diff(old, new, n=2)][2:])


def measure(folder: Path, options: argparse.Namespace) -> Counter[str]:
    counts, draw = Counter[str](), random.Random(options.seed)
    with (
        tempfile.TemporaryDirectory() as home,
        contextlib.closing(Workspace(str(folder.resolve()), home)) as workspace,
    ):

        def query_of(snapshot: Snapshot) -> Query:
            return Query(snapshot, workspace.fact_store, math.inf, threading.Event())

        snapshot = workspace.current(math.inf)
        for path in draw.sample(snapshot.code, len(snapshot.code)):
            if counts.total() == options.files:
                break
            if outcome := trial(Overlay(query_of(snapshot), query_of), path, draw):
                counts[outcome[0]] += 1
                if outcome[1] and (options.misses or outcome[0] != "sound"):
                    print(f"== {outcome[0]}: {path}\n{outcome[1]}")
    return counts


def report(title: str, counts: Counter[str]) -> None:
    print(f"{title}: {counts.total()} files,", ", ".join(f"{counts[o]} {o}" for o in OUTCOMES))
    sys.stdout.flush()


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true")
    options, total = parser.parse_args(), Counter[str]()
    for folder in options.folders:
        report(folder.name, counts := measure(folder, options))
        total += counts
    report("in all", total)
    return int(bool(total["unsound"] or total["refused"]))


if __name__ == "__main__":
    sys.exit(main())
