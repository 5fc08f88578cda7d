"""`lodemap trust`."""

import click

from lodemap import options
from lodemap_server.client.home import set_trusted


@click.command(params=[options.root_option()], epilog=options.examples("trust", "trust --revoke"))
@click.option("--revoke", is_flag=True, help="Stop trusting it.")
def trust(root: str | None, revoke: bool) -> None:
    """Let this repository's settings name commands, and its team notes be offered unasked."""
    root = options.chosen_root(root)
    try:
        set_trusted(root, not revoke)
    except OSError as error:
        raise click.ClickException(f"trust cannot be recorded: {error}") from None
    print(f"{'no longer trusting' if revoke else 'trusting'} {root}")
