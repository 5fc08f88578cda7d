"""The operations that only editors have a use for."""

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Symbol
from lodemap_index.model.facts import Role
from lodemap_index.navigation import hierarchy, paths, places, subjects, targets
from lodemap_index.navigation.places import Declaration, Location
from lodemap_index.navigation.references import uses_of
from lodemap_index.resolve.family import namesakes
from lodemap_index.resolve.implementations import implementations
from lodemap_index.resolve.uses import find_uses
from lodemap_server.api.operation import Answer, Operation, Request

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

_MOST_SHOWN = 5
_LONGEST_DOC = 4000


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
    guesses: list[Declaration] = []
    guesses_total: int = 0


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


def hover(call: "Call", request: At) -> Hover:
    from lodemap_server.handlers.notes.automatic import on_symbols

    query = call.query
    subject = subjects.subject_of(query, request.target)
    path = _file_of(query, request.target)
    answer = Hover(declarations=[], dialect=query.snapshot.entries[path].dialect)
    answer.span = Location(*places.located(query, path, *subject.span)) if subject.span else None
    if not subject.things:
        guesses = subjects.guesses(query, subject)
        answer.guesses = places.of_declarations(query, guesses[:_MOST_SHOWN])
        answer.guesses_total = len(guesses)
        return answer
    decls = subject.things[0]
    answer.declarations = places.of_declarations(query, decls)[:_MOST_SHOWN]
    docs = (
        places.documentation(query, other) for decl in decls for other in (decl, *namesakes(decl))
    )
    answer.doc = places.shortened(next(filter(None, docs), ""), _LONGEST_DOC)
    spans = [(each.path, each.line, each.line) for each in answer.declarations]
    answer.notes, answer.more_notes = on_symbols(call, spans)
    answer.possible_uses = len(uses_of(query, decls).possible)
    return answer


def implementation(call: "Call", request: At) -> Locations:
    query = call.query
    things = subjects.subject_of(query, request.target).things
    found = [
        each for thing in things for decl in thing for each in implementations(query.resolver, decl)
    ]
    return Locations(locations=[*places.of_declarations(query, found)])


def types(call: "Call", request: TypesRequest) -> Types:
    query, r = call.query, call.query.resolver
    found = hierarchy.types_of(r, subjects.subject_of(query, request.target).values(r))
    if request.relation != "type":
        related = hierarchy.supertypes if request.relation == "supertypes" else hierarchy.subtypes
        found = [each for decl in found for each in related(r, decl)]
    return Types(types=places.of_declarations(query, found))


def highlight(call: "Call", request: At) -> Highlights:
    query = call.query
    path, answer = _file_of(query, request.target), Highlights(reads=[], writes=[])
    subject = subjects.subject_of(query, request.target)
    for thing in [[subject.imported]] if subject.imported else subject.things:
        found = find_uses(query.resolver, thing, only=path)
        declared = {use[:3] for use in found.declarations} - {use[:3] for use in found.certain}
        for place, role in (
            dict.fromkeys(declared, Role.WRITE) | {u[:3]: u.role for u in found.certain}
        ).items():
            (answer.writes if role == Role.WRITE else answer.reads).append(
                Location(*places.located(query, *place))
            )
    return answer


def symbols(call: "Call", request: At) -> Symbols:
    query = call.query
    path = paths.required(query, request.target)
    return Symbols(symbols=[_nested(query, path, *each) for each in query.outline(path).tree()])


def _nested(query: Query, path: str, symbol: Symbol, depth: int) -> Nested:
    start, end = (
        query.source(path).position(at, query.columns) for at in (symbol.start, symbol.end)
    )
    location = Location(*places.located(query, path, symbol.at, symbol.name_end))
    signature = places.signature(query, path, symbol)
    return Nested(depth, symbol.title, symbol.kind, signature, location, start, end)


def _file_of(query: Query, target: str) -> str:
    place = targets.parse(query, target)
    return paths.required(query, target) if isinstance(place, targets.Named) else place.path


# A hover that takes longer than a moment is no use, so its count may be a lower bound.
HOVER = Operation("editor.hover", At, Hover, hover, patience=1.0)
IMPLEMENTATION = Operation("editor.implementation", At, Locations, implementation)
TYPES = Operation("editor.types", TypesRequest, Types, types)
HIGHLIGHT = Operation("editor.highlight", At, Highlights, highlight)
SYMBOLS = Operation("editor.symbols", At, Symbols, symbols)
