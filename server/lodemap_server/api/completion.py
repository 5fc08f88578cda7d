"""Completion and signature help, which only editors ask for."""

from msgspec import Struct

from lodemap_server.api.editor_edits import Point, TextChange
from lodemap_server.api.operation import Answer, Operation, Request

_TIMEOUT = 5.0
"""A first question may wait for libraries to be parsed. What is known by then is given."""


class CursorRequest(Request):
    path: str
    cursor: Point


class CompletionRequest(CursorRequest):
    with_imports: bool = False
    only_members: bool = False
    """For a character that may start a member, as `>` does in `->`, but mostly does not."""


class Completion(Struct, array_like=True, gc=False):
    name: str
    kind: str
    suffix: str
    declared: tuple[str, str, int] | None
    needs: tuple[str, str, str] | None
    """A name to import, the file that has it, and its module as that is shown."""
    is_guess: bool


class Completions(Answer):
    start: Point
    found: list[Completion]
    """The likeliest first."""
    is_partial: bool = False


class DetailsRequest(Request):
    path: str
    start: Point
    declared: tuple[str, str, int] | None = None
    needs: tuple[str, str, str] | None = None


class Details(Answer):
    signature: str = ""
    doc: str = ""
    dialect: str = ""
    parameter: str = ""
    """If it is one, `doc` is that of its function."""
    statement: str = ""
    changes: list[TextChange] = []


class Signature(Struct):
    head: str
    pieces: list[str]
    names: list[str]
    tail: str
    active: int | None
    doc: str
    dialect: str


class Signatures(Answer):
    signatures: list[Signature]
    best: int = 0


COMPLETE = Operation("editor.complete", CompletionRequest, Completions, _TIMEOUT)
DETAILS = Operation("editor.completion_details", DetailsRequest, Details, _TIMEOUT)
SIGNATURES = Operation("editor.signatures", CursorRequest, Signatures, _TIMEOUT)
