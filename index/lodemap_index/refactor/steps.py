"""An edit as it is asked for, and what its target turns out to be."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation import targets
from lodemap_index.refactor import file_targets, text_edits
from lodemap_index.refactor.edit_targets import EditTarget, edit_target_of
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.rename import Renaming, renaming_of
from lodemap_index.refactor.splices import Splice

Action = Literal[
    "replace", "before", "after", "delete", "rename", "text", "imports", "create", "move"
]


class RequestedEdit(NamedTuple):
    target: str
    place: Action
    text: str | None
    """The body, the new name, the new text, or the path to move to."""
    drops_decorators: bool = False
    old: str = ""
    imports: Sequence[str] = ()
    is_blind: bool = False
    """Whether the old text is the file's as it is now, and not as the caller knows it."""

    @property
    def title(self) -> str:
        verb = {"text": "the text edit of", "imports": "the imports of"}.get(self.place, self.place)
        return f"{verb} {quoted(self.target)}"


@dataclass(eq=False)
class Step:
    edit: RequestedEdit
    path: str = ""
    """The file or folder that it acts on, as it is named before the call."""
    anchor: EditTarget | None = None
    """The symbol that is replaced or deleted, or that new code goes beside."""
    renaming: Renaming | None = None
    splice: Splice | None = None
    """A text edit's."""
    moving: EditTarget | None = None
    destination: str = ""
    moves: dict[str, str] = field(default_factory=dict)
    """Each file that gets another path."""
    span: tuple[int, int] = (0, 0)
    """Of the new code, before any imports are added or anything moves."""
    changes: bool = True
    remarks: list[str] = field(default_factory=list)
    doubts: list[PossibleUse] = field(default_factory=list)
    """A move's, in the files as they end up."""
    mended: list[str] = field(default_factory=list)
    """The other files that a move changes."""

    @property
    def deletes_file(self) -> bool:
        return self.edit.place == "delete" and self.anchor is None


def steps_of(overlay: Overlay, edits: Sequence[RequestedEdit]) -> list[Step]:
    query = overlay.query
    edits = _with_rewrites(query, edits)
    created = {e.target: file_targets.vacant(query, e.target) for e in edits if e.place == "create"}
    steps = [_step_of(overlay, edit, created) for edit in edits]
    _check_paths_are_claimed_once(steps)
    return steps


def _with_rewrites(query: Query, edits: Sequence[RequestedEdit]) -> list[RequestedEdit]:
    """To delete a file and create it in one call is to replace all its text."""
    found = list(edits)
    for deletion in [edit for edit in edits if edit.place == "delete"]:
        made = [e for e in found if e.place == "create" and e.target == deletion.target]
        if made and (path := file_targets.whole(query, deletion.target)) in query.snapshot.entries:
            old = query.source(path).data.decode()
            found[found.index(made[0])] = made[0]._replace(place="text", old=old, is_blind=True)
            found.remove(deletion)
    return found


def _step_of(overlay: Overlay, edit: RequestedEdit, created: dict[str, str]) -> Step:
    query, target, text = overlay.query, edit.target, edit.text or ""
    match edit.place:
        case "create":
            return Step(edit, created[target])
        case "rename":
            renaming = renaming_of(overlay, target, text)
            return Step(edit, renaming=renaming, moves=file_targets.renamed_with(query, renaming))
        case "text":
            path, splice = text_edits.splice_of(query, target, edit.old, text)
            return Step(edit, path, splice=splice, changes=splice != (splice.end, splice.end, b""))
        case "imports":
            return Step(edit, created.get(target) or _file_of(query, target))
        case "delete" if path := file_targets.whole(query, target):
            file_targets.check_is_file(query, target, path)
            return Step(edit, path)
        case "move" if path := file_targets.whole(query, target):
            destination, moves, remarks = file_targets.moves_of(query, path, text)
            return Step(edit, path, destination=destination, moves=moves, remarks=remarks)
        case "move":
            moving = edit_target_of(query, target)
            destination = file_targets.symbol_destination(query, moving.path, text)
            return Step(edit, moving.path, moving=moving, destination=destination)
    anchor = edit_target_of(query, target)
    return Step(edit, anchor.path, anchor)


def _file_of(query: Query, target: str) -> str:
    """A symbol stands for its file, so that one item can bring a body and its imports."""
    found = targets.parse(query, target)
    path = edit_target_of(query, target).path if isinstance(found, targets.Named) else found.path
    file_targets.check_is_file(query, target, path)
    return path


def _check_paths_are_claimed_once(steps: Sequence[Step]) -> None:
    """A file is made, deleted or moved by one edit at most, and what is deleted is not edited."""
    claims: dict[str, Step] = {}
    for step in steps:
        is_whole = step.deletes_file or step.edit.place == "create"
        for path in [step.path] if is_whole else [*step.moves, *step.moves.values()]:
            if claims.setdefault(path, step) is not step:
                raise overlap(claims[path], step)
    arrivals = {new: step for step in steps for new in step.moves.values()}
    for step in steps:
        for path in step.path, step.destination:
            if (other := claims.get(path)) and other is not step and other.deletes_file:
                raise overlap(other, step)
        if step.moving and step.destination in arrivals:
            raise overlap(arrivals[step.destination], step)
    for path, step in claims.items():
        while path := path.rpartition("/")[0]:
            if path in claims:
                raise overlap(claims[path], step)


def overlap(one: Step, other: Step) -> Refusal:
    return Refusal(
        f"the edits overlap: {one.edit.title} and {other.edit.title};"
        " make one edit of them, or send them in turn"
    )
