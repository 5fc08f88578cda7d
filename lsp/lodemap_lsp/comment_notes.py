"""Notes from an editor with no plug-in. LSP cannot ask for text, so it is typed as a comment."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp._capabilities import get_capability

from lodemap_index.api.files import BY_DIALECT, dialect_of
from lodemap_lsp import notes
from lodemap_lsp.command_arguments import only_argument
from lodemap_lsp.editor import Editor
from lodemap_lsp.edits import workspace_edit
from lodemap_lsp.folders import OpenDocument

_DRAFT = "lodemap:"


@dataclass(frozen=True)
class _Comment:
    first: int
    last: int
    text: str
    is_draft: bool


class _Place(msgspec.Struct, forbid_unknown_fields=True):
    uri: str
    line: int


class _Buffer:
    def __init__(self, document: OpenDocument, text: bytes) -> None:
        self.lines = text.decode(errors="replace").split("\n")
        dialect = dialect_of(document.path, text)
        language = BY_DIALECT.get(dialect)
        self._styles = language.edit_rules.comment_marks(dialect) if language else [("#", "")]

    def comment_at(self, line: int) -> _Comment | None:
        """The run of whole-line comments around a line. A draft is a run of its own."""
        if self._words(line) is None:
            return None
        first = last = line
        while not self._is_draft(first) and self._words(first - 1) is not None:
            first -= 1
        while not self._is_draft(last + 1) and self._words(last + 1) is not None:
            last += 1
        text = "\n".join(self._words(each) or "" for each in range(first, last + 1))
        return _Comment(first, last, text.removeprefix(_DRAFT).strip(), self._is_draft(first))

    def subject_of(self, comment: _Comment) -> int:
        """The code right below a comment, else the comment's own place."""
        below = comment.last + 1
        while self._words(below) is not None:
            below += 1
        return below if "".join(self.lines[below : below + 1]).strip() else comment.first

    def empty_draft_above(self, line: int) -> str:
        text, (opening, closing) = self.lines[line], self._styles[0]
        indent = text[: len(text) - len(text.lstrip())]
        return f"{indent}{opening} {_DRAFT} {closing and f' {closing}'}\n"

    def _is_draft(self, line: int) -> bool:
        return (self._words(line) or "").startswith(_DRAFT)

    def _words(self, line: int) -> str | None:
        text = self.lines[line].strip() if 0 <= line < len(self.lines) else ""
        for opening, closing in self._styles:
            pattern = rf"(?!#!){re.escape(opening)}+(.*?){re.escape(closing)}"
            if (found := re.fullmatch(pattern, text)) and not (closing and closing in found[1]):
                return found[1].strip()
        return None


def _lines(first: int, stop: int) -> types.Range:
    return types.Range(
        start=types.Position(line=first, character=0), end=types.Position(line=stop, character=0)
    )


async def actions(
    ls: Editor, document: OpenDocument, params: types.CodeActionParams
) -> list[types.CodeAction]:
    uri, line = params.text_document.uri, params.range.start.line
    if (text := ls.documents.texts.get(uri)) is None or ls.is_off("noteActions", uri):
        return []
    buffer = _Buffer(document, text)
    comment = buffer.comment_at(line)
    # An action that is offered unasked on every line would keep the light bulb on.
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if comment and comment.text and (is_asked or comment.is_draft):
        title = "Save this note" if comment.is_draft else "Save this comment as a note"
        command = types.Command(
            title=title, command="lodemap.saveComment", arguments=[{"uri": uri, "line": line}]
        )
        return [types.CodeAction(title=f"lodemap: {title}", command=command)]
    if comment or not is_asked or line >= len(buffer.lines):
        return []
    draft = types.TextEdit(range=_lines(line, line), new_text=buffer.empty_draft_above(line))
    edit = workspace_edit(ls, {uri: [draft]})
    return [types.CodeAction(title="lodemap: Write a note here", edit=edit)]


async def save_comment(ls: Editor, *given: Any) -> dict[str, Any]:
    place = only_argument(given, _Place, '{"uri", "line"}')
    uri, line = place.uri, place.line
    document, text = ls.document(uri), ls.documents.texts.get(uri)
    buffer = _Buffer(document, text) if document and text is not None else None
    if buffer is None or (comment := buffer.comment_at(line)) is None or not comment.text:
        raise JsonRpcInvalidParams(f"line {line + 1} of {uri} is no comment with text in it")
    new = {"text": comment.text, "uri": uri, "line": buffer.subject_of(comment)}
    saved = await notes.save_note(ls, new)
    # The draft goes only once it is safe in the store, and only if its lines have not moved.
    can_edit = get_capability(ls.client_capabilities, "workspace.apply_edit")
    if comment.is_draft and can_edit and ls.texts.get(uri) == text:
        removal = types.TextEdit(range=_lines(comment.first, comment.last + 1), new_text="")
        edit = workspace_edit(ls, {uri: [removal]})
        ls.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit=edit, label="Save note"))
    ls.window_show_message(
        types.ShowMessageParams(type=types.MessageType.Info, message="lodemap: note saved")
    )
    return saved


COMMANDS: dict[str, Callable[..., object]] = {"lodemap.saveComment": save_comment}
