"""Handle a hover: what a name is, with its docs and its notes."""

from lodemap_base.errors import Refusal
from lodemap_index.api import libraries, navigation, targets
from lodemap_index.api.navigation import Decl
from lodemap_index.api.types import Location
from lodemap_index.api.workspace import Query
from lodemap_server.api.editor import At, Hover
from lodemap_server.api.reasons import count_reasons
from lodemap_server.handlers.call import Call
from lodemap_server.handlers.navigation.editor import file_of
from lodemap_server.handlers.notes.automatic import on_symbols

_MOST_SHOWN = 5
_LONGEST_SIGNATURE = 700


def hover(call: Call, request: At) -> Hover:
    query = call.query
    path = file_of(query, request.target)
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
    answer.doc, answer.doc_dialect, answer.parameter, inherited = navigation.doc_of(query, decls)
    answer.doc_from = _name_of(query, inherited)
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
