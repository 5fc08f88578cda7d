"""`definition`: where something is declared."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from lodemap_index.navigation import places, subjects
from lodemap_index.navigation.places import Declaration
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, Page, continuation
from lodemap_server.api.style import Style

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

Target = Annotated[str, Meta(description="Name, path#Name or path:line[:column]")]


class DefinitionRequest(Request):
    target: Target
    limit: Limit = 20
    cursor: Cursor = ""


class Definitions(Answer):
    definitions: list[Declaration]
    total: int
    ambiguous: bool = False
    external: bool = False
    imports: list[Declaration] = []
    """Where a name that the workspace does not declare comes in."""
    possible: list[Declaration] = []
    possible_total: int = 0
    cursor: str = ""


def run(call: "Call", request: DefinitionRequest) -> Definitions:
    query, page = call.query, Page(request.cursor, request.limit)
    subject = subjects.subject_of(query, request.target)
    decls = subject.constructors or [decl for thing in subject.things for decl in thing]
    certain = places.of_declarations(query, decls)
    guesses = [] if certain else subjects.guesses(query, subject)
    return Definitions(
        definitions=certain[page.start : page.stop],
        total=len(certain),
        ambiguous=len(subject.things) > 1,
        external=not subject.things and not guesses and not subject.is_open,
        imports=places.of_declarations(query, [subject.imported] if subject.imported else []),
        possible=places.of_declarations(query, guesses[page.start : page.stop]),
        possible_total=len(guesses),
        cursor=page.close(len(certain) + len(guesses), call.warnings),
    )


def render(answer: Definitions, style: Style) -> list[str]:
    found = answer.definitions or answer.possible
    if not found:
        external = "external: declared outside the workspace"
        verdict = (
            external if answer.external else "not resolved: no declaration in the workspace fits"
        )
        return [verdict, *style.declarations(answer.imports)]
    heading = [f"{answer.total} declarations:"] if answer.ambiguous else []
    if answer.possible:
        heading = [style.notice(f"not resolved; {answer.possible_total} possible, by name alone:")]
    rest = continuation(style, len(found), answer.total + answer.possible_total, answer.cursor)
    return heading + style.declarations(found) + rest


DEFINITION = Tool(
    "definition",
    DefinitionRequest,
    Definitions,
    run,
    summary="Where a symbol, or the name at a position, is declared.",
    render=render,
    shows=lambda answer: [
        (each.path, each.line, each.line) for each in answer.definitions if not answer.ambiguous
    ],
    brings_notes=False,
    examples=("QuerySet", "QuerySet.filter", "shop/views.py:42:17"),
)
