"""Time the lens on Django against a cold index, and compare the wikis of two empty homes."""

from __future__ import annotations

import json
import shutil
import sys
import time

from bench.common.scratch import Scratch, scratch
from bench.common.timing import CORPUS


def timed(space: Scratch, *arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    if (done := space.run(*arguments)).returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - start, done.stdout


def forget(space: Scratch) -> None:
    space.run("daemon", "stop")
    shutil.rmtree(space.env["LODEMAP_HOME"], ignore_errors=True)


def main() -> int:
    with scratch(CORPUS) as space:
        space.env["LODEMAP_EMBEDDINGS"] = "off"
        index = timed(space, "index")[0]
        wikis, folder = [], space.root / ".lodemap/wiki"
        for seed in "1", "2":
            forget(space)
            shutil.rmtree(folder, ignore_errors=True)
            space.env["PYTHONHASHSEED"] = seed
            (cold, text), (again, second) = (timed(space, "lens", "--json") for _ in range(2))
            timed(space, "wiki")
            wikis.append({path.name: path.read_bytes() for path in folder.iterdir()})
    print("; ".join(community["name"] for community in json.loads(text)["communities"]))
    print(f"cold index {index:.1f} s; lens from an empty cache {cold:.1f} s ({cold / index:.2f}x)")
    print(f"second lens {again:.2f} s, cached: {json.loads(second)['cached']}")
    print(f"{len(wikis[0])} wiki pages, byte-identical: {wikis[0] == wikis[1]}")
    return int(cold > 2 * index or wikis[0] != wikis[1])


if __name__ == "__main__":
    sys.exit(main())
