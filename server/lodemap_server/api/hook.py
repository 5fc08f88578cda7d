"""`hook`: the whole text for one of a host's events, so that the hook's own process stays small."""

from msgspec import Struct

from lodemap_server.api.operation import Answer, Operation, Request


class HostEdit(Struct):
    path: str
    old: str
    new: str


class HookRequest(Request):
    start: bool = False
    prompt: str = ""
    reads: list[str] = []
    read_lines: int = 0
    """How many lines are read from the top; 0 for all."""
    edits: list[HostEdit] = []


class HookReply(Answer):
    text: str = ""


HOOK = Operation("hook", HookRequest, HookReply, timeout=1.2)
