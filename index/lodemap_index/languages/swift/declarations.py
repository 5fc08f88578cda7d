"""Lower Swift's types, extensions and their members."""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from lodemap_index.languages.swift import types
from lodemap_index.languages.swift.patterns import partition, pattern, split
from lodemap_index.lowering.closures import ClosureWalker, after, child, children, keywords
from lodemap_index.lowering.walker import has_token, parts
from lodemap_index.model.declarations import CONSTRUCT, Binding, Flag, Kind, Scope, SymbolKind
from lodemap_index.model.exprs import CALLABLE, NONE, TYPE, VALUE, Builtin, Project, Self

_KINDS: dict[str, SymbolKind] = {"struct": "struct", "enum": "enum", "protocol": "interface"}
_RAW_TYPES = ("String", "Int", "Double")
_ACCESSOR_BLOCKS = ("computed_property", "willset_didset_block", "protocol_property_requirements")
_PRIVATE = Flag.PRIVATE | Flag.FILE_ONLY
_TERM = VALUE | TYPE | CALLABLE


def _is_private(words: set[str]) -> bool:
    return not words.isdisjoint(("private", "fileprivate"))


def _flags(w: ClosureWalker, node: Node, words: set[str]) -> int:
    is_static = bool(words & {"static", "class"}) or has_token(node, "class")
    return (Flag.STATIC if is_static else 0) | (_PRIVATE if _is_private(words) else 0)


def _type(w: ClosureWalker, node: Node) -> int:
    name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
    words, keyword = keywords(w, node), node.child_by_field_name("declaration_kind") or node
    if keyword.type == "extension":
        _extension(w, node, name, _PRIVATE if _is_private(words) else 0)
        return NONE
    shown = _KINDS.get(keyword.type, "class")
    kind: Kind = "class" if shown == "struct" else shown
    with w.visibility(_is_private(words)):
        index = w.define(name, kind, node, body, shown=shown, space=_TERM, flags=w.nested_flags)
    with w.block():
        types.type_parameters(w, node, index)
        generics = dict(w.scopes[w.scope].names)
        w.bindings[index].bases = _bases(w, node)
        with w.class_body(index):
            names = w.scopes[w.frame.home].names
            names.update({key: list(found) for key, found in generics.items()})  # For extensions.
            w.statements(parts(body))
            if shown == "struct" and CONSTRUCT not in names:
                _memberwise_initializer(w)
    return NONE


def _bases(w: ClosureWalker, node: Node) -> tuple[int, ...]:
    return tuple(
        w.builtin("RawRepresentable")
        if has_token(node, "enum") and w.text(base) in _RAW_TYPES
        else w.visit(types.inner(base))
        for base in children(node, "inheritance_specifier")
    )


def _memberwise_initializer(w: ClosureWalker) -> None:
    members = [number for listed in w.scopes[w.frame.home].names.values() for number in listed]
    fields = [
        number
        for number in members
        if w.bindings[number].kind == "field" and not w.bindings[number].flags & Flag.STATIC
    ]
    for number in fields:
        w.bindings[number].flags |= Flag.KEYWORD_ONLY | Flag.OPTIONAL
    w.implied_method(CONSTRUCT, fields)


def _extension(w: ClosureWalker, node: Node, named: Node, member_flags: int) -> None:
    name, body = (children(named, "type_identifier") or [named])[-1], node.children[-1]
    index = w.extension(node, w.text(name), Flag.PART)
    binding = w.bindings[index]
    binding.at, binding.end = name.byte_range
    binding.type, binding.bases = w.visit(named), _bases(w, node)
    w.show_node(index, "extension", node, body)
    with w.class_body(index):
        w.see(w.add(Project(w.add(Self(index)), "class")))  # The types nested in a library's.
        types.type_parameters(w, node, index)
        w.statements(parts(body))
    for numbers in w.scopes[binding.members].names.values():
        for number in numbers:
            w.bindings[number].flags |= member_flags


def _alias(w: ClosureWalker, node: Node) -> int:
    """A type alias, or an associated type, which stands for its bound."""
    with w.visibility(_is_private(keywords(w, node))):
        name = child(node, "type_identifier") or node
        index = w.define(name, "type", node, shown="type", space=_TERM, flags=w.nested_flags)
    with w.block():
        types.type_parameters(w, node, index)
        denoted = [w.visit(part) for part in children(node, *types.HANDLERS)]
        w.bindings[index].denotes = denoted[0] if denoted else NONE
    return NONE


def _function(w: ClosureWalker, node: Node) -> int:
    words, body = keywords(w, node), child(node, "function_body", "computed_property")
    name = child(node, "init", "deinit", "subscript") or node.child_by_field_name("name") or node
    is_member = w.frame.owner != NONE and not w.is_local
    kind: SymbolKind = "method" if is_member else "function"
    with w.visibility(_is_private(words)):
        index = w.define(
            name,
            kind,
            node,
            body,
            shown="constructor" if name.type == "init" else kind,
            space=CALLABLE if w.text(name) in w.data_names else CALLABLE | VALUE,
            flags=Flag.OVERLOAD | _flags(w, node, words),
            key=CONSTRUCT if name.type == "init" else "",
        )
    with w.function(index) as binding:
        types.type_parameters(w, node, index)
        _parameters(w, node, is_labeled=name.type == "init" or name.type == "simple_identifier")
        types.thrown(w, node)
        returned = [
            part for part in partition(node.children, "->")[1] if part.type in types.HANDLERS
        ]
        binding.type = w.visit(returned[0]) if returned else NONE
        binding.value = NONE if body is None else w.null
        _body(w, body, binding.type)
    return NONE


