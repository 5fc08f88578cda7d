"""Changes that an editor applies itself: for files that it renames, and for a missing import."""

from msgspec import Struct

from lodemap_server.api.edit import PLANNING_TIMEOUT, Broken
from lodemap_server.api.operation import Answer, Operation, Request

Point = tuple[int, int]
"""A line and a column, from 1."""


class TextChange(Struct, frozen=True):
    """In a file as the editor now has it."""

    path: str
    start: Point
    end: Point
    text: str


class MendRequest(Request):
    moves: dict[str, str]
    """The new path of each file or folder."""


class Mended(Answer):
    changes: list[TextChange]
    possible: list[Broken]
    remarks: list[str]


class FixRequest(Request):
    path: str
    start: Point
    end: Point


class ImportFix(Struct, frozen=True):
    statement: str
    changes: list[TextChange]


class ImportFixes(Answer):
    fixes: list[ImportFix]


MEND = Operation("editor.mend", MendRequest, Mended, PLANNING_TIMEOUT)
IMPORT_FIXES = Operation("editor.import_fixes", FixRequest, ImportFixes)
