"""Lower what Objective-C adds. A method's name is its whole selector, such as `move:to:`."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from lodemap_index.languages.c import declarations, expressions, types
from lodemap_index.languages.c.includes import AROUND, INCLUDED, LINKED
from lodemap_index.languages.c.records import TAGS
from lodemap_index.languages.c.state import Lowering
from lodemap_index.lowering import walker
from lodemap_index.lowering.typed import Frame
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import MODULE_SCOPE, Flag, Kind, SymbolKind
from lodemap_index.model.exprs import (
    ANY_SPACE,
    CALLABLE,
    NONE,
    OTHER,
    TYPE,
    VALUE,
    Call,
    Member,
    Name,
    Super,
)
from lodemap_index.model.facts import Role

# Spaces: a class and a protocol may share a name, as may a class's method and its instances'.
_PROTOCOL = _OF_INSTANCE = CALLABLE
_OF_CLASS = OTHER
_SAME_TYPE = re.compile(
    r"alloc|new|init(?:[A-Z].*)?|class|self|copy|retain|autorelease|allocWithZone:"
)
_SELECTOR = re.compile(rb"\(\s*((\w+)[\w:\s]*)\)")
_USING = re.compile(rb"using\s+namespace\s+(?:::)?([\w:]+)")
_GETTER = re.compile(r"\b[gs]etter\s*=\s*(\w+:?)")
_LISTS = ("parameterized_arguments", "protocol_reference_list", "generic_arguments")
_GROUPS = (
    "qualified_protocol_interface_declaration",
    "implementation_definition",
    "instance_variables",
)


def use_namespaces(w: Lowering) -> None:
    """The grammar knows no C++, so these directives are found in the text."""
    for match in _USING.finditer(w.source.code):
        w.scopes[MODULE_SCOPE].stars += (w.module(INCLUDED + match[1].decode().replace("::", ".")),)


def _protocols(w: Lowering, listed: Node) -> list[int]:
    """The grammar cannot tell these from type arguments."""
    found = []
    for part in parts(listed):
        name = (first_part(part) or part) if part.type == "type_name" else part
        if part.named_child_count > 1 or not name.type.endswith("identifier"):
            w.visit(part)
        elif w.find(w.text(name)) == NONE:
            found.append(w.typed(w.name(name, space=_PROTOCOL)))
    return found


def _container(w: Lowering, node: Node) -> int:
    names = [child for child in node.named_children if child.type == "identifier"]
    if not names:
        w.statements(parts(node))
        return NONE
    name, superclass = names[0], node.child_by_field_name("superclass")
    lists = [child for child in node.named_children if child.type in _LISTS]
    head = max([*names, *lists], key=lambda child: child.end_byte)
    is_protocol = node.type == "protocol_declaration"
    if is_protocol or (node.type == "class_interface" and not has_token(node, "(")):
        kind: SymbolKind = "interface" if is_protocol else "class"
        index = declarations.introduce(
            w, name, kind, kind, node, _PROTOCOL if is_protocol else TYPE
        )
        w.bindings[index].flags = Flag.PART
        declarations.link(w, index, TAGS, None)
    else:
        index = w.extension(name, w.text(name), Flag.PART)
        w.bindings[index].end, w.bindings[index].type = (
            name.end_byte,
            w.typed(w.name(name, space=TYPE)),
        )
        w.show_node(index, "extension", node, None)
    binding = w.bindings[index]
    if binding.symbol != NONE:
        closing = [child.end_byte for child in node.children if child.type == ")"]
        w.symbols[binding.symbol].signature = node.start_byte, max([head.end_byte, *closing])
    with w.block():
        if superclass is not None:
            if lists and lists[0].start_byte < superclass.start_byte:
                for word in parts(lists.pop(0)):
                    w.type_parameter(first_part(word) or word, index)
            binding.bases = (w.typed(w.name(superclass, space=TYPE)),)
        binding.bases += tuple([found for listed in lists for found in _protocols(w, listed)])
        with w.type_body(index):
            for member in _members(node, head.end_byte):
                _member(w, member)
            w.places.append((*node.byte_range, w.scope))
    return NONE


def _members(node: Node, after: int) -> Iterator[Node]:
    for child in parts(node):
        if child.type in _GROUPS:
            yield from _members(child, after)
        elif child.start_byte >= after:
            yield child


def _member(w: Lowering, node: Node) -> None:
    if node.type.startswith(("method_", "property_", "instance_variable")) or node.is_error:
        w.statements([node])
    else:  # C's declarations belong to the file, wherever they stand.
        with w.inside(Frame(w.shared[w.namespace])):
            w.statements([node])


def _written(w: Lowering, node: Node) -> tuple[int, list[Node]]:
    """A type whose parts are a node's children, and the declarators among them."""
    declared, declarators = NONE, []
    for part in parts(node):
        if part.type.endswith("_declarator") or part.type == "identifier":
            declarators.append(part)
        elif part.type == "protocol_reference_list":
            declared = w.union([declared, *_protocols(w, part)][declared == NONE :] or [NONE])
        elif part.type != "type_qualifier":
            found = w.visit(part)
            declared = declared if found == NONE else found
    return declared, declarators


