"""Lower namespaces and usings, nesting their scopes in the order that C# looks in them."""

import re
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.csharp import types
from lodemap_index.languages.csharp.modules import TYPES_OF
from lodemap_index.languages.csharp.scanning import GLOBAL_USINGS
from lodemap_index.languages.csharp.state import CSharpWalker, Handlers, children
from lodemap_index.lowering import walker
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import Binding, Scope
from lodemap_index.model.exprs import NONE, TYPE, Module, Union
from lodemap_index.model.facts import Role


def file(w: CSharpWalker, root: Node) -> None:
    w.exports = w.open_scope(Scope("module", NONE, {}))
    w.enter_package("")
    _usings(w, root, (w.add(Module(GLOBAL_USINGS)),))
    if statements := children(root, "global_statement"):
        with w.function(w.anonymous("function", root)), w.block():
            w.statements(statements)
    w.statements([node for node in parts(root) if node.type != "global_statement"])


def _namespace(w: CSharpWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    text, outer = re.sub(r"\s", "", w.text(name)), w.namespace
    members = [each for each in parts(body or node) if each != name]
    index = w.bind(Binding("", "namespace", w.scope, *name.byte_range))
    w.bindings[index].name = text
    symbol = w.show_node(index, "namespace", node, body)
    if body is None:
        w.symbols[symbol].signature = w.symbols[symbol].start, name.end_byte
    with w.inside(replace(w.frame, function=NONE), symbol):
        for segment in text.split("."):
            w.namespace = w.enclosing = f"{w.namespace}.{segment}".removeprefix(".")
            w.enter_package(w.namespace)
        w.bindings[index].value = w.add(Module(w.namespace))
        _usings(w, body or node)
        w.statements(members)
    w.namespace = w.enclosing = outer
    return NONE


def _usings(w: CSharpWalker, node: Node, implied: tuple[int, ...] = ()) -> None:
    """Usings do not see each other, and come after the namespace's own members."""
    own = w.scopes[w.scope].stars
    inner = w.open_scope(Scope("block", w.scope, {}, stars=implied))
    for using in children(node, "using_directive"):
        scope = w.exports if has_token(using, "global") else inner
        alias, target = using.child_by_field_name("name"), parts(using)[-1]
        if alias is not None and alias != target:
            _alias(w, alias, target, scope)
        else:
            w.scopes[scope].stars += (_imported(w, using, target),)
    w.scopes[inner].stars += own
    w.scope = inner


def _imported(w: CSharpWalker, using: Node, target: Node) -> int:
    if has_token(using, "static"):
        head = types.reference(w, target, Role.IMPORT)
        return w.static(w.typed(head, types.arguments(w, target)))
    name = re.sub(r"\s|\w+::", "", w.text(target))
    steps = w.namespace.split(".") if w.namespace and "::" not in w.text(target) else []
    names = [".".join([*steps[:count], name]) for count in reversed(range(len(steps) + 1))]
    return w.add(Union(tuple([w.add(Module(TYPES_OF + each)) for each in names])))


def _alias(w: CSharpWalker, name: Node, target: Node, scope: int) -> None:
    if target.type in types.NAMES and not types.arity(target):
        value = types.reference(w, target, Role.IMPORT)
        index = w.alias_at(name, scope, value, w.text(types.identifier(target)))
    else:
        index = w.declare(name, "type", scope)
        w.bindings[index].denotes = types.lower(w, target)
    w.bindings[index].space = TYPE


HANDLERS: Handlers = {
    **dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), _namespace),
    **dict.fromkeys(("using_directive", "extern_alias_directive"), walker.nothing),
}
