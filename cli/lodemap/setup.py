"""`lodemap setup`, and the command that it installs as a hook."""

import os
import shutil
import sys

import click

from lodemap import options
from lodemap_server.api.style import Style
from lodemap_server.client.setup.hosts import NAMES, Host, Scope, SettingsFile, hosts

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(
    params=[options.root_option()],
    epilog=options.examples(
        "setup",
        "setup claude-code cursor --dry-run",
        "setup codex --scope project",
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
@click.option("--dry-run", is_flag=True, help="Show the changes, and write nothing.")
@click.option("--remove", is_flag=True, help="Take lodemap out again.")
def setup(
    root: str | None, names: tuple[str, ...], scope: Scope, dry_run: bool, remove: bool
) -> None:
    within = options.chosen_root(root) if scope == "project" else ""
    chosen = _chosen(hosts(within), names, scope, remove)
    run = _Run(scope, within, dry_run, remove)
    changed = [host for host in chosen if run.visit(host, is_named=bool(names))]
    if dry_run:
        print("dry run: nothing was written")
    elif remove and not changed and not run.has_failed:
        print(f"nothing to remove in the {scope} scope")
    elif changed and not remove:
        for host in changed:
            advice = f"; {host.advice}" if host.advice else ""
            print(f"{host.name}: restart it{advice}")
        if scope == "project" and not shutil.which("lodemap"):
            print("warning: these files start `lodemap` from PATH, and it is not on yours")
        print("`lodemap doctor` checks the result")
    sys.exit(run.has_failed)


@click.command(params=[options.root_option()], epilog=options.examples("hook"))
@click.option("--home", metavar="FOLDER", help="In place of LODEMAP_HOME.")
def hook(root: str | None, home: str | None) -> None:
    """Answer a host's event, given as JSON on standard input. `setup` installs it."""
    from lodemap.hook import answer, is_typed

    if is_typed():
        print(click.get_current_context().get_help())
    else:
        answer(options.given_root(root), home)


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
        self._style = Style(options.wants_colour())
        self.has_failed = False

    def visit(self, host: Host, is_named: bool) -> bool:
        """Whether any of its files changed. One that fails does not stop the others."""
        from lodemap_server.client.setup.documents import Unusable

        if not host.places(self._scope):
            self._fail(f"{host.name} has no settings for one project; use `--scope user`")
        changed = False
        # Where two places share a file, each removal then finds the backup from before its entry.
        for place in host.places(self._scope)[:: -1 if self._remove else 1]:
            try:
                changed |= self._change(host.name, place, is_named)
            except Unusable as reason:
                self._fail(
                    f"{host.name}: left {place.path} untouched, as {reason};"
                    " mend that, and run setup again"
                )
        return changed

    def _change(self, name: str, place: SettingsFile, is_named: bool) -> bool:
        from lodemap_server.client.setup import changes, entries

        plan = changes.removing if self._remove else changes.adding
        change = plan(place, entries.launch_for(self._scope), self._within)
        title, path = self._style.name(f"{name}:"), self._style.path(place.path)
        if change.before == change.after:
            if is_named or not self._remove:
                print(title, path, "has no entry" if self._remove else "is up to date")
            return False
        for line in map(self._style.code, change.diff()):
            print(click.style(line, _COLOURS.get(line[:1])) if self._style.colour else line)
        verb = "create" if change.before is None else "delete" if change.after is None else "update"
        if self._dry_run:
            print(title, f"would {verb} {path}")
        else:
            backup = changes.apply(change, self._within)
            print(title, f"{verb}d {path}" + (f"; the backup is {backup}" if backup else ""))
        return True

    def _fail(self, message: str) -> None:
        sys.stdout.flush()
        print(f"lodemap: {message}", file=sys.stderr)
        self.has_failed = True
