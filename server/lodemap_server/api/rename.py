"""Rename for editors, which apply the changes themselves. The plan is that of `edit`."""

from msgspec import field

from lodemap_index.api.types import Location
from lodemap_server.api.edit import PLANNING_TIMEOUT
from lodemap_server.api.editor import At
from lodemap_server.api.operation import Answer, Operation, Request


class RenameRequest(Request):
    target: str
    name: str


class Replacement(Location):
    text: str


class Doubt(Location):
    why: str


class Renamed(Answer):
    replacements: list[Replacement]
    possible: list[Doubt]
    remarks: list[str]
    moves: dict[str, str] = field(default_factory=dict)
    """The new paths of the files that bear a type's name."""


class Renameable(Answer):
    word: Replacement


PREPARE_RENAME = Operation("editor.prepare_rename", At, Renameable)
RENAME = Operation("editor.rename", RenameRequest, Renamed, PLANNING_TIMEOUT)
