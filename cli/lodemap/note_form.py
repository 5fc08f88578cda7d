"""The file that `lodemap notes edit` opens: a note's anchors as front matter, and then its text."""

from typing import Any

from lodemap_base.errors import Refusal
from lodemap_base.optional_parts import YAML
from lodemap_memory.errors import Rejected
from lodemap_memory.exchange import markdown
from lodemap_memory.exchange.fields import Fields
from lodemap_server.api.notes import label_of
from lodemap_server.api.shown_notes import ShownNote

_HINT = "# Each anchor is a name, a path, path#name or path:first-last."


def form_of(note: ShownNote) -> str:
    if not _has_front(note):
        return f"{note.text}\n"
    if not note.anchors:
        return f"---\n{_HINT}\nanchors:\n---\n\n{note.text}\n"
    form = markdown.compose({"anchors": list(map(label_of, note.anchors))}, note.text)
    return form.replace("---\n", f"---\n{_HINT}\n", 1)


def changes_in(form: str, note: ShownNote) -> dict[str, Any]:
    """The fields of a `ChangeRequest`. Without the front matter, the anchors stay."""
    form = form.removeprefix("\ufeff")
    try:
        front, text = markdown.parse(form) if _has_front(note) else ({}, form)
    except Rejected as problem:
        raise Refusal(f"the note is unchanged, as {problem}") from None
    if not front.keys() & {"anchors", "anchor"}:
        if _HINT in form:
            raise Refusal("the note is unchanged; keep the `---` lines at the top and `anchors:`")
        return {"text": form, "was": note.text}
    if others := sorted(front.keys() - {"anchors", "anchor"}):
        raise Refusal(f"only `anchors` can be set above the text, not `{others[0]}`; see --help")
    old = list(map(label_of, note.anchors))
    new = [each.strip("`'\"") for each in Fields(front).words("anchors", "anchor")]
    return {
        "text": text,
        "was": note.text,
        "add_anchors": [each for each in new if each not in old],
        "remove_anchors": [each for each in old if each not in new],
    }


def _has_front(note: ShownNote) -> bool:
    return note.scope != "global" and not YAML.is_missing
