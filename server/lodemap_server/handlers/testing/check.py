"""The daemon's half of `check`: work out what to build or which tests to run."""

import difflib
import fnmatch
import os
import re
from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import paths
from lodemap_index.api.files import test_rules_of
from lodemap_index.api.roots import is_inside
from lodemap_index.api.workspace import Query
from lodemap_server.api.check import CheckRequest
from lodemap_server.api.check_plan import CheckPlan, ProjectTask
from lodemap_server.api.style import Style
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.navigation.start_node import Ambiguous
from lodemap_server.handlers.testing import changes, selection
from lodemap_server.handlers.testing.declared_tests import DeclaredTests
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_server.storage import run_store
from lodemap_server.storage.trust import is_trusted
from lodemap_verify import ids
from lodemap_verify.projects import Project, kind_of_build_file
from lodemap_verify.records import Diagnostic

_Orders = dict[Project, list[str]]
"""For each project, the tests to run; none stands for all."""

_EVERY_PROJECT = ("all", "*")
_SAMPLES = re.compile(r"(^|/)(examples?|samples?|docs?|demos?)(/|$)")
_HOW = 'name its `runner`, or a `test` command, under [projects."{}"] in .lodemap.toml'


def plan(call: Call, request: CheckRequest) -> CheckPlan:
    query = call.query
    if query.snapshot.unread:
        raise Refusal("the workspace's files are still being listed; ask again in a moment")
    layout, answer = ProjectLayout(query.snapshot), CheckPlan()
    answer.environments = query.snapshot.settings.environments_of(query.snapshot.root)
    answer.is_trusted = is_trusted(query.snapshot.root)
    if request.action == "build":
        _plan_build(query, layout, request, answer)
    else:
        _plan_tests(call, layout, request, answer)
    for task in answer.tasks:
        commands = task.project.commands
        command = commands.build if request.action == "build" else commands.test
        if command and not answer.is_trusted:
            raise Refusal(
                f".lodemap.toml names the command {quoted(' '.join(command))}, and this repository"
                " is not trusted; its user can allow that with `lodemap trust`"
            )
        query.shown.update(task.watched)
    answer.digests = {
        path: entry.digest if layout.is_code(path) or kind_of_build_file(path) else b""
        for path, entry in query.snapshot.entries.items()
    }
    return answer


def _task(layout: ProjectLayout, project: Project) -> ProjectTask:
    code = layout.code_of(project)
    return ProjectTask(project, layout.inputs(project), code, layout.fingerprint(code))


def _plan_build(
    query: Query, layout: ProjectLayout, request: CheckRequest, answer: CheckPlan
) -> None:
    if request.tests or request.affected or request.coverage or request.retries or request.base:
        raise Refusal(
            "a build takes no tests, coverage or retries; use the action `test` for those"
        )
    candidates = [p for p in layout.projects.all if layout.sources(p) or p.commands.build]
    chosen = _chosen(query, layout, request.project, candidates) if candidates else []
    for project in chosen or [Project("", "other", label=".")]:
        task = _task(layout, project) if chosen else ProjectTask(project, [], [], "")
        sources = layout.own(project) if chosen else query.snapshot.code
        sources = [path for path in sources if layout.is_code(path) and "testdata/" not in path]
        outlines = query.outlines_within(sources, 15)
        task.sources, task.unparsed = list(outlines), len(sources) - len(outlines)
        for path, outline in outlines.items():
            if outline.problem:
                message, _, line = outline.problem.partition(" at line ")
                task.syntax_errors.append(
                    Diagnostic(message, path, int(line) if line.isdigit() else 0)
                )
        answer.tasks.append(task)
    answer.inputs = inputs_of(layout, "build", chosen)


def inputs_of(layout: ProjectLayout, action: str, projects: Sequence[Project]) -> str:
    files = layout.built_from if action == "build" else layout.code_of
    every = [path for project in projects for path in files(project)]
    return layout.fingerprint(every if projects else layout.snapshot.code)


