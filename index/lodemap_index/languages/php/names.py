"""PHP's namespaces, and the names that are looked up in them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node

from lodemap_index.lowering.flow import FlowWalker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import (
    CALLABLE,
    NONE,
    TYPE,
    VALUE,
    Either,
    Expr,
    Member,
    Module,
    Name,
    Project,
)
from lodemap_index.model.facts import Role

NAMES = ("name", "qualified_name", "relative_name")


@dataclass
class Class:
    """What is gathered while a class's body is lowered."""

    parent: int = NONE
    assigned: list[tuple[Node, int]] = field(default_factory=list)
    """The properties written through `$this`, with their values."""


class PhpWalker(FlowWalker):
    namespace = ""
    imports: dict[str, str]
    """For an alias of a class or a namespace, its dotted name."""
    current: Class

    def enter_namespace(self, name: str) -> None:
        self.scope, self.namespace = MODULE_SCOPE, name
        self.imports, self.variables = {}, {}
        self.enter_package(name)

    def lookup(self, written: str, at: int, space: int) -> Expr:
        *steps, last = written.split("\\")
        if not steps:
            name = Name(last, self.scope, at, space)
            if space == TYPE or not self.namespace or self.find(last) != NONE:
                return name
            # Functions and constants, unlike classes, fall back on the global namespace.
            near = self.add(name)
            return Either(near, near, self.add(Member(self.add(Module("")), last, space)))
        if steps[0] == "namespace":
            steps[0] = self.namespace
        elif steps[0]:
            steps[0] = self.imports.get(steps[0], f"{self.namespace}.{steps[0]}")
        return Member(self.add(Module(".".join(steps).strip("."))), last, space)

    def reference(self, node: Node, space: int, role: int = Role.READ) -> int:
        last = node.children[-1] if node.child_count else node
        found = self.lookup(self.text(node), node.start_byte, space)
        return self.use(self.text(last), last, found, role)

    def folded(self, node: Node) -> str:
        """A method's name, which ignores the case of ASCII letters."""
        return self.data[node.start_byte : node.end_byte].lower().decode(errors="replace")

    def method(self, base: int, name: Node, role: int = Role.READ) -> int:
        return self.use(self.folded(name), name, Member(base, self.folded(name), CALLABLE), role)

    def relative(self, written: str) -> int | None:
        """The instances of a class that is named by a keyword."""
        if written.lower() in ("self", "static", "$this"):
            return self.frame.this
        return self.current.parent if written.lower() == "parent" else None

    def instance(self, node: Node, role: int = Role.READ) -> int:
        """An instance of the class that a name, a keyword or a value stands for."""
        if (known := self.relative(self.text(node))) is not None:
            return known
        if node.type in NAMES:
            return self.typed(self.reference(node, TYPE, role))
        value = self.visit(node)
        return self.add(Project(value, "instance")) if role == Role.CALL else value


def _dotted(w: PhpWalker, node: Node | None) -> str:
    return "" if node is None else w.text(node).replace("\\", ".").strip(".")


def _namespace(w: PhpWalker, node: Node) -> int:
    w.enter_namespace(_dotted(w, node.child_by_field_name("name")))
    w.field(node, "body")
    return NONE


def _use(w: PhpWalker, node: Node) -> int:
    group = node.child_by_field_name("body")
    prefix = _dotted(w, next((c for c in node.children if c.type == "namespace_name"), None))
    clauses = [c for c in parts(group or node) if c.type == "namespace_use_clause" and parts(c)]
    for clause in clauses:
        marked = (node, clause) if group else (clauses[0], clause)
        space = TYPE
        for keyword, its_space in ("function", CALLABLE), ("const", VALUE):
            space = its_space if any(has_token(each, keyword) for each in marked) else space
        _import(w, clause, prefix, space)
    return NONE


def _import(w: PhpWalker, clause: Node, prefix: str, space: int) -> None:
    named, alias = parts(clause)[0], clause.child_by_field_name("alias")
    last = named.children[-1] if named.child_count else named
    full = f"{prefix}.{_dotted(w, named)}".strip(".")
    package, _, name = full.rpartition(".")
    value = w.use(name, last, Member(w.add(Module(package)), name, space), Role.IMPORT)
    if alias is None:
        index = w.alias(name, last.byte_range, w.scope, value, name)
    else:
        index = w.alias_at(alias, w.scope, value, name)
    w.bindings[index].space = space
    if space == TYPE:
        w.imports[w.bindings[index].name] = full


HANDLERS: dict[str, Callable[[PhpWalker, Node], int]] = {
    "namespace_definition": _namespace,
    "namespace_use_declaration": _use,
    **dict.fromkeys(NAMES, lambda w, node: w.reference(node, VALUE)),
}
