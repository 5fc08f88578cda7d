"""Where the walk over a Rust file is."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tree_sitter import Node

from lodemap_index.languages.rust.modules import CRATES, MACROS
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.model.declarations import MODULE_BINDING, MODULE_SCOPE, Scope
from lodemap_index.model.exprs import NONE, TYPE, Module


class RustWalker(TypedWalker):
    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers, contextual)
        self.bindings[MODULE_BINDING].space = TYPE
        self.crates, macros = self.add(Module(CRATES)), self.add(Module(MACROS))
        self.outermost = self.open_scope(Scope("block", NONE, {}, stars=(macros, self.crates)))
        self.scopes[MODULE_SCOPE].parent, self.scopes[MODULE_SCOPE].stars = (
            self.outermost,
            (macros,),
        )
        self.shared[MACROS] = self.open_scope(Scope("module", NONE, {}))
        self.inline: list[int] = []
        """The inline modules that the walk is in."""

    def attributes(self, node: Node) -> Iterator[Node]:
        """They are nodes before an item, and come here from the last to the first."""
        before = node.prev_named_sibling
        while before is not None and (before.type == "attribute_item" or before.is_extra):
            if before.type == "attribute_item":
                yield before
            before = before.prev_named_sibling

    def extent_start(self, node: Node) -> int:
        return min([node.start_byte, *(each.start_byte for each in self.attributes(node))])
