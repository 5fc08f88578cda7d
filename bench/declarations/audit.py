"""Check that lodemap finds the declarations that Universal Ctags does.

    python -m bench.declarations.audit deb:ruby-rack=2.2.6.4-1 \\
        Ruby class,module,method,singletonMethod

A tag is found if a symbol of its name starts within three lines of it. With `--list`, the tags come
from a file of `path<TAB>line<TAB>name` rows, for a language that ctags does not read.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from bench.common.scratch import scratch

Tag = tuple[str, int, str]


def by_ctags(root: Path, language: str, kinds: list[str]) -> list[Tag]:
    command = ["ctags", "-R", f"--languages={language}", "--output-format=json", "--fields=+nK"]
    command += ["--extras=-{anonymous}", f"--kinds-{language}=*"]
    rows = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout.splitlines()
    tags = [json.loads(row) for row in rows]
    return [(t["path"], t["line"], t["name"]) for t in tags if t.get("kind") in kinds]


def plain(name: str) -> str:
    """The last part of a name, without the punctuation on which tools differ."""
    return re.sub(r"\W", "", re.split(r"\.|::|\\", name)[-1]).lower()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", help="a spec that corpus.py understands")
    parser.add_argument("language", nargs="?", help="as ctags names it")
    parser.add_argument("kinds", nargs="?", help="ctags's long kind names, with commas")
    parser.add_argument("--root", default=".", help="the sub-folder to audit")
    parser.add_argument("--list", type=Path, help="tags to use in place of ctags's")
    parser.add_argument("--misses", action="store_true", help="print each tag that is not found")
    args = parser.parse_args()
    with scratch(args.corpus, args.root) as space:
        if args.list:
            rows = [row.split("\t") for row in args.list.read_text().splitlines()]
            tags = [(path, int(line), name) for path, line, name in rows]
        else:
            tags = by_ctags(space.root, args.language, args.kinds.split(","))
        space.index()
        hits = json.loads(
            space.run("search", "*", "--mode", "symbol", "--limit", "9999999", "--json").stdout
        )["hits"]
        status = json.loads(space.run("status", "--json").stdout)
    lines = defaultdict(list)
    for hit in hits:
        lines[hit["path"], plain(hit.get("name", ""))].append(hit["line"])
    missed = [
        (path, line, name)
        for path, line, name in tags
        if not any(abs(line - ours) <= 3 for ours in lines[path, plain(name)])
    ]
    for path, line, name in missed if args.misses else ():
        print(f"{path}:{line} {name}")
    share, broken = 1 - len(missed) / len(tags), status.get("problems_total", 0)
    print(f"{args.corpus}: {share:.1%} of {len(tags)} declarations; {broken} files parsed in part")


if __name__ == "__main__":
    main()
