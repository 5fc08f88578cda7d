"""Add to the resolver's uses those that frameworks make: links, and requests to a handler."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS
from lodemap_index.model.facts import Role
from lodemap_index.resolve.generated import generated_from
from lodemap_index.resolve.uses import Use, Uses
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import links
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.requests import fitting, traffic
from lodemap_index.wiring.routes import Route, route_table

_MAY_HANDLE = FUNCTION_KINDS | CLASS_KINDS | {"variable", "constant", "field"}


def with_wiring(query: Query, thing: Sequence[Decl], found: Uses) -> Uses:
    code = Code(query)
    if not frameworks(code) or not thing[0].is_ours:
        return found
    added = _wired(code, tuple(thing))
    # A framework's shorthand, as `{name}`, is one use with the name that it holds.
    seen = {(use.path, end) for use in found.certain for end in (use.end, use.end + 1)}
    linked = [use for use in added.certain if (use.path, use.end) not in seen]
    certain = {use[:2]: use for use in (*linked, *found.certain)}
    # A keyword that names several fields is a site as a whole, and a link for each.
    open_ones = links.unsettled(code, found.possible)
    possible = {use[:2]: use for use in (*added.possible, *open_ones) if use[:2] not in certain}
    return Uses(sorted(certain.values()), sorted(possible.values()), found.declarations)


def wired_uses(query: Query, thing: Sequence[Decl]) -> Uses:
    """Those that frameworks make, alone."""
    return with_wiring(query, thing, Uses())


@remembered
def _wired(code: Code, thing: tuple[Decl, ...]) -> Uses:
    generated = [(made,) for made in generated_from(thing)]
    uses = _of_links(found for each in (thing, *generated) for found in links.links_to(code, each))
    requests = requests_to(code.query, routes_of(code.query, thing))
    return Uses(uses.certain + requests.certain, uses.possible + requests.possible)


def routes_of(query: Query, thing: Sequence[Decl]) -> list[int]:
    """Those that it handles."""
    if thing[0].binding.kind not in _MAY_HANDLE or not thing[0].is_ours:
        return []
    handled = route_table(Code(query)).handled_by
    return sorted({number for decl in thing for number in handled.get(decl, ())})


def routes_through(query: Query, thing: Sequence[Decl]) -> list[int]:
    """Those whose requests run it on their way."""
    through = route_table(Code(query)).through
    return sorted({number for decl in thing for number in through.get(decl, ())})


def requests_to(query: Query, routes: Sequence[int]) -> Uses:
    code = Code(query)
    fits = [fit for number in routes for fit in traffic(code, True).to_route.get(number, ())]
    return _split((Use(*fit.request.place, Role.REQUEST), fit.is_certain) for fit in fits)


def stranded_requests(query: Query, before: Query) -> dict[str, list[Use]]:
    """For the title of each route that has been moved or removed, the requests that fitted it."""
    code, found = Code(query), defaultdict(list)
    earlier, kept = route_table(Code(before)), set(map(_address, route_table(code).routes))
    if all(_address(route) in kept for route in earlier.routes):
        return {}
    for request in traffic(code, True).requests:
        for route in (earlier.routes[number] for number in fitting(earlier, request)[0]):
            if _address(route) not in kept:
                found[route.title].append(Use(*request.place, Role.REQUEST))
    return found


def find_requests(query: Query) -> None:
    """Ahead of a walk whose time is limited. It costs the same, however short the walk."""
    traffic(Code(query), True)


def declares_routes(query: Query, path: str) -> bool:
    return path in route_table(Code(query)).in_file


def _address(route: Route) -> tuple[str, str, str]:
    return route.method, route.pattern, route.name


def uses_of_file(query: Query, path: str) -> Uses:
    """Where a template is rendered or included."""
    return _of_links(links.links_to_file(Code(query), path))


def is_rendered(query: Query, template: str) -> bool:
    """Whether code is certain to render a template, and each of those that include it."""
    reached = [template]
    for path in reached:
        if not (uses := uses_of_file(query, path).certain):
            return False
        users = dict.fromkeys(use.path for use in uses if not query.snapshot.language(use.path))
        reached += [user for user in users if user not in reached]
    return True


def _of_links(found: Iterable[links.Found]) -> Uses:
    return _split((Use(k.path, k.start, k.end, k.role), m.is_certain) for k, m in found)


def _split(judged: Iterator[tuple[Use, bool]]) -> Uses:
    every = list(judged)
    certain = {use for use, is_certain in every if is_certain}
    return Uses(sorted(certain), sorted({use for use, _ in every} - certain))
