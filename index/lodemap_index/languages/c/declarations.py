"""Lower functions, variables, fields and typedefs."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from lodemap_index.languages.c import types
from lodemap_index.languages.c.includes import LINKED, nested
from lodemap_index.languages.c.state import TAG, Lowering
from lodemap_index.languages.c.types import Declarator, Path
from lodemap_index.lowering.typed import Given
from lodemap_index.lowering.walker import first_part, parts
from lodemap_index.model.declarations import CONSTRUCT, Flag, Kind, SymbolKind
from lodemap_index.model.exprs import NONE, TYPE, VALUE, Call, Either, Member, Name, Project
from lodemap_index.model.facts import Role

_TITLE = re.compile(rb'"((?:[^"\\\n]|\\.){1,200})"')
_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9_]+")
_MISREAD = re.compile(
    r"void|char|short|int|long|float|double|(un)?signed|struct|union|enum|const|static|if|else"
    r"|for|while|do|switch|return|sizeof|.*[*].*[(].*"
)
"""No name: the grammar has lost its way, as a rule in a macro's arguments."""
_WRAPPER = re.compile(rb"__[A-Z_]+\s*\(\s*\w+\s*,?\s*\((?!\s*\*)")
"""A macro around a function's name and parameters."""
_SPECIFIERS = ("storage_class_specifier", "type_qualifier", "virtual", "virtual_specifier")
_BODILESS = ("default_method_clause", "delete_method_clause")


def introduce(
    w: Lowering,
    name: Node,
    kind: Kind,
    shown: SymbolKind,
    node: Node,
    space: int,
    body: Node | None = None,
    key: str = "",
) -> int:
    text, span = types.spelling(w, name), types.bare(name).byte_range
    if name.type == "operator_cast":
        span = name.children[0].byte_range
    elif name.type == "destructor_name":
        w.name(name.children[-1], space=TYPE | TAG)
    index = w.declare_as(key or text, span, kind, w.home, NONE)
    w.bindings[index].space = space
    is_false = _MISREAD.fullmatch(text) or _WRAPPER.match(w.source.code, span[0])
    if not w.in_macro and not is_false:
        symbol = w.symbols[w.show_node(index, shown, node, body)]
        symbol.name = text
        if w.frame.owner != NONE and w.bindings[w.frame.owner].symbol == NONE:
            symbol.owner = w.bindings[w.frame.owner].name
    return index


def link(w: Lowering, index: int, key: str, owner: int | None) -> None:
    """Tie prototypes to definitions. A definition has only the prototypes that it can see, since
    another program in the same repository may define the same name."""
    binding = w.bindings[index]
    w.share(LINKED + key, index)
    if owner is not None:
        binding.twins = w.add(Member(owner, binding.name))
    else:
        binding.twins = w.visible(binding.name)
        if binding.flags & Flag.FORWARD:
            w.announced.append((index, key))


@contextmanager
def qualified_by(w: Lowering, path: Path, node: Node) -> Iterator[int | None]:
    """Inside the class or the namespace that a definition names, which it yields."""
    if not path.qualifiers:
        yield None
        return
    owners, outer = types.qualifiers(w, path), w.path
    for qualifier in path.qualifiers:
        w.path = nested(w.path, types.spelling(w, qualifier))
        if qualifier.type in types.TEMPLATES:
            w.templates = w.templates[1:]
    last = path.qualifiers[-1]
    index = w.extension(node, types.spelling(w, last), Flag.PART)
    is_instance = last.type in types.TEMPLATES
    w.bindings[index].type = owners[-1] if is_instance else w.add(Project(owners[-1], "instance"))
    with w.block(*owners), w.type_body(index):
        yield owners[-1]
    w.path = outer


def take_template(w: Lowering, index: int) -> None:
    w.bindings[index].type_params, w.templates = w.templates[-1] if w.templates else (), []


def _specifiers(w: Lowering, node: Node) -> set[str]:
    return {w.text(child) for child in node.children if child.type in _SPECIFIERS}


