"""Count the sites whose resolution depends on what was asked before.

    python -m bench.navigation.question_order FOLDER bench/navigation/libraries/*.json

Every use of a name in a folder, or in a gold set's corpus, is resolved in the order of the text,
backwards and shuffled, each time from an empty memo. A sample is also resolved with a new memo for
each site. A site differs if its declarations, their order or its doubts are not always the same.
Exit status: 0 if none differs, else 1.
"""

from __future__ import annotations

import argparse
import json
import math
import random
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from bench.common.corpus import copy_root
from lodemap_index.api.workspace import RECURSION_LIMIT, Query, Workspace
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.memo import Memo
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.values import Decl

Question = tuple[str, Site]


def answer(query: Query, memo: Memo, question: Question) -> object:
    path, site = question
    resolver = Resolver(query, memo)
    unit = resolver.unit(path, BY_DIALECT[query.snapshot.entries[path].dialect])
    resolved = resolver.site(unit, site)
    return _places(resolved.decls), _places(resolved.suspects), resolved.open


def _places(decls: Iterable[Decl]) -> tuple[tuple[str, int], ...]:
    return tuple([(decl.unit.path, decl.number) for decl in decls])


def differing(query: Query, asked: list[Question], args: argparse.Namespace) -> set[Question]:
    rng, memo = random.Random(args.seed), Memo()
    first = {question: answer(query, memo, question) for question in asked}
    found = set()
    for order in [asked[::-1], *(rng.sample(asked, len(asked)) for _ in range(args.shuffles))]:
        memo = Memo()
        found |= {each for each in order if answer(query, memo, each) != first[each]}
    alone = rng.sample(asked, min(args.alone, len(asked)))
    return found | {each for each in alone if answer(query, Memo(), each) != first[each]}


def measure(corpus: Path, args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        root = corpus.resolve()
        if corpus.is_file():
            gold = json.loads(corpus.read_text())
            root = copy_root(gold["corpus"], gold["root"], Path(scratch, "corpus"))
        with closing(Workspace(str(root), args.home or f"{scratch}/home")) as workspace:
            never = threading.Event()
            snapshot = workspace.complete(lambda _: True, lambda *_: None, never)
            query = Query(snapshot, workspace.fact_store, math.inf, never)
            asked = [
                (path, site)
                for path in snapshot.code
                for site in query.unit(path).facts.sites_between(0, sys.maxsize)
                if site.role != Role.DECLARE
            ]
            started = time.thread_time()
            found = differing(query, asked, args)
            spent = time.thread_time() - started
            print(f"{corpus}: {len(found)} of {len(asked)} sites differ ({spent:.1f} s of CPU)")
            for path, site in sorted(found) if args.list else ():
                data = (root / path).read_bytes()
                line = data.count(b"\n", 0, site.start) + 1
                print(f"  {path}:{line} {data[site.start : site.end].decode(errors='replace')}")
    return len(found)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Path, help="folders or gold sets")
    parser.add_argument("--shuffles", type=int, default=1, help="random orders to try")
    parser.add_argument("--alone", type=int, default=500, help="sites to ask with an empty memo")
    parser.add_argument("--seed", type=int, default=1, help="of the orders and the sample")
    parser.add_argument("--home", help="a folder that keeps parsed files between runs")
    parser.add_argument("--list", action="store_true", help="list the sites that differ")
    args = parser.parse_args()
    sys.setrecursionlimit(RECURSION_LIMIT)
    return 1 if sum(measure(corpus, args) for corpus in args.corpora) else 0


if __name__ == "__main__":
    sys.exit(main())
