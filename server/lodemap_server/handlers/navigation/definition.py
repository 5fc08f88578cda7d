"""Handle `definition`."""

from lodemap_index.api import navigation, targets
from lodemap_server.api.definition import DefinitionRequest, Definitions
from lodemap_server.api.paging import Page
from lodemap_server.handlers.call import Call


def definition(call: Call, request: DefinitionRequest) -> Definitions:
    query, page = call.query, Page(request.cursor, request.limit)
    subject = targets.subject_of(query, request.target)
    decls = subject.constructors or [decl for thing in subject.things for decl in thing]
    certain = navigation.of_declarations(query, decls)
    guesses = [] if certain else targets.guesses(query, subject)
    call.mention_broken_manifests(query.shown)
    return Definitions(
        definitions=certain[page.start : page.stop],
        total=len(certain),
        ambiguous=len(subject.things) > 1,
        external=not subject.things and not guesses and not subject.is_open,
        imports=navigation.of_declarations(query, [subject.imported] if subject.imported else []),
        possible=navigation.of_declarations(query, guesses[page.start : page.stop]),
        possible_total=len(guesses),
        cursor=page.close(len(certain) + len(guesses), call.warnings),
    )