def _parameters(w: ClosureWalker, node: Node, is_labeled: bool) -> None:
    """Operators and subscripts take a label only where it is written apart from the name."""
    function, labels, declared = w.bindings[w.frame.function], "", NONE
    for position, part in enumerate(node.children):
        if part.type == "attribute":
            w.visit(part)
        elif node.field_name_for_child(position) == "default_value" and function.params:
            w.bindings[function.params[-1]].flags |= Flag.OPTIONAL
            w.expecting(part, declared)
        elif part.type == "parameter" and (names := children(part, "simple_identifier")):
            label = w.text(names[0]) if is_labeled or names[1:] else "_"
            declared = w.visit(types.inner(part))
            flags = 0 if label == "_" else Flag.KEYWORD_ONLY
            if has_token(part, "..."):
                declared, flags = w.add(Builtin("Array", (declared,))), flags | Flag.REST
            if names[1:] and label != "_":
                _label(w, names[0], declared, flags)
                w.local(names[-1], NONE, declared)
            else:
                w.parameter(names[-1], declared, flags)
            function.shape += (types.shape(w, types.inner(part)),)
            labels += f"{label}:"
    function.shape += (labels,) if labels else ()


def _label(w: ClosureWalker, label: Node, declared: int, flags: int) -> None:
    """A parameter that calls can name, but the function's body cannot."""
    scope = w.scope
    w.scope = w.open_scope(Scope("function", scope, {}, w.frame.function))
    w.parameter(label, declared, flags)
    w.scope = scope


def _body(w: ClosureWalker, body: Node | None, declared: int) -> None:
    """Statements, or accessors, of something of a declared type."""
    w.returning(declared)
    for part in parts(body):
        if part.type in ("statements", "ERROR"):
            w.expecting(part, declared)
            continue
        types.thrown(w, child(part, "getter_specifier") or part)
        with w.initializer(part):
            w.returning(declared)
            if (name := child(part, "simple_identifier")) is not None:
                w.parameter(name, declared)
            else:
                implied = "oldValue" if part.type == "didset_clause" else "newValue"
                w.implied_parameter(implied, part, declared)
            w.expecting(child(part, "statements"), declared)


def _properties(w: ClosureWalker, node: Node) -> int:
    words = keywords(w, node)
    declared = NONE
    runs = split(node.children)
    # In `var a, b: Int`, the last annotation is that of both.
    annotations = [next((p for p in run if p.type == "type_annotation"), None) for run in runs]
    kinds = []
    for run, annotation in reversed(list(zip(runs, annotations, strict=True))):
        declared = w.visit(annotation) if annotation or partition(run, "=")[1] else declared
        kinds.append(declared)
    for run, declared in zip(runs, reversed(kinds), strict=True):
        _property(w, node, run, declared, words)
    return NONE


def _property(
    w: ClosureWalker, node: Node, run: Sequence[Node], declared: int, words: set[str]
) -> None:
    target = next((part for part in run if part.type == "pattern"), None)
    body = next((part for part in run if part.type in _ACCESSOR_BLOCKS), None)
    name, initial = child(target, "simple_identifier"), next(iter(partition(run, "=")[1]), None)
    if w.is_local or name is None:
        value = w.expecting(initial, declared)
        held = value if declared == NONE else declared
        pattern(w, [target] if target else [], held, True, run[-1].end_byte)
        _body(w, body, held)
        return
    with w.visibility(_is_private(words)):
        index = w.stored(name, node, body, "property", _flags(w, node, words))
    binding = w.bindings[index]
    w.annotate(index, name, declared)
    if w.frame.owner != NONE and _is_computed(w.bindings[w.frame.owner], body):
        binding.kind = "property"
    with w.initializer(node, binding.symbol):
        binding.value = w.expecting(initial, declared)
        _body(w, body, binding.value if declared == NONE else declared)


def _is_computed(owner: Binding, body: Node | None) -> bool:
    return owner.kind == "extension" or (body is not None and body.type == "computed_property")


def _cases(w: ClosureWalker, node: Node) -> int:
    """A case with associated values is a function that makes the enum."""
    keywords(w, node)
    for run in split(partition(node.children, "case")[1]):
        payload = next((part for part in run if part.type == "enum_type_parameters"), None)
        kind: Kind = "field" if payload is None else "method"
        index = w.define(
            run[0], kind, node, shown="constant", space=VALUE | CALLABLE, flags=Flag.STATIC
        )
        with w.function(index) as binding:
            binding.type = w.frame.this
            for item in split(payload.children[1:-1] if payload else ()):
                signature, default = partition(item, "=")
                label = signature[0] if partition(signature, ":")[1] else None
                is_labeled = label is not None and w.text(label) != "_"
                flags = (Flag.KEYWORD_ONLY if is_labeled else 0) | (Flag.OPTIONAL if default else 0)
                w.parameter(label if is_labeled else None, w.visit(signature[-1]), flags)
                w.statements(default)
    return NONE


def _macro(w: ClosureWalker, node: Node) -> int:
    w.define(after(node, "macro") or node, "macro", node, shown="macro")
    return NONE


HANDLERS: dict[str, Callable[[ClosureWalker, Node], int]] = {
    **dict.fromkeys(("class_declaration", "protocol_declaration"), _type),
    **dict.fromkeys(("typealias_declaration", "associatedtype_declaration"), _alias),
    **dict.fromkeys(("property_declaration", "protocol_property_declaration"), _properties),
    **dict.fromkeys(
        [
            f"{what}_declaration"
            for what in ("function", "protocol_function", "init", "deinit", "subscript")
        ],
        _function,
    ),
    "enum_entry": _cases,
    "macro_declaration": _macro,
}
