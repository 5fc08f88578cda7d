"""Draw declarations, and ask lodemap what it would do to rename each.

The population is every symbol that `search` lists in the project's own source, and every parameter
of a named function there. Constructors are left out, as the language names them. The declarations
in test files and the rest are shuffled apart, and dealt so that tests have their natural share of
the draw, or a quarter if that is less. A draw that is refused is counted, and another is made. One
that plans the same change as an earlier one, as an override does, is passed over.
"""

from __future__ import annotations

import json
import random
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bench.common.mcp_client import Client
from bench.editing.renames.parameters import parameters_in
from bench.editing.renames.sources import is_test

_NOT_RENAMED = ("constructor", "test", "section", "rule")
"""A symbol of the kind `test` is a title, as in `it("adds", ...)`."""
_CONSTRUCTORS = ("__init__", "constructor")
"""Listed as methods."""
_MOST_FROM_TESTS = 0.25


class Declaration(NamedTuple):
    path: str
    line: int
    column: int
    name: str
    kind: str


class Doubt(NamedTuple):
    reason: str
    detail: str


@dataclass
class Rename:
    target: str
    name: str
    kind: str
    new: str
    in_test: bool
    refusal: str = ""
    places: int = 0
    doubts: list[Doubt] = field(default_factory=list)
    broke: str = ""
    """The first error of the check that it broke."""

    @property
    def edit(self) -> dict[str, str]:
        return {"target": self.target, "rename": self.new}

    @property
    def is_sure(self) -> bool:
        return not self.refusal and not self.doubts

    def __str__(self) -> str:
        return f"{self.target} {self.kind} {self.name} -> {self.new}"


def draw(client: Client, root: Path, sources: Sequence[str], count: int, seed: int) -> list[Rename]:
    """`count` renames that lodemap accepts, and those that it refused on the way."""
    found = client.data("search", query="*", mode="symbol", limit=10**9)
    if found.get("cursor") or found.get("not_searched"):
        raise RuntimeError("the list of symbols was cut short")
    standing = found.get("warnings", [])
    drawn, changes = list[Rename](), set[str]()
    for number, each in enumerate(_dealt(_population(root, sources, found["hits"]), seed)):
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


def _dealt(population: Sequence[Declaration], seed: int) -> Iterator[Declaration]:
    tests = [each for each in population if is_test(each.path)]
    rest = [each for each in population if not is_test(each.path)]
    for part in (tests, rest):
        random.Random(seed).shuffle(part)
    share = min(len(tests) / max(len(population), 1), _MOST_FROM_TESTS)
    dealt = from_tests = 0
    while rest:
        dealt += 1
        if tests and from_tests + 1 <= share * dealt:
            from_tests += 1
            yield tests.pop()
        else:
            yield rest.pop()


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


def doubts_of(answer: dict[str, Any], standing: Collection[str]) -> list[Doubt]:
    """`standing` warnings come with any answer, so they excuse no rename."""
    (outcome,) = answer["edits"]
    doubts = [
        Doubt(_reason(each["why"]), f"{each['path']}:{each['line']} {each['why']}")
        for each in outcome.get("possible", [])
    ]
    doubts += [Doubt(f"remark: {_reason(said)}", said) for said in outcome.get("remarks", [])]
    doubts += [
        Doubt(f"warning: {_reason(said)}", said)
        for said in answer.get("warnings", [])
        if said not in standing
    ]
    if answer.get("not_searched"):
        doubts.append(Doubt("partial search", f"{answer['not_searched']} files not searched"))
    if not doubts and outcome.get("possible_total"):
        doubts.append(Doubt("counted only", f"{outcome['possible_total']} possible uses"))
    return doubts


def _reason(said: str) -> str:
    """Without the paths, names and numbers, so that reasons can be counted."""
    general = re.sub(r"`[^`]*`|[^\s,;]*(?:[\d/_@]|\w\.\w|[a-z][A-Z])[^\s,;]*", "…", said)
    return general.partition(" (")[0][:70]
