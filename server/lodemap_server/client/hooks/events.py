"""Read a host's event, and wrap the reply as that host wants it.

Every hook's process imports this, so it imports next to nothing.
"""

import json
import os
import re
from typing import Any, NamedTuple

from lodemap_server.client.hooks import tool_uses
from lodemap_server.client.hooks.fields import text_in

_LONGEST_PROMPT = 4000
_STARTS = ("SessionStart", "sessionStart", "SubagentStart")
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_TOOL_USES = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "AfterTool")


class Event(NamedTuple):
    folder: str
    request: dict[str, Any]
    """For the `hook` operation. It is empty before a call of one of our own tools."""
    fields: dict[str, Any]

    def reply(self, text: str) -> dict[str, Any]:
        """It never holds a decision: "allow" would skip the user's own prompt."""
        name = self.fields.get("hook_event_name")
        if "transformedPrompt" in self.fields:
            return {"modifiedTransformedPrompt": f"{self.fields['transformedPrompt']}\n\n{text}"}
        if name is None:
            return {"additionalContext": text}
        if name == "sessionStart":  # Cursor's.
            return {"additional_context": text}
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def event_in(given: bytes) -> Event | None:
    """None for what lodemap has nothing to say to. Raises on what is not an event."""
    fields = json.loads(given if given.startswith((b"\xff", b"\xfe")) else _lenient(given))
    name, folder = fields.get("hook_event_name"), _folder(fields)
    request: dict[str, Any] = {}
    # Copilot's own events have no name, and are known by their fields.
    if name in _STARTS or (name is None and "source" in fields):
        request = {"start": True, "source": text_in(fields, "source")}
    elif name in _PROMPTS or (name is None and "prompt" in fields):
        prompt = _shortened(text_in(fields, "prompt"))
        request = {"prompt": prompt} if prompt.strip() else {}
    elif name in _TOOL_USES or (name is None and "toolResult" in fields):
        tool = text_in(fields, "tool_name", "toolName").lower()
        if name == "PreToolUse" and re.fullmatch(tool_uses.OUR_TOOL, tool):
            return Event(folder, {}, fields)
        request = tool_uses.request_for(fields, folder)
    if not request:
        return None
    request["conversation"] = text_in(fields, "session_id", "sessionId", "conversation_id")[:200]
    request["subagent"] = text_in(fields, "agent_id")[:200] or "unnamed" * (name == "SubagentStart")
    return Event(folder, request, fields)


def _folder(fields: dict[str, Any]) -> str:
    """Cursor runs a user's hooks in a folder of its own, and gives roots such as `/c:/shop`."""
    if folder := text_in(fields, "cwd"):
        return folder
    roots = fields.get("workspace_roots") or [os.getcwd()]
    return os.environ.get("CURSOR_PROJECT_DIR") or re.sub(r"^/(?=[A-Za-z]:/)", "", roots[0])


def _lenient(given: bytes) -> str:
    return given.decode("utf-8-sig", "replace")


def _shortened(prompt: str) -> str:
    """The question stands before or after what is pasted."""
    half = _LONGEST_PROMPT // 2
    return prompt if len(prompt) <= _LONGEST_PROMPT else f"{prompt[:half]}\n{prompt[-half:]}"
