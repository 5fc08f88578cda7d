"""`read`: the source of symbols, ranges or files."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from lodemap_base.errors import quoted
from lodemap_index.api.types import Declaration, Package, printable
from lodemap_server.api.graph import RelationTree, rendered_tree
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.style import Style

Section = Literal["signature", "body", "callers", "callees", "imports", "dependents"]


class ReadRequest(Request):
    targets: Annotated[
        list[str],
        Meta(description="Name, library.Name, path#Name, path:first-last or path"),
    ]
    include: Annotated[list[Section], Meta(description="Sections; default: body")] = []
    context: Annotated[int, Meta(ge=0, description="Lines to add on each side")] = 0
    max_chars: Annotated[int | None, Meta(description="Default 9000")] = None
    unsaved: Annotated[bool, Meta(description="An editor's unsaved text, not the disk")] = False


class Passage(Struct, omit_defaults=True):
    """What one target gave: text, or candidates, or an error."""

    target: str
    path: str = ""
    line: int = 0
    end_line: int = 0
    text: str | None = None
    cut_end_line: int = 0
    """Where the whole ends, if the text is cut short."""
    cut_line_chars: int = 0
    """The length of the only line shown, if even that is cut."""
    unsaved: bool = False
    candidates: list[Declaration] = []
    candidates_total: int = 0
    error: str = ""
    signature: str = ""
    doc: str = ""
    related: list[RelationTree] = []
    library: Package | None = None


class Passages(Answer):
    passages: list[Passage]


Span = tuple[str, int, int]


def render(answer: Passages, style: Style) -> list[str]:
    return [line for passage in answer.passages for line in _rendered(passage, style)]


def _rendered(passage: Passage, style: Style) -> list[str]:
    if passage.error:
        return [style.notice(f"error: {passage.error}")]
    if passage.candidates:
        return style.candidates(
            passage.candidates, passage.candidates_total, f"{quoted(passage.target)} is ambiguous"
        )
    place = style.place(passage.path, passage.line, passage.end_line)
    place += f" ({style.code(passage.library.title)})" if passage.library else ""
    lines = [place + (" (unsaved)" if passage.unsaved else "")]
    lines += [
        style.code(text)
        for text in (passage.signature or None, passage.doc or None, passage.text)
        if text is not None
    ]
    if passage.cut_line_chars:
        size = f"{len(passage.text or '')} of {passage.cut_line_chars} characters"
        lines.append(style.notice(f"cut short: {size} of line {passage.line}; raise max_chars"))
    if passage.cut_end_line > passage.end_line:
        shown, total = passage.end_line - passage.line + 1, passage.cut_end_line - passage.line + 1
        rest = f"{printable(passage.path)}:{passage.end_line + 1}-{passage.cut_end_line}"
        lines.append(style.notice(f"cut short: {shown} of {total} lines; go on with {rest}"))
    return lines + [line for each in passage.related for line in rendered_tree(each, style)]


READ = Tool(
    "read",
    ReadRequest,
    Passages,
    summary="The exact source of symbols or line ranges, several at once.",
    render=render,
    shows=lambda answer: [
        (p.path, p.line, p.end_line) for p in answer.passages if p.path and not p.library
    ],
    examples=("QuerySet.filter QuerySet.exclude", "README.md:1-20", "shop/cart.py:42 --context 3"),
)
