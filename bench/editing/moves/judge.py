"""Make a group of moves one call after another, and take them back with `undo`."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Collection, Sequence

from bench.common.mcp_client import Client
from bench.editing.moves.destinations import MARK
from bench.editing.moves.draw import Move, doubts_of_move
from bench.editing.trial.checks import Check, Diagnostic, said_more_often
from bench.editing.trial.judge import Judge
from bench.editing.trial.working_copy import WorkingCopy

_QUALIFIER = re.compile(r"[\w.@-]*[./](?=\w)")


class MoveJudge(Judge[Move]):
    """A move that is refused or doubted only because of earlier ones waits for the next group.

    Sabotage keeps a move, and takes back what it mended in other files.
    """

    def __init__(
        self, client: Client, copy: WorkingCopy, checks: Sequence[Check], standing: Collection[str]
    ) -> None:
        super().__init__(client, copy, checks)
        self._standing = standing
        self._status = self._git_status()
        self._moved = copy
        self._made: list[Move] = []
        self.undone = 0
        self.unclean: list[str] = []
        """What `undo` left, for each group after which it left something."""

    def _apply(self, group: Sequence[Move]) -> Sequence[Move]:
        self._made = []
        unmended = dict[str, bytes]()
        for move in sorted(group, key=lambda each: each is self.sabotaged):
            before = WorkingCopy(self._copy.root).originals if move is self.sabotaged else {}
            if files := self._make(move):
                self._made.append(move)
                ends = (move.target.partition("#")[0], move.new)
                unmended = {p: before[p] for p in files if p in before and p not in ends}
        self._moved = WorkingCopy(self._copy.root)
        for path in unmended.keys() & self._moved.originals.keys():
            (self._copy.root / path).write_bytes(unmended[path])
        return self._made

    def _make(self, move: Move) -> list[str]:
        """The files that it wrote. None, if it has to wait."""
        answer = self._client.call("edit", edits=[move.edit])
        if answer.refused:
            if not self._made:
                raise RuntimeError(f"{move} was refused after its preview: {answer.text}")
            return []
        written = json.loads(answer.text)
        if not (self._copy.root / move.new).exists() or not written["files"]:
            raise RuntimeError(f"{move} was not written")
        if self._made and move.is_sure and doubts_of_move(written, self._standing):
            self._client.data("maintain", action="undo")
            return []
        return list(written["files"])

    def _put_back(self) -> None:
        self._moved.restore()  # What the checks built is not for `undo` to remove.
        answers = [self._client.call("maintain", action="undo") for _ in self._made]
        self.undone += len(answers)
        left = [each.text for each in answers if each.refused][:1] + self._copy.differences()
        left += sorted(self._git_status() ^ self._status)
        if left:
            self.unclean.append(", ".join(left[:8]))
            print(f"UNDO left {self.unclean[-1]}, after", *self._made, sep="\n    ", flush=True)
            self._copy.restore()

    def _new_among(self, before: list[Diagnostic], now: list[Diagnostic]) -> list[Diagnostic]:
        return said_more_often([*map(_unqualified, before)], [*map(_unqualified, now)])

    def _git_status(self) -> set[str]:
        if not (self._copy.root / ".git").exists():
            return set()
        command = ["git", "--no-optional-locks", "status", "--porcelain"]
        return set(subprocess.check_output(command, cwd=self._copy.root, text=True).splitlines())


def _unqualified(found: Diagnostic) -> Diagnostic:
    """An old message may name a module, a folder or a line, and a move changes those."""
    message = MARK.sub("", _QUALIFIER.sub("", found.message))
    return found._replace(message=re.sub(r"\bline \d+", "", message))
