"""Handle `batch`: run each call as a request of its own, so that each fails alone."""

import logging
from typing import Any

import msgspec

from lodemap_base.errors import Cancelled, Outdated, Refusal, quoted
from lodemap_server.api.arguments import request_from
from lodemap_server.api.batch import BatchAnswer, BatchRequest, CallResult
from lodemap_server.api.catalog import BATCH, TOOLS
from lodemap_server.handlers.call import Call

_log = logging.getLogger(__name__)

_MOST_CALLS = 20
_FORM = '{"tool": "read", "arguments": {"targets": ["Cart"]}}'
_ALLOWED = {tool.name: tool for tool in TOOLS if tool.read_only and tool is not BATCH}


def batch(call: Call, request: BatchRequest) -> BatchAnswer:
    if not 0 < len(request.calls) <= _MOST_CALLS:
        raise Refusal(
            f"`calls` holds {len(request.calls)};"
            f" give from 1 to {_MOST_CALLS} calls, each like {_FORM}"
        )
    return BatchAnswer(results=[_result(call, dict(given)) for given in request.calls])


def _result(call: Call, given: dict[str, Any]) -> CallResult:
    name = str(given.pop("tool", None) or given.pop("name", ""))
    try:
        if (tool := _ALLOWED.get(name)) is None:
            only = f"a batch runs only {', '.join(_ALLOWED)}"
            why = "batches do not nest" if name == BATCH.name else only
            raise Refusal(f"cannot run {quoted(name)}: {why}; each call is like {_FORM}")
        arguments = given.get("arguments", given.get("args", given))
        if not isinstance(arguments, dict):
            raise Refusal(f"`arguments` must be an object, as in {_FORM}")
        answer = call.nested(tool, request_from(tool.request, arguments))
        call.usage.consulted(name)
        return CallResult(name, msgspec.to_builtins(answer))
    except Refusal as refusal:
        return CallResult(name[:40], error=str(refusal).encode(errors="replace").decode())
    except (Cancelled, Outdated):
        raise
    except Exception as error:  # noqa: BLE001  Each call fails alone.
        _log.exception("%s failed in a batch, on %r", name, given)
        advice = "`lodemap daemon status` names the log"
        return CallResult(name, error=f"lodemap failed: {error!r:.300}; {advice}")
