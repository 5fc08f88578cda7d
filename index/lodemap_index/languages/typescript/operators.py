"""Lower the types that are computed from others: indexed, `keyof`, conditional and mapped ones."""

import re

from tree_sitter import Node

from lodemap_index.languages.typescript.state import ScriptWalker, TypePattern
from lodemap_index.lowering.walker import first_part, last_part, parts
from lodemap_index.model.declarations import INDEX, Binding
from lodemap_index.model.exprs import (
    NONE,
    TYPE,
    Conditional,
    Declared,
    KeysOf,
    Lookup,
    Mapped,
    Name,
    Template,
    Typed,
)


def parameter(w: ScriptWalker, node: Node | None) -> int:
    """The type parameter that a node names."""
    index = w.lookup(w.text(node)) if node and node.type == "type_identifier" else NONE
    return index if index != NONE and w.bindings[index].kind == "type parameter" else NONE


def lookup(w: ScriptWalker, node: Node) -> int:
    children, mark = parts(node), w.mark()
    base = w.visit(children[0])
    w.quoted_member(base, first_part(children[-1]))
    key = w.visit(children[-1])
    return w.add(Lookup(w.captured_since(mark), base, key))


def keys_of(w: ScriptWalker, node: Node) -> int:
    mark = w.mark()
    base = last_part(w, node)
    return w.add(KeysOf(w.captured_since(mark), base))


def template(w: ScriptWalker, node: Node) -> int:
    mark, start = w.mark(), node.start_byte + 1
    texts, holes = [], []
    for hole in parts(node):
        if hole.type == "template_type":
            texts.append(w.data[start : hole.start_byte].decode(errors="replace"))
            holes.append(last_part(w, hole))
            start = hole.end_byte
    texts.append(w.data[start : node.end_byte - 1].decode(errors="replace"))
    return w.add(Template(w.captured_since(mark), tuple(texts), tuple(holes)))


def conditional(w: ScriptWalker, node: Node) -> int:
    mark, left, outer = w.mark(), node.child_by_field_name("left"), w.pattern
    checked = w.visit(left)
    with w.block():
        w.pattern = pattern = TypePattern(w.scope)
        try:
            wanted = w.field(node, "right")
        finally:
            w.pattern = outer
        w.generics += pattern.inferred
        then = w.field(node, "consequence")
    otherwise = w.field(node, "alternative")
    captures, spread = w.captured_since(mark), parameter(w, left)
    made = Conditional(captures, checked, wanted, then, otherwise, pattern.inferred, spread)
    made.recurs, made.is_rough = _names_its_alias(w, node), pattern.is_rough
    return w.add(made)


def _names_its_alias(w: ScriptWalker, node: Node) -> bool:
    alias = w.symbols[w.container] if w.container != NONE else None
    if alias is None or alias.kind != "type":
        return False
    return bool(re.search(rf"(?<![\w$.]){re.escape(alias.name)}<", w.text(node)))


def infer(w: ScriptWalker, node: Node) -> int:
    name, *bound = parts(node)
    pattern = w.pattern or TypePattern(w.scope)
    if w.pattern and (earlier := w.scopes[pattern.scope].names.get(w.text(name))):
        index = earlier[0]
        w.name(name, space=TYPE)
    else:
        index = w.declare(name, "type parameter", pattern.scope)
        pattern.inferred += (index,)
    w.bindings[index].space, w.bindings[index].type = TYPE, w.visit(bound[0] if bound else None)
    w.mentioned.append(index)
    return w.add(Declared(index))


def mapped(w: ScriptWalker, node: Node) -> int | None:
    """None for an object type that is not mapped."""
    signature = first_part(node)
    clause = first_part(signature)
    if signature is None or clause is None or clause.type != "mapped_type_clause":
        return None
    holder, mark = w.anonymous("object", node), w.mark()
    with w.block():
        keys = w.field(clause, "type")
        name = clause.child_by_field_name("name") or clause
        variable = w.declare(name, "type parameter", w.scope)
        w.bindings[variable].space, w.bindings[variable].type = TYPE, keys
        w.generics += (variable,)
        renamed, annotation = w.field(clause, "alias"), signature.child_by_field_name("type")
        made = Mapped((), holder, variable, keys, w.visit(annotation), renamed=renamed)
        w.bind(Binding(INDEX, "method", w.members_of(holder), 0, 0, type=made.template))
        _find_source(w, made, parameter(w, clause.child_by_field_name("type")))
    made.is_optional = annotation is not None and annotation.type.startswith(("opting", "adding"))
    binding = w.bindings[holder]
    made.captures = binding.captures = w.captured_since(mark)
    binding.denotes = w.add(made)
    return binding.denotes


def _find_source(w: ScriptWalker, made: Mapped, keys_parameter: int) -> None:
    """It is the `T` of `[K in keyof T]`, else of the template `T[K]`, else of the keys' bound."""
    keys, held = (w.exprs[n] if n != NONE else None for n in (made.keys, made.template))
    bound = w.bindings[keys_parameter].type if keys_parameter != NONE else NONE
    variable = w.bindings[made.variable].name
    copied = held.base if isinstance(held, Lookup) and _spelled(w, held.key) == variable else NONE
    if isinstance(keys, KeysOf):
        made.source, made.takes_all = keys.base, True
    elif copied != NONE:
        made.source = copied
    elif bound != NONE and isinstance(limit := w.exprs[bound], KeysOf):
        made.source = limit.base
        w.mentioned += limit.captures
    made.copies = copied != NONE and (
        copied == made.source or _spelled(w, copied) == _spelled(w, made.source) != ""
    )


def _spelled(w: ScriptWalker, number: int) -> str:
    """The name of a type that is only a name."""
    typed = w.exprs[number] if number != NONE else None
    is_bare = isinstance(typed, Typed) and not typed.args and typed.name != NONE
    name = w.exprs[typed.name] if is_bare and isinstance(typed, Typed) else None
    return name.name if isinstance(name, Name) else ""
