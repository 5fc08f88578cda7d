"""The commands. Each is loaded when it is asked for, and imports what is costly when it runs."""

from collections.abc import Iterator, Mapping, MutableMapping
from functools import cache
from importlib import import_module
from typing import cast

import click

from lodemap import completion, options
from lodemap_server import __version__

_WRITTEN_IN = {
    "completion": "completion",
    "daemon": "servers",
    "dashboard": "dashboard",
    "doctor": "doctor",
    "hook": "setup",
    "lsp": "servers",
    "mcp": "servers",
    "notes": "note_files",
    "setup": "setup",
    "trust": "trust",
}
"""The module of each command that is not derived from a tool."""


class _Commands(Mapping[str, click.Command]):
    """Loads one written command alone, so that a server can start its daemon sooner."""

    def __getitem__(self, name: str) -> click.Command:
        if name in _WRITTEN_IN:
            module = import_module(f"lodemap.{_WRITTEN_IN[name]}")
            return completion.offering_paths(getattr(module, name))
        return _derived()[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*_derived(), *_WRITTEN_IN])

    def __len__(self) -> int:
        return len(_derived()) + len(_WRITTEN_IN)


@cache
def _derived() -> dict[str, click.Command]:
    from lodemap.tools import command_for
    from lodemap_server.api.catalog import TOOLS
    from lodemap_server.api.explain import EXPLAIN
    from lodemap_server.api.lens import LENS
    from lodemap_server.api.maintain import INDEX_COMMAND
    from lodemap_server.api.wiki import WIKI

    tools = *TOOLS, INDEX_COMMAND, LENS, EXPLAIN, WIKI
    return {tool.name: completion.offering_paths(command_for(tool)) for tool in tools}


@click.group(
    commands=cast(MutableMapping[str, click.Command], _Commands()),  # None is ever added.
    params=[options.root_option()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=options.examples("outline", "definition Cart.total", "references shop/cart.py#Cart"),
)
@click.version_option(__version__, message="lodemap %(version)s")
def lodemap(root: str | None) -> None:
    """One warm code index for editors, coding agents and the terminal."""


completion.offering_paths(lodemap)
