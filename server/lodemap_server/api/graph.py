"""`graph`: what calls, implements, imports or leads to what."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lodemap_base.wording import counted
from lodemap_index.api.types import Declaration
from lodemap_server.api import mermaid
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style

FILE_RELATIONS = ("imports", "dependents")
INWARD_RELATIONS = ("callers", "dependents", "implementations")
_DEEPEST = 8


class GraphRequest(Request):
    target: Annotated[str, Meta(description="A symbol, file or folder, or words that describe one")]
    relation: Annotated[
        Literal["both", "callers", "callees", "implementations", "imports", "dependents", "path"],
        Meta(description="both: either direction"),
    ] = "both"
    to: Annotated[str, Meta(description="Gives the call path from target to this")] = ""
    depth: Annotated[int, Meta(ge=1, le=_DEEPEST, description="Levels to follow")] = 1
    mermaid: Annotated[bool, Meta(description="Answer as a diagram")] = False
    limit: Annotated[int, Meta(ge=1, description="Most rows each way")] = 30


class Row(Struct, omit_defaults=True):
    """A symbol or a file. It is related to the nearest row above it that is one level higher."""

    path: str
    name: str = ""
    line: int = 0
    lines: list[int] = []
    """For a caller or a dependent, where it makes the use."""
    depth: int = 1
    repeated: bool = False
    how: str = ""
    possible: int = 0


class RelationTree(Struct, omit_defaults=True):
    relation: str
    rows: list[Row]
    total: int
    """The rows of the first level, and of those below rows that are shown."""
    possible: int = 0
    external: list[str] = []
    note: str = ""
    library_calls: int = 0
    """The root's calls into libraries and the language, which are no rows."""
    registered: str = ""


class Graph(Answer):
    trees: list[RelationTree]
    root: Row | None = None
    guessed: list[str] = []
    """What words were taken to mean."""
    links: list[tuple[str, str, int]] = []
    """For a folder: which of its entries needs which, in how many files."""
    links_total: int = 0
    mermaid: str = ""
    candidates: list[Declaration] = []
    candidates_total: int = 0


def render(answer: Graph, style: Style) -> list[str]:
    if answer.candidates:
        return style.candidates(answer.candidates, answer.candidates_total)
    notes = list(answer.guessed)
    if len(answer.links) < answer.links_total:
        notes.append(f"cut short: {len(answer.links)} of {answer.links_total} links; raise limit")
    if answer.mermaid:
        notes += [note for each in answer.trees for note in (each.note, *_caveats(each)) if note]
        return [answer.mermaid, *map(mermaid.comment, notes)]
    if answer.root is None:
        links = [
            f"{style.path(a)} -> {style.path(b)} ({counted(n, 'file')})" for a, b, n in answer.links
        ]
        return [*(links or ["no part of this folder needs another"]), *map(style.notice, notes)]
    trees = [line for each in answer.trees for line in rendered_tree(each, style)]
    return [*map(style.notice, notes), _row(answer.root, "", style), *trees]


def rendered_tree(found: RelationTree, style: Style) -> list[str]:
    none = " none found"
    if found.registered or (found.possible and found.relation in INWARD_RELATIONS):
        none = " none certain"
    elif found.library_calls:
        none = " none in the workspace"
    lines = [found.note or f"{found.relation}:{'' if found.rows else none}"]
    for row in found.rows:
        lines.append(
            " " * (1 if found.relation == "path" else row.depth) + _row(row, found.relation, style)
        )
    if found.external:
        lines.append(f" external: {style.code(', '.join(found.external))}")
    return lines + [f" {style.notice(note)}" for note in _caveats(found)]


def _caveats(found: RelationTree) -> list[str]:
    notes = [_doubt(found.possible, found.relation)] if found.possible else []
    if found.library_calls:
        notes.append(f"{counted(found.library_calls, 'library call')} left out")
    if found.registered:
        notes.append(found.registered)
    if len(found.rows) < found.total:
        notes.append(f"cut short: {len(found.rows)} of {found.total}; raise limit")
    return notes


def _doubt(count: int, relation: str) -> str:
    return (
        f"{count} possible"
        if relation in INWARD_RELATIONS
        else f"{counted(count, 'call')} not resolved"
    )


def _row(row: Row, relation: str, style: Style) -> str:
    lines = ",".join(map(style.lines, row.lines or ([row.line] if row.line else [])))
    place = f"{style.path(row.path)}:{lines}" if lines else style.path(row.path)
    marks = [
        row.how,
        row.repeated and "shown already",
        row.possible and _doubt(row.possible, relation),
    ]
    remarks = [f"({mark})" for mark in marks if mark]
    return " ".join(filter(None, [place, style.code(row.name), *remarks]))


GRAPH = Tool(
    "graph",
    GraphRequest,
    Graph,
    summary="Callers, callees, implementations, a file's imports and dependents, or a call path.",
    render=render,
    examples=("authenticate --depth 2", "login --to check_password", "django/db --mermaid"),
    core=False,
)
