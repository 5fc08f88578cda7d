"""Call a tool with a command's values, and print its answer."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import msgspec

from lodemap import terminal
from lodemap_index.api import roots
from lodemap_server.api.arguments import request_from
from lodemap_server.api.operation import Tool
from lodemap_server.api.style import Style
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Report


def run(tool: Tool[Any, Any], values: dict[str, Any]) -> None:
    given = {name: value for name, value in values.items() if value != ()}
    named, as_json = given.pop("root"), given.pop("as_json")
    wants_status = given.pop("exit_code", False)
    request = request_from(tool.request, given)
    if wants_status:
        from lodemap import exit_code

        request = exit_code.waiting(request)
    root = roots.checked(named) if named else roots.current_folder()
    root = roots.selected_worktree(root, request, is_given=bool(named))
    with contextlib.closing(Client(root, here=_here(root))) as client, _progress_bar() as report:
        client.caller, client.for_text = "terminal", not as_json
        answer = client.call(tool, request, report=report)
    if as_json:
        print(msgspec.json.encode(answer).decode())
    else:
        print(tool.text(answer, Style(terminal.wants_colour())))
    if wants_status:
        sys.exit(exit_code.status_of(request, answer))
    if tool.has_failed(answer):
        sys.exit(1)


def _here(root: str) -> str:
    with contextlib.suppress(OSError, UnicodeError):
        here = os.getcwd()
        return here.encode().decode() if roots.is_inside(root, here) else ""
    return ""


@contextlib.contextmanager
def _progress_bar() -> Iterator[Report]:
    """A bar that appears with the first report, on a terminal only."""
    with contextlib.ExitStack() as stack:
        bar = None

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and sys.stderr.isatty():
                import click

                bar = stack.enter_context(
                    click.progressbar(
                        length=total, label="indexing", file=sys.stderr, show_pos=True
                    )
                )
            if bar is not None:
                bar.length = total  # Embedding follows parsing, with a total of its own.
                bar.update(done - bar.pos)

        yield report
        if bar is not None:
            bar.update((bar.length or 0) - bar.pos)
