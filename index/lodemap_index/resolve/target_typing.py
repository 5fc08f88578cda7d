"""Infer type arguments as Java does: from the arguments, and from where the result goes.

In `items.collect(toMap(Item::id, item -> item.name()))`, only `collect` tells `toMap` what its
functions take, and only those tell `collect` what it gives. So an argument is evaluated twice.
*Alone*, with no regard to its place, it chooses among overloads and informs the arguments before
it. In its *context*, which rests on those, it gives its real value.
"""

from collections.abc import Callable, Sequence
from typing import Final

from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, Call, Declared, Member
from lodemap_index.resolve import applicability
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.applicability import abstract_method, declared_types, element_of
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, default, parameters, substitute, substitute_env
from lodemap_index.resolve.inference import Solver
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    Decl,
    Env,
    Function,
    Hit,
    Instance,
    Meta,
    Resolution,
    Unit,
    Values,
    Variable,
)

ALONE: Final = NONE - 1
"""As a call's `expected`: neither its context nor its callbacks are to be asked."""


def solved(
    r: Context,
    unit: Unit,
    call: Call,
    method: Hit | None,
    unknowns: Sequence[Decl],
    returned: Values,
    asking: int | None,
    alone: Callable[[int], Values],
) -> Env:
    """A call's type arguments, without what depends on the argument that is `asking`."""
    solver = Solver(r, unknowns)
    callbacks: list[tuple[Values, Values]] = []
    for position, arg in enumerate(call.args) if method else ():
        is_settled = call.expected != ALONE and (asking is None or position < asking)
        if method is None or (position == asking and not _is_function(unit, arg)):
            continue
        given = r.value(unit, arg) if is_settled else alone(arg)
        wanted = _wanted(r, method, position, given, len(call.args))
        if not _is_function(unit, arg):
            solver.match(wanted, given)
            continue
        callbacks.append((wanted, given))
        if is_settled and (abstract := abstract_method(r, wanted)):
            result = r.value(abstract.decl.unit, abstract.decl.binding.type)
            if any(_mentions(r, substitute(r, result, abstract.env), each) for each in unknowns):
                solver.match(substitute(r, result, abstract.env), r.project(given, "result"))
    found = _known(r, solver)
    if call.expected >= 0 and (left := [each for each in unknowns if each not in found]):
        (solver := Solver(r, left)).match(returned, r.value(unit, call.expected))
        found |= _known(r, solver)
    # What a callback takes is only an upper bound, so it comes last.
    if left := [each for each in unknowns if each not in found]:
        solver = Solver(r, left)
        for wanted, given in callbacks:
            for asked, taken in zip(_taken_by(r, wanted) or (), _stated(r, given), strict=False):
                solver.match(asked, taken)
        found |= _known(r, solver)
    bounds = {each: default(r, each, ()) for each in unknowns if each.binding.type != NONE}
    solver = Solver(r, [each for each in unknowns if each not in found])
    for each in [each for each in bounds if each in found]:
        solver.match(bounds[each], found[each])
    found |= _known(r, solver)
    env = tuple([(each, found.get(each, UNKNOWN_VALUES)) for each in unknowns])
    for each, bound in bounds.items():
        if each in found:
            found[each] = _completed(r, found[each], substitute(r, bound, env))
        elif call.expected != ALONE:
            found[each] = substitute(r, bound, tuple([pair for pair in env if pair[0] != each]))
    return tuple([(each, found.get(each, UNKNOWN_VALUES)) for each in unknowns])


def _completed(r: Context, values: Values, bound: Values) -> Values:
    """`TreeMap::new` has the type arguments of the `Map<K, V>` that it has to be."""
    match values, bound:
        case (Instance(decl, env),), (Instance(base, wanted),) if env and wanted:
            own = [variable for variable, held in env if held == UNKNOWN_VALUES]
            generic = Instance(decl, tuple([(each, (Variable(each),)) for each, _ in env]))
            (solver := Solver(r, own)).match((_seen_as(r, (generic,), base),), bound)
            return (Instance(decl, tuple([(v, solver.solved.get(v, held)) for v, held in env])),)
    return values


def _known(r: Context, solver: Solver) -> dict[Decl, Values]:
    return {
        variable: applicability.boxed(r, held)
        for variable, held in solver.solved.items()
        if held != UNKNOWN_VALUES
    }


