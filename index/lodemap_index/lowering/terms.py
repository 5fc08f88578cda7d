"""What the languages' `terms.py` share: turn a syntax tree into terms, by a table of handlers."""

from collections.abc import Callable, Iterable, Mapping

from tree_sitter import Node

from lodemap_index.lowering.walker import parts
from lodemap_index.model.terms import Term, TermKind

Handler = Callable[["TermBuilder", Node], Term]


class TermBuilder:
    """A node with no handler becomes an `other`, which holds the terms of its children."""

    def __init__(self, data: bytes, handlers: Mapping[str, Handler]) -> None:
        self.data, self._handlers = data, handlers

    def file(self, root: Node) -> Term:
        return Term("file", 0, len(self.data), 0, "", tuple(self.statements(parts(root))))

    def term(self, node: Node) -> Term:
        return self._handlers.get(node.type, _other)(self, node)

    def terms(self, nodes: Iterable[Node | None]) -> list[Term]:
        return [self.term(node) for node in nodes if node is not None]

    def fields(self, node: Node, *names: str) -> list[Term]:
        return self.terms(child for name in names for child in node.children_by_field_name(name))

    def statements(self, nodes: Iterable[Node | None]) -> list[Term]:
        """Blocks and conditions give way to what they hold."""
        found, pending = [], self.terms(nodes)[::-1]
        while pending:
            if (term := pending.pop()).kind == "other":
                pending += reversed(term.parts)
            elif term.kind not in ("text", "constant"):
                found.append(term)
        return found

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def make(
        self, kind: TermKind, node: Node, inner: Iterable[Term] = (), name: Node | None = None
    ) -> Term:
        at, text = (name.start_byte, self.text(name)) if name else (node.start_byte, "")
        return Term(kind, node.start_byte, node.end_byte, at, text, tuple(inner))

    def headed(self, kind: TermKind, node: Node, head: Term, rest: Iterable[Term] = ()) -> Term:
        """A call, a pair, an annotation or a type, which goes by the name of its first part."""
        return Term(kind, node.start_byte, node.end_byte, head.at, head.text, (head, *rest))

    def string(self, node: Node, start: int, end: int, holes: Iterable[Node] = ()) -> Term:
        """Of a literal whose content lies between two offsets. Escapes stay as they are written."""
        pieces: list[Term] = []
        for hole in holes:
            pieces += self.piece(start, hole.start_byte), self.term(hole)
            start = hole.end_byte
        last = self.piece(start, end)
        if pieces:
            return self.make("join", node, [p for p in (*pieces, last) if p.start < p.end])
        return Term("text", node.start_byte, node.end_byte, start, last.text)

    def piece(self, start: int, end: int) -> Term:
        return Term("text", start, end, start, self.data[start:end].decode(errors="replace"))


def holding(kind: TermKind, *fields: str) -> Handler:
    """A handler for a node whose parts are some fields or, with none, all of its children."""
    return lambda b, node: b.make(
        kind, node, b.fields(node, *fields) if fields else b.terms(parts(node))
    )


def spelled(kind: TermKind) -> Handler:
    """For a name or a constant."""
    return lambda b, node: b.make(kind, node, (), node)


def member(receiver: str, name: str) -> Handler:
    """For `a.b`, by the names of its two fields."""

    def handle(b: TermBuilder, node: Node) -> Term:
        base = b.fields(node, receiver)
        return b.make("member" if base else "name", node, base, node.child_by_field_name(name))

    return handle


def pair(b: TermBuilder, node: Node) -> Term:
    """For a node that starts with a key and ends with a value."""
    inner = b.terms(parts(node))
    return b.headed("pair", node, inner[0], inner[-1:]) if inner else b.make("other", node)


def transparent(position: int) -> Handler:
    """For parentheses, casts and `await`, which have the value of one child."""
    return lambda b, node: (
        b.term(inner[position]) if (inner := parts(node)) else b.make("other", node)
    )


def binary(b: TermBuilder, node: Node) -> Term:
    operator = node.child_by_field_name("operator")
    kind = _OPERATORS.get(operator.type if operator else "", "other")
    return b.make(kind, node, b.terms(parts(node)))


def block(b: TermBuilder, node: Node) -> Term:
    return b.make("block", node, b.statements(parts(node)))


def assigning(node: Node, inner: Iterable[Term], operator: str = "=") -> Term:
    return Term("assignment", *node.byte_range, node.start_byte, operator, tuple(inner))


def assignment(b: TermBuilder, node: Node) -> Term:
    operator = node.child_by_field_name("operator")
    inner = b.fields(node, "left", "type", "right")
    return assigning(node, inner, operator.type if operator else "=")


def conditional(b: TermBuilder, node: Node) -> Term:
    condition = b.make("condition", node, b.fields(node, "condition"))
    return b.make("choice", node, [*b.fields(node, "consequence", "alternative"), condition])


def ignored(b: TermBuilder, node: Node) -> Term:
    return b.make("other", node)


_other = holding("other")
_OPERATORS: dict[str, TermKind] = {"+": "join", "or": "choice", "||": "choice", "??": "choice"}