def _type_name(w: Lowering, node: Node) -> int:
    declared, declarators = _written(w, node)
    for each in declarators:
        found = types.declarator(w, each, declared)
        declared = types.value_type(w, found)
        if found.name is not None and w.frame.function != NONE:  # A caught exception.
            w.local(found.name, NONE, declared)
    return declared


def _type_identifier(w: Lowering, node: Node) -> int:
    if "::" in w.text(node):
        return w.typed(w.mention(*node.byte_range))
    return w.pointer(w.frame.this) if w.text(node) == "instancetype" else types.named(w, node)


def _generic(w: Lowering, node: Node) -> int:
    """`Box<Item *>`, or a class with protocols."""
    head, *rest = parts(node)
    if all(part.named_child_count == 1 and w.text(part) != "id" for part in rest):
        names = [first_part(part) or part for part in rest]
        adopted = [w.typed(w.name(name, space=_PROTOCOL | TYPE)) for name in names]
        return w.union([w.visit(head), *adopted])
    return w.typed(w.name(head, space=TYPE), [w.visit(part) for part in rest])


def _fields(w: Lowering, node: Node) -> int:
    """Instance variables, or properties."""
    listed = next((part for part in parts(node) if part.type == "struct_declaration"), None)
    if listed is None:
        return NONE
    declared, declarators = _written(w, listed)
    attributes = w.data[node.start_byte : listed.start_byte].decode(errors="replace")
    for each in declarators:
        found = types.declarator(w, each, declared)
        if found.name is None:
            continue
        if node.type == "instance_variable":
            index = declarations.introduce(w, found.name, "field", "field", node, VALUE)
        else:
            space = _OF_CLASS if re.search(r"\bclass\b", attributes) else _OF_INSTANCE
            index = declarations.introduce(w, found.name, "property", "property", node, space)
            w.bindings[index].flags = Flag.FORWARD
            _redeclarable(w, index)
            _accessors(w, found.name, _GETTER.findall(attributes))
        w.bindings[index].type = types.value_type(w, found)
    return NONE


def _redeclarable(w: Lowering, index: int) -> None:
    """A class extension may declare a property again, to make it writable."""
    if w.frame.owner != NONE and w.bindings[w.frame.owner].kind != "interface":
        key = f"{w.bindings[w.frame.owner].name}(properties)"
        w.share(key, index)
        w.bindings[index].twins = w.add(Member(w.module(AROUND + key), w.bindings[index].name))


def _accessors(w: Lowering, name: Node, custom: list[str]) -> None:
    """The names that a property brings with it, in an extension that is searched last."""
    if w.frame.owner == NONE:
        return
    text, owner = w.text(name), w.bindings[w.frame.owner].name
    key = f"{owner}@{w.frame.owner}"
    if key not in w.extensions:
        w.extensions[key] = w.extension(name, owner)
        extension = w.bindings[w.extensions[key]]
        extension.type, extension.bases = (
            w.typed(w.add(Name(owner, w.scopes[w.scope].parent, 0, TYPE | _PROTOCOL))),
            (w.null,),
        )
    value = w.add(Member(w.frame.this, text, _OF_INSTANCE | _OF_CLASS))
    for alias in f"_{text}", f"set{text[:1].upper()}{text[1:]}:", *custom:
        w.alias(alias, name.byte_range, w.members_of(w.extensions[key]), value, text)


def _synthesize(w: Lowering, node: Node) -> int:
    for name in parts(node):
        is_variable = name.prev_sibling is not None and name.prev_sibling.type == "="
        w.member(w.frame.this, name, space=ANY_SPACE if is_variable else _OF_INSTANCE)
    return NONE


def _method(w: Lowering, node: Node) -> int:
    listed = parts(node)
    given = [part for part in listed if part.type == "method_parameter"]
    first = next((part for part in listed if part.type == "identifier"), None)
    if first is None:
        return NONE
    labels = [part.prev_named_sibling for part in given]
    selector = "".join([f"{w.text(n) if n and n.type == 'identifier' else ''}:" for n in labels])
    selector = selector or w.text(first)
    body = next((part for part in listed if part.type == "compound_statement"), None)
    w.in_class_method = node.children[0].type == "+"
    # One with no arguments is read as a property is, with or without a dot.
    kind: Kind = "method" if given else "property"
    space = _OF_CLASS if w.in_class_method else _OF_INSTANCE
    index = declarations.introduce(w, first, kind, "method", node, space, body, selector)
    with w.function(index) as binding:
        if binding.symbol != NONE:
            w.symbols[binding.symbol].name = selector
        binding.flags = Flag.FORWARD if body is None else 0
        binding.type = walker.last_part(w, listed[0]) if listed[0].type == "method_type" else NONE
        for parameter in given:
            written = [part for part in parts(parameter) if part.type == "method_type"]
            name = next((part for part in parts(parameter) if part.type == "identifier"), None)
            w.parameter(name, walker.last_part(w, written[0]) if written else NONE)
        w.returning(binding.type)
        declarations.function_body(w, body)
    return NONE


