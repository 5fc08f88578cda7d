"""Handle `references`."""

from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import navigation, paths, targets
from lodemap_index.api.navigation import Decl, PossibleUse, uses_of
from lodemap_index.api.types import Location, Role
from lodemap_index.api.workspace import Query
from lodemap_server.api.paging import Page
from lodemap_server.api.reasons import count_reasons
from lodemap_server.api.references import Reference, References, ReferencesRequest
from lodemap_server.handlers.call import Call

_ROLES = {Role.WRITE: "write", Role.CALL: "call", Role.IMPORT: "import", Role.WIRING: "wiring"}
_FEW = 10
"""So few possible uses cost less to list than to ask for."""
_LIKELIEST = 5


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
    thing = subject.things[0]
    _check_is_importable(query, thing[0])
    found = uses_of(query, thing)
    call.mention_broken_files()
    call.warnings += navigation.unindexed_warnings(query, thing)
    certain = [use for use in found.certain if within(use.path)]
    possible = [use for use in navigation.possible_uses(query, thing) if within(use.path)]
    few = len(possible) <= _FEW and len(certain) + len(possible) <= page.stop
    is_sample = not (request.possible or few)
    if is_sample:
        listed = [] if page.start else _likeliest(query, thing[0], possible)
    else:
        listed = possible[max(0, page.start - len(certain)) : max(0, page.stop - len(certain))]
    roles = {use[:2]: use.role for use in found.possible} if listed else {}
    return References(
        references=[_described(query, *use) for use in certain[page.start : page.stop]],
        total=len(certain),
        possible=[
            _described(query, *use[:3], roles.get(use[:2], Role.READ), use.why) for use in listed
        ],
        possible_total=len(possible),
        possible_reasons=count_reasons(use.why for use in possible),
        possible_is_sample=is_sample and bool(listed),
        registered=navigation.registered(query, thing[0], bool(found.certain)),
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


def _likeliest(query: Query, decl: Decl, possible: Sequence[PossibleUse]) -> list[PossibleUse]:
    """A call on an unknown receiver says little, so those are only counted."""
    in_text = [use for use in possible if use.why != navigation.reasons.RECEIVER]
    chosen = navigation.likeliest_first(query, decl, in_text)[:_LIKELIEST]
    return [use for use in in_text if use in chosen]


def _described(
    query: Query, path: str, start: int, end: int, role: int, reason: str = ""
) -> Reference:
    outline = query.outline(path)
    around = outline.around(start)
    symbol = outline.qualified(around) if around else ""
    place = navigation.located(query, path, start, end)
    return Reference(*place, symbol, _ROLES.get(role, ""), reason)
