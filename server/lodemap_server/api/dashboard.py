"""What has been remembered, given and done, for a person to look through. None of it is a use."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct, structs

from lodemap_index.architecture.model import Link, Picture
from lodemap_index.architecture.overview import between_communities
from lodemap_memory.model import Kind, Scope
from lodemap_memory.verdicts import Item, Overall
from lodemap_server.api.check import Checked
from lodemap_server.api.lens import UNHURRIED, picture
from lodemap_server.api.operation import Answer, Operation, Request, lazily

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

_MEMORY = "lodemap_server.handlers.notes.browse"
_ACTIVITY = "lodemap_server.handlers.status.activity"
_MOST_SYMBOLS = 10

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


class Dot(Struct, omit_defaults=True):
    id: str
    kind: str
    standing: Standing
    salience: float
    text: str
    paths: list[str] = []


class Web(Answer, kw_only=True):
    dots: list[Dot]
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


class Given(Struct):
    id: str
    at: str
    tool: str
    query: str
    task: str
    notes: list[str]
    verdicts: list[Item]
    overall: list[Overall]


class Retrievals(Answer, kw_only=True):
    """`notes` are those that were given and are still there."""

    retrievals: list[Given]
    tasks: list[ShownTask]
    total: int
    offset: int


class Tasks(Answer, kw_only=True):
    tasks: list[ShownTask]
    total: int


class Write(Struct):
    snapshot: int
    at: str
    kind: str
    about: str
    state: str
    paths: list[str]
    files: int


class Writes(Answer, kw_only=True):
    writes: list[Write]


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


class Atlas(Answer, kw_only=True):
    """Every level of the map at once, so that they agree while the code changes."""

    picture: Picture
    between: list[Link]


def _atlas(call: "Call", request: Request) -> Atlas:
    seen, _ = picture(call)
    trimmed = structs.replace(seen, symbols=seen.symbols[:_MOST_SYMBOLS])
    return Atlas(picture=trimmed, between=between_communities(seen))


ATLAS = Operation("inspect.atlas", Request, Atlas, _atlas, UNHURRIED)
NOTES = Operation("inspect.notes", NotesRequest, Notes, lazily(_MEMORY, "notes"))
WEB = Operation("inspect.web", Request, Web, lazily(_MEMORY, "web"))
STORE = Operation("inspect.store", Request, Stored, lazily(_MEMORY, "store"))
RETRIEVALS = Operation(
    "inspect.retrievals", RetrievalsRequest, Retrievals, lazily(_ACTIVITY, "retrievals")
)
TASKS = Operation("inspect.tasks", Request, Tasks, lazily(_ACTIVITY, "tasks"))
WRITES = Operation("inspect.writes", Request, Writes, lazily(_ACTIVITY, "writes"))
RUNS = Operation("inspect.runs", Request, Runs, lazily(_ACTIVITY, "runs"))
ROOT = Operation("inspect.root", Request, Root, lambda call, _: Root(root=call.workspace.root))
OPERATIONS = (ATLAS, NOTES, WEB, STORE, RETRIEVALS, TASKS, WRITES, RUNS, ROOT)
