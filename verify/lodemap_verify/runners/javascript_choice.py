"""Which runner a Node project uses, judged by its files alone."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial

from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above
from lodemap_verify.runners.javascript.detection import runner_of_file
from lodemap_verify.runners.javascript.run import MAIN_SCRIPTS, TOOLS, run
from lodemap_verify.runners.javascript.scripts import script_of
from lodemap_verify.runners.runner import Runner

RUNNERS = tuple(
    Runner(name, partial(run, name), "file" if name in ("jest", "vitest") else "none")
    for name in TOOLS
)

_SAMPLED = 200


def scripted(folder: str, read: Read) -> list[str]:
    """The runners that the `test` script starts, in order."""
    calls = (script_of(folder, name, read).calls for name in MAIN_SCRIPTS)
    return [call.program.runner for call in next(filter(None, calls), [])]


def runs_playwright(project: Project, runner: Runner | None, read: Read) -> bool:
    """Whether a whole run has Playwright's tests. If not, they run only when they are named."""
    if runner is None or runner not in RUNNERS:
        return False
    is_scripted = not project.commands.runner and "playwright" in scripted(project.folder, read)
    return runner.name == "playwright" or is_scripted


def chosen(project: Project, test_files: Sequence[str], read: Read) -> str:
    """By the `test` script, then by what tests import, then by what is installed above them.

    Playwright is chosen only where nothing else has tests.
    """
    if runners := scripted(project.folder, read):
        return min(runners, key=lambda runner: runner == "playwright")
    has_playwright = has_others = False
    for path in test_files[:_SAMPLED]:
        runner = runner_of_file(path, read)
        if runner not in ("", "playwright"):
            return runner
        has_playwright |= bool(runner)
        has_others |= not runner and bool(re.search(r"(?m)^\s*(describe|it|test)\b", read(path)))
    if has_others or not has_playwright:
        for folder in above(project.folder):
            manifest = read(posixpath.join(folder, "package.json"))
            named = [*scripted(folder, read), *re.findall(r'"(vitest|jest)"\s*:', manifest)]
            named += re.findall(r'"(mocha)"\s*:', manifest)
            if runner := next((each for each in named if each != "playwright"), ""):
                return runner
    return "playwright" if has_playwright else ""
