"""Rename for editors, which apply the changes themselves. The plan is that of `edit`."""

from typing import TYPE_CHECKING

from lodemap_index.navigation import places
from lodemap_index.navigation.places import Location
from lodemap_server.api.edit import PLANNING_PATIENCE
from lodemap_server.api.editor import At
from lodemap_server.api.operation import Answer, Operation, Request

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call


class RenameRequest(Request):
    target: str
    name: str


class Replacement(Location):
    text: str


class Renamed(Answer):
    replacements: list[Replacement]
    possible: list[Location]
    remarks: list[str]


class Renameable(Answer):
    word: Replacement


def prepare(call: "Call", request: At) -> Renameable:
    from lodemap_index.refactor.rename import renameable

    path, start, end = renameable(call.query, request.target).word
    text = call.query.source(path).text(start, end)
    return Renameable(word=Replacement(*places.located(call.query, path, start, end), text))


def rename(call: "Call", request: RenameRequest) -> Renamed:
    from lodemap_index.refactor.planning import Wish
    from lodemap_server.handlers.edit.edit import planned

    query = call.query
    renaming = planned(call, [Wish(request.target, "rename", request.name)]).steps[0].renaming
    assert renaming is not None
    call.mention_broken_files()
    return Renamed(
        replacements=[
            Replacement(*places.located(query, path, start, end), text.decode())
            for path, splices in renaming.splices.items()
            for start, end, text in splices
        ],
        possible=[Location(*places.located(query, *doubt[:3])) for doubt in renaming.doubts],
        remarks=renaming.remarks,
    )


PREPARE_RENAME = Operation("editor.prepare_rename", At, Renameable, prepare)
RENAME = Operation("editor.rename", RenameRequest, Renamed, rename, PLANNING_PATIENCE)
