"""The command that lets an editor's plug-in ask what agents ask."""

from collections.abc import Callable
from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lodemap_base.errors import Refusal, quoted
from lodemap_lsp.command_arguments import only_argument
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder
from lodemap_server.api.arguments import request_from
from lodemap_server.api.catalog import TOOLS
from lodemap_server.client import uris
from lodemap_server.client.connection import Fault

_READ_ONLY = {tool.name: tool for tool in TOOLS if tool.read_only}


class _Wanted(msgspec.Struct, forbid_unknown_fields=True):
    tool: str
    arguments: dict[str, Any] | tuple[()] = {}
    """Lua sends an empty object as an empty list."""
    uri: str | None = None


async def run_tool(ls: Editor, *given: Any) -> dict[str, Any]:
    wanted = only_argument(given, _Wanted, '{"tool", "arguments", "uri"}')
    try:
        if (tool := _READ_ONLY.get(wanted.tool)) is None:
            names = ", ".join(_READ_ONLY)
            raise Refusal(f"no read-only tool {quoted(wanted.tool)}; choose from {names}")
        folder = folder_for(ls, wanted.uri)
        request = request_from(tool.request, dict(wanted.arguments))
        answer = await ls.read(folder, tool, request)
    except (Refusal, Fault) as error:
        raise JsonRpcException(str(error), code=types.LSPErrorCodes.RequestFailed.value) from None
    return {"root": uris.from_path(folder.spelling), "answer": msgspec.to_builtins(answer)}


def folder_for(ls: Editor, uri: str | None) -> Folder:
    if uri is None:
        if len(ls.folders.all) != 1:
            raise Refusal(f"{len(ls.folders.all)} folders are indexed; give the `uri` of one")
        return ls.folders.all[0]
    if (folder := ls.folders.around(uri)) is None:
        raise Refusal(f"{uri} is in no indexed folder; open its project's folder")
    return folder


COMMANDS: dict[str, Callable[..., object]] = {"lodemap.runTool": run_tool}
