"""An edit that was drawn at random, and what became of it."""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from bench.common.mcp_client import Client

T = TypeVar("T")

_MOST_FROM_TESTS = 0.25


class Doubt(NamedTuple):
    reason: str
    detail: str


@dataclass
class Drawn:
    target: str
    name: str
    kind: str
    new: str
    """The new name, or the new path."""
    in_test: bool
    refusal: str = ""
    places: int = 0
    """The places that a rename changes, or the files that a move does."""
    doubts: list[Doubt] = field(default_factory=list)
    broke: str = ""
    """The first error of the check that it broke."""

    @property
    def is_sure(self) -> bool:
        return not self.refusal and not self.doubts

    @property
    def words(self) -> set[str]:
        """Those by which an error may name it."""
        return {self.name, self.new}

    def __str__(self) -> str:
        return f"{self.target} {self.kind} {self.name} -> {self.new}"


def all_symbols(client: Client) -> tuple[list[Any], list[str]]:
    """The hits of a search for everything, and the warnings that come with any answer."""
    found = client.data("search", query="*", mode="symbol", limit=10**9)
    if found.get("cursor") or found.get("not_searched"):
        raise RuntimeError("the list of symbols was cut short")
    return found["hits"], found.get("warnings", [])


def dealt(population: Sequence[T], seed: int, in_test: Callable[[T], bool]) -> Iterator[T]:
    """Shuffled so that tests have their natural share, or a quarter if that is less."""
    tests = [each for each in population if in_test(each)]
    rest = [each for each in population if not in_test(each)]
    for part in (tests, rest):
        random.Random(seed).shuffle(part)
    share = min(len(tests) / max(len(population), 1), _MOST_FROM_TESTS)
    count = from_tests = 0
    while rest:
        count += 1
        if tests and from_tests + 1 <= share * count:
            from_tests += 1
            yield tests.pop()
        else:
            yield rest.pop()


def doubts_of(
    answer: dict[str, Any], standing: Collection[str], is_doubt: Callable[[str], bool] = bool
) -> list[Doubt]:
    """`standing` warnings come with any answer, and excuse no edit. `is_doubt` picks remarks."""
    (outcome,) = answer["edits"]
    doubts = [
        Doubt(reason_of(each["why"]), f"{each['path']}:{each['line']} {each['why']}")
        for each in outcome.get("possible", [])
    ]
    doubts += [
        Doubt(f"remark: {reason_of(said)}", said)
        for said in filter(is_doubt, outcome.get("remarks", []))
    ]
    doubts += [
        Doubt(f"warning: {reason_of(said)}", said)
        for said in answer.get("warnings", [])
        if said not in standing
    ]
    doubts += [Doubt("undefined", f"undefined: {each}") for each in answer.get("undefined", [])]
    if answer.get("not_searched"):
        doubts.append(Doubt("partial search", f"{answer['not_searched']} files not searched"))
    if not doubts and outcome.get("possible_total"):
        doubts.append(Doubt("counted only", f"{outcome['possible_total']} possible uses"))
    return doubts


def reason_of(said: str) -> str:
    """Without the paths, names and numbers, so that reasons can be counted."""
    general = re.sub(r"`[^`]*`|[^\s,;]*(?:[\d/_@]|\w\.\w|[a-z][A-Z])[^\s,;]*", "…", said)
    return general.partition(" (")[0][:70]