def _function(w: Lowering, node: Node, name: Node, found: Declarator, function: Node) -> None:
    path, body = types.split(name), node.child_by_field_name("body")
    if body is None and node.children[-1].type == "try_statement":
        body = node.children[-1]
    words = _specifiers(w, node) | _specifiers(w, function)
    with qualified_by(w, path, node) as owner:
        is_member = w.frame.owner != NONE and w.frame.function == NONE
        constructs = is_member and types.spelling(w, path.last) == w.bindings[w.frame.owner].name
        kind: SymbolKind = "method" if is_member else "function"
        starts = next((c for c in node.children if c.type == "field_initializer_list"), None)
        shown: SymbolKind = "constructor" if constructs else kind
        index = introduce(
            w, path.last, kind, shown, node, VALUE, starts or body, CONSTRUCT if constructs else ""
        )
        binding = w.bindings[index]
        binding.flags = Flag.OVERLOAD if w.dialect == "cpp" else 0
        if body is None and node.children[-1].type not in _BODILESS:
            binding.flags |= Flag.FORWARD
        if is_member and owner is None:
            may_override = "virtual" in words or w.bindings[w.frame.owner].bases
            binding.flags |= Flag.PRIVATE if "static" in words or not may_override else 0
        elif not constructs:
            _link_value(w, index, words, owner)
        take_template(w, index)
        types.arguments(w, path.last)
        with w.function(index):
            types.parameters(w, function.child_by_field_name("parameters"))
            is_arrow = binding.name == "operator->"  # The arrow goes on through its result.
            binding.type = w.pointee(found.type) if is_arrow else found.type
            for part in parts(function)[1:]:
                if part.type == "trailing_return_type":
                    binding.type = w.visit(part)
                elif part.type not in ("parameter_list", *_SPECIFIERS):
                    w.mention(*part.byte_range)
            if body is not None:
                _old_style_parameters(w, node)
                w.returning(binding.type)
                function_body(w, starts, body)
                binding.value = w.sample(w.returns) if binding.type == NONE else NONE


def function_body(w: Lowering, *nodes: Node | None) -> None:
    outer, w.labels = w.labels, w.scope
    w.statements([node for node in nodes if node is not None])
    w.labels = outer


def _old_style_parameters(w: Lowering, node: Node) -> None:
    for declaration in [child for child in node.named_children if child.type == "declaration"]:
        declared = types.of(w, declaration.child_by_field_name("type"))
        for each in declaration.children_by_field_name("declarator"):
            found = types.declarator(w, each, declared)
            if found.name is not None:
                w.name(found.name, space=VALUE)
                for number in w.scopes[w.scope].names.get(w.text(found.name), ()):
                    w.bindings[number].type = found.type


def _link_value(w: Lowering, index: int, words: set[str], owner: int | None) -> None:
    if "static" in words or w.is_internal:
        w.bindings[index].twins = w.visible(w.bindings[index].name)
    elif not w.in_macro:
        link(w, index, w.path if owner is not None else w.namespace, owner)


def _is_invocation(w: Lowering, node: Node, name: Node | None) -> bool:
    """Whether what looks like a function with no result is a macro's call."""
    if name is None or name.type not in ("identifier", "field_identifier"):
        return False
    if node.child_by_field_name("type") is not None:
        return False
    if w.frame.owner != NONE:
        return w.text(name) != w.bindings[w.frame.owner].name
    return w.dialect == "cpp" or bool(_MACRO_NAME.fullmatch(w.text(name)))


def generated_function(w: Lowering, node: Node, macro: Node, listed: Node, body: Node) -> None:
    """A body after a macro's call, such as a test's, which may see the members of its fixture."""
    w.name(macro, Role.CALL)
    words = list(re.finditer(rb"\w+", w.source.code[listed.start_byte : listed.end_byte]))
    index, stars = w.anonymous("function", node), []
    is_test = "TEST" in w.text(macro).upper()
    is_outermost = w.frame.function == NONE and not w.in_macro
    title = _TITLE.search(w.data, *listed.byte_range)
    if title and is_outermost and (is_test or w.text(macro).endswith("SCENARIO")):
        w.bindings[index].at, w.bindings[index].end = title.span(1)
        symbol = w.symbols[w.show_node(index, "test", node, body)]
        symbol.name = " ".join(title[1].decode(errors="replace").split())
        w.mention(listed.start_byte, title.start())
    elif 0 < len(words) <= 2 and is_outermost:
        binding, last = w.bindings[index], words[-1]
        binding.at, binding.end = (listed.start_byte + at for at in last.span())
        symbol = w.symbols[w.show_node(index, "test" if is_test else "function", node, body)]
        symbol.name, symbol.owner = last[0].decode(), words[0][0].decode() * (len(words) - 1)
        if symbol.owner:
            at = listed.start_byte + words[0].start()
            fixture = Name(symbol.owner, w.scope, at, TYPE | TAG)
            stars.append(w.typed(w.site(symbol.owner, (at, at + len(words[0][0])), fixture)))
    else:
        w.mention(*listed.byte_range)
    with w.block(*stars), w.function(index):
        function_body(w, body)


