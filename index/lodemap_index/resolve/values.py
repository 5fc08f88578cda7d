"""What expressions evaluate to, and what names resolve to."""

from collections.abc import Iterable
from enum import Enum
from functools import cached_property
from typing import Final, NamedTuple

from msgspec import Struct

from lodemap_index.languages.spec import PRELUDE, Language, is_library
from lodemap_index.model.declarations import Binding, Scope
from lodemap_index.model.exprs import NONE, Operator, Projection
from lodemap_index.model.facts import Facts

_MOST_OPTIONS: Final = 48
_MOST_WRITTEN: Final = 128
_MOST_CONSTANTS: Final = 1024


class Origin(Enum):
    WORKSPACE = "ours, to search and to edit"
    LIBRARY = "an installed package's, or the standard library's"
    PRELUDE = "lodemap's sketch of the standard containers, which is never shown"


def origin_of(path: str) -> Origin:
    if path == PRELUDE:
        return Origin.PRELUDE
    return Origin.LIBRARY if is_library(path) else Origin.WORKSPACE


class Unit:
    """A module's facts. It outlasts the snapshots in which they are the same."""

    __slots__ = (
        "_extensions",
        "bindings",
        "digest",
        "exprs",
        "facts",
        "is_ours",
        "language",
        "origin",
        "path",
        "scopes",
    )

    def __init__(self, path: str, language: Language, facts: Facts, digest: bytes = b"") -> None:
        self.path, self.language = path, language
        self.origin = origin_of(path)
        self.is_ours = self.origin is Origin.WORKSPACE
        self._extensions: dict[str, list[int]] | None = None
        self.take(facts, digest)

    def take(self, facts: Facts, digest: bytes) -> None:
        """Later facts may differ from the first in their offsets alone."""
        self.facts, self.digest = facts, digest
        self.exprs, self.bindings, self.scopes = facts.exprs, facts.bindings, facts.scopes

    def __repr__(self) -> str:
        return f"Unit({self.path!r})"

    def extensions_of(self, name: str) -> list[int]:
        """The bindings that extend a type of that name."""
        if (by_name := self._extensions) is None:
            by_name = {}
            for number in self.facts.extensions:
                by_name.setdefault(self.bindings[number].name, []).append(number)
            self._extensions = by_name
        return by_name.get(name, [])


class Decl(NamedTuple):
    """A binding in a unit."""

    unit: Unit
    number: int

    @property
    def binding(self) -> Binding:
        return self.unit.bindings[self.number]

    @property
    def scope(self) -> Scope:
        return self.unit.scopes[self.binding.scope]

    @property
    def owner(self) -> "Decl | None":
        """The class or object of a member, or the function of a parameter."""
        if (number := self.binding.scope) == NONE:
            return None
        scope = self.unit.scopes[number]
        return (
            None if scope.kind == "module" or scope.owner == NONE else Decl(self.unit, scope.owner)
        )

    @property
    def is_member(self) -> bool:
        return self.owner is not None and self.scope.kind == "members"

    @property
    def is_ours(self) -> bool:
        return self.unit.is_ours

    @property
    def is_installed(self) -> bool:
        return self.unit.origin is Origin.LIBRARY


class _Value(Struct, frozen=True, cache_hash=True):
    pass


class Summary(NamedTuple):
    """Of a value, where types are computed."""

    free: frozenset[Decl]
    """The variables that are still open in it."""
    depth: int


class _Generic(_Value, frozen=True, dict=True):
    """A value that has type arguments."""

    @cached_property
    def summary(self) -> Summary:
        assert isinstance(self, Instance | Function | Deferred)
        inner = [_summary(value) for _, held in self.env for value in held]
        free = frozenset(captured_by(self)).difference([variable for variable, _ in self.env])
        depth = 1 + max([each.depth for each in inner], default=0)
        return Summary(free.union(*[each.free for each in inner]) or _CLOSED.free, depth)


class Instance(_Generic, frozen=True):
    """A value of a class or an object type. A variable missing from `env` stands for itself."""

    decl: Decl
    env: "Env" = ()
    items: "tuple[Values, ...] | None" = None


class Variable(_Value, frozen=True):
    """A type parameter or, where `decl` is a class, the receiver of one of its methods."""

    decl: Decl


class Meta(_Value, frozen=True):
    """The class of a value, or a namespace."""

    instance: "Instance | Variable"


class Function(_Generic, frozen=True):
    """A function, as one signature or several overloads."""

    signatures: tuple[Decl, ...]
    env: "Env" = ()
    bound: bool = False


class ModuleValue(_Value, frozen=True):
    unit: Unit


class Const(_Value, frozen=True):
    text: str
    language: Language


class Pending(_Value, frozen=True):
    """A part of a type parameter, which is taken once the parameter is known."""

    base: "Variable | Pending | Deferred"
    how: Projection
    operand: "Values | int"


class Deferred(_Generic, frozen=True):
    """A type operator, which is computed once its operands are known."""

    unit: Unit
    expr: int
    env: "Env" = ()
    is_part: bool = False
    """Whether it is one of an intersection, to which a branch that is `unknown` adds nothing."""


class Intersection(_Value, frozen=True):
    """A value of several of a library's types at once. Ours are listed as a union's options are."""

    parts: "Values"


class LibraryContainer(_Value, frozen=True):
    """A library's object that may hold ours: its members are external, their values unknown."""

    held: tuple[Decl, ...] = ()


class LibraryValue(_Value, frozen=True):
    """A value of a library's type, known by name. It can give back ours only through `args`."""

    name: str
    args: "tuple[Values, ...]" = ()


