"""Score intent search by file-level NDCG@10.

python -m bench.search.score bench/search/queries/*.json --min 0.88
"""

from __future__ import annotations

import argparse
import json
import math
import sys
from pathlib import Path
from statistics import fmean

from bench.common.scratch import scratch

DEPTH = 10


def ndcg(files: list[str], relevant: set[str]) -> float:
    discounts = [1 / math.log2(rank + 2) for rank in range(DEPTH)]
    gain = sum(d for d, path in zip(discounts, files, strict=False) if path in relevant)
    return gain / sum(discounts[: len(relevant)])


def score(path: Path) -> list[float]:
    """One score per query in the file."""
    labelled = json.loads(path.read_text())
    scores = []
    with scratch(labelled["corpus"], labelled["root"]) as space:
        space.index("--embeddings")
        with space.mcp("--format", "json") as agent:
            for case in labelled["queries"]:
                answer = agent.data("search", query=case["query"], mode="intent", limit=30)
                files = dict.fromkeys(hit["path"] for hit in answer.get("hits", []))
                scores.append(ndcg(list(files), set(case["relevant"])))
    return scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--min", type=float, default=0, help="least mean score")
    args = parser.parse_args()
    every: list[float] = []
    for path in args.sets:
        scores = score(path)
        print(f"{path.stem}: {fmean(scores):.3f}", flush=True)
        every += scores
    print(f"NDCG@{DEPTH} {fmean(every):.3f} over {len(every)} queries")
    return int(fmean(every) < args.min)


if __name__ == "__main__":
    sys.exit(main())
