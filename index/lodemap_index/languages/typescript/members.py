"""Lower what has members: classes, interfaces, enums, object types and object literals."""

import re
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.typescript import functions
from lodemap_index.languages.typescript.state import ScriptFrame, ScriptWalker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import CALL, CONSTRUCT, INDEX, Binding, Flag, SymbolKind
from lodemap_index.model.exprs import (
    BY_NUMBER,
    NONE,
    TYPE,
    VALUE,
    Argument,
    Constant,
    Declared,
    Member,
    Name,
    Narrowed,
    Project,
    Typed,
)
from lodemap_index.model.facts import Role

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
_SIGNATURES = {"call_signature": CALL, "construct_signature": CONSTRUCT}
_TAGS = ("string", "true", "false")
_MOST_TAGS = 6
_BODY = re.compile(rb"=>|\) ?\{")
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression")


def unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS:
        node = first_part(node)
    return node


def initialise(
    w: ScriptWalker,
    index: int,
    node: Node,
    value: Node | None,
    plain: SymbolKind | None,
    expected: int = NONE,
    owner: int = NONE,
) -> int:
    """Give a binding its value. It is a symbol if that is a function or class, else as `plain`."""
    binding, inner, kind = w.bindings[index], unwrapped(value), plain
    body = inner.child_by_field_name("body") if inner is not None else None
    if inner is not None and inner.type in functions.FUNCTION_VALUES:
        kind = "method" if binding.kind == "field" else "function"
    elif inner is not None and inner.type == "class":
        kind = "class"
    symbol = NONE if kind is None else w.show_node(index, kind, node, body)
    container = w.container
    w.container = container if symbol == NONE else symbol
    if value is not None and value.type in functions.FUNCTION_VALUES:
        binding.value = functions.value(w, value, expected, owner)
    else:
        binding.value = w.expecting(value, expected)
    w.container = container
    if (made := w.declared_by(binding.value)) != NONE and w.bindings[made].symbol == NONE:
        w.bindings[made].symbol = symbol
    return binding.value


