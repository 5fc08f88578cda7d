"""The page's files, and the operations that it may call."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from lodemap_base.errors import Cancelled, Refusal, quoted
from lodemap_server.api import dashboard
from lodemap_server.api.catalog import TOOLS
from lodemap_server.api.notes import CHANGE
from lodemap_server.api.operation import Operation
from lodemap_server.client.client import Client
from lodemap_server.client.connection import Fault

# None of these writes source, runs the project's code or erases a note.
_TOOLS = (
    "search",
    "outline",
    "graph",
    "references",
    "read",
    "recall",
    "feedback",
    "results",
    "status",
)
OFFERED: dict[str, Operation[Any, Any]] = {
    operation.name: operation
    for operation in (*[t for t in TOOLS if t.name in _TOOLS], CHANGE, *dashboard.OPERATIONS)
}

_ASSETS = Path(__file__).with_name("assets")
# Not the system's table, which on Windows may call a script plain text.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_LARGEST_BODY = 1_000_000
_PULSE_SECONDS = 0.25


def application(client: Client) -> Starlette:
    files = {
        path.relative_to(_ASSETS).as_posix(): path
        for path in _ASSETS.rglob("*")
        if path.suffix in _TYPES
    }

    def page(request: Request) -> Response:
        return Response((_ASSETS / "index.html").read_bytes(), media_type="text/html")

    def asset(request: Request) -> Response:
        if (path := files.get(request.path_params["name"])) is None:
            return PlainTextResponse("The dashboard has no such file.", 404)
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix])

    async def call(request: Request) -> Response:
        if (name := request.path_params["name"]) not in OFFERED:
            return PlainTextResponse(f"The dashboard offers no operation {quoted(name)}.", 404)
        operation = OFFERED[name]
        try:
            asked = msgspec.json.decode(await request.body(), type=operation.request)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return PlainTextResponse(f"The request for {name} cannot be read: {error}.", 400)
        return StreamingResponse(_lines(client, operation, asked), media_type="application/jsonl")

    routes = [
        Route("/", page),
        Route("/assets/{name:path}", asset),
        Route("/api/{name}", call, methods=["POST"]),
    ]
    return Starlette(routes=routes, max_body_size=_LARGEST_BODY)


async def _lines(
    client: Client, operation: Operation[Any, Any], asked: Any
) -> AsyncIterator[bytes]:
    """Lines of progress, and then the answer or the error. A page that leaves cancels the work."""
    progress = [0, 0]

    def report(done: int, total: int) -> None:
        progress[:] = done, total

    work = asyncio.create_task(client.call_async(operation, asked, report))
    try:
        while not (await asyncio.wait([work], timeout=_PULSE_SECONDS))[0]:
            yield _line(progress=progress)
        yield _line(answer=work.result())
    except (Refusal, Fault) as error:
        yield _line(error=str(error))
    except Cancelled:
        yield _line(error="the dashboard has stopped; run `lodemap dashboard` again")
    finally:
        work.cancel()


def _line(**fields: object) -> bytes:
    return msgspec.json.encode(fields) + b"\n"
