"""Every runner, and which of them a project uses, judged by its files alone."""

from collections.abc import Sequence

from lodemap_verify.manifests import Read
from lodemap_verify.projects import Project
from lodemap_verify.runners import (
    cargo,
    ctest,
    dotnet,
    go,
    gradle,
    javascript_choice,
    junit,
    phpunit,
    python_choice,
    rspec,
)
from lodemap_verify.runners.runner import Runner

RUNNERS = {
    runner.name: runner
    for runner in (
        *python_choice.RUNNERS,
        *javascript_choice.RUNNERS,
        go.GO,
        cargo.CARGO,
        junit.MAVEN,
        gradle.GRADLE,
        dotnet.DOTNET,
        rspec.RSPEC,
        phpunit.PHPUNIT,
        ctest.CTEST,
        junit.COMMAND,
    )
}
_BY_KIND = {"ruby": "rspec", "php": "phpunit", "cmake": "ctest"}


def runner_of(project: Project, test_files: Sequence[str], read: Read) -> Runner | None:
    if project.commands.test:
        return junit.COMMAND
    if project.commands.runner:
        return RUNNERS[project.commands.runner]
    if project.kind == "python":
        return RUNNERS[python_choice.chosen(project, test_files, read)]
    if project.kind == "node":
        return RUNNERS.get(javascript_choice.chosen(project, test_files, read))
    return RUNNERS.get(_BY_KIND.get(project.kind, project.kind))
