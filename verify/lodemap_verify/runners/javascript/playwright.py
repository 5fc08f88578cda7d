"""Playwright Test."""

import os
import re

from lodemap_verify import ids
from lodemap_verify.runners.javascript import packages
from lodemap_verify.runners.javascript.tool import Launch, Tool, escaped, matches_regex, reported
from lodemap_verify.runners.runner import INJECTED, Report, RunRequest

_PROJECT = re.compile(r"\[project (.*)\]")
_NO_BROWSER = re.compile(r"[eE]xecutable doesn't exist at|distribution '\S+' is not found")


def _run(launch: Launch, request: RunRequest) -> Report:
    output = launch.directory.fresh("results.json")
    files = [
        r"[\\/]".join(map(escaped, ["", *file.split("/")])) + "$"
        for file in ids.by_file(request.tests)
    ]
    reporters = f"--reporter=list,{os.path.join(INJECTED, 'playwright.cjs')}"
    # `--project` takes a list, so the paths come first.
    arguments = [*(files or launch.paths), *launch.options, reporters, *_filters(launch, request)]
    finished = launch.run(arguments, {"LODEMAP_REPORTER": output})
    report = reported(launch, finished, output)
    report.found_nothing = "Error: No tests found" in finished.output and not report.cases
    for case in report.cases:
        if case.outcome == "failed" and _NO_BROWSER.search(case.message):
            case.outcome = "broken"
            manager = packages.manager_of(launch.folder)
            how = {"npm": "npx", "pnpm": "pnpm exec", "bun": "bunx"}.get(manager, manager)
            report.notes.append(f"a browser is not installed; run `{how} playwright install`")
    return report


def _filters(launch: Launch, request: RunRequest) -> list[str]:
    """Its pattern sees the project, the file and the titles, with any tags after each."""
    titles, projects = [], []
    for names in map(ids.names_of, request.tests):
        project = _PROJECT.fullmatch(names[-1]) if names else None
        projects.append(project[1] if project else "")
        titles.append(" (?:.* )?".join(map(escaped, names[:-1] if project else names)))
    found = []
    if titles and all(titles):
        found.append(f"--grep= (?:{'|'.join(dict.fromkeys(titles))})(?: |$)")
    if all(projects) and not any(option.startswith("--project") for option in launch.options):
        found += [f"--project={project}" for project in dict.fromkeys(projects)]
    return found


PLAYWRIGHT = Tool(
    _run,
    matches_regex,
    switches="[ux]|debug|failonflakytests|forbidonly|fullyparallel|headed|ignoresnapshots|list"
    "|lastfailed|passwithnotests|quiet|ui|updatesnapshots|onlychanged",
    replaced="u|updatesnapshots.*|ui(host|port)?|(add)?reporter|list|lastfailed|onlychanged",
    lists="project",
    patterns="[gG]|grep(invert)?",
)
