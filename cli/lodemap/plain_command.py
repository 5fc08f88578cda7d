"""Read a tool's command without click, which takes longer to load than most answers take.

Only what is plainly right is read here. Help, mistakes and rare spellings are left to the command
that `tools.py` derives, so every message has one source.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lodemap_server.api.arguments import ToolArgument
    from lodemap_server.api.operation import Tool

_EXPANDED_ON_WINDOWS = frozenset("*?[~$%")
"""Its shells leave these to the program, and click expands them."""


def parsed(words: list[str]) -> "tuple[Tool[Any, Any], dict[str, Any]] | None":
    """The tool, and the values that click would give its command; None if it is for click."""
    if not words:
        return None
    if sys.platform == "win32" and not _EXPANDED_ON_WINDOWS.isdisjoint("".join(words)):
        return None
    if (tool := tool_named(words[0])) is None:
        return None
    try:
        return tool, _values(tool, words[1:])
    except (LookupError, ValueError):
        return None


def tool_named(name: str) -> "Tool[Any, Any] | None":
    """From the module of its name, since the catalog loads every tool."""
    if not (name.isascii() and name.isalpha() and name.islower()):
        return None
    try:
        module = import_module(f"lodemap_server.api.{name}")
    except ModuleNotFoundError:
        return None
    from lodemap_server.api.operation import Tool

    tool = getattr(module, name.upper(), None)
    return tool if isinstance(tool, Tool) else None


def _values(tool: "Tool[Any, Any]", words: list[str]) -> dict[str, Any]:
    """Raises LookupError or ValueError for words that are not plain."""
    from lodemap_server.api.arguments import command_line_of

    positional, options = command_line_of(tool.request)
    by_flag = {option.flag: option for option in options}
    given: dict[str, Any] = {"root": None, "as_json": False}
    given |= {option.name: False for option in options if option.type == "boolean"}
    left = words[::-1]
    while left:
        word = left.pop()
        if word == "--json":
            given["as_json"] = True
        elif word == "--root":
            given["root"] = left.pop()
        elif word.startswith("-"):
            option = by_flag[word]
            given[option.name] = option.type == "boolean" or _with(given, option, left.pop())
        elif positional and (positional.type == "array" or positional.name not in given):
            given[positional.name] = _with(given, positional, word)
        else:
            raise ValueError(word)
    if positional and positional.required and positional.name not in given:
        raise LookupError(positional.name)
    return given


def _with(given: dict[str, Any], argument: "ToolArgument", word: str) -> Any:
    """The argument's value once this word has been given for it."""
    if argument.choices and word not in argument.choices:
        raise ValueError(word)
    if argument.type == "array":
        return (*given.get(argument.name, ()), word)
    return {"integer": int, "number": float}.get(argument.type, str)(word)
