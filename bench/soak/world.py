"""The repository of a soak, the truth about it, and the ledger of what was found."""

from __future__ import annotations

import os
import random
import subprocess
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

CALLERS = {"even": 3, "odd": 5}
"""The files that call `on_branch`, on each branch."""
_CHURNED = 12


@dataclass
class Ledger:
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, what: str) -> None:
        with self._lock:
            self.counts[what] += 1

    def fail(self, kind: str, detail: object) -> None:
        self.count(kind)
        self.failures.append(f"{kind}: {detail!s:.600}")

    def judge(self, is_right: bool, is_marked: bool, detail: object) -> None:
        """An answer may fall short of the truth only if it says so."""
        self.count("answers checked")
        if not is_right and is_marked:
            self.count("marked as partial")
        elif not is_right:
            self.fail("unmarked stale answers", detail)


def own_text(name: str, version: int) -> str:
    """Each version has the function on another line, and calls it another number of times."""
    padding, calls = "\n" * (version % 7), f"{name}({version})\n" * (1 + version % 3)
    return f"{padding}def {name}(x):\n    return {version}\n{calls}"


class World:
    """Everything that the soak makes is in the package `soak`, beside any real code."""

    def __init__(self, root: Path, env: dict[str, str], agents: int, editors: int) -> None:
        self.root, self._env = root, env
        self.tick = 0
        """The last version of `clock.py` whose write has finished."""
        self.branch: tuple[str] | None = None
        """None during a switch, and a new object after each."""
        self.write("__init__.py", "")
        self.write("clock.py", "def tick_0(): ...\n")
        self.write("shared.py", "\n\n".join(mark(number, 0) for number in range(agents)))
        for number in range(editors):
            self.write(f"draft_{number}.py", own_text(f"draft_{number}", 0))
        self._git("init", "-q")
        for branch, callers in CALLERS.items():
            self._git("checkout", "-q", "-b", branch)
            self.write("branch/base.py", "\n" * callers + "def on_branch(): ...\n")
            for number in range(callers):
                user = "import soak.branch.base\nsoak.branch.base.on_branch()\n"
                self.write(f"branch/user_{number}.py", user)
            self._git("add", "-A")
            self._git("commit", "-q", "-m", branch)
            self.branch = (branch,)

    def path(self, name: str) -> Path:
        return self.root / "soak" / name

    def write(self, name: str, text: str, by_rename: bool = False) -> None:
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".tmp") if by_rename else path
        draft.write_text(text)
        if by_rename:
            os.replace(draft, path)

    def advance(self) -> None:
        self.write("clock.py", f"def tick_{self.tick + 1}(): ...\n", by_rename=True)
        self.tick += 1

    def switch(self) -> None:
        other = "even" if self.branch == ("odd",) else "odd"
        self.branch = None
        self._git("checkout", "-q", other)
        self.branch = (other,)

    def churn(self, rng: random.Random) -> None:
        """Write, break, delete or move files that no question is about."""
        here, there = sorted(("left", "right"), key=lambda name: not self.path(name).exists())
        name, word = f"{here}/file_{rng.randrange(_CHURNED)}.py", f"name_{rng.getrandbits(40)}"
        match rng.randrange(8):
            case 0:
                self.path(name).unlink(missing_ok=True)
            case 1 if self.path(here).exists():
                self.path(here).rename(self.path(there))
            case 2:
                self.write(name, f"def {word}(:\n")
            case _:
                self.write(name, "".join(own_text(f"{word}_{n}", n) for n in range(20)))

    def _git(self, *arguments: str) -> None:
        identity = "-c", "user.name=soak", "-c", "user.email=soak@example.invalid"
        command = ["git", *identity, "-c", "gc.auto=0", "-c", "commit.gpgSign=false", *arguments]
        subprocess.run(command, cwd=self.root, env=self._env, check=True, capture_output=True)


def mark(agent: int, version: int) -> str:
    return f"def mark_{agent}_{version}():\n    return {version}\n"
