"""The walker for C#, and the spaces that its names are in."""

from collections.abc import Callable, Mapping
from typing import Any

from tree_sitter import Node

from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.model.exprs import NONE, OTHER, TYPE, Builtin, Project, Projection

STATIC = OTHER
"""Added to a member that its type's name can reach."""
CONTRACT = 1 << 4
"""Interfaces' members, and their explicit implementations, which no name reaches."""
EVERY_SPACE = (1 << 30) - 1
_GENERIC = 5


def type_space(arity: int) -> int:
    """`Box`, `Box<T>` and `Box<T, U>` are unrelated names, so none hides another."""
    return 1 << (_GENERIC + min(arity, 24)) if arity else TYPE


class CSharpWalker(TypedWalker):
    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers, contextual)
        self.namespace = ""
        self.enclosing = ""
        """The namespace and the types around, as the key under which partial members meet."""
        self.primary: dict[str, list[int]] = {}
        """The parameters of the type's primary constructor."""
        self.structs: set[int] = set()
        """The type parameters that are constrained to be structs."""
        self.conditional = NONE
        """The value before the nearest `?.`."""

    def extent_start(self, node: Node) -> int:
        return next((c for c in node.children if not c.is_extra), node).start_byte

    def project(self, base: int, how: Projection, operand: int = NONE) -> int:
        return NONE if base == NONE else self.add(Project(base, how, operand))

    def static(self, instance: int) -> int:
        return self.project(instance, "class")

    def awaited(self, task: int) -> int:
        return self.project(task, "awaited")

    def generic(self, name: str, *args: int) -> int:
        return self.add(Builtin(name, args))

    def inner_scope(self, names: dict[str, list[int]]) -> None:
        """Bring bindings of another scope to the front."""
        self.scopes[self.scope].names.update({name: [*found] for name, found in names.items()})


Handlers = dict[str, Callable[[CSharpWalker, Node], int]]
Contextual = dict[str, Callable[[CSharpWalker, Node, int], int]]


def children(node: Node | None, *kinds: str) -> list[Node]:
    return [] if node is None else [c for c in node.named_children if c.type in kinds]


def child(node: Node | None, *kinds: str) -> Node | None:
    return next(iter(children(node, *kinds)), None)


def after(node: Node, token: str) -> Node | None:
    """The node that follows a token."""
    passed = False
    for each in node.children:
        if passed and not each.is_extra and not each.type.startswith(("#", "preproc")):
            return each
        passed = passed or each.type == token
    return None
