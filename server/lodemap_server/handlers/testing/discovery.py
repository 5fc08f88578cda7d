"""The tests that an editor's test explorer lists. Nothing of the project runs to find them."""

import re

from lodemap_index.api.files import test_rules_of
from lodemap_index.api.workspace import Query
from lodemap_server.api.discovery import (
    DeclaredTest,
    Discovered,
    DiscoveredFile,
    DiscoveredRequest,
    TestedProject,
)
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.project_layout import ProjectLayout, is_commented
from lodemap_verify import ids
from lodemap_verify.runners.registry import RUNNERS


def discover(call: Call, request: DiscoveredRequest) -> Discovered:
    query, answer = call.query, Discovered()
    layout = ProjectLayout(query.snapshot)
    owners: dict[str, TestedProject] = {}
    for project in layout.tested:
        if request.path and not project.holds(request.path):
            continue
        if runner := layout.runner(project):
            owner = TestedProject(project.label, project.folder, runner.name)
            answer.projects.append(owner)
            # A command of the repository's would not know our ids.
            files = [] if project.commands.test else layout.test_files(project)
            owners |= {path: owner for path in files if request.path in ("", path)}
    entries, cases = query.snapshot.entries, DeclaredTests(query, layout)
    stamps = {
        path: f"{entries[path].digest.hex()[:16]} {owner.runner} {owner.label}"
        for path, owner in owners.items()
    }
    for path in query.each([path for path in owners if request.known.get(path) != stamps[path]]):
        tests = _declared(query, cases, path)
        answer.files.append(DiscoveredFile(path, stamps[path], owners[path].label, tests))
    if not query.snapshot.unread:
        answer.gone = [path for path in request.known if path not in owners]
    return answer


def _declared(query: Query, cases: DeclaredTests, path: str) -> list[DeclaredTest]:
    every, symbols = cases.in_file(path), query.outline(path).symbols
    if not every or _needs_another_runner(query, path):
        return []
    holders = {symbols[number].parent for number in every}
    found: dict[str, DeclaredTest] = {}
    for number, test in sorted(every.items()):
        symbol = symbols[number]
        # A class with no tests of its own is usually a base for others.
        if symbol.kind == "class" and number not in holders:
            continue
        # Of two functions with one name, the later replaces the earlier.
        if test not in found or (symbol.kind != "test" and ids.names_of(test)):
            found[test] = DeclaredTest(test, symbol.line, symbol.end_line)
    return list(found.values())


def _needs_another_runner(query: Query, path: str) -> bool:
    """As Cypress's tests do, beside those of jest."""
    text = query.snapshot.source(path).data
    return any(
        not is_commented(text, found.start())
        for driver in test_rules_of(path).drivers
        if driver.runner and driver.runner not in RUNNERS
        for found in re.finditer(driver.sign.encode(), text)
    )
