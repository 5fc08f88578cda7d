"""`EditPlan`: what a list of edits would make of the workspace."""

from dataclasses import dataclass, field

from lodemap_index.db.query import Query
from lodemap_index.files.text.notebook import NotebookSource
from lodemap_index.model.declarations import Symbol
from lodemap_index.refactor.notebook_cells import saved_with
from lodemap_index.refactor.revision import RevisedFile, Revision
from lodemap_index.refactor.splices import Shift, Splice
from lodemap_index.refactor.steps import Step


class Checkpoint:
    """A revision as it stands before anything moves, so that each file has its old path."""

    def __init__(self, revision: Revision) -> None:
        self.after, self.mark = revision.query, revision.mark()
        self.deleted = frozenset(revision.deleted)
        self.shifts = {path: Shift(file.splices) for path, file in revision.files.items()}

    def shift(self, path: str) -> Shift:
        return self.shifts.get(path) or Shift(())

    def written(self, step: Step) -> list[Symbol]:
        """The outermost symbols of a step's new code."""
        outline, (start, end) = self.after.outline(step.path), step.span
        inside = [symbol for symbol in outline.symbols if start <= symbol.at < end]
        outermost = [
            s for s in inside if not any(o.at < s.start and s.end <= o.end for o in inside)
        ]
        return sorted(outermost, key=lambda symbol: symbol.at)


@dataclass
class EditPlan:
    steps: list[Step]
    revision: Revision
    drafted: Checkpoint
    """With the new code, to which the steps' spans refer."""
    imported: Checkpoint
    """With its imports too."""
    warnings: list[str] = field(default_factory=list)

    @property
    def before(self) -> Query:
        return self.revision.base.query

    @property
    def after(self) -> Query:
        """The workspace as it would be."""
        return self.revision.query

    @property
    def files(self) -> dict[str, RevisedFile]:
        """The text files that are made, changed or moved, by their new paths."""
        return dict(sorted(self.revision.changed().items()))

    @property
    def unindexed(self) -> dict[str, str]:
        """The other files that move, with their new paths, or that are deleted, with none."""
        found = {old: new for step in self.steps for old, new in step.moves.items()}
        found |= {step.path: "" for step in self.steps if step.deletes_file}
        return {old: new for old, new in found.items() if old not in self.before.snapshot.entries}

    def in_file(self, file: RevisedFile) -> tuple[bytes, bytes, list[Splice]]:
        """A whole file as it is and as it would be, and the splices between the two."""
        source = None if file.is_new else self.before.source(file.origin)
        if isinstance(source, NotebookSource):
            draft = saved_with(file.origin, source, file.text)
            return draft.original, draft.text, draft.splices()
        return file.original, file.text, file.splices
