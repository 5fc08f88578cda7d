"""lodemap's entries in a host's settings: find them, put them in, take them out."""

import copy
import os
import re
import shlex
import sys
import sysconfig
from itertools import dropwhile
from typing import Any, NamedTuple

from lodemap_base.processes import module_command
from lodemap_server.client.setup.documents import Table, Unusable
from lodemap_server.client.setup.hosts import Hooks, Scope, Servers
from lodemap_server.storage.home import home

NAME = "lodemap"
HOME_VARIABLE = "LODEMAP_HOME"

_HOOK_SECONDS = 10
_GUARD = " || exit 0"
_ENV = "/usr/bin/env"
_OUR_HOOK = re.compile(
    r"""(?:^|[/\\ ])lodemap(?:\.exe)?['"]? +hook"""
    r"""(?P<flags> +--root[= ](?:"[^"]*"|'[^']*'|[^\s;&|]+))?(?: \|\| (?:exit 0|true))?$"""
)


class Launch(NamedTuple):
    """How a host is to start lodemap."""

    command: list[str]
    hook: str
    home: str = ""


def launch_for(scope: Scope) -> Launch:
    if scope == "project":
        # A colleague may have no lodemap, and some hosts deny a tool whose hook fails.
        return Launch([NAME], f"{NAME} hook{_GUARD}")
    command = own_command()
    # Hosts that start from a desktop, or that strip the environment, would use another home.
    moved = home() if os.environ.get(HOME_VARIABLE) else ""
    setting = [_ENV, f"{HOME_VARIABLE}={moved}"] if moved else []
    return Launch(command, shlex.join([*setting, *command, "hook"]), moved)


def own_command() -> list[str]:
    """A link such as pipx's is kept as it is, since it outlives what it points to."""
    started = os.path.abspath(sys.argv[0])
    script = os.path.join(
        sysconfig.get_path("scripts"), NAME + (".exe" if sys.platform == "win32" else "")
    )
    for path in started, script:
        if os.path.basename(path) == os.path.basename(script) and os.path.isfile(path):
            return [path]
    return module_command(NAME)


def with_entry(data: Table, shape: Servers | Hooks, launch: Launch) -> Table:
    data = copy.deepcopy(data)
    if isinstance(shape, Servers):
        _put_server(_servers(data, shape), shape, launch)
    else:
        _put_hooks(data, shape, launch.hook)
    return data


def without_entry(data: Table, shape: Servers | Hooks, prune: bool) -> Table:
    """Pruning also takes away the tables and lists that this leaves empty."""
    if not commands_in(data, shape):
        return data
    data = copy.deepcopy(data)
    if isinstance(shape, Servers):
        del _servers(data, shape)[NAME]
    else:
        for event, listed in list(data["hooks"].items()):
            if (ours := _our_handlers(listed)) and not _drop(listed, ours) and prune:
                del data["hooks"][event]
    key = shape.key if isinstance(shape, Servers) else "hooks"
    if prune and data.get(key) == {}:
        del data[key]
    return {} if prune and data == {"version": 1} else data


def server_in(data: Table, shape: Servers) -> Table | None:
    servers = _servers(dict(data), shape)
    entry = servers.get(NAME)
    return entry if isinstance(entry, dict) else {} if NAME in servers else None


def commands_in(data: Table, shape: Servers | Hooks) -> dict[str, list[str]]:
    """The words of lodemap's commands: the server's under its name, each hook's under its event."""
    if isinstance(shape, Servers):
        entry = server_in(data, shape)
        return {} if entry is None else {NAME: _words_of(entry)}
    events = data.get("hooks")
    return {
        event: _split(_command_of(handler).removesuffix(_GUARD))
        for event, listed in (events.items() if isinstance(events, dict) else ())
        for handler in _our_handlers(listed)
    }


def _servers(data: Table, shape: Servers) -> Table:
    is_bare = shape.may_be_bare and shape.key not in data and any(map(_is_entry, data.values()))
    servers = data if is_bare else _inside(data, shape.key, dict)
    nested = servers.get("servers") if shape.joins_arguments else None  # OpenCode 2's place.
    is_nested = isinstance(nested, dict) and not _is_entry(nested) and NAME not in servers
    return servers["servers"] if is_nested else servers


