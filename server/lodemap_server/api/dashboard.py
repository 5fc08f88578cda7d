"""The dashboard's read-only operations: notes, retrievals, tasks, writes, runs and the code map."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lodemap_index.api.types import Architecture, Link
from lodemap_memory.model import Kind, Scope
from lodemap_memory.retrievals import Given
from lodemap_memory.verdicts import Overall, Rating
from lodemap_server.api.check import Checked
from lodemap_server.api.operation import NO_TIMEOUT, Answer, Operation, Request
from lodemap_verify.records import Failure

Offset = Annotated[int, Meta(ge=0)]
Limit = Annotated[int, Meta(ge=1, le=200)]
Standing = Literal["live", "stale", "retired"]
"""`stale` by the code or by feedback; `retired` for all else that is out of use."""
NO_CODE = "/"


class NotesRequest(Request):
    query: Annotated[str, Meta(max_length=8000)] = ""
    kind: Kind | None = None
    scope: Scope | None = None
    tag: str = ""
    path: str = ""
    """A file or, with a `/` at its end, a folder. `NO_CODE` is for notes with no anchor."""
    symbol: str = ""
    """A full name within `path`."""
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
    left_out: dict[str, str]
    """The pinned ones that a default brief does not give, and why not."""


class NoteRequest(Request):
    id: str


class Said(Struct):
    at: str
    rating: Rating
    client: str
    """Empty if that was not recorded."""


class OneNote(Answer, kw_only=True):
    """It is the first of `notes`, and the others are those that it disagrees with."""

    history: list[Said]
    """The latest verdicts, oldest first."""
    history_total: int
    targets: list[str]
    """Its anchors, as `remove_anchors` names them."""
    left_out: dict[str, str]


class NoteNode(Struct, omit_defaults=True):
    id: str
    kind: str
    standing: Standing
    salience: float
    text: str
    paths: list[str] = []
    symbols: list[tuple[str, str]] = []
    """The paths and names of those that it is anchored to."""


class NoteGraph(Answer, kw_only=True):
    dots: list[NoteNode]
    links: list[tuple[int, int, str]]
    """Two of the dots, and why they go together."""
    total: int
    stale: int
    """Of all the notes, drawn or not."""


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
    clients: list[str]
    """Who gave each verdict; empty if that was not recorded."""
    given: list[Given]
    """Those of `notes` of which it is known how they were given."""
    reworded: list[str]
    """Those of `given` whose words have changed since."""


class Retrievals(Answer, kw_only=True):
    """`notes` are those that were given or rated and are still there, as they are now."""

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


class RunRequest(Request):
    run: Annotated[int, Meta(ge=1, le=2**53)]


class OneRun(Answer, kw_only=True):
    at: str
    run: Checked
    not_loaded: list[Failure]
    is_latest: bool
    """Whether it is the last test run, and has ended. Only then are there `failures`."""
    failures: list[Failure]
    """Of the tests that failed when they last ran, in this run or an earlier one."""
    failures_total: int


class SymbolRequest(Request):
    """By its full name. `line` or `nth` chooses among namesakes, and `line` can do without one."""

    path: str
    name: str = ""
    nth: Annotated[int, Meta(ge=1)] = 1
    line: Offset = 0


class AddressedSymbol(Struct):
    name: str
    nth: int
    kind: str
    line: int
    end_line: int
    target: str


class SymbolAnswer(Answer):
    symbol: AddressedSymbol | None = None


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
NOTE = Operation("inspect.note", NoteRequest, OneNote)
NOTE_GRAPH = Operation("inspect.web", Request, NoteGraph)
STORE = Operation("inspect.store", Request, Stored)
RETRIEVALS = Operation("inspect.retrievals", RetrievalsRequest, Retrievals)
TASKS = Operation("inspect.tasks", Request, Tasks)
WRITES = Operation("inspect.writes", Request, Writes)
RUNS = Operation("inspect.runs", Request, Runs)
RUN = Operation("inspect.run", RunRequest, OneRun)
SYMBOL = Operation("inspect.symbol", SymbolRequest, SymbolAnswer)
ROOT = Operation("inspect.root", Request, Root)
OPERATIONS = (
    *(CODE_MAP, SYMBOL, NOTES, NOTE, NOTE_GRAPH, STORE),
    *(RETRIEVALS, TASKS, WRITES, RUNS, RUN, ROOT),
)
