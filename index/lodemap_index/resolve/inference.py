"""Work out type parameters by matching what a signature asks for with what it is given."""

from collections.abc import Collection

from lodemap_index.model.declarations import CALL, CONSTRUCT
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry, derives
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, substitute, substitute_env
from lodemap_index.resolve.impls import as_trait
from lodemap_index.resolve.values import (
    UNKNOWN,
    Const,
    Decl,
    Env,
    Function,
    Instance,
    Meta,
    Opaque,
    Value,
    Values,
    Variable,
    union,
)

_DEEPEST = 5
_MOST_MEMBERS = 12
_MOST_COMPARISONS = 300


class Solver:
    def __init__(self, r: Context, unknowns: Collection[Decl]) -> None:
        self._r, self._unknowns = r, unknowns
        self._comparisons = 0
        self.solved: dict[Decl, Values] = {}

    def match(self, wanted: Values, given: Values, depth: int = 0) -> None:
        bare = [v.decl for v in wanted if isinstance(v, Variable) and v.decl in self._unknowns]
        shapes = [v for v in wanted if isinstance(v, Instance | Function | Meta)]
        left = []
        for value in given:
            matched = [self._match_shape(shape, value, depth, bool(bare)) for shape in shapes]
            if not any(matched):
                left.append(value)
        # In `T | Promise<T>`, only what is no promise is a `T`.
        for variable in bare if left else ():
            known = self.solved.get(variable, ())
            merged = union([known, tuple(left)])
            self.solved[variable] = tuple([v for v in merged if v is not UNKNOWN]) or merged

    def seeks(self, variable: Decl) -> bool:
        return variable in self._unknowns

    def finish(self) -> None:
        """Called once all has been matched."""

    def _match_shape(self, shape: Value, given: Value, depth: int, exactly: bool) -> bool:
        self._comparisons += 1
        if depth > _DEEPEST or self._comparisons > _MOST_COMPARISONS or isinstance(given, Opaque):
            return False
        r = self._r
        match shape, given:
            case Meta(inner), Meta(actual):
                self.match((inner,), (actual,), depth + 1)
                return True
            case Function(), _ if isinstance(given, Function | Meta) or not exactly:
                self._match_function(shape, given, depth)
                return True
            case Instance(decl, env), _ if env or decl.binding.kind == "object":
                options = concrete(r, (given,))
                return True in [self._match_instance(shape, v, depth, exactly) for v in options]
        return False

    def _match_function(self, shape: Function, given: Value, depth: int) -> None:
        r = self._r
        self.match(r.project((shape,), "result"), r.project((given,), "result"), depth + 1)
        for position in range(len(shape.signatures[0].binding.params)):
            if not _takes_from_context(given, position):
                taken = r.project((given,), "parameter", position)
                self.match(r.project((shape,), "parameter", position), taken, depth + 1)

    def _match_instance(self, shape: Instance, given: Value, depth: int, exactly: bool) -> bool:
        r = self._r
        if shape.decl.unit.language.implicit_traits and shape.decl.binding.kind == "interface":
            given = as_trait(r, given, shape.decl) or UNKNOWN
        if isinstance(given, Instance):
            if shape.items is not None:
                for position, item in enumerate(shape.items):
                    self.match(item, r.project((given,), "position", position), depth + 1)
                return True
            inherited = ancestry(r, given.decl).classes.get(shape.decl)
            if inherited is not None:
                env = (
                    given.env
                    if given.decl == shape.decl
                    else substitute_env(r, inherited, given.env)
                )
                actual = dict(env)
                for variable, wanted in shape.env:
                    self.match(wanted, actual.get(variable, (Variable(variable),)), depth + 1)
                return True
        if shape.decl.is_installed and _is_awaitable(r, shape.decl):
            self.match(r.project((shape,), "awaited"), r.project((given,), "awaited"), depth + 1)
            return False
        if not exactly and depth < 3:
            self._match_members(shape, given, depth)
        return False

    def _match_members(self, shape: Instance, given: Value, depth: int) -> None:
        """Match a type by its members, where the value does not name it as a base."""
        r = self._r
        if isinstance(given, Function | Meta):
            for name in CALL, CONSTRUCT:
                if (signature := r.member((shape,), name)).hits:
                    self.match(r.values_of(signature), (given,), depth + 1)
        elif isinstance(given, Instance) and _lists_members(shape.decl, given.decl):
            lister = given.decl if given.decl.binding.kind == "object" else shape.decl
            members = lister.binding.members
            for name in list(lister.unit.scopes[members].names if members != NONE else ())[
                :_MOST_MEMBERS
            ]:
                wanted, actual = r.member((shape,), name), r.member((given,), name)
                if wanted.hits and actual.hits:
                    self.match(r.values_of(wanted), r.values_of(actual), depth + 1)


