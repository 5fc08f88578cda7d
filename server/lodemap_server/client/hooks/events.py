"""Read a host's event, and wrap the reply as that host wants it.

Every hook's process imports this, so it imports next to nothing.
"""

import json
import os
import re
from typing import Any, NamedTuple

from lodemap_server.transport.hook_limits import LARGE_FILE, MANY_LINES

_LONGEST_PROMPT = 4000
_LONGEST_EDIT = 1_000_000
_MOST_FILES = 20
_OUR_TOOL = re.compile(r"mcp__(?:.*_)?lodemap__\w+")
_READERS = ("read", "view", "read_file")
_SHELLS = ("bash", "shell", "run_shell_command")
_PRINTERS = ("cat ", "nl ", "get-content ")
_STARTS = ("SessionStart", "sessionStart", "SubagentStart")
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")
_TOOL_USES = ("PreToolUse", "PostToolUse", "AfterTool")
_OLD_KEYS = ("old_string", "old_str", "oldString")
_NEW_KEYS = ("new_string", "new_str", "newString")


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
        request = {"start": True}
    elif name in _PROMPTS or (name is None and "prompt" in fields):
        prompt = _shortened(_text(fields, "prompt"))
        request = {"prompt": prompt} if prompt.strip() else {}
    elif name in _TOOL_USES or (name is None and "toolResult" in fields):
        tool = _text(fields, "tool_name", "toolName").lower()
        if name == "PreToolUse" and _OUR_TOOL.fullmatch(tool):
            return Event(folder, {}, fields)
        request = _of_tool(tool, _arguments(fields), folder)
    return Event(folder, request, fields) if request else None


def _folder(fields: dict[str, Any]) -> str:
    """Cursor runs a user's hooks in a folder of its own, and gives roots such as `/c:/shop`."""
    if folder := _text(fields, "cwd"):
        return folder
    roots = fields.get("workspace_roots") or [os.getcwd()]
    return os.environ.get("CURSOR_PROJECT_DIR") or re.sub(r"^/(?=[A-Za-z]:/)", "", roots[0])


def _lenient(given: bytes) -> str:
    return given.decode("utf-8-sig", "replace")


def _text(fields: dict[str, Any], *keys: str) -> str:
    """Half a surrogate pair, which JSON allows, could not be sent on."""
    found = next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")
    return found.encode(errors="replace").decode()


def _shortened(prompt: str) -> str:
    """The question stands before or after what is pasted."""
    half = _LONGEST_PROMPT // 2
    return prompt if len(prompt) <= _LONGEST_PROMPT else f"{prompt[:half]}\n{prompt[-half:]}"


def _arguments(fields: dict[str, Any]) -> dict[str, Any]:
    given = fields.get("tool_input", fields.get("toolArgs"))
    if isinstance(given, str):
        given = json.loads(given) if given.startswith("{") else {"command": given}
    return given if isinstance(given, dict) else {}


def _of_tool(tool: str, arguments: dict[str, Any], folder: str) -> dict[str, Any]:
    path = _text(arguments, "file_path", "path", "filePath")
    command = _text(arguments, "command", "input", "patch")
    if tool in _READERS or (tool == "str_replace_editor" and command == "view"):
        lines = _lines_read(arguments)
        large = _large([path], folder) if lines is not None else []
        return {"reads": large, "read_lines": lines} if large else {}
    if "*** Begin Patch" in command:
        edits = _in_patch(command)
    elif tool in _SHELLS:
        large = _large(_printed_by(command), folder)
        return {"reads": large} if large else {}
    elif tool == "write":
        edits = [(path, "", _text(arguments, "content"))]
    else:
        edits = [
            (path, _text(each, *_OLD_KEYS), _text(each, *_NEW_KEYS))
            for each in arguments.get("edits") or [arguments]
        ]
        edits = [edit for edit in edits if edit[1]]
    long = [
        {"path": os.path.join(folder, path), "old": old, "new": new}
        for path, old, new in edits
        if (old or new).count("\n") >= MANY_LINES - 1 and len(old + new) < _LONGEST_EDIT
        if os.path.isfile(os.path.join(folder, path))
    ]
    return {"edits": long[:3]} if long else {}


def _lines_read(arguments: dict[str, Any]) -> int | None:
    """How many lines from the top: 0 for all, None if it starts further down."""
    first, last = arguments.get("view_range") or (
        arguments.get("offset") or arguments.get("startLine") or arguments.get("start_line") or 1,
        arguments.get("limit") or arguments.get("endLine") or arguments.get("end_line") or 0,
    )
    return max(int(last), 0) if int(first) <= 1 else None


def _large(paths: list[str], folder: str) -> list[str]:
    whole = [os.path.join(folder, os.path.expanduser(path)) for path in paths[:_MOST_FILES]]
    return [path for path in whole if os.path.isfile(path) and os.path.getsize(path) > LARGE_FILE]


def _printed_by(command: str) -> list[str]:
    """The files of a plain `cat` or the like. What is piped or redirected is not read whole."""
    if not command.lstrip().lower().startswith(_PRINTERS) or any(c in command for c in "|<>;&\n"):
        return []
    import shlex

    words = shlex.split(command.replace(os.sep, "/"))[1:]
    is_part = not {"-totalcount", "-head", "-first", "-tail", "-last"}.isdisjoint(
        map(str.lower, words)
    )
    return [] if is_part else [word for word in words if not word.startswith("-")]


def _in_patch(patch: str) -> list[tuple[str, str, str]]:
    """Each hunk of an `apply_patch`: its file, and its text before and after."""
    hunks: list[tuple[str, list[str]]] = []
    path = ""
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith("*** ") and not line.startswith("*** Move to: "):
            path = line.partition("*** Update File: ")[2].strip()
        if line.startswith(("@@", "*** ")):
            hunks.append((path, []))
        elif hunks:
            hunks[-1][1].append(line)

    def side(lines: list[str], sign: str) -> str:
        return "\n".join(line[1:] for line in lines if line[:1] in ("", " ", sign))

    return [(path, side(lines, "-"), side(lines, "+")) for path, lines in hunks if side(lines, "-")]