def _plan_tests(
    call: Call, layout: ProjectLayout, request: CheckRequest, answer: CheckPlan
) -> None:
    query, is_affected = call.query, request.affected or bool(request.base)
    try:
        if is_affected:
            orders = _affected(call, layout, request, answer)
        elif request.tests:
            orders = _named(query, layout, request)
        elif layout.tested:
            orders = {p: [] for p in _chosen(query, layout, request.project, layout.tested)}
        else:
            orders, answer.note = {}, f"no test file was found; to run others, {_HOW.format('.')}"
    except Ambiguous as ambiguous:
        listed = Style().candidates(ambiguous.candidates, ambiguous.total)
        raise Refusal("\n".join(listed)) from None
    has_map = os.path.exists(run_store.map_path(query.snapshot.root))
    for project, tests in orders.items():
        if (runner := layout.runner(project)) is None:
            how = _HOW.format(project.folder or ".")
            raise Refusal(f"no known test runner is set up in the project {project.label}; {how}")
        task = _task(layout, project)
        task.runner, task.tests, task.is_named = runner.name, tests, bool(tests) and not is_affected
        task.test_files = layout.test_files(project)
        is_refresh = has_map and runner.traces_in_passing and bool(tests or is_affected)
        task.coverage = request.coverage or is_refresh
        if tests:
            cases, running = DeclaredTests(query, layout), set(map(ids.file_of, tests))
            others = [f for f in task.test_files if f not in running]
            others = [f for f in others if not test_rules_of(f).has_inline_tests]
            idle = {file for file in query.parsed(others) if cases.in_file(file)}
            task.watched = [path for path in task.watched if path not in idle]
        answer.tasks.append(task)
    answer.inputs = inputs_of(layout, "test", list(orders))


def _affected(
    call: Call, layout: ProjectLayout, request: CheckRequest, answer: CheckPlan
) -> _Orders:
    found, chosen = selection.affected(call, layout, request.tests, request.base)
    answer.resolution, answer.stale = chosen.resolution, chosen.stale
    orders: _Orders = {project: [] for project in chosen.whole}
    unrun, loose = [], layout.loose_test_files
    for test, _ in chosen.tests:
        project, file = layout.project_of(test), ids.file_of(test)
        if project is not None and project.commands.test:
            orders.setdefault(project, [])  # A command of the repository's would not know our ids.
        elif project is None or file in loose or file in chosen.other_runners:
            unrun.append(test)
        elif project not in chosen.whole:
            orders.setdefault(project, []).append(test)
    if request.project:
        only = _chosen(call.query, layout, request.project, layout.tested)
        orders = {project: tests for project, tests in orders.items() if project in only}
    runnable = {project: tests for project, tests in orders.items() if layout.runner(project)}
    if runnable:
        unrun += [t for p, tests in orders.items() if p not in runnable for t in tests or [p.label]]
        orders = runnable
    notes = []
    if orders and chosen.whole:
        notes.append(f"ran all, since {next(iter(chosen.whole.values())).reason}")
    if unrun:
        files = list(ids.by_file(unrun))
        runners = sorted({chosen.other_runners[f] for f in files if f in chosen.other_runners})
        why = f"they need {' and '.join(runners)}" if runners else "no known runner is set up"
        notes.append(f"selected and not run, as {why}: {Style().some(files, 3)}")
        if runners == ["playwright"]:
            notes[-1] += "; name them as `tests`, without `affected`, to run them"
        if not orders and not request.project:
            how = "" if runners == ["playwright"] else f"; {_HOW.format('.')}"
            raise Refusal(notes[-1] + how)
    elif not orders:
        is_elsewhere = chosen.tests or chosen.whole
        notes.append(
            f"the selected tests are all outside {request.project}"
            if is_elsewhere
            else selection.why_none(layout, found)
        )
    answer.note = "; ".join(notes)
    return orders


def _chosen(
    query: Query, layout: ProjectLayout, given: str, among: Sequence[Project]
) -> list[Project]:
    """The project that is named or implied. With several and no hint, it asks."""
    if given:
        place = paths.existing(query, given)
        named = [p for p in among if given in (p.label, p.name) or place == p.manifest != ""]
        inside = [p for p in among if place is not None and Project(place, "other").holds(p.folder)]
        found = named or [p for p in inside if p.folder == place] or inside
        found = found or [p for p in among if given in _EVERY_PROJECT]
        if not found:
            raise Refusal(
                f"no project {quoted(given)} has that to do; choose from {_listed(among)}"
            )
        return found
    root = query.snapshot.root
    here = query.here[len(root) + 1 :].replace(os.sep, "/") if is_inside(root, query.here) else ""
    around = [project for project in among if here and project.folder and project.holds(here)]
    nearest = [p for p in around if len(p.folder) == max(len(each.folder) for each in around)]
    likely = nearest or [p for p in among if not _SAMPLES.search(p.folder)] or list(among)
    if likely[1:]:
        raise Refusal(
            f"there are {len(likely)} projects: {_listed(likely)}; give one as `project`, or all"
        )
    return likely


