"""Handle an editor's rename. The plan is that of `edit`, and the editor applies it."""

from lodemap_index.api import navigation
from lodemap_index.api.refactor import RequestedEdit, renameable
from lodemap_server.api.editor import At
from lodemap_server.api.rename import Doubt, Renameable, Renamed, RenameRequest, Replacement
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.edit.edit import planned
from lodemap_server.handlers.notes.following_moves import follow_moves


def prepare_rename(call: Call, request: At) -> Renameable:

    subject = renameable(call.query, request.target)
    path, start, end = subject.word
    text = call.query.source(path).text(start, end)
    place = navigation.located(call.query, *(subject.pointed or subject.word))
    return Renameable(word=Replacement(*place, text))


def rename(call: Call, request: RenameRequest) -> Renamed:

    query = call.query
    plan = planned(call, [RequestedEdit(request.target, "rename", request.name)])
    (step,) = plan.steps
    renaming = step.renaming
    assert renaming is not None
    call.mention_broken_files()
    follow_moves(call, plan)
    likeliest = navigation.likeliest_first(query, renaming.subject.decls[0], renaming.doubts)
    return Renamed(
        replacements=[
            Replacement(*navigation.located(query, path, start, end), text.decode())
            for path, splices in renaming.splices.items()
            for start, end, text in splices
        ],
        possible=[
            *(Doubt(*navigation.located(query, *doubt[:3]), doubt.why) for doubt in likeliest),
            *(
                Doubt(*navigation.located(plan.after, *doubt[:3]), doubt.why)
                for doubt in step.doubts
            ),
        ],
        remarks=renaming.remarks + step.remarks,
        moves=step.moves,
    )
