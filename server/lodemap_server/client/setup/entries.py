"""lodemap's entries in a host's settings: find them, put them in, take them out."""

import copy
import os
import shlex
import sys
import sysconfig
from typing import Any, NamedTuple

from lodemap_base.processes import module_command
from lodemap_server.client.setup import hook_command
from lodemap_server.client.setup.documents import Table, Unusable
from lodemap_server.client.setup.hosts import Hooks, Scope, Servers
from lodemap_server.storage.home import home

NAME = "lodemap"
HOME_VARIABLE = "LODEMAP_HOME"

_LINE_KEYS = ("command", "bash", "powershell")


class Launch(NamedTuple):
    """How a host is to start lodemap."""

    command: list[str]
    scope: Scope
    home: str = ""

    @property
    def hook(self) -> list[str]:
        return [*self.command, "hook", *(["--home", self.home] if self.home else [])]


def launch_for(scope: Scope) -> Launch:
    if scope == "project":
        return Launch([NAME], scope)
    # Hosts that start from a desktop, or that strip the environment, would use another home.
    return Launch(own_command(), scope, home() if os.environ.get(HOME_VARIABLE) else "")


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
        _put_hooks(data, shape, launch)
    return data


def without_entry(data: Table, shape: Servers | Hooks, prune: bool) -> Table:
    """Pruning also takes away the tables and lists that this leaves empty."""
    if not commands_in(data, shape):
        return data
    data = copy.deepcopy(data)
    if isinstance(shape, Servers):
        while NAME in (servers := _servers(data, shape)):  # OpenCode may have it in two places.
            del servers[NAME]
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
        event: _words_of(handler) if "args" in handler else hook_command.words_in(_line_of(handler))
        for event, listed in (events.items() if isinstance(events, dict) else ())
        for handler in _our_handlers(listed)
    }


def _servers(data: Table, shape: Servers) -> Table:
    is_bare = shape.may_be_bare and shape.key not in data and any(map(_is_entry, data.values()))
    servers = data if is_bare else _inside(data, shape.key, dict)
    # OpenCode 2 has its own place, which wins, and still reads that of OpenCode 1.
    nested = servers.get("servers") if shape.joins_arguments else None
    if isinstance(nested, dict) and not _is_entry(nested):
        return servers if NAME in servers and NAME not in nested else nested
    return servers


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
    if shape.forwarded:
        names = _inside(entry, "env_vars", list)
        names += [name for name in shape.forwarded if name not in names]


def _put_hooks(data: Table, shape: Hooks, launch: Launch) -> None:
    if not shape.is_grouped:
        data.setdefault("version", 1)
    events = _inside(data, "hooks", dict)
    for event, tools in shape.events.items():
        listed = _inside(events, event, list)
        for group in _outdated_groups(listed, shape):
            group["matcher"] = tools
        for handler in (ours := _our_handlers(listed)):
            _update(handler, shape, launch)
        if not ours:
            matcher = {"matcher": tools} if tools else {}
            handler = {"type": "command", **_running(shape, launch, ""), **shape.timeout}
            listed.append(
                {**matcher, "hooks": [handler]} if shape.is_grouped else matcher | handler
            )


def _update(handler: Table, shape: Hooks, launch: Launch) -> None:
    """The root that the user has given a hook stays, and in the form that it was given in."""
    line, words = _line_of(handler), _words_of(handler)
    if "args" in handler and hook_command.root_flag(line):
        program, *arguments = launch.hook
        given = words[len(words) - (1 if words[-1].startswith("--root=") else 2) :]
        handler |= {"command": program, "args": [*arguments, *given]}
        return
    wanted = _running(shape, launch, line)
    if "args" not in wanted:
        handler.pop("args", None)
    handler |= wanted


def _running(shape: Hooks, launch: Launch, earlier: str) -> Table:
    """The fields that say what a hook runs."""
    program, *arguments = launch.hook
    # Shells start slowly on Windows. A project's hook needs one, as a colleague may lack lodemap.
    is_direct = shape.has_exec_form and sys.platform == "win32" and launch.scope == "user"
    if is_direct and not hook_command.root_flag(earlier):
        return {"command": program, "args": arguments}
    guard = hook_command.GUARD if launch.scope in shape.guarded_in else ""
    return dict.fromkeys(shape.line_keys, hook_command.line_for(launch.hook, earlier) + guard)


def lacks_hook_after_tools(data: Table, shape: Hooks) -> bool:
    """Earlier releases had none."""
    ours = commands_in(data, shape)
    return "PostToolUse" in shape.events.keys() - ours.keys() and "PreToolUse" in ours


def has_outdated_matcher(data: Table, shape: Hooks) -> bool:
    return any(_outdated_groups(listed, shape) for listed in _lists_in(data))


def fails_on_windows(data: Table, shape: Hooks) -> bool:
    """Earlier releases wrote hooks for a POSIX shell alone."""
    return any(
        hook_command.fails_in_powershell(_line_of(handler))
        or not handler.keys() >= set(shape.line_keys)
        for listed in _lists_in(data)
        for handler in _our_handlers(listed)
    )


def _lists_in(data: Table) -> list[Any]:
    events = data.get("hooks")
    return list(events.values()) if isinstance(events, dict) else []


def _outdated_groups(listed: Any, shape: Hooks) -> list[Table]:
    """A group that holds someone else's hook too must go on matching what it did."""
    return [
        group
        for group in (listed if isinstance(listed, list) else ())
        if isinstance(group, dict) and group.get("matcher") in shape.former_matchers
        if (ours := _our_handlers([group])) and ours == group.get("hooks")
    ]


def _our_handlers(listed: Any) -> list[Table]:
    tables = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    return [
        handler
        for each in tables
        for handler in (
            [each] if hook_command.is_ours(_line_of(each)) else _our_handlers(each.get("hooks"))
        )
    ]


def _line_of(handler: Table) -> str:
    if "args" in handler:
        return shlex.join(_words_of(handler)).replace("'--root=", "--root='")
    return next((handler[key] for key in _LINE_KEYS if isinstance(handler.get(key), str)), "")


def _drop(listed: list[Any], ours: list[Table]) -> list[Any]:
    """Take out some handlers, and the groups that held nothing else."""
    for each in list(listed):
        held = each.get("hooks") if isinstance(each, dict) else None
        if each in ours or (isinstance(held, list) and held and not _drop(held, ours)):
            listed[:] = [other for other in listed if other is not each]
    return listed
