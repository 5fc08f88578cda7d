"""Work out type parameters where types are computed, and compared by their members.

Only those parts of the wanted type are followed that hold a parameter which is being sought, so
the size of a library's types costs little. What reaches a parameter only through a conditional
or a mapped type, or comes from an unknown value, counts where nothing else does.
"""

from collections.abc import Collection

from lodemap_index.model.declarations import CALL, CONSTRUCT, INDEX, Flag
from lodemap_index.model.exprs import NONE, Conditional, Mapped
from lodemap_index.resolve import mapped_types
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.assignability import primitive
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import (
    applied,
    concrete,
    operator_of,
    substitute,
    substitute_env,
)
from lodemap_index.resolve.inference import Solver
from lodemap_index.resolve.values import (
    UNKNOWN,
    UNKNOWN_VALUES,
    Const,
    Decl,
    Deferred,
    Function,
    Instance,
    Intersection,
    LibraryContainer,
    Meta,
    Opaque,
    Pending,
    Unit,
    Value,
    Values,
    Variable,
    free_in,
    union,
)

_DEEPEST = 8
_MOST_MEMBERS = 24
_MOST_COMPARISONS = 400
_ITERABLES = ("ReadonlyArray", "ArrayLike", "ConcatArray", "Iterable", "AsyncIterable")
_PROMISES = ("Promise", "PromiseLike")


