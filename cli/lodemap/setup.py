"""`lodemap setup`, and the command that it installs as a hook."""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from lodemap import options, terminal
from lodemap_base.errors import Refusal
from lodemap_base.processes import find_program
from lodemap_server.api.style import Style
from lodemap_server.client.setup.hosts import GUIDE_FILES, NAMES, Host, Scope, hosts

if TYPE_CHECKING:
    from lodemap_server.client.setup.changes import SettingsChange

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(
    params=[options.root_option()],
    epilog=options.examples(
        "setup",
        "setup claude-code cursor --dry-run",
        "setup codex --scope project",
        "setup --guide CLAUDE.md",
        "setup --remove",
    ),
    help="Add lodemap to your coding agents' settings.\n\n"
    f"HOST: {', '.join(NAMES)}; default: each that is installed.",
)
@click.argument("names", metavar="[HOST]...", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    default="user",
    help="user, the default: for all your projects. project: in files that you can commit.",
)
@click.option(
    "--guide",
    type=click.Choice(GUIDE_FILES),
    is_flag=False,
    flag_value=GUIDE_FILES[0],
    help="Add the guide for agents to this repository's file; default: AGENTS.md."
    " With no HOST, do only that.",
)
@click.option("--dry-run", is_flag=True, help="Show the changes, and write nothing.")
@click.option("--remove", is_flag=True, help="Take lodemap out again.")
def setup(
    root: str | None,
    names: tuple[str, ...],
    scope: Scope,
    guide: str | None,
    dry_run: bool,
    remove: bool,
) -> None:
    within = options.chosen_root(root) if scope == "project" else ""
    project = options.chosen_root(root) if guide else ""
    chosen = _chosen(hosts(within), names, scope, remove) if names or not guide else []
    run = _Run(scope, within, dry_run, remove)
    changed = [host for host in chosen if run.visit(host, is_named=bool(names))]
    if guide:
        run.visit_guide(project, guide)
    elif remove:
        with contextlib.suppress(Refusal):  # Outside a project there is no guide.
            run.clear_guides(options.chosen_root(root), is_shared=bool(names))
    if dry_run:
        print("dry run: nothing was written")
    elif remove and not run.has_changed and not run.has_failed:
        print(f"nothing to remove in the {scope} scope" if chosen else "nothing to remove")
    elif changed and not remove:
        for host in changed:
            advice = f"; {host.advice}" if host.advice else ""
            print(f"{host.name}: restart it{advice}")
        if scope == "project" and not find_program("lodemap"):
            print("warning: these files start `lodemap` from PATH, and it is not on yours")
        print("`lodemap doctor` checks the result")
    sys.exit(run.has_failed)


@click.command(params=[options.root_option()], epilog=options.examples("hook"))
@click.option("--home", metavar="FOLDER", help="In place of LODEMAP_HOME.")
@click.option("--plugin", metavar="HOST", help="The host whose plug-in runs this hook.")
def hook(root: str | None, home: str | None, plugin: str | None) -> None:
    """Answer a host's event, given as JSON on standard input. `setup` installs it."""
    from lodemap.hook import answer, is_typed

    if is_typed():
        print(click.get_current_context().get_help())
    else:
        answer(options.given_root(root), home, plugin)


def _chosen(known: list[Host], names: tuple[str, ...], scope: Scope, remove: bool) -> list[Host]:
    if names:
        return [host for host in known if host.name in names]
    found = [
        host
        for host in known
        if host.places(scope)
        and (remove or host.is_installed or any(os.path.exists(p.path) for p in host.places(scope)))
    ]
    if not found:
        raise click.ClickException(f"no host was detected; name yours, of {', '.join(NAMES)}")
    return found


class _Run:
    def __init__(self, scope: Scope, within: str, dry_run: bool, remove: bool) -> None:
        self._scope, self._within, self._dry_run, self._remove = scope, within, dry_run, remove
        self._style = Style(terminal.wants_colour())
        self.has_changed = self.has_failed = False
        self._last_path = ""

    def visit(self, host: Host, is_named: bool) -> bool:
        """Whether any of its files changed. One that fails does not stop the others."""
        from lodemap_server.client.setup import changes, entries

        if not host.places(self._scope):
            self._fail(f"{host.name} has no settings for one project; use `--scope user`")
        if self._scope == "user" and not self._remove and self._is_left_to_plugin(host):
            return False
        plan = changes.removing if self._remove else changes.adding
        launch, within, changed = entries.launch_for(self._scope), self._within, False
        # Where two places share a file, each removal then finds the backup from before its entry.
        for place in host.places(self._scope)[:: -1 if self._remove else 1]:
            planned = partial(plan, place, launch, within)
            changed |= self._attempt(host.name, place.path, planned, within, is_named)
        return changed

    def visit_guide(self, project: str, name: str) -> None:
        from lodemap_server.client.setup import changes

        plan = changes.removing_guide if self._remove else changes.adding_guide
        path = os.path.join(project, name)
        self._attempt("guide", path, partial(plan, path, project), project, is_named=True)

    def clear_guides(self, project: str, is_shared: bool) -> None:
        """Where only some hosts lose lodemap, the others still read the guide."""
        from lodemap_server.client.setup import changes

        for name in GUIDE_FILES:
            if not changes.has_guide(os.path.join(project, name), project):
                continue
            if is_shared:
                print(f"the guide stays in {name}; `--remove --guide {name}` takes it out")
            else:
                self.visit_guide(project, name)

    def _is_left_to_plugin(self, host: Host) -> bool:
        from lodemap_server.client.setup import plugins

        if not (listed_in := plugins.enabled_in(host, "")):
            return False
        title, finding = self._style.name(f"{host.name}:"), f"the plug-in is on in {listed_in}"
        if plugins.has_entries(host.user):
            print(title, f"warning: {finding} as well; {plugins.remedy_for_both(host.name)}")
            return False
        print(title, f"{finding}, and brings the server and the hooks; nothing to add")
        return True

    def _attempt(
        self,
        name: str,
        path: str,
        plan: Callable[[], "SettingsChange"],
        within: str,
        is_named: bool,
    ) -> bool:
        from lodemap_server.client.setup.documents import Unusable

        try:
            return self._make(name, plan(), within, is_named)
        except Unusable as reason:
            self._fail(
                f"{name}: left {path} untouched, as {reason}; mend that, and run setup again"
            )
            return False

    def _make(self, name: str, change: "SettingsChange", within: str, is_named: bool) -> bool:
        from lodemap_server.client.setup import changes

        title, path = self._style.name(f"{name}:"), self._style.path(change.path)
        is_repeated, self._last_path = change.path == self._last_path, change.path
        if change.before == change.after:
            if (is_named or not self._remove) and not is_repeated:
                print(title, path, "has no entry" if self._remove else "is up to date")
            return False
        for line in map(self._style.code, change.diff()):
            print(click.style(line, _COLOURS.get(line[:1])) if self._style.colour else line)
        verb = "create" if change.before is None else "delete" if change.after is None else "update"
        if self._dry_run:
            print(title, f"would {verb} {path}")
        else:
            backup = changes.apply(change, within)
            print(title, f"{verb}d {path}" + (f"; the backup is {backup}" if backup else ""))
        self.has_changed = True
        return True

    def _fail(self, message: str) -> None:
        sys.stdout.flush()
        print(f"lodemap: {message}", file=sys.stderr)
        self.has_failed = True
