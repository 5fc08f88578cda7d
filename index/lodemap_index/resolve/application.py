"""Pair a call's arguments with a signature: whether they fit, and what types follow from them."""

from functools import partial

from msgspec.structs import replace

from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, Call, Declared, Member, Union
from lodemap_index.resolve import applicability, boundary, target_typing
from lodemap_index.resolve.assignability import may_take
from lodemap_index.resolve.bindings import result
from lodemap_index.resolve.callees import (
    Callee,
    accepted,
    callees,
    parameter_at,
    visible_parameters,
)
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import default, parameters, substitute
from lodemap_index.resolve.impls import left_open
from lodemap_index.resolve.inference import Solver, may_accept
from lodemap_index.resolve.overloads import EXACT, UNFIT, closeness, uninferred
from lodemap_index.resolve.structural_inference import StructuralSolver
from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    Decl,
    Env,
    Hit,
    Instance,
    Unit,
    Values,
    Variable,
    free_in,
    union,
)
from lodemap_index.resolve.visibility import is_kept_from

_SPARE = Flag.OPTIONAL | Flag.REST | Flag.KEYWORD_REST


class Application:
    """One signature, paired with the arguments of one call."""

    def __init__(
        self, r: Context, unit: Unit, call: Call, callee: Callee, signature: Decl | None
    ) -> None:
        self.r, self.unit, self.call, self.signature = r, unit, call, signature
        self.makes = callee.makes
        function = callee.function
        self.env = function.env if function else ()
        self.listed = (
            visible_parameters(signature, function.bound) if signature and function else []
        )
        positional = len(call.args) - len(call.keywords)
        named = {parameter.binding.name: parameter for parameter in self.listed if call.keywords}
        self.receivers = [parameter_at(self.listed, position) for position in range(positional)]
        for keyword in call.keywords:
            free = (p for p in reversed(self.listed) if p not in self.receivers)
            self.receivers.append(named.get(keyword) if keyword else next(free, None))

    @property
    def runs(self) -> Decl | None:
        """The function that is called, or the class that is made."""
        return self.signature if self.makes is None else self.makes.decl

    def has_room(self) -> bool:
        flags = {parameter: parameter.binding.flags for parameter in self.listed}
        takes_keywords = any(f & Flag.KEYWORD_REST for f in flags.values())
        positional = len(self.call.args) - len(self.call.keywords)
        if None in (self.receivers[:positional] if takes_keywords else self.receivers):
            return False
        missing = any(not f & _SPARE and p not in self.receivers for p, f in flags.items())
        return self.call.spreads or not missing

    def fits(self) -> bool:
        if self.unit.language.computed_types:
            return self._fits_by_members()
        return all(
            may_accept(self.r, accepted(self.r, parameter), self.r.value(self.unit, arg), self.env)
            for parameter, arg in zip(self.receivers, self.call.args, strict=True)
            if parameter is not None and not self._needs_context(arg, of_functions=False)
        )

    def _fits_by_members(self) -> bool:
        r, call = self.r, self.call
        own = parameters(r, self.signature) if self.signature else ()
        if self.makes is None and len(call.type_args) > len(own):
            return False
        given = [r.value(self.unit, arg) for arg in call.type_args]
        env = (*zip(own, given, strict=False), *self.env)
        for parameter, arg in zip(self.receivers, call.args, strict=True):
            wanted = substitute(r, accepted(r, parameter), env) if parameter else UNKNOWN_VALUES
            bounded = union(
                substitute(r, r.value(v.decl.unit, v.decl.binding.type), env)
                if isinstance(v, Variable) and v.decl in own
                else (v,)
                for v in wanted
            )
            if UNKNOWN not in bounded and not may_take(r, bounded, r.value(self.unit, arg)):
                return False
        return True

    def rank(self) -> int:
        """How well the arguments fit, as a compiler would weigh them."""
        r, language = self.r, self.unit.language
        total = -sum(parameter not in self.receivers for parameter in self.listed)
        for parameter, arg in zip(self.receivers, self.call.args, strict=True):
            if parameter is None or self._needs_context(arg, of_functions=False):
                continue
            given, declared = (
                _alone(r, self.unit, arg),
                r.value(parameter.unit, parameter.binding.type),
            )
            fit = closeness(r, language, substitute(r, declared, self.env), given)
            if any(isinstance(v, Variable) and v.decl.owner != self.signature for v in declared):
                fit = uninferred(fit) if language.exact_generics else fit
            if parameter.binding.flags & Flag.REST:
                each = closeness(
                    r, language, substitute(r, accepted(r, parameter), self.env), given
                )
                fit = max(fit - 1 if len(self.call.args) == len(self.listed) else UNFIT, each - 2)
            total += fit
        total += self._receiver_fit()
        generic = len(self.signature.binding.type_params) if self.signature else 0
        if self.call.type_args and self.makes is None and generic != len(self.call.type_args):
            return total + UNFIT
        if applicability.is_known(r, language):
            return total  # What is more specific for certain has been chosen already.
        return total - (generic if language.exact_generics else bool(generic))

    def _receiver_fit(self) -> int:
        """What it costs that the receiver is an argument; a type's own method pays nothing."""
        params = self.signature.binding.params if self.signature and self.env else ()
        if not self.signature or len(params) <= len(self.listed):
            return 0
        declared = self.signature.unit.bindings[params[0]].type
        if declared == NONE or not self.unit.language.overloads:
            return 0
        wanted = self.r.value(self.signature.unit, declared)
        return closeness(self.r, self.unit.language, wanted, self.env[-1][1]) - EXACT - 1

    def result(self) -> Values:
        r, makes = self.r, self.makes
        if makes is None:
            assert self.signature is not None
            returned = result(r, self.signature)
            return (
                returned
                if returned == UNKNOWN_VALUES
                else substitute(r, returned, self._solve(None))
            )
        if isinstance(makes, Instance) and (stated := self._stated_result(makes)):
            return stated
        if isinstance(makes, Variable) or makes.env or not (own := parameters(r, makes.decl)):
            return (makes,)
        solved = dict(self._solve(None))
        return (Instance(makes.decl, tuple([(p, solved.get(p, UNKNOWN_VALUES)) for p in own])),)

    def _stated_result(self, makes: Instance) -> Values:
        """A constructor may spell out what it makes: `__new__` as its result, others as `self`."""
        if self.signature is None or not self.signature.is_installed or makes.env:
            return ()
        unit, binding = self.signature.unit, self.signature.binding
        receiver = [unit.bindings[p] for p in binding.params[:1]]
        stated = [binding.type, *(p.type for p in receiver if p.flags & Flag.RECEIVER)]
        own = [
            value
            for each in (stated if self.signature.owner == makes.decl else ())
            for value in self.r.value(unit, each)
            if (isinstance(value, Instance) and value.env)
            or (isinstance(value, Variable) and value.decl != makes.decl)
        ]
        return substitute(self.r, tuple(own[:1]), self._solve(None)) if own else ()

    def expectation(self, position: int, entry: int) -> Values:
        parameter = self.receivers[position] if position < len(self.receivers) else None
        if parameter is None:
            is_theirs = self.runs is not None and self.runs.is_installed
            return boundary.expected(UNKNOWN_VALUES) if is_theirs else UNKNOWN_VALUES
        env = self._solve(position, entry)
        if self.unit.language.computed_types:
            env += self._bounded(env)
        wanted = substitute(self.r, accepted(self.r, parameter), env)
        return boundary.expected(wanted) if parameter.is_installed else wanted

    def _solve(self, asking: int | None, entry: int = NONE) -> Env:
        """The call's type arguments, leaving out what depends on the argument that is asking."""
        r, call = self.r, self.call
        own = list(parameters(r, self.signature)) if self.signature else []
        if isinstance(self.makes, Instance) and not self.makes.env:
            own = [*parameters(r, self.makes.decl), *own]
        elif self.signature and not self.signature.binding.type_params:
            own = [variable for variable in own if all(variable != v for v, _ in self.env)]
        own += (unnamed := left_open(self.env))
        if not own:
            return self.env
        solver = self._solver(own)
        if call.type_args:
            given = [r.value(self.unit, arg) for arg in call.type_args]
            solver.solved.update(zip(own, given, strict=False))
        elif applicability.is_known(r, self.unit.language):
            env = tuple([(variable, held) for variable, held in self.env if variable not in own])
            method, alone = (
                self.signature and Hit(self.signature, env),
                partial(_alone, r, self.unit),
            )
            solver.solved.update(
                target_typing.solved(r, self.unit, call, method, own, self._made(), asking, alone)
            )
        else:
            self._match_receiver(solver)
            self._match_arguments(solver, asking)
            if isinstance(solver, StructuralSolver) and asking is not None and entry != NONE:
                solver.asking = self.unit, entry
                self._match_argument(solver, asking)
            solver.finish()
            if call.expected >= 0 and any(variable not in solver.solved for variable in own):
                self._match_context(solver, own)
        if self.unit.language.structural or self.unit.language.implicit_traits:
            self._match_bounds(solver, own)
        solved = tuple(solver.solved.items())
        for variable in own:
            if variable not in solver.solved and (asking is None or call.type_args):
                around = self.env if self.unit.language.computed_types else ()
                solved += ((variable, default(r, variable, solved + around)),)
        outer = [(v, held) for v, held in self.env if v not in own]
        if self.makes is not None or unnamed:
            outer = [(v, substitute(r, held, solved)) for v, held in outer]
        return (*solved, *outer)

    def _match_bounds(self, solver: Solver, own: list[Decl]) -> None:
        """In `[M ~map[K]V, K, V any]`, what `M` is tells the others."""
        inner = Solver(self.r, [variable for variable in own if variable not in solver.solved])
        for variable, held in solver.solved.items() if len(solver.solved) < len(own) else ():
            inner.match(self.r.value(variable.unit, variable.binding.type), held)
        solver.solved.update(inner.solved)

    def _bounded(self, env: Env) -> Env:
        """A parameter that is still open stands for its bound, which may name the others."""
        r, known = self.r, dict(env)
        own = parameters(r, self.signature) if self.signature else ()
        bounds = [(v, r.value(v.unit, v.binding.type)) for v in own if v not in known]
        return tuple([(v, substitute(r, b, env)) for v, b in bounds if free_in(b) & known.keys()])

    def _solver(self, unknowns: list[Decl]) -> Solver:
        kind = StructuralSolver if self.unit.language.computed_types else Solver
        return kind(self.r, unknowns)

    def _match_receiver(self, solver: Solver) -> None:
        stated = self.signature.binding.receiver if self.signature else NONE
        if self.signature and stated != NONE and self.env and self.unit.language.computed_types:
            solver.match(self.r.value(self.signature.unit, stated), self.env[-1][1])
        first = self.signature.binding.params[:1] if self.signature and self.env else ()
        if self.signature and first and Decl(self.signature.unit, first[0]) not in self.listed:
            declared = self.signature.unit.bindings[first[0]].type
            if declared != NONE and self.env[-1][0].binding.kind != "type parameter":
                solver.match(self.r.value(self.signature.unit, declared), self.env[-1][1])

    def _match_arguments(self, solver: Solver, asking: int | None) -> None:
        for position, arg in enumerate(self.call.args):
            is_earlier = asking is None or position < asking
            if is_earlier or not (position == asking or self._needs_context(arg, True)):
                self._match_argument(solver, position)

    def _match_argument(self, solver: Solver, position: int) -> None:
        r, parameter = self.r, self.receivers[position]
        if parameter is None or parameter.binding.type == NONE:
            return
        env = self.env if self.makes is not None or left_open(self.env) else ()
        if self.unit.language.computed_types:
            env = env or tuple([pair for pair in self.env if not solver.seeks(pair[0])])
        wanted = substitute(r, accepted(r, parameter), env)
        solver.match(wanted, r.value(self.unit, self.call.args[position]))

    def _made(self) -> Values:
        """The result, in terms of the type parameters."""
        r = self.r
        if isinstance(self.makes, Instance):
            generic = tuple([(p, (Variable(p),)) for p in parameters(r, self.makes.decl)])
            return (Instance(self.makes.decl, generic),)
        return r.value(self.signature.unit, self.signature.binding.type) if self.signature else ()

    def _match_context(self, solver: Solver, own: list[Decl]) -> None:
        r, returned = self.r, self._made()
        context = self._solver([variable for variable in own if variable not in solver.solved])
        context.match(returned, r.value(self.unit, self.call.expected))
        solver.solved.update(context.solved)

    def _needs_context(self, arg: int, of_functions: bool) -> bool:
        expr = self.unit.exprs[arg] if arg != NONE else None
        if isinstance(expr, Declared):
            return of_functions and self.unit.bindings[expr.binding].kind == "function"
        is_inferred = isinstance(expr, Call) and expr.expected != NONE and bool(expr.args)
        return is_inferred and (of_functions or not self.unit.language.boxes)


