"""The operations that only editors have a use for."""

from typing import Literal

from msgspec import Struct

from lodemap_index.api.types import Declaration, Location, Package
from lodemap_server.api.operation import Answer, Operation, Request


class At(Request):
    target: str


Relation = Literal["type", "supertypes", "subtypes"]


class TypesRequest(Request):
    target: str
    relation: Relation = "type"


class Types(Answer):
    types: list[Declaration]


class Hover(Answer):
    declarations: list[Declaration]
    span: Location | None = None
    dialect: str = ""
    doc: str = ""
    possible_uses: int = 0
    possible_reasons: dict[str, int] = {}
    guesses: list[Declaration] = []
    guesses_total: int = 0
    library: Package | None = None
    missing: str = ""
    typed: str = ""
    """A variable with its type at this place, such as `items: list[Item]`."""
    signatures: list[str] = []
    """In full, where those of the declarations are cut. The overload that is called is first."""
    container: str = ""
    """The type of a member, or the function of a parameter."""
    doc_dialect: str = ""
    doc_from: str = ""
    """The overridden member whose doc this is."""
    parameter: str = ""
    """Set where `doc` is a function's or a class's, and only what it says of this name counts."""


class Locations(Answer):
    locations: list[Location]


class Highlights(Answer):
    reads: list[Location]
    writes: list[Location]


class Nested(Struct):
    """A symbol, with its whole extent as a line and a column for each end."""

    depth: int
    name: str
    kind: str
    signature: str
    location: Location
    start: tuple[int, int]
    end: tuple[int, int]


class Symbols(Answer):
    symbols: list[Nested]


# A hover that takes longer than a moment is no use, so its count may be a lower bound.
HOVER = Operation("editor.hover", At, Hover, timeout=1.0)
IMPLEMENTATION = Operation("editor.implementation", At, Locations)
TYPES = Operation("editor.types", TypesRequest, Types)
HIGHLIGHT = Operation("editor.highlight", At, Highlights)
SYMBOLS = Operation("editor.symbols", At, Symbols)
