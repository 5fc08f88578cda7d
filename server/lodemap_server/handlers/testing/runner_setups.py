"""Tell `doctor` how each project's tests are set up."""

from lodemap_server.api.operation import Request
from lodemap_server.api.runner_setups import Setup, Setups
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.testing.project_layout import ProjectLayout
from lodemap_verify.runners.dotnet import platform_of


def setups(call: Call, request: Request) -> Setups:

    layout, found = ProjectLayout(call.query.snapshot), []
    for project in layout.projects.all:
        if project in layout.tested or (
            project.kind not in ("python", "node", "cmake") and layout.sources(project)
        ):
            runner = layout.runner(project)
            setup = Setup(project, runner.name if runner else "", project in layout.tested)
            platform = platform_of(project, layout.read)
            setup.has_collector, setup.writes_trx = bool(platform.coverage), platform.writes_trx
            setup.environments = layout.snapshot.settings.environments_of(layout.snapshot.root)
            found.append(setup)
    return Setups(setups=found)
