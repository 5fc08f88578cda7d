"""`remember`: save notes."""

from typing import Annotated

from msgspec import Meta, Struct

from lodemap_memory.kinds import GivenWrittenKind
from lodemap_memory.model import WrittenScope
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style

TaskId = Annotated[str, Meta(description="From `brief`")]


class RememberRequest(Request):
    text: Annotated[str, Meta(description="One fact, whole")] = ""
    texts: Annotated[list[str], Meta(description="Several notes")] = []
    kind: GivenWrittenKind = "fact"
    kinds: Annotated[list[str], Meta(description="One for each of the texts")] = []
    anchors: Annotated[list[str], Meta(description="Default: the code it names")] = []
    scope: WrittenScope = "project"
    title: str = ""
    tags: list[str] = []
    confidence: Annotated[float, Meta(description="0 to 1")] = 1.0
    pinned: Annotated[bool, Meta(description="Show in every brief")] = False
    occurred_at: Annotated[str, Meta(description="ISO date")] = ""
    supersedes: Annotated[str, Meta(description="A note's id")] = ""
    task_id: TaskId = ""


class OtherNote(Struct):
    id: str
    stated_at: str
    text: str


class SaveOutcome(Struct, omit_defaults=True):
    id: str | None
    repeat: bool = False
    revived: bool = False
    similar: str = ""
    anchors: list[str] = []
    secret: str = ""
    error: str = ""
    contradicts: list[OtherNote] = []
    paraphrases: list[str] = []


class Remembered(Answer):
    ids: list[str | None]
    items: list[SaveOutcome]


def render(answer: Remembered, style: Style) -> list[str]:
    return [line for item in answer.items for line in rendered(item, style)]


def rendered(item: SaveOutcome, style: Style) -> list[str]:
    if item.id is None:
        return [style.notice(f"not saved: {item.error}")]
    verb = "back in use as" if item.revived else "already known as" if item.repeat else "saved"
    line = f"{verb} {style.name(item.id)}"
    if item.anchors:
        line += f" on {style.some(item.anchors)}"
    if (alike := next(iter(item.paraphrases), item.similar)) and not item.contradicts:
        how = "says the same" if item.paraphrases else "is similar"
        line += f"; {alike} {how}: if this replaces it, repeat with `supersedes`"
    return [line, *(f"  {_disagreement(other, style)}" for other in item.contradicts)]


def _disagreement(other: OtherNote, style: Style) -> str:
    when = f" of {other.stated_at[:10]}" if other.stated_at else ""
    return (
        f'{style.notice("disagrees with")} {other.id}{when}, "{style.code(other.text)}";'
        f" if this replaces it, repeat with `supersedes` {other.id}"
    )


REMEMBER = Tool(
    "remember",
    RememberRequest,
    Remembered,
    summary="Save what a later task should know.",
    render=render,
    examples=(
        "'Totals are in cents' --kind gotcha --anchors Cart.total",
        "--texts 'Never log tokens' --kinds rule --texts 'CI is slow' --kinds gotcha",
        "'Use pnpm, never npm' --kind rule --pinned",
    ),
    read_only=False,
    core=False,
)
