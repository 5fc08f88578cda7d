"""Run the MCP server on standard input and output."""

import asyncio
import contextlib
import difflib
import logging
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from lodemap_base.errors import Refusal, quoted
from lodemap_mcp.schemas import INSTRUCTIONS, MEMORY_INSTRUCTIONS, described
from lodemap_mcp.undo_guard import UndoGuard
from lodemap_mcp.workspaces import Workspaces
from lodemap_server import __version__
from lodemap_server.api.arguments import request_from
from lodemap_server.api.brief import BRIEF
from lodemap_server.api.catalog import TOOLS
from lodemap_server.api.operation import Tool
from lodemap_server.api.style import Style
from lodemap_server.client import uris
from lodemap_server.client.connection import Fault, Report

Context = ServerRequestContext[Any]

_log = logging.getLogger(__name__)
_ROOTS_SECONDS = 5
_LONGEST_ROOT = 4096
_MOST_AT_ONCE = 64
"""A call only waits, so a few long checks must not use up the threads."""


class _Handlers:
    def __init__(
        self, workspaces: Workspaces, tools: Sequence[Tool[Any, Any]], as_json: bool
    ) -> None:
        self._workspaces, self._as_json = workspaces, as_json
        self._is_core = len(tools) < len(TOOLS)
        self._tools = {tool.name: tool for tool in tools}
        self._undo_guard = UndoGuard()

    async def list_tools(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        if params is not None and params.cursor:
            raise MCPError(types.INVALID_PARAMS, "the list has one page; ask with no cursor")
        return types.ListToolsResult(
            tools=[described(tool, self._is_core) for tool in self._tools.values()]
        )

    async def call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        """Only text is sent: given structured content too, hosts drop the text."""
        try:
            text, failed = (
                await self._answer(context, params.name, dict(params.arguments or {})),
                False,
            )
        except (Refusal, Fault) as error:
            text, failed = str(error), True
        except Exception as error:  # noqa: BLE001  Hosts show the model a result, not an error.
            _log.exception("%s failed", params.name)
            text, failed = f"lodemap failed: {error!r:.300}; the host's log has the stack", True
        # A lone surrogate, as from a file's name, would end the SDK's writer and the server.
        text = text.encode(errors="replace").decode()
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=text)], is_error=failed
        )

    async def roots_changed(self, context: Context, params: object) -> None:
        self._workspaces.unsettle()

    async def _answer(self, context: Context, name: str, arguments: dict[str, Any]) -> str:
        if (tool := self._tools.get(name)) is None:
            if any(other.name == name and other.read_only for other in TOOLS):
                raise Refusal(f"{name} is not listed in this server; use `batch` to call it")
            close = difflib.get_close_matches(name, self._tools, 1) or self._tools
            raise Refusal(f"no tool {quoted(name)}; try {', '.join(close)}")
        root = arguments.pop("root", None)
        if (
            not isinstance(root, str | None)
            or "\0" in (root or "")
            or len(root or "") > _LONGEST_ROOT
        ):
            raise Refusal(f"bad `root` {quoted(str(root))}: give a folder's path")
        request = request_from(tool.request, arguments)
        if self._workspaces.wants_client_roots:
            self._workspaces.settle(await _client_roots(context))
        client = self._workspaces.client(root, request)
        peer = context.session.client_params
        client.caller = peer.client_info.name if peer else "an MCP client"
        client.for_text = not self._as_json
        self._undo_guard.check(client.root, request)
        with _reporter(context) as report:
            answer = await client.call_async(tool, request, report)
        self._undo_guard.record(client.root, bool(root), request, answer)
        return msgspec.json.encode(answer).decode() if self._as_json else tool.text(answer, Style())


async def _client_roots(context: Context) -> list[str]:
    session = context.session
    offers = (
        session.client_capabilities is not None and session.client_capabilities.roots is not None
    )
    if offers and session.can_send_request:
        with contextlib.suppress(MCPError, TimeoutError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Deprecated, but the only way that older hosts have.
            listed = await asyncio.wait_for(session.list_roots(), _ROOTS_SECONDS)
            return [path for root in listed.roots if (path := uris.to_path(str(root.uri)))]
    return []


@contextlib.contextmanager
def _reporter(context: Context) -> Iterator[Report]:
    """The specification has progress rise with each notification, and end with its request."""
    loop, last = asyncio.get_running_loop(), -1.0

    async def send(done: int, total: int) -> None:
        nonlocal last
        if done > last:
            last = done
            await context.session.report_progress(done, total)

    def report(done: int, total: int) -> None:
        asyncio.run_coroutine_threadsafe(send(done, total), loop)

    try:
        yield report
    finally:
        last = float("inf")


async def serve(workspaces: Workspaces, tools: Sequence[Tool[Any, Any]], as_json: bool) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_AT_ONCE))
    handlers = _Handlers(workspaces, tools, as_json)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        server: Server[Any] = Server(
            "lodemap",
            version=__version__,
            instructions=INSTRUCTIONS + (MEMORY_INSTRUCTIONS if BRIEF in tools else ""),
            on_list_tools=handlers.list_tools,
            on_call_tool=handlers.call_tool,
            on_roots_list_changed=handlers.roots_changed,
        )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
