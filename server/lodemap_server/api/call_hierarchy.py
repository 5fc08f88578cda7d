"""The call hierarchy that editors show."""

from typing import Literal

from msgspec import Struct

from lodemap_index.api.types import Declaration, Location
from lodemap_server.api.operation import Answer, Operation, Request

Direction = Literal["self", "callers", "callees"]


class CallsRequest(Request):
    target: str
    direction: Direction


class Neighbour(Struct):
    item: Declaration
    sites: list[Location]


class Calls(Answer):
    neighbours: list[Neighbour]


CALLS = Operation("editor.calls", CallsRequest, Calls)
