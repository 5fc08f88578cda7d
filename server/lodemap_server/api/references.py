"""`references`: the uses of something, the certain ones apart from the possible."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

from msgspec import Meta

from lodemap_base.wording import counted
from lodemap_index.api.types import Declaration, Location, Package
from lodemap_server.api.definition import Target
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, Within, continuation
from lodemap_server.api.reasons import by_reason
from lodemap_server.api.style import Style


class ReferencesRequest(Request):
    target: Target
    path: Within = ""
    possible: Annotated[bool, Meta(description="List all uses that are not certain")] = False
    limit: Limit = 50
    cursor: Cursor = ""


class Reference(Location):
    symbol: str = ""
    """The symbol that the use is in."""
    role: str = ""
    reason: str = ""
    """Why a use is only possible."""


class References(Answer):
    references: list[Reference]
    total: int
    possible: list[Reference] = []
    possible_total: int = 0
    possible_reasons: dict[str, int] = {}
    """How many of the possible uses have each reason."""
    possible_is_sample: bool = False
    """Whether `possible` holds only the likeliest, as they were not asked for."""
    registered: str = ""
    """Names the decorator, annotation or library's type that may use it without naming it."""
    routes: list[Declaration] = []
    """Those that it handles. Any client may request them."""
    declarations: list[Location] = []
    candidates: list[Declaration] = []
    """Set in place of the rest where the target is not one thing."""
    candidates_total: int = 0
    unresolved: bool = False
    """Whether the candidates are only guesses at a name in the code."""
    cursor: str = ""
    library: Package | None = None
    """The installed one that declares it. Uses inside libraries are not sought."""
    imported_as: str = ""
    """The full name of a library's symbol that cannot be read."""


def render(answer: References, style: Style) -> list[str]:
    total = int(answer.cursor.partition("/")[2] or 0)
    shown = len(answer.references) + len(answer.candidates)
    shown += 0 if answer.possible_is_sample else len(answer.possible)
    rest = continuation(style, shown, total, answer.cursor)
    if answer.candidates:
        state = "not resolved" if answer.unresolved else "ambiguous"
        return style.candidates(answer.candidates, answer.candidates_total, state) + rest
    is_in_doubt = answer.possible_total or answer.registered
    none = "no certain uses" if is_in_doubt else "no uses found in indexed code"
    lines = [counted(answer.total, "use") if answer.total else none]
    if origin := answer.library.title if answer.library else answer.imported_as:
        lines[0] += f" (external: {style.code(origin)})"
    lines += _rows(answer.references, style)
    lines += _possible(answer, style) if answer.possible_total else []
    lines += [style.notice(answer.registered)] if answer.registered else []
    return lines + rest


def _possible(answer: References, style: Style) -> list[str]:
    head = f"{answer.possible_total} possible ({by_reason(answer.possible_reasons)})"
    if not answer.possible:
        return [style.notice(f"{head}; `possible` lists them")]
    head += "; `possible` lists all, and the likeliest are:" if answer.possible_is_sample else ":"
    if len(answer.possible_reasons) == 1:
        return [style.notice(head), *_rows(answer.possible, style)]
    lines = [style.notice(head)]
    for reason, group in groupby(answer.possible, lambda use: use.reason):
        lines += [style.notice(f"{reason}:"), *_rows(list(group), style)]
    return lines


def _rows(found: Sequence[Reference], style: Style) -> list[str]:
    """One row for each symbol's uses. A row on its own is `path:line`, which is a target."""

    def holder(use: Reference) -> tuple[str, str]:
        return use.path, use.symbol or (use.role if use.role in ("import", "wiring") else "")

    rows = []
    for (path, name), group in groupby(found, holder):
        numbers = [style.lines(line) for line in dict.fromkeys(use.line for use in group)]
        rows.append((path, f"{','.join(numbers)} {style.code(name)}".rstrip()))
    return style.by_file(rows)


REFERENCES = Tool(
    "references",
    ReferencesRequest,
    References,
    summary="A symbol's uses, through aliases and overrides, without namesakes or comments.",
    render=render,
    shows=lambda answer: [(each.path, each.line, each.line) for each in answer.declarations[:1]],
    brings_notes=False,
    examples=("django/utils/text.py#slugify", "QuerySet.filter --path django/contrib --possible"),
)
