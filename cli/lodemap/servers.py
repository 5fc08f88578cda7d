"""The commands that run and manage servers."""

import contextlib
import gc
import json
import os
import sys
from collections.abc import Iterator
from importlib import import_module

import click

from lodemap import options
from lodemap.parent import leave_with_parent
from lodemap_base.processes import input_stream
from lodemap_server.client import launch


@contextlib.contextmanager
def _loading() -> Iterator[None]:
    """A fifth of importing an SDK would go on looking for garbage among its classes."""
    gc.disable()
    yield
    import_module("lodemap_server.client.halves")  # Later, an upgrade may have replaced them.
    gc.freeze()
    gc.enable()


@click.command(params=[options.root_option()], epilog=options.examples("lsp"))
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Editors add it unasked.
def lsp(root: str | None) -> None:
    """Serve an editor, over standard input and output."""
    from lodemap_lsp import startup

    leave_with_parent()
    root, stream = options.given_root(root), startup.Input(input_stream())
    startup.warm_up(root, stream.first_message)
    with _loading():
        from lodemap_lsp.server import serve

    sys.exit(serve(root, stream))


@click.command(params=[options.root_option()], epilog=options.examples("mcp", "mcp --tools core"))
@click.option(
    "--tools", type=click.Choice(["all", "core"]), default="all", help="core: fewer tools."
)
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="Of answers."
)
def mcp(root: str | None, tools: str, form: str) -> None:
    """Serve a coding agent, over standard input and output."""
    from lodemap_mcp.workspaces import Workspaces

    leave_with_parent()
    workspaces = Workspaces(options.given_root(root))
    workspaces.warm_up()
    with _loading():
        import asyncio

        from lodemap_mcp.server import serve
        from lodemap_server.api.catalog import TOOLS

    try:
        asyncio.run(
            serve(workspaces, [t for t in TOOLS if t.core or tools == "all"], form == "json")
        )
    finally:
        workspaces.close()


@click.command(
    params=[options.root_option(), options.json_option()],
    epilog=options.examples("daemon status", "daemon stop"),
)
@click.argument("action", type=click.Choice(["status", "stop"]))
def daemon(action: str, root: str | None, as_json: bool) -> None:
    """Show or stop this workspace's daemon. It starts by itself when it is needed."""
    root = options.chosen_root(root)
    try:
        hello = launch.stop(root) if action == "stop" else launch.greeting(root)
        log = launch.log_of(root)
    except OSError as error:
        raise click.ClickException(f"no daemon can be reached: {error}") from None
    if as_json:
        who = {"pid": hello.pid, "version": hello.version} if hello else {}
        print(
            json.dumps(
                {"running": bool(hello) and action == "status", "root": root, **who, "log": log}
            )
        )
    elif action == "stop":
        print(f"stopped the daemon for {root}" if hello else f"not running for {root}")
    else:
        state = (
            f"running for {root}: pid {hello.pid}, lodemap {hello.version}"
            if hello
            else f"not running for {root}"
        )
        print(f"{state}\nlog: {log}" if os.path.exists(log) else state)
