"""Lower Ruby's classes, modules and methods."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tree_sitter import Node

from lodemap_index.languages.ruby import constants
from lodemap_index.languages.ruby.constants import RubyWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.declarations import MODULE_SCOPE, Flag, Scope, SymbolKind
from lodemap_index.model.exprs import NONE, Call, Declared, Member, Project, Self
from lodemap_index.model.facts import Role

_MAKERS = ("Struct.new", "Class.new", "Module.new", "Data.define")


def sequence(w: RubyWalker, node: Node | None) -> int:
    """Lowers statements, and returns the value of the last."""
    nodes = parts(node)
    plain = [n for n in nodes if n.type not in ("rescue", "else", "ensure")]
    w.statements(plain[:-1])
    values = [w.visit(n) for n in plain[-1:]]
    values += [w.visit(n) for n in nodes if n.type in ("rescue", "else")]
    w.statements(n for n in nodes if n.type == "ensure")
    return w.union(values)


def show(w: RubyWalker, index: int, kind: SymbolKind, node: Node, head_end: int) -> None:
    """A symbol whose signature ends at `head_end`."""
    symbol = w.symbols[w.show_node(index, kind, node, None)]
    symbol.signature = node.start_byte, head_end


def first_line_end(w: RubyWalker, node: Node) -> int:
    end = w.data.find(b"\n", *node.byte_range)
    return node.end_byte if end < 0 else end


def symbol_name(node: Node) -> tuple[int, int] | None:
    """The place of the name in `:name` or `"name"`."""
    if node.type == "simple_symbol":
        return node.start_byte + 1, node.end_byte
    if node.type in ("string", "delimited_symbol"):
        inner = node.named_children
        return inner[0].byte_range if [c.type for c in inner] == ["string_content"] else None
    return None


@contextmanager
def _body(w: RubyWalker, index: int) -> Iterator[None]:
    with w.type_body(index, implicit=False), w.at(on_class=True, defines_statics=False, method=""):
        w.scope = w.open_scope(Scope("block", w.scope, {}))
        yield


@contextmanager
def anonymous_class(w: RubyWalker, node: Node, *bases: int) -> Iterator[int]:
    index = w.anonymous("class", node)
    w.bindings[index].bases = bases
    with _body(w, index):
        yield index


def _open(w: RubyWalker, name: Node, kind: SymbolKind, node: Node, end: int) -> tuple[int, str]:
    index, path = constants.declare(w, name, "class")
    show(w, index, kind, node, end)
    w.symbols[-1].owner = w.text(name).rpartition("::")[0].replace("::", ".").strip(".")
    return index, path


def _class(w: RubyWalker, node: Node) -> int:
    name, above = node.child_by_field_name("name"), node.child_by_field_name("superclass")
    if name is None:
        return sequence(w, node.child_by_field_name("body"))
    kind: SymbolKind = "class" if node.type == "class" else "namespace"
    index, path = _open(w, name, kind, node, (above or name).end_byte)
    for base in parts(above):
        if is_maker(w, base):
            _made(w, base, index)
            continue
        # In `class Error < Error`, the base is the one that is further out.
        nesting = w.place.nesting[: -1 if w.text(base) == w.text(name) else None] or ("",)
        with w.at(nesting=nesting, module=w.place.module if nesting == w.place.nesting else NONE):
            w.bindings[index].bases = (w.add(Project(w.visit(base), "instance")),)
    if w.text(name) == "ClassMethods" and w.place.module != NONE:
        # By convention, whatever includes the module around is extended with this one.
        extend(w, w.place.module, w.add(Self(index)))
    nesting = (*w.place.nesting, path)
    with _body(w, index), w.own_variables(), w.at(nesting=nesting, module=index, in_examples=False):
        w.statements(parts(node.child_by_field_name("body")))
    return NONE


def extend(w: RubyWalker, owner: int, instance: int) -> None:
    w.scopes[w.members_of(owner)].stars += (instance,)


def is_maker(w: RubyWalker, node: Node | None) -> bool:
    """Whether a call makes a class or a module."""
    method = node.child_by_field_name("method") if node and node.type == "call" else None
    if node is None or method is None:
        return False
    return w.data[node.start_byte : method.end_byte].decode(errors="replace").lstrip(":") in _MAKERS


def made_class(w: RubyWalker, assignment: Node, name: Node, call: Node) -> int:
    index, _ = _open(w, name, "class", assignment, first_line_end(w, assignment))
    _made(w, call, index)
    return w.add(Declared(index))


def _made(w: RubyWalker, call: Node, index: int) -> None:
    maker, given = w.field(call, "receiver"), parts(call.child_by_field_name("arguments"))
    if w.text(call.children[0]).endswith(("Struct", "Data")):
        bases = [maker]
    else:
        bases, given = [w.visit(base) for base in given], []
    w.bindings[index].bases = tuple([w.add(Project(base, "instance")) for base in bases])
    with _body(w, index):
        for field in given:
            if span := symbol_name(field):
                writable(w, generated(w, span, "property", field, NONE))
            else:
                w.visit(field)
        w.field(call, "block")


def _singleton_class(w: RubyWalker, node: Node) -> int:
    with _singleton(w, node.child_by_field_name("value") or node), w.own_variables():
        w.statements(parts(node.child_by_field_name("body")))
    return NONE


@contextmanager
def _singleton(w: RubyWalker, target: Node) -> Iterator[None]:
    """Where methods are defined on one object."""
    is_own = w.text(target) in ("self", w.bindings[w.frame.owner].name)
    value = w.visit(target)
    if is_own and w.place.on_class:
        with w.at(defines_statics=True):
            yield
    else:
        with anonymous_class(w, target, value):
            yield


def _declare(w: RubyWalker, name: str, span: tuple[int, int], value: int = NONE) -> int:
    if w.frame.owner == w.main:
        index = w.declare_as(name, span, "function", w.home(""), value)
        w.scopes[w.own_top].names.setdefault(name, []).append(index)
        return index
    flags = Flag.STATIC | Flag.CLASS_BOUND if w.place.defines_statics else 0
    return w.declare_as(name, span, "method", w.frame.home, value, flags)


def generated(
    w: RubyWalker, span: tuple[int, int], kind: SymbolKind, node: Node, value: int, suffix: str = ""
) -> int:
    """A method that a call such as `attr_reader` defines."""
    index = _declare(w, w.data[span[0] : span[1]].decode(errors="replace") + suffix, span, value)
    show(w, index, kind, node, first_line_end(w, node))
    return index


def writable(w: RubyWalker, accessor: int) -> None:
    binding = w.bindings[accessor]
    w.scopes[binding.scope].names.setdefault(f"{binding.name}=", []).append(accessor)


def _method(w: RubyWalker, node: Node) -> int:
    if (name := node.child_by_field_name("name")) is None:
        return NONE
    text, listed = w.text(name), node.child_by_field_name("parameters")
    index = _declare(w, text, name.byte_range)
    kind: SymbolKind = "function" if w.frame.owner == w.main else "method"
    show(w, index, "constructor" if text == "initialize" else kind, node, (listed or name).end_byte)
    with (
        w.own_variables(),
        w.function(index) as binding,
        w.at(on_class=w.place.defines_statics, method=text),
    ):
        w.scopes[w.scope].parent = MODULE_SCOPE
        parameters(w, listed)
        value = w.field(node, "body")
        binding.value = w.sample([*w.returns, value])
    return NONE


def _singleton_method(w: RubyWalker, node: Node) -> int:
    with _singleton(w, node.child_by_field_name("object") or node.children[0]):
        return _method(w, node)


def parameters(w: RubyWalker, listed: Node | None) -> None:
    for parameter in parts(listed):
        name = (
            parameter if parameter.type == "identifier" else parameter.child_by_field_name("name")
        )
        if name is not None:
            # A default says what the parameter is meant to be, though not all that it can be.
            default = w.field(parameter, "value")
            w.receive(name, NONE)
            w.bindings[-1].value = w.union([default, NONE])
        elif parameter.type == "destructured_parameter":
            parameters(w, parameter)


def alias(w: RubyWalker, node: Node, new: Node, old: Node) -> None:
    start, end = symbol_name(old) or old.byte_range
    name = w.data[start:end].decode(errors="replace")
    with w.at(on_class=w.place.defines_statics):
        original = w.add(Member(w.receiver(), name))
    w.sites[name] += (start, end, original, Role.READ)
    generated(w, symbol_name(new) or new.byte_range, "method", node, w.add(Call(original)))


def _alias(w: RubyWalker, node: Node) -> int:
    match parts(node):
        case [new, old] if new.type != "global_variable":
            alias(w, node, new, old)
    return NONE


HANDLERS: dict[str, Callable[[RubyWalker, Node], int]] = {
    "class": _class,
    "module": _class,
    "singleton_class": _singleton_class,
    "method": _method,
    "singleton_method": _singleton_method,
    "alias": _alias,
}
