"""Django's `manage.py test`, which `injected/lodemap_django.py` runs and listens to."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from lodemap_base.wording import counted
from lodemap_verify import ids
from lodemap_verify.manifests import Read
from lodemap_verify.project_dir import ProjectDir
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import python
from lodemap_verify.runners.django_options import SETTINGS_VARIABLE, own_options
from lodemap_verify.runners.runner import Report, Runner, RunRequest, merged

Sites = dict[str, list[str]]
"""For each `manage.py`, the files below it. Those below none are under an empty name."""

_TEST_SETTINGS = re.compile(r"(^|/)(settings[/_]test(s|ing)?|test(s|ing)?[/_]settings)\.py$")
_TRACEBACK = 20_000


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
    project, modules = directory.project, python.test_modules(directory)
    every = list(filter(None, sites_of(project, modules, directory.read)))
    # The outermost discovers what lies below another's too.
    scripts = [s for s in every if not any(_is_below(s, other) for other in every)]
    folders = {script: posixpath.dirname(script) for script in scripts} or {
        beside_the_tests(project, directory.read) or _any_script(directory): project.folder
    }
    shares: dict[str, list[str]] = {} if request.tests else {script: [] for script in folders}
    for test in request.tests:
        file = ids.file_of(test)
        holding = (script for script in folders if _is_below(file, script) or file == script)
        shares.setdefault(next(holding, min(folders)), []).append(test)
    report = merged(
        [
            _manage(directory, replace(request, tests=tests), script, folders[script])
            for script, tests in shares.items()
        ]
    )
    if report.is_complete and not request.is_named:
        ran = ids.by_file(case.id for case in report.cases)
        idle = [file for file in ids.by_file(request.tests) or modules if file not in ran]
        report.notes += _undiscovered(directory, idle, set(folders.values()))
    return report


def _undiscovered(directory: ProjectDir, idle: list[str], starts: set[str]) -> Iterator[str]:
    """Discovery starts in one folder, and only goes down into packages."""
    packages = {posixpath.dirname(p) for p in directory.files if p.endswith("/__init__.py")}

    def is_reached(file: str) -> bool:
        plain = (f for f in above(posixpath.dirname(file)) if f in starts or f not in packages)
        return next(plain) in starts

    if missed := [f for f in idle if not is_reached(f) and "def test" in directory.read(f)]:
        yield (
            f"`manage.py test` does not discover {counted(len(missed), 'test file')}, such as"
            f" {missed[0]}; name them as `tests` to run them"
        )


def _unused_settings(directory: ProjectDir, script: str) -> Iterator[str]:
    """Many projects choose their settings for tests in CI, or only in their README."""
    if os.environ.get(SETTINGS_VARIABLE):
        return
    for path in filter(_TEST_SETTINGS.search, directory.files):
        inner = posixpath.relpath(path, posixpath.dirname(script) or ".")
        module = inner.removesuffix(".py").replace("/", ".")
        is_unused = _is_below(path, script) and module not in directory.read(script)
        if is_unused and "def test" not in directory.read(path):
            yield f"if the tests need the settings in {path}, set {SETTINGS_VARIABLE}={module}"
            return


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
    source, options = own_options(script, directory.read)
    if os.environ.get(SETTINGS_VARIABLE):
        options = [option for option in options if not option.startswith("--settings=")]
    if request.is_named:
        options = [option for option in options if not option.startswith("--exclude-tag=")]
    # A variable too, as many a manage.py looks at the settings before Django reads its options.
    modules = [option.partition("=")[2] for option in options if option.startswith("--settings=")]
    env = {SETTINGS_VARIABLE: modules[-1]} if modules else {}
    # With no input, Django would die at its question about a test database that was left behind.
    arguments = ["-m", "lodemap_django", name, "test", "--noinput", *options]
    report = python.run_script(directory, request, arguments, where, env)
    if options:
        report.notes.append(f"ran with `{' '.join(options)}`, as {source} does")
    if not report.finished.code and not report.is_complete and not report.cases:
        report.notes.append(
            f"{script} ran no unittest suite in its own process; name the project's `runner`,"
            " or a `test` command, in .lodemap.toml"
        )
    if report.finished.code and not report.cases:
        # The end of the output is all that is shown, and that is deep inside Django.
        places = directory.places(report.finished.output[-_TRACEBACK:], where)
        own = [place for place in places if not place.startswith(f"{script}:")]
        report.notes += [f"the project's last frame is {place}" for place in own[-1:]]
    if report.finished.code and not modules:
        report.notes += _unused_settings(directory, script)
    return report


DJANGO = Runner("django", _run, "line", traces_in_passing=True, collects=True)
