"""Handle what only editors ask: implementations, types, highlights and symbols."""

from lodemap_index.api import navigation, paths, targets
from lodemap_index.api.navigation import find_uses, implementations
from lodemap_index.api.types import Location, Role, Symbol
from lodemap_index.api.workspace import Query
from lodemap_server.api.editor import (
    At,
    Highlights,
    Locations,
    Nested,
    Symbols,
    Types,
    TypesRequest,
)
from lodemap_server.handlers.call import Call


def implementation(call: Call, request: At) -> Locations:
    query = call.query
    subject = targets.subject_of(query, request.target, in_libraries=True)
    things = subject.things or subject.installed
    found = [
        each for thing in things for decl in thing for each in implementations(query.resolver, decl)
    ]
    return Locations(locations=[*navigation.of_declarations(query, found)])


def types(call: Call, request: TypesRequest) -> Types:
    query, r = call.query, call.query.resolver
    found = navigation.types_of(
        r, targets.subject_of(query, request.target, in_libraries=True).values(r)
    )
    if request.relation != "type":
        related = navigation.supertypes if request.relation == "supertypes" else navigation.subtypes
        found = [each for decl in found for each in related(r, decl)]
    return Types(types=navigation.of_declarations(query, found))


def highlight(call: Call, request: At) -> Highlights:
    query = call.query
    path, answer = file_of(query, request.target), Highlights(reads=[], writes=[])
    subject = targets.subject_of(query, request.target, in_libraries=True)
    for thing in [[subject.imported]] if subject.imported else subject.things + subject.installed:
        found = find_uses(query.resolver, thing, only=path)
        declared = {use[:3] for use in found.declarations} - {use[:3] for use in found.certain}
        for place, role in (
            dict.fromkeys(declared, Role.WRITE) | {u[:3]: u.role for u in found.certain}
        ).items():
            (answer.writes if role == Role.WRITE else answer.reads).append(
                Location(*navigation.located(query, *place))
            )
    return answer


def symbols(call: Call, request: At) -> Symbols:
    query = call.query
    path = paths.required(query, request.target, in_libraries=True)
    return Symbols(symbols=[_nested(query, path, *each) for each in query.outline(path).tree()])


def _nested(query: Query, path: str, symbol: Symbol, depth: int) -> Nested:
    start, end = (
        query.source(path).position(at, query.columns) for at in (symbol.start, symbol.end)
    )
    location = Location(*navigation.located(query, path, symbol.at, symbol.name_end))
    signature = navigation.signature(query, path, symbol)
    return Nested(depth, symbol.title, symbol.kind, signature, location, start, end)


def file_of(query: Query, target: str) -> str:
    place = targets.parse(query, target, in_libraries=True)
    return paths.required(query, target) if isinstance(place, targets.Named) else place.path
