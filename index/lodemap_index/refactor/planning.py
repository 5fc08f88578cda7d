"""From a list of edits to the new state of each file, or to a refusal.

Files are made and deleted, and code is changed, first. Then imports are added, symbols move one
at a time, and last the files move all at once. So a move takes the other edits' work along.
"""

from collections import defaultdict
from collections.abc import Sequence

from lodemap_index.files.text.decoding import from_editor
from lodemap_index.refactor.drafting import draft_code
from lodemap_index.refactor.imports import add_imports
from lodemap_index.refactor.moves.files import move_files
from lodemap_index.refactor.moves.symbols import move_symbol
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.plan import Checkpoint, EditPlan
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.steps import Step
from lodemap_index.refactor.syntax_checks import check_syntax


def plan_of(overlay: Overlay, steps: list[Step], insists: bool = False) -> EditPlan:
    objections, revision = Objections(insists), Revision(overlay)
    for step in steps:
        if step.edit.place == "create":
            revision.create(step.path, from_editor(step.edit.text or ""))
        elif step.deletes_file and step.path in overlay.query.snapshot.entries:
            revision.delete(step.path)
    drafted = draft_code(revision, steps, objections)
    _add_imports(revision, [step for step in steps if step.edit.place == "imports"])
    plan = EditPlan(steps, revision, drafted, Checkpoint(revision), objections.overruled)
    doubts = {step: move_symbol(revision, step) for step in steps if step.moving}
    doubts |= move_files(revision, [step for step in steps if step.moves])
    for step, noted in doubts.items():
        step.doubts = revision.followed(noted)
    changed = revision.changed()
    touched = [path for path in revision.touched(drafted.mark) if path in changed]
    revision.query.outlines(touched)
    for path in touched:
        check_syntax(revision, path, False, objections)
    return plan


def _add_imports(revision: Revision, steps: Sequence[Step]) -> None:
    statements = defaultdict[str, list[str]](list)
    for step in steps:
        statements[step.path] += step.edit.imports
    texts = {path: revision.text(path) for path in statements}
    add_imports(revision, statements)
    for step in steps:
        step.changes = revision.text(step.path) != texts[step.path]
