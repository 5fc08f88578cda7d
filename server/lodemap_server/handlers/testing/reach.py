"""Walk from a change to the tests that it can affect.

The walk follows uses. Where a use lies in a function that the coverage map knows, the map says
which tests ran it and the walk ends; with no map, it goes on until it arrives in a test.
"""

import heapq
import itertools
import posixpath
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lodemap_index.api import relations, targets
from lodemap_index.api.files import is_test_file, test_rules_of
from lodemap_index.api.navigation import (
    Decl,
    Use,
    Uses,
    extended_by,
    registered,
    route_targets,
    unexplained,
    uses_of,
    wired,
)
from lodemap_index.api.relations import Node
from lodemap_index.api.types import CLASS_KINDS, DATA_KINDS, MODULE_BINDING, Role, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.api.check_plan import Granularity
from lodemap_server.handlers.testing import indirect_calls
from lodemap_server.handlers.testing.changes import current_code
from lodemap_server.handlers.testing.coverage_map import CoverageMap
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.picks import Pick, Picks
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.handlers.testing.trail import CERTAIN, LOADED, POSSIBLE, Trail
from lodemap_verify.coverage_store import IMPORT, Mapped
from lodemap_verify.projects import kind_of_source

WALK_SECONDS = 4.0
_MOST_STEPS = 2000
_SLOWEST = 3
_SET_UP = re.compile(
    r"(?i)^(async_?)?(set_?up|tear_?down|pytest_|TestMain$|init$)"
    r"|autouse|\b(Before|After|SetUp|TearDown|Initialize|Cleanup)\w*\b|TestInitialize"
)


