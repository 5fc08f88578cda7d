"""Expressions: what the resolver needs to know of code and annotations to find their types.

A file's expressions live in one table and point at each other, at bindings and at scopes by
number. An annotation is lowered to an expression that yields the values it describes, so
`x: list[A]` and `x = [A()]` are evaluated alike.
"""

from typing import Final, Literal

from msgspec import Struct

NONE: Final = -1
"""No entry. As an expression, it evaluates to an unknown value."""

VALUE: Final = 1
TYPE: Final = 2
CALLABLE: Final = 4
"""Where a method and a field may share a name."""
OTHER: Final = 8
"""A language's further space of names: struct tags, or macros."""
ANY_SPACE: Final = VALUE | TYPE | CALLABLE | OTHER

BY_NUMBER: Final = ("number",)
"""The `shape` of an index signature that takes no names."""


class _Expr(Struct, array_like=True, gc=False, omit_defaults=True):
    pass


class Name(_Expr, tag=0):
    """A name looked up outwards from `scope`, as seen from byte `at`."""

    name: str
    scope: int
    at: int
    space: int = ANY_SPACE
    applied: int = NONE
    """The `Call` or `Typed` that it is the head of, whose arguments tell overloads apart."""


class Member(_Expr, tag=1):
    """`base.name`."""

    base: int
    name: str
    space: int = ANY_SPACE
    applied: int = NONE
    """As for a `Name`; where it is assigned to, in a language that is not static, the value."""
    scope: int = NONE
    """Where it stands, if extensions count only where the class that holds them is imported."""
    context: int = NONE
    """For a reference to a method, what it flows into, which chooses among the overloads."""


class Call(_Expr, tag=2):
    """A call. `keywords` names the last of `args`; `expected` is what the result flows into.

    An empty keyword marks a trailing closure, which goes to the last parameter that is still free.
    """

    callee: int
    args: tuple[int, ...] = ()
    keywords: tuple[str, ...] = ()
    type_args: tuple[int, ...] = ()
    constructs: bool = False
    expected: int = NONE
    spreads: bool = False


class Keyword(_Expr, tag=3):
    """The parameter that `name=` stands for in a call."""

    call: int
    name: str


class Argument(_Expr, tag=4):
    """What a call expects of one argument: the context of a callback or a literal."""

    call: int
    position: int
    entry: int = NONE
    """For a callback in a literal, where it starts: the literal's other entries then count."""


class Typed(_Expr, tag=5):
    """Values of the type that `name` denotes, given these type arguments."""

    name: int
    args: tuple[int, ...] = ()
    keywords: tuple[str, ...] = ()
    """Names the last of `args`."""


class Builtin(_Expr, tag=6):
    """An instance of a class of the language's prelude."""

    name: str
    args: tuple[int, ...] = ()


class Items(_Expr, tag=7):
    """A sequence whose positions have types of their own."""

    items: tuple[int, ...]


class Constant(_Expr, tag=8):
    """One particular string, number or truth value, as a tag or a key."""

    text: str


class Union(_Expr, tag=9):
    """Any of the options; with none, a null value."""

    options: tuple[int, ...] = ()


Projection = Literal[
    "element",  # what a loop over it yields
    "awaited",
    "pointee",  # what a smart pointer holds, else the value itself
    "entered",  # what a `with` statement binds
    "position",  # item `operand` of a destructured sequence
    "item",  # `base[operand]`, where operand is an expression
    "parameter",  # parameter `operand` of a function
    "annotation",  # the declared type of parameter `operand`, counting a receiver
    "receiver",  # the declared type of a function's receiver
    "result",  # what a function returns
    "class",  # the class of an instance
    "instance",  # an instance of a class
    "associated",  # the associated type that the expression `operand` names
    "singleton",  # the one instance of a class that has no constructor, else the value itself
    "keys",  # the names of its members
    "computed",  # the result of a type operator, if its operands are known
    "assumed",  # what that may be, whatever they turn out to be
]


class Project(_Expr, tag=10):
    """A part of a value."""

    base: int
    how: Projection
    operand: int = NONE


class Declared(_Expr, tag=11):
    """The function, class, object or type parameter that a binding declares."""

    binding: int


class Self(_Expr, tag=12):
    """The receiver of a method of `owner`."""

    owner: int


class Super(_Expr, tag=13):
    """The receiver, with lookup starting after `owner`."""

    owner: int


class Module(_Expr, tag=14):
    """The module that an import names. `whole` asks for what it exports in its own place."""

    specifier: str
    whole: bool = False


Test = Literal[
    "class",  # `subject` is an instance of the classes `operand`
    "guard",  # the predicate `operand` accepts `subject`
    "tag",  # `subject.member` equals one of the constants `operand`
]


class Narrowed(_Expr, tag=15):
    """`subject`, where a test on it is known to hold or to fail."""

    subject: int
    test: Test
    operand: int
    holds: bool
    member: str = ""


class Either(_Expr, tag=16):
    """`then` if `test` leads to a declaration, else `otherwise`: what syntax alone cannot tell."""

    test: int
    then: int
    otherwise: int
    yields_to_ours: bool = False
    """Whether a library's declaration counts only where `otherwise` cannot be one of ours."""


class Intersect(_Expr, tag=17):
    """Values that are of all these types."""

    parts: tuple[int, ...]


class Operator(_Expr):
    """A type that is computed from others, which waits until those are known."""

    captures: tuple[int, ...]
    """The type parameters that it uses, and the classes whose `this` it does."""


class Lookup(Operator, tag=18):
    """The type `base[key]`."""

    base: int
    key: int


class KeysOf(Operator, tag=19):
    """The names of a type's members."""

    base: int


class Conditional(Operator, tag=20):
    """The type `checked extends wanted ? then : otherwise`."""

    checked: int
    wanted: int
    then: int
    otherwise: int
    inferred: tuple[int, ...] = ()
    """The type parameters that `wanted` declares."""
    spread: int = NONE
    """The type parameter that `checked` is, whose options are then checked one by one."""
    recurs: bool = False
    is_rough: bool = False
    """Whether `wanted` takes more than was written, so that a match proves nothing."""


class Mapped(Operator, tag=21):
    """The type `{[variable in keys as renamed]: template}`, which the object `holder` denotes."""

    holder: int
    variable: int
    keys: int
    template: int
    source: int = NONE
    """The type whose members declare its own."""
    renamed: int = NONE
    takes_all: bool = False
    """Whether the keys are just those of the source."""
    copies: bool = False
    """Whether the members keep the source's types."""
    is_optional: bool = False


class Template(Operator, tag=22):
    """The strings that have a value of each hole between two of the texts."""

    texts: tuple[str, ...]
    holes: tuple[int, ...]


Expr = (
    Name
    | Member
    | Call
    | Keyword
    | Argument
    | Typed
    | Builtin
    | Items
    | Constant
    | Union
    | Project
    | Declared
    | Self
    | Super
    | Module
    | Narrowed
    | Either
    | Intersect
    | Lookup
    | KeysOf
    | Conditional
    | Mapped
    | Template
)
