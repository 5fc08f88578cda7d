"""Read an import, a re-export or a `require` declaration from its node."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.languages.import_syntax.written import (
    NameList,
    Parsed,
    Span,
    Written,
    bare_list,
    bracketed_list,
    child,
    inside,
    is_outermost,
)
from lodemap_index.lowering.walker import parts
from lodemap_index.model.imports import EVERYTHING, ImportedName, ImportStatement

EFFECT = "effect"
"""The form of an import that binds nothing."""
_DEFAULT, _REQUIRE = "default", "require"


def statements_at(file: Parsed, node: Node) -> Iterator[Written]:
    if node.type in ("import_statement", "export_statement"):
        yield from _module_statement(file, node)
    elif node.type in ("lexical_declaration", "variable_declaration"):
        yield from _required(file, node)
    elif node.type == "expression_statement" and (span := _required_by(file, node.children[0])):
        yield Written(_statement(file, node, span, [ImportedName("", "", *span)]), EFFECT)


def _statement(
    file: Parsed, node: Node, module: Span, names: Sequence[ImportedName]
) -> ImportStatement:
    return ImportStatement(
        file.between(*module),
        module,
        tuple(names),
        *file.span(node),
        is_top_level=is_outermost(node),
        is_export=node.type == "export_statement",
    )


def _module_statement(file: Parsed, node: Node) -> Iterator[Written]:
    assigned = child(node, "import_require_clause")
    if (source := (assigned or node).child_by_field_name("source")) is None:
        return
    span, is_type = inside(source), child(node, "type") is not None
    clause = child(node, "import_clause")
    items = parts(clause or assigned)[: 1 if assigned else None]
    if exported := child(node, "export_clause", "namespace_export", "*"):
        items = [exported]
    names: list[ImportedName] = []
    listed: NameList | None = None
    for item in items:
        if item.type in ("named_imports", "export_clause"):
            listed = bracketed_list(item)
            names += (_specified(file, each, is_type) for each in parts(item))
        elif item.type == "identifier":
            name = "" if assigned else _DEFAULT
            names.append(ImportedName(name, file.of(item), *item.byte_range, is_type))
        else:
            local = file.of(item.children[-1]) if item.children else ""
            names.append(ImportedName(EVERYTHING, local, *item.byte_range, is_type))
    if not items:
        yield Written(_statement(file, node, span, [ImportedName("", "", *span)]), EFFECT)
        return
    form = node.children[0].type + (" type" if is_type else "")
    yield Written(_statement(file, node, span, names), form, listed, (bare_list(items),))


def _specified(file: Parsed, item: Node, is_type: bool) -> ImportedName:
    name = file.of(item.child_by_field_name("name")).strip("\"'")
    local = file.of(item.child_by_field_name("alias")) or name
    return ImportedName(name, local, *item.byte_range, is_type or child(item, "type") is not None)


def _required_by(file: Parsed, call: Node | None) -> Span | None:
    if call is None or call.type != "call_expression" or file.of(call.children[0]) != _REQUIRE:
        return None
    arguments = parts(call.child_by_field_name("arguments"))
    return inside(arguments[0]) if [a.type for a in arguments] == ["string"] else None


def _required(file: Parsed, node: Node) -> Iterator[Written]:
    if node.parent is None or node.parent.type in ("export_statement", "for_statement"):
        return
    for declarator in (declarators := parts(node)):
        target, value = (declarator.child_by_field_name(field) for field in ("name", "value"))
        member = ""
        if value is not None and value.type == "member_expression":
            value, member = value.children[0], file.of(value.child_by_field_name("property"))
        if target is None or (span := _required_by(file, value)) is None:
            continue
        listed = None
        if target.type == "identifier":
            names = [ImportedName(member, file.of(target), *target.byte_range)]
        elif target.type == "object_pattern" and not member:
            listed = bracketed_list(target)
            names = [_unpacked(file, item) for item in parts(target)]
        else:
            continue
        form = _REQUIRE if not member else f"{_REQUIRE} a member"
        outer = (bare_list(declarators),)
        yield Written(_statement(file, node, span, names), form, listed, outer)


def _unpacked(file: Parsed, item: Node) -> ImportedName:
    if item.type == "rest_pattern":
        return ImportedName(EVERYTHING, file.of(item.children[-1]), *item.byte_range)
    key = item.child_by_field_name("key") or item.child_by_field_name("left") or item
    value = item.child_by_field_name("value") or key
    local = file.of(value) if "identifier" in value.type else ""
    return ImportedName(file.of(key), local, *item.byte_range)
