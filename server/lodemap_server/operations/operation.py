"""What an operation is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct

from lodemap_server.operations.style import Style

if TYPE_CHECKING:
    from lodemap_server.call import Call
    from lodemap_server.client import Errand


class Request(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The first field is the command line's positional argument."""


class Answer(Struct, kw_only=True, omit_defaults=True):
    not_searched: int = 0
    """The files that the answer had to do without."""
    unsaved: list[str] = []
    """The files in question that an editor holds other text for."""
    warnings: list[str] = []


Q = TypeVar("Q", bound=Request)
A = TypeVar("A", bound=Answer)

PATIENCE = 20.0
"""Seconds until an answer is given as it stands; hosts give up on a tool after 60."""


@dataclass(frozen=True, eq=False)
class Operation(Generic[Q, A]):
    name: str
    request: type[Q]
    answer: type[A]
    run: "Callable[[Call, Q], A]"
    patience: float = PATIENCE
    lead: "Callable[[Errand, Q], A] | None" = None
    """Runs in the front end, in place of `run`: the daemon writes no source and runs no code."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Tool(Operation[Q, A]):
    """An operation that is an MCP tool and a command."""

    summary: str
    render: Callable[[A, Style], list[str]]
    examples: tuple[str, ...]
    read_only: bool = True
    destructive: bool = False
    core: bool = True
    shows: Callable[[A], Iterable[tuple[str, int, int]]] = lambda answer: ()
    """The paths and lines of the code that an answer is about."""

    def text(self, answer: A, style: Style) -> str:
        notes = [f"warning: {warning}" for warning in answer.warnings]
        if answer.not_searched:
            files = style.count(answer.not_searched, "file")
            notes.append(f"partial: {files} not searched yet; ask again, or narrow the question")
        if answer.unsaved:
            notes.append(f"unsaved changes in an editor, not shown: {style.some(answer.unsaved)}")
        return "\n".join([*self.render(answer, style), *map(style.notice, notes)])
