"""Compare the types that hovers infer with another server's, on an application.

    python -m bench.navigation.hover_types bench/navigation/apps/python-posting.json

Needs `ty` on the PATH for a Python set, or TypeScript 7's `tsc` for a TypeScript one. It draws
variables that have no written type, half at their declarations and half at a later use. Spellings
are made alike first, but an alias and what it stands for still differ.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from typing import cast

from bench.common.lsp_client import CAPABILITIES, Client, Site
from bench.common.scratch import Scratch
from bench.navigation.environments import Gold, application

PEERS = {"python": ("ty", "server"), "typescript": ("tsc", "--lsp", "--stdio")}
_ENDINGS = {"python": (".py",), "typescript": (".ts", ".tsx")}
_UNTYPED = {
    "python": r"(?m)^ +(?:self\.)?(\w+) = |\bfor (\w+) in |\bfor \w+, (\w+) in |\) as (\w+):",
    "typescript": r"\b(?:const|let) (?:[\[{] ?)?(\w+)(?: =| of|,| })|\((\w+)\)? =>",
}
_UNSURE = re.compile(r"^$|\b(Unknown|Todo|Divergent)\b|^(any|Any)$")


def draw(gold: Gold, root: Path, count: int, seed: int) -> list[tuple[Site, str]]:
    chance, found, language = random.Random(seed), [], gold["language"]
    top = root / (gold["root"] if language == "python" else "src")
    for file in sorted(top.rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.suffix not in _ENDINGS[language] or any(fnmatch(path, p) for p in gold["exclude"]):
            continue
        text = file.read_text()
        for each in re.finditer(_UNTYPED[language], text):
            name, at = each[each.lastindex or 0], each.start(each.lastindex or 0)
            uses = re.finditer(rf"(?<![\w.'\"]){name}\b(?![=:])", text[each.end() : at + 600])
            if (later := [use.start() for use in uses]) and chance.random() < 0.5:
                at = each.end() + chance.choice(later)
            column = at - text.rfind("\n", 0, at) - 1
            found.append((Site(path, text.count("\n", 0, at), column), name))
    return sorted(chance.sample(found, min(count, len(found))))


def hover(client: Client, site: Site) -> str:
    position = {"line": site.line, "character": site.column}
    params = {"textDocument": client.open(site.path), "position": position}
    answer = client.request("textDocument/hover", params)
    code = re.search(r"(?s)```\w*\n(.*?)\n```", answer["contents"]["value"]) if answer else None
    return code[1] if code else ""


def type_in(text: str, name: str, server: str) -> str:
    if server == "ty":
        return text
    if server == "lodemap":
        found = re.match(rf"{name}: (.*?)(?: = .*)?$", text.split("\n")[0])
    else:
        found = re.search(rf"(?s)\b{name}\??: (.*)", text)
    return " ".join(found[1].split()) if found else ""


def alike(spelled: str) -> frozenset[str]:
    """The options of a union, with literals widened and other spellings of one type made one."""
    for pattern, plain in (
        (r"Literal\[(\"[^\"]*\"(, )?)+\]|LiteralString", "str"),
        (r"Literal\[(-?\d+(, )?)+\]", "int"),
        (r"Literal\[(True|False)\]", "bool"),
        (r"int \| float|float\*", "float"),
        (r"^Optional\[(.*)\]$", r"\1 | None"),
        (r"\b(List|Dict|Set|Tuple)\[", lambda found: found[0].lower()),
        (r" & ~\w+|@\w+( \(\w+\))?|\b\w+\.(?=\w)", ""),
        (r"^\"[^\"]*\"$", "string"),
        (r"^-?[\d.]+$", "number"),
        (r"^(true|false)$", "boolean"),
        (r"<class '(\w+)'>", r"type[\1]"),
        (r"'", '"'),
        (r";(?= })", ""),
    ):
        spelled = re.sub(pattern, plain, spelled)
    return frozenset(each.strip("()") for each in spelled.split(" | "))


def verdict(ours: str, theirs: str) -> str:
    if _UNSURE.search(theirs):
        return "the peer has no type"
    if not ours:
        return "not shown"
    if alike(ours) == alike(theirs):
        return "the same"
    pattern = re.escape(ours).replace("…", ".+") + r"([\[<].*)?"
    return "with arguments left out" if re.fullmatch(pattern, theirs) else "different"


def measure(gold: Gold, kept: Path | None, count: int, seed: int) -> Counter[str]:
    verdicts, language = Counter[str](), gold["language"]
    with application(gold, kept) as root, tempfile.TemporaryDirectory() as top:
        space = Scratch(root, os.environ | {"LODEMAP_HOME": top, "LODEMAP_EMBEDDINGS": "off"})
        space.env.pop("VIRTUAL_ENV", None)
        try:
            with (
                Client(("lodemap", "lsp"), root, language, 120, space.env) as lodemap,
                Client(PEERS[language], root, language, 120, space.env) as peer,
            ):
                for site, name in draw(gold, root, count, seed):
                    ours = type_in(hover(lodemap, site), name, "lodemap")
                    theirs = type_in(hover(peer, site), name, PEERS[language][0])
                    verdicts[found := verdict(ours, theirs)] += 1
                    if found == "different":
                        print(f"{site.path}:{site.line + 1} {name}: {ours}   THEIRS {theirs:.120}")
        finally:
            space.run("daemon", "stop")
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gold", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", metavar="DIR", type=Path, help="as in score_apps")
    args = parser.parse_args()
    cast(dict[str, object], CAPABILITIES["textDocument"])["hover"] = {"contentFormat": ["markdown"]}
    for path in args.gold:
        gold = json.loads(path.read_text())
        if gold["language"] not in PEERS:
            parser.error(f"{path}: there is a peer only for {' and '.join(PEERS)}")
        verdicts = measure(gold, args.keep and args.keep / path.stem, args.count, args.seed)
        print(gold["corpus"], dict(verdicts.most_common()), flush=True)


if __name__ == "__main__":
    main()
