"""The part of lowering that every language shares: walk a syntax tree and record facts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self, TypeVar

from tree_sitter import Node

from lodemap_index.files.text.source import Source
from lodemap_index.model import facts
from lodemap_index.model.declarations import (
    MODULE_BINDING,
    MODULE_SCOPE,
    Binding,
    Flag,
    Kind,
    Scope,
    Surface,
    Symbol,
    SymbolKind,
)
from lodemap_index.model.exprs import (
    ANY_SPACE,
    NONE,
    Builtin,
    Expr,
    Member,
    Name,
    Narrowed,
    Test,
    Union,
)
from lodemap_index.model.facts import Role
from lodemap_index.model.syntax_errors import SyntaxFault

T = TypeVar("T")

_MOST_OPTIONS = 12


class Proof(NamedTuple):
    """What a condition shows of the name or member chain spelled `subject`."""

    subject: str
    test: Test
    operand: int
    holds: bool
    member: str = ""


Proofs = dict[str, tuple[Proof, ...]]


class Walker:
    """Collects one file's facts. A handler lowers a node and returns its expression."""

    def __init__(self, data: bytes, handlers: Mapping[str, Callable[[Any, Node], int]]) -> None:
        self.data = data
        self.handlers = handlers
        self.exprs: list[Expr] = [Union()]
        self.null = 0
        self.bindings = [Binding("", "module", NONE, 0, 0)]
        self.scopes = [Scope("module", NONE, {}, MODULE_BINDING)]
        self.symbols: list[Symbol] = []
        self.sites: dict[str, list[int]] = defaultdict(list)
        self.renames: dict[str, list[int]] = defaultdict(list)
        self.exports = MODULE_SCOPE
        self.public: list[str] | None = None
        self.shared: dict[str, int] = {}
        self.extended: list[str] = []
        self.problem = ""
        self.scope = MODULE_SCOPE
        self.container = NONE
        """The symbol that new symbols are nested in."""
        self.proofs: Proofs = {}
        """Replaced, never changed, so that a block can put back what it started with."""
        self.returns: list[int] = []
        self.yields: list[int] = []
        self._builtins: dict[str, int] = {}

    def visit(self, node: Node | None) -> int:
        if node is None:
            return NONE
        handler = self.handlers.get(node.type)
        if handler is not None:
            return handler(self, node)
        for child in node.named_children:
            self.visit(child)
        return NONE

    def statements(self, nodes: Iterable[Node]) -> None:
        """Lower statements; one that is nested too deeply is lost alone."""
        scope, container = self.scope, self.container
        for node in nodes:
            try:
                self.visit(node)
            except RecursionError:
                self.scope, self.container = scope, container
                line = self.data.count(b"\n", 0, node.start_byte) + 1
                self.problem = self.problem or f"nested too deeply at line {line}"

    def again(self, lower: Callable[[Self, Node], T], node: Node) -> T:
        """Lower an expression a second time, without counting its names twice."""
        sites, self.sites = self.sites, defaultdict(list)
        symbols = len(self.symbols)
        try:
            return lower(self, node)
        finally:
            self.sites = sites
            self.hide_symbols_from(symbols)

    def hide_symbols_from(self, first: int) -> None:
        for symbol in self.symbols[first:]:
            self.bindings[symbol.binding].symbol = NONE
        del self.symbols[first:]

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def add(self, expr: Expr) -> int:
        self.exprs.append(expr)
        return len(self.exprs) - 1

    def builtin(self, name: str) -> int:
        if name not in self._builtins:
            self._builtins[name] = self.add(Builtin(name))
        return self._builtins[name]

    def union(self, options: Iterable[int]) -> int:
        distinct = tuple(dict.fromkeys(options))
        return distinct[0] if len(distinct) == 1 else self.add(Union(distinct))

    def sample(self, elements: list[int]) -> int:
        """The element type of a literal, which may hold thousands of them."""
        if not elements:
            return NONE
        distinct = list(dict.fromkeys(elements))
        rest = [NONE] if len(distinct) > _MOST_OPTIONS else []
        return self.union(distinct[:_MOST_OPTIONS] + rest)

    def use(self, name: str, node: Node, expr: Expr, role: int = Role.READ) -> int:
        index = self.add(expr)
        self.sites[name] += (node.start_byte, node.end_byte, index, role)
        return index

    def name(self, node: Node, role: int = Role.READ, space: int = ANY_SPACE) -> int:
        start, end = node.byte_range
        name = self.data[start:end].decode("utf-8", "replace")
        index = len(self.exprs)
        self.exprs.append(Name(name, self.scope, start, space))
        self.sites[name] += (start, end, index, role)
        return self.narrowed(name, index) if name in self.proofs else index

    def member(self, base: int, node: Node, role: int = Role.READ, space: int = ANY_SPACE) -> int:
        start, end = node.byte_range
        name = self.data[start:end].decode("utf-8", "replace")
        index = len(self.exprs)
        self.exprs.append(Member(base, name, space))
        self.sites[name] += (start, end, index, role)
        return index

    def narrowed(self, subject: str, index: int) -> int:
        for proof in self.proofs.get(subject, ()):
            index = self.add(Narrowed(index, proof.test, proof.operand, proof.holds, proof.member))
        return index

    def assume(self, proofs: Iterable[Proof]) -> None:
        for proof in proofs:
            known = self.proofs.get(proof.subject, ())[-_MOST_OPTIONS:]
            self.proofs = {**self.proofs, proof.subject: (*known, proof)}

    def forget(self, subject: str) -> None:
        if subject in self.proofs:
            self.proofs = {key: value for key, value in self.proofs.items() if key != subject}

    def open_scope(self, scope: Scope) -> int:
        self.scopes.append(scope)
        return len(self.scopes) - 1

    def members_of(self, owner: int) -> int:
        """The scope of a binding's members, made on first use."""
        binding = self.bindings[owner]
        if binding.members == NONE:
            binding.members = self.open_scope(Scope("members", self.scope, {}, owner))
        return binding.members

    def bind(self, binding: Binding) -> int:
        """Add a binding that has no site of its own."""
        index = len(self.bindings)
        self.bindings.append(binding)
        if binding.name:
            self.scopes[binding.scope].names.setdefault(binding.name, []).append(index)
        return index

    def anonymous(self, kind: Kind, node: Node) -> int:
        return self.bind(Binding("", kind, self.scope, node.start_byte, node.start_byte))

    def declare(self, node: Node, kind: Kind, scope: int, value: int = NONE, flags: int = 0) -> int:
        return self.declare_as(self.text(node), node.byte_range, kind, scope, value, flags)

    def declare_as(
        self, name: str, span: tuple[int, int], kind: Kind, scope: int, value: int, flags: int = 0
    ) -> int:
        index = self.bind(Binding(name, kind, scope, *span, value, flags))
        self.sites[name] += (*span, index, Role.DECLARE)
        return index

    def alias(self, name: str, span: tuple[int, int], scope: int, value: int, original: str) -> int:
        """Bind `name` to what `value` denotes, whose site is filed under `original`."""
        index = self.bind(Binding(name, "alias", scope, *span, value))
        if name != original:
            self.renames[original].append(index)
        return index

    def alias_at(self, node: Node, scope: int, value: int, original: str) -> int:
        """An alias that is written apart from its original, as in `a as b`."""
        index = self.alias(self.text(node), node.byte_range, scope, value, original)
        self.sites[self.text(node)] += (*node.byte_range, index, Role.DECLARE)
        return index

    def is_first(self, index: int) -> bool:
        """Whether no binding of the same name in the same scope is a symbol yet."""
        binding = self.bindings[index]
        others = self.scopes[binding.scope].names.get(binding.name, ())
        return all(self.bindings[other].symbol == NONE for other in others)

    def show(
        self,
        index: int,
        kind: SymbolKind,
        extent: tuple[int, int],
        signature: tuple[int, int],
        doc: tuple[int, int] | None = None,
    ) -> int:
        """Make a binding a symbol."""
        binding = self.bindings[index]
        parent = self.container
        attached = bool(binding.flags & Flag.ATTACHED)
        if attached and (owner := self.scopes[binding.scope].owner) != NONE:
            parent = self.bindings[owner].symbol
        binding.symbol = len(self.symbols)
        start, end = min(extent[0], binding.at), max(extent[1], binding.end)
        symbol = Symbol(
            binding.name, kind, parent, index, binding.at, binding.end, start, end, signature
        )
        symbol.doc, symbol.attached = doc, attached
        self.symbols.append(symbol)
        return binding.symbol

    def _drop_unnamed(self) -> None:
        """A name that recovery has put in has no text."""
        self.sites.pop("", None)
        if all(symbol.name for symbol in self.symbols):
            return
        kept = [number for number, symbol in enumerate(self.symbols) if symbol.name]
        numbers = {old: new for new, old in enumerate(kept)}
        self.symbols = [self.symbols[number] for number in kept]
        for symbol in self.symbols:
            symbol.parent = numbers.get(symbol.parent, NONE)
        for binding in self.bindings:
            binding.symbol = numbers.get(binding.symbol, NONE)

    def pack(
        self, regions: dict[str, bytes], faults: list[SyntaxFault], source: Source
    ) -> facts.Packed:
        if faults:
            self._drop_unnamed()
        for symbol in self.symbols:
            symbol.line = source.line_of(symbol.at)
            symbol.end_line = source.line_of(max(symbol.at, symbol.end - 1))
        body = facts.Body(
            facts.paginate(self.exprs),
            facts.paginate(self.bindings),
            facts.paginate(self.scopes),
            facts.pack_sites(self.sites),
            self.renames,
            self.exports,
            self.public,
            self.shared,
            [n for n, b in enumerate(self.bindings) if b.bases and (b.kind != "object" or b.name)],
            [number for number, b in enumerate(self.bindings) if b.kind == "extension"],
            regions,
            [number for number, b in enumerate(self.bindings) if b.flags & Flag.GENERATED],
            faults,
        )
        return facts.pack(Surface(self.symbols, self.problem, sorted(set(self.extended))), body)