def _mentions(r: Context, values: Values, variable: Decl) -> bool:
    return substitute(r, values, ((variable, UNKNOWN_VALUES),)) != values


def _is_function(unit: Unit, arg: int) -> bool:
    expr = unit.exprs[arg] if arg != NONE else None
    return isinstance(expr, Declared) or (isinstance(expr, Member) and expr.context != NONE)


def _wanted(r: Context, method: Hit, position: int, given: Values, count: int) -> Values:
    taken = declared_types(r, method.decl)
    if position < len(taken) - 1 or not applicability.gathers(method.decl):
        return substitute(r, taken[position], method.env) if position < len(taken) else ()
    held = [element_of(value) for value in given] if count == len(taken) else []
    is_gathered = any(each and not any(map(applicability.is_primitive, each)) for each in held)
    wanted = taken[-1] if is_gathered else element_of(taken[-1][0]) or ()
    return substitute(r, wanted, method.env)


def _taken_by(r: Context, interface: Values) -> list[Values] | None:
    """The types of a functional interface's parameters."""
    if (method := abstract_method(r, interface)) is None:
        return None
    return [substitute(r, each, method.env) for each in declared_types(r, method.decl)]


def _stated(r: Context, given: Values) -> list[Values]:
    """What a lambda, or a method that has no overloads, declares that it takes."""
    match given:
        case (Function((decl,), env, bound),):
            taken = [substitute(r, each, env) for each in declared_types(r, decl)]
            takes_receiver = (
                decl.binding.name and not bound and not decl.binding.flags & Flag.STATIC
            )
            return [env[-1][1], *taken] if takes_receiver and env else taken
    return []


def referred(
    r: Context, unit: Unit, use: Member, receivers: Values, found: Resolution
) -> Resolution:
    """The overload that `Type::method` stands for, with the type arguments of its context."""
    taken = _taken_by(r, r.value(unit, use.context)) if found.hits else None
    if taken is None:
        return found
    calls: list[tuple[Hit, Sequence[Values]]] = [
        (hit, taken) for hit in found.hits if hit.bound or hit.decl.binding.flags & Flag.STATIC
    ]
    for receiver in receivers if taken else ():
        if isinstance(receiver, Meta) and isinstance(receiver.instance, Instance):
            seen = Meta(_seen_as(r, taken[0], receiver.instance.decl))
            hits = r.member((seen,), use.name, use.space).hits
            calls += [(hit, taken[1:]) for hit in hits if not hit.decl.binding.flags & Flag.STATIC]
    # A record's component is its own accessor.
    methods = [each for each in calls if each[0].decl.binding.kind == "method"]
    fields = [hit for hit, given in calls if hit.decl.binding.kind != "method" and not given]
    hits = tuple(fields or [_applied(r, *methods[n]) for n in applicability.best(r, methods)])
    return found._replace(hits=hits) if hits else found


def functions(r: Context, found: Resolution) -> Values:
    """The values of `Type::method`, where a record's component is its accessor."""
    fields = [hit for hit in found.hits if hit.decl.binding.kind == "field"]
    accessors = [Function((hit.decl,), hit.env, hit.bound) for hit in fields]
    return tuple(accessors) or r.values_of(found)


def _seen_as(r: Context, values: Values, base: Decl) -> Instance:
    """A class with the type arguments that some values give it."""
    for value in concrete(r, values):
        if isinstance(value, Instance) and base in (above := ancestry(r, value.decl).classes):
            env = value.env if value.decl == base else substitute_env(r, above[base], value.env)
            return Instance(base, env)
    return Instance(base, tuple([(each, UNKNOWN_VALUES) for each in parameters(r, base)]))


def _applied(r: Context, hit: Hit, given: Sequence[Values]) -> Hit:
    own = parameters(r, hit.decl) if hit.decl.binding.type_params else ()
    solver = Solver(r, own)
    for position, values in enumerate(given) if own else ():
        solver.match(_wanted(r, Hit(hit.decl), position, values, len(given)), values)
    found = _known(r, solver)
    return hit._replace(env=(*[(each, found.get(each, UNKNOWN_VALUES)) for each in own], *hit.env))