def _is_respelled(w: Lowering, written: Node, declarator: Node) -> bool:
    between = w.source.code[written.end_byte : declarator.start_byte]
    return declarator.type == "function_declarator" and between.strip() == b"("


def _respelled_function(
    w: Lowering, node: Node, macro: Node, name: Node, function: Node, body: Node
) -> None:
    """One from `invocations.py`. The macro may add to the name, so no call leads here."""
    w.name(macro, Role.CALL)
    index = w.anonymous("function", node)
    w.bindings[index].at, w.bindings[index].end = name.byte_range
    w.symbols[w.show_node(index, "function", node, body)].name = w.text(name)
    with w.function(index):
        types.parameters(w, function.child_by_field_name("parameters"))
        function_body(w, body)


def _definition(w: Lowering, node: Node) -> int:
    written, declarator = node.child_by_field_name("type"), node.child_by_field_name("declarator")
    body = node.child_by_field_name("body")
    if written and declarator and body and declarator.type == "parenthesized_declarator":
        generated_function(w, node, written, declarator, body)
        return NONE
    if written and declarator and body and _is_respelled(w, written, declarator):
        _respelled_function(w, node, written, declarator.children[0], declarator, body)
        return NONE
    found = types.declarator(w, declarator, types.of(w, written))
    if found.name is None or found.function is None:
        w.visit(found.name)
        with w.function(w.anonymous("function", node)):
            function_body(w, body)
    elif body and (
        _is_invocation(w, node, found.name) or (w.frame.function != NONE and not written)
    ):
        generated_function(w, node, found.name, parts(found.function)[1], body)
    else:
        _function(w, node, found.name, found, found.function)
    return NONE


def _is_construction(w: Lowering, function: Node) -> bool:
    """The grammar takes `Box box(size);` for a prototype."""
    listed = parts(function.child_by_field_name("parameters"))
    written = [part.child_by_field_name("type") for part in listed]
    if w.dialect != "cpp" or not listed or any(t and t.type == "primitive_type" for t in written):
        return False
    return w.frame.function != NONE


def _declaration(w: Lowering, node: Node) -> int:
    written = node.child_by_field_name("type")
    declarators = node.children_by_field_name("declarator")
    declared = types.of(w, written)
    is_deduced = written is not None and written.type == "placeholder_type_specifier"
    for each in declarators:
        found = types.declarator(w, each, declared)
        found = found._replace(type=NONE) if is_deduced else found
        if found.name is None:
            continue
        if found.function is None:
            value = each.child_by_field_name("value") or node.child_by_field_name("value")
            variable(w, node, found.name, found.type, value)
        elif _is_invocation(w, node, found.name):
            w.mention(*each.byte_range)
        elif _is_construction(w, found.function):
            w.local(found.name, NONE, found.type)
            w.mention(found.name.end_byte, each.end_byte)
            _constructs(w, found.type, parts(found.function)[1], None)
        else:
            _function(w, node, found.name, found, found.function)
    for child in node.named_children:
        if child.is_error:
            w.mention(*child.byte_range)
        elif child.type == "bitfield_clause":
            w.visit(child)
    for default in node.children_by_field_name("default_value"):
        w.expecting(default, declared)
    return NONE


