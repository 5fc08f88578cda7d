"""Handle what only editors ask: hovers, implementations, types, highlights and symbols."""

import re

from lodemap_base.errors import Refusal
from lodemap_index.api import libraries, navigation, paths, targets
from lodemap_index.api.navigation import Decl, find_uses, implementations, namesakes
from lodemap_index.api.types import Location, Role, Symbol, shortened
from lodemap_index.api.workspace import Query
from lodemap_server.api.editor import (
    At,
    Highlights,
    Hover,
    Locations,
    Nested,
    Symbols,
    Types,
    TypesRequest,
)
from lodemap_server.api.reasons import count_reasons
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.notes.automatic import on_symbols

_MOST_SHOWN = 5
_LONGEST_DOC = 8000
_LONGEST_SIGNATURE = 700
_ONLY_INHERITS = re.compile(r"(?i)\s*(\{?@inheritdoc\}?|<inheritdoc\s*/>)?\s*")


def hover(call: Call, request: At) -> Hover:
    query = call.query
    path = _file_of(query, request.target)
    answer = Hover(declarations=[], dialect=query.snapshot.entry(path).dialect)
    try:
        subject = targets.subject_of(query, request.target, in_libraries=True)
    except Refusal:
        place = targets.parse(query, request.target, in_libraries=True)
        if not isinstance(place, targets.Point):
            raise
        if (receiver := navigation.typed_receiver(query, path, place.offset)) is None:
            raise
        answer.typed = receiver[0]
        answer.span = Location(*navigation.located(query, path, *receiver[1:]))
        return answer
    answer.span = (
        Location(*navigation.located(query, path, *subject.span)) if subject.span else None
    )
    if not subject.things and not subject.installed:
        guesses = targets.guesses(query, subject)
        answer.guesses = navigation.of_declarations(query, guesses[:_MOST_SHOWN])
        answer.guesses_total = len(guesses)
        answer.missing = libraries.missing_package(query, *subject.site) if subject.site else ""
        return answer
    decls = (subject.installed or subject.things)[0]
    answer.declarations = navigation.of_declarations(query, decls)[:_MOST_SHOWN]
    answer.typed = navigation.typed_name(query, *subject.site) if subject.site else ""
    answer.signatures = _signatures(query, subject, decls)
    answer.container = _name_of(query, decls[0].owner) if _is_contained(decls[0]) else ""
    _add_doc(query, answer, decls)
    if subject.installed:
        answer.library = libraries.library_of(query, decls[0].unit.path, decls[0].unit.language)
        return answer
    spans = [(each.path, each.line, each.line) for each in answer.declarations]
    answer.notes, answer.more_notes = on_symbols(call, spans)
    possible = navigation.possible_uses(query, decls)
    answer.possible_uses = len(possible)
    answer.possible_reasons = count_reasons(use.why for use in possible)
    return answer


def _signatures(query: Query, subject: targets.Subject, decls: list[Decl]) -> list[str]:
    """Of a function."""
    called = navigation.called_overload(query.resolver, *subject.site) if subject.site else None
    found = [
        navigation.signature(query, decl.unit.path, symbol, _LONGEST_SIGNATURE)
        for decl in sorted(decls, key=lambda decl: decl != called)
        if decl.binding.kind in ("function", "method")
        and (symbol := navigation.symbol_of(query, decl))
    ]
    return list(dict.fromkeys(filter(None, found)))


def _is_contained(decl: Decl) -> bool:
    return decl.is_member or decl.binding.kind == "parameter"


def _name_of(query: Query, decl: Decl | None) -> str:
    symbol = decl and navigation.symbol_of(query, decl)
    return query.outline(decl.unit.path).qualified(symbol) if decl and symbol else ""


def _add_doc(query: Query, answer: Hover, decls: list[Decl]) -> None:
    """Its own, else an overridden member's, else what the docs around it say of it."""
    first = decls[0]
    source, answer.doc = first, _doc(query, decls)
    for other in () if answer.doc else navigation.overridden(query.resolver, first):
        if doc := _doc(query, [other]):
            source, answer.doc, answer.doc_from = other, doc, _name_of(query, other)
            break
    owner = first.owner
    if not answer.doc and owner and first.binding.kind in ("parameter", "field"):
        answer.parameter, answer.doc = first.binding.name, _doc(query, [owner])
        # A class's doc often speaks for its constructor.
        if owner.binding.name in owner.unit.language.constructors and owner.owner:
            answer.doc = answer.doc or _doc(query, [owner.owner])
    entry = query.snapshot.find(source.unit.path)
    answer.doc_dialect = entry.dialect if entry else answer.dialect


def _doc(query: Query, decls: list[Decl]) -> str:
    def first_of(candidates: list[Decl]) -> str:
        docs = (
            navigation.marked_up_documentation(query, other)
            for decl in candidates
            for other in (decl, *namesakes(decl))
        )
        return next((doc for doc in docs if not _ONLY_INHERITS.fullmatch(doc)), "")

    doc = first_of(decls)
    if not doc and decls[0].is_installed:
        doc = first_of(libraries.implemented(query, decls))
    return shortened(doc, _LONGEST_DOC)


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
    path, answer = _file_of(query, request.target), Highlights(reads=[], writes=[])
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


def _file_of(query: Query, target: str) -> str:
    place = targets.parse(query, target, in_libraries=True)
    return paths.required(query, target) if isinstance(place, targets.Named) else place.path
