"""Find out whether a host has lodemap's plug-in, which brings what `setup` would write."""

import contextlib

from lodemap_server.client.setup import entries
from lodemap_server.client.setup.changes import document_at
from lodemap_server.client.setup.documents import Table, Unusable
from lodemap_server.client.setup.hosts import Host, Servers, SettingsFile, hosts


def enabled_in(host: Host, root: str) -> str:
    """The file that switches the plug-in on, if one does. With no root, only the user's count."""
    states: dict[str, str] = {}
    for path in host.plugin_lists[: None if root else 1]:
        data = _data(path, "" if path == host.plugin_lists[0] else root)
        listed = data.get("enabledPlugins", data.get("plugins"))
        for name, state in listed.items() if isinstance(listed, dict) else ():
            if name.startswith(f"{entries.NAME}@"):  # What follows is the marketplace.
                is_on = state.get("enabled", True) if isinstance(state, dict) else state
                states[name] = path if is_on else ""
    return next(filter(None, states.values()), "")


def has_entries(places: list[SettingsFile]) -> bool:
    """Of the user's scope."""
    with contextlib.suppress(Unusable):
        return any(entries.commands_in(_data(place.path, ""), place.shape) for place in places)
    return False


def remedy_for_both(name: str) -> str:
    return f"run `lodemap setup {name} --remove`, or uninstall the plug-in"


def notice_of_second_server(name: str) -> str:
    """For the user, from the plug-in's hook: `setup` cannot warn of a plug-in that comes later."""
    places = [place for host in hosts("") if host.name == name for place in host.user]
    if not has_entries([place for place in places if isinstance(place.shape, Servers)]):
        return ""
    return (
        "lodemap is here both as a plug-in and from `lodemap setup`, so its tools may be listed"
        f" twice; {remedy_for_both(name)}"
    )


def _data(path: str, within: str) -> Table:
    """A file that cannot be read is reported where its entries are looked at."""
    with contextlib.suppress(Unusable):
        return document_at(path, within)[1].data
    return {}
