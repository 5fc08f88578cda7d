"""Index a tree of over ten times Django's code, beside Django: `python -m bench.speed.scale`.

The tree is the core of Linux (C) and the class library of OpenJDK (Java). Languages cost
differently, so growth is judged against a tenth of the same files. The model is off
for that. `--only first` gives just the first questions about the tree, with default settings.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from statistics import median

from bench.common.corpus import fetch
from bench.common.scratch import Scratch, scratch
from bench.common.timing import (
    CORPUS,
    Row,
    cache_megabytes,
    complete,
    daemon_of,
    peak_megabytes,
    peer,
    seconds,
    start_afresh,
    table,
    wait_until_idle,
)

LINUX = "deb:linux-source-6.1=6.1.195-1"
JDK = "deb:openjdk-17-source=17.0.21.1+2-1~deb12u1"
LINUX_TOP = "linux-source-6.1"
LINUX_FOLDERS = "block", "fs", "include", "kernel", "lib", "mm", "net"
JDK_MODULES = "java.base/", "java.sql/", "java.xml/", "jdk.compiler/"
CODE = ".py", ".js", ".c", ".h", ".java"
SAMPLED = 100
MOST_MEGABYTES = 700
FIRST_QUESTIONS: list[tuple[str, str, dict[str, str]]] = [
    (
        "First references to `kfree`",
        "references",
        {"target": f"{LINUX_TOP}/mm/slab_common.c#kfree"},
    ),
    ("First references to `String`", "references", {"target": "java.lang.String"}),
    ("First `context`", "context", {"query": "how are dirty pages written back to the disk"}),
    ("First `outline` of the root", "outline", {}),
]

Figures = dict[tuple[str, str], float]
"""By what was measured, and its unit."""


def lay_out(root: Path) -> None:
    (linux,), (jdk,) = fetch(LINUX).glob("usr/src/*.tar.xz"), fetch(JDK).glob("**/lib/src.zip")
    folders = [f"{LINUX_TOP}/{name}" for name in LINUX_FOLDERS]
    subprocess.run(["tar", "-xf", linux, "-C", root, *folders], check=True)
    with zipfile.ZipFile(jdk) as archive:
        archive.extractall(
            root / "jdk", [n for n in archive.namelist() if n.startswith(JDK_MODULES)]
        )


def sample(space: Scratch, files: list[Path]) -> list[str]:
    """A function or a method of each of some files, drawn with a fixed seed."""
    rng, targets = random.Random(1), list[str]()
    with space.mcp("--format", "json") as client:
        for file in rng.sample(files, len(files)):
            path = file.relative_to(space.root).as_posix()
            found = client.call("search", query="*", mode="symbol", path=path, limit=500)
            hits = [] if found.refused else json.loads(found.text)["hits"]
            if hits := [hit for hit in hits if hit["kind"] in ("function", "method")]:
                targets.append(f"{path}#{rng.choice(hits)['name']}")
            if len(targets) == SAMPLED:
                break
    return targets


def measure(space: Scratch) -> Figures:
    space.env["LODEMAP_EMBEDDINGS"] = "off"
    files = sorted(p for p in space.root.rglob("*") if p.suffix in CODE and p.is_file())
    found = {("Code", "MB"): sum(file.stat().st_size for file in files) / 1e6}
    found["Empty cache to every file parsed", "s"] = seconds(space.index)
    wait_until_idle(daemon := daemon_of(space))
    found["Cache on disk", "MB"] = cache_megabytes(space)
    targets = sample(space, files)
    with space.mcp() as client:
        for turn in "First", "Warm":
            for tool in "definition", "references":
                times = [seconds(client.call, tool, target=target) for target in targets]
                found[f"{turn} {tool}, median of {SAMPLED}", "s"] = median(times)
        for target in targets:
            complete(client, "definition", target=target)
    found["Daemon's peak memory", "MB"] = peak_megabytes(daemon)
    return found


def while_indexing(space: Scratch) -> str:
    """What a search of every symbol says of itself, asked at once with an empty cache."""
    start_afresh(space)
    start = time.perf_counter()
    notice = re.search("^partial:.*", space.run("search", "String").stdout, re.MULTILINE)
    return f"after {time.perf_counter() - start:.0f} s, {notice[0] if notice else 'complete'}"


def thin_out(root: Path) -> None:
    """Leave every tenth file."""
    for number, file in enumerate(sorted(p for p in root.rglob("*") if not p.is_dir())):
        if number % 10:
            file.unlink()


def compared(large: Figures, name: str, small: Figures, is_alike: bool) -> list[Row]:
    growth, rows = round(large["Code", "MB"] / small["Code", "MB"], 1), []
    for (what, unit), figure in large.items():
        is_lookup = "median" in what
        target = (2 if what.startswith("Warm") else None) if is_lookup else growth
        if not (is_alike and is_lookup):
            is_judged = what != "Code" and (is_alike or is_lookup)
            rows.append(
                Row(what, figure, name, small[what, unit], target if is_judged else None, unit)
            )
    return rows


def first_questions(space: Scratch) -> list[Row]:
    """Straight after indexing. An answer that says it is partial has no target for its time."""
    space.index()
    rows = []
    with space.mcp() as client:
        for what, tool, arguments in FIRST_QUESTIONS:
            rg = median(peer(space, "rg", "-nw", "kfree", ".") for _ in range(3))
            start = time.perf_counter()
            answer = client.call(tool, **arguments)
            spent = time.perf_counter() - start
            if answer.refused or answer.text.startswith("ambiguous"):
                raise RuntimeError(f"{what}: {answer.text}")
            if re.search("^partial:", answer.text, re.MULTILINE):
                rows.append(Row(f"{what}, partial", spent, "`rg -nw`", rg))
            else:
                rows.append(Row(f"{what}, complete", spent, "`rg -nw`", rg, 2))
    peak = peak_megabytes(daemon_of(space))
    return [*rows, Row("Daemon's peak memory by then", peak, "the limit", MOST_MEGABYTES, 1, "MB")]


def measure_growth(space: Scratch) -> tuple[list[Row], str]:
    """It thins the tree out."""
    with scratch(CORPUS) as other:
        django = measure(other)
    large, early = measure(space), while_indexing(space)
    start_afresh(space)
    thin_out(space.root)
    tenth = measure(space)
    rows = compared(large, "a tenth", tenth, True) + compared(large, "Django", django, False)
    return rows, f"\n\nA search while indexing: {early}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("first", "growth"), help="run one part")
    parser.add_argument("--tree", type=Path, help="copy the tree from here, and fetch nothing")
    options = parser.parse_args()
    rows, remark = list[Row](), ""
    with scratch(options.tree and str(options.tree)) as space:
        if not options.tree:
            lay_out(space.root)
        if options.only != "growth":
            rows += first_questions(space)
            start_afresh(space)
        if options.only != "first":
            grown, remark = measure_growth(space)
            rows += grown
    print(table(rows) + remark)
    return int(any(row.is_missed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
