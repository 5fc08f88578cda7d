"""Run a compiler or a test suite, and tell whether it does worse than it did before."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_DIAGNOSTIC = re.compile(r"(?m)^\s*(?:vet: )?(\S+\.\w+)[:(](\d+)(?:[:,]\d+\)?)?(?::| -) (.*)")
_ERROR = re.compile(
    r"(?m)^.*(?:\berror\b[: ]|\w(?:Error|Exception)\b(?::|$)|^panic: |^E  |\.go:[\d:]+: ).*"
)
_FAILURE = re.compile(r"(?m)^.*\bFAIL(?:ED)?\b.*")
_PASSED = (
    r"^[= ]*(?:\d+ \w+, )*(\d+) passed\b",  # pytest
    r"^ *Tests:? .*?(\d+) passed",  # Vitest and Jest
    r"^ *(\d+) passing\b",  # Mocha
    r"^\W+ pass (\d+)$",  # node --test
    r"(\d+) tests successful",  # JUnit's console
    r"^Ran (\d+) tests? in",  # unittest and Django
    r"Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+$",  # Surefire's total
)
_SKIPPED = (r"^OK \(.*skipped=(\d+)", r"Tests run: .* Skipped: (\d+)$")


class Check(NamedTuple):
    command: str
    """For the shell, in the copy's root."""
    must_pass: bool = True
    """Otherwise it is a checker that has complaints already, and only new ones count."""


class Diagnostic(NamedTuple):
    path: str
    line: str
    message: str
    text: str
    """The whole line."""


class Outcome(NamedTuple):
    status: int | None
    """None after a timeout."""
    output: str
    seconds: float

    @property
    def passed(self) -> int:
        """The tests that passed. `go test` names them only with `-v`."""

        def total(patterns: tuple[str, ...]) -> int:
            return sum(int(n) for each in patterns for n in re.findall(each, self.output, re.M))

        return total(_PASSED) - total(_SKIPPED) + self.output.count("--- PASS: ")

    @property
    def diagnostics(self) -> list[Diagnostic]:
        found = _DIAGNOSTIC.finditer(self.output)
        return list(dict.fromkeys(Diagnostic(m[1], m[2], m[3], m[0].strip()) for m in found))


Comparison = Callable[[list[Diagnostic], list[Diagnostic]], list[Diagnostic]]
"""Which of a checker's later diagnostics are new."""


def on_other_lines(before: list[Diagnostic], now: list[Diagnostic]) -> list[Diagnostic]:
    """For an edit that changes the names in messages, and leaves each line where it is."""
    known = {(each.path, each.line) for each in before}
    return [each for each in now if (each.path, each.line) not in known]


def said_more_often(before: list[Diagnostic], now: list[Diagnostic]) -> list[Diagnostic]:
    """For an edit that takes old errors to other files and lines."""
    more = Counter(each.message for each in now) - Counter(each.message for each in before)
    known = {(each.path, each.message) for each in before}
    new = [each for each in now if each.message in more]
    return sorted(new, key=lambda each: (each.path, each.message) in known)


def run(check: Check, root: Path, timeout: float) -> Outcome:
    # An editable install leads to the original, so the copy has to come first.
    imported = [str(root), str(root / "src"), *filter(None, [os.environ.get("PYTHONPATH")])]
    env = {"PYTHONPATH": os.pathsep.join(imported), "PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}
    started = time.monotonic()
    with subprocess.Popen(
        check.command,
        shell=True,
        cwd=root,
        env=os.environ | env | {"PWD": str(root)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            said = process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired as expired:
            said = expired.output or b""
        finally:
            if (status := process.returncode) is None:
                os.killpg(process.pid, signal.SIGKILL)
    output = _COLOUR.sub("", said.decode(errors="replace")).replace(f"{root}/", "")
    return Outcome(status, output, time.monotonic() - started)


def regressions(
    check: Check, before: Outcome, now: Outcome, compare: Comparison = on_other_lines
) -> list[str]:
    """What is worse now, the most telling line first. Empty if nothing is."""
    if now.status is None:
        return [f"no end after {now.seconds:.0f} s"]
    if not check.must_pass and (new := compare(before.diagnostics, now.diagnostics)):
        return [each.text for each in new]
    if now.status not in (0, before.status):
        usual = set(map(_timeless, before.output.split("\n")))
        lines = _ERROR.findall(now.output) + _FAILURE.findall(now.output)
        last = now.output.strip().rpartition("\n")[2]
        return [line.strip() for line in lines if _timeless(line) not in usual] or [
            f"exit status {now.status}: {last}"
        ]
    if now.passed < before.passed:
        return [f"{now.passed} tests pass, where {before.passed} did"]
    return []


def _timeless(line: str) -> str:
    """Passing tests log errors too, each time with other times and ports."""
    return re.sub(r"\d+", "", line)