def _listed(projects: Sequence[Project]) -> str:
    return Style().some([project.label for project in projects], 20)


def _named(query: Query, layout: ProjectLayout, request: CheckRequest) -> _Orders:
    among = (
        _chosen(query, layout, request.project, layout.tested) if request.project else layout.tested
    )
    cases, orders = DeclaredTests(query, layout), _Orders()
    for text in request.tests:
        if len(among) == 1 and among[0].commands.test:
            orders.setdefault(among[0], []).append(text)
            continue
        for test in _tests_named(query, layout, cases, among, text):
            if (project := layout.project_of(test)) is None:
                raise Refusal(f"{quoted(text)} is in no project that has tests; {_HOW.format('.')}")
            orders.setdefault(project, []).append(test)
    return {project: list(dict.fromkeys(tests)) for project, tests in orders.items()}


def _tests_named(
    query: Query, layout: ProjectLayout, cases: DeclaredTests, among: Sequence[Project], text: str
) -> list[str]:
    """By an id, a file or folder, a target, or a name with wildcards."""
    head, names = ids.file_of(text), ids.names_of(text)
    place = paths.existing(query, head) if head else None
    files = [file for project in among for file in layout.test_files(project)]
    if place in query.snapshot.entries and place is not None:
        if names or place in files:
            return [ids.made_of(place, *names)]
        raise Refusal(f"{quoted(text)} holds no tests; with `affected`, those that reach it run")
    if (
        place is None
        and re.match(r".+?(#|:\d+(-\d+)?$)", text)
        and paths.existing(query, re.split(r"#|:\d", text)[0])
    ):
        nodes = [node for each in changes.of_targets(query, layout, [text]) for node in each.nodes]
        if found := [test for node in nodes for test in cases.of(node)]:
            return found
        raise Refusal(f"{quoted(text)} is no test; with `affected`, those that reach it run")
    inside = [file for file in files if place is None or Project(place, "other").holds(file)]
    every = {file: cases.in_file(file).values() for file in query.each(inside)}
    if place is not None:
        found = [file for file, tests in every.items() if tests]
    else:
        name, mark, parameters = text.partition("[")
        found = [
            test + mark + parameters if test_rules_of(ids.file_of(test)).has_parameter_ids else test
            for tests in every.values()
            for test in dict.fromkeys(tests)
            if _fits(test, text) or (mark and _fits(test, name))
        ] or [file for file, tests in every.items() if tests and _is_in_module(file, text)]
    if not found:
        known = {
            ids.names_of(test)[-1]
            for tests in every.values()
            for test in tests
            if ids.names_of(test)
        }
        close = difflib.get_close_matches(text[:200].rpartition(ids.JOIN)[2], known, 3)
        advice = f"did you mean {', '.join(close)}?" if close else "give a test's file, name or id"
        raise Refusal(f"no test {quoted(text)}; {advice}")
    return found


def _is_in_module(file: str, label: str) -> bool:
    """Django and unittest name a module or a package with dots, as `shop.tests`."""
    dotted = f".{file.removesuffix('.py').replace('/', '.')}."
    return file.endswith(".py") and "." in label and f".{label}." in dotted


def _fits(test: str, text: str) -> bool:
    names = ids.names_of(test)
    module = ids.file_of(test).rpartition(".")[0].split("/")
    endings = [(module + names)[start:] for start in range(len(module) + len(names))]
    forms = [test, *[mark.join(ending) for ending in endings for mark in (ids.JOIN, ".", " ")]]
    pattern = text.replace("[", "[[]")
    if "*" not in text and "?" not in text:
        return text in forms
    return any(fnmatch.fnmatchcase(form, pattern) for form in (test, *names[-1:]))
