"""What Kotlin, Swift and Scala lower alike: values that can be called, closures and properties."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tree_sitter import Node

from lodemap_index.lowering.typed import Given, TypedWalker
from lodemap_index.lowering.walker import code_end, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Flag, Kind, Scope, SymbolKind
from lodemap_index.model.exprs import (
    CALLABLE,
    NONE,
    OTHER,
    TYPE,
    VALUE,
    Argument,
    Call,
    Declared,
    Either,
    Member,
    Name,
    Project,
    Typed,
)

CALLED = CALLABLE | OTHER
"""Where the head of a call is looked up. `OTHER` holds the data that may be callable."""


class ClosureWalker(TypedWalker):
    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers, contextual)
        self.function_names: Collection[str] = ()
        self.data_names: Collection[str] = ()
        """What the file calls its functions and its data, where the two may share a name."""
        self.file_scope = MODULE_SCOPE
        self.constructor_names: dict[int, dict[str, list[int]]] = {}
        """For a class, the parameters that only its initializers see."""

    def text(self, node: Node) -> str:
        text = super().text(node)
        return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "`" else text

    def name(self, node: Node, role: int = 0, space: int = VALUE | TYPE) -> int:
        text = self.text(node)
        index = self.use(text, node, Name(text, self.scope, node.start_byte, space), role)
        return self.narrowed(text, index)

    def member(self, base: int, node: Node, role: int = 0, space: int = VALUE | TYPE) -> int:
        return self.use(self.text(node), node, Member(base, self.text(node), space), role)

    # Declarations

    @property
    def is_local(self) -> bool:
        return self.scopes[self.scope].kind in ("sequence", "function")

    @property
    def nested_flags(self) -> int:
        """What is nested in a class is reached through the class; in an object, as any member."""
        owner = self.frame.owner
        is_object = owner == NONE or self.is_local or self.bindings[owner].kind == "object"
        return 0 if is_object else Flag.STATIC

    @contextmanager
    def visibility(self, is_private: bool) -> Iterator[None]:
        """A private declaration at the top of a file is in no package."""
        frame = self.frame
        if is_private and frame.owner == NONE:
            self.frame = replace(frame, home=self.file_scope)
        try:
            yield
        finally:
            self.frame = frame

    @contextmanager
    def class_body(self, owner: int) -> Iterator[None]:
        """Inside a type whose static members need no prefix either."""
        with self.type_body(owner):
            if self.bindings[owner].kind != "object":
                self.see(self.add(Project(self.frame.this, "class")))
            yield

    def define(
        self, name: Node, kind: Kind, node: Node, body: Node | None = None, **options: Any
    ) -> int:
        """A block outside any function keeps its declarations too."""
        frame = self.frame
        self.frame = replace(frame, home=self.scope) if self.is_local else frame
        index = super().define(name, kind, node, body, **options)
        self.frame = frame
        return index

    def show_node(self, index: int, kind: SymbolKind, node: Node, body: Node | None) -> int:
        number = super().show_node(index, kind, node, body)
        symbol = self.symbols[number]
        symbol.end = max(symbol.name_end, min(symbol.end, code_end(node)))
        return number

    def data_space(self, name: Node, *described: int) -> int:
        """Data hides a function of its name from calls only if it is plainly a function too."""
        is_function = any(e != NONE and isinstance(self.exprs[e], Declared) for e in described)
        may_be_called = is_function or self.text(name) not in self.function_names
        return VALUE | OTHER if may_be_called else VALUE

    def local(self, name: Node, value: int, declared: int = NONE, after: int = 0) -> int:
        index = super().local(name, value, declared, after)
        self.bindings[index].space = self.data_space(name, declared, value)
        return index

    def parameter(self, name: Node | None, declared: int, flags: int = 0, value: int = NONE) -> int:
        index = super().parameter(name, declared, flags, value)
        if name is not None:
            self.bindings[index].space = self.data_space(name, declared)
        return index

    def stored(
        self, name: Node, node: Node, body: Node | None, shown: SymbolKind, flags: int = 0
    ) -> int:
        """A property, or a variable at the top of a file."""
        kind: Kind = "variable" if self.frame.owner == NONE else "field"
        if kind == "variable" and shown != "constant":
            shown = "variable"
        space = self.data_space(name)
        return self.define(name, kind, node, body, shown=shown, space=space, flags=flags)

    def annotate(self, index: int, name: Node, declared: int) -> None:
        binding = self.bindings[index]
        binding.type, binding.space = declared, self.data_space(name, declared)

    @contextmanager
    def initializer(self, node: Node, symbol: int = NONE) -> Iterator[None]:
        with self.inside(self.frame, symbol), self.function(self.anonymous("function", node)):
            yield

    def singleton(self, name: Node, node: Node, body: Node | None, space: int, flags: int) -> int:
        index = self.define(name, "object", node, body, shown="class", space=space, flags=flags)
        self.bindings[index].denotes = self.add(Declared(index))
        return index

    def implied_method(self, key: str, params: Iterable[int], result: int = NONE) -> int:
        """A method that the compiler writes for the current type; it is located at that type."""
        owner = self.bindings[self.frame.owner]
        method = Binding(key, "method", self.frame.home, owner.at, owner.end, flags=Flag.OVERLOAD)
        method.params, method.type, method.space = tuple(params), result, CALLABLE
        return self.bind(method)

    def unpacks_into(self, fields: Sequence[int]) -> None:
        """Make the current type a record, whose positions a pattern can take apart."""
        names = self.scopes[self.frame.home].names
        names.update({str(position): [field] for position, field in enumerate(fields)})

    def open_block(self) -> None:
        """A scope of the current one's kind, that ends with it."""
        self.scope = self.open_scope(
            Scope("sequence" if self.is_local else "block", self.scope, {})
        )

    # Expressions

    def sequence(self, nodes: Sequence[Node], expected: int = NONE) -> int:
        """A block whose value is that of its last statement."""
        with self.block():
            self.statements(nodes[:-1])
            return self.expecting(nodes[-1], expected) if nodes else self.null

    def function_type(self, node: Node, params: Iterable[int], result: int) -> int:
        index = self.anonymous("function", node)
        with self.function(index) as binding:
            for declared in params:
                self.parameter(None, declared)
            binding.type = result
        return self.add(Declared(index))

    def implied_local(self, name: str, node: Node, value: int) -> int:
        """A variable that a block has without declaring it; it is located at the block's start."""
        self.forget(name)
        span = node.start_byte, node.start_byte + 1
        return self.bind(Binding(name, "variable", self.scope, *span, value, space=VALUE | OTHER))

    def implied_parameter(self, name: str, node: Node, value: int) -> None:
        self.bindings[self.frame.function].params += (self.implied_local(name, node, value),)

    def part(self, value: int, position: int) -> int:
        return self.add(Project(value, "position", position))

    def closure_body(self, nodes: Sequence[Node], expected: int) -> None:
        self.returning(NONE if expected == NONE else self.add(Project(expected, "result")))
        self.bindings[self.frame.function].value = self.sequence(nodes, self.frame.result)

    def apply(
        self,
        callee: int,
        given: Iterable[Given],
        type_args: Sequence[int] = (),
        trailing: Node | None = None,
    ) -> int:
        """A call, which may construct a type. A `trailing` closure follows its brackets."""
        index = self.call(callee, given, type_args)
        call = self.exprs[index]
        assert isinstance(call, Call)
        if trailing is not None:
            closure = self.expecting(trailing, self.add(Argument(index, len(call.args))))
            call.args, call.keywords = (*call.args, closure), (*call.keywords, "")
        if not self._is_capitalized(callee):
            return index
        # A library's object may hand back whatever it was made from.
        held = tuple(type_args) or ((*call.args, NONE) if call.args else ())
        return self.add(Either(callee, index, self.add(Typed(callee, held))))

    def qualifier(self, base: int) -> int:
        """What stands before a dot. A library's type keeps its name, for extensions to find."""
        if not self._is_capitalized(base):
            return base
        return self.add(Either(base, base, self.add(Typed(base))))

    def _is_capitalized(self, index: int) -> bool:
        expr = self.exprs[index] if index != NONE else None
        return isinstance(expr, Name) and expr.name[:1].isupper()


def child(node: Node | None, *types: str) -> Node | None:
    """The first child of one of some types."""
    return next((c for c in node.children if c.type in types), None) if node else None


def children(node: Node | None, *types: str) -> list[Node]:
    return [part for part in parts(node) if part.type in types]


def after(node: Node | None, token: str) -> Node | None:
    """The named child that follows a token."""
    mark = child(node, token)
    following = [part for part in parts(node) if mark and part.start_byte >= mark.end_byte]
    return following[0] if following else None


def keywords(w: TypedWalker, node: Node) -> set[str]:
    """Lowers the annotations among a declaration's modifiers, and returns the rest."""
    words = set()
    for listed in children(node, "modifiers"):
        for modifier in listed.children:
            if modifier.type in ("annotation", "attribute"):
                w.visit(modifier)
            else:
                words.add(w.text(modifier))
    return words
