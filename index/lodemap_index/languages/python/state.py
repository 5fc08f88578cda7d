"""Where the walk over a Python file is."""

from collections.abc import Callable, Mapping
from typing import Any

from tree_sitter import Node

from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import END, MODULE_SCOPE, Kind, Scope
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role


class PythonWalker(Walker):
    def __init__(self, data: bytes, handlers: Mapping[str, Callable[[Any, Node], int]]) -> None:
        super().__init__(data, handlers)
        self.block_end = END
        self.loop_start = END
        self.owner = NONE
        """The class whose method this is."""
        self.receiver = ""
        """That method's first parameter."""
        self.outer_names: dict[str, str] = {}
        """Names that the function declares `global` or `nonlocal`."""
        self.without_class: dict[int, int] = {}
        """For the scope of a generic member's signature, its twin that does not see the class."""

    def enclosing(self) -> int:
        """The scope that nested code sees: never a class's."""
        scope = self.without_class.get(self.scope, self.scope)
        while self.scopes[scope].kind == "members":
            scope = self.scopes[scope].parent
        return scope

    def function_scope(self, owner: int) -> int:
        return self.open_scope(Scope("function", self.enclosing(), {}, owner))

    def assign(self, node: Node, kind: Kind, value: int, visible_from: int) -> int:
        """Bind a name in the scope where Python would; NONE if that is an outer function's."""
        name = self.text(node)
        self.forget(name)
        outer = self.outer_names.get(name)
        if outer == "nonlocal":
            self.name(node, Role.WRITE)
            return NONE
        index = self.declare(node, kind, MODULE_SCOPE if outer else self.scope, value)
        if not outer:
            self.flows(index, visible_from)
        return index

    def flows(self, index: int, visible_from: int) -> None:
        binding = self.bindings[index]
        binding.visible_from = visible_from
        binding.certain_until = self.block_end
        binding.loop_start = self.loop_start
