"""Choose the tests for some changes. When unsure, it takes more and says why."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, get_args

from lodemap_base.errors import Refusal
from lodemap_index.api import relations
from lodemap_index.api.files import is_test_file
from lodemap_index.api.relations import Node
from lodemap_index.api.types import Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.api.check_plan import Granularity
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.testing.changes import Change, of_diff, of_targets
from lodemap_server.handlers.testing.coverage_map import CoverageMap
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.likeness import unlikeness
from lodemap_server.handlers.testing.picks import Pick, Picks
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.handlers.testing.reach import WALK_SECONDS, Reach
from lodemap_server.handlers.testing.starting_points import Start
from lodemap_server.handlers.testing.trail import LOADED
from lodemap_server.handlers.testing.unknown_reach import UnknownReach
from lodemap_server.storage import run_store
from lodemap_verify import ids
from lodemap_verify.coverage_store import CoverageStore, Damaged
from lodemap_verify.projects import Project

T = TypeVar("T")

_LAST = (9,)
_MOST_SAMPLED = 30


@dataclass
class Selection:
    tests: list[tuple[str, Pick]] = field(default_factory=list)
    """Nearest first."""
    whole: dict[Project, Pick] = field(default_factory=dict)
    owners: list[Project] = field(default_factory=list)
    dependents: list[Project] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stale: bool = False
    is_cut: bool = False
    count: int = 0
    """The single tests that the ids stand for, as far as that is known."""
    unknown_reach: int = 0
    """Those of them that drive the program from outside, and reach the change by no sure way."""
    other_runners: dict[str, str] = field(default_factory=dict)
    """For a test file that its project's runner does not run, the program that does."""
    mapped: int = 0

    @property
    def resolution(self) -> Granularity:
        picks = [*self.whole.values(), *[pick for _, pick in self.tests]]
        used: list[Granularity] = ["none", *[pick.resolution for pick in picks]]
        return max(used, key=get_args(Granularity).index)


