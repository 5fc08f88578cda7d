"""`brief`: open a task."""

from typing import Annotated

from msgspec import Meta, Struct

from lodemap_base.wording import counted
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.shown_notes import ShownNote, rendered
from lodemap_server.api.style import Style

_ADVICE = (
    "As you work, `remember` what the code does not say; give `feedback` on notes that you use"
    " or find wrong; `finish` at the end."
)


class BriefRequest(Request):
    task: Annotated[str, Meta(description="What you are about to do")] = ""
    task_id: Annotated[str, Meta(description="Continue this task")] = ""
    max_chars: Annotated[int, Meta(ge=600)] = 2500


class Repository(Struct, omit_defaults=True):
    name: str
    files: int
    languages: dict[str, int] = {}
    folders: dict[str, int] = {}
    """The files in each of the largest."""
    about: str = ""
    branch: str = ""
    commit: str = ""
    indexing: int = 0
    """The files that are yet to be parsed."""


class Brief(Answer):
    repository: Repository
    task_id: str = ""
    continues: str = ""
    """The goal, and how far it has come, of the task that was named."""
    uncommitted: list[str] = []
    uncommitted_total: int = 0
    recent: list[str] = []
    digests: list[ShownNote] = []
    pinned: list[ShownNote] = []
    standing: list[ShownNote] = []
    """The rules and preferences, and what the user has asked to be remembered."""
    retrieval: str = ""
    stored: int = 0
    untrusted: int = 0
    """The team notes that are held back."""
    has_task: bool = False
    words_only: bool = False
    has_memory: bool = True

    @property
    def given(self) -> list[ShownNote]:
        return [*self.pinned, *self.standing, *self.notes, *self.digests]


def render(answer: Brief, style: Style) -> list[str]:
    lines = _repository(answer.repository, style)
    if answer.uncommitted_total:
        more = answer.uncommitted_total - len(answer.uncommitted)
        rest = [f"{more} {'more' if answer.uncommitted else 'files'}"] if more else []
        lines.append(f"uncommitted: {', '.join([*map(style.path, answer.uncommitted), *rest])}")
    if answer.recent:
        lines.append(f"recent work: {style.some(answer.recent, 8)}")
    if answer.continues:
        lines.append(f"continuing: {style.code(answer.continues)}")
    for title, notes in (
        ("digests", answer.digests),
        ("pinned", answer.pinned),
        ("standing rules and preferences", answer.standing),
        ("notes", answer.notes),
    ):
        if notes:
            rated = (
                f" (retrieval {answer.retrieval})" if title == "notes" and answer.retrieval else ""
            )
            lines.append(style.name(title + rated) + ":")
            lines += [f" {line}" for note in notes for line in rendered(note, style)]
    lines += map(style.notice, _gaps(answer, style))
    if answer.task_id:
        lines.append(f"task_id {answer.task_id}. {_ADVICE}")
    return lines


def _repository(found: Repository, style: Style) -> list[str]:
    languages = ", ".join(f"{count} {name}" for name, count in found.languages.items())
    line = f"{style.path(found.name)}: {counted(found.files, 'file')}"
    if languages:
        line += f" ({languages})"
    if found.branch:
        line += f", on {style.code(found.branch)}"
    if found.commit:
        line += f" at {found.commit}"
    if found.indexing:
        line += f"; indexing {found.indexing} more, which questions need not wait for"
    folders = ", ".join(f"{style.path(name)} {count}" for name, count in found.folders.items())
    return list(
        filter(None, [line, style.code(found.about), f"folders: {folders}" if folders else ""])
    )


def _gaps(answer: Brief, style: Style) -> list[str]:
    lines = []
    if answer.has_memory and not answer.stored and not answer.untrusted:
        lines.append("memory is empty")
    elif answer.more_notes:
        lines.append(f"cut short: {counted(answer.more_notes, 'more note')}; `recall` finds them")
    elif answer.stored > len(answer.standing) and not answer.notes:
        how = " by its words; embeddings are not ready" if answer.words_only else ""
        fit = f"none fits this task{how}" if answer.has_task else "`recall` finds them"
        lines.append(f"{counted(answer.stored, 'note')} in memory; {fit}")
    if answer.untrusted:
        held = counted(answer.untrusted, "team note")
        lines.append(f"{held} held back until the user runs `lodemap trust`")
    return lines


BRIEF = Tool(
    "brief",
    BriefRequest,
    Brief,
    timeout=5,
    summary="Start a task here: the repository, recent work, and the notes that apply.",
    render=render,
    examples=("", "'add a retry limit to the mailer'"),
    core=False,
    places_notes=True,
)
