"""Lower Ruby's calls, variables and other expressions."""

from collections.abc import Callable

from tree_sitter import Node

from lodemap_index.languages.ruby import constants, declarations
from lodemap_index.languages.ruby.constants import RubyWalker
from lodemap_index.languages.ruby.declarations import first_line_end, sequence, symbol_name
from lodemap_index.languages.ruby.macros import MACROS
from lodemap_index.lowering import flow, walker
from lodemap_index.lowering.walker import first_part, has_token, parts
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, Call, Either, Member, Name, Project, Super
from lodemap_index.model.facts import Role

_RUNS = ("program", "body_statement", "block_body", "then", "else", "do", "begin")
_SENDS = ("send", "public_send", "__send__", "try", "method", "respond_to?")
_SAME_OBJECT = ("dup", "clone", "freeze", "tap", "itself")
_LITERALS = {
    "string": "String",
    "heredoc_beginning": "String",
    "simple_symbol": "Symbol",
    "integer": "Integer",
    "float": "Float",
    "regex": "Regexp",
    "range": "Range",
    "hash": "Hash",
    **dict.fromkeys(("array", "string_array", "symbol_array"), "Array"),
}


def _identifier(w: RubyWalker, node: Node) -> int:
    if w.text(node) in w.variables:
        return w.name(node)
    if w.text(node) == "module_function":
        MACROS["module_function"](w, node, "", [])
    return _send(w, None, node)


def _send(w: RubyWalker, base: int | None, method: Node, given: int = 0) -> int:
    """A method's call and its result. With no `base`, it has no receiver.

    Its arguments are only counted.
    """
    name, receiver = w.text(method), w.receiver() if base is None else base
    if name == "new":
        made, own = w.add(Project(receiver, "instance")), w.add(Member(receiver, name))
        meant = Either(own, own, w.add(Member(made, "initialize")))
        w.use(name, method, meant, Role.CALL)
        w.use("initialize", method, meant, Role.CALL)
        return made
    if base is None:
        # A class likelier gets a method from a library or a macro than from some other script.
        scope = w.any_top if w.place.module == NONE else w.own_top
        own, top = w.add(Member(receiver, name)), w.add(Name(name, scope, method.start_byte))
        callee = w.use(name, method, Either(own, own, w.add(Either(top, top, own))), Role.CALL)
    else:
        callee = w.member(receiver, method, Role.CALL)
    if name == "class":
        return w.add(Project(receiver, "class"))
    return receiver if name in _SAME_OBJECT else w.result(callee, Call(callee, (NONE,) * given))


def _call(w: RubyWalker, node: Node) -> int:
    receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    given, block = parts(node.child_by_field_name("arguments")), node.child_by_field_name("block")
    name = "" if method is None else w.text(method)
    is_bare = receiver is None or w.text(receiver) in ("RSpec", "::RSpec")
    if is_bare and name in MACROS and MACROS[name](w, node, name, given):
        return NONE
    base = None if receiver is None else w.visit(receiver)
    if method is None or method.type == "super":
        value = w.visit(method)
    else:
        value = _send(w, base, method, len(given))
    if name in _SENDS and given:
        _named_by_symbol(w, w.receiver() if base is None else base, given[0])
    elif receiver is None and w.place.on_class and not w.place.method:
        # A class's macros, such as `before_action :check`, name methods by symbols.
        is_certain = name in ("private", "protected", "public", "module_function")
        with w.at(on_class=w.place.defines_statics):
            for argument in given:
                _named_by_symbol(w, w.receiver() if is_certain else NONE, argument)
    for argument in given:
        w.visit(argument)
    if block is not None and _defines_methods(block):
        # Whoever takes the block decides which class gets them.
        with declarations.anonymous_class(w, block, NONE):
            w.visit(block)
    else:
        w.visit(block)
    return value


