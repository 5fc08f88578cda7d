"""Replace each symbol with what `read` gives for it, and see whether its file would change.

python -m bench.editing.identity                      Django's django/, and every gold corpus
python -m bench.editing.identity CORPUS[:FOLDER] ...  such as pypi:flask==3.1.0:flask

lodemap skips an edit whose body is just what `read` gave. That shortcut is switched off here, so
each body is indented, given its decorators and spliced as a real edit's is. Run it with lodemap's
own Python. Exit status 1 means that a symbol changed or an edit was refused.
"""

from __future__ import annotations

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from bench.common.mcp_client import Client
from bench.common.scratch import scratch
from bench.navigation import GOLD_SETS

DJANGO = ("sdist:django==5.2", "django")
BATCH = 100
ALL = 10**9
LISTED = ("field", "variable", "constant")
WITHOUT_THE_SHORTCUT = """
from unittest import mock
from lodemap.__main__ import main
with mock.patch("lodemap_index.refactor.placement.Placer._is_as_read", lambda self, body: False):
    main()
"""


def gold() -> list[tuple[str, str]]:
    sets = [json.loads(path.read_text()) for path in GOLD_SETS.glob("**/*.json")]
    return sorted({(each["corpus"], each["root"]) for each in sets})


def place_of(hit: dict[str, Any], on_its_line: list[dict[str, Any]]) -> str:
    """Names that share a declaration are read whole, as it may start above their line."""
    shapes = {(each["kind"], each["end_line"]) for each in on_its_line}
    is_one = len(shapes) == 1 and hit["kind"] in LISTED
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


def faults(client: Client, edits: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each edit that is refused or changes something, with what came of it."""
    answer = client.call("edit", edits=edits, preview=True)
    if not answer.refused and not json.loads(answer.text)["files"]:
        return
    if edits[1:]:
        half = len(edits) // 2
        yield from faults(client, edits[:half])
        yield from faults(client, edits[half:])
    elif answer.refused:
        yield "refused", f"{edits[0]['target']}: {answer.text}"
    else:
        yield "changed", json.loads(answer.text)["diff"]


def measure(corpus: str, folder: str) -> tuple[int, int, int]:
    with scratch(corpus, folder) as space:
        command = [sys.executable, "-P", "-c", WITHOUT_THE_SHORTCUT, "mcp", "--format", "json"]
        env = space.env | {"LODEMAP_DAEMON": "off", "LODEMAP_EMBEDDINGS": "off"}
        by_file, found = defaultdict(list), []
        with Client(command, space.root, env) as client:
            client.data("maintain")
            for hit in client.data("search", query="*", mode="symbol", limit=ALL)["hits"]:
                by_file[hit["path"]].append(hit)
            for path, hits in by_file.items():
                for edits in apart(list(edits_of(client, path, hits))):
                    found += faults(client, edits)
    symbols, counts = sum(map(len, by_file.values())), Counter(kind for kind, _ in found)
    refused, changed = counts["refused"], counts["changed"]
    print(f"{corpus} {folder}: {symbols} symbols, {refused} refused, {changed} changed")
    for kind in counts:
        print(*[text[:800] for each, text in found if each == kind][:3], sep="\n")
    sys.stdout.flush()
    return symbols, refused, changed


def main(arguments: list[str]) -> int:
    given = [re.fullmatch(r"(\w+:.*\d)(?::([^:\d][^:]*))?", each) for each in arguments]
    if not all(given):
        sys.exit(__doc__)
    corpora = [(found[1], found[2] or ".") for found in given if found] or [DJANGO, *gold()]
    symbols, refused, changed = map(sum, zip(*[measure(*each) for each in corpora], strict=True))
    print(f"in all: {symbols} symbols, {refused} refused, {changed} changed")
    return int(bool(refused or changed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
