"""Lowering for languages in which assigning to a variable declares it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tree_sitter import Node

from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.model.declarations import END, Binding, Flag
from lodemap_index.model.exprs import NONE, Call, Either, Member


class FlowWalker(TypedWalker):
    def __init__(self, data: bytes, handlers: Mapping[str, Callable[[Any, Node], int]]) -> None:
        super().__init__(data, handlers, {})
        self.variables: dict[str, int] = {}
        """The variables in sight, each with the scope that holds it."""
        self.loop_start = END

    @contextmanager
    def own_variables(self, captured: Iterable[str] = ()) -> Iterator[None]:
        outer = self.variables, self.loop_start, self.proofs
        self.variables = {name: outer[0][name] for name in captured if name in outer[0]}
        self.loop_start, self.proofs = END, {}
        try:
            yield
        finally:
            self.variables, self.loop_start, self.proofs = outer

    @contextmanager
    def repeating(self, node: Node) -> Iterator[None]:
        outer, self.loop_start = self.loop_start, min(self.loop_start, node.start_byte)
        try:
            yield
        finally:
            self.loop_start = outer

    def assign(self, name: Node, value: int, after: int, until: int = 0) -> Binding:
        """Give a variable a value, which replaces its earlier ones from `after` to `until`."""
        text = self.text(name)
        self.forget(text)
        scope = self.variables.setdefault(text, self.scope)
        binding = self.bindings[self.declare(name, "variable", scope, value)]
        binding.visible_from, binding.certain_until = after, max(after, until)
        binding.loop_start = self.loop_start
        return binding

    def receive(self, name: Node, declared: int, flags: int = 0) -> None:
        """A parameter, which an assignment can replace."""
        self.variables[self.text(name)] = self.scope
        self.bindings[self.parameter(name, declared, flags)].certain_until = END

    def access(self, base: int, name: str, node: Node, role: int, assigned: int = NONE) -> int:
        return self.use(name, node, Member(base, name, applied=assigned), role)

    def attach(self, name: str, node: Node, value: int, flags: int = 0) -> int:
        """A field of the current type that an assignment makes."""
        scope, flags = self.members_of(self.frame.owner), flags | Flag.ATTACHED
        return self.bind(Binding(name, "field", scope, *node.byte_range, value, flags))

    def result(self, callee: int, call: Call) -> int:
        """What a call gives. Nothing says what a library returns, so that may be ours."""
        return self.add(Either(callee, self.add(call), NONE))


def loop(w: FlowWalker, node: Node) -> int:
    with w.repeating(node):
        w.statements(node.named_children)
    return NONE
