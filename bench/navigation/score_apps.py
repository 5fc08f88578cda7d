"""Score navigation on applications whose dependencies are installed, as their authors have them.

    python -m bench.navigation.score_apps bench/navigation/apps/*.json --misses -- lodemap lsp
    python -m bench.navigation.score_apps --make pypi:NAME==V --language python \\
        --oracle "pyright 1.1.414" --install NAME==V bench/navigation/apps/NAME.json \\
        -- python bench/navigation/oracles/oracle.py python --installed

Every name in the code can be drawn, so a site may be tagged `library` or `standard` as well.
It is right when the first location is on the same word in the same module as the oracle's;
a stub and its source are one module. Fields are drawn for references too.

Go, Rust and Java applications (`go:`, `crate:` and `maven:` corpora) pin their own dependencies,
so they take no `--install`. They need the toolchain, with rust-src or the JDK's src.zip.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from bench.common.lsp_client import Client, Site
from bench.navigation import make_gold
from bench.navigation.app_sampler import Sampler
from bench.navigation.environments import IGNORED, LAYOUTS, application, python_pins
from bench.navigation.library_sites import is_right
from bench.navigation.score_libraries import Run


def make(args: argparse.Namespace, command: list[str]) -> None:
    path, language = args.gold[0], args.language
    packages = python_pins(args.make, args.install) if language == "python" else args.install
    exclude = [f"{IGNORED[language]}/*", *args.exclude] if language in IGNORED else args.exclude
    gold = {"corpus": args.make, "root": args.root, "language": language}
    gold |= {"oracle": args.oracle, "install": packages, "before": args.before, "exclude": exclude}
    with (
        application(gold, args.keep and args.keep / path.stem) as root,
        Client(command, root, language, 600) as client,
    ):
        sampler = Sampler(client, exclude, seed=1)
        gold |= {"definitions": sampler.definitions(), "references": sampler.references()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(make_gold._dump(gold))
    print(path, dict(Counter(row["tag"] for row in gold["definitions"])))


def score(path: Path, command: list[str], keep: Path | None, settle: float) -> dict[str, Any]:
    gold = json.loads(path.read_text())
    marks: list[tuple[str, bool]] = []
    with (
        application(gold, keep and keep / path.stem) as root,
        Client(command, root, gold["language"], 120) as client,
    ):
        run = Run(gold, client, time.monotonic())
        run.warm_up(settle, limit=600)
        for row in gold["definitions"]:
            at = Site(*row["at"])
            found = run._ask(lambda site: client.locate("definition", site), at, [])[:1]
            right = is_right(root, row, found)
            marks.append((row["tag"], right))
            if not right:
                where = f"{at.path}:{at.line + 1}:{at.column + 1}"
                run.misses.append(f"def {row['name']} at {where}: {row['accept']}, got {found}")
        references = run.references()
    tags = sorted({tag for tag, _ in marks})
    return {
        "gold": path.stem,
        "definition": fmean(right for _, right in marks),
        "by_tag": {t: [round(fmean(m), 3), len(m)] for t in tags if (m := _of(marks, t))},
        "f1": references["f1"],
        "f1_by_kind": {kind: round(f1, 3) for kind, f1 in references["f1_by_kind"].items()},
        "misses": run.misses,
    }


def _of(marks: list[tuple[str, bool]], tag: str) -> list[bool]:
    return [right for each, right in marks if each == tag]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list every failure")
    parser.add_argument(
        "--keep", metavar="DIR", type=Path, help="lay each set out once, in DIR/NAME, and reuse it"
    )
    parser.add_argument(
        "--settle", type=float, default=0.5, help="seconds without progress that mean ready"
    )
    parser.add_argument("--make", metavar="CORPUS", help="write the gold file from this corpus")
    parser.add_argument("--root", default=".", help="the folder of the corpus that is the code")
    parser.add_argument("--language", choices=LAYOUTS)
    parser.add_argument("--oracle", help="the oracle's name and version")
    parser.add_argument("--install", action="append", default=[], help="a dependency")
    parser.add_argument("--before", default="", help="the date for npm's ranges")
    parser.add_argument("--exclude", action="append", default=[])
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    if not command:
        parser.error("give the server's command after --")
    os.environ.pop("VIRTUAL_ENV", None)  # It would name another environment.
    if args.make:
        make(args, command)
        return
    for path in args.gold:
        result = score(path, command, args.keep, args.settle)
        misses = result.pop("misses")
        print(json.dumps(result), *(misses if args.misses else []), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
