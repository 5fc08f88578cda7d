"""Rename seeded symbols, and ask a type checker: `python -m bench.editing.renames`.

Needs `pyright`, `tsc` and `go` on PATH. A rename is clean if the checker finds no error on a line
that had none. Renames are checked in groups, which are split until each error has its cause.
Exit status 1 means that one was not clean, although lodemap listed no possible uses.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bench.common.mcp_client import Client
from bench.common.scratch import scratch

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


class Rename(NamedTuple):
    name: str
    edit: dict[str, str]
    is_sure: bool
    """Whether lodemap lists no possible uses."""


def picks(client: Client, seed: int, refused: list[str]) -> Iterator[Rename]:
    hits = client.data("search", query="*", mode="symbol", limit=10**9)["hits"]
    hits = sorted(
        (hit["path"], hit["line"], hit["column"], hit["name"])
        for hit in hits
        if hit["kind"] in CODE + DATA
    )
    random.Random(seed).shuffle(hits)
    for number, (path, line, column, name) in enumerate(hits):
        new = f"{name.split('.')[-1]}Renamed{number}"
        edit = {"target": f"{path}:{line}:{column}", "rename": new}
        answer = client.call("edit", edits=[edit], preview=True)
        if answer.refused:
            refused.append(f"{name}: {answer.text}")
        else:
            yield Rename(name, edit, not json.loads(answer.text)["edits"][0].get("possible"))


def unclean(
    client: Client, new_errors: Callable[[], Errors], group: list[Rename]
) -> Iterator[tuple[Rename, str]]:
    """The new names all differ, so one rename cannot hide another's error."""
    answer = client.call("edit", edits=[each.edit for each in group])
    problems = [answer.text]
    if not answer.refused:
        problems = [f"{at} {said}" for at, said in new_errors().items()]
        client.data("maintain", action="undo")
    if problems and len(group) == 1:
        yield group[0], problems[0][:250]
    elif problems:
        words = set(re.findall(r"\w+", " ".join(problems)))
        named = [each for each in group if words & {each.name.split(".")[-1], each.edit["rename"]}]
        rest, half = [each for each in group if each not in named], len(group) // 2
        parts = [*([each] for each in named), rest] if named else [group[:half], group[half:]]
        for part in filter(None, parts):
            yield from unclean(client, new_errors, part)


def measure(language: str, corpus: str, folder: str, count: int, seed: int) -> bool:
    check, refused, failed = LANGUAGES[language][2], list[str](), list[Rename]()
    with scratch(corpus, folder) as space, space.mcp("--format", "json") as client:
        space.index()
        known, renames = check(space.root), list(islice(picks(client, seed, refused), count))

        def new_errors() -> Errors:
            return {at: said for at, said in check(space.root).items() if at not in known}

        sure = [each for each in renames if each.is_sure]
        for group in filter(None, (sure, [each for each in renames if not each.is_sure])):
            for each, problem in unclean(client, new_errors, group):
                told = "WRONG" if each.is_sure else "with possible uses"
                print(f"  {each.edit['target']} {each.name}, {told}: {problem}", flush=True)
                failed.append(each)
    wrong = sum(each.is_sure for each in failed)
    print(
        *[f"  refused {each}\n" for each in refused],
        f"{language}, {corpus}: {len(renames) - len(failed)} of {len(renames)} clean;"
        f" {len(sure) - wrong} of the {len(sure)} with no possible uses;"
        f" {len(refused)} more refused; {len(known)} lines had errors before",
        sep="",
        flush=True,
    )
    return not wrong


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