def _defines_methods(block: Node) -> bool:
    return any(child.type == "method" for child in parts(block.child_by_field_name("body")))


def _named_by_symbol(w: RubyWalker, base: int, node: Node) -> None:
    if node.type == "simple_symbol" and (span := symbol_name(node)):
        name = w.text(node)[1:]
        w.sites[name] += (*span, w.add(Member(base, name)), Role.READ)


def _block_argument(w: RubyWalker, node: Node) -> int:
    for part in parts(node):
        _named_by_symbol(w, NONE, part)
        w.visit(part)
    return NONE


def _super(w: RubyWalker, node: Node) -> int:
    if not w.place.method:
        return NONE
    callee = w.access(w.add(Super(w.frame.owner)), w.place.method, node, Role.CALL)
    return w.result(callee, Call(callee))


def _block(w: RubyWalker, node: Node) -> int:
    """Its value is the block's result. A `return` in it leaves the method around."""
    index, returns, start = w.anonymous("function", node), w.returns, w.loop_start
    with w.own_variables(w.variables), w.function(index):
        # It may run many times, but it is taken to run where it is written.
        w.scopes[w.scope].kind = "block"
        w.returns, w.loop_start = returns, min(start, node.start_byte)
        declarations.parameters(w, node.child_by_field_name("parameters"))
        return w.field(node, "body")


def _lambda(w: RubyWalker, node: Node) -> int:
    index = w.anonymous("function", node)
    with w.own_variables(w.variables), w.function(index):
        declarations.parameters(w, node.child_by_field_name("parameters"))
        w.field(node, "body")
    return w.core("Proc")


def _field(w: RubyWalker, node: Node, role: int = Role.READ, value: int = NONE) -> int:
    is_shared = node.type == "class_variable"
    with w.at(on_class=w.place.on_class or is_shared):
        index = w.access(w.receiver(), w.text(node), node, role, value)
        if role == Role.WRITE:
            field = w.attach(w.text(node), node, value, Flag.STATIC if w.place.on_class else 0)
            if w.bindings[w.frame.owner].symbol != NONE and w.is_first(field):
                whole = node.parent or node
                w.show(
                    field, "field", whole.byte_range, (whole.start_byte, first_line_end(w, whole))
                )
    return index


def _global(w: RubyWalker, node: Node) -> int:
    name = w.use(w.text(node), node, Member(w.package(""), w.text(node)))
    return w.add(Either(name, name, NONE))


def _store(w: RubyWalker, target: Node, value: int, whole: Node, until: int = 0) -> None:
    match target.type:
        case "identifier":
            w.assign(target, value, whole.end_byte, until)
        case "instance_variable" | "class_variable":
            _field(w, target, Role.WRITE, value)
        case "constant" | "scope_resolution":
            index, _ = constants.declare(w, target, "constant")
            w.bindings[index].value = value
            declarations.show(w, index, "constant", whole, first_line_end(w, whole))
        case "global_variable":
            index = w.declare(target, "variable", w.home(""), value)
            w.bindings[index].twins = w.add(Member(w.package(""), w.text(target)))
            if w.is_first(index):
                declarations.show(w, index, "variable", whole, first_line_end(w, whole))
        case "call" if method := target.child_by_field_name("method"):
            # An accessor's uses are filed under its name, and a setter's under that with `=`.
            setter = Member(w.field(target, "receiver"), f"{w.text(method)}=", applied=value)
            w.use(setter.name, method, setter, Role.WRITE)
            w.use(w.text(method), method, setter, Role.WRITE)
        case "left_assignment_list" | "destructured_left_assignment" | "rest_assignment":
            for part in parts(target):
                _store(w, part, NONE, whole, until)
        case _:
            w.visit(target)


