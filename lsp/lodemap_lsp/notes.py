"""Notes in the editor: lenses, hints on stale ones, and the commands that save and judge them."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from lodemap_base.errors import Cancelled, Refusal
from lodemap_index.api.types import Location, shortened
from lodemap_lsp import convert
from lodemap_lsp.editor import Editor
from lodemap_lsp.folders import Folder, OpenDocument
from lodemap_lsp.tools import folder_for
from lodemap_memory.kinds import GivenWrittenKind
from lodemap_memory.verdicts import Rating, Verdict
from lodemap_server.api.feedback import FEEDBACK, FeedbackRequest
from lodemap_server.api.notes import CHANGE, IN_FILE, ChangeRequest, FileRequest
from lodemap_server.api.operation import A, Operation, Q
from lodemap_server.api.recall import RECALL, RecallRequest
from lodemap_server.api.remember import REMEMBER, RememberRequest
from lodemap_server.api.shown_notes import ShownNote
from lodemap_server.client.connection import Fault

T = TypeVar("T")

_LENS_CHARS = 90


class _New(msgspec.Struct, rename="camel"):
    text: str
    uri: str | None = None
    line: int | None = None
    end_line: int | None = None
    kind: GivenWrittenKind | None = None


class _Named(msgspec.Struct):
    id: str
    uri: str | None = None


class _Edited(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    text: str | None = None
    anchors: list[str] | None = None
    was: str | None = None
    uri: str | None = None


class _Moved(msgspec.Struct, rename="camel", forbid_unknown_fields=True):
    id: str
    uri: str | None = None
    line: int | None = None
    end_line: int | None = None
    target: str | None = None


class _Unanchored(msgspec.Struct, forbid_unknown_fields=True):
    id: str
    target: str
    uri: str | None = None


async def pinned(ls: Editor, document: OpenDocument) -> list[tuple[ShownNote, types.Range]]:
    try:
        answer = await ls.read(document.folder, IN_FILE, FileRequest(path=document.path))
    except (Refusal, Cancelled, Fault):
        return []
    for warning in answer.warnings:
        ls.warn(warning)
    notes = {note.id: note for note in answer.notes}
    return [
        (notes[pin.note], convert.span(Location("", pin.line, pin.column, pin.end_column)))
        for pin in answer.pins
    ]


def _named(document: OpenDocument, note: ShownNote) -> list[dict[str, str]]:
    return [{"id": note.id, "uri": document.folder.uri(document.path)}]


async def lenses(ls: Editor, document: OpenDocument) -> list[types.CodeLens]:
    if ls.is_off("noteLenses", document.folder.uri(document.path)):
        return []
    found = []
    for note, span in await pinned(ls, document):
        label = ("stale " if note.state == "stale" else "") + ("team " if note.source else "")
        label += "note" if note.kind == "fact" else note.kind
        # VS Code draws `$(name)` as an icon.
        text = shortened(note.title or note.text, _LENS_CHARS).replace("$(", "$\u200b(")
        command = types.Command(
            title=f"{label}: {text}", command="lodemap.showNote", arguments=_named(document, note)
        )
        found.append(types.CodeLens(range=span, command=command))
    return found


def hint(note: ShownNote, span: types.Range) -> types.Diagnostic:
    origin = f", from the repository's {note.source}" if note.source else ""
    return types.Diagnostic(
        range=span,
        message=f"Stale note ({note.why}{origin}): {note.text}",
        severity=types.DiagnosticSeverity.Hint,
        source="lodemap",
        code=note.id,
    )


async def actions(
    ls: Editor, document: OpenDocument, params: types.CodeActionParams
) -> list[types.CodeAction]:
    if params.context.only and params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return []  # An editor that asks so, as on a save, applies what it gets.
    found = []
    for note, span in await pinned(ls, document):
        if params.range.start.line <= span.start.line <= params.range.end.line:
            is_stale, text = note.state == "stale", shortened(note.title or note.text, 50)
            for verb in ("Confirm", "Forget") if is_stale else ("Forget",):
                title, name = f"{verb} note: {text}", f"lodemap.{verb.lower()}Note"
                found.append(
                    types.CodeAction(
                        title=title,
                        kind=types.CodeActionKind.QuickFix if is_stale else "source.lodemap.note",
                        diagnostics=[hint(note, span)] if is_stale else None,
                        command=types.Command(title, name, arguments=_named(document, note)),
                    )
                )
    return found


def _argument(given: tuple[Any, ...], form: type[T]) -> T:
    try:
        if len(given) != 1:
            raise msgspec.ValidationError(f"{len(given)} were given")
        return msgspec.convert(given[0], form)
    except msgspec.ValidationError as error:
        names = ", ".join(field.encode_name for field in msgspec.structs.fields(form))  # type: ignore[arg-type]
        raise JsonRpcInvalidParams(f"give one argument, an object of {names}: {error}") from None


def _failure(cause: object) -> JsonRpcException:
    return JsonRpcException(str(cause), code=types.LSPErrorCodes.RequestFailed.value)


def _folder(ls: Editor, uri: str | None) -> Folder:
    try:
        return ls.folders.all[0] if uri is None and ls.folders.all else folder_for(ls, uri)
    except Refusal as refusal:
        raise _failure(refusal) from None


async def _ask(ls: Editor, folder: Folder, operation: Operation[Q, A], request: Q) -> A:
    try:
        answer = await ls.call(folder, operation, request)
    except (Refusal, Fault) as error:
        raise _failure(error) from None
    for warning in answer.warnings:
        ls.warn(warning)
    ls.on_change()
    return answer


def _anchors(ls: Editor, place: _New | _Moved) -> list[str]:
    if not place.uri or (document := ls.document(place.uri)) is None:
        return []
    # The cursor may be on the empty line after the last line ending.
    text = ls.documents.texts.get(place.uri)
    most = max(1, text.count(b"\n") + (not text.endswith(b"\n"))) if text is not None else 10**8
    first, last = (min(max(0, line or 0) + 1, most) for line in (place.line, place.end_line))
    return [document.path + ("" if place.line is None else f":{first}-{max(first, last)}")]


async def save_note(ls: Editor, *given: Any) -> dict[str, Any]:
    new = _argument(given, _New)
    folder = _folder(ls, new.uri)
    request = RememberRequest(text=new.text, anchors=_anchors(ls, new), kind=new.kind or "fact")
    answer: dict[str, Any] = msgspec.to_builtins(await _ask(ls, folder, REMEMBER, request))
    return answer


async def _change(ls: Editor, folder: Folder, request: ChangeRequest) -> dict[str, Any]:
    (changed,) = (await _ask(ls, folder, CHANGE, request)).notes
    note: dict[str, Any] = msgspec.to_builtins(changed)
    return note


async def edit_note(ls: Editor, *given: Any) -> dict[str, Any]:
    edited = _argument(given, _Edited)
    if edited.text is None and edited.anchors is None:
        raise JsonRpcInvalidParams("give one argument, an object with `text` or `anchors`")
    request = ChangeRequest(id=edited.id, text=edited.text, anchors=edited.anchors, was=edited.was)
    return await _change(ls, _folder(ls, edited.uri), request)


def _destination(ls: Editor, moved: _Moved) -> list[str]:
    anchors = [moved.target] if moved.target else _anchors(ls, moved)
    if not anchors:
        raise JsonRpcInvalidParams("say where the note goes: the `uri` of a file, or a `target`")
    return anchors


async def move_note(ls: Editor, *given: Any) -> dict[str, Any]:
    moved = _argument(given, _Moved)
    folder = _folder(ls, moved.uri)
    return await _change(ls, folder, ChangeRequest(id=moved.id, anchors=_destination(ls, moved)))


async def add_anchor(ls: Editor, *given: Any) -> dict[str, Any]:
    added = _argument(given, _Moved)
    folder = _folder(ls, added.uri)
    request = ChangeRequest(id=added.id, add_anchors=_destination(ls, added))
    return await _change(ls, folder, request)


async def remove_anchor(ls: Editor, *given: Any) -> dict[str, Any]:
    removed = _argument(given, _Unanchored)
    request = ChangeRequest(id=removed.id, remove_anchors=[removed.target])
    return await _change(ls, _folder(ls, removed.uri), request)


async def _judge(ls: Editor, named: _Named, verdict: Verdict) -> None:
    request = FeedbackRequest(items=[Rating(named.id, verdict)])
    for rejected in (await _ask(ls, _folder(ls, named.uri), FEEDBACK, request)).rejected:
        raise _failure(rejected.why)


async def confirm_note(ls: Editor, *given: Any) -> None:
    await _judge(ls, _argument(given, _Named), "confirm")


async def forget_note(ls: Editor, *given: Any) -> None:
    await _judge(ls, _argument(given, _Named), "forget")


async def restore_note(ls: Editor, *given: Any) -> None:
    await _judge(ls, _argument(given, _Named), "restore")


async def show_note(ls: Editor, *given: Any) -> None:
    named = _argument(given, _Named)
    answer = await _ask(ls, _folder(ls, named.uri), RECALL, RecallRequest(ids=[named.id]))
    (note,) = answer.notes
    # Some editors make links of `[text](target)` in a message, and a link can run a command.
    message = f"{convert.note_heading(note)}: {note.text}".replace("](", "]\u200b(")
    ls.window_show_message(types.ShowMessageParams(type=types.MessageType.Info, message=message))


COMMANDS: dict[str, Callable[..., object]] = {
    "lodemap.saveNote": save_note,
    "lodemap.showNote": show_note,
    "lodemap.editNote": edit_note,
    "lodemap.moveNote": move_note,
    "lodemap.addAnchor": add_anchor,
    "lodemap.removeAnchor": remove_anchor,
    "lodemap.confirmNote": confirm_note,
    "lodemap.forgetNote": forget_note,
    "lodemap.restoreNote": restore_note,
}
