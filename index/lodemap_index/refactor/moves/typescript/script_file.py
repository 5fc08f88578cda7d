"""The top level of a file: what it declares, exports and imports."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from tree_sitter import Node

from lodemap_index.languages.import_syntax.written import ancestors, child
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement
from lodemap_index.refactor.imports import statements_in
from lodemap_index.refactor.moves.needs import NameUse, top_level_uses
from lodemap_index.refactor.overlay import Overlay

DEFAULT = "default"
OWN_EXPORTS = ("exports", "module.exports")
Format = Literal["an ES module", "CommonJS", "a script"]

_TYPES = ("interface_declaration", "type_alias_declaration")
_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_NAMED = (
    *_TYPES,
    *_FUNCTIONS,
    *("class_declaration", "abstract_class_declaration", "enum_declaration"),
    *("internal_module", "module", "import_alias"),
)
_IN_A_TYPE = re.compile(
    r"type_(?!assertion).*|.*_type|.*_annotation|interface_declaration|nested_type.*"
)
_COMMONJS = re.compile(rb"(?<![\w$.])(?:require\(|module\.exports\b|exports\.[\w$]+\s*=)")


class Declaration(NamedTuple):
    statement: Node
    inner: Node
    """Inside `export` and `declare`."""
    names: tuple[str, ...]

    @property
    def is_type(self) -> bool:
        """Whether nothing is left of it at run time."""
        return _is_type(self.inner)

    @property
    def is_hoisted(self) -> bool:
        return self.is_type or self.inner.type in _FUNCTIONS

    @property
    def is_property(self) -> bool:
        """Whether it is of the form `exports.name = value`, which binds no variable."""
        return self.inner.type == "assignment_expression"

    @property
    def is_ambient(self) -> bool:
        holder = self.inner.parent
        return holder is not None and holder.type == "ambient_declaration" and not self.is_type


class Export(NamedTuple):
    """One of a file's own names, under the name that importers know."""

    local: str
    exported: str
    statement: Node
    item: Node | None = None
    """Its place in a list."""


class Import(NamedTuple):
    statement: ImportStatement
    name: ImportedName