class Opaque(Enum):
    EXTERNAL = "a library's value, as is all that comes from it"
    UNKNOWN = "any value"


EXTERNAL: Final = Opaque.EXTERNAL
UNKNOWN: Final = Opaque.UNKNOWN

Value = (
    Instance
    | Variable
    | Meta
    | Function
    | ModuleValue
    | Const
    | Pending
    | Deferred
    | Intersection
    | LibraryContainer
    | LibraryValue
    | Opaque
)
Values = tuple[Value, ...]
"""The values that an expression may have; none for a null."""
Env = tuple[tuple[Decl, Values], ...]

UNKNOWN_VALUES: Final[Values] = (UNKNOWN,)
EXTERNAL_VALUES: Final[Values] = (EXTERNAL,)


class Hit(NamedTuple):
    """A declaration as reached through one receiver."""

    decl: Decl
    env: Env = ()
    bound: bool = False
    sketch: Values = ()
    """Its values as the prelude has them, where the real ones are too hard to work out."""
    held: Values | None = None
    """Its values, where a mapped type has given it others than it declares."""


class Resolution(NamedTuple):
    """What a name or a member resolves to. With no hits of ours and no doubt, it is external."""

    hits: tuple[Hit, ...] = ()
    rest: Values = ()
    """Its values beyond those of the hits."""
    open: bool = False
    """Whether it could also be any other declaration of that name."""
    suspects: tuple[Decl, ...] = ()
    """Classes among whose relatives it could be declared, or the very members that it could be."""

    @property
    def decls(self) -> list[Decl]:
        return list(dict.fromkeys(hit.decl for hit in self.hits if hit.decl.is_ours))

    @property
    def installed(self) -> list[Decl]:
        """The declarations in libraries."""
        return list(dict.fromkeys(hit.decl for hit in self.hits if hit.decl.is_installed))


NOTHING: Final = Resolution()
EXTERNAL_NAME: Final = Resolution((), EXTERNAL_VALUES)
UNRESOLVED: Final = Resolution((), UNKNOWN_VALUES, True)


def _most_options(first: Value) -> int:
    """A union that is written out, as of a protocol's messages, may be long."""
    first = first.parts[0] if isinstance(first, Intersection) else first
    is_written = isinstance(first, Instance) and first.decl.unit.language.computed_types
    return _MOST_WRITTEN if is_written else _MOST_OPTIONS


def union(parts: Iterable[Values]) -> Values:
    merged = tuple(dict.fromkeys([value for part in parts for value in part]))
    if len(merged) <= _MOST_OPTIONS or (
        len(merged) <= _MOST_CONSTANTS
        and sum(not isinstance(value, Const) for value in merged) <= _most_options(merged[0])
    ):
        return merged
    return (*merged[: _MOST_OPTIONS - 1], UNKNOWN)


_CLOSED: Final = Summary(frozenset(), 0)


def _summary(value: Value) -> Summary:
    match value:
        case _Generic():
            return value.summary
        case Variable(decl):
            return Summary(frozenset([decl]), 0)
        case Meta(instance):
            return _summary(instance)
        case Pending(base, _, operand):
            inner = [
                _summary(each) for each in (base, *(() if isinstance(operand, int) else operand))
            ]
        case Intersection(parts):
            inner = [_summary(each) for each in parts]
        case _:
            return _CLOSED
    return Summary(_CLOSED.free.union(*[e.free for e in inner]), 1 + max(e.depth for e in inner))


def free_in(values: Values) -> frozenset[Decl]:
    return _CLOSED.free.union(*[_summary(value).free for value in values])


def captured_by(value: Instance | Function | Deferred) -> list[Decl]:
    """The variables of the code around it that it may use."""
    if isinstance(value, Deferred):
        operator = value.unit.exprs[value.expr]
        assert isinstance(operator, Operator)
        return [Decl(value.unit, number) for number in operator.captures]
    decls = value.signatures if isinstance(value, Function) else (value.decl,)
    return [Decl(decl.unit, number) for decl in decls for number in decl.binding.captures]


def is_open(value: Value) -> bool:
    """Whether it is not yet known even what kind of type it is."""
    if isinstance(value, Intersection):
        return any(map(is_open, value.parts))
    return isinstance(value, Variable | Pending | Deferred)


def combine(resolutions: list[Resolution]) -> Resolution:
    if len(resolutions) == 1:
        return resolutions[0]
    return Resolution(
        tuple(dict.fromkeys([hit for resolved in resolutions for hit in resolved.hits])),
        union([resolved.rest for resolved in resolutions]),
        any(resolved.open for resolved in resolutions),
        tuple([suspect for resolved in resolutions for suspect in resolved.suspects]),
    )


def our_declarations(types: Iterable[Value]) -> list[Decl]:
    """The workspace's classes and functions that some values are, or contain."""
    found: list[Decl] = []
    seen: set[Value] = set()  # Types share their parts: written out, one may be far larger.
    pending = list(types)[::-1]
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        match value:
            case Instance(decl, env) if not decl.is_ours:
                pending += [inner for _, held in env for inner in held][::-1]
            case Instance(decl) | Variable(decl):
                found.append(decl)
            case Deferred(_, _, env):
                pending += [inner for _, held in env for inner in held][::-1]
            case Intersection(parts):
                pending += parts[::-1]
            case Meta(instance) | Pending(instance, "associated"):
                pending.append(instance)
            case Function(signatures) if signatures[0].is_ours:
                found.append(signatures[0])
            case LibraryContainer(held):
                found += held
            case LibraryValue(_, args):
                pending += [inner for held in args for inner in held][::-1]
    return list(dict.fromkeys(found))
