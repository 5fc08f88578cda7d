"""Turn a host's use of a tool into what the daemon is told: what is read, changed and tested."""

import json
import os
import re
import time
from typing import Any

from lodemap_server.client.hooks.fields import text_in

LARGE_FILE = 12_000
OUR_TOOL = r"mcp__(?:.*_)?lodemap__(\w+)"
_LONGEST_EDIT = 1_000_000
_MOST_FILES, _MOST_EDITS = 20, 50
_JUST_NOW = 30.0
_READERS = ("read", "view", "read_file")
_WRITERS = ("write", "write_file", "create")
_SHELLS = ("bash", "shell", "run_shell_command")
_OLD_KEYS = ("old_string", "old_str", "oldString")
_NEW_KEYS = ("new_string", "new_str", "newString")

Request = dict[str, Any]


def request_for(fields: dict[str, Any], folder: str) -> Request:
    """Empty where there is nothing to tell."""
    tool, arguments = text_in(fields, "tool_name", "toolName").lower(), _arguments(fields)
    result = fields.get("tool_response", fields.get("toolResult", fields.get("error")))
    path = text_in(arguments, "file_path", "path", "filePath")
    command = text_in(arguments, "command", "input", "patch")
    original = text_in(result, "originalFile") if isinstance(result, dict) else ""
    if tool.startswith("mcp__"):
        ours = re.fullmatch(OUR_TOOL, tool)
        request = _of_our_tool(ours[1], result) if ours else {}
    elif tool in _READERS or (tool == "str_replace_editor" and command == "view"):
        first, last = _lines_read(arguments)
        request = _of_reads([(path, first, last, first <= 1)], folder)
    elif "*** Begin Patch" in command:
        request = _of_patch(command, result, folder)
    elif tool in _SHELLS:
        request = _of_shell(command, result, folder)
    elif tool in _WRITERS:
        new = text_in(arguments, "content", "file_text")
        request = _of_edits([(path, original, new)], folder, is_whole=True)
    elif original and (old := text_in(arguments, *_OLD_KEYS)):
        # With the whole file to compare, a short new text that is there twice can be placed.
        times = -1 if arguments.get("replace_all") else 1
        new = original.replace(old, text_in(arguments, *_NEW_KEYS), times)
        request = _of_edits([(path, original, new)], folder, is_whole=True)
    else:
        edits = [
            (path, text_in(each, *_OLD_KEYS), text_in(each, *_NEW_KEYS))
            for each in arguments.get("edits") or [arguments]
        ]
        request = _of_edits([edit for edit in edits if edit[1]], folder)
    request = {key: value for key, value in request.items() if value}
    return request | {"has_run": True} if request and result is not None else request


def _arguments(fields: dict[str, Any]) -> dict[str, Any]:
    given = fields.get("tool_input", fields.get("toolArgs"))
    if isinstance(given, str):
        given = json.loads(given) if given.startswith("{") else {"command": given}
    return given if isinstance(given, dict) else {}


def _printed(result: Any) -> str:
    """All the text in a result, whose shape differs from host to host."""
    if isinstance(result, dict | list):
        return "\n".join(map(_printed, result.values() if isinstance(result, dict) else result))
    return result if isinstance(result, str) else ""


def _of_our_tool(tool: str, result: Any) -> Request:
    if tool in ("brief", "finish"):
        named = re.findall(
            r'(?m)(?:^task_id |^finished |"task_id": ?")(t\w{6})\b', _printed(result)
        )
        return {"task": named[-1]} if named else {}
    return {"our_tool": tool} if tool in ("edit", "check") else {}


def _of_patch(patch: str, result: Any, folder: str) -> Request:
    if re.match(r"(?i).{0,40}\b(?:failed|error)\b", _printed(result)):
        return {}
    request = _of_edits(_in_patch(patch), folder)
    named = re.findall(r"(?m)^\*\*\* (?:Delete File|Move to): (.*\S)", patch)[:_MOST_FILES]
    if result is None:
        return request | _of_reads([(path, 1, 0, False) for path in named], folder)
    return request | {"written": [os.path.join(folder, path) for path in named]}


def _of_shell(line: str, result: Any, folder: str) -> Request:
    from lodemap_server.client.hooks import shell

    commands = shell.commands_in(line)
    folder = shell.folder_after(commands, folder)
    request = _of_reads(list(shell.printed_by(commands)), folder)
    if result is None:
        return request
    output = _printed(result)
    # Claude Code gives a failure as another event, and Codex never tells the status.
    has_ended = isinstance(result, dict) and result.get("interrupted") is False
    succeeded = (has_ended and "backgroundTaskId" not in result) or "exit code 0>" in output[-40:]
    written = _files(shell.written_by(commands), folder).values()
    request["written"] = [p for p in written if os.path.getmtime(p) > time.time() - _JUST_NOW]
    removed = shell.removed_by(commands)[:_MOST_FILES]
    request["written"] += [os.path.join(folder, p) for p in removed if f"rm '{p}'" in output]
    if tested := shell.tested_by(commands, output, succeeded):
        request["tested"] = {**tested._asdict(), "folder": folder}
    return request | _of_our_tool(shell.our_command(commands), result)


def _files(paths: list[str], folder: str) -> dict[str, str]:
    whole = {path: os.path.join(folder, os.path.expanduser(path)) for path in paths[:_MOST_FILES]}
    return {given: path for given, path in whole.items() if os.path.isfile(path)}


def _of_reads(reads: list[tuple[str, int, int, bool]], folder: str) -> Request:
    """Each has its path, its lines, and whether an outline might have done instead."""
    files = _files([read[0] for read in reads], folder)
    reads = [(files[read[0]], *read[1:]) for read in reads if read[0] in files]
    large = [read for read in reads if read[3] and os.path.getsize(read[0]) > LARGE_FILE]
    return {
        "seen": [{"path": path, "first": first, "last": last} for path, first, last, _ in reads],
        "reads": [read[0] for read in large],
        "read_lines": large[0][2] if large else 0,
    }


def _of_edits(edits: list[tuple[str, str, str]], folder: str, is_whole: bool = False) -> Request:
    found = [
        {"path": os.path.join(folder, path), "old": old, "new": new, "is_whole": is_whole}
        for path, old, new in edits[:_MOST_EDITS]
        if len(old + new) < _LONGEST_EDIT
    ]
    return {"edits": found}


def _lines_read(arguments: dict[str, Any]) -> tuple[int, int]:
    """The first and the last, which is 0 for the file's end."""
    first, last = arguments.get("view_range") or (
        arguments.get("offset") or arguments.get("startLine") or arguments.get("start_line") or 1,
        arguments.get("endLine") or arguments.get("end_line") or 0,
    )
    first = max(int(first), 1)
    return first, max(first + int(limit) - 1 if (limit := arguments.get("limit")) else int(last), 0)


def _in_patch(patch: str) -> list[tuple[str, str, str]]:
    """Each hunk of an `apply_patch`: its file, and its text before and after."""
    hunks: list[tuple[str, list[str]]] = []
    path = ""
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith("*** ") and not line.startswith("*** Move to: "):
            path = re.sub(r"^\*\*\* (?:(?:Update|Add) File: (.*)|.*)", r"\1", line).strip()
        if line.startswith(("@@", "*** ")):
            hunks.append((path, []))
        elif hunks:
            hunks[-1][1].append(line)

    def side(lines: list[str], sign: str) -> str:
        return "\n".join(line[1:] for line in lines if line[:1] in ("", " ", sign))

    return [(path, side(lines, "-"), side(lines, "+")) for path, lines in hunks if path and lines]