def _is_entry(value: Any) -> bool:
    return isinstance(value, dict) and ("command" in value or "url" in value)


def _inside(table: Table, key: str, kind: type) -> Any:
    if table.get(key) is None:
        table[key] = kind()
    if not isinstance(table[key], kind):
        raise Unusable(f"its `{key}` is not {'an object' if kind is dict else 'a list'}")
    return table[key]


def _words_of(entry: Table) -> list[str]:
    parts = entry.get("command"), entry.get("args")
    words = [word for part in parts for word in (part if isinstance(part, list) else [part])]
    return [word for word in words if isinstance(word, str)]


def _put_server(servers: Table, shape: Servers, launch: Launch) -> None:
    """The user's own flags and fields stay."""
    entry = _inside(servers, NAME, dict)
    earlier = _words_of(entry)
    flags = earlier[earlier.index("mcp") + 1 :] if "mcp" in earlier else shape.flags
    program, *arguments = words = [*launch.command, "mcp", *flags]
    for key, value in shape.fields.items():
        entry.setdefault(key, value)
    entry |= (
        {"command": words} if shape.joins_arguments else {"command": program, "args": arguments}
    )
    if launch.home:
        _inside(entry, shape.environment_key, dict)[HOME_VARIABLE] = launch.home


def _put_hooks(data: Table, shape: Hooks, command: str) -> None:
    if not shape.is_grouped:
        data.setdefault("version", 1)
    events = _inside(data, "hooks", dict)
    run, wait = ("command", "timeout") if shape.is_grouped else ("bash", "timeoutSec")
    for event, tools in shape.events.items():
        listed = _inside(events, event, list)
        for group in _outdated_groups(listed, shape):
            group["matcher"] = tools
        for handler in (ours := _our_handlers(listed)):
            if _command_of(handler) != (wanted := _updated(_command_of(handler), command)):
                handler.pop("args", None)
                handler[run] = wanted
        if not ours:
            matcher = {"matcher": tools} if tools else {}
            handler = {"type": "command", run: command, wait: _HOOK_SECONDS}
            listed.append(
                {**matcher, "hooks": [handler]} if shape.is_grouped else matcher | handler
            )


def has_outdated_matcher(data: Table, shape: Hooks) -> bool:
    events = data.get("hooks")
    groups = events.values() if isinstance(events, dict) else ()
    return any(_outdated_groups(listed, shape) for listed in groups)


def _outdated_groups(listed: Any, shape: Hooks) -> list[Table]:
    """A group that holds someone else's hook too must go on matching what it did."""
    return [
        group
        for group in (listed if isinstance(listed, list) else ())
        if isinstance(group, dict) and group.get("matcher") in shape.former_matchers
        if (ours := _our_handlers([group])) and ours == group.get("hooks")
    ]


def _updated(old: str, new: str) -> str:
    """The root that the user has given a hook stays."""
    found, bare = _OUR_HOOK.search(old), new.removesuffix(_GUARD)
    return bare + ((found and found["flags"]) or "") + new[len(bare) :]


def _our_handlers(listed: Any) -> list[Table]:
    tables = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    return [
        handler
        for each in tables
        for handler in (
            [each] if _OUR_HOOK.search(_command_of(each)) else _our_handlers(each.get("hooks"))
        )
    ]


def _command_of(handler: Table) -> str:
    return " ".join(_words_of({**handler, "command": handler.get("bash", handler.get("command"))}))


def _drop(listed: list[Any], ours: list[Table]) -> list[Any]:
    """Take out some handlers, and the groups that held nothing else."""
    for each in list(listed):
        held = each.get("hooks") if isinstance(each, dict) else None
        if each in ours or (isinstance(held, list) and held and not _drop(held, ours)):
            listed[:] = [other for other in listed if other is not each]
    return listed


def _split(command: str) -> list[str]:
    """From the program on, without the variables that are set for it."""
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    return list(dropwhile(lambda word: word in (_ENV, "env") or re.match(r"\w+=", word), words))
