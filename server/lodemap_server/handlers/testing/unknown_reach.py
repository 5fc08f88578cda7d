"""Decide which of the tests that drive the program from outside a change selects.

Such a test may run any part of the program, so all are selected, unless a coverage map has seen
what they run.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property

from lodemap_index.api.files import is_test_file, test_rules_of
from lodemap_index.api.types import FUNCTION_KINDS
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing import outside_tests
from lodemap_server.handlers.testing.changes import Change
from lodemap_server.handlers.testing.coverage_map import CoverageMap
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.outside_tests import Outside
from lodemap_server.handlers.testing.picks import Pick, Picks
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.handlers.testing.reach import is_folder_setup
from lodemap_verify import ids
from lodemap_verify.projects import Project, kind_of_source
from lodemap_verify.runners.javascript_choice import runs_playwright

_RANK = 7


class UnknownReach:
    def __init__(
        self, query: Query, layout: ProjectLayout, cases: DeclaredTests, coverage: CoverageMap
    ) -> None:
        self._query, self._layout, self._cases, self._coverage = query, layout, cases, coverage

    @cached_property
    def _groups(self) -> list[Outside]:
        return outside_tests.find(self._query, self._layout, self._cases)

    def add(
        self,
        picks: Picks,
        changes: Sequence[Change],
        concerned: Sequence[Project],
        unsure: Sequence[str],
    ) -> None:
        """`unsure` are the tests that the map says nothing of, or nothing current."""
        changes = [change for change in changes if self._is_of_program(change, picks)]
        if not changes:
            return
        paths, is_measured = [change.path for change in changes], self._is_measured(changes, picks)
        for number, group in enumerate(self._groups):
            tests = self._near(group, paths, concerned, picks)
            if group.is_in_process and is_measured:
                tests = {test for test in unsure if ids.is_among(test, tests)}
            for test in self._new(tests, picks):
                picks.add(test, Pick((_RANK, number), group.reason, "symbol"))
            for project in concerned if group.is_cut else ():
                why = "tests drive the program from outside, and not all of them could be found"
                picks.whole.setdefault(project, Pick((), why, "project"))

    def other_runners(self, files: Collection[str]) -> dict[str, str]:
        """For those of some test files that their project's runner does not run, what does."""
        if not any(driver.runner for file in files for driver in test_rules_of(file).drivers):
            return {}
        layout = self._layout

        @cache
        def has_playwright(project: Project | None) -> bool:
            return bool(project and runs_playwright(project, layout.runner(project), layout.read))

        return {
            file: group.runner
            for group in self._groups
            for file in ids.by_file(group.tests)
            if group.runner and file in files
            if group.runner != "playwright" or not has_playwright(layout.project_of(file))
        }

    def _near(
        self, group: Outside, paths: Sequence[str], concerned: Sequence[Project], picks: Picks
    ) -> set[str]:
        """Those of a group that can get at some files, and that no whole project stands for."""
        layout, found = self._layout, set[str]()
        loose, has_only_tests = set(self._cases.loose_files(paths)), cache(layout.has_only_tests)
        only_scripts = all(kind_of_source(path) == "node" for path in paths)
        for file, tests in ids.by_file(group.tests).items():
            project = None if file in layout.loose_test_files else layout.project_of(file)
            if project in picks.whole and not group.runner:
                continue
            # Starting a server in another language runs no script that it has for browsers.
            if group.kind == "container" and only_scripts and kind_of_source(file) != "node":
                continue
            if group.kind == "browser" or file in loose or project in concerned:
                found.update(tests)
            elif project is not None and not group.is_in_process:
                # Another process needs no dependency: a suite may test a program in any language.
                is_above = any(map(project.holds, paths))
                found.update(tests if is_above or has_only_tests(project) else ())
        return found

    def _new(self, tests: set[str], picks: Picks) -> Iterable[str]:
        """Those not chosen yet, with a file's id in place of those of all of its tests."""
        new = sorted(test for test in tests if not ids.is_among(test, picks.tests))
        for file, chosen in ids.by_file(new).items():
            is_whole = all(
                ids.is_among(test, tests) or ids.is_among(test, picks.tests)
                for test in self._cases.leaves(file)
            )
            yield from [file] if is_whole and chosen[1:] else chosen

    def _is_of_program(self, change: Change, picks: Picks) -> bool:
        """A helper among the tests counts, as it may be an application that they serve."""
        path = change.path
        if self._layout.is_prose(path):
            return path in picks.loaded_documents
        if not change.is_code:
            return True
        if is_test_file(path):
            is_gone = change.state == "deleted"
            return not (is_gone or self._cases.in_file(path) or is_folder_setup(path))
        symbols = [node.symbol(self._query) for node in change.nodes]
        is_inline = all(s and self._cases.is_test_code(path, s.at) for s in symbols)
        return not (symbols and is_inline) or bool(change.gone or change.loading or change.imports)

    def _is_measured(self, changes: Sequence[Change], picks: Picks) -> bool:
        """Whether the map has seen each test that runs some changes in its own process."""
        if not all(self._coverage.has(change.path) and not change.is_whole for change in changes):
            return False
        symbols = [node.symbol(self._query) for change in changes for node in change.nodes]
        # A question about a function is about its calls, and not about where it is registered.
        only_calls = all(c.state == "asked" and not c.loading for c in changes) and all(
            symbol and symbol.kind in FUNCTION_KINDS for symbol in symbols
        )
        return not picks.runs_on_import and (only_calls or not picks.changes_loading)
