"""Draw declarations, and ask lodemap what it would do to rename each.

The population is every symbol that `search` lists in the project's own source, and every parameter
of a named function there. Constructors are left out, as the language names them. The declarations
in test files and the rest are shuffled apart, and dealt so that tests have their natural share of
the draw, or a quarter if that is less. A draw that is refused is counted, and another is made. One
that plans the same change as an earlier one, as an override does, is passed over.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench.common.mcp_client import Client
from bench.editing.renames.parameters import parameters_in
from bench.editing.trial.drawn import Drawn, all_symbols, dealt, doubts_of
from bench.editing.trial.sources import is_test

_NOT_RENAMED = ("constructor", "test", "section", "rule")
"""A symbol of the kind `test` is a title, as in `it("adds", ...)`."""
_CONSTRUCTORS = ("__init__", "constructor")
"""Listed as methods."""


class Declaration(NamedTuple):
    path: str
    line: int
    column: int
    name: str
    kind: str


class Rename(Drawn):
    @property
    def edit(self) -> dict[str, str]:
        return {"target": self.target, "rename": self.new}


def draw(client: Client, root: Path, sources: Sequence[str], count: int, seed: int) -> list[Rename]:
    """`count` renames that lodemap accepts, and those that it refused on the way."""
    hits, standing = all_symbols(client)
    population = _population(root, sources, hits)
    drawn, changes = list[Rename](), set[str]()
    for number, each in enumerate(dealt(population, seed, lambda each: is_test(each.path))):
        target, new = f"{each.path}:{each.line}:{each.column}", new_name(each, number)
        rename = Rename(target, each.name, each.kind, new, is_test(each.path))
        answer = client.call("edit", edits=[rename.edit], preview=True)
        if answer.refused:
            rename.refusal = answer.text
        else:
            plan = json.loads(answer.text)
            if (change := plan["diff"].replace(new, "")) in changes:
                continue
            changes.add(change)
            rename.places, rename.doubts = plan["edits"][0]["renamed"], doubts_of(plan, standing)
        drawn.append(rename)
        if len(changes) == count:
            break
    return drawn


def _population(root: Path, sources: Sequence[str], hits: list[Any]) -> list[Declaration]:
    found = {
        (path, line, column): Declaration(path, line, column, name, "parameter")
        for path in sources
        for line, column, name in parameters_in(root / path)
    }
    own = set(sources)
    for hit in hits:
        place, name = (hit["path"], hit["line"], hit["column"]), hit["name"].rpartition(".")[2]
        if hit["path"] in own and hit["kind"] not in _NOT_RENAMED and name not in _CONSTRUCTORS:
            found[place] = Declaration(*place, name, hit["kind"])
    return sorted(found.values())


def new_name(old: Declaration, number: int) -> str:
    """The old name with a suffix in its own style, so `test_`, `_` and a Go capital stay.

    The number keeps one rename from hiding another's error.
    """
    stem = old.name.rstrip("_$") or old.name
    has_words = "_" in stem.lstrip("_")
    if stem.isupper() and (has_words or (len(stem) > 1 and not old.path.endswith(".go"))):
        suffix = "_RENAMED"
    elif stem.islower() and (has_words or old.path.endswith(".py")):
        suffix = "_renamed"
    else:
        suffix = "Renamed"
    return f"{stem}{suffix}{number}{old.name.removeprefix(stem)}"
