"""A repository's commits as changes to files, and a clone in which to compare a tree with them."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

_HUNK = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_ABSENT, _PLAIN, _EXECUTABLE = "000000", "100644", "100755"


class LeftOut(Exception):
    """Neither `edit` nor a plain text tool could make the commit."""


class Hunk(NamedTuple):
    """Old lines from `start` up to `end`, counted from 0, and those that take their place."""

    start: int
    end: int
    lines: tuple[str, ...]


class Change(NamedTuple):
    path: str
    """Before the commit. Empty for a new file."""
    new_path: str
    """Empty for a deleted file."""
    old: str = ""
    new: str = ""
    hunks: tuple[Hunk, ...] = ()

    @property
    def is_move(self) -> bool:
        return bool(self.path and self.new_path) and self.path != self.new_path


def lines_of(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def text_of(data: bytes) -> str:
    """As a tool shows it: with no BOM, and with LF."""
    try:
        if b"\0" not in data:
            return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        pass
    raise LeftOut("binary content")


def moves_of(changes: Sequence[Change], files: Sequence[str]) -> dict[str, str]:
    """The new paths of files or, where one goes whole to a place that is free, of their folder."""
    moved, found = {c.path: c.new_path for c in changes if c.is_move}, {}

    def goes_whole(old: str, new: str) -> bool:
        inside = [path for path in files if path.startswith(f"{old}/")]
        is_free = not any(f"{path}/".startswith(f"{new}/") for path in files)
        is_outside = not new.startswith(f"{old}/")
        return is_free and is_outside and all(moved.get(p) == new + p[len(old) :] for p in inside)

    for old, new in moved.items():
        while all(above := (dirname(old), dirname(new))) and goes_whole(*above):
            old, new = above
        found[old] = new
    return found


class Clone:
    def __init__(self, source: Path, root: Path) -> None:
        self.root = root
        self._git("clone", "--quiet", "--shared", "--no-checkout", str(source), ".")
        # The files are to hold the very bytes of the blobs.
        (root / ".git/info").mkdir(exist_ok=True)
        (root / ".git/info/attributes").write_text("* -text -filter -ident\n")

    def commits(self, newest: str) -> list[str]:
        """Those with one parent, the newest first."""
        return self._git("rev-list", "--min-parents=1", "--no-merges", newest).decode().split()

    def changes(self, commit: str) -> list[Change]:
        raw = self._git("diff-tree", "-r", "-M", "-z", f"{commit}^", commit)
        fields, found = iter(raw.decode().split("\0")[:-1]), []
        for head in fields:
            old_mode, new_mode, old, new, status = head[1:].split()
            path = next(fields)
            new_path = next(fields) if status.startswith("R") else path
            _check_modes(old_mode, new_mode)
            if status == "D":
                found.append(Change(path, ""))
            elif status == "A":
                found.append(Change("", path, new=self._new_text(new)))
            elif old == new:
                found.append(Change(path, new_path))
            else:
                before, after = (text_of(self._git("cat-file", "blob", b)) for b in (old, new))
                hunks = _hunks(self._git("diff", "-U0", "--text", old, new), after)
                found.append(Change(path, new_path, before, after, hunks))
        if not found:
            raise LeftOut("no change")
        return found

    def files(self, commit: str) -> list[str]:
        return self._git("ls-tree", "-r", "-z", "--name-only", commit).decode().split("\0")[:-1]

    def check_out(self, commit: str) -> None:
        self._git("checkout", "--quiet", "--force", "--detach", commit)
        self._git("clean", "-qffdx")

    def differences(self, commit: str) -> list[str]:
        """The paths at which the files' bytes or modes are not the commit's. Ignored ones count."""
        self._git("add", "--all", "--force")
        listed = self._git("diff-index", "--cached", "--name-only", "-z", commit)
        self._git("reset", "--quiet")
        return listed.decode().split("\0")[:-1]

    def _new_text(self, blob: str) -> str:
        """No other file shows a new one's line endings, so they are sent."""
        text_of(data := self._git("cat-file", "blob", blob))
        return data.decode()

    def _git(self, *arguments: str) -> bytes:
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(f"git {' '.join(arguments)}: {done.stderr.decode().strip()}")
        return done.stdout


def _check_modes(old: str, new: str) -> None:
    if {old, new} - {_ABSENT, _PLAIN, _EXECUTABLE}:
        raise LeftOut("a link or a submodule")
    if new not in (_ABSENT, _PLAIN if old == _ABSENT else old):
        raise LeftOut("a file's mode")


def _hunks(diff: bytes, after: str) -> tuple[Hunk, ...]:
    def span(first: bytes, count: bytes) -> tuple[int, int]:
        size = int(count or 1)
        start = int(first) - 1 if size else int(first)
        return start, start + size

    lines = lines_of(after)
    return tuple(
        Hunk(*span(*numbers[:2]), tuple(lines[slice(*span(*numbers[2:]))]))
        for numbers in _HUNK.findall(diff)
    )