def _alone(r: Context, unit: Unit, arg: int) -> Values:
    """An argument's values, as far as they do not rest on the call that it is given to."""
    match unit.exprs[arg] if unit.language.boxes and arg != NONE else None:
        case Call(expected=expected) if expected != NONE:
            return r.once(_result_alone, (unit, arg), (), UNKNOWN_VALUES, unit)
        case Member(base, name, space, context=context) if context != NONE:
            return target_typing.functions(r, r.member(r.value(unit, base), name, space))
        case Union(options):
            return union([_alone(r, unit, option) for option in options])
    return r.value(unit, arg)


def _result_alone(r: Context, key: tuple[Unit, int]) -> Values:
    unit, number = key
    call = unit.exprs[number]
    assert isinstance(call, Call)
    options = best_overloads(r, unit, replace(call, expected=target_typing.ALONE))
    if any(
        each.makes or (each.signature and each.signature.binding.type_params) for each in options
    ):
        return union([option.result() for option in options])
    return r.value(unit, number)


def best_overloads(r: Context, unit: Unit, call: Call) -> list[Application]:
    """The overloads that fit best; several where the arguments' types do not tell."""
    options = [
        Application(r, unit, call, callee, signature)
        for callee in callees(r, r.value(unit, call.callee), call.constructs)
        if isinstance(callee, Callee)
        for signature in (callee.function.signatures if callee.function else (None,))
    ]
    if len(options) > 1:
        options = [option for option in options if option.has_room()] or options
    is_own = all(o.signature.unit.language is unit.language for o in options if o.signature)
    if len(options) > 1 and is_own and applicability.is_known(r, unit.language):
        given = [applicability.bounded(r, unit, _alone(r, unit, arg)) for arg in call.args]
        options = [
            o for o in options if o.signature and not is_kept_from(unit, o.signature)
        ] or options
        calls = [(Hit(each.signature, each.env), given) for each in options if each.signature]
        options = [options[position] for position in applicability.best(r, calls)] or options
    if len(options) > 1:
        ranks = [option.rank() for option in options]
        options = [
            option for option, rank in zip(options, ranks, strict=True) if rank == max(ranks)
        ]
    return options
