"""Name a place in a library in a way that holds on any machine, and judge answers by it."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from bench.common.lsp_client import Site

TAGS = ("library", "standard")
_STANDARD = r"(?!.*site-packages).*/(?:typeshed[^/]*/stdlib|lib/python3\.\d+|typescript/lib)/(.*)"
_LIBRARY = r".*(?:site-packages|node_modules|typeshed[^/]*/stubs/[^/]+)/(.*)"
# Where each oracle finds other people's code. The first match counts; its group is the module.
PLACES = {
    "python": {"standard": _STANDARD, "library": _LIBRARY},
    "typescript": {"standard": _STANDARD, "library": _LIBRARY},
    "go": {"library": r"/.*?/pkg/mod/(.*)", "standard": r"/.*/go[^/]*/src/(.*)"},
    "rust": {"library": r"/.*?/registry/src/[^/]+/(.*)", "standard": r"/.*/library/(.*)"},
    "java": {"library": r"/.*?/from-jars/(.*)", "standard": r"/.*?/from-jdk/[^/]+/(.*)"},
}


def module_of(language: str, path: str) -> tuple[str, str] | None:
    """The tag and the module of a file that an oracle named, if it is a library's."""
    for tag, pattern in PLACES[language].items():
        if found := re.fullmatch(pattern, path):
            return tag, stem(found[1])
    return None


def declaration_files(source: Path) -> list[Path]:
    """The `.d.ts` files built from a package's source, to which tsserver goes on by their maps."""
    package = re.match(r".*/node_modules/(?:@[^/]+/)?[^/]+", source.as_posix())
    return _declarations_by_source(Path(package[0])).get(source, []) if package else []


@cache
def _declarations_by_source(package: Path) -> dict[Path, list[Path]]:
    built = defaultdict(list)
    for path in package.rglob("*.d.*ts.map"):
        mapping = json.loads(path.read_text())
        for source in mapping["sources"]:
            full = os.path.normpath(path.parent / (mapping.get("sourceRoot") or "") / source)
            built[Path(full)].append(path.with_suffix(""))
    return built


def stem(path: str) -> str:
    """A file's path, without what tells a stub from its source."""
    path = re.sub(r"(\.d)?\.(pyi?|[cm]?tsx?)$|\.(go|rs|java)$", "", path)
    return path.replace("-stubs/", "/").removesuffix("/__init__")


def word_at(root: Path, site: Site) -> str:
    try:
        line = (root / site.path).read_text(errors="replace").split("\n")[site.line]
    except (OSError, IndexError):
        return ""
    found = re.match(r"""["']?([\w$]+)""", line[site.column :])
    return found[1] if found else ""


def is_right(root: Path, row: dict[str, Any], found: list[Site]) -> bool:
    """Whether the first location answers a gold set's row."""
    if not found:
        return False
    site = found[0]
    if row["tag"] not in TAGS:
        return [site.path, site.line] in row["accept"]
    modules = tuple(f"/{module}" for module in row["accept"])
    return word_at(root, site) == row["name"] and f"/{stem(site.path)}".endswith(modules)
