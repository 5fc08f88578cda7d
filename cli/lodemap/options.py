"""The options that commands share, and their examples."""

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


def examples(*lines: str) -> str:
    # `\b` stops click from reflowing the paragraph.
    return "\b\nExamples:\n" + "\n".join(f"  lodemap {line}".rstrip() for line in lines)
