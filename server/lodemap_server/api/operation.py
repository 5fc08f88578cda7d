"""`Operation` and `Tool`, which define a request, its answer and that answer's text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec import Struct

from lodemap_base.wording import counted
from lodemap_index.api import roots
from lodemap_index.api.types import printable
from lodemap_server.api.shown_notes import ShownNote, rendered
from lodemap_server.api.style import Style


class Request(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The first field is the command line's positional argument."""


class Answer(Struct, kw_only=True, omit_defaults=True):
    not_searched: int = 0
    """The files that the answer had to do without."""
    unsaved: list[str] = []
    """The files in question that an editor holds other text for."""
    warnings: list[str] = []
    notes: list[ShownNote] = []
    more_notes: int = 0
    worktree: str = ""
    """The root that was acted on, where its repository has other worktrees."""


Q = TypeVar("Q", bound=Request)
A = TypeVar("A", bound=Answer)

NO_TIMEOUT = float("inf")


@dataclass(frozen=True, eq=False)
class Operation(Generic[Q, A]):
    """What a client can ask for."""

    name: str
    request: type[Q]
    answer: type[A]
    timeout: float = 20.0
    """Seconds until an answer is given as it stands; hosts give up on a tool after 60."""
    runs_in_client: bool = False
    """Whether `client/halves.py` has a function for it, which asks the daemon for what it needs.
    The daemon writes no source and runs no project code.
    """
    largest_request: int = 8_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Tool(Operation[Q, A]):
    """An operation that is a command and, if `catalog.py` lists it, an MCP tool."""

    summary: str
    render: Callable[[A, Style], list[str]]
    examples: tuple[str, ...]
    read_only: bool = True
    destructive: bool = False
    runs_code: bool = False
    core: bool = True
    shows: Callable[[A], Iterable[tuple[str, int, int]]] = lambda answer: ()
    """The paths and lines of the code that an answer is about, for the journal."""
    brings_notes: bool = True
    """Whether the notes on that code are added to the answer."""
    has_failed: Callable[[A], bool] = lambda answer: False
    """Whether its command exits with status 1."""
    places_notes: bool = False
    """Whether `render` shows the answer's notes."""
    names_worktree: bool = False
    """Whether an answer about the wrong worktree could pass for the right one, and do harm."""

    def name_worktree(self, answer: A, root: str) -> None:
        if self.names_worktree and roots.has_other_worktrees(root):
            answer.worktree = root

    def text(self, answer: A, style: Style) -> str:
        notes = [f"warning: {warning}" for warning in answer.warnings]
        if answer.not_searched:
            files = counted(answer.not_searched, "file")
            notes.append(f"partial: {files} not searched yet; ask again, or narrow the question")
        if answer.unsaved:
            notes.append(f"unsaved changes in an editor, not shown: {style.some(answer.unsaved)}")
        if answer.worktree:
            notes.append(f"in the worktree {printable(answer.worktree)}; `root` chooses another")
        lines = self.render(answer, style)
        if not self.places_notes:
            for first, *rest in (rendered(note, style) for note in answer.notes):
                lines = [*lines, f"note {first}", *rest]
            if answer.more_notes:
                more = counted(answer.more_notes, "more note" if answer.notes else "note")
                notes.insert(0, f"{more} on this code; `recall` with `path` lists them")
        return "\n".join([*lines, *map(style.notice, notes)])
