"""`references`: the uses of something, the certain ones apart from the possible."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.model.facts import Role
from lodemap_index.navigation import paths, places, subjects
from lodemap_index.navigation.places import Declaration, Location
from lodemap_index.navigation.references import uses_of
from lodemap_index.resolve import uses
from lodemap_index.resolve.values import Decl
from lodemap_server.api.definition import Target
from lodemap_server.api.operation import Answer, Request, Tool
from lodemap_server.api.paging import Cursor, Limit, Page, Within, continuation
from lodemap_server.api.style import Style

if TYPE_CHECKING:
    from lodemap_server.handlers.call import Call

_ROLES = {Role.WRITE: "write", Role.CALL: "call", Role.IMPORT: "import", Role.WIRING: "wiring"}
_FEW = 10
"""So few possible uses cost less to list than to ask for."""


class ReferencesRequest(Request):
    target: Target
    path: Within = ""
    possible: Annotated[bool, Meta(description="Also list uses whose receiver is unknown")] = False
    limit: Limit = 50
    cursor: Cursor = ""


class Use(Location):
    symbol: str = ""
    """The symbol that the use is in."""
    role: str = ""


class References(Answer):
    references: list[Use]
    total: int
    possible: list[Use] = []
    possible_total: int = 0
    declarations: list[Location] = []
    candidates: list[Declaration] = []
    """Set in place of the rest where the target is not one thing."""
    candidates_total: int = 0
    unresolved: bool = False
    """Whether the candidates are only guesses at a name in the code."""
    cursor: str = ""


def run(call: "Call", request: ReferencesRequest) -> References:
    query, page = call.query, Page(request.cursor, request.limit)
    within = paths.selector(query, request.path)
    subject = subjects.subject_of(query, request.target)
    if len(subject.things) != 1:
        options = [thing[0] for thing in subject.things] or subjects.guesses(query, subject)
        if not options:
            why = (
                "could not be resolved" if subject.is_open else "is declared outside the workspace"
            )
            raise Refusal(
                f"{quoted(subject.name)} at {request.target} {why}; `search` its text instead"
            )
        return References(
            references=[],
            total=0,
            candidates=places.of_declarations(query, options[page.start : page.stop]),
            candidates_total=len(options),
            unresolved=not subject.things,
            cursor=page.close(len(options), call.warnings),
        )
    _check_is_importable(query, subject.things[0][0])
    found = uses_of(query, subject.things[0])
    call.mention_broken_files()
    certain = [use for use in found.certain if within(use.path)]
    possible = [use for use in found.possible if within(use.path)]
    few = len(possible) <= _FEW and len(certain) + len(possible) <= page.stop
    listed = possible if request.possible or few else []
    skipped = len(certain)
    return References(
        references=_described(query, certain[page.start : page.stop]),
        total=len(certain),
        possible=_described(
            query, listed[max(0, page.start - skipped) : max(0, page.stop - skipped)]
        ),
        possible_total=len(possible),
        declarations=[
            Location(*places.located(query, *use[:3]))
            for use in found.declarations[: request.limit]
            if within(use.path)
        ],
        cursor=page.close(len(certain) + (len(possible) if request.possible else 0), call.warnings),
    )


def _check_is_importable(query: Query, decl: Decl) -> None:
    path = decl.unit.path
    if decl.binding.kind == "module" and not decl.unit.language.module_name(path):
        raise Refusal(f"{quoted(path)} is not imported as a file; ask `graph` for its dependents")


def _described(query: Query, found: Sequence[uses.Use]) -> list[Use]:
    described = []
    for path, group in groupby(found, lambda use: use.path):
        outline = query.outline(path)
        for _, start, end, role in group:
            around = outline.around(start)
            symbol = outline.qualified(around) if around else ""
            described.append(
                Use(*places.located(query, path, start, end), symbol, _ROLES.get(role, ""))
            )
    return described


def render(answer: References, style: Style) -> list[str]:
    total = int(answer.cursor.partition("/")[2] or 0)
    shown = len(answer.references) + len(answer.possible) + len(answer.candidates)
    rest = continuation(style, shown, total, answer.cursor)
    if answer.candidates:
        state = "not resolved" if answer.unresolved else "ambiguous"
        return style.candidates(answer.candidates, answer.candidates_total, state) + rest
    none = "no certain uses" if answer.possible_total else "no uses found in indexed code"
    lines = [style.count(answer.total, "use") if answer.total else none]
    lines += _rows(answer.references, style)
    if answer.possible_total:
        how = ":" if answer.possible else "; `possible` lists them"
        lines.append(style.notice(f"{answer.possible_total} possible (receiver unknown){how}"))
    return lines + _rows(answer.possible, style) + rest


def _rows(found: Sequence[Use], style: Style) -> list[str]:
    """One row for each symbol's uses. A row on its own is `path:line`, which is a target."""

    def holder(use: Use) -> tuple[str, str]:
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
    run,
    summary="A symbol's uses, through aliases and overrides, without namesakes or comments.",
    render=render,
    shows=lambda answer: [(each.path, each.line, each.line) for each in answer.declarations[:1]],
    brings_notes=False,
    examples=("django/utils/text.py#slugify", "QuerySet.filter --path django/contrib --possible"),
)
