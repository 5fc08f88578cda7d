"""Handle `definition`."""

from lodemap_index.api import libraries, navigation, targets
from lodemap_server.api.definition import DefinitionRequest, Definitions
from lodemap_server.api.paging import Page
from lodemap_server.handlers.call import Call


def definition(call: Call, request: DefinitionRequest) -> Definitions:
    query, page = call.query, Page(request.cursor, request.limit)
    subject = targets.subject_of(query, request.target, in_libraries=True)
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
    guesses = [] if certain and not theirs else targets.guesses(query, subject)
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
