"""Apply edits to a working copy, and find those that break a check."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

from bench.common.mcp_client import Client
from bench.editing.trial.checks import Check, Diagnostic, Outcome, regressions, run
from bench.editing.trial.drawn import Drawn
from bench.editing.trial.sources import is_test
from bench.editing.trial.working_copy import WorkingCopy

T = TypeVar("T", bound=Drawn)

_FIRST_TIMEOUT, _LEAST_TIMEOUT = 1800, 180
_SHOWN = 3000


class Judge(ABC, Generic[T]):
    def __init__(self, client: Client, copy: WorkingCopy, checks: Sequence[Check]) -> None:
        self._client, self._copy, self._checks = client, copy, checks
        self._before: list[Outcome] = []
        self.sabotaged: T | None = None
        """An edit that is partly taken back, to show that the checks would notice."""

    def take_baseline(self) -> None:
        for check in self._checks:
            found = run(check, self._copy.root, _FIRST_TIMEOUT)
            if found.status is None or (found.status and check.must_pass):
                raise RuntimeError(f"`{check.command}` fails as it is:\n{found.output[-_SHOWN:]}")
            self._before.append(found)
            said = f"{found.passed} tests pass"
            if not check.must_pass:
                said = f"{len(found.diagnostics)} errors"
            print(f"baseline: {said}, {found.seconds:.0f} s: {check.command}", flush=True)
        self._copy.restore()

    def require_checks_read_the_copy(self, sources: Sequence[str]) -> None:
        """With the source spoiled, a check that still passes is reading some other copy."""
        for path in sources:
            if not is_test(path):
                spoiled = self._copy.originals[path] + b"\n\n) spoiled (\n"
                (self._copy.root / path).write_bytes(spoiled)
        for check, before in zip(self._checks, self._before, strict=True):
            if not self._regressions(check, before):
                raise RuntimeError(f"`{check.command}` does not notice that the copy is spoiled")
        self._copy.restore()

    def judge(self, group: Sequence[T]) -> bool:
        """Check the group at once, and split it until each error has its cause.

        Sets `broke` on each cause, and returns whether there was one.
        """
        if not (made := self._apply(group)):
            return self._judge_parts(group, [])
        found = self._judge_applied(made)
        if rest := [each for each in group if each not in made]:
            found |= self.judge(rest)
        return found

    @abstractmethod
    def _apply(self, group: Sequence[T]) -> Sequence[T]:
        """Make those of the edits that go together, and return them. One alone is always made."""

    @abstractmethod
    def _put_back(self) -> None: ...

    @abstractmethod
    def _new_among(self, before: list[Diagnostic], now: list[Diagnostic]) -> list[Diagnostic]: ...

    def _judge_applied(self, group: Sequence[T]) -> bool:
        errors = self._errors()
        print(f"checked {len(group)}: {errors[0][:200] if errors else 'clean'}", flush=True)
        if not errors:
            return False
        if len(group) == 1:
            group[0].broke = errors[0][:300]
            print(f"  caused by {group[0]}", *(e[:300] for e in errors[:8]), sep="\n    ")
        elif not self._judge_parts(group, errors):
            self._apply(group)
            if not self._errors():
                print(f"FLAKY: the same {len(group)} are clean now", flush=True)
                return False
            others = ", ".join(map(str, group[1:]))
            group[0].broke = f"{errors[0][:300]} (only together with some of {others})"
        return True

    def _judge_parts(self, group: Sequence[T], errors: Sequence[str]) -> bool:
        """An error mostly names its cause, which saves several rounds of halving."""
        words = set(re.findall(r"[\w$]+", " ".join(errors[:3])))
        named = [each for each in group if words & each.words]
        first = named if 0 < len(named) < len(group) else group[: len(group) // 2]
        found = [self.judge(first), self.judge([each for each in group if each not in first])]
        return any(found)

    def _errors(self) -> list[str]:
        """Those of the first check that does worse. The copy is put back afterwards."""
        try:
            found = map(self._regressions, self._checks, self._before)
            return next(filter(None, found), [])
        finally:
            self._put_back()

    def _regressions(self, check: Check, before: Outcome) -> list[str]:
        timeout = max(10 * before.seconds, _LEAST_TIMEOUT)
        return regressions(check, before, run(check, self._copy.root, timeout), self._new_among)