class Selector:
    def __init__(self, query: Query, layout: ProjectLayout, stored: CoverageStore) -> None:
        self._query, self._layout = query, layout
        self.cases = DeclaredTests(query, layout)
        self._coverage = CoverageMap(query, stored)
        self._unknown_reach = UnknownReach(query, layout, self.cases, self._coverage)

    def select(
        self, changes: Sequence[Change], failed: Sequence[str] = (), seconds: float = WALK_SECONDS
    ) -> Selection:
        layout, coverage = self._layout, self._coverage
        live = [change for change in changes if not change.is_inert]
        owners = list(
            dict.fromkeys(
                p
                for c in live
                if not layout.is_prose(c.path)
                for p in layout.projects.owners(c.path)
                if layout.is_part_of(c.path, p)
            )
        )
        dependents = layout.projects.dependents(owners)
        concerned = [project for project in (*owners, *dependents) if project in layout.tested]
        picks = self._walk(live, coverage if coverage.tests else None, seconds)
        if picks.is_cut:
            why = "more code depends on the change than can be followed"
            for project in concerned:
                picks.whole.setdefault(project, Pick((), why, "project"))
            for file in self.cases.loose_files([change.path for change in live]):
                picks.add(file, Pick((8,), why, "project"))
            runners = filter(None, map(layout.runner, concerned))
            if not coverage.tests and any(runner.coverage != "none" for runner in runners):
                picks.note("those listed are the nearest; `check` with coverage narrows the rest")
        for project in [p for p in dependents if p in concerned and p not in picks.whole]:
            if not self._is_linked(project):
                why = f"it depends on {owners[0].label}, by imports that cannot be followed"
                picks.whole[project] = Pick((), why, "project")
        unsure = []
        if coverage.tests and any(change.is_code for change in live):
            partial = [project for project in concerned if project not in picks.whole]
            unsure = self._unsure(partial)
            self._add_unsure(picks, live, partial, unsure, seconds)
        unknown_reach = self._add_unknown_reach(picks, live, concerned, unsure)
        for test in failed:
            if ids.file_of(test) in layout.snapshot.entries:
                picks.add(test, Pick(_LAST, "failed when it last ran", "none"))
        is_new = any(c.is_code and c.state == "added" and not coverage.has(c.path) for c in live)
        is_behind = any(coverage.is_behind(change.path) for change in live)
        tests = self._shortest(picks.tests, live)
        return Selection(
            tests,
            picks.whole,
            owners,
            dependents,
            picks.notes,
            stale=bool(coverage.tests and live and (is_new or is_behind or coverage.drifted)),
            is_cut=picks.is_cut,
            count=self._count([test for test, _ in tests]),
            unknown_reach=unknown_reach,
            other_runners=self._unknown_reach.other_runners(ids.by_file(picks.tests)),
            mapped=len(coverage.tests),
        )

    def ran(self, path: str, function: Symbol) -> Selection | None:
        """The tests that ran a function, by the map alone; None if it knows of none."""
        if not self._coverage.has(path):
            return None
        mapped = self._coverage.ran_range(path, function.line, function.end_line)
        tests = sorted(test.id for test in mapped if test.id in self._coverage.tests)
        pick = Pick((), f"ran {function.name}", "line")
        return Selection([(test, pick) for test in tests], count=len(tests)) if tests else None

    def _walk(
        self, changes: Sequence[Change], coverage: CoverageMap | None, seconds: float
    ) -> Picks:
        reach = Reach(self._query, self._layout, self.cases, coverage)
        for change in changes:
            Start(self._query, self._layout, self.cases, reach, change).begin()
        return reach.walk(seconds)

    def _add_unknown_reach(
        self,
        picks: Picks,
        changes: Sequence[Change],
        projects: Sequence[Project],
        unsure: Sequence[str],
    ) -> int:
        """Add the tests that drive the program, and count them. A guess makes no reach known."""
        guesses = {test: pick for test, pick in picks.tests.items() if pick.is_guess}
        picks.tests = {test: pick for test, pick in picks.tests.items() if not pick.is_guess}
        known = self._count(list(picks.tests))
        self._unknown_reach.add(picks, changes, projects, unsure)
        unknown = self._count(list(picks.tests)) - known
        for test, pick in guesses.items():
            # That a test may load some file says less than that it drives the program.
            is_weak = pick.rank[0] & LOADED
            picks.add(test, pick._replace(rank=(8, *pick.rank)) if is_weak else pick)
        return unknown

    def _is_linked(self, project: Project) -> bool:
        """Whether the index follows a project's imports into what it needs."""
        if project.kind not in ("python", "node"):
            return True
        query, layout = self._query, self._layout
        for needed in layout.projects.dependencies([project]):
            if needed.name in project.needs:
                word = needed.name.rpartition("/")[2].replace(
                    "-", "_" if project.kind == "python" else "-"
                )
                sources = layout.sources(project)
                # One test whose import can be followed says nothing of the program's imports.
                sources = [path for path in sources if not is_test_file(path)] or sources
                users = [path for path in sources if word in layout.read(path)]
                if not any(
                    needed in layout.projects.owners(node.path)
                    for path in query.each(users[:_MOST_SAMPLED])
                    for node in relations.imports_in_brief(query, Node(path)).nodes
                ):
                    return False
        return True

    def _unsure(self, projects: Sequence[Project]) -> list[str]:
        """The tests that the map says nothing of, or nothing current."""
        coverage, labels = self._coverage, {project.label for project in projects}
        files = [
            f
            for p in projects
            for f in self._layout.test_files(p)
            if not coverage.knows_every_test(f)
        ]
        declared = [test for file in self._query.each(files) for test in self.cases.leaves(file)]
        unmapped = [
            t
            for t in ids.unmatched(declared, coverage.tests)
            if not ids.is_among(t, coverage.tests)
        ]
        drifted = [test for test in coverage.drifted if coverage.tests[test].project in labels]
        return [*unmapped, *drifted]

    def _add_unsure(
        self,
        picks: Picks,
        changes: Sequence[Change],
        projects: Sequence[Project],
        unsure: Sequence[str],
        seconds: float,
    ) -> None:
        """What the map cannot tell is left to the static graph."""
        coverage, labels = self._coverage, {project.label for project in projects}
        for mapped in coverage.tests.values():
            if mapped.opaque and mapped.project in labels:
                why = "runs code that the map cannot see, as in another process"
                picks.add(mapped.id, Pick((8,), why, "line"))
        unsure = [test for test in unsure if not ids.is_among(test, picks.tests)]
        if not unsure:
            return
        static = self._walk(changes, None, seconds)
        narrower = {
            wider: pick for test, pick in static.tests.items() for wider in ids.enclosing(test)
        }
        for test in unsure:
            found = [static.tests[t] for t in ids.enclosing(test) if t in static.tests]
            found += [narrower[test]] if test in narrower else []
            if static.is_cut:
                found.append(Pick((8,), "may reach the change", "symbol"))
            if found:
                state = (
                    "has changed since the map" if test in coverage.tests else "is not in the map"
                )
                picks.add(test, found[0]._replace(reason=f"{found[0].reason}; it {state}"))

    def _shortest(
        self, picks: dict[str, Pick], changes: Sequence[Change]
    ) -> list[tuple[str, Pick]]:
        """All of a test's parameters go under its name; an id that a nearer one holds goes."""
        known = Counter(map(ids.without_parameters, self._coverage.tests))
        chosen = Counter(
            ids.without_parameters(test) for test in picks if test in self._coverage.tests
        )
        kept: dict[str, Pick] = {}
        unlike = unlikeness(self._query, changes)
        order = sorted((p.rank, unlike(ids.file_of(test)), p, test) for test, p in picks.items())
        for *_, pick, test in order:
            name = ids.without_parameters(test)
            test = name if known[name] > 1 and chosen[name] == known[name] else test
            if not ids.is_among(test, kept):
                kept[test] = pick
        return list(kept.items())

    def _count(self, tests: Sequence[str]) -> int:
        chosen, known = set(tests), self._coverage.tests
        mapped = [test for test in known if ids.is_among(test, chosen)]
        rest = set(ids.unmatched(tests, mapped))
        files = [file for file in ids.by_file(rest) if file in self._layout.snapshot.entries]
        leaves = [t for file in files for t in self.cases.leaves(file) if ids.is_among(t, rest)]
        return len(mapped) + sum(map(self.cases.count, leaves)) + len(ids.unmatched(rest, leaves))


