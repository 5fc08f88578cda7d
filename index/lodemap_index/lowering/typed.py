"""Lowering that languages with declared types share: types, functions, locals and calls."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tree_sitter import Node

from lodemap_index.lowering.comments import comment_before
from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Kind, Scope, SymbolKind
from lodemap_index.model.exprs import (
    ANY_SPACE,
    NONE,
    TYPE,
    VALUE,
    Argument,
    Call,
    Declared,
    Keyword,
    Member,
    Module,
    Name,
    Project,
    Self,
    Typed,
)
from lodemap_index.model.facts import Role


@dataclass(frozen=True)
class Frame:
    """What changes on entering a type or a function."""

    home: int = MODULE_SCOPE
    """The scope that declarations go in."""
    owner: int = NONE
    """The type or extension whose members they are."""
    this: int = NONE
    function: int = NONE
    result: int = NONE
    """What `return` is expected to give."""


class Given(NamedTuple):
    """An argument, with its keyword if it has one."""

    value: Node
    keyword: Node | None = None


class TypedWalker(Walker):
    def __init__(
        self,
        data: bytes,
        handlers: Mapping[str, Callable[[Any, Node], int]],
        contextual: Mapping[str, Callable[[Any, Node, int], int]],
    ) -> None:
        super().__init__(data, handlers)
        self.contextual = contextual
        """Handlers of the nodes whose meaning depends on what is expected of them."""
        self.frame = Frame()
        self.extensions: dict[str, int] = {}
        """For a type's name, an extension that further members can join."""

    def field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    def expecting(self, node: Node | None, expected: int) -> int:
        """Lower a value that flows into a place that holds `expected`."""
        handler = self.contextual.get(node.type) if node is not None else None
        return handler(self, node, expected) if handler and node else self.visit(node)

    # Scopes

    @contextmanager
    def block(self, *stars: int) -> Iterator[None]:
        """A run of statements; the members of `stars` are in scope too."""
        outer = self.scope, self.proofs
        self.scope = self.open_scope(Scope("sequence", self.scope, {}, stars=stars))
        try:
            yield
        finally:
            self.scope, self.proofs = outer

    @contextmanager
    def inside(self, frame: Frame, symbol: int = NONE) -> Iterator[None]:
        outer = self.frame, self.container, self.scope, self.returns
        self.frame, self.returns = frame, []
        self.container = self.container if symbol == NONE else symbol
        try:
            yield
        finally:
            self.frame, self.container, self.scope, self.returns = outer

    def enter_package(self, key: str, specifier: str | None = None) -> None:
        """From here on, declare into a package, and see what all of its files declare.

        Only names that are symbols can be found from other files.
        """
        if key not in self.shared:
            self.shared[key] = self.open_scope(Scope("module", NONE, {}))
        package = self.add(Module(key if specifier is None else specifier))
        self.scope = self.open_scope(Scope("block", self.scope, {}, stars=(package,)))
        self.frame = replace(self.frame, home=self.shared[key])

    def see(self, star: int) -> None:
        """Bring the members of a module or a type into the current scope, behind those it has."""
        scope = self.scopes[self.scope]
        scope.stars = (star, *scope.stars)

    def find(self, name: str) -> int:
        """The nearest binding of a name among those in the scopes around."""
        scope = self.scope
        while scope != NONE:
            if found := self.scopes[scope].names.get(name):
                return found[-1]
            scope = self.scopes[scope].parent
        return NONE

    # Declarations

    def local(self, name: Node, value: int, declared: int = NONE, after: int = 0) -> int:
        """A variable of the current block, visible from `after` or else from its name."""
        self.forget(self.text(name))
        index = self.declare(name, "variable", self.scope, value)
        binding = self.bindings[index]
        binding.type, binding.space, binding.visible_from = (
            declared,
            VALUE,
            after or name.start_byte,
        )
        return index

    def define(
        self,
        name: Node,
        kind: Kind,
        node: Node,
        body: Node | None = None,
        *,
        shown: SymbolKind,
        space: int = ANY_SPACE,
        flags: int = 0,
        key: str = "",
    ) -> int:
        """Declare a symbol in the frame's home. `key` is its binding's name, if not as written."""
        in_body = self.frame.function != NONE
        scope = self.scope if in_body else self.frame.home
        index = self.declare_as(key or self.text(name), name.byte_range, kind, scope, NONE, flags)
        self.bindings[index].space = space
        self.symbols[self.show_node(index, shown, node, body)].name = self.text(name)
        return index

    def show_node(self, index: int, kind: SymbolKind, node: Node, body: Node | None) -> int:
        start, head = self.extent_start(node), self.signature_start(node)
        signature = head, max(head, node.end_byte if body is None else body.start_byte)
        end = node.end_byte - self.data.endswith(b"\n", 0, node.end_byte)
        return self.show(index, kind, (start, end), signature, comment_before(self.data, start))

    def extent_start(self, node: Node) -> int:
        """Where a declaration starts; overridden where its attributes are nodes before it."""
        return node.start_byte

    def signature_start(self, node: Node) -> int:
        """Where a declaration starts without its annotations."""
        for child in node.children:
            for part in child.children if child.type == "modifiers" else (child,):
                if not part.is_extra and not any(
                    w in part.type for w in ("annotation", "attribute")
                ):
                    return part.start_byte
        return node.start_byte

    def type_parameter(self, name: Node, owner: int) -> Binding:
        """Declared in the current block; its bound goes in `type`, and its default in `value`."""
        index = self.declare(name, "type parameter", self.scope)
        self.bindings[index].space = TYPE
        self.bindings[owner].type_params += (self.add(Declared(index)),)
        return self.bindings[index]

    @contextmanager
    def type_body(self, owner: int, implicit: bool = True) -> Iterator[None]:
        """Inside a type or an extension. With an `implicit` receiver, members need no prefix."""
        binding = self.bindings[owner]
        this = binding.type if binding.kind == "extension" else self.add(Self(owner))
        with self.inside(Frame(self.members_of(owner), owner, this), binding.symbol):
            if implicit:
                self.scope = self.open_scope(Scope("block", self.scope, {}, stars=(this,)))
            yield

    def extension(self, node: Node, target: str, flags: int = 0) -> int:
        """Members for the type that the caller puts in `type`.

        `target` is that type's own name, by which its lookup finds the extension. With none, the
        members are found by their own names, through the language's `extension_hint`.
        """
        index = self.anonymous("extension", node)
        self.bindings[index].name, self.bindings[index].flags = target, flags
        self.members_of(index)
        self.extended += [target] if target else []
        return index

    @contextmanager
    def function(self, index: int) -> Iterator[Binding]:
        """Inside a function or a lambda: declare its parameters, set its `type`, lower its body."""
        binding = self.bindings[index]
        proofs = self.proofs
        with self.inside(replace(self.frame, function=index, result=NONE), binding.symbol):
            self.scope = self.open_scope(Scope("function", self.scope, {}, index))
            yield binding
        self.proofs = proofs

    def parameter(self, name: Node | None, declared: int, flags: int = 0, value: int = NONE) -> int:
        function = self.bindings[self.frame.function]
        if name is None:
            index = self.bind(Binding("", "parameter", self.scope, 0, 0, value, flags))
        else:
            self.forget(self.text(name))
            index = self.declare(name, "parameter", self.scope, value, flags)
        self.bindings[index].type, self.bindings[index].space = declared, VALUE
        function.params += (index,)
        return index

    def lambda_parameter(self, name: Node | None, declared: int, expected: int) -> int:
        position = len(self.bindings[self.frame.function].params)
        given = NONE if expected == NONE else self.add(Project(expected, "parameter", position))
        return self.parameter(name, declared, value=given)

    def returning(self, expected: int) -> None:
        self.frame = replace(self.frame, result=expected)

    def shape_of(self, name: str) -> str:
        """A type's name as an entry of `Binding.shape`."""
        found = self.find(name)
        return "" if found != NONE and self.bindings[found].kind == "type parameter" else name

    # Expressions

    def typed(self, head: int, args: Iterable[int] = (), keywords: Sequence[str] = ()) -> int:
        index = self.add(Typed(head, tuple(args), tuple(keywords)))
        self._apply(head, index)
        return index

    def call(
        self, callee: int, given: Iterable[Given], type_args: Iterable[int] = (), head: int = NONE
    ) -> int:
        """A call. `head` is the name of the type, where the call constructs one."""
        call = Call(callee, type_args=tuple(type_args), constructs=head != NONE)
        index = self.add(call)
        self._apply(callee if head == NONE else head, index)
        args: list[int] = []
        keywords = []
        for value, keyword in sorted(given, key=lambda argument: argument.keyword is not None):
            if keyword is not None:
                keywords.append(self.text(keyword))
                self.use(keywords[-1], keyword, Keyword(index, keywords[-1]), Role.KEY)
            is_contextual = value.type in self.contextual
            args.append(
                self.expecting(
                    value, self.add(Argument(index, len(args))) if is_contextual else NONE
                )
            )
        call.args, call.keywords = tuple(args), tuple(keywords)
        return index

    def invoke(self, receiver: int, method: str, *args: int) -> int:
        """A call that the code implies, such as an operator's."""
        return self.add(Call(self.add(Member(receiver, method)), args))

    def _apply(self, head: int, application: int) -> None:
        named = self.exprs[head] if head != NONE else None
        if isinstance(named, Name | Member):
            named.applied = application


def without_context(
    contextual: Mapping[str, Callable[[Any, Node, int], int]],
) -> dict[str, Callable[[Any, Node], int]]:
    """Contextual handlers as plain ones, for where nothing is expected."""
    return dict.fromkeys(contextual, lambda w, node: w.expecting(node, NONE))


def block(w: TypedWalker, node: Node) -> int:
    """The handler of nodes that are a scope of statements."""
    with w.block():
        w.statements(node.named_children)
    return NONE


def returns(w: TypedWalker, node: Node) -> int:
    for child in node.named_children:
        if not child.is_extra:
            w.returns.append(w.expecting(child, w.frame.result))
    return NONE


def giving(name: str) -> Callable[[Walker, Node], int]:
    """A handler for expressions whose value is of a prelude class, whatever is in them."""

    def lower(w: Walker, node: Node) -> int:
        for child in node.named_children:
            w.visit(child)
        return w.builtin(name)

    return lower
