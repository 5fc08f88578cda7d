"""A command for each tool, derived from its request."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import click
import msgspec

from lodemap import exit_code, options
from lodemap_index.api import roots
from lodemap_index.api.roots import is_inside
from lodemap_server.api.arguments import ToolArgument, arguments_of, request_from
from lodemap_server.api.check import CHECK
from lodemap_server.api.operation import Tool
from lodemap_server.api.style import Style
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Report


def command_for(tool: Tool[Any, Any]) -> click.Command:
    first, *rest = arguments = arguments_of(tool.request)
    params: list[click.Parameter] = [options.root_option(), options.json_option()]
    if first.type in ("boolean", "integer"):
        params[:0], about = map(_option, arguments), ""
    else:
        many = -1 if first.type == "array" else 1
        positional = click.Argument(
            [first.name], required=first.required, nargs=many, type=_type(first)
        )
        params[:0], about = (
            [positional, *map(_option, rest)],
            f"\n\n{first.name.upper()}: {first.description}." if first.description else "",
        )
    if tool is CHECK:
        params.append(exit_code.option())
    return click.Command(
        tool.name,
        params=params,
        callback=partial(_run, tool),
        help=tool.summary + about,
        short_help=tool.summary.partition(". ")[0].rstrip(".") + ".",
        epilog=options.examples(*[f"{tool.name} {example}" for example in tool.examples]),
    )


def _type(argument: ToolArgument) -> click.ParamType[Any]:
    if argument.choices:
        return click.Choice(argument.choices)
    numbers: dict[str, click.ParamType[Any]] = {"integer": click.INT, "number": click.FLOAT}
    return numbers.get(argument.type, click.STRING)


def _option(argument: ToolArgument) -> click.Option:
    names = [f"--{argument.name.replace('_', '-')}"]
    default = (
        f"; default: {argument.default}"
        if argument.default and "default" not in argument.description
        else ""
    )
    about = argument.description or f"The {argument.name.replace('_', ' ')}"
    if argument.fields:
        about += f"; each a JSON object of {', '.join(field.name for field in argument.fields)}"
    text = f"{about}{default}."
    if argument.type == "boolean":
        return click.Option(names, is_flag=True, help=text)
    return click.Option(names, type=_type(argument), multiple=argument.type == "array", help=text)


def _run(tool: Tool[Any, Any], /, root: str | None, as_json: bool, **given: Any) -> None:
    wants_status = given.pop("exit_code", False)
    request = request_from(
        tool.request, {name: value for name, value in given.items() if value != ()}
    )
    if wants_status:
        request = exit_code.waiting(request)
    is_given = bool(options.given_root(root))
    root = roots.selected_worktree(options.chosen_root(root), request, is_given)
    with contextlib.closing(Client(root, here=_here(root))) as client, _progress_bar() as report:
        client.caller, client.for_text = "terminal", not as_json
        answer = client.call(tool, request, report=report)
    if as_json:
        print(msgspec.json.encode(answer).decode())
    else:
        print(tool.text(answer, Style(options.wants_colour())))
    if wants_status:
        sys.exit(exit_code.status_of(request, answer))
    if tool.has_failed(answer):
        sys.exit(1)


def _here(root: str) -> str:
    with contextlib.suppress(OSError, UnicodeError):
        here = os.getcwd()
        return here.encode().decode() if is_inside(root, here) else ""
    return ""


@contextlib.contextmanager
def _progress_bar() -> Iterator[Report]:
    """A bar that appears with the first report, on a terminal only."""
    with contextlib.ExitStack() as stack:
        bar = None

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and sys.stderr.isatty():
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
