"""Whether a call's arguments fit a signature, by their number and their names."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_base.wording import counted
from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, Call, Narrowed
from lodemap_index.model.facts import Site
from lodemap_index.navigation import places
from lodemap_index.refactor.overlay import edit_rules_of
from lodemap_index.resolve.callees import Callee, callees, parameter_at, visible_parameters
from lodemap_index.resolve.values import Decl, Unit

_REACH = 400
"""How many expressions after its callee a call may be recorded."""
_SPARE = Flag.OPTIONAL | Flag.REST | Flag.KEYWORD_REST


class Fit(NamedTuple):
    signatures: list[Decl]
    """What the call may run."""
    problem: str = ""
    """Why none of them takes it."""
    is_sure: bool = True


def fit_of(query: Query, unit: Unit, site: Site) -> Fit:
    call = _call_at(unit, site)
    if call is None or not edit_rules_of(query, unit.path).counts_arguments:
        return Fit([], is_sure=False)
    r = query.resolver
    options = list(callees(r, r.value(unit, call.callee), call.constructs))
    functions = [o.function for o in options if isinstance(o, Callee) and o.function]
    signatures = [signature for function in functions for signature in function.signatures]
    verdicts = [
        [_problem(query, call, signature, function.bound) for signature in function.signatures]
        for function in functions
    ]
    failed = [problems[0] for problems in verdicts if all(problems)]
    if failed and len(failed) == len(options):
        return Fit(signatures, failed[0])
    is_chosen = unit.language.overloads or not failed
    return Fit(
        signatures, "", is_chosen and len(functions) == len(options) > 0 and not call.spreads
    )


def _call_at(unit: Unit, site: Site) -> Call | None:
    applied = getattr(unit.exprs[site.node], "applied", NONE)
    if applied != NONE and isinstance(call := unit.exprs[applied], Call):
        return call
    heads = {site.node}
    for number in range(site.node + 1, site.node + _REACH):
        try:
            expr = unit.exprs[number]
        except IndexError:
            break
        if isinstance(expr, Narrowed) and expr.subject in heads:
            heads.add(number)
        elif isinstance(expr, Call) and expr.callee in heads:
            return expr
    return None


def _problem(query: Query, call: Call, signature: Decl, bound: bool) -> str:
    return next(_problems(query, call, signature, visible_parameters(signature, bound)), "")


def _problems(query: Query, call: Call, signature: Decl, listed: list[Decl]) -> Iterator[str]:
    positional = len(call.args) - len(call.keywords)
    filled = [parameter_at(listed, position) for position in range(positional)]
    if None in filled:
        most = filled.index(None)
        yield f"{counted(positional, 'positional argument')}, where it takes {most}"
    until = _unnamed_until(query, signature)
    named = {
        p.binding.name: p
        for p in listed
        if p.binding.at >= until and not p.binding.flags & Flag.KEYWORD_REST
    }
    for keyword in call.keywords:
        free = (parameter for parameter in reversed(listed) if parameter not in filled)
        parameter = named.get(keyword) if keyword else next(free, None)
        if parameter is None and not any(p.binding.flags & Flag.KEYWORD_REST for p in listed):
            yield f"no parameter is named {keyword}" if keyword else "no parameter takes the block"
        elif parameter and parameter in filled and not parameter.binding.flags & Flag.REST:
            yield f"{keyword} is given twice"
        filled.append(parameter)
    missing = [
        parameter.binding.name or f"argument {position}"
        for position, parameter in enumerate(listed, 1)
        if parameter not in filled and not parameter.binding.flags & _SPARE
    ]
    if missing and not call.spreads:
        yield f"missing {', '.join(missing)}"


def _unnamed_until(query: Query, signature: Decl) -> int:
    path = signature.unit.path
    symbol = places.symbol_of(query, signature) if signature.is_ours else None
    if symbol is None:
        return 0
    start, end = symbol.signature
    until = edit_rules_of(query, path).unnamed_until(query.source(path).data[start:end])
    return start + until if until else 0
