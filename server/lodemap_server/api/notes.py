"""Upkeep of notes, for the terminal and for editors."""

from typing import Literal

from msgspec import Struct

from lodemap_memory.kinds import GivenKind
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Operation, Request
from lodemap_server.api.remember import SaveOutcome
from lodemap_server.api.shown_notes import ShownAnchor

TEAM_FOLDER = ".lodemap/notes/"

LARGEST_DOCUMENT = 250_000_000
"""For import and export alike, so that whatever is exported can be imported."""


class ChangeRequest(Request):
    """What is None stays as it is."""

    id: str
    text: str | None = None
    title: str | None = None
    kind: GivenKind | None = None
    tags: list[str] | None = None
    confidence: float | None = None
    pinned: bool | None = None
    anchors: list[str] | None = None
    add_anchors: list[str] = []
    remove_anchors: list[str] = []
    """Unlike `anchors`, these two vouch for none of the note's other anchors."""
    was: str | None = None
    """The text that the change was made to; if another has taken its place, it is refused."""
    steps: list[str] | None = None
    caveats: list[str] | None = None
    was_steps: list[str] | None = None
    """As `was`, for a procedure's steps followed by its caveats."""


def label_of(anchor: ShownAnchor) -> str:
    """How `remove_anchors` names it."""
    if anchor.name:
        return f"{anchor.path}#{anchor.name}"
    return f"{anchor.path}:{anchor.line}" if anchor.line > 1 else anchor.path


class IdsRequest(Request):
    ids: list[str]


class Erased(Answer):
    ids: list[str]


class Document(Struct):
    name: str
    text: str


class ImportRequest(Request):
    documents: list[Document]


class Imported(Answer):
    origins: list[str]
    items: list[SaveOutcome]


class ExportRequest(Request):
    form: Literal["json", "markdown", "team"]
    ids: list[str] = []


class Exported(Answer):
    documents: list[Document]
    count: int


class FileRequest(Request):
    path: str


class Pin(Struct):
    """Where one of the answer's notes belongs in a file."""

    note: str
    line: int
    column: int
    end_column: int


class InFile(Answer):
    pins: list[Pin]


CHANGE = Operation("notes.change", ChangeRequest, Answer)
ERASE = Operation("notes.erase", IdsRequest, Erased)
IN_FILE = Operation("notes.in_file", FileRequest, InFile, 2)
IMPORT = Operation(
    "notes.import",
    ImportRequest,
    Imported,
    NO_TIMEOUT,
    largest_request=LARGEST_DOCUMENT + 10_000_000,
)
EXPORT = Operation("notes.export", ExportRequest, Exported, NO_TIMEOUT)
