"""The commands. Each imports what is costly only when it runs."""

import io
import os
import sys

import click

from lodemap import completion, dashboard, doctor, note_files, options, servers, setup, trust
from lodemap.tools import command_for
from lodemap_base.errors import Refusal
from lodemap_base.processes import module_command
from lodemap_server import __version__
from lodemap_server.api.catalog import TOOLS
from lodemap_server.api.explain import EXPLAIN
from lodemap_server.api.lens import LENS
from lodemap_server.api.maintain import INDEX_COMMAND
from lodemap_server.api.wiki import WIKI
from lodemap_server.client.connection import Fault


@click.group(
    commands=[
        *map(command_for, (*TOOLS, INDEX_COMMAND, LENS, EXPLAIN, WIKI)),
        completion.completion,
        dashboard.dashboard,
        doctor.doctor,
        note_files.notes,
        servers.lsp,
        servers.mcp,
        servers.daemon,
        setup.hook,
        setup.setup,
        trust.trust,
    ],
    params=[options.root_option()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=options.examples("outline", "definition Cart.total", "references shop/cart.py#Cart"),
)
@click.version_option(__version__, message="lodemap %(version)s")
def lodemap(root: str | None) -> None:
    """One warm code index for editors, coding agents and the terminal."""


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # Arguments and paths are UTF-8 in any locale.
        os.execv(sys.executable, [*module_command("lodemap"), *sys.argv[1:]])
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    completion.offer_paths(lodemap)
    try:
        lodemap(prog_name="lodemap")
    except (Refusal, Fault) as error:
        print(f"lodemap: {error}", file=sys.stderr)
        sys.exit(1)