def class_(w: ScriptWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    is_value = node.type == "class"
    outer = w.scope
    with w.block():
        if name is None:
            index, symbol = w.anonymous("class", node), NONE
        else:
            index = w.declare(name, "class", w.scope if is_value else outer)
            symbol = NONE if is_value else w.show_node(index, "class", node, body)
        functions.type_parameters(w, node, index)
        for child in node.named_children:
            if child.type == "decorator":
                w.visit(child)
            elif child.type == "class_heritage":
                w.bindings[index].bases = tuple(_heritage(w, child))
        _body(w, body, index, symbol)
    return w.add(Declared(index))


def _heritage(w: ScriptWalker, node: Node) -> list[int]:
    bases = []
    for clause in parts(node):
        if clause.type == "implements_clause":
            bases += [w.visit(base) for base in parts(clause)]
        elif clause.type == "extends_clause":
            base = w.field(clause, "value")
            args = [w.visit(arg) for arg in parts(clause.child_by_field_name("type_arguments"))]
            bases.append(w.add(Typed(base, tuple(args))))
        else:
            bases.append(w.add(Typed(w.visit(clause))))
    return bases


def interface(w: ScriptWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    index = w.declare(name or node, "interface", w.scope)
    w.bindings[index].space = TYPE
    symbol = w.show_node(index, "interface", node, body)
    with w.block():
        functions.type_parameters(w, node, index)
        for clause in node.named_children:
            if clause.type == "extends_type_clause":
                w.bindings[index].bases = tuple([w.visit(base) for base in parts(clause)])
        _body(w, body, index, symbol)
    return NONE


def enum(w: ScriptWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    index = w.declare(name or node, "enum", w.scope)
    outer = w.scope, w.container
    w.container = w.show_node(index, "enum", node, body)
    w.scope = w.members_of(index)
    for entry in parts(body):
        key, span = w.key(entry.child_by_field_name("name") or entry)
        tag = w.add(Constant(f"{w.bindings[index].name}.{key}"))
        w.show_node(
            w.declare_as(key, span, "field", w.scope, tag, Flag.STATIC), "constant", entry, None
        )
        w.field(entry, "value")
    w.scope, w.container = outer
    return NONE


def object_type(w: ScriptWalker, node: Node) -> int:
    index, mark = w.anonymous("object", node), w.mark()
    parent = node.parent
    while parent is not None and parent.type in ("intersection_type", "union_type"):
        parent = parent.parent
    named = parent is not None and parent.type == "type_alias_declaration"
    w.bindings[index].symbol = w.container if named else NONE
    _body(w, node, index, w.bindings[index].symbol)
    w.bindings[index].captures = w.captured_since(mark)
    return w.add(Declared(index))


def _body(w: ScriptWalker, body: Node | None, owner: int, symbol: int) -> None:
    scope = w.members_of(owner)
    is_type = w.bindings[owner].kind == "object"
    shown = not is_type or symbol != NONE
    instance = w.frame.this if is_type else functions.receiver(w, owner)
    w.generics += () if is_type else (owner,)
    for node in parts(body):
        static = node.type == "class_static_block" or has_token(node, "static")
        this = w.add(Project(instance, "class")) if static else instance
        frame = ScriptFrame(w.scope, this=this, owner=owner, static=static)
        flags = (Flag.STATIC if static else 0) | (Flag.OPTIONAL if has_token(node, "?") else 0)
        with w.inside(frame, symbol):
            if node.type in _METHODS:
                _method(w, node, scope, flags, shown)
            elif node.type in _FIELDS:
                _field(w, node, scope, flags, shown)
            elif node.type in _SIGNATURES:
                at = node.start_byte
                signature = Binding(
                    _SIGNATURES[node.type], "method", scope, at, at, NONE, Flag.OVERLOAD
                )
                functions.lower(w, node, w.bind(signature), frame, NONE)
            elif node.type == "index_signature":
                shape = BY_NUMBER if w.field(node, "index_type") == w.builtin("Number") else ()
                with w.block():
                    if (key := node.child_by_field_name("name")) is not None:
                        w.bindings[w.declare(key, "parameter", w.scope)].space = VALUE
                held = w.field(node, "type")
                w.bind(Binding(INDEX, "method", scope, 0, 0, type=held, shape=shape))
            else:
                w.statements([node])


def _method(
    w: ScriptWalker, node: Node, scope: int, flags: int, shown: bool, expected: int = NONE
) -> None:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    for child in node.named_children:
        if child.type == "decorator":
            w.visit(child)
    setter = has_token(node, "set")
    kind: SymbolKind = "property" if setter or has_token(node, "get") else "method"
    flags |= (Flag.SETTER if setter else 0) | (0 if body else Flag.OVERLOAD)
    index = _declare(w, name, kind, scope, flags, expected)
    symbol = w.show_node(index, kind, node, body) if shown else NONE
    functions.lower(w, node, index, replace(w.frame), symbol, _context(w, index, node))


def _context(w: ScriptWalker, entry: int, value: Node | None) -> int:
    """In `f({load, done: data => ...})`, what `data` is may follow from `load`."""
    expected = w.bindings[entry].implements
    if expected == NONE or value is None or not _holds_callback(w, value):
        return expected
    member = w.exprs[expected]
    whole = w.exprs[member.base] if isinstance(member, Member) else None
    while isinstance(whole, Narrowed):
        whole = w.exprs[whole.subject]
    if not isinstance(whole, Argument) or not isinstance(member, Member):
        return expected
    start = w.bindings[entry].at
    literal = _by_tags(
        w,
        _literal_around(value.parent or value),
        w.add(Argument(whole.call, whole.position, start)),
    )
    return w.add(Member(literal, member.name))


def _holds_callback(w: ScriptWalker, value: Node) -> bool:
    is_nested = value.type in ("object", "array") and _BODY.search(w.data, *value.byte_range)
    return bool(is_nested) or functions.takes_from_context(value)


def _literal_around(node: Node) -> Node:
    while node.type != "object" and node.parent is not None:
        node = node.parent
    return node


def _field(w: ScriptWalker, node: Node, scope: int, flags: int, shown: bool) -> None:
    name = node.child_by_field_name("name") or node.child_by_field_name("property") or node
    for child in node.named_children:
        if child.type == "decorator":
            w.visit(child)
    index = _declare(w, name, "field", scope, flags, NONE)
    declared = w.bindings[index].type = w.field(node, "type")
    value = node.child_by_field_name("value")
    initialise(w, index, node, value, "field" if shown else None, declared, w.frame.owner)
    if value is None and not w.typed:
        w.bindings[index].value = w.null
    elif node.child_by_field_name("type") is not None:
        w.bindings[index].value = NONE


def _declare(
    w: ScriptWalker, key: Node, kind: SymbolKind, scope: int, flags: int, expected: int
) -> int:
    name, span = w.key(key)
    implements = NONE
    if expected != NONE:
        implements = w.add(Member(expected, name))
        if key.type.endswith("identifier"):
            w.sites[name] += (*span, implements, Role.KEY)
    private = Flag.PRIVATE if key.type == "private_property_identifier" else 0
    index = w.declare_as(name, span, kind, scope, NONE, flags | private)
    w.bindings[index].implements = implements
    if key.type == "computed_property_name":
        _name_computed(w, key, index)
    return index


def _name_computed(w: ScriptWalker, key: Node, index: int) -> None:
    """`[table]` is also `["users"]`, where a constant says so. Its site is only its bracket."""
    binding, inner = w.bindings[index], first_part(key)
    w.sites[binding.name][-3] = binding.at + 1
    named = w.lookup(w.text(inner)) if inner and inner.type == "identifier" else NONE
    value = w.bindings[named].value if named != NONE else NONE
    if value != NONE and isinstance(constant := w.exprs[value], Constant):
        w.scopes[binding.scope].names.setdefault(f'["{constant.text}"]', []).append(index)


def _by_tags(w: ScriptWalker, literal: Node, expected: int) -> int:
    """Of the types that are expected, those that agree with the literal's constants."""
    for entry in parts(literal)[:_MOST_TAGS] if expected != NONE and w.typed else ():
        key, value = entry.child_by_field_name("key"), entry.child_by_field_name("value")
        value = unwrapped(value)
        if key and value and key.type == "property_identifier" and value.type in _TAGS:
            expected = w.add(
                Narrowed(expected, "tag", w.add(Constant(w.key(value)[0][:80])), True, w.text(key))
            )
    return expected


def object_literal(w: ScriptWalker, node: Node, expected: int) -> int:
    index = w.anonymous("object", node)
    w.bindings[index].captures = w.generics
    return entries(w, node, index, expected)


def entries(w: ScriptWalker, node: Node, index: int, expected: int, flags: int = 0) -> int:
    """Make the entries of a literal members of a binding."""
    scope, this = w.members_of(index), functions.receiver(w, index)
    # Handlers passed to a call inside a function would only crowd the outline.
    passed = node.parent is not None and node.parent.type == "arguments"
    shown = w.frame.exports != NONE or not passed
    # A key that a declared type asks for belongs to that type's member.
    is_free = expected == NONE or not w.typed
    expected = _by_tags(w, node, expected)
    for entry in parts(node):
        if entry.type == "pair":
            field = _declare(w, entry.children[0], "field", scope, flags, expected)
            value = entry.child_by_field_name("value")
            context = _context(w, field, value)
            if shown:
                initialise(w, field, entry, value, None, context, index)
            else:
                w.bindings[field].value = w.expecting(value, context)
            if value is not None and value.type == "identifier" and is_free:
                w.references.append(field)
        elif entry.type == "shorthand_property_identifier":
            variable = w.name(entry)
            field = _declare(w, entry, "field", scope, flags, expected)
            w.bindings[field].value = variable
            w.references += [field] if is_free else []
        elif entry.type == "method_definition":
            with w.inside(ScriptFrame(w.scope, this=this, owner=index), NONE):
                _method(w, entry, scope, flags, shown, expected)
        elif entry.type == "spread_element":
            spread = w.expecting(first_part(entry), expected)
            w.bindings[index].bases = (spread, *w.bindings[index].bases)
        else:
            w.visit(entry)
    return w.add(Declared(index))


def alias_references(w: ScriptWalker) -> None:
    """In `{ run }` and `api.run = run`, the member is another name for the function."""
    for index in w.references:
        member = w.bindings[index]
        name = w.exprs[member.value] if member.value != NONE else None
        is_sole = len(w.scopes[member.scope].names.get(member.name, ())) == 1
        if isinstance(name, Name) and member.kind == "field" and is_sole and _is_function(w, name):
            if w.typed:  # To the compiler the key is the definition, so they only share uses.
                member.implements = member.value
            else:
                member.kind = "alias"
            w.renames[name.name].append(index)


def _is_function(w: ScriptWalker, name: Name) -> bool:
    """Or a class; or an import, which mostly is one of them."""
    if (index := w.lookup(name.name, name.scope)) == NONE:
        return False
    if w.bindings[index].kind == "variable":
        index = w.declared_by(w.bindings[index].value)
    return index != NONE and w.bindings[index].kind in ("function", "class", "alias")
