"""Describe the tools. Schemas are flat and typed, since hosts differ in what else they accept."""

from collections.abc import Sequence
from typing import Any

from mcp import types

from lodemap_server.api.arguments import ToolArgument, arguments_of
from lodemap_server.api.operation import Tool

INSTRUCTIONS = (
    "A live index of this code, cheaper and more exact than grep and whole-file reads."
    " For a question in words, start with `context`. For a name, use `definition`, `references` or"
    " `read`. `outline` a file first, then `read` only what you need."
    " A target is Name, Type.member, path, path#Name, path:line[:column], path:first-last or"
    " a route (GET /a/1), as is any location in an answer. `possible` marks a place that may"
    " mean the name."
    " In a worktree, pass its path as `root`."
)
MEMORY_INSTRUCTIONS = (
    " Open each task with `brief`. `remember` decisions, rules and gotchas that the code does not"
    " say, as you learn them. Give `feedback` on a note that you use or find wrong, and `finish`"
    " when the task is done."
)
_LESSER = ("kind", "highlight", "unsaved", "context", "depth", "limit", "active_files")
_ROOT = {"type": "string", "description": "Worktree"}
_SELF_EVIDENT = frozenset(
    {"limit", "cursor", "task_id", "kind", "view", "action", "mode", "mermaid", "highlight"}
    | {"ignore_case", "signatures", "preview", "force", "confidence", "texts"}
    | {"relation", "depth", "retries", "steps", "full", "active_files", "retrieval", "include"}
    | {"pinned", "supersedes", "ids", "missing", "verification", "id", "task", "edits"}
    | {"kinds", "occurred_at"}
    | {"complete", "remark"}
)
"""Their names and choices say enough, and every character of the list is in each prompt."""


def described(tool: Tool[Any, Any], briefly: bool) -> types.Tool:
    """A brief description leaves out the lesser arguments, which are still accepted."""
    arguments = [a for a in arguments_of(tool.request) if not briefly or a.name not in _LESSER]
    schema = _object(arguments)
    schema["properties"]["root"] = _ROOT
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=tool.runs_code)
    if not tool.read_only:
        hints.destructive_hint = tool.destructive
    entry = types.Tool(
        name=tool.name, description=tool.summary, input_schema=schema, annotations=hints
    )
    if tool.core:
        entry.meta = {"anthropic/alwaysLoad": True}
    return entry


def _object(arguments: Sequence[ToolArgument]) -> dict[str, Any]:
    properties = {argument.name: _property(argument) for argument in arguments}
    required = [argument.name for argument in arguments if argument.required]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def _property(argument: ToolArgument) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": argument.type}
    if argument.description and argument.name not in _SELF_EVIDENT:
        schema["description"] = argument.description
    if argument.fields:
        schema["items"] = _object(argument.fields)
    elif argument.type == "array":
        schema["items"] = {"type": "object" if argument.holds_objects else "string"}
    if argument.choices:
        schema.get("items", schema)["enum"] = list(argument.choices)
    return schema
