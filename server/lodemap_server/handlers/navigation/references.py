"""Handle `references`."""

from collections.abc import Sequence
from itertools import groupby

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import navigation, paths, targets
from lodemap_index.api.navigation import Decl, uses_of
from lodemap_index.api.types import Location, Role
from lodemap_index.api.workspace import Query
from lodemap_server.api.paging import Page
from lodemap_server.api.references import Reference, References, ReferencesRequest
from lodemap_server.handlers.call import Call

_ROLES = {Role.WRITE: "write", Role.CALL: "call", Role.IMPORT: "import", Role.WIRING: "wiring"}
_FEW = 10
"""So few possible uses cost less to list than to ask for."""


def references(call: Call, request: ReferencesRequest) -> References:
    query, page = call.query, Page(request.cursor, request.limit)
    within = paths.selector(query, request.path)
    subject = targets.subject_of(query, request.target)
    if len(subject.things) != 1:
        options = [thing[0] for thing in subject.things] or targets.guesses(query, subject)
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
            candidates=navigation.of_declarations(query, options[page.start : page.stop]),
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
            Location(*navigation.located(query, *use[:3]))
            for use in found.declarations[: request.limit]
            if within(use.path)
        ],
        cursor=page.close(len(certain) + (len(possible) if request.possible else 0), call.warnings),
    )


def _check_is_importable(query: Query, decl: Decl) -> None:
    path = decl.unit.path
    if decl.binding.kind == "module" and not decl.unit.language.module_name(path):
        raise Refusal(f"{quoted(path)} is not imported as a file; ask `graph` for its dependents")


def _described(query: Query, found: Sequence[navigation.Use]) -> list[Reference]:
    described = []
    for path, group in groupby(found, lambda use: use.path):
        outline = query.outline(path)
        for _, start, end, role in group:
            around = outline.around(start)
            symbol = outline.qualified(around) if around else ""
            described.append(
                Reference(
                    *navigation.located(query, path, start, end), symbol, _ROLES.get(role, "")
                )
            )
    return described
