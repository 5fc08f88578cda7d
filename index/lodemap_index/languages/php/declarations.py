"""Lower PHP's classes, functions and constants."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.php import types
from lodemap_index.languages.php.names import Class, PhpWalker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import Binding, Flag, Kind, Scope, SymbolKind
from lodemap_index.model.exprs import CALLABLE, NONE, TYPE, VALUE, Builtin, Declared, Member, Union
from lodemap_index.model.facts import Role

_LONGEST_TITLE = 200
_KINDS: dict[str, SymbolKind] = {
    "class_declaration": "class",
    "trait_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
}


def _define(w: PhpWalker, name: Node, kind: SymbolKind, node: Node, home: int, space: int) -> int:
    """A symbol of a class or a namespace, however deep in functions it is written."""
    text = w.text(name)
    words = [w.text(c).lower() for c in node.children if c.type == "visibility_modifier"]
    flags = Flag.PRIVATE if "private" in words else 0
    is_member = w.scopes[home].kind == "members"
    bound: Kind = "field" if kind == "constant" and is_member else kind
    key = w.folded(name) if kind == "method" else text
    index = w.declare_as(key, name.byte_range, bound, home, NONE, flags)
    if key != text:  # A query may ask an heir for it as it is written.
        w.scopes[home].names.setdefault(text, []).append(index)
    w.bindings[index].space = space
    hooks = next((c for c in node.children if c.type == "property_hook_list"), None)
    shown = "constructor" if key == "__construct" else kind
    symbol = w.show_node(index, shown, node, node.child_by_field_name("body") or hooks)
    w.symbols[symbol].name = text.removeprefix("$")
    if is_member and (owner := w.bindings[w.frame.owner].symbol) != NONE:
        w.symbols[symbol].parent = owner  # A promoted property is written in the constructor.
    return index


def _class(w: PhpWalker, node: Node) -> int:
    name = node.child_by_field_name("name") or node
    class_body(w, node, _define(w, name, _KINDS[node.type], node, w.shared[w.namespace], TYPE))
    return NONE


def class_body(w: PhpWalker, node: Node, index: int) -> None:
    binding, outer = w.bindings[index], w.current
    w.field(node, "attributes")
    with w.block():
        types.templates(w, types.tags(w, node), index)
        clauses = [c for c in node.children if c.type in ("base_clause", "class_interface_clause")]
        binding.bases = tuple([w.instance(base) for clause in clauses for base in parts(clause)])
        has_parent = binding.bases and clauses[0].type == "base_clause"
        w.current = Class(binding.bases[0] if has_parent else NONE)
        with w.type_body(index, implicit=False):
            w.statements(parts(node.child_by_field_name("body")))
            _infer_properties(w)
    w.current = outer


def _infer_properties(w: PhpWalker) -> None:
    """A property with no type holds what its class assigns, and what others may if they can."""
    names = w.scopes[w.frame.home].names
    declared = {name: w.bindings[numbers[0]] for name, numbers in names.items() if name[0] == "$"}
    values: dict[str, list[int]] = {name: [] for name in declared}
    for node, value in w.current.assigned:
        if (name := f"${w.text(node)}") in declared:
            values[name].append(value)
        else:
            w.attach(name, node, value)
    for name, binding in declared.items():
        if binding.type == NONE:
            is_closed = binding.flags & Flag.PRIVATE and values[name]
            binding.type = w.add(Union((w.sample(values[name]), w.null if is_closed else NONE)))


def _traits(w: PhpWalker, node: Node) -> int:
    if w.frame.owner == NONE:
        return NONE
    used = {w.text(part): w.instance(part) for part in parts(node) if part.type != "use_list"}
    winners = []
    for rule in [rule for part in parts(node) if part.type == "use_list" for rule in parts(part)]:
        if len(parts(rule)) < 2:
            continue
        method, *others = parts(rule)
        trait = w.union(used.values())
        if len(parts(method)) == 2:
            holder, method = parts(method)
            trait = w.instance(holder)
            winners += [w.text(holder)] if rule.type == "use_instead_of_clause" else []
        value = w.method(trait, method)
        if rule.type == "use_instead_of_clause":
            for loser in others:
                w.instance(loser)
        elif others[-1].type == "name":
            name, span = w.folded(others[-1]), others[-1].byte_range
            alias = w.alias(name, span, w.frame.home, value, w.folded(method))
            w.sites[name] += (*span, alias, Role.DECLARE)
    owner = w.bindings[w.frame.owner]
    ordered = sorted(used, key=lambda written: written not in winners)
    owner.bases = (*[used[written] for written in ordered], *owner.bases)
    return NONE


def _function(w: PhpWalker, node: Node) -> int:
    name = node.child_by_field_name("name") or node
    if node.type == "method_declaration" and w.frame.owner != NONE:
        index = _define(w, name, "method", node, w.frame.home, CALLABLE)
    else:
        index = _define(w, name, "function", node, w.shared[w.namespace], CALLABLE)
    with w.own_variables():
        _callable(w, node, index)
    return NONE


def _closure(w: PhpWalker, node: Node) -> int:
    captured = list(w.variables) if node.type == "arrow_function" else []
    for clause in node.children:
        if clause.type == "anonymous_function_use_clause":
            w.visit(clause)
            captured = [w.text(part).lstrip("& ") for part in parts(clause)]
    index = w.anonymous("function", node)
    with w.own_variables(captured):
        _callable(w, node, index)
    return w.add(Declared(index))


def _callable(w: PhpWalker, node: Node, index: int) -> None:
    w.field(node, "attributes")
    tags, body = types.tags(w, node), node.child_by_field_name("body")
    with w.function(index) as binding:
        types.templates(w, tags, index)
        for parameter in parts(node.child_by_field_name("parameters")):
            _parameter(w, parameter, tags)
        written = node.child_by_field_name("return_type")
        binding.type = types.declared(w, written, types.documented(tags, "return", ""))
        value = w.visit(body)
        binding.value = value if node.type == "arrow_function" else w.sample(w.returns)


def _parameter(w: PhpWalker, node: Node, tags: list[types.DocTag]) -> None:
    name = node.child_by_field_name("name")
    if (name := first_part(name) if name and name.type == "by_ref" else name) is None:
        return
    w.field(node, "attributes")
    w.field(node, "default_value")
    doc = types.documented(tags, "param", w.text(name))
    doc = doc or types.documented(types.tags(w, node), "var", "", w.text(name))
    declared = types.declared(w, node.child_by_field_name("type"), doc)
    if node.type == "property_promotion_parameter" and w.frame.owner != NONE:
        index = _define(w, name, "field", node, w.frame.home, VALUE)
        w.bindings[index].type = declared
        w.bindings[index].flags |= Flag.OPTIONAL if has_token(node, "=") else 0
        # One name declares the property and the parameter, so their uses are one list.
        w.variables[w.text(name)] = w.scope
        alias = w.alias(w.text(name), name.byte_range, w.scope, NONE, w.text(name))
        w.bindings[alias].value = w.add(Member(w.frame.this, w.text(name)))
        w.bindings[w.frame.function].params += (index,)
        _hooks(w, node, index)
    elif has_token(node, "..."):
        w.receive(name, w.add(Builtin("_array", (declared,))), Flag.REST)
    else:
        w.receive(name, declared, Flag.OPTIONAL if has_token(node, "=") else 0)


def _properties(w: PhpWalker, node: Node) -> int:
    w.field(node, "attributes")
    tags, written = types.tags(w, node), node.child_by_field_name("type")
    elements = [c for c in node.children if c.type == "property_element"]
    names = [w.text(element.children[0]) for element in elements]
    declared = types.declared(w, written, types.documented(tags, "var", "", *names))
    for element in elements if w.frame.owner != NONE else ():
        index = _define(w, element.children[0], "field", node, w.frame.home, VALUE)
        w.bindings[index].type = declared
        w.field(element, "default_value")
        _hooks(w, node, index)
    return NONE


def _hooks(w: PhpWalker, node: Node, field: int) -> None:
    for hook in [h for c in node.children if c.type == "property_hook_list" for h in parts(c)]:
        with w.own_variables(), w.inside(w.frame, w.bindings[field].symbol), w.block():
            w.variables["$value"] = w.scope
            w.bind(Binding("$value", "variable", w.scope, *hook.byte_range, w.bindings[field].type))
            _callable(w, hook, w.anonymous("function", hook))


def _constants(w: PhpWalker, node: Node) -> int:
    w.field(node, "attributes")
    w.field(node, "type")
    for element in node.children:
        if element.type == "const_element":
            index = _define(w, element.children[0], "constant", node, w.frame.home, VALUE)
            w.bindings[index].value = w.visit(element.children[-1])
    return NONE


def defined_constant(w: PhpWalker, call: Node, name: Node) -> None:
    """What `define` declares."""
    if "" not in w.shared:
        w.shared[""] = w.open_scope(Scope("module", NONE, {}))
    _define(w, name, "constant", call, w.shared[""], VALUE)


def pest_test(w: PhpWalker, call: Node, title: Node) -> int:
    """The symbol of `test('title', function () {...})`; for another call, the one around it."""
    body, inner = first_part(parts(call.children[-1])[-1]), parts(title)
    has_body = body is not None and body.type in ("anonymous_function", "arrow_function")
    if not has_body or not inner or not title.type.endswith("string"):
        return w.container
    start, end = inner[0].start_byte, inner[-1].end_byte
    index = w.bind(Binding("", "test", w.scope, start, end))
    words = w.data[start:end].decode(errors="replace").split()
    w.bindings[index].name = " ".join(words)[:_LONGEST_TITLE]
    return w.show(index, "test", call.byte_range, (call.start_byte, title.end_byte))


def _case(w: PhpWalker, node: Node) -> int:
    w.field(node, "attributes")
    name = node.child_by_field_name("name") or node
    w.bindings[_define(w, name, "constant", node, w.frame.home, VALUE)].type = w.frame.this
    w.field(node, "value")
    return NONE


HANDLERS: dict[str, Callable[[PhpWalker, Node], int]] = {
    **dict.fromkeys(_KINDS, _class),
    **dict.fromkeys(("function_definition", "method_declaration"), _function),
    **dict.fromkeys(("anonymous_function", "arrow_function"), _closure),
    "use_declaration": _traits,
    "property_declaration": _properties,
    "const_declaration": _constants,
    "enum_case": _case,
}
