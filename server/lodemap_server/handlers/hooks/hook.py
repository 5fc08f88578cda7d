"""Handle `hook`: the start of a conversation, a prompt, or the use of a tool."""

import time

from lodemap_server.api.hook import HOOK, HookReply, HookRequest
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.hooks import prompt, start, tool_use
from lodemap_server.handlers.hooks.listener import Listener


def hook(call: Call, request: HookRequest) -> HookReply:
    started, listener = time.monotonic(), Listener(call, request)
    if request.start:
        parts = [start.at_start(listener, request.source)]
    elif request.prompt:
        parts = prompt.for_prompt(listener, request.prompt)
    else:
        parts = tool_use.for_tool(listener, request)
    text = "\n\n".join(filter(None, parts))
    if text:
        call.usage.record(HOOK.name, len(text), time.monotonic() - started)
    return HookReply(text=text)
