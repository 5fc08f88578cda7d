"""`hook`: the whole text for one of a host's events, so that the hook's own process stays small."""

from msgspec import Struct

from lodemap_server.api.operation import Answer, Operation, Request


class HostEdit(Struct):
    path: str
    old: str
    new: str
    is_whole: bool = False
    """Whether the texts are the file's, of which the old one may not be known."""


class HostRead(Struct):
    path: str
    first: int
    last: int
    """0 for the file's end."""


class HostTestRun(Struct):
    command: str
    has_passed: bool
    folder: str


class HookRequest(Request):
    start: bool = False
    source: str = ""
    """Why it starts, in the host's word, such as `compact`."""
    conversation: str = ""
    subagent: str = ""
    prompt: str = ""
    seen: list[HostRead] = []
    reads: list[str] = []
    """The large files among them."""
    read_lines: int = 0
    """How many lines are read from the top; 0 for all."""
    edits: list[HostEdit] = []
    has_run: bool = False
    """Whether the event comes after the tool. One that comes before may yet be denied."""
    written: list[str] = []
    """Files that were changed in some other way, or deleted."""
    tested: HostTestRun | None = None
    our_tool: str = ""
    task: str = ""
    """The task that the agent's own `brief` or `finish` named."""


class HookReply(Answer):
    text: str = ""


HOOK = Operation("hook", HookRequest, HookReply, timeout=1.2)
