"""Score completion at the members of the gold sets, with the member's name taken away.

    python -m bench.editor.completion bench/navigation/apps/*.json --misses
    python -m bench.editor.completion bench/navigation/apps/python-posting.json --peer

A site counts if its name is among those offered after the `.` or the `::`. It is asked twice: with
the rest of the line in place, and with that not yet typed (only where the line is a whole
statement or the head of a block). `by_type` leaves out what lodemap marks as a guess. `--peer`
scores ty for Python and typescript-language-server for TypeScript instead.
"""

from __future__ import annotations

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from bench.common.corpus import copy_root
from bench.common.lsp_client import Client, RequestFailed, Site
from bench.common.scratch import Scratch
from bench.navigation.beside_peers import LODEMAP, PEERS, Server
from bench.navigation.environments import Gold, application
from bench.navigation.score_libraries import Run


class Outcome(NamedTuple):
    is_offered: bool
    is_by_type: bool
    size: int


def completions(client: Client, site: Site, text: str) -> list[dict[str, Any]]:
    position = {"line": site.line, "character": site.column}
    params = {"textDocument": client.replace(site.path, text), "position": position}
    result = client.request("textDocument/completion", params) or []
    return list(result["items"] if isinstance(result, dict) else result)


def outcome(client: Client, site: Site, text: str, name: str) -> Outcome:
    try:
        items = completions(client, site, text)
    except RequestFailed as failure:
        print(f"  {site}: {failure}")
        items = []
    # tsserver puts `?` after an optional member, and `.` or `?.` into the text that it filters by.
    right = [each for each in items if each["label"].strip("?!") == name]
    is_by_type = any(each.get("labelDetails", {}).get("description") != "guess" for each in right)
    return Outcome(bool(right), is_by_type, len(items))


def _split(line: str, column: int) -> tuple[str, str]:
    before = line.encode("utf-16-le")[: 2 * column].decode("utf-16-le")
    return before, line[len(before) :]


def _stands_alone(lines: list[str], number: int) -> bool:
    line, above = lines[number].strip(), lines[number - 1].strip() if number else ""
    is_balanced = all(line.count(a) == line.count(b) for a, b in ("()", "[]"))
    is_inside = line.endswith((",", "{")) or line.startswith(".") or above.endswith(tuple("([,=\\"))
    return is_balanced and not is_inside and line.count("{") == line.count("}")


@contextmanager
def _laid_out(gold: Gold, kept: Path | None) -> Iterator[Path]:
    if "install" in gold:
        with application(gold, kept) as root:
            yield root
    else:
        with tempfile.TemporaryDirectory() as top:
            yield copy_root(gold["corpus"], gold["root"], Path(top, "corpus")).resolve()


def score(client: Client, gold: Gold) -> tuple[dict[str, Any], list[str]]:
    Run(gold, client, time.monotonic()).warm_up(settle=0.5, limit=600)
    found: dict[str, list[Outcome]] = {"in_place": [], "at_the_end": []}
    misses = []
    for row in gold["definitions"]:
        site, name = Site(*row["at"]), row["name"]
        original = (client.root / site.path).read_text("utf-8", errors="replace")
        lines = original.split("\n")
        before, after = _split(lines[site.line], site.column)
        if not before.endswith((".", "::", "->")) or before.endswith(".."):
            continue
        texts = {"in_place": before + after.removeprefix(name)}
        if _stands_alone(lines, site.line):
            texts["at_the_end"] = before
        for mode, line in texts.items():
            text = "\n".join([*lines[: site.line], line, *lines[site.line + 1 :]])
            found[mode].append(result := outcome(client, site, text, name))
            if not result.is_by_type:
                how = "guessed" if result.is_offered else f"{result.size} others"
                misses.append(
                    f"{mode} {site.path}:{site.line + 1} {before.strip()[-50:]}|{name} ({how})"
                )
        client.replace(site.path, original)
    figures = {
        mode: {
            "sites": len(each),
            "offered": round(fmean(one.is_offered for one in each), 3),
            "by_type": round(fmean(one.is_by_type for one in each), 3),
            "median_size": median(one.size for one in each),
        }
        for mode, each in found.items()
        if each
    }
    return figures, misses


def measure(gold: Gold, server: Server, kept: Path | None) -> tuple[dict[str, Any], list[str]]:
    with _laid_out(gold, kept) as root, tempfile.TemporaryDirectory() as home:
        space = Scratch(root, {"LODEMAP_HOME": home, "LODEMAP_EMBEDDINGS": "off", **os.environ})
        space.env.pop("VIRTUAL_ENV", None)  # It would name another environment.
        try:
            with server.start(space, gold) as client:
                return score(client, gold)
        finally:
            space.run("daemon", "stop")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list every failure")
    parser.add_argument("--peer", action="store_true", help="score the language's own server")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="as in score_apps")
    args = parser.parse_args()
    for path in args.gold:
        gold = json.loads(path.read_text())
        if args.peer and gold["language"] not in PEERS:
            parser.error(f"{path}: there is a peer only for {' and '.join(PEERS)}")
        server = PEERS[gold["language"]] if args.peer else LODEMAP
        figures, misses = measure(gold, server, args.keep and args.keep / path.stem)
        result = json.dumps({"gold": path.stem, "server": server.name, **figures})
        print(result, *(misses if args.misses else []), sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
