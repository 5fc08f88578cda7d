"""Where the walk towards tests begins, for each kind of change."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from lodemap_index.api import targets
from lodemap_index.api.files import test_rules_of
from lodemap_index.api.navigation import Uses, route_targets, wired
from lodemap_index.api.relations import Node
from lodemap_index.api.types import CLASS_KINDS, DATA_KINDS
from lodemap_index.api.workspace import Query
from lodemap_server.api.check_plan import Granularity
from lodemap_server.handlers.testing import cached_results, documents
from lodemap_server.handlers.testing.alignment import Hunk
from lodemap_server.handlers.testing.changes import Change
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.picks import Pick
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.handlers.testing.reach import Reach, is_folder_setup
from lodemap_server.handlers.testing.trail import LOADED, POSSIBLE, Trail
from lodemap_verify import ids
from lodemap_verify.coverage_store import IMPORT
from lodemap_verify.projects import Project, kind_of_build_file, kind_of_source

_BARRELS = ("__init__", "index", "mod", "lib")
_FAR = 9
_WEB = "ruby", "php"


def _is_opaque_to(project: Project, path: str) -> bool:
    """A web application's scripts are for the browser, and tests that drive one are found."""
    kind = kind_of_source(path)
    return not project.is_written_in(kind) and not (kind == "node" and project.kind in _WEB)


