"""Handle `references`."""

from collections.abc import Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.api import libraries, navigation, paths, targets
from lodemap_index.api.navigation import Decl, PossibleUse, Uses, uses_of
from lodemap_index.api.types import Location, Role
from lodemap_index.api.workspace import Query
from lodemap_server.api.paging import Page
from lodemap_server.api.reasons import count_reasons
from lodemap_server.api.references import Reference, References, ReferencesRequest
from lodemap_server.handlers.call import Call

_ROLES = {
    Role.WRITE: "write",
    Role.CALL: "call",
    Role.IMPORT: "import",
    Role.WIRING: "wiring",
    Role.REQUEST: "request",
}
_FEW = 10
"""So few possible uses cost less to list than to ask for."""
_LIKELIEST = 5


def references(call: Call, request: ReferencesRequest) -> References:
    query, page = call.query, Page(request.cursor, request.limit)
    try:
        subject = targets.subject_of(query, request.target, in_libraries=True)
    except Refusal:
        if (answer := _by_import(call, request, request.target.strip().lstrip("#"))) is None:
            raise
        return answer
    if subject.routes or subject.files:
        return _of_wiring(call, request, subject)
    things = subject.things or subject.installed
    if len(things) != 1:
        options = [thing[0] for thing in things] or targets.guesses(query, subject)
        if not options:
            return _of_unread(call, request, subject)
        return References(
            references=[],
            total=0,
            candidates=navigation.of_declarations(query, options[page.start : page.stop]),
            candidates_total=len(options),
            unresolved=not things,
            cursor=page.close(len(options), call.warnings),
        )
    thing, first = things[0], things[0][0]
    if subject.things:
        _check_is_importable(query, first)
    alias = subject.name if subject.installed and subject.name != first.binding.name else ""
    found = uses_of(query, thing, alias)
    call.mention_broken_files()
    call.warnings += navigation.unindexed_warnings(query, thing) if subject.things else []
    answer = _listed(call, request, found, navigation.possible_uses(query, thing), first)
    answer.registered = navigation.registered(query, first, bool(found.certain))
    _add_routes(query, answer, navigation.wired.routes_of(query, thing))
    answer.library = libraries.library_of(query, first.unit.path, first.unit.language)
    return answer


def _of_wiring(call: Call, request: ReferencesRequest, subject: targets.Subject) -> References:
    """The requests to some routes, or what renders a template."""
    query, wired = call.query, navigation.wired
    if subject.routes:
        found = wired.requests_to(query, subject.routes)
    else:
        found = wired.uses_of_file(query, subject.files[0])
    doubted = [PossibleUse(*use[:3], navigation.reason_of(query, use)) for use in found.possible]
    answer = _listed(call, request, found, doubted, None)
    _add_routes(query, answer, subject.routes)
    if subject.files:
        answer.registered = "" if found.certain else "a name that is computed may lead to it"
    return answer


def _add_routes(query: Query, answer: References, routes: Sequence[int]) -> None:
    if routes:
        answer.routes = [navigation.route_targets.declaration_of(query, n) for n in routes]
        answer.registered = f"it handles {navigation.route_targets.titles(query, routes)}"


def _of_unread(call: Call, request: ReferencesRequest, subject: targets.Subject) -> References:
    if subject.site and not subject.is_open:
        unit, site = subject.site
        node = unit.bindings[site.node].value if site.role == Role.DECLARE else site.node
        name = navigation.imported_name(call.query.resolver, unit, node)
        if name and (answer := _by_import(call, request, name.dotted)):
            return answer
    why = "could not be resolved" if subject.is_open else "is declared outside the workspace"
    raise Refusal(f"{quoted(subject.name)} at {request.target} {why}; `search` its text instead")


def _by_import(call: Call, request: ReferencesRequest, name: str) -> References | None:
    """Of a library that is not installed."""
    if not (found := libraries.uses_by_import(call.query, name)):
        return None
    if len(found) > 1 and name not in found:
        raise Refusal(f"{quoted(name)} is ambiguous; ask again with {' or '.join(sorted(found))}")
    full_name = name if name in found else next(iter(found))
    uses = found[full_name]
    doubted = [PossibleUse(*use[:3], navigation.reasons.RECEIVER) for use in uses.possible]
    answer = _listed(call, request, uses, doubted, None)
    answer.imported_as = full_name
    return answer


def _listed(
    call: Call,
    request: ReferencesRequest,
    found: Uses,
    doubted: Sequence[PossibleUse],
    decl: Decl | None,
) -> References:
    query, page = call.query, Page(request.cursor, request.limit)
    within = paths.selector(query, request.path)
    certain = [use for use in found.certain if within(use.path)]
    possible = [use for use in doubted if within(use.path)]
    few = len(possible) <= _FEW and len(certain) + len(possible) <= page.stop
    is_sample = not (request.possible or few)
    if is_sample:
        listed = [] if page.start or decl is None else _likeliest(query, decl, possible)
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
