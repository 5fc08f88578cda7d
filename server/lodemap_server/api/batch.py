"""`batch`: several read-only calls in one."""

from collections.abc import Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style


class BatchRequest(Request):
    calls: Annotated[list[dict[str, Any]], Meta(description="Each {tool, arguments}")]


class CallResult(Struct, omit_defaults=True):
    tool: str
    answer: dict[str, Any] | None = None
    error: str = ""


class BatchAnswer(Answer):
    results: list[CallResult]


def batch_of(tools: Sequence[Tool[Any, Any]]) -> Tool[BatchRequest, BatchAnswer]:
    by_name = {tool.name: tool for tool in tools}

    def render(answer: BatchAnswer, style: Style) -> list[str]:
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
        BatchAnswer,
        summary=f"Several read-only calls at once, each failing alone. Also reaches {hidden}.",
        render=render,
        examples=("""'{"tool": "definition", "target": "Cart"}' '{"tool": "outline"}'""",),
    )
