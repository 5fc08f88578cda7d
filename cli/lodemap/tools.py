"""A command for each tool, derived from its request."""

from functools import partial
from typing import Any

import click

from lodemap import exit_code, options, tool_call
from lodemap_server.api.arguments import ToolArgument, command_line_of
from lodemap_server.api.check import CHECK
from lodemap_server.api.operation import Tool


def command_for(tool: Tool[Any, Any]) -> click.Command:
    first, rest = command_line_of(tool.request)
    params: list[click.Parameter] = [
        *map(_option, rest),
        options.root_option(),
        options.json_option(),
    ]
    about = ""
    if first is not None:
        many = -1 if first.type == "array" else 1
        params.insert(
            0, click.Argument([first.name], required=first.required, nargs=many, type=_type(first))
        )
        if first.description:
            about = f"\n\n{first.name.upper()}: {first.description}."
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
    names = [argument.flag]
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


def _run(tool: Tool[Any, Any], /, root: str | None, **values: Any) -> None:
    tool_call.run(tool, values | {"root": options.given_root(root)})
