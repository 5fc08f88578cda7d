"""What every command shares: the root, and how output and refusals reach the terminal."""

import os
import sys

import click

from lodemap_index.api import roots


def root_option() -> click.Option:
    return click.Option(
        ["--root"],
        metavar="FOLDER",
        help="The workspace; default: the repository around this folder.",
    )


def json_option() -> click.Option:
    return click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")


def given_root(root: str | None) -> str | None:
    """`--root`, from after the command's name or before it."""
    return root or click.get_current_context().find_root().params.get("root")


def chosen_root(root: str | None) -> str:
    given = given_root(root)
    return roots.checked(given) if given else roots.current_folder()


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


def examples(*lines: str) -> str:
    # `\b` stops click from reflowing the paragraph.
    return "\b\nExamples:\n" + "\n".join(f"  lodemap {line}".rstrip() for line in lines)
