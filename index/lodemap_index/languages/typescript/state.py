"""Where the walk over a TypeScript or JavaScript file is."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tree_sitter import Node

from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import MODULE_SCOPE, Scope, SymbolKind
from lodemap_index.model.exprs import NONE, Declared, Member
from lodemap_index.model.facts import Role

_WRAPPERS = ("export_statement", "ambient_declaration")


@dataclass
class ScriptFrame:
    """What changes on entering a function, a class body or a namespace."""

    hoisting: int
    """The scope that `var` declares in."""
    exports: int = NONE
    """Where `export` puts names; NONE inside a function, where variables are not symbols."""
    this: int = NONE
    owner: int = NONE
    """The class, constructor function or object whose members `this` has."""
    result: int = NONE
    """What `return` is expected to give."""
    static: bool = False
    ambient: bool = False


@dataclass
class TypePattern:
    """What follows `extends` in a conditional type, while that is lowered."""

    scope: int
    inferred: tuple[int, ...] = ()
    is_rough: bool = False


class ScriptWalker(Walker):
    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
        typed: bool,
    ) -> None:
        super().__init__(data, handlers)
        self.contextual = contextual
        """Handlers of the nodes whose meaning depends on what is expected of them."""
        self.typed = typed
        self.global_scope = self.open_scope(Scope("block", NONE, {}))
        """Where `window.name` is looked up, past whatever the file calls `name`."""
        self.assigned_globals = self.open_scope(Scope("members", NONE, {}))
        self.ambient: set[int] = set()
        """The bindings that `declare` makes."""
        self.augmenting: set[int] = set()
        """The interfaces that add to a module's, or to global ones."""
        self.called_at_once: set[int] = set()
        """The functions that are called where they are written."""
        self.references: list[int] = []
        """The members whose value is just a name, which may turn out to be a function's."""
        self.exports = self.open_scope(Scope("members", NONE, {}))
        self.frame = ScriptFrame(MODULE_SCOPE, self.exports)
        self.is_module = False
        self.has_es_exports = False
        self.unset: set[int] = set()
        """Variables declared with neither type nor value, which take those assigned later."""
        self.generics: tuple[int, ...] = ()
        """The type parameters in scope, and the classes whose `this` is."""
        self.mentioned: list[int] = []
        """Each mention of one of those so far."""
        self.jsx: dict[str, int] = {}
        """The interfaces that describe JSX's own tags and attributes."""
        self.pattern: TypePattern | None = None

    def expecting(self, node: Node | None, expected: int) -> int:
        """Lower a value that flows into a place that holds `expected`."""
        handler = self.contextual.get(node.type) if node is not None else None
        return handler(self, node, expected) if handler and node else self.visit(node)

    def field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    @contextmanager
    def block(self) -> Iterator[None]:
        outer = self.scope, self.proofs, self.generics
        self.scope = self.open_scope(Scope("block", self.scope, {}))
        try:
            yield
        finally:
            self.scope, self.proofs, self.generics = outer

    def mark(self) -> tuple[int, int]:
        return len(self.mentioned), len(self.bindings)

    def captured_since(self, mark: tuple[int, int]) -> tuple[int, ...]:
        """What a type has mentioned of the generics around it."""
        start, first = mark
        inferred = self.pattern.inferred if self.pattern else ()
        return tuple(sorted({n for n in self.mentioned[start:] if n < first or n in inferred}))

    @contextmanager
    def inside(self, frame: ScriptFrame, symbol: int) -> Iterator[None]:
        outer = self.frame, self.container, self.returns, self.yields
        self.frame, self.returns, self.yields = frame, [], []
        self.container = self.container if symbol == NONE else symbol
        try:
            yield
        finally:
            self.frame, self.container, self.returns, self.yields = outer

    def lookup(self, name: str, scope: int | None = None) -> int:
        """The binding of a name among those seen so far."""
        scope = self.scope if scope is None else scope
        while scope != NONE:
            if found := self.scopes[scope].names.get(name):
                return found[0]
            scope = self.scopes[scope].parent
        return NONE

    def declared_by(self, value: int) -> int:
        """The function, class or object that an expression creates."""
        expr = self.exprs[value] if value != NONE else None
        return expr.binding if isinstance(expr, Declared) else NONE

    def key(self, node: Node) -> tuple[str, tuple[int, int]]:
        """The name of a property, and its place inside any quotes."""
        start, end = node.byte_range
        if node.type in ("string", "template_string"):
            start, end = start + 1, max(start + 1, end - 1)
        elif node.type == "computed_property_name":
            self.visit(node)
        return " ".join(self.data[start:end].decode(errors="replace").split()), (start, end)

    def quoted_member(self, base: int, key: Node | None) -> None:
        """Count `base["name"]` as a use of the member."""
        if key is not None and key.type == "string":
            name, span = self.key(key)
            self.sites[name] += (*span, self.add(Member(base, name)), Role.READ)

    def show_node(self, index: int, kind: SymbolKind, node: Node, body: Node | None) -> int:
        """Make a symbol of a declaration, with its `export`, its decorators and its comment."""
        whole = node
        while (parent := whole.parent) is not None and parent.type in _WRAPPERS:
            whole = parent
        start = whole.start_byte
        if whole.type == "method_definition":
            before = whole.prev_named_sibling
            while before is not None and before.type == "decorator":
                start, before = before.start_byte, before.prev_named_sibling
        plain = (c for n in (whole, node) for c in n.children if c.type != "decorator")
        head = next(plain, node).start_byte
        signature = head, (body.start_byte if body is not None else node.end_byte)
        return self.show(
            index, kind, (start, whole.end_byte), signature, comment_before(self.data, start)
        )
