"""Score lodemap's routes against the table that each application's own framework holds.

    python -m bench.frameworks.score_routes bench/frameworks/routes/*.json --misses
    python -m bench.frameworks.score_routes bench/frameworks/routes/NAME.json --store TABLE.json

A set names a git repository and a commit, or a `corpus` of bench.common.corpus. Its table was
written by a program in tables/, from the loaded application; `made` says with which settings.
The sets in routes/ are for development. Those in held-out/ are for one score, once the rules are
written. lodemap is given the source alone: no dependency is installed for it.

The rules, which were fixed before any score was seen:

- A route is a method and a path, with each parameter's name and pattern blanked. A wildcard is a
  parameter. Equal routes count once. Where the table has no methods (Django), paths alone count.
- Automatic OPTIONS are not in a table. HEAD is dropped where the path has GET. A path that has
  every method has ANY, which equals only ANY.
- An entry with an optional part is found by any of its spellings, and each of them is right. The
  final slash is optional in Express, NestJS and chi, and significant elsewhere.
- What a library declares (Django's admin, /docs, static files, actuator, /error) is marked in the
  set. It is left out, as is whatever else lodemap lists at its path. A library's view counts if
  the application gives it a path, and so does what a REST framework router makes of the
  application's viewsets, less the twins with a format suffix.
- lodemap's routes in test files, or outside the set's `folder`, are left out.
- A handler agrees if the table's name for it is part of lodemap's qualified name. This is counted
  over the routes that were found and whose handler the table names.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.common.corpus import copy_root
from bench.common.scratch import Scratch, scratch
from bench.frameworks.comparison import Comparison, Hit, Row, compare

RouteSet = dict[str, Any]
PAGE = 200


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"git {arguments[0]} in {root}: {done.stderr.strip()}")
    return done.stdout.strip()


def lay_out(routes: RouteSet, root: Path) -> None:
    if "corpus" in routes:
        copy_root(routes["corpus"], routes["folder"], root / routes["folder"])
        git(root, "init", "-q")
        (root / ".git/corpus").write_text(routes["corpus"])
        return
    root.mkdir()
    git(root, "init", "-q")
    git(root, "fetch", "-q", "--depth=1", "--", routes["repository"], routes["commit"])
    git(root, "checkout", "-q", "FETCH_HEAD")


def holds(routes: RouteSet, root: Path) -> bool:
    """Whether a folder has the source that the table was made from."""
    if "corpus" in routes:
        stamp = root / ".git/corpus"
        return stamp.is_file() and stamp.read_text() == routes["corpus"]
    if not (root / ".git").exists():
        return False
    is_changed = git(root, "status", "--porcelain")
    return not is_changed and git(root, "rev-parse", "HEAD") == routes["commit"]


@contextmanager
def source(routes: RouteSet, kept: Path | None) -> Iterator[Path]:
    """The application's root: a temporary folder, or `kept`, which is laid out only once."""
    with tempfile.TemporaryDirectory() as top:
        fresh = Path(top, "app")
        root = kept or fresh
        if not root.exists():
            lay_out(routes, fresh)
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(fresh, kept)
        if not holds(routes, root):
            raise RuntimeError(f"{root} holds something else; remove it or name another folder")
        yield root.resolve()


def listed_routes(space: Scratch) -> list[Hit]:
    hits: list[Hit] = []
    cursor: list[str] = []
    while True:
        done = space.run("search", "*", "--kind", "route", "--json", "--limit", str(PAGE), *cursor)
        if not done.stdout or "hits" not in (answer := json.loads(done.stdout)):
            raise RuntimeError(f"lodemap search: {(done.stderr or done.stdout).strip()}")
        if answer.get("not_searched"):
            print(f"lodemap did not search {answer['not_searched']} files", file=sys.stderr)
        for hit in answer["hits"]:
            method, _, path = hit["name"].partition(" ")
            hits.append(Hit(method, path, hit["path"], hit["line"], hit.get("signature") or ""))
        if not answer.get("cursor"):
            return hits
        cursor = ["--cursor", answer["cursor"]]


def ratio(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def figures(result: Comparison) -> dict[str, Any]:
    routes, listed = result.found + len(result.missing), result.right + len(result.extra)
    named = result.handlers_right + len(result.wrong_handlers)
    return {
        "precision": ratio(result.right, listed),
        "recall": ratio(result.found, routes),
        "handlers": [ratio(result.handlers_right, named), named],
        "routes": routes,
        "listed": listed,
    }


def misses(result: Comparison) -> Iterator[str]:
    for row in result.missing:
        yield f"missing {row.method} {row.path} {row.handler}".rstrip()
    for hit in result.extra:
        yield f"extra {hit.method} {hit.path} at {hit.file}:{hit.line}"
    for row, hit in result.wrong_handlers:
        yield f"handler of {hit.method} {hit.path}: {row.handler}, got {hit.handler or 'none'}"


def score(path: Path, keep: Path | None) -> tuple[dict[str, Any], list[str]]:
    routes = json.loads(path.read_text())
    table = [Row(*row) for row in routes["table"]]
    with source(routes, keep and keep / path.stem) as root, scratch() as empty:
        space = replace(empty, root=root)
        try:
            space.index()
            listed = listed_routes(space)
        finally:
            space.run("daemon", "stop")
    result = compare(routes["framework"], table, listed, routes["folder"])
    left_out = Counter(row.left_out for row in table if row.left_out)
    summary = {"set": path.stem, "framework": routes["framework"], **figures(result)}
    return summary | {"left_out": {**left_out, "listed": result.left_out}}, list(misses(result))


def store(path: Path, dumped: Path) -> None:
    """Replace a set's table with what a program in tables/ wrote, one row to a line."""
    routes = json.loads(path.read_text())
    routes.pop("table", None)
    table = {Row(*row) for row in json.loads(dumped.read_text())}
    rows = [json.dumps(row) for row in sorted(table, key=lambda row: (row.path, row))]
    head = json.dumps(routes, indent=0, ensure_ascii=False).removesuffix("\n}")
    path.write_text(head + ',\n"table": [\n' + ",\n".join(rows) + "\n]}\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list every disagreement")
    parser.add_argument(
        "--keep", metavar="DIR", type=Path, help="lay each set out once, in DIR/NAME, and reuse it"
    )
    parser.add_argument("--store", metavar="TABLE", type=Path, help="put a new table in the set")
    args = parser.parse_args()
    if args.store:
        if len(args.sets) > 1:
            parser.error("--store takes one set")
        store(args.sets[0], args.store)
        return
    for path in args.sets:
        summary, wrong = score(path, args.keep)
        print(json.dumps(summary), *(wrong if args.misses else []), sep="\n  ", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, OSError) as error:
        sys.exit(str(error))
