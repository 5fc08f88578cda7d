"""Replace each symbol with what `read` gives for it, and compare the files' bytes.

python bench/edit_identity.py                      Django's django/, and every gold corpus
python bench/edit_identity.py CORPUS[:FOLDER] ...  such as pypi:flask==3.1.0:flask

Exit status 1 means that a file changed or an edit was refused.
"""

from __future__ import annotations

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcp_client import Client
from scratch import scratch

DJANGO = ("sdist:django==5.2", "django")
BATCH = 100
ALL = 10**9
LISTED = ("field", "variable", "constant")


def gold() -> list[tuple[str, str]]:
    sets = [json.loads(path.read_text()) for path in Path(__file__).parent.glob("nav/**/*.json")]
    return sorted({(each["corpus"], each["root"]) for each in sets})


def contents(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def place_of(hit: dict[str, Any], on_its_line: list[dict[str, Any]]) -> str:
    """Names that share a declaration are read whole, as it may start above their line."""
    is_one = all(h["kind"] in LISTED and h["end_line"] == hit["end_line"] for h in on_its_line)
    place = f"{hit['path']}:{hit['line']}"
    if hit["kind"] == "rule":
        return f"{place}:{hit['column']}"
    return place if is_one or len(on_its_line) == 1 else f"{place}-{hit['end_line']}"


def edits_of(client: Client, path: str, hits: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """A line that declares several symbols is read as a range, and each is aimed at by column."""
    declared = defaultdict(list)
    for hit in hits:
        declared[hit["line"]].append(hit)
    for start in range(0, len(hits), BATCH):
        some = hits[start : start + BATCH]
        targets = [place_of(hit, declared[hit["line"]]) for hit in some]
        passages = client.data("read", targets=targets, max_chars=ALL)["passages"]
        read = {passage["target"]: passage for passage in passages}
        for hit, target in zip(some, targets, strict=True):
            yield {
                "edit": {
                    "target": f"{path}:{hit['line']}:{hit['column']}",
                    "body": read[target]["text"],
                },
                "lines": (read[target]["line"], read[target]["end_line"]),
            }


def apart(edits: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Groups of edits that do not overlap, so that each group can be one call."""
    groups: list[list[dict[str, Any]]] = []
    for edit in sorted(edits, key=lambda edit: edit["lines"]):
        free = (g for g in groups if g[-1]["lines"][1] < edit["lines"][0] and len(g) < BATCH)
        if (group := next(free, None)) is None:
            groups.append([edit])
        else:
            group.append(edit)
    return [[edit["edit"] for edit in group] for group in groups]


def refusals(client: Client, edits: list[dict[str, Any]]) -> list[str]:
    answer = client.call("edit", edits=edits)
    if not answer.refused:
        return []
    return [r for e in edits for r in refusals(client, [e])] if edits[1:] else [answer.text]


def measure(corpus: str, folder: str) -> tuple[int, int, int]:
    with scratch(corpus, folder) as space:
        space.index()
        before, by_file, refused = contents(space.root), defaultdict(list), []
        with space.mcp("--format", "json") as client:
            for hit in client.data("search", query="*", mode="symbol", limit=ALL)["hits"]:
                by_file[hit["path"]].append(hit)
            for path, hits in by_file.items():
                for edits in apart(list(edits_of(client, path, hits))):
                    refused += refusals(client, edits)
        changed = {path for path, _ in before.items() ^ contents(space.root).items()}
    symbols = sum(map(len, by_file.values()))
    print(f"{corpus} {folder}: {symbols} symbols, {len(refused)} refused, {len(changed)} changed")
    for line in [*refused[:5], *sorted(changed)[:5]]:
        print(f"  {line}")
    sys.stdout.flush()
    return symbols, len(refused), len(changed)


def main(arguments: list[str]) -> int:
    given = [re.fullmatch(r"(\w+:.*\d)(?::([^:\d][^:]*))?", each) for each in arguments]
    if not all(given):
        sys.exit(__doc__)
    corpora = [(found[1], found[2] or ".") for found in given if found] or [DJANGO, *gold()]
    symbols, refused, changed = map(sum, zip(*[measure(*each) for each in corpora], strict=True))
    print(f"in all: {symbols} symbols, {refused} refused, {changed} files changed")
    return int(bool(refused or changed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
