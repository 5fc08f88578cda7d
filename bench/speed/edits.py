"""References to `QuerySet.filter` straight after each kind of edit, beside ripgrep."""

from __future__ import annotations

import ast
import json
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

from bench.common.scratch import Scratch
from bench.common.timing import Row, complete
from bench.speed import processes
from bench.speed.findings import Findings
from bench.speed.questions import RG

FILE = "django/db/models/query.py"
TARGET = f"{FILE}#QuerySet.filter"
ROUNDS = 5
Uses = Counter[tuple[str, int]]
"""How many there are on each line."""


class Edits:
    """Each method writes one edit, and keeps `uses` as they must then be."""

    def __init__(self, root: Path, random: Random, uses: Uses) -> None:
        self._root, self._random, self.uses = root, random, uses

    def comment(self) -> None:
        self._insert(FILE, 1, f"# Reviewed in change {self._number()}.")

    def notes(self) -> None:
        folders = [each.parent for each in self._root.glob("django/*/__init__.py")]
        free = [folder for folder in sorted(folders) if not (folder / "notes.txt").exists()]
        (self._random.choice(free) / "notes.txt").write_text(f"See change {self._number()}.\n")

    def fixture(self) -> None:
        file = self._random.choice(sorted(self._root.glob("tests/fixtures/fixtures/fixture?.json")))
        records = json.loads(file.read_bytes())
        file.write_text(json.dumps([*records, records[0] | {"pk": self._number()}], indent=4))

    def use_in_a_test(self) -> None:
        file = self._random.choice(sorted(self._root.glob("tests/*/tests.py")))
        path, end = file.relative_to(self._root).as_posix(), file.read_bytes().count(b"\n") + 1
        self._insert(path, end, "from django.db.models import QuerySet\nQuerySet().filter()")
        self.uses[path, end + 1] += 1

    def statement(self) -> None:
        tree = ast.parse((self._root / FILE).read_bytes())
        (owner,) = [n for n in tree.body if isinstance(n, ast.ClassDef) and n.name == "QuerySet"]
        method = self._random.choice([n for n in owner.body if isinstance(n, ast.FunctionDef)])
        last = method.body[-1]
        self._insert(FILE, last.lineno, f"{' ' * last.col_offset}change = str({self._number()})")

    def _insert(self, path: str, line: int, text: str) -> None:
        lines = (self._root / path).read_bytes().split(b"\n")
        lines.insert(line - 1, text.encode())
        added = text.count("\n") + 1
        self.uses = Counter(
            (file, at + added if file == path and at >= line else at)
            for file, at in self.uses.elements()
        )
        (self._root / path).write_bytes(b"\n".join(lines))

    def _number(self) -> int:
        return self._random.randrange(1000, 10**6)


KINDS = {
    "a comment in its file": (Edits.comment, 0.5),
    "a new `notes.txt`": (Edits.notes, 0.5),
    "a changed JSON fixture": (Edits.fixture, 0.5),
    "a new use in a test": (Edits.use_in_a_test, 1),
    "a new statement in its file": (Edits.statement, 1),
}


def every_use(space: Scratch) -> Uses:
    found = json.loads(space.run("references", TARGET, "--limit", "99999", "--json").stdout)
    if len(found["references"]) != found["total"] or found.get("not_searched"):
        raise RuntimeError(f"the uses of {TARGET} were not all listed")
    return Counter((use["path"], use["line"]) for use in found["references"])


def measure(space: Scratch, random: Random) -> Findings:
    space.index()
    ours: dict[str, list[float]] = {kind: [] for kind in KINDS}
    theirs = []
    with space.mcp() as agent:
        complete(agent, "references", target=TARGET)
        edits = Edits(space.root, random, every_use(space))
        for kind in [*KINDS] * ROUNDS:
            theirs.append(processes.undisturbed(space, "rg", "-nw", "filter", "."))
            KINDS[kind][0](edits)
            start = time.perf_counter()
            answer = complete(agent, "references", target=TARGET)
            ours[kind].append(time.perf_counter() - start)
            if (
                not answer.startswith(f"{edits.uses.total()} uses")
                or every_use(space) != edits.uses
            ):
                raise RuntimeError(f"the uses of {TARGET} are wrong after {kind}:\n{answer}")
    rows = [
        Row(
            f"References to `QuerySet.filter` after {kind}",
            median(ours[kind]),
            RG,
            median(theirs),
            target,
        )
        for kind, (_, target) in KINDS.items()
    ]
    slowest = max(KINDS, key=lambda kind: max(ours[kind]))
    note = (
        f"After each of {len(theirs)} edits, every use of `QuerySet.filter` was on the right line"
        f" ({edits.uses.total()} at the end). The slowest answer took"
        f" {rows[0].figure(max(ours[slowest]))}, after {slowest}."
    )
    return Findings(rows[:3], rows[3:], [note])
