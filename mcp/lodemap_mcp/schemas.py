"""Describe the tools. Schemas are flat and typed, since hosts differ in what else they accept."""

from typing import Any

from mcp import types

from lodemap_server.operations.arguments import Argument, arguments_of
from lodemap_server.operations.operation import Tool

INSTRUCTIONS = (
    "lodemap is a live index of this repository; every answer reflects the disk as it is now."
    " Prefer it to grep and to reading whole files: `search` finds a symbol or text, `outline` maps"
    " a file or folder, `read` gives just the symbols you name, `definition` and `references`"
    " follow imports and types. A target is Name, Type.member, path, path#Name, path:line,"
    " path:line:column or path:first-last, and any location in an answer is one. An ambiguous name"
    " gets candidates. `possible` marks a match by name whose receiver is unknown."
    " No uses found does not prove that code is unused. In another worktree, pass `root`."
)
_ROOT = {"type": "string", "description": "Another worktree"}


def described(tool: Tool[Any, Any]) -> types.Tool:
    arguments = arguments_of(tool.request)
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {argument.name: _property(argument) for argument in arguments}
        | {"root": _ROOT},
    }
    if required := [argument.name for argument in arguments if argument.required]:
        schema["required"] = required
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False)
    if not tool.read_only:
        hints.destructive_hint = tool.destructive
    entry = types.Tool(
        name=tool.name, description=tool.summary, input_schema=schema, annotations=hints
    )
    if tool.core:
        entry.meta = {"anthropic/alwaysLoad": True}
    return entry


def _property(argument: Argument) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": argument.type, "description": argument.description}
    if argument.type == "array":
        schema["items"] = {"type": "string"}
    if argument.choices:
        schema["enum"] = list(argument.choices)
    if argument.default:
        schema["default"] = argument.default
    return schema