def _assignment(w: RubyWalker, node: Node) -> int:
    target, right = node.children[0], node.child_by_field_name("right")
    if (
        target.type in ("constant", "scope_resolution")
        and right
        and declarations.is_maker(w, right)
    ):
        return declarations.made_class(w, node, target, right)
    value, run = w.visit(right), node.parent
    if node.type == "assignment":
        _store(w, target, value, node, run.end_byte if run and run.type in _RUNS else 0)
    else:
        value = value if has_token(node, "||=") or has_token(node, "&&=") else NONE
        _store(w, target, value, node)
    return value


def _for(w: RubyWalker, node: Node) -> int:
    w.field(node, "value")
    with w.repeating(node):
        if (pattern := node.child_by_field_name("pattern")) is not None:
            _store(w, pattern, NONE, pattern, node.end_byte)
        w.field(node, "body")
    return NONE


def _rescue(w: RubyWalker, node: Node) -> int:
    listed = parts(node.child_by_field_name("exceptions"))
    caught = w.sample([w.add(Project(w.visit(each), "instance")) for each in listed])
    if (target := first_part(node.child_by_field_name("variable"))) is not None:
        _store(w, target, caught, target, node.end_byte)
    return w.field(node, "body")


def _pattern(w: RubyWalker, node: Node) -> None:
    if node.type == "identifier" or (node.type == "keyword_pattern" and len(parts(node)) == 1):
        name = first_part(node) or node
        w.assign(name, NONE, name.end_byte)
    elif node.type.endswith(("_pattern", "_parameter")) and not w.text(node).startswith("^"):
        for part in parts(node):
            _pattern(w, part)
    else:
        w.visit(node)


def _matching(w: RubyWalker, node: Node) -> int:
    pattern = node.child_by_field_name("pattern")
    for part in parts(node):
        if part == pattern:
            _pattern(w, part)
        else:
            w.visit(part)
    return NONE


def _pair(w: RubyWalker, node: Node) -> int:
    """`name:` with no value passes the variable or the method of that name."""
    match parts(node):
        case [key] if key.type == "hash_key_symbol":
            _identifier(w, key)
        case others:
            w.statements(others)
    return NONE


def _branches(w: RubyWalker, node: Node) -> int:
    w.field(node, "condition")
    branches = (node.child_by_field_name(name) for name in ("consequence", "alternative"))
    return w.union([w.visit(branch) for branch in branches if branch is not None])


def _binary(w: RubyWalker, node: Node) -> int:
    values = [w.field(node, "left"), w.field(node, "right")]
    return w.union(values) if has_token(node, "||") else NONE


def _return(w: RubyWalker, node: Node) -> int:
    values = [w.visit(value) for value in parts(first_part(node))]
    w.returns.append(NONE if values[1:] else w.union(values))
    return w.null


def _literal(w: RubyWalker, node: Node) -> int:
    w.statements(node.named_children)
    return w.core(_LITERALS[node.type])


HANDLERS: dict[str, Callable[[RubyWalker, Node], int]] = {
    "identifier": _identifier,
    "call": _call,
    "self": lambda w, node: w.receiver(),
    "super": _super,
    "nil": walker.null,
    "block_argument": _block_argument,
    "lambda": _lambda,
    "global_variable": _global,
    "for": _for,
    "rescue": _rescue,
    "pair": _pair,
    "binary": _binary,
    "return": _return,
    **dict.fromkeys(("constant", "scope_resolution"), constants.constant),
    **dict.fromkeys(("block", "do_block"), _block),
    **dict.fromkeys(("instance_variable", "class_variable"), _field),
    **dict.fromkeys(("assignment", "operator_assignment"), _assignment),
    **dict.fromkeys(("in_clause", "match_pattern", "test_pattern"), _matching),
    **dict.fromkeys(("if", "unless", "elsif", "conditional"), _branches),
    **dict.fromkeys(("while", "until", "while_modifier", "until_modifier"), flow.loop),
    **dict.fromkeys((*_RUNS, "parenthesized_statements"), sequence),
    **dict.fromkeys(_LITERALS, _literal),
}
