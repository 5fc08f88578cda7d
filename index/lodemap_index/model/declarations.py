"""Scopes, the bindings in them, and the symbols that people see. Positions are byte offsets."""

from typing import Final, Literal

from msgspec import Struct

from lodemap_index.model.exprs import ANY_SPACE, NONE

SymbolKind = Literal[
    "class",
    "struct",
    "interface",
    "enum",
    "type",
    "namespace",
    "extension",
    "function",
    "method",
    "constructor",
    "property",
    "field",
    "variable",
    "constant",
    "macro",
    "test",
    "section",
    "rule",
    "route",
]
"""What people see. `struct`, `constructor` and the last three are no kinds of a binding."""
Kind = SymbolKind | Literal["module", "alias", "parameter", "type parameter", "object"]

CLASS_KINDS: Final = frozenset({"class", "interface", "enum"})
FUNCTION_KINDS: Final = frozenset({"function", "method", "property"})
DATA_KINDS: Final = frozenset({"field", "variable", "constant"})

MODULE_SCOPE: Final = 0
MODULE_BINDING: Final = 0
END: Final = 2**31 - 1

# Reserved member names, which no program can spell.
WHOLE: Final = "(module)"
"""The export that stands for the module itself, and the name under which imports are filed."""
CALL: Final = "(call)"
CONSTRUCT: Final = "(new)"
INDEX: Final = "(index)"
WILDCARD: Final = "_object"
"""The class of a prelude that stands for a type argument which is left open."""
PUBLIC: Final = "(public)"
"""The part of a library's module that our star imports take."""
AMBIENT: Final = "(module) "
"""Before a specifier, the key under which a file shares what it declares for that module."""


class Flag:
    """Bits of `Binding.flags`; plain integers, since they are tested in the hottest loops."""

    STATIC: Final = 1
    CLASS_BOUND: Final = 1 << 1  # A method that receives the class.
    SETTER: Final = 1 << 2
    OVERLOAD: Final = 1 << 3  # One signature of several, with no body.
    RECEIVER: Final = 1 << 4  # A parameter that a bound call fills by itself.
    OPTIONAL: Final = 1 << 5
    REST: Final = 1 << 6
    KEYWORD_REST: Final = 1 << 7
    KEYWORD_ONLY: Final = 1 << 8
    ATTACHED: Final = 1 << 9  # A member made by assigning to it: no bare name reaches it.
    PRIVATE: Final = 1 << 10  # Neither overrides nor is overridden.
    PART: Final = 1 << 11  # A type, or an extension of one, that is one piece of the whole.
    FORWARD: Final = 1 << 12  # A prototype: it announces what is defined elsewhere.
    FILE_ONLY: Final = 1 << 13  # A member that no other file sees.
    PACKAGE_ONLY: Final = 1 << 14
    HAS_RESULT: Final = 1 << 15  # A lambda whose syntax shows that it gives a value,
    HAS_NO_RESULT: Final = 1 << 16  # or that it gives none.
    GENERATED: Final = 1 << 19  # A tool writes it, from the name at which it lies.
    INDIRECT: Final = 1 << 20  # An extension of a reference to its type.


class Binding(Struct, array_like=True, gc=False, omit_defaults=True):
    """One place where a name gets a meaning.

    For a function, `type` and `value` describe its result. For a type parameter, `type` is its
    bound and `value` its default. An `alias` is another name for whatever `value` denotes. An
    `extension` adds its members and bases to the values of its `type`. A `namespace` with a `value`
    is one opening of that package.
    """

    name: str
    kind: Kind
    scope: int
    at: int
    end: int
    value: int = NONE
    flags: int = 0
    visible_from: int = 0
    certain_until: int = 0
    """Up to here, every path to a use passes this binding, so earlier ones cannot reach it."""
    loop_start: int = END
    symbol: int = NONE
    type: int = NONE
    params: tuple[int, ...] = ()
    members: int = NONE
    bases: tuple[int, ...] = ()
    space: int = ANY_SPACE
    type_params: tuple[int, ...] = ()
    denotes: int = NONE
    """What the name means as a type; for a predicate, what it proves of its first argument."""
    implements: int = NONE
    """For a key of a literal, the member that its context expects there."""
    twins: int = NONE
    """Finds the other declarations of the same thing, which other files may hold."""
    shape: tuple[str, ...] = ()
    """For an overload, the names of its parameters' types; empty for a type parameter.

    Where generics are not erased, a type that holds a type parameter is spelled out after a `?`.
    """
    receiver: int = NONE
    """For a function, the type that it declares for `this`."""
    metaclass: int = NONE
    """For a class, the class that makes it, and whose methods may give it members."""
    decorated: int = NONE
    """For a function, what its decorators make of it, which may have further members.

    For a class, the traits that are derived for it.
    """
    captures: tuple[int, ...] = ()
    """Where types are computed, the type parameters and classes around it that it may use."""


class Scope(Struct, array_like=True, gc=False, omit_defaults=True):
    """Names and their bindings.

    A `block` runs with its parent; a `function` runs later, so it sees every outer binding.
    In a `sequence` a name is visible only after its declaration, and each declaration is a new
    thing. `stars` are modules, types or receivers whose members are in scope, the last first.
    A scope with a `merge_key` also sees the names that other files share under that key.
    """

    kind: Literal["module", "members", "function", "block", "sequence"]
    parent: int
    names: dict[str, list[int]]
    owner: int = NONE
    stars: tuple[int, ...] = ()
    merge_key: str = ""


class Symbol(Struct, array_like=True, gc=False, omit_defaults=True):
    """A declaration that outlines and searches show. `start` to `end` includes decorators."""

    name: str
    kind: SymbolKind
    parent: int
    binding: int
    at: int
    name_end: int
    start: int
    end: int
    signature: tuple[int, int]
    line: int = 0
    end_line: int = 0
    doc: tuple[int, int] | None = None
    attached: bool = False
    owner: str = ""
    """The type of a member that is declared outside it."""

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


class Surface(Struct, array_like=True, gc=False):
    """What a file declares, and why the list may be incomplete."""

    symbols: list[Symbol]
    problem: str = ""
    extended: list[str] = []
    """The names of the types that it adds members or bases to."""
