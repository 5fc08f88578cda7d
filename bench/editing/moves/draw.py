"""Draw moves, and ask lodemap what it would do to make each.

The symbols are the top-level ones that `search` lists in the project's own source, but for those of
components and declaration files. The files are all of that source, and every sixth draw takes the
file's whole folder. Tests have their natural share of the draw, or a quarter if that is less. A
draw that is refused is counted, and another is made. A small project is dealt again, with other
destinations. Which moves are drawn depends on the seed alone, and not on lodemap's answers.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath
from random import Random
from typing import Any, TypeVar

from bench.common.mcp_client import Client
from bench.editing.moves.destinations import MARK, Destinations
from bench.editing.trial.drawn import Doubt, Drawn, dealt, doubts_of
from bench.editing.trial.sources import is_test

T = TypeVar("T")

_NOT_DECLARATIONS = ("test", "section", "rule", "module", "package")
_NOT_MODULES = (".vue", ".svelte", ".d.ts")
_FOLDER_EVERY = 6
_MOST_DRAWS_A_MOVE = 10


class Move(Drawn):
    @property
    def edit(self) -> dict[str, str]:
        return {"target": self.target, "move": self.new}

    @property
    def words(self) -> set[str]:
        return {self.name, *re.findall(rf"\w*{MARK.pattern}\w*", self.new)}

    def __str__(self) -> str:
        return json.dumps(self.edit, ensure_ascii=False)


def symbol_moves(
    hits: Iterable[Any], sources: Collection[str], destinations: Destinations, seed: int
) -> Iterator[Move]:
    modules = {path for path in sources if not path.endswith(_NOT_MODULES)}
    symbols = {
        (hit["path"], hit["name"])
        for hit in hits
        if hit["path"] in modules and hit["kind"] not in _NOT_DECLARATIONS
        if "." not in hit["name"]
    }
    rng = Random(seed)
    endless = _dealt_again(sorted(symbols), seed, lambda each: is_test(each[0]))
    for number, (path, name) in enumerate(endless):
        kind, new = destinations.for_symbol(PurePosixPath(path), name, number, rng)
        yield Move(f"{path}#{name}", name, f"symbol {kind}", new, is_test(path))


def file_moves(sources: Sequence[str], destinations: Destinations, seed: int) -> Iterator[Move]:
    rng = Random(seed)
    # In the symbols' order, a project with one type a file would draw the same moves twice.
    endless = _dealt_again(sources[::-1], seed, is_test)
    for number, source in enumerate(endless, start=1):
        path = PurePosixPath(source)
        if number % _FOLDER_EVERY == 0 and destinations.can_move_folder_of(path):
            kind, new = destinations.for_folder_of(path, number, rng)
            yield Move(str(path.parent), path.parent.name, f"folder {kind}", new, is_test(source))
        else:
            kind, new = destinations.for_file(path, number, rng)
            yield Move(source, path.name.partition(".")[0], f"file {kind}", new, is_test(source))


def _dealt_again(population: Sequence[T], seed: int, in_test: Callable[[T], bool]) -> Iterator[T]:
    while deal := list(dealt(population, seed, in_test)):
        yield from deal
        seed += 1


def draw(
    client: Client, moves: Iterable[Move], count: int, standing: Collection[str]
) -> Iterator[Move]:
    """`count` moves that lodemap accepts, and those that it refused on the way."""
    seen, accepted = set[str](), 0
    for move in islice(moves, count * _MOST_DRAWS_A_MOVE):
        if str(move) not in seen:
            seen.add(str(move))
            preview(client, move, standing)
            yield move
            accepted += not move.refusal
            if accepted == count:
                return


def preview(client: Client, move: Move, standing: Collection[str]) -> str:
    """Notes the answer in the move, and returns the diff."""
    answer = client.call("edit", edits=[move.edit], preview=True)
    if answer.refused:
        move.refusal = answer.text
        return ""
    plan = json.loads(answer.text)
    move.places, move.doubts = len(plan["files"]), doubts_of_move(plan, standing)
    return str(plan["diff"])


def doubts_of_move(answer: dict[str, Any], standing: Collection[str]) -> list[Doubt]:
    """Other remarks only tell what was done."""
    return doubts_of(answer, standing, lambda remark: "cycle" in remark)
