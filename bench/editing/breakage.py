"""Does `edit` name the calls that it breaks? `python -m bench.editing.breakage`.

It adds a required parameter to Django's `slugify`.
The calls that `edit` names as broken are compared with those that Python's `ast` finds through the
files' imports. Exit status 1 means that they differ.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.common.scratch import scratch

CORPUS, MODULE, NAME = "sdist:django==5.2", "django.utils.text", "slugify"


def spellings(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            imported, bound = f"{node.module}.{alias.name}", alias.asname or alias.name
            if imported in (MODULE, f"{MODULE}.{NAME}"):
                yield f"{bound}.{NAME}" if imported == MODULE else bound


def calls(root: Path) -> Iterator[str]:
    for path in root.rglob("*.py"):
        if NAME.encode() in (code := path.read_bytes()):
            names = set(spellings(tree := ast.parse(code)))
            for node in ast.walk(tree):
                if isinstance(node, ast.Call) and ast.unparse(node.func) in names:
                    yield f"{path.relative_to(root)}:{node.func.end_lineno}"


def main() -> int:
    with scratch(CORPUS) as space, space.mcp("--format", "json") as client:
        expected, target = set(calls(space.root)), f"{MODULE}.{NAME}"
        (passage,) = client.data("read", targets=[target])["passages"]
        body = passage["text"].replace(f"def {NAME}(value,", f"def {NAME}(value, separator,")
        (effect,) = client.data("edit", edits=[{"target": target, "body": body}])["effects"]
    named = {f"{each['path']}:{each['line']}": each["why"] for each in effect["broken"]}
    for place in sorted(expected | named.keys()):
        print(place, named.get(place, "MISSED"), "" if place in expected else "WRONG")
    possible = effect.get("possible_total", 0)
    print(f"{len(named)} certain, {len(expected)} expected, {possible} possible")
    return int(named.keys() != expected)


if __name__ == "__main__":
    sys.exit(main())
