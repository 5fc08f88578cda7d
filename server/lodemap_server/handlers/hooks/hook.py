"""Handle `hook`: the start of a conversation, a prompt, or the use of a tool."""

import time

from lodemap_base.errors import Cancelled
from lodemap_server.api.hook import HOOK, HookReply, HookRequest
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.hooks import prompt, start, tool_use
from lodemap_server.handlers.hooks.listener import Listener


def hook(call: Call, request: HookRequest) -> HookReply:
    started, listener = time.monotonic(), Listener(call, request)
    try:
        parts = _parts(listener, request)
        if call.cancelled.is_set():
            raise Cancelled
    except Exception:
        # What a hook has given up on is left to the conversation's next one.
        listener.take_back()
        raise
    if not listener.agent:
        parts.insert(0, listener.conversation.unsent)
        listener.conversation.unsent = ""
    text = "\n\n".join(filter(None, parts))
    if text:
        call.usage.record(HOOK.name, len(text), time.monotonic() - started)
    return HookReply(text=text)


def _parts(listener: Listener, request: HookRequest) -> list[str]:
    if request.start:
        return [start.at_start(listener, request.source)]
    if request.prompt:
        return prompt.for_prompt(listener, request.prompt)
    return tool_use.for_tool(listener, request)
