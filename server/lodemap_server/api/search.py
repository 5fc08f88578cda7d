"""`search`: symbols by name, or text by a literal or a regex."""

from typing import Annotated, Literal

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_index.api.types import Declaration, Location, Package, SymbolKind
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, Within, continuation
from lodemap_server.api.style import Style

Mode = Literal["auto", "symbol", "intent", "text", "regex"]


class SearchRequest(Request):
    query: Annotated[str, Meta(description="Name (* is any), words, text or regex")]
    mode: Annotated[Mode, Meta(description="auto: by the query")] = "auto"
    kind: Annotated[SymbolKind | None, Meta(description="Of symbols")] = None
    path: Within = ""
    library: Annotated[str, Meta(description="Search a package")] = ""
    ignore_case: Annotated[bool, Meta(description="For text and regex")] = False
    highlight: Annotated[bool, Meta(description="Mark «matches»")] = False
    limit: Limit | None = None
    cursor: Cursor = ""


class SearchHit(Location):
    """A symbol, or a line of text whose part from `match[0]` to `match[1]` matches."""

    name: str = ""
    kind: str = ""
    end_line: int = 0
    signature: str = ""
    text: str = ""
    match: tuple[int, int] | None = None


class SearchHits(Answer):
    hits: list[SearchHit]
    total: int
    mode: str
    files: int = 0
    highlight: bool = False
    cursor: str = ""
    library: Package | None = None
    unsure: bool = False


def render(answer: SearchHits, style: Style) -> list[str]:
    heading = [f"in {style.code(answer.library.title)}:"] if answer.library else []
    return heading + _hits(answer, style)


def _hits(answer: SearchHits, style: Style) -> list[str]:
    if not answer.total:
        return ["no symbol matches" if answer.mode == "symbol" else "no matches"]
    rest = continuation(style, len(answer.hits), answer.total, answer.cursor)
    if answer.mode in ("symbol", "intent"):
        found = [
            Declaration(
                h.path, h.line, h.column, h.end_column, h.name, h.kind, h.end_line, h.signature
            )
            for h in answer.hits
        ]
        return (
            (["by intent, best first:"] if answer.mode == "intent" else [])
            + style.declarations(found)
            + rest
            + ([style.notice("unsure: no match stands out")] if answer.unsure else [])
        )
    rows = [
        (hit.path, f"{style.lines(hit.line)} {_marked(hit, answer, style)}") for hit in answer.hits
    ]
    heading = f"{counted(answer.total, 'line')} in {counted(answer.files, 'file')}"
    return [heading, *style.by_file(rows), *rest]


def _marked(hit: SearchHit, answer: SearchHits, style: Style) -> str:
    start, end = hit.match or (0, 0)
    found = f"«{hit.text[start:end]}»" if answer.highlight else hit.text[start:end]
    return style.code(hit.text[:start]) + style.match(found) + style.code(hit.text[end:])


SEARCH = Tool(
    "search",
    SearchRequest,
    SearchHits,
    summary="Find symbols by name or by what they do, or lines by text or regex.",
    render=render,
    examples=(
        "queryset",
        "'retry after a timeout'",
        "'test_*_cache' --kind method",
        "'TODO|FIXME' --mode regex --path src",
        "Timeout --library httpx",
    ),
)
