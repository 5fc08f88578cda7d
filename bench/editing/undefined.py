"""Count the false `undefined` names in working code, and the deleted imports that are noticed.

    python -m bench.editing.undefined                   every gold corpus
    python -m bench.editing.undefined --half 1          every other one of each language; or 2
    python -m bench.editing.undefined SET.json FOLDER   gold sets, or projects of any languages

Every name that is reported in the code as it is counts as false; `--list` shows them. Then, in each
file, one import that its code uses is drawn and deleted. It is found if its name is reported. The
suggested import is right if it names the deleted one's module, or leads to the same declaration.
Exit status 1 means one false name in 50,000 lines or more.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from bench.common.corpus import copy_root
from bench.editing.used_imports import Deletion, deletions
from bench.navigation import GOLD_SETS
from bench.navigation.lexer import LANGUAGES
from lodemap_index.api.navigation import (
    supplying_import,
    undefined_names,
    unused_imports,
    why_unchecked,
)
from lodemap_index.api.workspace import RECURSION_LIMIT, Query, Workspace
from lodemap_index.navigation.file_names import imports_of

LINES_PER_FALSE_NAME = 50_000
SUFFIXES = {suffix: name for name, each in LANGUAGES.items() for suffix in each.suffixes}
SUFFIXES |= dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"), "typescript")
SUFFIXES[".php"] = "php"
COLUMNS = "lines", "false", "unused", "deleted", "found", "suggested", "right"


class Trial:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.seconds: list[float] = []

    def measure(self, corpus: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            root, only = corpus.resolve(), ""
            if corpus.is_file():
                gold = json.loads(corpus.read_text())
                root = copy_root(gold["corpus"], gold["root"], Path(scratch, "corpus"))
                only = gold["language"]
            with closing(Workspace(str(root), self.args.home or f"{scratch}/home")) as workspace:
                self._workspace, self._corpus = workspace, corpus.stem
                snapshot = workspace.complete(lambda _: True, lambda *_: None, threading.Event())
                query = Query(snapshot, workspace.fact_store, math.inf, threading.Event())
                for path in snapshot.code:
                    language = SUFFIXES.get(Path(path).suffix, "")
                    language = (
                        only if only in ("c", "cpp") and language in ("c", "cpp") else language
                    )
                    if language:
                        self._as_it_is(query, path, self.counts[language])
                        self._with_a_deletion(query, path, language)

    def _as_it_is(self, query: Query, path: str, counts: Counter[str]) -> None:
        source, started = query.source(path), time.thread_time()
        undefined, unused = undefined_names(query, path), unused_imports(query, path)
        self.seconds.append(time.thread_time() - started)
        counts["lines"] += source.data.count(b"\n")
        for kind, found in ("false", undefined), ("unused", unused):
            for name, start in {each.name: each.start for each in reversed(found)}.items():
                counts[kind] += 1
                self._note(kind, f"{path}:{source.line_of(start)} {name}")

    def _with_a_deletion(self, query: Query, path: str, language: str) -> None:
        options, counts = deletions(language, query.snapshot.text(path)), self.counts[language]
        if not options:
            return
        deletion = random.Random(f"{self.args.seed} {path}").choice(options)
        after = self._supposing(query, path, deletion.text)
        names = {each.name for each in undefined_names(after, path)}
        counts["deleted"] += 1
        if deletion.name not in names:
            why = why_unchecked(after, path)
            self._note("missed", f"{path}:{deletion.name or deletion.module} {why}")
            return
        counts["found"] += 1
        if not (statement := supplying_import(after, path, deletion.name)):
            self._note("no suggestion", f"{path} {deletion.name} of {deletion.module}")
            return
        counts["suggested"] += 1
        if self._is_right(query, path, deletion, statement):
            counts["right"] += 1
        else:
            self._note("wrong", f"{path} {statement} for {deletion.module}")

    def _is_right(self, query: Query, path: str, deletion: Deletion, statement: str) -> bool:
        module = re.escape(deletion.module.removeprefix("node:"))
        if re.search(
            rf"""(?:[ "']|node:){module}(?:[ "']|$|(?:\.|::|\\)?{deletion.name};)""", statement
        ):
            return True
        heading = re.search(r"(?m)^(?:package|namespace) .*\n", deletion.text)
        at = heading.end() if heading else 0
        text = f"{deletion.text[:at]}{statement}\n{deletion.text[at:]}"
        old, new = (
            _meaning(each, path, deletion.name)
            for each in (query, self._supposing(query, path, text))
        )
        return bool(old) and old == new

    def _supposing(self, query: Query, path: str, text: str) -> Query:
        snapshot = query.snapshot.with_buffers({path: text.encode()})
        return Query(snapshot, self._workspace.fact_store, math.inf, threading.Event())

    def _note(self, kind: str, text: str) -> None:
        if self.args.list:
            print(f"{kind}: {self._corpus} {text}", flush=True)

    def report(self) -> Counter[str]:
        total = sum(self.counts.values(), Counter[str]())
        print(f"{'':12}", *(f"{column:>10}" for column in COLUMNS))
        for language, counts in *sorted(self.counts.items()), ("all", total):
            share = f"{counts['found'] / counts['deleted']:.1%} found" if counts["deleted"] else ""
            print(f"{language:12}", *(f"{counts[column]:10,}" for column in COLUMNS), share)
        times = sorted(1000 * each for each in self.seconds) or [0]
        print(
            f"ms of CPU for a file: median {statistics.median(times):.1f},"
            f" 99th percentile {times[len(times) * 99 // 100]:.0f}, most {times[-1]:.0f}"
        )
        return total


def _meaning(query: Query, path: str, name: str) -> set[tuple[str, int]]:
    unit = query.unit(path)
    values = [unit.bindings[each.binding].value for each in imports_of(unit, name)]
    hits = [hit for value in values for hit in query.resolver.resolve(unit, value).hits]
    return {(hit.decl.unit.path, hit.decl.number) for hit in hits}


def gold_sets(half: int | None) -> list[Path]:
    by_language = defaultdict(list)
    for path in sorted(GOLD_SETS.glob("**/*.json"), key=lambda path: path.name):
        by_language[path.name.partition("-")[0]].append(path)
    chosen = slice(None) if half is None else slice(half - 1, None, 2)
    return [path for paths in by_language.values() for path in paths[chosen]]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="*", type=Path, help="gold sets or folders")
    parser.add_argument("--half", type=int, choices=(1, 2), help="of the gold corpora")
    parser.add_argument("--seed", type=int, default=1, help="of the imports that are deleted")
    parser.add_argument("--home", help="a folder that keeps parsed files between runs")
    parser.add_argument("--list", action="store_true", help="list each report and each miss")
    args = parser.parse_args()
    if missing := [str(corpus) for corpus in args.corpora if not corpus.exists()]:
        parser.error(f"not found: {', '.join(missing)}")
    sys.setrecursionlimit(RECURSION_LIMIT)
    trial = Trial(args)
    for corpus in args.corpora or gold_sets(args.half):
        trial.measure(corpus)
    total = trial.report()
    return int(total["false"] > 0 and total["false"] * LINES_PER_FALSE_NAME >= total["lines"])


if __name__ == "__main__":
    sys.exit(main())