def variable(w: Lowering, node: Node, name: Node, declared: int, value: Node | None) -> None:
    if name.type == "structured_binding_declarator":
        whole = w.visit(value)
        return unpack(w, name, whole)
    words, path = _specifiers(w, node), types.split(name)
    if w.frame.function != NONE and "extern" not in words:
        binding = w.bindings[w.local(path.last, NONE, declared)]
        given = initialize(w, declared, value)
        binding.value = given if declared == NONE else NONE
        return None
    with qualified_by(w, path, node) as owner:
        is_field = w.frame.owner != NONE and w.frame.function == NONE
        kind: SymbolKind = "field" if is_field else "variable"
        is_constant = "constexpr" in words or (
            "const" in words
            and (not is_field or "static" in words)
            and b"*" not in w.data[node.start_byte : name.start_byte]
        )
        is_long = value is not None and value.type == "initializer_list"
        index = introduce(
            w,
            path.last,
            kind,
            "constant" if is_constant else kind,
            node,
            VALUE,
            value if is_long else None,
        )
        binding = w.bindings[index]
        binding.type, binding.flags = declared, Flag.PRIVATE
        if is_field and owner is None:
            binding.flags |= Flag.FORWARD if "static" in words else 0
        else:
            binding.flags |= Flag.FORWARD if "extern" in words and value is None else 0
            _link_value(w, index, words, owner)
        w.templates = []
        with w.inside(w.frame, binding.symbol):
            given = initialize(w, declared, value)
        binding.value = given if declared == NONE else NONE
    return None


def unpack(w: Lowering, names: Node, whole: int) -> None:
    for position, name in enumerate(parts(names)):
        part = w.add(Member(whole, ("first", "second")[position])) if position < 2 else NONE
        is_pair = names.named_child_count == 2
        w.local(name, w.add(Either(part, part, NONE)) if is_pair else NONE)


def initialize(w: Lowering, declared: int, value: Node | None) -> int:
    if value is None or value.type != "argument_list":
        return w.expecting(value, declared)
    _constructs(w, declared, value, [Given(argument) for argument in parts(value)])
    return NONE


def _constructs(w: Lowering, declared: int, listed: Node, given: list[Given] | None) -> None:
    """No name stands for the constructor here, so the opening bracket does."""
    callee = w.use(CONSTRUCT, listed.children[0], Member(declared, CONSTRUCT), Role.CALL)
    call = w.exprs[w.call(callee, given or ())]
    if given is None and isinstance(call, Call):
        call.args = (NONE,) * len(parts(listed))


def _member_initializer(w: Lowering, node: Node) -> int:
    """It names a field even where a parameter has the same name, or else a base."""
    name, value = node.children[0], parts(node)[-1]
    if name.type != "field_identifier":
        initialize(w, types.named(w, name), value)
        return NONE
    text = w.text(name)
    field = w.add(Member(w.frame.this, text, VALUE))
    base = w.add(Name(text, w.scope, name.start_byte, TYPE | TAG))
    initialize(w, w.use(text, name, Either(field, field, base), Role.WRITE), value)
    return NONE


def _typedef(w: Lowering, node: Node) -> int:
    written = node.child_by_field_name("type")
    declared, body = types.of(w, written), written and written.child_by_field_name("body")
    for each in node.children_by_field_name("declarator"):
        found = types.declarator(w, each, declared)
        if found.name is not None and found.name.start_byte not in w.named_records:
            denotes = types.value_type(w, found)
            w.bindings[introduce(w, found.name, "type", "type", node, TYPE, body)].denotes = denotes
    return NONE


def _alias(w: Lowering, node: Node) -> int:
    """`using Name = Type;`, or a concept."""
    index = introduce(w, node.child_by_field_name("name") or node, "type", "type", node, TYPE)
    take_template(w, index)
    w.bindings[index].denotes = w.visit(parts(node)[-1])
    return NONE


def _friend(w: Lowering, node: Node) -> int:
    inner = parts(node)[-1] if first_part(node) else node
    if inner.type == "function_definition":
        with w.inside(replace(w.frame, home=w.shared[w.namespace], owner=NONE)):
            w.visit(inner)
    elif inner.type == "declaration":
        with w.function(w.anonymous("function", node)):
            found = types.declarator(
                w,
                inner.child_by_field_name("declarator"),
                types.of(w, inner.child_by_field_name("type")),
            )
            types.value_type(w, found)
            w.visit(found.name)
    elif inner != node:
        types.of(w, inner)
    return NONE


HANDLERS: dict[str, Callable[[Lowering, Node], int]] = {
    "function_definition": _definition,
    "declaration": _declaration,
    "field_declaration": _declaration,
    "field_initializer": _member_initializer,
    "type_definition": _typedef,
    "alias_declaration": _alias,
    "concept_definition": _alias,
    "friend_declaration": _friend,
}
