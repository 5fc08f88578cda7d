"""A note as answers give it."""

from msgspec import Struct

from lodemap_base.wording import counted
from lodemap_server.api.style import Style


class ShownAnchor(Struct, omit_defaults=True):
    state: str
    path: str
    name: str = ""
    line: int = 0
    end_line: int = 0
    was: str = ""
    why: str = ""
    changed: list[str] = []
    """For a digest, the first of the files that were changed, added or removed."""
    changed_total: int = 0


class Record(Struct, omit_defaults=True):
    """All else that is known of a note."""

    salience: float
    client: str = ""
    commit: str = ""
    looking_at: list[str] = []
    task: str = ""
    uses: int = 0
    repeats: int = 0
    evidence: list[str] = []
    feedback: list[str] = []
    related: dict[str, str] = {}


class ShownNote(Struct, kw_only=True, omit_defaults=True):
    id: str
    kind: str
    state: str
    text: str
    created: str = ""
    why: str = ""
    title: str = ""
    cut: bool = False
    scope: str = "project"
    other_branch: str = ""
    """Its branch, if that is not checked out."""
    source: str = ""
    tags: list[str] = []
    pinned: bool = False
    captured: bool = False
    confidence: float = 1.0
    occurred_at: str = ""
    anchors: list[ShownAnchor] = []
    steps: list[str] = []
    caveats: list[str] = []
    outcomes: dict[str, int] = {}
    effects: dict[str, int] = {}
    weak: bool = False
    associated: str = ""
    explanation: str = ""
    record: Record | None = None
    contradicts: list[str] = []
    """The older notes in use that it disagrees with."""
    contradicted_by: list[str] = []
    """The newer ones."""
    stated_at: str = ""
    """Where notes disagree, when it was last saved, repeated or confirmed."""
    paraphrases: list[str] = []


def marks(note: ShownNote) -> list[str]:
    """What a reader has to know before believing it."""
    doubt = f"{note.state}: {note.why}" if note.why else note.state
    counts = [
        f"{name} x{n}" if n > 1 else name for name, n in (note.outcomes | note.effects).items()
    ]
    found = [
        doubt if note.state != "live" else "",
        "fresh" if note.kind == "digest" and note.state == "live" and not note.why else "",
        f"not checked: {note.why}" if note.state == "live" and note.why else "",
        f"from the repository, {note.source}" if note.source else "",
        f"on the branch {note.other_branch}"
        if note.other_branch
        else (note.scope if note.scope in ("global", "branch") else ""),
        "pinned" if note.pinned else "",
        "captured" if note.captured else "",
        f"confidence {note.confidence:g}" if note.confidence < 1 and not note.outcomes else "",
        "not verified" if note.confidence < 1 and note.outcomes else "",
        ", ".join(counts).replace("none", "no effect"),
        (note.occurred_at or note.created)[:10]
        if note.kind == "episode" or note.occurred_at
        else "",
        note.stated_at[:10],
        f"disagrees with the newer {', '.join(note.contradicted_by)}"
        if note.contradicted_by
        else "",
        f"disagrees with the older {', '.join(note.contradicts)}" if note.contradicts else "",
        f"same as {', '.join(note.paraphrases)}" if note.paraphrases and not note.record else "",
        "weak match" if note.weak else "",
        f"associated, {note.associated}" if note.associated else "",
    ]
    return list(filter(None, found))


def place_of(anchor: ShownAnchor, style: Style, is_same_file: bool = False) -> str:
    place = "" if is_same_file and anchor.name else style.path(anchor.path)
    if anchor.name:
        place += f"#{style.code(anchor.name)}"
    elif anchor.line > 1:
        place += f":{anchor.line}"
    return f"{place} (was {style.code(anchor.was)})" if anchor.was else place


def rendered(note: ShownNote, style: Style) -> list[str]:
    """Its own text is never at the start of a line, where it could pass for part of the answer."""
    flags = style.notice(f" ({'; '.join(found)})") if (found := marks(note)) else ""
    first, *more = style.code(note.text).splitlines() or [""]
    title = f"{style.code(note.title)}: " if note.title and note.title != note.text else ""
    places = ", ".join(
        place_of(anchor, style, number > 0 and anchor.path == note.anchors[number - 1].path)
        for number, anchor in enumerate(note.anchors)
    )
    where = f" [{places}]" if places and not note.record else ""
    lines = [f"{style.name(note.id)} {note.kind}{flags}: {title}{first}{where}"]
    lines += [f"  {line}" for line in more]
    lines += [f"  {number}. {_flat(step, style)}" for number, step in enumerate(note.steps, 1)]
    lines += [f"  caveat: {_flat(caveat, style)}" for caveat in note.caveats]
    if note.record:
        lines += [f"  {line}" for line in _details(note, note.record, style)]
    if note.explanation:
        lines.append(f"  {note.explanation}")
    return lines


def _details(note: ShownNote, record: Record, style: Style) -> list[str]:
    lines = [
        f"anchor: {place_of(anchor, style)}, {anchor.state}"
        + (f" ({style.some(anchor.changed, 30)})" if anchor.changed else "")
        for anchor in note.anchors
    ]
    origin = [
        note.created[:10],
        f"by {record.client}" if record.client else "",
        f"at commit {record.commit}" if record.commit else "",
        f"looking at {', '.join(record.looking_at)}" if record.looking_at else "",
    ]
    use = [
        f"salience {record.salience:g}",
        f"used {counted(record.uses, 'time')}" if record.uses else "",
        f"repeated {counted(record.repeats, 'time')}" if record.repeats else "",
    ]
    for label, parts in (
        ("tags", note.tags),
        ("saved", [" ".join(filter(None, origin))]),
        ("standing", use),
        *[("evidence", [each]) for each in record.evidence],
        ("feedback", record.feedback),
        ("related", [f"{key} ({why})" for key, why in record.related.items()]),
    ):
        if any(parts):
            lines.append(f"{label}: {_flat(', '.join(filter(None, parts)), style)}")
    return lines


def _flat(text: str, style: Style) -> str:
    return style.code(" ".join(text.split()))
