"""Handle an editor's rename. The plan is that of `edit`, and the editor applies it."""

from lodemap_index.model.locations import Location
from lodemap_index.navigation import places
from lodemap_index.refactor.planning import Wish
from lodemap_index.refactor.rename import renameable
from lodemap_server.api.editor import At
from lodemap_server.api.rename import Renameable, Renamed, RenameRequest, Replacement
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit.edit import planned


def prepare_rename(call: Call, request: At) -> Renameable:

    path, start, end = renameable(call.query, request.target).word
    text = call.query.source(path).text(start, end)
    return Renameable(word=Replacement(*places.located(call.query, path, start, end), text))


def rename(call: Call, request: RenameRequest) -> Renamed:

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
