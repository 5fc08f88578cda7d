"""Handle `definition`, and an editor's form of it."""

from lodemap_index.api import libraries, navigation, targets
from lodemap_server.api.definition import DefinitionRequest, Definitions
from lodemap_server.api.editor import Locations
from lodemap_server.api.editor_definition import GoToRequest
from lodemap_server.api.paging import Page
from lodemap_server.handlers.call import Call

_MOST_IN_EDITOR = 100


def definition(call: Call, request: DefinitionRequest) -> Definitions:
    return _definitions(call, request.target, Page(request.cursor, request.limit), True)


def go_to(call: Call, request: GoToRequest) -> Locations:
    found = _definitions(call, request.target, Page("", _MOST_IN_EDITOR), request.possible)
    return Locations(locations=[*(found.definitions + found.possible or found.imports)])


def _definitions(call: Call, target: str, page: Page, with_guesses: bool) -> Definitions:
    """Guesses take a search of every file that has the name."""
    query = call.query
    subject = targets.subject_of(query, target, in_libraries=True)
    if subject.embedded:
        subject.things, subject.installed = [], [subject.embedded]
    theirs = [
        decl
        for thing in subject.installed
        for decl in libraries.destination(query, thing, subject.imported)
    ]
    decls = subject.constructors or [decl for thing in subject.things for decl in thing] or theirs
    certain = navigation.of_declarations(query, decls)
    certain += [navigation.of_file(query, path) for path in subject.files]
    routes = navigation.route_targets
    in_line = [number for number in subject.routes if not routes.route_at(query, number).handler]
    certain += [routes.declaration_of(query, number) for number in in_line]
    guesses = targets.guesses(query, subject) if with_guesses and (theirs or not certain) else []
    call.mention_broken_manifests(query.shown)
    is_ours = subject.things or subject.files or subject.routes or guesses
    is_external = not is_ours and (bool(theirs) or not subject.is_open)
    answer = Definitions(
        definitions=certain[page.start : page.stop],
        total=len(certain),
        ambiguous=len(subject.things or subject.installed) > 1,
        external=is_external,
        imports=navigation.of_declarations(query, [subject.imported] if subject.imported else []),
        possible=navigation.of_declarations(query, guesses[page.start : page.stop]),
        possible_total=len(guesses),
        cursor=page.close(max(len(certain), len(guesses)), call.warnings),
    )
    if theirs:
        answer.library = libraries.library_of(query, theirs[0].unit.path, theirs[0].unit.language)
    elif is_external and subject.site:
        answer.missing = libraries.missing_package(query, *subject.site)
        call.mention_skipped_libraries()
    return answer
