"""Tell the keyword arguments that cannot reach a parameter, although their callee is unknown.

`rows.filter(size=1)` has nothing to do with `def resize(size)`, so long as every use of `resize`
is a plain call. Once it is passed around, decorated or called with `**`, any call may lead to it.
"""

from collections.abc import Callable, Sequence

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import NONE, Call, Keyword, Member
from lodemap_index.model.facts import Role
from lodemap_index.navigation.registration import registrations
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.uses import Use, Uses
from lodemap_index.resolve.values import Decl, Unit


def without_stray_keywords(
    query: Query, thing: Sequence[Decl], possible: list[Use], uses_of: Callable[[Decl], Uses]
) -> list[Use]:
    functions = {decl.owner if decl.binding.kind == "parameter" else None for decl in thing}
    names: set[str] = set()
    for function in functions if possible else ():
        if function is None or not (called_as := _names_in_calls(query, function, uses_of)):
            return possible
        names |= called_as
    return [use for use in possible if _method_given(query.unit(use.path), use) in (None, *names)]


def _names_in_calls(query: Query, function: Decl, uses_of: Callable[[Decl], Uses]) -> set[str]:
    """What its calls name a function; empty if it may be reached in some other way."""
    name = function.binding.name
    if not name or name.startswith("__") or is_constructor(function):
        return set()
    if registrations(query, function):
        return set()
    found, names = uses_of(function), set()
    for use in (*found.certain, *found.possible):
        if use.role != Role.IMPORT:
            if use.role != Role.CALL or _spreads(query.unit(use.path), use):
                return set()
            names |= {name, query.source(use.path).text(use.start, use.end)}
    return names


def _spreads(unit: Unit, use: Use) -> bool:
    callees = {site.node for site in unit.facts.sites_at(use.start)}
    calls = [each for each in unit.exprs if isinstance(each, Call) and each.callee in callees]
    return not calls or any(call.spreads for call in calls)


def _method_given(unit: Unit, use: Use) -> str | None:
    """For `size` in `rows.filter(size=1)`, `filter`."""
    for site in unit.facts.sites_at(use.start) if use.role == Role.KEY else ():
        keyword = unit.exprs[site.node] if site.role == Role.KEY else None
        call = unit.exprs[keyword.call] if isinstance(keyword, Keyword) else None
        callee = unit.exprs[call.callee] if isinstance(call, Call) and call.callee != NONE else None
        if isinstance(callee, Member):
            return callee.name
    return None
