"""`lodemap dashboard`."""

import json
import sys

import click

from lodemap import options


@click.command(
    params=[options.root_option(), options.json_option()],
    epilog=options.examples("dashboard", "dashboard --port 7420 --no-open"),
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="On 127.0.0.1; default: any free one.",
)
@click.option("--no-open", is_flag=True, help="Only print the address, and open no browser.")
def dashboard(root: str | None, as_json: bool, port: int, no_open: bool) -> None:
    """Show the code's map and the agents' memory on a local web page."""
    folder = options.chosen_root(root)

    from lodemap_dashboard.server import has_browser, serve

    def announce(address: str) -> None:
        print(json.dumps({"url": address, "root": folder}) if as_json else address, flush=True)
        if not as_json:
            print("Whoever has this address can read the code. Ctrl-C stops.", file=sys.stderr)

    serve(folder, port, not no_open and has_browser(), announce)