class Start:
    def __init__(
        self,
        query: Query,
        layout: ProjectLayout,
        cases: DeclaredTests,
        reach: Reach,
        change: Change,
    ) -> None:
        self._query, self._layout, self._cases, self._reach = query, layout, cases, reach
        self._change, self._path = change, change.path
        self._coverage = reach.coverage if reach.is_mapped(change.path) else None
        self._is_asked = change.state == "asked"
        self._is_folder_setup = is_folder_setup(change.path)

    def begin(self) -> None:
        change, path, reach = self._change, self._path, self._reach
        if self._at_template() or self._takes_projects():
            return
        for route in dict.fromkeys(change.routes):
            reach.requests([route], Trail(route_targets.titles(self._query, [route])))
        for title, requests in change.stranded.items():
            reach.follow(Uses(requests), title, Trail(f"the former route {title}"))
        if not change.is_code:
            self._at_prose()
        elif self._coverage is not None and self._coverage.is_by_file(path):
            self._ran_file(Trail(path, why=f"ran {path}"))
            reach.pick(
                [path] if self._cases.in_file(path) else [], Trail(path, why="changed"), "file"
            )
        elif change.state == "deleted":
            self._at_removals()
            self._at_deletion()
        else:
            if (
                reach.coverage is not None
                and self._coverage is None
                and not self._cases.in_file(path)
            ):
                reach.picks.note(f"{path} is not in the coverage map, so its uses were followed")
            self._at_settings()
            self._at_removals()
            self._at_top_level()
            for node in change.declared:
                self._at_declaration(node)
            for node, hunk in change.edits:
                self._at_edit(node, hunk)

    def _at_template(self) -> bool:
        """Follow what renders a template, and say whether that accounts for it."""
        query, path = self._query, self._path
        if path not in query.snapshot.entries or not targets.is_template(query, path):
            return False
        self._reach.template(path, Trail(path))
        return wired.is_rendered(query, path)

    def _takes_projects(self) -> bool:
        """For a file whose effect cannot be followed."""
        change, path, projects = self._change, self._path, self._layout.projects
        owners, folder = projects.owners(path), posixpath.dirname(path)
        resolution: Granularity = "project"
        if kind := kind_of_build_file(path):
            why, place = f"{path} is a build file", Project(folder, kind)
            below = [p for p in projects.all if kind in ("other", p.kind) and place.holds(p.folder)]
            owners, resolution = below or owners, "project" if folder else "full"
        elif self._layout.is_prose(path):
            return False
        elif not change.is_code or "testdata/" in path:
            why = f"{path} is a data file, which any test may read"
            owners, resolution = self._readers(), "project" if owners else "full"
        elif change.is_whole and not self._is_asked:
            why = f"there was no time to look into {path}"
        elif foreign := [project for project in owners if _is_opaque_to(project, path)]:
            self._take(
                foreign, Pick((), f"{path} is in another language than the tests", "project")
            )
            return False  # It may have tests of its own too.
        elif "fixtures/" in path and (change.state == "deleted" or not self._reach.importers(path)):
            why = f"{path} is a sample, which any test may read"
        else:
            return False
        self._take(owners, Pick((), why, resolution))
        self._take_loose(why)
        return True

    def _readers(self) -> list[Project]:
        """The projects that may read a data file. One without tests stands for those inside it."""
        projects = self._layout.projects
        owners = projects.owners(self._path)
        if any(owner in self._layout.tested for owner in owners):
            return owners
        return [p for p in projects.all if not owners or owners[0].holds(p.folder)]

    def _take(self, projects: Sequence[Project], pick: Pick) -> None:
        whole = self._reach.picks.whole
        for project in (*projects, *self._layout.projects.dependents(projects)):
            if project in self._layout.tested and (
                project not in whole or pick.resolution == "full"
            ):
                whole[project] = pick

    def _take_loose(self, why: str) -> None:
        for file in self._cases.loose_files([self._path]):
            self._reach.picks.add(file, Pick((_FAR,), why, "project"))

    def _ran_file(self, trail: Trail) -> None:
        ran = self._coverage.ran_file(self._path) if self._coverage else ()
        self._reach.ran([test for test in ran if not test.id.startswith(IMPORT)], trail, "file")

    def _at_prose(self) -> None:
        """A document that the program loads is data, as a cache may pass it on to any test."""
        path, reach, name = self._path, self._reach, posixpath.basename(self._path)
        loading, naming = [], {path}
        for file, offset in documents.loaders(self._query, self._layout, path):
            naming.add(file)
            if self._cases.is_test_code(file, offset) or documents.is_tooling(file):
                reach.site(file, offset, Trail(path, why=f"may read {path}").on(name, POSSIBLE))
            else:
                loading.append(file)
        why = f"{path} is a data file, which {loading[0] if loading else 'the program'} may load"
        is_data = bool(loading)
        if reach.coverage is not None:
            trail, opened = Trail(path, why=f"reads {path}"), reach.coverage.ran_file(path)
            reach.ran(opened, trail, "file")
            reach.pick([t for t in reach.coverage.tests if ids.file_of(t) == path], trail, "file")
            files = {ids.file_of(test.id) for test in opened if test.id in reach.coverage.tests}
            stem = posixpath.splitext(name)[0]
            # A test that opened it and does not name it had the program do so.
            is_data |= any(stem not in self._layout.read(file) for file in files - naming)
        if is_data:
            reach.picks.loaded_documents.add(path)
            loaders = [p for file in loading for p in self._layout.projects.owners(file)]
            self._take([*self._readers(), *loaders], Pick((), why, "project"))
            self._take_loose(why)

    def _at_settings(self) -> None:
        """A framework reads its settings for every test, and no code need import them."""
        change, path, layout = self._change, self._path, self._layout
        before = test_rules_of(path).before_settings
        is_set_on_loading = change.declared or change.gone or change.loading or change.is_whole
        if not before or not (is_set_on_loading or change.imports) or self._cases.in_file(path):
            return
        owners, named, paths = layout.projects.owners(path), layout.settings_named(before), [path]
        if named and "settings" in path:  # They are often split, and the named file imports this.
            paths += self._reach.importers(path)
        modules = [f".{self._query.snapshot.module_name(p)}" for p in paths]
        if any(module.endswith(f".{name}") for module in modules for name in named):
            self._take(owners, Pick((), f"{path} is loaded before every test", "project"))

    def _at_top_level(self) -> None:
        change, path, reach = self._change, self._path, self._reach
        symbols = self._query.outline(path).symbols
        is_hub = self._is_folder_setup or posixpath.basename(path).partition(".")[0] in _BARRELS
        if change.loading:
            reach.loaded(path, Trail(path, why=f"loads {path}, which {change.loading}"))
        elif change.imports == "changed" or (
            change.imports and (is_hub or self._cases.in_file(path))
        ):
            reach.loaded(path, Trail(path, why=f"loads {path}, whose imports changed"))
        elif change.imports and self._coverage is not None:
            self._ran_file(Trail(path, LOADED, _FAR, why=f"ran {path}, whose imports changed"))
        elif change.imports or change.is_whole:
            self._ran_file(Trail(path, why=f"ran {path}"))
            for number in range(len(symbols)):
                node = Node(path, number)
                trail = Trail(path, why=f"is in {path}" if self._cases.of(node) else "")
                reach.symbol(node, trail if change.is_whole else replace(trail, doubt=POSSIBLE))
            if is_hub or not symbols:
                reach.loaded(path, Trail(path, why=f"loads {path}"))

    def _trail(self, node: Node) -> Trail:
        symbol = node.symbol(self._query)
        name = self._query.outline(node.path).qualified(symbol) if symbol else node.path
        if self._cases.of(node):
            return Trail(name, why="was named" if self._is_asked else "changed")
        return Trail(f"the fixture {name}" if self._is_fixture(node) else name)

    def _is_fixture(self, node: Node) -> bool:
        symbol = node.symbol(self._query)
        return symbol is not None and "fixture" in self._cases.head(node.path, symbol)

    def _at_declaration(self, node: Node) -> None:
        trail, symbol = self._trail(node), node.symbol(self._query)
        self._reach.symbol(node, trail)
        if symbol is None or self._cases.of(node):
            return
        self._reach.mentions(node, trail)
        if symbol.kind not in DATA_KINDS | CLASS_KINDS:
            if self._coverage is not None:
                ran = self._coverage.ran_range(node.path, symbol.line, symbol.end_line)
                cached_results.widen(
                    self._query, self._reach, self._coverage, node, ran, trail.origin
                )
        elif self._is_folder_setup:
            self._reach.folder(node.path, trail)
        elif not self._is_asked:
            why = f"ran {node.path}, where {trail.origin} is set at import time"
            self._ran_file(Trail(trail.origin, LOADED, _FAR, why=why))

    def _at_edit(self, node: Node, hunk: Hunk) -> None:
        path, reach, trail = self._path, self._reach, self._trail(node)
        if node == Node(path):  # It runs only as a program.
            reach.in_strings(posixpath.basename(path), trail)
            return
        ran = self._coverage.ran_edit(self._change, hunk) if self._coverage else None
        if ran is None or self._is_fixture(node):
            reach.symbol(node, trail)
        if ran is None and not self._cases.of(node):
            reach.mentions(node, trail)
        if ran is None and self._is_asked:
            why = f"ran {path}, where {trail.origin} is too new for the map"
            self._ran_file(Trail(path, LOADED, _FAR, why=why))
        if ran is not None and self._coverage is not None:
            reach.tests_at(node, trail, "line")
            part = "those lines" if self._is_asked else "the changed part"
            why = trail.why or f"ran {part} of {trail.origin}"
            reach.ran(ran, replace(trail, why=why), "line")
            cached_results.widen(self._query, reach, self._coverage, node, ran, trail.origin)

    def _at_removals(self) -> None:
        change, path, reach = self._change, self._path, self._reach
        if self._coverage is not None and (change.gone or change.state == "deleted"):
            ran = self._coverage.ran_removed(change)
            trail = Trail(path, why=f"ran code that was removed from {path}")
            reach.ran([test for test in ran if not test.id.startswith(IMPORT)], trail, "line")
        outline = self._query.outline(path)
        for name, symbol in change.gone:
            trail, owner = Trail(f"the removed {name}"), name.rpartition(".")[0]
            if symbol.kind == "test" or (
                symbol.name.lower().startswith("test") and self._layout.may_hold_tests(path)
            ):
                continue
            reach.by_name(symbol.name, path, bool(owner), trail)
            reach.in_strings(symbol.name, trail, beside=path)
            # It may have been called without being named.
            for parent in outline.named(owner.rpartition(".")[2]) if owner else ():
                if self._coverage is None or symbol.kind in DATA_KINDS:
                    reach.symbol(Node(path, outline.number_of(parent)), trail.on(owner, POSSIBLE))
            if not owner and self._is_folder_setup:
                reach.folder(path, trail)

    def _at_deletion(self) -> None:
        path, reach = self._path, self._reach
        folder, name = posixpath.split(path)
        stem, trail = name.partition(".")[0], Trail(f"the deleted {path}")
        reach.by_name(posixpath.basename(folder) if stem in _BARRELS else stem, path, False, trail)
        reach.in_strings(stem, trail)
        rules = test_rules_of(path)
        if name in (rules.folder_setup, rules.package_file) or rules.loads_folders:
            reach.folder(path, replace(trail, why=f"is beside the deleted {path}"))