class StructuralSolver(Solver):
    def __init__(self, r: Context, unknowns: Collection[Decl]) -> None:
        super().__init__(r, unknowns)
        self._seen: set[tuple[Value, Value]] = set()
        self._weak: dict[Decl, Values] = {}
        self._is_weak = False
        self.asking: tuple[Unit, int] | None = None
        """Where the callback starts whose context is sought. It and later ones tell nothing."""

    def finish(self) -> None:
        self.solved = self._weak | self.solved

    def match(self, wanted: Values, given: Values, depth: int = 0) -> None:
        if not given or not self._is_sought(wanted):
            return
        bare = [v.decl for v in wanted if isinstance(v, Variable) and v.decl in self._unknowns]
        shapes = [v for v in wanted if not isinstance(v, Variable | Opaque)]
        left = [
            value
            for value in given
            if True not in [self._match_one(shape, value, depth, bool(bare)) for shape in shapes]
        ]
        # In `T | Promise<T>`, only what is no promise is a `T`.
        for variable in bare if left else ():
            self._note(variable, tuple(left))

    def _is_sought(self, wanted: Values) -> bool:
        return not free_in(wanted).isdisjoint(self._unknowns)

    def _note(self, variable: Decl, values: Values) -> None:
        known = tuple([value for value in values if value is not UNKNOWN])
        found = self._weak if self._is_weak or not known else self.solved
        merged = union([found.get(variable, ()), values])
        found[variable] = tuple([value for value in merged if value is not UNKNOWN]) or merged

    def _weakly(self, wanted: Values, given: Value, depth: int) -> None:
        was_weak, self._is_weak = self._is_weak, True
        self.match(wanted, (given,), depth + 1)
        self._is_weak = was_weak

    def _match_one(self, shape: Value, given: Value, depth: int, exactly: bool) -> bool:
        """Whether the value is of that shape, and so of no other among the wanted ones."""
        if not self._is_sought((shape,)):
            return shape == given or (bool(primitive(shape)) and _is_same_primitive(shape, given))
        if isinstance(given, Opaque | LibraryContainer):
            for variable in free_in((shape,)).intersection(self._unknowns):
                self._weak.setdefault(variable, (UNKNOWN if given != Opaque.EXTERNAL else given,))
            return False
        self._comparisons += 1
        if depth > _DEEPEST or self._comparisons > _MOST_COMPARISONS:
            return False
        match shape:
            case Intersection(parts):
                for part in parts:
                    self.match((part,), (given,), depth)
            case Deferred():
                self._match_operator(shape, given, depth)
            case Pending(Variable() as rest, "element"):
                self._weakly((rest,), self._sequence(rest.decl.unit, [(given,)], False), depth)
            case Meta(inner) if isinstance(given, Meta):
                self.match((inner,), (given.instance,), depth + 1)
                return True
            case Function():
                return self._match_callback(shape, given, depth)
            case Instance():
                return self._match_object(shape, given, depth, exactly)
        return False

    def _match_operator(self, shape: Deferred, given: Value, depth: int) -> None:
        match shape.unit.exprs[shape.expr]:
            case Conditional(then=then, otherwise=otherwise, recurs=False):
                parts: tuple[int, ...] = then, otherwise
            case Mapped(source=source):
                parts = (source,)
            case _:
                parts = ()
        for part in parts:
            self._weakly(
                substitute(self._r, self._r.value(shape.unit, part), shape.env), given, depth
            )

    def _match_callback(self, shape: Function, given: Value, depth: int) -> bool:
        r, asked = self._r, shape.signatures[-1]
        options = given.parts if isinstance(given, Intersection) else (given,)
        called: Values = tuple([each for each in options if isinstance(each, Function | Meta)])
        called = called or _signatures(r, given, CALL)
        if not called:
            return False
        called = tuple([_erased(r, each) for each in called])
        own = called[0].signatures[-1] if isinstance(called[0], Function) else None
        if own is not None and self._waits_for_context(own):
            return True
        if self._is_sought(result := r.project((shape,), "result")):
            self.match(result, r.project(called, "result"), depth + 1)
        if own and isinstance(called[0], Function) and NONE not in _proofs(asked, own):
            proven = [
                substitute(r, r.value(each.unit, each.binding.denotes), function.env)
                for each, function in ((asked, shape), (own, called[0]))
            ]
            self.match(proven[0], proven[1], depth + 1)
        for position, number in enumerate(asked.binding.params):
            parameter = asked.unit.bindings[number]
            wanted = substitute(r, r.value(asked.unit, parameter.type), shape.env)
            if not self._is_sought(wanted):
                continue
            if parameter.flags & Flag.REST:
                self.match(wanted, self._taken(called, position), depth + 1)
            elif own is None or _is_written(own, position):
                self.match(wanted, r.project(called, "parameter", position), depth + 1)
        return True

    def _waits_for_context(self, function: Decl) -> bool:
        if self.asking is None or function.unit is not self.asking[0]:
            return False
        binding = function.binding
        is_written = all(_is_written(function, n) for n in range(len(binding.params)))
        return binding.at >= self.asking[1] and not is_written

    def _taken(self, called: Values, first: int) -> Values:
        """A function's parameters from some position on, as one sequence."""
        r, function = self._r, called[0]
        if isinstance(function, Meta):
            made = r.member(
                (function.instance,), function.instance.decl.unit.language.constructors[0]
            )
            function = next(iter(r.values_of(made)), UNKNOWN)
        if not isinstance(function, Function):
            return UNKNOWN_VALUES
        own = function.signatures[-1]
        listed = [own.unit.bindings[number] for number in own.binding.params[first:]]
        items = [substitute(r, r.value(own.unit, each.type), function.env) for each in listed]
        if not listed or not listed[-1].flags & Flag.REST:
            return (self._sequence(own.unit, items, True),)
        if len(items) == 1:
            return items[0]
        return (self._sequence(own.unit, [*items[:-1], r.project(items[-1], "element")], False),)

    def _sequence(self, unit: Unit, items: list[Values], is_exact: bool) -> Instance:
        decl = self._r.builtin(unit.language, unit.language.sequence)
        env = applied(self._r, decl, [union(items)])
        return Instance(decl, env, tuple(items) if is_exact else None)

    def _match_object(self, shape: Instance, given: Value, depth: int, exactly: bool) -> bool:
        r = self._r
        options = [value for value in concrete(r, (given,)) if isinstance(value, Instance)]
        if True in [self._match_by_name(shape, option, depth) for option in options]:
            return True
        if isinstance(given, Function | Meta):
            name = CALL if isinstance(given, Function) else CONSTRUCT
            self.match(signatures := _signatures(r, shape, name), (given,), depth + 1)
            if signatures or isinstance(given, Function):
                return bool(signatures)
        if (
            (options or isinstance(given, Meta))
            and not primitive(given)
            and (shape, given) not in self._seen
        ):
            self._seen.add((shape, given))
            was_weak, self._is_weak = self._is_weak, self._is_weak or exactly
            self._match_by_members(shape, given, options, depth)
            self._is_weak = was_weak
        return False

    def _match_by_name(self, shape: Instance, given: Instance, depth: int) -> bool:
        r, language = self._r, shape.decl.unit.language
        name = "" if shape.decl.is_ours else shape.decl.binding.name
        classes = ancestry(r, given.decl).classes
        if shape.items is not None and shape.decl in classes:
            for position, item in enumerate(shape.items):
                self.match(item, r.project((given,), "position", position), depth + 1)
        elif shape.decl in classes:
            is_own = given.decl == shape.decl
            held = dict(given.env if is_own else substitute_env(r, classes[shape.decl], given.env))
            for variable, wanted in shape.env:
                self.match(wanted, held.get(variable, (Variable(variable),)), depth + 1)
        elif name in _ITERABLES and shape.env:
            is_sequence = given.decl == r.builtin(language, language.sequence)
            chains = language.protocols["element"]
            if not is_sequence and not any(r.member((given,), c[0]).hits for c in chains):
                return False
            self.match(shape.env[0][1], r.project((given,), "element"), depth + 1)
        elif name in _PROMISES and shape.env:
            if (awaited := r.project((given,), "awaited")) == (given,):
                return False
            self.match(shape.env[0][1], awaited, depth + 1)
        else:
            return False
        return True

    def _match_by_members(
        self, shape: Instance, given: Value, options: list[Instance], depth: int
    ) -> None:
        r, language = self._r, shape.decl.unit.language
        if not shape.decl.is_ours and shape.decl.binding.name in (language.sequence, *_PROMISES):
            return
        if (operator := operator_of(shape.decl)) is not None and operator.source != NONE:
            sources = mapped_types.part(r, shape, operator.source)
            self._weakly(tuple([v for v in sources if isinstance(v, Variable)]), given, depth)
        own = [key for key in r.project((given,), "keys") if isinstance(key, Const)]
        wanted_keys = r.project((shape,), "keys")
        shared = set(own).intersection(wanted_keys)
        is_literal = not options or any(option.decl.binding.kind == "object" for option in options)
        required = [name for name in mapped_types.required_names(r, shape) if name.isidentifier()]
        if not is_literal and not {key.text for key in own}.issuperset(required):
            return
        for key in [key for key in own if key in shared][:_MOST_MEMBERS]:
            if not self._is_sought(wanted := r.values_of(r.member((shape,), key.text))):
                continue
            found = r.member((given,), key.text)
            if all((decl.unit, decl.binding.at) != self.asking for decl in found.decls):
                self.match(wanted, r.values_of(found), depth + 1)
        for name in CALL, CONSTRUCT:
            self.match(_signatures(r, shape, name), _signatures(r, given, name), depth + 1)
        if self._is_sought(held := r.project(_signatures(r, shape, INDEX), "result")):
            table = r.project(_signatures(r, given, INDEX), "result")
            entries = (r.values_of(r.member((given,), key.text)) for key in own[:_MOST_MEMBERS])
            self.match(held, table or union(entries), depth + 1)
        if operator is not None and operator.source == NONE:
            self._weakly_keys(mapped_types.part(r, shape, operator.keys), given, depth)

    def _weakly_keys(self, wanted: Values, given: Value, depth: int) -> None:
        for key in self._r.project((given,), "keys") if self._is_sought(wanted) else ():
            self._weakly(wanted, key, depth)


def _signatures(r: Context, value: Value, name: str) -> Values:
    found = r.member((value,), name)
    return r.values_of(found) if found.hits else ()


def _erased(r: Context, value: Value) -> Value:
    """A generic function as it is where nothing chooses its type arguments."""
    if not isinstance(value, Function) or not value.signatures[-1].binding.type_params:
        return value
    signature = value.signatures[-1]
    own = substitute_env(r, applied(r, signature, ()), value.env)
    return Function((signature,), own + value.env, value.bound)


def _proofs(*functions: Decl) -> list[int]:
    return [function.binding.denotes for function in functions]


def _is_written(function: Decl, position: int) -> bool:
    """Whether a parameter has a type of its own, and not just the one that is being sought."""
    params = function.binding.params
    return position < len(params) and function.unit.bindings[params[position]].type != NONE


def _is_same_primitive(wanted: Value, given: Value) -> bool:
    return not isinstance(wanted, Const) and primitive(wanted) == primitive(given)