def with_selector(call: Call, layout: ProjectLayout, use: Callable[[Selector], T]) -> T:
    """Damage may show at any reading of the map; the work is then done again without it."""
    try:
        with contextlib.closing(CoverageStore(run_store.map_path(layout.snapshot.root))) as stored:
            return use(Selector(call.query, layout, stored))
    except Damaged as error:
        call.warnings.append(f"the coverage map is not used: {error}; `check` can make it anew")
        return use(Selector(call.query, layout, CoverageStore(None)))


def affected(
    call: Call, layout: ProjectLayout, targets: Sequence[str], base: str
) -> tuple[list[Change], Selection]:
    """For some targets or, with none, for a diff. Raises Ambiguous."""
    if targets and base:
        raise Refusal("both targets and `base` are given; ask about one of them")
    failed = []
    if targets:
        found = of_targets(call.query, layout, targets)
    else:
        found = of_diff(call, layout, base)
        try:
            with run_store.history(layout.snapshot.root) as history:
                failed = [failure.test for failure in history.failures()]
        except Refusal as refusal:
            call.warnings.append(f"earlier failures are left out: {refusal}")
    return found, with_selector(call, layout, lambda selector: selector.select(found, failed))


def why_none(layout: ProjectLayout, changes: Sequence[Change]) -> str:
    if not changes:
        return "nothing has changed"
    if all(change.is_inert or layout.is_prose(change.path) for change in changes):
        what = "it holds" if changes[0].state == "asked" else "the changes are"
        return f"no test reaches this: {what} only comments or prose"
    return "no test reaches this"
