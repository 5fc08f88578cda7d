"""What `doctor` says of runners, SDKs, restored packages and coverage tools.

It only looks at files: a repository's own tools, and even a toolchain that it picks, never run.
"""

import glob
import os
import posixpath
import re
import shutil
from collections.abc import Iterator

from lodemap_server.api.operation import Request
from lodemap_server.api.probe_result import Probe, failed, passed, warned
from lodemap_server.api.runner_setups import SETUPS, Setup
from lodemap_server.client.check.environment import environment_of
from lodemap_server.client.connection import ClientContext
from lodemap_server.storage.trust import is_trusted
from lodemap_verify.project_dir import python_of, search_path
from lodemap_verify.projects import Project, above

_MOST_PROJECTS = 12
_PROGRAMS = {"maven": "mvn", "pytest": "python3", "unittest": "python3", "django": "python3"}
_NO_MAP = "tests are selected by the static graph alone"
_CANNOT_RUN = "`check` cannot run its tests"


def probes(context: ClientContext) -> Iterator[Probe]:
    """In the front end, whose PATH is the one that `check` would have."""
    root, setups = context.connection.root, context.ask(SETUPS, Request()).setups
    found = [probe for setup in setups for probe in _of(root, setup)]
    if len(setups) > _MOST_PROJECTS:
        troubles = [probe for probe in found if probe.state != "pass"]
        rest = f"{len(found) - len(troubles)} probes of {len(setups)} projects pass"
        more = (
            f"; {len(troubles) - _MOST_PROJECTS} more do not"
            if len(troubles) > _MOST_PROJECTS
            else ""
        )
        found = [*troubles[:_MOST_PROJECTS], passed("projects", rest + more)]
    yield from found


def _of(root: str, setup: Setup) -> Iterator[Probe]:

    project, runner = setup.project, setup.runner
    name = "tests" if project.label == "." else f"tests of {project.label}"
    if (project.commands.test or project.commands.build) and not is_trusted(root):
        remedy = "read .lodemap.toml, then run `lodemap trust`"
        yield warned(name, "its commands are not trusted", "`check` refuses to run them", remedy)
        return
    if not runner:
        remedy = "name a `runner` or a `test` command under `projects` in .lodemap.toml"
        yield warned(name, "no known runner is set up", _CANNOT_RUN, remedy)
        return
    program = project.commands.test[0] if project.commands.test else _PROGRAMS.get(runner, runner)
    local = os.path.dirname(program) and os.path.join(root, project.folder, program)
    environment = environment_of(root, project, setup.environments)
    local = python_of(environment) if program == "python3" else local
    place = shutil.which(local or program, path=search_path(root, project, environment))
    if runner == "maven" and place is None:
        wrappers = (os.path.join(root, folder, "mvnw") for folder in above(project.folder))
        place = next(filter(os.path.exists, wrappers), None)
    if place is None:
        how = "run `npm install`" if runner in ("jest", "vitest") else f"put {program} on PATH"
        yield warned(name, f"{program} is not installed", _CANNOT_RUN, how)
    elif project.kind == "python" and runner != "command":
        yield from _python(name, runner, place, environment)
    else:
        yield passed(name, f"{runner}, {place}")
        yield from _packages(root, setup, name, place)


def _python(name: str, runner: str, python: str, environment: str) -> Iterator[Probe]:
    prefix = environment or os.path.dirname(os.path.dirname(python))
    if not any(os.path.exists(f"{prefix}/{mark}") for mark in ("pyvenv.cfg", "conda-meta")):
        yield passed(
            name, f"{runner}, {python}; in no virtual environment, so packages were not probed"
        )
        return

    def has(package: str) -> bool:
        patterns = f"lib*/*/site-packages/{package}", f"Lib/site-packages/{package}"
        return any(glob.glob(pattern, root_dir=prefix) for pattern in patterns)

    if runner != "unittest" and not has(runner):
        yield warned(name, f"{runner} is not in {prefix}", _CANNOT_RUN, f"install {runner} there")
    elif not has("coverage"):
        yield warned(
            name, f"{runner}, but coverage.py is not in {prefix}", _NO_MAP, "install coverage there"
        )
    else:
        yield passed(name, f"{runner} and coverage.py, {python}")


def _not_downloaded(project: Project) -> list[str]:
    """Of a Go module's needs, those that the module cache has no version of."""
    top = (os.environ.get("GOPATH") or os.path.expanduser("~/go")).split(os.pathsep)[0]
    cache = os.environ.get("GOMODCACHE") or os.path.join(top, "pkg", "mod")

    def is_cached(module: str) -> bool:
        escaped = re.sub(r"[A-Z]", lambda capital: f"!{capital[0].lower()}", module)
        return os.path.isdir(os.path.join(cache, "cache", "download", escaped, "@v"))

    return [module for module in project.needs if not is_cached(module)]


def _packages(root: str, setup: Setup, name: str, program: str) -> Iterator[Probe]:
    project = setup.project

    def is_above(path: str) -> bool:
        folders = above(project.folder)
        return any(os.path.exists(os.path.join(root, folder, path)) for folder in folders)

    if project.kind == "node" and project.needs and not is_above("node_modules"):
        yield warned(name, "its packages are not installed", "imports fail", "run `npm install`")
    if setup.runner == "vitest":
        beside = os.path.join(os.path.dirname(program), "..", "@vitest", "coverage-*")
        providers = [
            posixpath.join("node_modules/@vitest", f"coverage-{p}") for p in ("v8", "istanbul")
        ]
        if not any(map(is_above, providers)) and not glob.glob(beside):
            yield warned(name, "no coverage provider", _NO_MAP, "install @vitest/coverage-v8")
    if project.kind == "go" and not is_above("vendor") and (absent := _not_downloaded(project)):
        effect = "unless it is replaced, the first `check` needs the network"
        yield warned(name, f"{absent[0]} is not downloaded", effect, "run `go mod download`")
    if project.kind == "maven" and not (shutil.which("javac") or os.environ.get("JAVA_HOME")):
        yield failed(name, "no JDK is on PATH", "nothing compiles", "install one, or set JAVA_HOME")
    if project.kind == "dotnet":
        if not glob.glob("sdk/*", root_dir=os.path.dirname(os.path.realpath(program))):
            yield warned(
                name, f"no SDK is beside {program}", "nothing builds", "install the .NET SDK"
            )
        if not os.path.exists(os.path.join(root, project.folder, "obj", "project.assets.json")):
            effect = "the first `check` needs NuGet, and takes longer"
            yield warned(name, "it is not restored", effect, "run `dotnet restore`")
        if setup.has_tests and not setup.has_collector:
            remedy = "add the package Microsoft.Testing.Extensions.CodeCoverage"
            yield warned(name, "no coverage collector", _NO_MAP, remedy)
