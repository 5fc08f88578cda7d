"""What is asked about Django. Python's own parser draws it, so that drawing warms nothing."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from bench.common.lsp_client import Site

# From 4 uses to thousands, with a method whose receivers are mostly unknown.
TARGETS = (
    "django/utils/text.py#slugify",
    "django/urls/base.py#reverse",
    "django/db/models/query.py#QuerySet",
    "django/db/models/query.py#QuerySet.filter",
    "django/core/exceptions.py#ValidationError",
)
CTAGS, RG = "`ctags -R`", "`rg -nw`"


def word_of(target: str) -> str:
    return re.split("[#.]", target)[-1]


def symbols(root: Path, random: Random, count: int) -> list[str]:
    """Classes, functions and methods of the library, as `path#Name`."""
    found = Counter(
        f"{path}#{name}" for path, tree in _modules(root) for name, _ in _declared(tree)
    )
    # A property and its setter would make an ambiguous target.
    return random.sample([target for target, times in found.items() if times == 1], count)


def names(root: Path, random: Random, count: int) -> list[str]:
    found = {node.name for _, tree in _modules(root) for _, node in _declared(tree)}
    return random.sample(sorted(found), count)


def sentences(root: Path, random: Random, count: int) -> list[str]:
    """Questions in words: the first lines of docstrings. Only the time of their answers counts."""
    docs = (ast.get_docstring(node) for _, tree in _modules(root) for _, node in _declared(tree))
    lines = {" ".join(re.findall("[a-z]+", doc.partition("\n")[0].lower())) for doc in docs if doc}
    return random.sample(sorted(line for line in lines if line.count(" ") >= 5), count)


def call_sites(root: Path, random: Random, files: int, each: int) -> list[list[Site]]:
    """For each of some files, the positions of some names that it calls, no two alike."""
    by_file = []
    for path, tree in _modules(root):
        lines, by_name = (root / path).read_bytes().split(b"\n"), {}
        called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
        for node in random.sample(called, len(called)):
            if isinstance(node, ast.Name | ast.Attribute) and node.end_lineno:
                name = node.id if isinstance(node, ast.Name) else node.attr
                upto = lines[node.end_lineno - 1][: node.end_col_offset].decode()
                column = len(upto.removesuffix(name).encode("utf-16-le")) // 2
                by_name[name] = Site(path, node.end_lineno - 1, column)
        if len(by_name) >= each:
            by_file.append(list(by_name.values())[:each])
    return random.sample(by_file, files)


def _modules(root: Path) -> Iterator[tuple[str, ast.Module]]:
    for file in sorted(root.glob("django/**/*.py")):
        yield file.relative_to(root).as_posix(), ast.parse(file.read_bytes())


def _declared(
    parent: ast.Module | ast.ClassDef, prefix: str = ""
) -> Iterator[tuple[str, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]]:
    for node in parent.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield prefix + node.name, node
        if isinstance(node, ast.ClassDef):
            yield from _declared(node, f"{prefix}{node.name}.")
