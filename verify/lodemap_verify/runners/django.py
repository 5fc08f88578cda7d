"""Django's `manage.py test`, which `injected/lodemap_django.py` runs and listens to."""

import os
import posixpath
from collections.abc import Iterable
from dataclasses import replace

from lodemap_base.wording import counted
from lodemap_verify import ids
from lodemap_verify.manifests import Read
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import python
from lodemap_verify.runners.runner import Report, Runner, RunRequest, merged

Sites = dict[str, list[str]]
"""For each `manage.py`, the files below it. Those below none are under an empty name."""


def sites_of(project: Project, files: Iterable[str], read: Read) -> Sites:
    found: Sites = {}
    is_script: dict[str, bool] = {}
    for file in files:
        folders = filter(project.holds, above(posixpath.dirname(file)))
        scripts = [posixpath.join(folder, "manage.py") for folder in folders]
        is_script |= {s: "django" in read(s).lower() for s in scripts if s not in is_script}
        found.setdefault(next(filter(is_script.get, scripts), ""), []).append(file)
    return found


def beside_the_tests(project: Project, read: Read) -> str:
    """The `manage.py` of a project that keeps its code in `src`, and its tests outside."""
    script = posixpath.join(project.folder, "src", "manage.py")
    return script if "django" in read(script).lower() else ""


def _run(directory: ProjectDir, request: RunRequest) -> Report:
    project, read = directory.project, directory.read
    every = sites_of(project, python.test_modules(directory), read)
    outside = every.pop("", [])
    # The outermost discovers what lies below another's too.
    scripts = [s for s in every if not any(_is_below(s, other) for other in every)]
    if not scripts:
        script = beside_the_tests(project, read) or _any_script(directory)
        return _manage(directory, request, script, project.folder)
    if not request.tests:
        report = merged([_manage(directory, request, s, posixpath.dirname(s)) for s in scripts])
        if outside:
            report.notes.append(
                f"{counted(len(outside), 'test file')} outside the folder of {scripts[0]} did not"
                f" run, such as {outside[0]}; name them to run them"
            )
        return report
    shares: dict[str, list[str]] = {}
    for test in request.tests:
        holding = (s for s in scripts if _is_below(ids.file_of(test), s) or ids.file_of(test) == s)
        shares.setdefault(next(holding, scripts[0]), []).append(test)
    return merged(
        [
            _manage(directory, replace(request, tests=tests), script, posixpath.dirname(script))
            for script, tests in shares.items()
        ]
    )


def _is_below(path: str, script: str) -> bool:
    return path != script and Project(posixpath.dirname(script), "python").holds(path)


def _any_script(directory: ProjectDir) -> str:
    """For a runner that the settings name."""
    scripts = [path for path in directory.files if posixpath.basename(path) == "manage.py"]
    own = filter(directory.project.holds, scripts)
    return min(own, key=len, default=posixpath.join(directory.project.folder, "manage.py"))


def _manage(directory: ProjectDir, request: RunRequest, script: str, folder: str) -> Report:
    """Django discovers tests from the folder that it runs in."""
    where = directory.absolute(folder)
    name = os.path.relpath(directory.absolute(script), where)
    # With no input, Django would die at its question about a test database that was left behind.
    arguments = ["-m", "lodemap_django", name, "test", "--noinput"]
    report = python.run_script(directory, request, arguments, where)
    if not report.finished.code and not report.is_complete and not report.cases:
        report.notes.append(
            f"{script} ran no unittest suite in its own process; name the project's `runner`,"
            " or a `test` command, in .lodemap.toml"
        )
    return report


DJANGO = Runner("django", _run, "line", traces_in_passing=True, collects=True)
