"""Find the tests that drive the program from outside, and so name none of the code that they run.

A language's `Driver`s tell the code that does so, such as `TestClient(app)`. From each such place
the usual walk leads to the tests, through fixtures, set-up, base classes and helpers.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from lodemap_index.api import relations
from lodemap_index.api.files import Driver, test_rules_of
from lodemap_index.api.relations import Node
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.project_layout import ProjectLayout, is_commented
from lodemap_server.handlers.testing.reach import WALK_SECONDS, Reach
from lodemap_server.handlers.testing.trail import Trail

_MEANS = {
    "browser": "a browser",
    "process": "another process",
    "network": "the network",
    "client": "an HTTP client",
    "container": "a framework's container",
    "command": "a command runner",
}
_ONLY_NAMED = re.compile(rb"[A-Z]\w*(::\w+)* *(,|\n)")
_SUPPORT = re.compile(
    r"(?i)(^|[/_.-])(tests?|testing|test_?(util|helper|support|kit|case|lib)s?|e2e|cypress"
    r"|playwright)[/_.-]"
)


@dataclass(frozen=True)
class Outside:
    """The tests that use one means."""

    kind: str
    runner: str
    tests: list[str]
    is_cut: bool
    """Whether there may be others."""
    is_guess: bool
    """Whether it is only possible that they come to the code which uses the means."""

    @property
    def reason(self) -> str:
        verb = "may drive" if self.is_guess else "drives"
        return f"{verb} the program through {_MEANS[self.kind]}"

    @property
    def is_in_process(self) -> bool:
        """Whether a coverage map sees what these tests run."""
        return self.kind in ("client", "container", "command")


def find(query: Query, layout: ProjectLayout, cases: DeclaredTests) -> list[Outside]:
    """The sure ones come first, and among them those that a map cannot see."""
    walks = defaultdict[tuple[str, str], _AmongTests](lambda: _AmongTests(query, layout, cases))
    for path, offset, driver in _signs(query, layout):
        walks[driver.kind, driver.runner].site(path, offset, Trail(path))
    found = []
    for kind, runner in sorted(walks, key=lambda key: (list(_MEANS).index(key[0]), key[1])):
        picks = walks[kind, runner].walk(WALK_SECONDS)
        for is_guess in False, True:
            tests = sorted(test for test, pick in picks.tests.items() if pick.is_guess == is_guess)
            found.append(Outside(kind, runner, tests, picks.is_cut, is_guess))
    return sorted(found, key=lambda group: group.is_guess)


class _AmongTests(Reach):
    """A walk that stays out of the program, whose own requests and processes drive nothing."""

    def __init__(self, query: Query, layout: ProjectLayout, cases: DeclaredTests) -> None:
        super().__init__(query, layout, cases, None)

    def is_test_code(self, path: str, offset: int) -> bool:
        return bool(_SUPPORT.search(path)) or super().is_test_code(path, offset)

    def site(self, path: str, offset: int, trail: Trail) -> None:
        if self.is_test_code(path, offset) and not (trail.is_guess and self._offers(path, offset)):
            super().site(path, offset, trail)

    def loaded(self, path: str, trail: Trail) -> None:
        if _serves_tests(self._layout, path):
            super().loaded(path, trail)

    def _offers(self, path: str, offset: int) -> bool:
        """Whether shared set-up only names a helper, as to mix it in. That runs none of it."""
        is_top_level = relations.holder_of(self._query, path, offset) == Node(path)
        is_named = _ONLY_NAMED.match(self._query.snapshot.source(path).data, offset)
        return is_top_level and bool(is_named) and not self._cases.in_file(path)


def _serves_tests(layout: ProjectLayout, path: str) -> bool:
    return bool(_SUPPORT.search(path)) or layout.may_hold_tests(path)


def _signs(query: Query, layout: ProjectLayout) -> Iterator[tuple[str, int, Driver]]:
    snapshot = query.snapshot
    files = [
        path
        for path in snapshot.code
        if test_rules_of(path).drivers and not layout.is_output(path)
        if _serves_tests(layout, path)
    ]
    kept = dict[str, Driver]()

    @cache
    def applies(driver: Driver) -> bool:
        return not driver.needs or any(map(snapshot.mentioning, driver.needs.split()))

    for path in query.in_time(files):
        source, rules = snapshot.source(path), test_rules_of(path)
        for driver in filter(applies, rules.drivers):
            for found in re.finditer(driver.sign.encode(), source.data):
                if is_commented(source.data, found.start()):
                    continue
                field = None
                if driver.kind == "client" and rules.kept_client:
                    line = source.line(source.line_of(found.start()))
                    field = re.fullmatch(rules.kept_client, line)
                if field:
                    kept[field[1]] = driver
                else:
                    yield path, found.start(), driver
    # A base class often makes a client for all of its tests, though few of them use it.
    for name, driver in kept.items():
        used = re.compile(rb"\.%s\b(?!(: *[\w.]+)? *=[^=])" % name.encode())
        for path in query.in_time(snapshot.mentioning(name)):
            if _serves_tests(layout, path):
                for found in used.finditer(snapshot.source(path).data):
                    yield path, found.start() + 1, driver
