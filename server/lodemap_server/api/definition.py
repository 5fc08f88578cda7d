"""`definition`: where something is declared."""

from typing import Annotated

from msgspec import Meta

from lodemap_index.api.types import Declaration, Package, printable
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, continuation
from lodemap_server.api.style import Style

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
    library: Package | None = None
    """The installed one that the definitions are in."""
    missing: str = ""
    """The package that an external name comes from, if that is not installed."""


def render(answer: Definitions, style: Style) -> list[str]:
    found = answer.definitions or answer.possible
    if not found:
        external = "external: declared outside the workspace"
        if answer.library:
            external = f"external: {style.code(answer.library.title)}"
        elif answer.missing:
            external = f"external: from {printable(answer.missing)}, which is not installed"
        verdict = (
            external if answer.external else "not resolved: no declaration in the workspace fits"
        )
        return [verdict, *style.declarations(answer.imports)]
    heading = [f"{answer.total} declarations:"] if answer.ambiguous else []
    if answer.library and answer.definitions:
        also = f"or {answer.possible_total} possible of ours, by name alone:"
        return [
            f"external: {style.code(answer.library.title)}",
            *heading,
            *style.declarations(found),
            *(
                [style.notice(also), *style.declarations(answer.possible)]
                if answer.possible
                else []
            ),
            *continuation(style, len(found), answer.total, answer.cursor),
        ]
    if answer.possible:
        heading = [style.notice(f"not resolved; {answer.possible_total} possible, by name alone:")]
    rest = continuation(style, len(found), answer.total + answer.possible_total, answer.cursor)
    return heading + style.declarations(found) + rest


DEFINITION = Tool(
    "definition",
    DefinitionRequest,
    Definitions,
    summary="Where a name is declared, also in a library.",
    render=render,
    shows=lambda answer: [
        (each.path, each.line, each.line)
        for each in answer.definitions
        if not answer.ambiguous and not answer.library
    ],
    brings_notes=False,
    examples=("QuerySet", "QuerySet.filter", "shop/views.py:42:17"),
)
