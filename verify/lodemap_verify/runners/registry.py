"""Every runner, and which of them a project uses, judged by its files alone."""

import posixpath
import re
from collections.abc import Sequence

from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import cargo, dotnet, go, javascript, junit, python
from lodemap_verify.runners.runner import Runner

RUNNERS = {
    runner.name: runner
    for runner in (
        python.PYTEST,
        python.UNITTEST,
        javascript.VITEST,
        javascript.JEST,
        javascript.NODE,
        go.GO,
        cargo.CARGO,
        junit.MAVEN,
        dotnet.DOTNET,
        junit.COMMAND,
    )
}

_PYTHON_SETTINGS = "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements-dev.txt"
_NEEDS_PYTEST = re.compile(r"(?m)\bpytest\b|^(async )?def test|^class Test\w*:")
_IMPORTED = {"vitest": "vitest", "@jest/globals": "jest", "node:test": "node"}
_SAMPLED = 200


def runner_of(project: Project, test_files: Sequence[str], read: Read) -> Runner | None:
    if project.commands.test:
        return junit.COMMAND
    if project.commands.runner:
        return RUNNERS[project.commands.runner]
    if project.kind == "python":
        return python.PYTEST if _uses_pytest(project, test_files, read) else python.UNITTEST
    if project.kind == "node":
        return RUNNERS.get(_script_runner(project, test_files, read))
    return RUNNERS.get(project.kind)


def _uses_pytest(project: Project, test_files: Sequence[str], read: Read) -> bool:
    folders = above(project.folder)
    return (
        not test_files
        or any(read(posixpath.join(folder, "pytest.ini")) for folder in folders)
        or any("pytest" in read(posixpath.join(f, n)) for f in folders for n in _PYTHON_SETTINGS)
        or any(p.endswith("conftest.py") or _NEEDS_PYTEST.search(read(p)) for p in test_files)
    )


def _script_runner(project: Project, test_files: Sequence[str], read: Read) -> str:
    """By the `test` script, then by what tests import, then by what is installed above them."""
    manifests = [read(posixpath.join(f, "package.json")) for f in above(project.folder)]
    script = r'"test"\s*:\s*"[^"]*?\b(?:(vitest|jest)\b|node [^"]*--test\b)'
    if found := re.search(script, manifests[0]):
        return found[1] or "node"
    for path in test_files[:_SAMPLED]:
        if found := re.search(r"""["'](vitest|@jest/globals|node:test)["']""", read(path)):
            return _IMPORTED[found[1]]
    for manifest in manifests:
        if found := re.search(r'"(vitest|jest)"\s*:', manifest):
            return found[1]
    return ""
