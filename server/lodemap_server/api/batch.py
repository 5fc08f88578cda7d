"""`batch`: several read-only calls in one."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from lodemap_base.errors import Cancelled, Outdated, Refusal, quoted
from lodemap_server.api.arguments import request_from
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

_log = logging.getLogger(__name__)
_MOST_CALLS = 20
_FORM = '{"tool": "read", "arguments": {"targets": ["Cart"]}}'


class BatchRequest(Request):
    calls: Annotated[list[dict[str, Any]], Meta(description="Each {tool, arguments}")]


class Result(Struct, omit_defaults=True):
    tool: str
    answer: dict[str, Any] | None = None
    error: str = ""


class Results(Answer):
    results: list[Result]


def batch_of(tools: Sequence[Tool[Any, Any]]) -> Tool[BatchRequest, Results]:
    by_name = {tool.name: tool for tool in tools}
    allowed = [tool.name for tool in tools if tool.read_only]

    def one(call: "Call", given: dict[str, Any]) -> Result:
        name = str(given.pop("tool", None) or given.pop("name", ""))
        try:
            if name not in allowed:
                why = (
                    "batches do not nest"
                    if name == "batch"
                    else f"a batch runs only {', '.join(allowed)}"
                )
                raise Refusal(f"cannot run {quoted(name)}: {why}; each call is like {_FORM}")
            arguments = given.get("arguments", given.get("args", given))
            if not isinstance(arguments, dict):
                raise Refusal(f"`arguments` must be an object, as in {_FORM}")
            answer = call.nested(by_name[name], request_from(by_name[name].request, arguments))
            call.usage.consulted(name)
            return Result(name, msgspec.to_builtins(answer))
        except Refusal as refusal:
            return Result(name[:40], error=str(refusal).encode(errors="replace").decode())
        except (Cancelled, Outdated):
            raise
        except Exception as error:  # noqa: BLE001  Each call fails alone.
            _log.exception("%s failed in a batch, on %r", name, given)
            advice = "`lodemap daemon status` names the log"
            return Result(name, error=f"lodemap failed: {error!r:.300}; {advice}")

    def run(call: "Call", request: BatchRequest) -> Results:
        if not 0 < len(request.calls) <= _MOST_CALLS:
            raise Refusal(
                f"`calls` holds {len(request.calls)};"
                f" give from 1 to {_MOST_CALLS} calls, each like {_FORM}"
            )
        return Results(results=[one(call, dict(given)) for given in request.calls])

    def render(answer: Results, style: Style) -> list[str]:
        lines = []
        for number, result in enumerate(answer.results, 1):
            lines.append(style.name(f"[{number}] {result.tool}"))
            if result.answer is None:
                lines.append(style.notice(f"error: {result.error}"))
            else:
                tool = by_name[result.tool]
                lines.append(tool.text(msgspec.convert(result.answer, tool.answer), style))
        return lines

    hidden = ", ".join(tool.name for tool in tools if tool.read_only and not tool.core)
    return Tool(
        "batch",
        BatchRequest,
        Results,
        run,
        summary=f"Several read-only calls at once, each failing alone. Also reaches {hidden}.",
        render=render,
        examples=("""'{"tool": "definition", "target": "Cart"}' '{"tool": "outline"}'""",),
    )