def parts(node: Node | None) -> list[Node]:
    """A node's named children without its comments."""
    return [] if node is None else [c for c in node.named_children if not c.is_extra or c.is_error]


def first_part(node: Node | None) -> Node | None:
    """Without making the others, of which a body may have hundreds."""
    for number in range(node.named_child_count if node else 0):
        child = node and node.named_child(number)
        if child and (not child.is_extra or child.is_error):
            return child
    return None


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


def code_end(node: Node) -> int:
    """Where a node ends, leaving out the comments that the grammar hangs on its last block."""
    while True:
        # Not by `prev_sibling`, which goes round in circles among nodes that have no width.
        number = node.child_count
        while number:
            last = node.child(number := number - 1)
            if last and last.start_byte < last.end_byte and (not last.is_extra or last.is_error):
                node = last
                break
        else:
            return node.end_byte


def nothing(walker: Walker, node: Node) -> int:
    """The handler of nodes that hold no names."""
    return NONE


def last_part(walker: Walker, node: Node) -> int:
    """The handler of nodes that only wrap their last child."""
    result = NONE
    for child in parts(node):
        result = walker.visit(child)
    return result


def literal(name: str) -> Callable[[Walker, Node], int]:
    """A handler for literals of a prelude class."""
    return lambda walker, node: walker.builtin(name)


def null(walker: Walker, node: Node) -> int:
    return walker.null