class Reach:
    def __init__(
        self,
        query: Query,
        layout: ProjectLayout,
        cases: DeclaredTests,
        coverage: CoverageMap | None,
    ) -> None:
        self._query, self._layout, self._cases, self.coverage = query, layout, cases, coverage
        self.picks = Picks()
        self._queue: list[tuple[int, int, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._best: dict[object, tuple[int, int]] = {}

    def _now(self) -> float:
        """Reading a library for the first time must not cut a walk short."""
        return time.monotonic() - self._query.library_seconds

    def walk(self, seconds: float) -> Picks:
        """The seconds are those of work, so that a busy machine gives the same answer."""
        if self._queue and self.coverage is None:
            wired.find_requests(self._query)
        spent, deadline = time.thread_time() + seconds, self._now() + _SLOWEST * seconds
        while self._queue and time.thread_time() < spent and self._now() < deadline:
            if time.monotonic() > self._query.deadline:
                break
            doubt, distance, *_ = self._queue[0]
            # A walk that cannot end is only good for its nearest tests.
            if len(self._best) > _MOST_STEPS and (doubt != CERTAIN or distance > 1):
                break
            heapq.heappop(self._queue)[-1]()
        self.picks.is_cut = bool(self._queue or self._query.unsearched)
        return self.picks

    def is_mapped(self, path: str) -> bool:
        return self.coverage is not None and self.coverage.has(path)

    def is_test_code(self, path: str, offset: int) -> bool:
        return self._cases.is_test_code(path, offset)

    def symbol(self, node: Node, trail: Trail) -> None:
        """What a symbol is, or does, may differ."""
        found, resolution = node.symbol(self._query), self._resolution(node.path)
        if found is None or found.kind in CLASS_KINDS or not self.tests_at(node, trail, resolution):
            self._later(node, trail, partial(self._visit, node, trail))

    def mentions(self, node: Node, trail: Trail) -> None:
        """A symbol may be used wherever its name stands unexplained, as in a string."""
        step = partial(self._visit_mentions, node, trail)
        self._later(("mentions", node), replace(trail, doubt=POSSIBLE), step)

    def loaded(self, path: str, trail: Trail) -> None:
        """Loading a file may fail, or leave other things behind."""
        trail = replace(trail, doubt=trail.doubt | LOADED) if trail.distance else trail
        self._later(path, trail, partial(self._visit_loaded, path, trail))

    def site(self, path: str, offset: int, trail: Trail) -> None:
        """The code at a place may behave differently."""
        holder = relations.holder_of(self._query, path, offset)
        routes = [node.route for node in relations.routes_around(self._query, path, offset)]
        self.requests(routes, trail)
        is_top_level = holder == Node(path)
        if self.coverage is not None and self.coverage.has(path):
            line = self._query.snapshot.source(path).line_of(offset)
            is_known = self.coverage.is_by_file(path) or current_code(self._query, path).function(
                line
            )
            if is_known and (ran := self.coverage.ran_lines(path, [line])) is not None:
                self.ran(ran, trail, "file" if self.coverage.is_by_file(path) else "line")
                self.tests_at(holder, trail, "line")
                return
        if not is_top_level:
            self.symbol(holder, trail)
        elif not self._is_idle(path, offset):
            self.loaded(path, trail)

    def requests(self, routes: Sequence[int], trail: Trail) -> None:
        """What some routes do may differ."""
        if routes and self.coverage is None:
            name = route_targets.titles(self._query, routes[:1])
            self.follow(wired.requests_to(self._query, routes), name, trail)

    def template(self, path: str, trail: Trail) -> None:
        """What a template puts out may differ."""
        self._later(("template", path), trail, partial(self._visit_template, path, trail))

    def _visit_template(self, path: str, trail: Trail) -> None:
        uses = wired.uses_of_file(self._query, path)
        self.follow(uses, path, trail)
        if not uses.certain:
            self.in_strings(posixpath.basename(path), trail)

    def follow(self, uses: Uses, name: str, trail: Trail) -> None:
        for doubt, found in (CERTAIN, uses.certain), (POSSIBLE, uses.possible):
            for path, start, _, role in found:
                # A page's link runs no handler, and a front end's own tests mock their requests.
                if role == Role.IMPORT or (role == Role.REQUEST and not is_test_file(path)):
                    continue
                if self._layout.is_code(path):
                    self.site(path, start, trail.on(name, doubt))
                elif role == Role.WIRING and targets.is_template(self._query, path):
                    self.template(path, trail.on(name, doubt))

    def ran(self, tests: Iterable[Mapped], trail: Trail, resolution: Granularity) -> None:
        """Take what the map has answered."""
        for test in tests:
            if not test.id.startswith(IMPORT):
                if self.coverage is not None and test.id in self.coverage.tests:
                    self.picks.add(test.id, trail.pick(resolution, test.size))
            elif (module := test.id.removeprefix(IMPORT)) in self._query.snapshot.entries:
                self.picks.runs_on_import |= not trail.distance and not self._cases.in_file(module)
                why = f"loads {module}, which runs {trail.origin} at import time"
                self.loaded(module, replace(trail.on(module), why=why))
            elif not module:
                for project in [p for p in self._layout.tested if p.label == test.project]:
                    verb = "may run" if trail.is_guess else "runs"
                    why = f"{trail.origin} {verb} outside any test"
                    self.picks.whole.setdefault(project, Pick((), why, "project"))

    def pick(self, tests: Iterable[str], trail: Trail, resolution: Granularity = "symbol") -> None:
        for test in tests:
            self.picks.add(test, trail.pick(resolution))

    def tests_at(self, node: Node, trail: Trail, resolution: Granularity) -> bool:
        """Take the tests that a symbol is, and say whether it is one."""
        tests = self._cases.of(node)
        self.pick(tests, trail, resolution)
        return bool(tests)

    def folder(self, path: str, trail: Trail) -> None:
        """Every test beside or below a file, as for a conftest.py."""
        prefix = posixpath.join(posixpath.dirname(path), "")
        files = [
            file
            for project in self._layout.tested
            for file in self._layout.test_files(project)
            if file.startswith(prefix) and kind_of_source(file) == kind_of_source(path)
        ]
        verb = "reaches" if trail.distance else "holds"
        why = f"is set up by {path}, which {verb} {trail.origin}"
        holding = [file for file in self._query.each(files) if self._cases.in_file(file)]
        self.pick(holding, trail.loading(path, why))

    def in_strings(
        self, name: str, trail: Trail, *, is_dotted: bool = False, beside: str = ""
    ) -> None:
        """What is looked up by its name: a fixture, a plugin, a data file.

        With `beside`, only by code in the language of that file.
        """
        before = rb"[.:]" if is_dotted else rb"""["'`./:]"""
        spelled = re.compile(before + re.escape(name.encode()) + rb"""["'`]""")
        word = max(re.findall(r"\w+", name) or [name], key=len)
        for path in self._query.in_time(self._query.snapshot.mentioning(word)):
            if beside and kind_of_source(path) != kind_of_source(beside):
                continue
            text = self._query.snapshot.source(path).data if self._layout.is_code(path) else b""
            for found in spelled.finditer(text):
                if not re.search(
                    rb"__all__[^\])]*$", text[max(0, found.start() - 4000) : found.start()]
                ):
                    self.site(path, found.start(), trail.on(name, POSSIBLE))

    def by_name(self, name: str, beside: str, is_member: bool, trail: Trail) -> None:
        """The uses of what is gone no longer resolve, so they are known by their spelling."""
        query = self._query
        for path in query.each(query.snapshot.mentioning(name)):
            if kind_of_source(path) != kind_of_source(beside) or not self._layout.is_code(path):
                continue
            unit = query.unit(path)
            for site in unit.facts.sites(name):
                if site.role != Role.DECLARE and (
                    is_member or not query.resolver.site(unit, site).hits
                ):
                    self.site(path, site.start, trail.on(name, POSSIBLE if is_member else CERTAIN))

    def _resolution(self, path: str) -> Granularity:
        return "line" if self.is_mapped(path) else "symbol"

    def _later(self, key: object, trail: Trail, step: Callable[[], None]) -> None:
        rank = trail.doubt, trail.distance
        if key not in self._best or rank[0] < self._best[key][0]:
            self._best[key] = rank
            heapq.heappush(self._queue, (*rank, next(self._order), step))

    def _is_idle(self, path: str, offset: int) -> bool:
        """Whether a top-level use only hands a name on, or runs only in a script."""
        source, rules = self._query.snapshot.source(path), test_rules_of(path)
        if rules.main_guard and rules.main_guard.search(source.data):
            return source.line_of(offset) in current_code(self._query, path).script
        start = max(0, offset - 2000)
        return bool(rules.reexport and rules.reexport.search(source.data, start, offset))

    def _visit(self, node: Node, trail: Trail) -> None:
        query, path = self._query, node.path
        symbol = node.symbol(query)
        if symbol is None:
            self.loaded(path, trail)
            return
        name, is_mapped = query.outline(path).qualified(symbol), self.is_mapped(path)
        is_test = self.tests_at(node, trail, self._resolution(path))
        self.pick(self._cases.examples(node), trail.on(name))
        if self.coverage is not None and is_mapped:
            ran = self.coverage.ran_range(path, symbol.line, symbol.end_line)
            onward = trail if trail.distance else replace(trail, why=trail.why or f"ran {name}")
            self.ran([test for test in ran if not test.id.startswith(IMPORT)], onward, "line")
            if symbol.kind not in DATA_KINDS | CLASS_KINDS:
                self._at_import(node, symbol, trail)
        uses = uses_of(query, relations.decls_of(query, node))
        certain = [
            use for use in uses.certain if use.role != Role.IMPORT and not _is_in(use, node, symbol)
        ]
        # That a test calls it says nothing of how the program comes to run it.
        is_helper = self.is_test_code(path, symbol.at)
        is_used = any(is_helper or not self.is_test_code(*u[:2]) for u in _in_code(certain))
        self.follow(Uses(_by_frameworks(certain), _by_frameworks(uses.possible)), name, trail)
        certain = indirect_calls.without_siblings(query, node, _in_code(certain))
        possible = indirect_calls.plausible(query, node, _in_code(uses.possible))
        if self.coverage is None and (
            indirect := indirect_calls.indirect_call(query, node, certain, possible)
        ):
            self.symbol(indirect.owner, trail.on(name, POSSIBLE))
            self.in_strings(indirect.name, trail, is_dotted=True)
            certain, possible = indirect.direct, []
        self.follow(Uses(certain, list(possible)), name, trail)
        self.requests(wired.routes_through(query, relations.decls_of(query, node)), trail.on(name))
        if not is_test:
            self._unspoken(node, symbol, is_used, trail)

    def _visit_mentions(self, node: Node, trail: Trail) -> None:
        for each in unexplained(self._query, relations.decls_of(self._query, node)):
            onward = trail.on(each.path, POSSIBLE)
            if examples := self._cases.examples_at(each.path, each.start):
                self.pick(examples, onward)
            elif self._layout.is_code(each.path):
                self.site(each.path, each.start, onward)
            elif targets.is_template(self._query, each.path):
                self.template(each.path, onward)
            else:  # A configuration file acts through the code that names it.
                name = posixpath.basename(each.path)
                self._later(("named", name), onward, partial(self.in_strings, name, onward))

    def _at_import(self, node: Node, symbol: Symbol, trail: Trail) -> None:
        code = current_code(self._query, node.path)
        body = [
            n
            for n in range(symbol.line, symbol.end_line + 1)
            if n in code.rows and code.function(n)
        ]
        ran = self.coverage.ran_lines(node.path, body) if self.coverage else None
        self.ran([test for test in ran or () if test.id.startswith(IMPORT)], trail, "line")

    def _unspoken(self, node: Node, symbol: Symbol, is_used: bool, trail: Trail) -> None:
        """The ways in which a symbol is reached without being named."""
        query, path = self._query, node.path
        outline, head = query.outline(path), self._cases.head(path, symbol)
        name, parent = outline.qualified(symbol), outline.parent(symbol)
        onward, is_data = trail.on(name, POSSIBLE), symbol.kind in DATA_KINDS
        if "fixture" in head:
            self.in_strings(symbol.name, trail)
        if self._layout.may_hold_tests(path) and _SET_UP.search(f"{symbol.name} {head}"):
            if parent is not None:
                self.symbol(Node(path, symbol.parent), trail.on(name))
            elif is_folder_setup(path) or test_rules_of(path).loads_folders:
                self.folder(path, trail)
            else:
                self.loaded(path, onward)
        elif parent is not None and parent.kind not in (
            *CLASS_KINDS,
            "struct",
            "namespace",
            "extension",
        ):
            self.symbol(Node(path, symbol.parent), trail.on(name))
        elif owners := list(self._owners(node)):
            if is_data or symbol.kind in CLASS_KINDS or self._is_dispatched(node, symbol, is_used):
                for owner in owners:
                    self.symbol(owner, onward)
            elif symbol.name == "__init__" and not self.is_mapped(path):
                for use in indirect_calls.handed_on(query, owners[0]):
                    self.site(use.path, use.start, onward)
        elif keys := indirect_calls.template_names(symbol.name, head):
            for key in keys:
                self._in_templates(key, onward)
        elif indirect_calls.is_registered(head, is_used):
            self.loaded(path, onward)
        elif not is_used:
            self.in_strings(symbol.name, trail)
            is_derived = symbol.kind in CLASS_KINDS and "(" in self._signature(path, symbol)
            if is_data or is_derived or symbol.name in ("init", "__getattr__"):
                self.loaded(path, onward)

    def _in_templates(self, name: str, trail: Trail) -> None:
        """A template is a string in the code, or a file that the code names."""
        spelled, snapshot = indirect_calls.in_template(name), self._query.snapshot
        for path in self._query.in_time(snapshot.mentioning(name)):
            for found in spelled.finditer(snapshot.source(path).data):
                if kind_of_source(path) == "python":
                    self.site(path, found.start(), trail)
        for file in indirect_calls.templates_with(self._query, spelled):
            self.in_strings(file, trail)

    def _signature(self, path: str, symbol: Symbol) -> str:
        return self._query.snapshot.source(path).text(*symbol.signature)

    def _owners(self, node: Node) -> Iterator[Node]:
        for decl in relations.decls_of(self._query, node)[:1]:
            if decl.is_member and decl.owner is not None:
                wholes = extended_by(self._query.resolver, decl.owner)
                yield from filter(None, (relations.node_of(self._query, each) for each in wholes))

    def _is_dispatched(self, node: Node, symbol: Symbol, is_used: bool) -> bool:
        """Whether an operator, a base class or a lookup by name may call a method."""
        if symbol.name.startswith("__") and symbol.name.endswith("__"):
            return symbol.name != "__init__" or not is_used
        parent, text = self._query.outline(node.path).parent(symbol), self._layout.read(node.path)
        if re.search(rf"""["']{re.escape(symbol.name.partition("_")[0])}_[{{%"']""", text):
            return True
        decls = relations.decls_of(self._query, node)[:1]
        # No interface or base class can lead to a static method.
        is_static = "static" in self._cases.head(node.path, symbol).split() and all(
            decl.unit.language.semantics.static_types for decl in decls
        )
        if is_used or is_static:
            return any(registered(self._query, decl, is_used) for decl in decls)
        if parent is None or not test_rules_of(node.path).calls_only_by_name:
            return True
        has_bases = re.search(r"\(|\b(extends|implements)\b", self._signature(node.path, parent))
        return bool(has_bases) or "@" in self._cases.head(node.path, symbol) or "getattr(" in text

    def _visit_loaded(self, path: str, trail: Trail) -> None:
        trail = trail.loading(path, f"loads {path}, whose import-time code uses {trail.origin}")
        self.picks.changes_loading |= not self._cases.in_file(path) and not is_folder_setup(path)
        if is_folder_setup(path):
            self.folder(path, trail)
        elif self._cases.in_file(path):
            self.pick([path], trail, "file" if self.is_mapped(path) else "symbol")
        if self.coverage is not None:
            self.ran([t for t in self.coverage.ran_file(path) if t.id != IMPORT], trail, "file")
        importers = self.importers(path)
        for importer in importers:
            self.loaded(importer, trail.on(path))
        is_imported = any(is_test_file(path) or not is_test_file(each) for each in importers)
        if not is_imported and not self._cases.in_file(path):
            self.in_strings(posixpath.basename(path).partition(".")[0], trail, beside=path)
        if test_rules_of(path).loads_folders:
            self.folder(path, trail)

    def importers(self, path: str) -> list[str]:
        query, unit = self._query, self._query.unit(path)
        if unit.language.semantics.uses_without_imports or not unit.language.module_name(path):
            return [node.path for node in relations.dependents(query, Node(path)).nodes]
        uses = uses_of(query, [Decl(unit, MODULE_BINDING)])
        return sorted({use.path for use in uses.certain if self._layout.is_code(use.path)} - {path})


def is_folder_setup(path: str) -> bool:
    return posixpath.basename(path) == test_rules_of(path).folder_setup


def _is_in(use: tuple[str, int, int, int], node: Node, symbol: Symbol) -> bool:
    return use[0] == node.path and symbol.start <= use[1] < symbol.end


def _by_frameworks(uses: Iterable[Use]) -> list[Use]:
    return [use for use in uses if use.role in (Role.WIRING, Role.REQUEST)]


def _in_code(uses: Iterable[Use]) -> list[Use]:
    return [use for use in uses if use.role not in (Role.WIRING, Role.REQUEST)]