class ScriptFile:
    def __init__(self, overlay: Overlay, path: str) -> None:
        self.overlay, self.path = overlay, path
        self.text = overlay.query.source(path).data
        self.root = overlay.syntax(path, self.text).root
        self.statements = parts(self.root)

    def of(self, node: Node | None) -> str:
        return self.text[node.start_byte : node.end_byte].decode() if node else ""

    def node_at(self, start: int, end: int) -> Node:
        return self.root.descendant_for_byte_range(start, end) or self.root

    @property
    def is_typed(self) -> bool:
        return not re.search(r"\.[cm]?jsx?\Z", self.path)

    @cached_property
    def format(self) -> Format:
        if any(each.type in ("import_statement", "export_statement") for each in self.statements):
            return "an ES module"
        if self.path.endswith(".cjs") or (not self.is_typed and _COMMONJS.search(self.text)):
            return "CommonJS"
        return "an ES module" if self.path.endswith((".mjs", ".mts")) else "a script"

    @cached_property
    def directives(self) -> list[Node]:
        """Such as `"use client"`."""
        found = []
        for statement in self.statements:
            if statement.type == "expression_statement" and statement.children[0].type == "string":
                found.append(statement)
            elif statement.type != "hash_bang_line":
                break
        return found

    @cached_property
    def imports(self) -> list[ImportStatement]:
        return statements_in(self.overlay, self.path)

    @cached_property
    def stars(self) -> list[ImportStatement]:
        """Those of the form `export * from`."""
        passing = (each for each in self.imports if each.is_export)
        return [each for each in passing if [n[:2] for n in each.names] == [(EVERYTHING, "")]]

    @cached_property
    def imported(self) -> dict[str, Import]:
        """By the names that they bind at the top level."""
        binding = [each for each in self.imports if each.is_top_level and not each.is_export]
        return {n.local: Import(each, n) for each in binding for n in each.names if n.local}

    @cached_property
    def uses(self) -> dict[str, list[NameUse]]:
        """Of the names that no function around them declares."""
        binding = {name.start for each in self.imports for name in each.names}
        found = top_level_uses(self.overlay.query.unit(self.path)).items()
        return {name: [use for use in uses if use.start not in binding] for name, uses in found}

    @cached_property
    def declarations(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for statement in self.statements:
            inner = _inside(statement)
            names = tuple(self.of(each).partition(".")[0] for each in _names_in(inner))
            if not names and child(statement, DEFAULT) and inner.type != "identifier":
                names = (DEFAULT,)
            for name in names:
                if name not in self.imported:
                    found.setdefault(name, []).append(Declaration(statement, inner, names))
        for statement in self.statements if self.format == "CommonJS" else ():
            target, value = self.assignment(statement)
            holder, _, name = target.rpartition(".")
            is_alias = value is None or value.type == "identifier"
            if holder in OWN_EXPORTS and not is_alias and name not in {*found, *self.imported}:
                found[name] = [Declaration(statement, _inside(statement), (name,))]
        return found

    @cached_property
    def exports(self) -> list[Export]:
        found = [
            Export(name, DEFAULT if child(each.statement, DEFAULT) else name, each.statement)
            for name, declarations in self.declarations.items()
            for each in declarations
            if each.statement.type == "export_statement" or each.is_property
        ]
        return found + [each for statement in self.statements for each in self._listed(statement)]

    def exports_own(self, name: str) -> bool:
        return any(each.exported == name for each in self.exports)

    def exported_as(self, name: str) -> list[str]:
        """Its own name comes first."""
        found = dict.fromkeys(each.exported for each in self.exports if each.local == name)
        return sorted(found, key=lambda exported: exported != name)

    @cached_property
    def export_names(self) -> set[str]:
        """All that it spells out, its own or passed on."""
        passed = {name.local for each in self.imports if each.is_export for name in each.names}
        return {each.exported for each in self.exports} | passed - {""}

    @cached_property
    def whole_export(self) -> Node | None:
        """The value in `module.exports = value` or `export = value`."""
        for statement in self.statements:
            target, value = self.assignment(statement)
            if target == "module.exports":
                return value
            if statement.type == "export_statement" and child(statement, "="):
                return parts(statement)[-1]
        return None

    def assignment(self, statement: Node) -> tuple[str, Node | None]:
        """What a statement assigns to, as it is written, and the value."""
        node = statement.children[0] if statement.type == "expression_statement" else statement
        if node.type != "assignment_expression":
            return "", None
        return self.of(node.child_by_field_name("left")), node.child_by_field_name("right")

    def is_type_use(self, use: NameUse) -> bool:
        node = self.node_at(use.start, use.end)
        if node.type == "type_identifier":
            return True
        if node.parent is not None and node.parent.type == "export_specifier":
            return any(child(each, "type") for each in (node.parent, *ancestors(node.parent)))
        return any(_IN_A_TYPE.fullmatch(each.type) for each in ancestors(node))

    def _listed(self, statement: Node) -> Iterator[Export]:
        target, value = self.assignment(statement)
        if statement.type == "export_statement" and not statement.child_by_field_name("source"):
            for item in parts(child(statement, "export_clause")):
                local, alias = (self.of(item.child_by_field_name(f)) for f in ("name", "alias"))
                yield Export(local, alias or local, statement, item)
            value = statement.child_by_field_name("value")
            if value is not None and value.type == "identifier":
                yield Export(self.of(value), DEFAULT, statement)
        elif value is not None and target == "module.exports" and value.type == "object":
            for item in parts(value):
                key = item.child_by_field_name("key") or item.child_by_field_name("name") or item
                local = self.of(item.child_by_field_name("value") or item)
                yield Export(local, self.of(key).strip("\"'"), statement, item)
        elif target.rpartition(".")[0] in OWN_EXPORTS:
            yield Export(self.of(value), target.rpartition(".")[2], statement)


def is_whole(name: ImportedName) -> bool:
    """Whether it binds the module itself."""
    return name.name in ("", EVERYTHING) and bool(name.local)


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children


def has_jsx(node: Node) -> bool:
    return any(each.type.startswith("jsx_") for each in descendants(node))


def _inside(statement: Node) -> Node:
    node = statement
    if node.type == "export_statement":
        node = node.child_by_field_name("declaration") or node.child_by_field_name("value") or node
    if node.type in ("ambient_declaration", "expression_statement") and parts(node):
        return parts(node)[0]
    return node


def _names_in(node: Node) -> Iterator[Node]:
    if node.type in _NAMED:
        name = node.child_by_field_name("name") or parts(node)[0]
        if name.type != "string":
            yield name
    elif node.type in _VARIABLES:
        for declarator in parts(node):
            yield from bound_by(declarator.child_by_field_name("name"))


def bound_by(pattern: Node | None) -> Iterator[Node]:
    if pattern is None:
        return
    if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield pattern
    inner = pattern.child_by_field_name("value") or pattern.child_by_field_name("left")
    for each in [inner] if inner else parts(pattern):
        yield from bound_by(each)


def _is_type(node: Node) -> bool:
    if node.type in ("internal_module", "module"):
        return all(_is_type(_inside(each)) for each in parts(node.child_by_field_name("body")))
    return node.type in _TYPES
