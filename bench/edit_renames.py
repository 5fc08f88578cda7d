"""Rename seeded symbols one at a time, and ask a type checker: `python bench/edit_renames.py`.

Needs `pyright`, `tsc` and `go` on PATH. A rename is clean if the checker finds no error on a line
that had none. Exit status 1 means that one was not, although lodemap listed no possible uses.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from scratch import scratch

Errors = dict[str, str]
"""For a file and a line, the first message."""

CODE = ("class", "struct", "interface", "enum", "type", "namespace", "function", "method")
DATA = ("property", "field", "variable", "constant")


def output(root: Path, *command: str) -> str:
    env = os.environ | {"GOFLAGS": "-mod=mod", "GOPROXY": "off", "CGO_ENABLED": "0"}
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def pyright(root: Path) -> Errors:
    found = json.loads(output(root, "pyright", "--outputjson", "."))["generalDiagnostics"]
    return {
        f"{Path(each['file']).relative_to(root)}:{each['range']['start']['line'] + 1}": each[
            "message"
        ]
        for each in found
    }


def tsc(root: Path) -> Errors:
    files = sorted(str(path.relative_to(root)) for path in root.rglob("*.ts"))
    options = "--noEmit --strict --skipLibCheck --target esnext --moduleResolution bundler"
    said = output(root, "tsc", *options.split(), "--module", "esnext", *files)
    return {
        f"{m[1]}:{m[2]}": m[3] for m in re.finditer(r"(?m)^(.+)\((\d+),\d+\): error (.*)", said)
    }


def go(root: Path) -> Errors:
    """`vet` compiles the tests too; with one cheap analyser, little else is reported."""
    said = output(root, "go", "vet", "-atomic", "./...")
    return {m[1]: m[2] for m in re.finditer(r"(?m)(\S+\.go:\d+):\d+: (.*)", said)}


LANGUAGES: dict[str, tuple[str, str, Callable[[Path], Errors]]] = {
    "python": ("pypi:httpx==0.28.1", ".", pyright),
    "typescript": ("npm:rxjs@7.8.1", "src", tsc),
    "go": (
        "deb:golang-github-yuin-goldmark-dev=1.5.4-1",
        "usr/share/gocode/src/github.com/yuin/goldmark",
        go,
    ),
}


def measure(language: str, corpus: str, folder: str, count: int, seed: int) -> bool:
    check, tally = LANGUAGES[language][2], Counter[str]()
    with scratch(corpus, folder) as space, space.mcp("--format", "json") as client:
        space.index()
        known = check(space.root)
        hits = client.data("search", query="*", mode="symbol", limit=10**9)["hits"]
        hits = sorted(
            (hit["path"], hit["line"], hit["column"], hit["name"])
            for hit in hits
            if hit["kind"] in CODE + DATA
        )
        random.Random(seed).shuffle(hits)
        for path, line, column, name in hits:
            if tally["done"] == count:
                break
            edit = {"target": f"{path}:{line}:{column}", "rename": f"{name.split('.')[-1]}Renamed"}
            answer = client.call("edit", edits=[edit])
            if answer.refused:
                tally["refused"] += 1
                print(f"  refused {name}: {answer.text}")
                continue
            possible = json.loads(answer.text)["edits"][0].get("possible")
            new = {at: said for at, said in check(space.root).items() if at not in known}
            client.data("maintain", action="undo")
            tally.update(done=1, clean=not new, sure=not possible, wrong=bool(new and not possible))
            for at in list(new)[:1]:
                told = "with possible uses" if possible else "WRONG"
                print(f"  {edit['target']} {name}, {told}: {at} {new[at]:.200}", flush=True)
    print(
        f"{language}, {corpus}: {tally['clean']} of {tally['done']} clean;"
        f" {tally['sure'] - tally['wrong']} of the {tally['sure']} with no possible uses;"
        f" {tally['refused']} more refused",
        flush=True,
    )
    return not tally["wrong"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=LANGUAGES, action="append")
    parser.add_argument("--corpus", nargs=2, metavar=("SPEC", "FOLDER"))
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    results = [
        measure(name, *(given.corpus or LANGUAGES[name][:2]), given.count, given.seed)
        for name in given.language or LANGUAGES
    ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
