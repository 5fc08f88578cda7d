"""Check that each item of an `edit` asks for one thing, and say which."""

from collections.abc import Iterator

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api.refactor import RequestedEdit
from lodemap_server.api.edit import Edit, EditRequest

_MOST_EDITS = 200


def requested_edits(request: EditRequest) -> list[RequestedEdit]:
    if not 0 < len(request.edits) <= _MOST_EDITS:
        raise Refusal(f"give from 1 to {_MOST_EDITS} edits, each with a target")
    for edit in request.edits:
        if problem := _problem(edit):
            raise Refusal(f"the edit of {quoted(edit.target)} {problem}")
    return [each for edit in request.edits for each in _parts(edit)]


def _parts(edit: Edit) -> Iterator[RequestedEdit]:
    """Imports may come along with new code."""
    target = edit.target
    if edit.rename:
        yield RequestedEdit(target, "rename", edit.rename)
    elif edit.move:
        yield RequestedEdit(target, "move", edit.move)
    elif edit.old is not None:
        yield RequestedEdit(target, "text", edit.new, old=edit.old)
    elif not _has_only_imports(edit):
        yield RequestedEdit(target, edit.place, edit.body or None, edit.drop_decorators)
    if edit.imports:
        yield RequestedEdit(target, "imports", None, imports=edit.imports)


def _has_only_imports(edit: Edit) -> bool:
    return edit == Edit(edit.target, imports=edit.imports) and bool(edit.imports)


def _problem(edit: Edit) -> str:
    has_body = bool(edit.body and edit.body.strip())
    if edit.drop_decorators and (edit.rename or edit.place != "replace"):
        return "cannot take `drop_decorators`, which goes with place replace"
    if (edit.old is None) != (edit.new is None):
        return "needs both `old` and `new`; an empty `new` removes the text"
    keys = {"rename": edit.rename, "move": edit.move, "old": edit.old is not None}
    given = [key for key, value in keys.items() if value]
    if given[1:]:
        return f"has `{given[0]}` with `{given[1]}`; make an edit of each"
    if given and (has_body or edit.place != "replace" or edit.drop_decorators):
        return f"has `{given[0]}` with `body` or `place`; send them in turn"
    texts = {"body": edit.body, "new": edit.new, "imports": "".join(edit.imports)}
    if key := next((key for key, text in texts.items() if text and "\0" in text), None):
        return f"has a NUL in its `{key}`; write it as an escape"
    if given or _has_only_imports(edit):
        return ""
    if edit.place == "create":
        return "has no `body`; an empty one makes an empty file" if edit.body is None else ""
    if edit.place == "delete":
        return "deletes, so it takes no `body`" if has_body else ""
    if not has_body and not (edit.drop_decorators and not edit.body):
        return "has no `body`; give one, or `old` and `new`, `imports`, `rename`, `move` or a place"
    return ""
