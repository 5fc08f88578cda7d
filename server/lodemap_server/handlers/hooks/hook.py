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
    # A hook that has given up leaves it to the conversation's next one.
    if not listener.agent and not call.cancelled.is_set():
        parts.insert(0, listener.conversation.unsent)
        listener.conversation.unsent = ""
    text = "\n\n".join(filter(None, parts))
    if text:
        call.usage.record(HOOK.name, len(text), time.monotonic() - started)
    return HookReply(text=text)
