"""Where the walk over a Rust file is."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from tree_sitter import Node

from lodemap_index.languages.rust.modules import CRATES, MACROS, USED_MACROS
from lodemap_index.lowering.typed import TypedWalker
from lodemap_index.model.declarations import MODULE_BINDING, MODULE_SCOPE, PUBLIC, Scope
from lodemap_index.model.exprs import ANY_SPACE, NONE, TYPE, Either, Member, Module
from lodemap_index.model.facts import Role


class RustWalker(TypedWalker):
    is_library = False

    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers, contextual)
        self.bindings[MODULE_BINDING].space = TYPE
        self.crates = self.module(CRATES)
        self.outermost = self.open_scope(Scope("block", NONE, {}, stars=(self.crates,)))
        self.scopes[MODULE_SCOPE].parent = self.outermost
        if not self.is_library:  # There, every name would have the crate searched for macros.
            macros, used = self.module(MACROS), self.optional(self.module("crate"), USED_MACROS)
            self.scopes[self.outermost].stars = used, macros, self.crates
            self.scopes[MODULE_SCOPE].stars = (macros,)
        self.shared[MACROS] = self.open_scope(Scope("module", NONE, {}))
        self.inline: list[int] = []
        """The inline modules that the walk is in."""
        self.receiver = NONE
        """The type that a method declares for `self`, as in `self: Arc<Self>`."""
        self.holes: dict[int, int] = {}
        """What the `_` at an offset stands for."""
        self.unfilled: dict[int, str] = {}
        """The variables whose types are not known yet, each with its collection if it is one."""

    def finish(self) -> None:
        """After the whole file."""

    def member(self, base: int, node: Node, role: int = Role.READ, space: int = ANY_SPACE) -> int:
        """Its scope tells which traits are imported."""
        name = self.text(node)
        return self.use(name, node, Member(base, name, space, scope=self.scope), role)

    def module(self, specifier: str) -> int:
        return self.add(Module(specifier))

    def of_crate(self, crate: str, name: str) -> int:
        """A value of a well-known crate's type."""
        return self.typed(self.add(Member(self.add(Member(self.crates, crate)), name, TYPE)))

    def optional(self, module: int, reserved: str, otherwise: int | None = None) -> int:
        """A member that not every module has; by default, a null for the others."""
        member = self.add(Member(module, reserved))
        return self.add(Either(member, member, self.null if otherwise is None else otherwise))

    def public_part(self, module: int) -> int:
        """What a star import takes from a module, if that is a library's."""
        return self.optional(module, PUBLIC, module)

    def attributes(self, node: Node) -> Iterator[Node]:
        """They are nodes before an item, and come here from the last to the first."""
        before = node.prev_named_sibling
        while before is not None and (before.type == "attribute_item" or before.is_extra):
            if before.type == "attribute_item":
                yield before
            before = before.prev_named_sibling

    def extent_start(self, node: Node) -> int:
        return min([node.start_byte, *(each.start_byte for each in self.attributes(node))])
