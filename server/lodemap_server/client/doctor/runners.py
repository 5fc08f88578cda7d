"""What `doctor` says of runners, SDKs, restored packages and coverage tools.

It only looks at files: a repository's own tools, and even a toolchain that it picks, never run.
"""

import glob
import os
import posixpath
import re
from collections.abc import Iterator
from functools import partial

from lodemap_base.processes import find_program
from lodemap_index.api.files import read_bytes
from lodemap_index.api.text import NotText, decode
from lodemap_server.api.operation import Request
from lodemap_server.api.probe_result import Probe, failed, passed, warned
from lodemap_server.api.runner_setups import SETUPS, Setup
from lodemap_server.client.check.environment import environment_of
from lodemap_server.client.connection import ClientContext
from lodemap_server.storage.trust import is_trusted
from lodemap_verify.project_dir import python_of, search_path
from lodemap_verify.projects import Project, above
from lodemap_verify.runners import dotnet, gradle, junit, phpunit_calls, rspec
from lodemap_verify.runners.javascript import packages, scripts

_MOST_PROJECTS = 12
_PROGRAMS = {"pytest": "python3", "unittest": "python3", "django": "python3"}
_PACKAGED = "jest", "vitest", "mocha", "playwright"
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
    program, *words = project.commands.test or _command(root, project, runner)
    local = os.path.dirname(program) and os.path.join(root, project.folder, program)
    environment = environment_of(root, project, setup.environments)
    local = python_of(environment) if program == "python3" else local
    place = find_program(local or program, path=search_path(root, project, environment))
    if runner in _PACKAGED:
        place = _of_package(os.path.join(root, project.folder), runner, place)
    if place is None:
        yield warned(
            name, f"{program} is not installed", _CANNOT_RUN, _remedy(root, setup, program)
        )
    elif project.kind == "python" and runner != "command":
        yield from _python(name, runner, place, environment)
    else:
        script = words[0] if words and os.path.isabs(words[0]) else place
        yield passed(name, f"{runner}, {place if project.commands.test else script}")
        yield from _packages(root, setup, name, place)


def _command(root: str, project: Project, runner: str) -> list[str]:
    match runner:
        case "maven":
            return junit.maven_program(root, project.folder)
        case "gradle":
            return gradle.program(root, project)
        case "rspec":
            return rspec.program(root, project)
        case "phpunit":
            return phpunit_calls.program(root, project, partial(_text, root))
    return [_PROGRAMS.get(runner, runner)]


def _text(root: str, path: str) -> str:
    try:
        return decode(read_bytes(os.path.join(root, path))[1] or b"").decode()
    except (OSError, NotText):
        return ""


def _of_package(folder: str, runner: str, on_path: str | None) -> str | None:
    """With Plug'n'Play, only running Yarn's resolver would tell where a package is."""
    programs = [each for each in scripts.PROGRAMS.values() if each.runner == runner]
    found = (packages.installed(folder, each.package, each.command) for each in programs)
    place = next(filter(None, found), None) or packages.plug_n_play(folder)
    # The `playwright` on PATH is often Python's, which runs no tests.
    return str(place) if place else None if runner == "playwright" else on_path


def _remedy(root: str, setup: Setup, program: str) -> str:
    if setup.runner in _PACKAGED:
        return packages.how_to_install(os.path.join(root, setup.project.folder))
    if program == "phpunit" and setup.project.manifest.endswith("composer.json"):
        return "run `composer install`"
    return f"put {program} on PATH"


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

    folder = os.path.join(root, project.folder)
    is_zipped = project.kind == "node" and packages.plug_n_play(folder)
    if project.kind == "node" and project.needs and not (is_zipped or is_above("node_modules")):
        remedy = packages.how_to_install(folder)
        yield warned(name, "its packages are not installed", "imports fail", remedy)
    if setup.runner == "vitest" and not is_zipped:
        beside = os.path.join(os.path.dirname(program), "..", "@vitest", "coverage-*")
        providers = [
            posixpath.join("node_modules/@vitest", f"coverage-{p}") for p in ("v8", "istanbul")
        ]
        if not any(map(is_above, providers)) and not glob.glob(beside):
            yield warned(name, "no coverage provider", _NO_MAP, "install @vitest/coverage-v8")
    if project.kind == "go" and not is_above("vendor") and (absent := _not_downloaded(project)):
        effect = "unless it is replaced, the first `check` needs the network"
        yield warned(name, f"{absent[0]} is not downloaded", effect, "run `go mod download`")
    if setup.runner == "phpunit":
        if not find_program("php"):
            yield warned(name, "php is not installed", _CANNOT_RUN, "put php on PATH")
        composer = _text(root, posixpath.join(project.folder, "composer.json"))
        if '"require' in composer and '"vendor-dir"' not in composer and not is_above("vendor"):
            effect = "classes may not load"
            yield warned(name, "its packages are not installed", effect, "run `composer install`")
    if setup.runner == "rspec" and is_above("Gemfile") and not is_above("Gemfile.lock"):
        yield warned(name, "it has no Gemfile.lock", "gems may be missing", "run `bundle install`")
    has_jdk = find_program("javac") or os.environ.get("JAVA_HOME")
    if project.kind in ("maven", "gradle") and not has_jdk:
        yield failed(name, "no JDK is on PATH", "nothing compiles", "install one, or set JAVA_HOME")
    if project.kind == "dotnet":
        if not glob.glob("sdk/*", root_dir=os.path.dirname(os.path.realpath(program))):
            yield warned(
                name, f"no SDK is beside {program}", "nothing builds", "install the .NET SDK"
            )
        if not os.path.exists(os.path.join(root, project.folder, "obj", "project.assets.json")):
            effect = "the first `check` needs NuGet, and takes longer"
            yield warned(name, "it is not restored", effect, "run `dotnet restore`")
        if setup.has_tests and not setup.writes_trx:
            yield warned(name, "no TRX reporter", "`check` gets no results", dotnet.ADD_TRX)
        if setup.has_tests and not setup.has_collector:
            remedy = "add the package Microsoft.Testing.Extensions.CodeCoverage"
            yield warned(name, "no coverage collector", _NO_MAP, remedy)