def _lists_members(wanted: Decl, given: Decl) -> bool:
    """The prelude's classes, and the installed ones that are no protocols, go by their names."""
    is_protocol = wanted.is_installed and wanted.binding.kind != "class"
    return wanted.is_ours or given.is_ours or is_protocol


def _takes_from_context(given: Value, position: int) -> bool:
    """Whether a callback's parameter has no type but the one that is being worked out."""
    if not isinstance(given, Function):
        return False
    decl = given.signatures[0]
    params = decl.binding.params
    return position >= len(params) or decl.unit.bindings[params[position]].type == NONE


def may_accept(r: Context, wanted: Values, given: Values, env: Env) -> bool:
    """False only where no given value can be of a wanted type; it tells overloads apart."""
    options = [
        option
        for value in substitute(r, wanted, env)
        for option in ([value] if isinstance(value, Const) else concrete(r, (value,)))
    ]
    if not wanted:  # It takes only a null.
        return not given or any(
            not isinstance(g, Instance | Const | Meta | Function) for g in given
        )
    return not options or not given or any(_fits(r, w, g) for w in options for g in given)


def _fits(r: Context, wanted: Value, given: Value) -> bool:
    is_installed = isinstance(wanted, Instance) and wanted.decl.is_installed
    if is_installed and isinstance(wanted, Instance) and wanted.decl.unit.language.nominal:
        return any(_is_instance(r, wanted.decl, each) for each in concrete(r, (given,)))
    match wanted, given:
        case Meta(), Const():
            return False
        case Meta(), Instance(decl):
            return not decl.is_installed or decl.binding.name == decl.unit.language.universal.get(
                "class"
            )
        case Const(text), Const(other):
            return text == other
        case Const(), Function() | Meta():
            return False
        case Const(), Instance(decl):
            return not decl.is_ours and not given.env
        case Function(), Const():
            return False
        case Function(), Instance():
            return bool(r.member((given,), given.decl.unit.language.call_member).hits)
        case Instance(decl), Function():
            return bool(r.member((wanted,), decl.unit.language.call_member).hits)
        case Instance(decl), Const():
            return not decl.is_ours or decl.binding.kind == "enum"
        case Instance(decl), Instance(actual) if decl.binding.kind == "class":
            above = ancestry(r, actual)
            plain = not (decl.is_ours or actual.is_ours or wanted.env or given.env)
            return decl in above.classes or above.unknown or plain
    return True


def _is_instance(r: Context, wanted: Decl, given: Value) -> bool:
    """An installed class, unlike one of the prelude, states all of its bases and members."""
    if isinstance(given, Function | Meta):
        return wanted.binding.kind == "interface" or isinstance(given, Meta)
    if not isinstance(given, Instance) or _is_awaitable(r, wanted):
        return True
    above, members = ancestry(r, given.decl), wanted.binding.members
    if wanted in above.classes or above.unknown or above.unread:
        return True
    if wanted.binding.kind != "interface":
        return (given.decl.binding.name, wanted.binding.name) in wanted.unit.language.promotions
    names = list(wanted.unit.scopes[members].names if members != NONE else ())[:_MOST_MEMBERS]
    found = (r.member((given,), name) for name in names if name != "__slots__")
    return all(each.installed or each.decls for each in found)


def _is_awaitable(r: Context, decl: Decl) -> bool:
    language = decl.unit.language
    return bool(language.awaitable) and derives(r, decl, r.builtin(language, language.awaitable))