def _message(w: Lowering, node: Node) -> int:
    receiver, labels = node.child_by_field_name("receiver"), node.children_by_field_name("method")
    if receiver is None or not labels:
        w.mention(*node.byte_range)
        return NONE
    text = w.text(receiver)
    selector, label = "", ""
    for child in node.children:
        if child in labels:
            label = w.text(child)
        elif child.type == ":":
            selector, label = f"{selector}{label}:", ""
    selector = selector or label
    if receiver.type == "identifier" and text[:1].isupper() and w.find(text) == NONE:
        base, space = w.typed(w.name(receiver, space=TYPE | VALUE)), _OF_CLASS
    else:
        is_class = text.endswith((".class", " class]")) or (
            w.in_class_method and text in ("self", "super")
        )
        base, space = w.visit(receiver), _OF_CLASS if is_class else _OF_INSTANCE
        base = base if text == "super" else w.pointee(base)
    space = space if base != NONE else _OF_CLASS | _OF_INSTANCE
    method = w.use(selector, labels[0], Member(base, selector, space), Role.CALL)
    args = tuple([w.visit(part) for part in parts(node)[1:] if part not in labels])
    if _SAME_TYPE.fullmatch(selector):
        return w.pointer(base)
    return w.add(Call(method, args)) if selector.endswith(":") else method


def _selector(w: Lowering, node: Node) -> int:
    if match := _SELECTOR.search(w.source.code, *node.byte_range):
        selector = "".join(match[1].decode().split())
        w.site(selector, match.span(2), Member(NONE, selector, _OF_CLASS | _OF_INSTANCE))
    return NONE


def _identifier(w: Lowering, node: Node) -> int:
    text = w.text(node)
    if "::" in text:
        return w.mention(*node.byte_range)
    if w.frame.owner != NONE and text == "super":
        return w.add(Super(w.frame.owner))
    if w.frame.owner != NONE and text == "self" and w.find(text) == NONE:
        return w.pointer(w.frame.this)
    return w.name(node, space=ANY_SPACE if text.startswith("_") else w.value_space)


def _announcement(w: Lowering, node: Node) -> int:
    """`@class Box;` stands for the class, whichever file declares it."""
    is_class = node.type == "class_declaration"
    for name in [part for part in parts(node) if part.type == "identifier"]:
        text, space = w.text(name), TYPE if is_class else _PROTOCOL
        value = w.member(w.module(LINKED + TAGS), name, Role.IMPORT, space)
        w.bindings[w.alias(text, name.byte_range, MODULE_SCOPE, value, text)].space = space
    return NONE


def _at(w: Lowering, node: Node) -> int:
    if w.text(node).startswith("@protocol") and (call := first_part(node)) is not None:
        for name in parts(call.child_by_field_name("arguments")):
            w.name(name, space=_PROTOCOL)
    else:
        walker.last_part(w, node)
    return NONE


def _for(w: Lowering, node: Node) -> int:
    listed = parts(node)
    with w.block():
        if has_token(node, "in") and (written := node.child_by_field_name("type")) is not None:
            after = listed[listed.index(written) + 1 :]
            found = types.declarator(w, after[0], types.of(w, written))
            if found.name is not None:
                w.local(found.name, NONE, found.type, listed[-1].start_byte)
            listed = after[1:]
        w.statements(listed)
    return NONE


def _block(w: Lowering, node: Node) -> int:
    listed = next((part for part in parts(node) if part.type == "parameter_list"), None)
    w.statements([part for part in parts(node) if part.type == "type_name"])
    return expressions.closure(w, node, listed, NONE)


HANDLERS: dict[str, Callable[[Lowering, Node], int]] = {
    **dict.fromkeys(
        ("class_interface", "class_implementation", "protocol_declaration"), _container
    ),
    **dict.fromkeys(("class_declaration", "protocol_forward_declaration"), _announcement),
    **dict.fromkeys(("method_declaration", "method_definition"), _method),
    **dict.fromkeys(("instance_variable", "property_declaration"), _fields),
    "property_implementation": _synthesize,
    "type_name": _type_name,
    "type_identifier": _type_identifier,
    "typedefed_specifier": lambda w, node: _written(w, node)[0],
    "generic_specifier": _generic,
    "identifier": _identifier,
    "message_expression": _message,
    "selector_expression": _selector,
    "at_expression": _at,
    "for_statement": _for,
    "block_literal": _block,
    "module_import": walker.nothing,
}
