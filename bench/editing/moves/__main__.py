"""Make seeded moves in a copy of a project, and ask its own compiler and tests.

    python -m bench.editing.moves --project ~/shop --check 'tsc --noEmit' --check 'npm test'
    python -m bench.editing.moves --project ~/shop --list
    python -m bench.editing.moves --project ~/shop --check 'npm test' \\
        --replay '{"target": "src/cart.ts#total", "move": "src/sums.ts"}'

A move lists no doubt if its answer has no possible use, warning or undefined name, and no remark
about a cycle. It breaks something if a check that passed now fails, or passes fewer tests, or if a
`--checker` gives a message more often than before, in whatever file. A check should name no path
that may move. `draw.py` and `destinations.py` say how moves are drawn.

Exit status 1 means that a move with no doubt broke something, or that `undo` left something
behind, and 2 that the run failed.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from bench.common.mcp_client import Client
from bench.common.scratch import Scratch, scratch
from bench.editing.moves.destinations import Destinations
from bench.editing.moves.draw import Move, draw, file_moves, preview, symbol_moves
from bench.editing.moves.judge import MoveJudge
from bench.editing.trial import options, report
from bench.editing.trial.drawn import all_symbols
from bench.editing.trial.sources import SUFFIXES, is_test, own_sources
from bench.editing.trial.working_copy import WorkingCopy, copy_project

_ANSWER_SECONDS = 600


def measure(space: Scratch, given: argparse.Namespace) -> int:
    space.env["LODEMAP_EMBEDDINGS"] = "off"
    copy, languages = WorkingCopy(space.root), given.language or list(SUFFIXES)
    if not (sources := own_sources(space.root, copy.originals, languages, given.exclude)):
        raise RuntimeError(f"there is no source in {', '.join(languages)} to draw from")
    with space.mcp("--format", "json") as client:
        client.timeout = _ANSWER_SECONDS
        space.index()
        hits, standing = all_symbols(client)
        judge = MoveJudge(client, copy, given.checks or [], standing)
        if not given.list:
            judge.take_baseline()
        if given.replay:
            parts = {"replayed": _replayed(client, given.replay, standing)}
        else:
            if not given.list:
                judge.require_checks_read_the_copy(sources)
            print(f"drawing from {len(sources)} files, with seed {given.seed}", flush=True)
            places = Destinations(sources, copy.originals)
            symbols = symbol_moves(hits, sources, places, given.seed)
            files = file_moves(sources, places, given.seed)
            parts = {
                "symbols": _listed(draw(client, symbols, given.symbols, standing)),
                "files": _listed(draw(client, files, given.files, standing)),
            }
        if not given.list:
            _judge(judge, list(parts.values()), given)
    results = {f"{given.project.resolve().name} {part}": moves for part, moves in parts.items()}
    if given.json:
        report.save(results, given.json)
    report.print_summary(results)
    _print_ending(judge, [move for moves in parts.values() for move in moves], given)
    return int(any(map(report.silent_breaks, results.values())) or bool(judge.unclean))


def _listed(drawn: Iterable[Move]) -> list[Move]:
    moves = []
    for move in drawn:
        report.print_draw([move], "files")
        moves.append(move)
    return moves


def _replayed(client: Client, moves: list[Move], standing: Collection[str]) -> list[Move]:
    for move in moves:
        print(preview(client, move, standing))
    return _listed(moves)


def _judge(judge: MoveJudge, parts: Sequence[Sequence[Move]], given: argparse.Namespace) -> None:
    """Symbols and files are judged apart, since a file's move takes its symbols' targets away."""
    sure = [[move for move in moves if move.is_sure] for moves in parts]
    if given.sabotage:
        # A moved symbol may still be imported through its old module, so a file's move is better.
        judge.sabotaged = max(sure[-1] or sure[0], key=lambda move: move.places, default=None)
        print(f"sabotaging {judge.sabotaged}", flush=True)
    doubted = [[move for move in moves if move.doubts and given.doubted] for moves in parts]
    for moves in sure + doubted:
        for start in range(0, len(moves), given.group):
            judge.judge(moves[start : start + given.group])
    if judge.sabotaged and not judge.sabotaged.broke:
        raise RuntimeError(f"the checks did not notice that {judge.sabotaged} was spoiled")


def _print_ending(judge: MoveJudge, moves: Sequence[Move], given: argparse.Namespace) -> None:
    if given.list:
        print("no check was run")
        return
    if given.doubted:
        doubted = [move for move in moves if move.doubts]
        print(f"{sum(bool(move.broke) for move in doubted)} of {len(doubted)} with a doubt broke")
    left = f"left something after {len(judge.unclean)} groups" if judge.unclean else "left nothing"
    print(f"undo took back {judge.undone} moves, and {left}")
    if any(move.broke for move in moves) and not given.replay:
        print("to see one again, with its diff, add --replay 'EDIT'")


def _move(text: str) -> Move:
    try:
        edit = json.loads(text)
        target, new = edit["target"], edit["move"]
    except (ValueError, KeyError, TypeError):
        raise argparse.ArgumentTypeError('give {"target": ..., "move": ...}') from None
    name = target.partition("#")[2] or PurePosixPath(target).stem
    return Move(target, name, "replayed", new, is_test(target.partition("#")[0]))


def main() -> int:
    parser = options.parser_for(__doc__)
    add = parser.add_argument
    add("--symbols", type=options.count, default=50, help="symbols to move, besides refused ones")
    add("--files", type=options.count, default=50, help="files and folders to move, likewise")
    add("--group", type=int, default=25, help="the most moves that are checked together")
    add("--replay", type=_move, action="append", metavar="EDIT", help="in place of a draw")
    given = options.parse(parser)
    if not given.project:
        parser.error("give a --project")
    if not 1 <= given.group <= 50:
        parser.error("--group is from 1 to 50, since lodemap keeps 100 edits and undos")
    given.doubted |= bool(given.replay)
    with scratch() as space:
        copy_project(given.project.resolve(), space.root)
        return measure(space, given)


if __name__ == "__main__":
    options.exit_with(main)
