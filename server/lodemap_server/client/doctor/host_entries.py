"""Probes of lodemap's entries in each host's settings. Their commands are looked for, never run."""

import os
import sys
from collections.abc import Iterator

from lodemap_base.processes import find_program
from lodemap_server.api.probe_result import Probe, failed, passed, warned
from lodemap_server.client.setup import entries, plugins
from lodemap_server.client.setup.changes import document_at
from lodemap_server.client.setup.documents import Table, Unusable
from lodemap_server.client.setup.hosts import Hooks, Host, Scope, Servers, SettingsFile, hosts
from lodemap_server.storage.home import home


def probes(root: str) -> Iterator[Probe]:
    found = [probe for host in hosts(root) for probe in _of_host(host, root)]
    yield from found or [passed("hosts", "none detected; `lodemap setup HOST` sets one up anyway")]


def _of_host(host: Host, root: str) -> Iterator[Probe]:
    troubles: list[Probe] = []
    wired: list[tuple[Scope, SettingsFile]] = []
    scopes: dict[Scope, str] = {"user": "", "project": root} if root else {"user": ""}
    for scope, within in scopes.items():
        command = f"`lodemap setup {host.name}{' --scope project' if within else ''}`"
        for place in host.places(scope):
            try:
                data = document_at(place.path, within)[1].data
                if entries.commands_in(data, place.shape):
                    wired.append((scope, place))
                    troubles += _troubles(host.name, place, data, command)
            except Unusable as reason:
                effect = (
                    "lodemap cannot tell whether it is set up there, and the host may ignore it"
                )
                remedy = f"mend the file, then run {command}"
                troubles.append(warned(host.name, f"{place.path}: {reason}", effect, remedy))
    if troubles:
        yield from troubles
    elif plugin := plugins.enabled_in(host, root):
        yield _with_plugin(host.name, plugin, [place for scope, place in wired if scope == "user"])
    elif wired or host.is_installed:
        yield _overall(host, wired)


def _with_plugin(name: str, listed_in: str, own: list[SettingsFile]) -> Probe:
    """A project's entries are for colleagues too, and start the same command as the plug-in."""
    finding = f"the plug-in is switched on in {listed_in}"
    if not find_program(entries.NAME):
        finding += ", but lodemap is not on PATH"
        return failed(name, finding, "its server and hooks cannot start", "put lodemap on PATH")
    if own:
        finding += f", and there are entries in {', '.join(place.path for place in own)}"
        effect = "each hook runs twice, and the tools may be listed twice"
        return warned(name, finding, effect, plugins.remedy_for_both(name))
    return passed(name, finding)


def _overall(host: Host, wired: list[tuple[Scope, SettingsFile]]) -> Probe:
    servers = [place.path for _, place in wired if isinstance(place.shape, Servers)]
    hooks = [place.path for _, place in wired if isinstance(place.shape, Hooks)]
    scope = " --scope project" if wired and wired[0][0] == "project" else ""
    remedy = f"run `lodemap setup {host.name}{scope}`"
    if not servers:
        return warned(host.name, "no entry for lodemap", "its agent lacks lodemap's tools", remedy)
    finding = f"server in {', '.join(servers)}"
    if hooks:
        finding += f"; hooks in {', '.join(hooks)}"
    if len(hooks) > 1:
        remedy = f"run `lodemap setup {host.name} --remove` for one of the two scopes"
        return warned(host.name, finding, "each hook runs twice, though only one speaks", remedy)
    if not hooks and any(isinstance(place.shape, Hooks) for place in host.places("user")):
        effect = "the brief and the context for a prompt do not arrive unasked"
        return warned(host.name, f"{finding}, but no hooks", effect, remedy)
    return passed(host.name, finding)


def _troubles(name: str, place: SettingsFile, data: Table, setup: str) -> Iterator[Probe]:
    commands, shape = entries.commands_in(data, place.shape), place.shape
    what = "the server" if isinstance(shape, Servers) else "the hooks"
    for program in sorted({words[0] if words else "" for words in commands.values()}):
        is_expanded = "$" in program or program.startswith("~")
        if not is_expanded and ("\0" in program or not find_program(program)):
            where = "is no program" if os.path.isabs(program) else "is not on PATH"
            remedy = f"run {setup}" if program != entries.NAME else "put lodemap on PATH"
            yield failed(
                name, f"{place.path}: {program!r:.200} {where}", f"{what} cannot start", remedy
            )
    if isinstance(shape, Hooks):
        if data.get("disableAllHooks") is True:
            finding = f"{place.path} sets disableAllHooks"
            yield warned(name, finding, "no hook runs", "take that setting out")
        if entries.has_outdated_matcher(data, shape):
            finding = f"{place.path}: the hooks are out of date, and miss some tools"
            effect = "an agent may have to pass a worktree's `root` itself, and edits go unrecorded"
            yield warned(name, finding, effect, f"run {setup}")
        elif entries.lacks_hook_after_tools(data, shape):
            finding = f"{place.path}: the hooks are out of date, and none runs after a tool"
            yield warned(name, finding, "conversations leave no episodes", f"run {setup}")
        if sys.platform == "win32" and entries.fails_on_windows(data, shape):
            finding = f"{place.path}: the hooks are out of date, and need a POSIX shell"
            yield warned(name, finding, "they do not run in Windows PowerShell", f"run {setup}")
        return
    entry = entries.server_in(data, shape) or {}
    if "mcp" not in commands[entries.NAME]:
        finding = f"{place.path}: the entry does not run `lodemap mcp`"
        yield failed(name, finding, "the host finds no tools", f"run {setup}")
    if entry.get("disabled") is True or entry.get("enabled") is False:
        finding = f"{place.path}: the entry is switched off"
        yield warned(name, finding, "its agent lacks lodemap's tools", "switch it on in the host")
    if shape.forwarded and "env_vars" not in entry:
        finding = f"{place.path}: the entry is out of date, and has no `env_vars`"
        effect = "tests and downloads run without JAVA_HOME, PYTHONPATH, your proxy and the like"
        yield warned(name, finding, effect, f"run {setup}")
    variables = entry.get(shape.environment_key)
    theirs = variables.get(entries.HOME_VARIABLE) if isinstance(variables, dict) else None
    if isinstance(theirs, str) and os.path.normpath(os.path.expanduser(theirs)) != home():
        yield warned(
            name,
            f"{place.path}: its home is {theirs:.200}, and this command's {home()}",
            "the two share neither daemon nor notes",
            f"give {entries.HOME_VARIABLE} one value everywhere",
        )
