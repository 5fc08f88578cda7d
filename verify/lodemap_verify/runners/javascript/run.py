"""Decide which of the scripts' calls a request needs, and run them.

A whole run makes every call of the `test` script. Chosen tests go to the calls that take their
files. A file that the user named and none of those ran is offered to scripts such as `test:e2e`,
and in the end to its runner with no regard for the script's paths.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lodemap_base.wording import some
from lodemap_verify import ids
from lodemap_verify.process import ProcessResult
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import above, kind_of_source
from lodemap_verify.runners.javascript import jest, launch, mocha, node_test, packages, playwright
from lodemap_verify.runners.javascript.detection import runner_of_file
from lodemap_verify.runners.javascript.scripts import (
    PROGRAMS,
    Call,
    Script,
    Setting,
    Step,
    manifest_of,
    script_of,
    table_of,
)
from lodemap_verify.runners.javascript.tool import Launch
from lodemap_verify.runners.runner import Report, RunRequest, merged

TOOLS = {
    "vitest": jest.VITEST,
    "jest": jest.JEST,
    "node": node_test.NODE,
    "mocha": mocha.MOCHA,
    "playwright": playwright.PLAYWRIGHT,
}
MAIN_SCRIPTS = "test", "test:unit", "unit"

_OTHER_SCRIPTS = "test:unit", "test:integration", "test:e2e", "e2e", "test:playwright", "playwright"
_TEST_FILE = re.compile(r"(^|/)(tests?|__tests__|spec|e2e)/|[._-](test|spec|e2e)\.\w+$")
_DECLARES = re.compile(r"""\btest(\.\w+)*\(\s*["'`]""")
_REPEAT = re.compile(r"::#\d+$")
_MOST_CHARACTERS = 12_000
"""Of ids in one command. Windows allows 32,767, and escaping may double them."""


def run(runner: str, directory: ProjectDir, request: RunRequest) -> Report:
    session = _Session(runner, directory, request)
    try:
        if request.tests:
            session.run_chosen(list(dict.fromkeys(_REPEAT.sub("", t) for t in request.tests)))
        else:
            session.run_all()
    except _StepFailed as failure:
        note = f"the script's {launch.listed([failure.step.text])} failed"
        session.reports.insert(0, Report(failure.finished, is_complete=False, notes=[note]))
    nothing = Report(ProcessResult([runner], 0, ""), found_nothing=True)
    report = merged([_settled(each) for each in session.reports] or [nothing])
    report.notes += session.notes
    report.tool = " and ".join(dict.fromkeys(session.used))
    _number_repeats(report)
    if not request.tests:
        return report
    # A root hook of mocha, or a project that Playwright runs first, keeps the tests from running.
    files = ids.by_file(request.tests)
    causes = [
        c.id for c in report.cases if c.outcome == "failed" and ids.file_of(c.id) not in files
    ]
    has_shared_setup = {"mocha", "playwright"} & set(session.used)
    return report.narrow([*request.tests, *(causes if has_shared_setup else ())])


def _settled(report: Report) -> Report:
    """A runner that found no test has not stopped early, though it wrote no report."""
    report.is_complete |= report.found_nothing
    return report


def _number_repeats(report: Report) -> None:
    """Runners count each test of a title, so the second is `title::#2`."""
    seen = Counter[str]()
    for case in report.cases:
        seen[case.id] += 1
        if seen[case.id] > 1 and case.outcome != "broken":
            case.id = ids.made_of(case.id, f"#{seen[case.id]}")


def _batches(tests: Sequence[str]) -> Iterator[list[str]]:
    """Whole files, then single tests: a pattern for names applies to every file of a command."""
    files = ids.by_file(tests)
    for is_whole in True, False:
        batch, size = list[str](), 0
        for file, chosen in files.items():
            if (file in chosen or len("".join(chosen)) > _MOST_CHARACTERS) != is_whole:
                continue
            added = [file] if is_whole else chosen
            cost = len("".join(added)) + 100  # The path may be made absolute.
            if batch and size + cost > _MOST_CHARACTERS:
                yield batch
                batch, size = [], 0
            batch, size = batch + added, size + cost
        if batch:
            yield batch


class _StepFailed(Exception):
    def __init__(self, step: Step, finished: ProcessResult) -> None:
        self.step, self.finished = step, finished


class _Session:
    def __init__(self, runner: str, directory: ProjectDir, request: RunRequest) -> None:
        self._runner, self._directory, self._request = runner, directory, request
        self._folder = directory.project.folder
        self._runs_hooks = not packages.is_berry(directory.folder)
        self._launches: dict[Call, Launch] = {}
        self._prepared: set[Step] = set()
        self.reports: list[Report] = []
        self.notes: list[str] = []
        self.used: list[str] = []

    def run_all(self) -> None:
        script, files = self._main(self._folder), self._test_files()
        calls = self._calls(script)
        if not calls and files and (inherited := self._inherited()):
            self._offer(inherited, files)
            if any(report.cases or not report.found_nothing for report in self.reports):
                return
        for call in calls or [self._default(self._runner)]:
            self._run(call, [])
        if calls and script.left_out:
            self.notes.append(f"not run from the script: {launch.listed(script.left_out)}")
        if "playwright" not in self.used:
            read = self._directory.read
            others = [file for file in files if runner_of_file(file, read) == "playwright"]
            others = [file for file in others if _DECLARES.search(read(file))]
            if others:
                what = f"Playwright's tests were not run: {some(others, 2)}"
                self.notes.append(f"{what}; name them or their folder to run them")

    def run_chosen(self, tests: Sequence[str]) -> None:
        main = self._calls(self._main(self._folder))
        rest = self._offer(main or self._inherited(), tests)
        if self._request.is_named:
            for name in _OTHER_SCRIPTS:
                calls = [c for c in self._script(self._folder, name).calls if c not in main]
                rest = self._offer(calls, rest, is_guess=True)
        by_runner: dict[str, list[str]] = {}
        for file, chosen in ids.by_file(rest).items():
            by_runner.setdefault(self._runner_for(file), []).extend(chosen)
        for runner, chosen in by_runner.items():
            own = next((call for call in main if call.program.runner == runner), None)
            call = own or self._default(runner)
            if own is None:
                chosen = self._offer([call], chosen)
            if self._request.is_named:
                self._force(call, chosen)
            elif chosen:
                what = f"not run, as the project's own run leaves them out: {_files(chosen)}"
                self.notes.append(f"{what}; name them to run them")

    def _force(self, call: Call, tests: Sequence[str]) -> None:
        """Run files that the script's paths leave out."""
        has_own_paths = TOOLS[call.program.runner].has_own_paths
        unseen = [t for t in tests if has_own_paths or not self._takes(call, ids.file_of(t))]
        for batch in _batches(unseen):
            self._run(call, batch, is_named=True)

    def _offer(
        self, calls: Sequence[Call], tests: Sequence[str], is_guess: bool = False
    ) -> list[str]:
        """Give each call the tests that are its own, and return those that none had."""
        first, files = len(self.reports), ids.by_file(tests)
        for call in calls:
            tries_any = TOOLS[call.program.runner].has_own_paths and not is_guess
            own = [
                test
                for file, chosen in files.items()
                if self._suits(call, file) and (tries_any or self._takes(call, file))
                for test in chosen
            ]
            for batch in _batches(own):
                self._run(call, batch)
                if not _settled(self.reports[-1]).is_complete:
                    # There is no telling which of them it would have run.
                    tests = [test for test in tests if ids.file_of(test) not in ids.by_file(batch)]
        seen = ids.by_file(case.id for report in self.reports[first:] for case in report.cases)
        return [test for test in tests if ids.file_of(test) not in seen]

    def _runner_for(self, file: str) -> str:
        """What a file imports yields to the project's runner, unless Playwright is one of them."""
        named = runner_of_file(file, self._directory.read)
        return named if named and "playwright" in (named, self._runner) else self._runner

    def _suits(self, call: Call, file: str) -> bool:
        runner, named = call.program.runner, runner_of_file(file, self._directory.read)
        return runner == self._runner_for(file) or (
            runner == named if named else runner != "playwright"
        )

    def _takes(self, call: Call, file: str) -> bool:
        ready, tool = self._launch(call), TOOLS[call.program.runner]
        local = ready.local(file)
        forms = local, self._directory.absolute(file).replace("\\", "/")
        return not ready.paths or any(tool.takes(p, form) for p in ready.paths for form in forms)

    def _launch(self, call: Call) -> Launch:
        if call not in self._launches:
            tool = TOOLS[call.program.runner]
            self._launches[call] = launch.launch_of(self._directory, call, tool)
        return self._launches[call]

    def _run(self, call: Call, tests: Sequence[str], is_named: bool = False) -> None:
        if self._prepare(call.before):
            self._launches.clear()  # A pattern may match what was built.
        ready, runner = self._launch(call), call.program.runner
        report = TOOLS[runner].run(ready, replace(self._request, tests=tests, is_named=is_named))
        if self._request.coverage and runner not in ("jest", "vitest"):
            report.without_coverage = f"none is recorded with {runner}"
        self.reports.append(report)
        self.notes += ready.notes
        self.used.append(runner)

    def _prepare(self, steps: Sequence[Step]) -> bool:
        """Whether anything ran."""
        due = [step for step in steps if step not in self._prepared]
        self._prepared.update(due)
        if due and not self._directory.is_trusted:
            self.notes.append(launch.untrusted([step.text for step in due]))
            return False
        for step in due:
            if (finished := launch.run_step(self._directory, step)).code and not step.may_fail:
                raise _StepFailed(step, finished)
        return bool(due)

    def _script(self, folder: str, name: str) -> Script:
        return script_of(folder, name, self._directory.read, self._runs_hooks)

    def _main(self, folder: str) -> Script:
        found = [self._script(folder, name) for name in MAIN_SCRIPTS]
        return next((script for script in found if script.calls), found[0])

    def _calls(self, script: Script) -> list[Call]:
        """If the settings name a runner, only its own."""
        named = self._directory.project.commands.runner
        return [call for call in script.calls if named in ("", call.program.runner)]

    def _inherited(self) -> list[Call]:
        """The calls of the workspace's root, for a package that sets up no tests of its own."""
        own = self._script(self._folder, "test")
        config = re.compile(rf"\.?{self._runner}(\.config|rc)\.\w+")
        has_config = self._runner in manifest_of(self._folder, self._directory.read) or any(
            folder == self._folder and config.fullmatch(name)
            for folder, name in map(posixpath.split, self._directory.files)
        )
        if own.calls or own.left_out or has_config:
            return []
        found = (self._calls(self._main(folder)) for folder in above(self._folder)[1:])
        return next(filter(None, found), [])

    def _default(self, runner: str) -> Call:
        """The call for a runner that the main script does not start."""
        if runner == "playwright":
            for name in _OTHER_SCRIPTS:
                for call in self._script(self._folder, name).calls:
                    if call.program.runner == runner:
                        return call
        script = self._script(self._folder, "test")
        if runner == self._runner and not script.calls and script.left_out:
            what = f"the `test` script starts no known runner ({launch.listed(script.left_out)})"
            self.notes.append(f"{what}, so {runner} ran by itself; {launch.OWN_COMMAND}")
        manifest = self._directory.project.manifest
        if '"scripts"' in (text := self._directory.read(manifest)) and not table_of(text):
            self.notes.append(f"{manifest} is not valid JSON, so its scripts were not read")
        return Call(PROGRAMS[runner], Setting(self._folder))

    def _test_files(self) -> list[str]:
        project = self._directory.project
        return [
            path
            for path in self._directory.files
            if project.holds(path) and kind_of_source(path) == "node" and _TEST_FILE.search(path)
        ]


def _files(tests: Sequence[str]) -> str:
    return some(list(ids.by_file(tests)), 3)
