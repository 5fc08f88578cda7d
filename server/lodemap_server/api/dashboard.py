"""The dashboard's read-only operations: notes, retrievals, tasks, writes, runs and the code map."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lodemap_index.api.types import Architecture, Link
from lodemap_memory.model import Kind, Scope
from lodemap_memory.verdicts import Overall, Rating
from lodemap_server.api.check import Checked
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Operation, Request

Offset = Annotated[int, Meta(ge=0)]
Limit = Annotated[int, Meta(ge=1, le=200)]
Standing = Literal["live", "stale", "retired"]
"""`stale` by the code or by feedback; `retired` for all else that is out of use."""


class NotesRequest(Request):
    query: Annotated[str, Meta(max_length=8000)] = ""
    kind: Kind | None = None
    scope: Scope | None = None
    tag: str = ""
    path: str = ""
    """A file or, with a `/` at its end, a folder."""
    show: Literal["current", "pinned", "all", Standing] = "current"
    order: Literal["newest", "oldest", "salience"] = "newest"
    """A query's order comes first."""
    offset: Offset = 0
    limit: Limit = 50


class Notes(Answer, kw_only=True):
    total: int
    offset: int
    stored: int
    counts: dict[str, int]
    """What each choice of `show` would give."""
    kinds: dict[str, int]
    tags: list[str]


class NoteNode(Struct, omit_defaults=True):
    id: str
    kind: str
    standing: Standing
    salience: float
    text: str
    paths: list[str] = []


class NoteGraph(Answer, kw_only=True):
    dots: list[NoteNode]
    links: list[tuple[int, int, str]]
    """Two of the dots, and why they go together."""
    total: int


class RetrievalsRequest(Request):
    task: str = ""
    offset: Offset = 0
    limit: Limit = 20


class ShownTask(Struct, omit_defaults=True):
    id: str
    goal: str
    state: str
    """`open`, `idle`, or its outcome."""
    opened: str
    touched: str
    episode: str
    saved: int
    retrievals: int


class ShownRetrieval(Struct):
    id: str
    at: str
    tool: str
    query: str
    task: str
    notes: list[str]
    verdicts: list[Rating]
    overall: list[Overall]


class Retrievals(Answer, kw_only=True):
    """`notes` are those that were given and are still there."""

    retrievals: list[ShownRetrieval]
    tasks: list[ShownTask]
    total: int
    offset: int


class Tasks(Answer, kw_only=True):
    tasks: list[ShownTask]
    total: int


class ShownWrite(Struct):
    snapshot: int
    at: str
    kind: str
    about: str
    state: str
    paths: list[str]
    files: int


class Writes(Answer, kw_only=True):
    writes: list[ShownWrite]


class Runs(Answer, kw_only=True):
    runs: list[tuple[str, Checked]]
    """Each with the time at which it started."""


class Backup(Struct):
    name: str
    at: str
    bytes: int


class Stored(Answer, kw_only=True):
    """The whole store, which every project shares."""

    path: str
    bytes: int
    folder: str
    backups: list[Backup]


class Root(Answer, kw_only=True):
    root: str


class CodeMap(Answer, kw_only=True):
    """Every level of the map at once, so that they agree while the code changes."""

    picture: Architecture
    between: list[Link]


CODE_MAP = Operation("inspect.atlas", Request, CodeMap, NO_TIMEOUT)
NOTES = Operation("inspect.notes", NotesRequest, Notes)
NOTE_GRAPH = Operation("inspect.web", Request, NoteGraph)
STORE = Operation("inspect.store", Request, Stored)
RETRIEVALS = Operation("inspect.retrievals", RetrievalsRequest, Retrievals)
TASKS = Operation("inspect.tasks", Request, Tasks)
WRITES = Operation("inspect.writes", Request, Writes)
RUNS = Operation("inspect.runs", Request, Runs)
ROOT = Operation("inspect.root", Request, Root)
OPERATIONS = (CODE_MAP, NOTES, NOTE_GRAPH, STORE, RETRIEVALS, TASKS, WRITES, RUNS, ROOT)
