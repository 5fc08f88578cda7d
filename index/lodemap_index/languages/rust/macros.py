"""Lower macros. The grammar leaves their arguments as tokens, so those are parsed again as code."""

import re
from collections.abc import Callable
from itertools import pairwise

from tree_sitter import Node

from lodemap_index.languages.rust import paths, patterns
from lodemap_index.languages.rust.fragments import parsed
from lodemap_index.languages.rust.modules import MACROS
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.exprs import (
    ANY_SPACE,
    NONE,
    OTHER,
    TYPE,
    VALUE,
    Builtin,
    Either,
    Items,
    Member,
    Name,
    Project,
)
from lodemap_index.model.facts import Role

_FORMATTING = re.compile(
    r"print|write|format|panic|assert|bail|anyhow|unreachable|todo|error|warn|info|debug|trace"
)
_PLACEHOLDER = re.compile(rb"\{\{|\\u\{|\{(\w*(?::[^{}]*)?)\s*\}")
_CAPTURE = re.compile(rb"(?<=\{)[A-Za-z_]\w*|(?<![A-Za-z_])[A-Za-z_]\w*(?=\$)")
_DIVERGING = ("panic", "unreachable", "todo", "unimplemented", "bail")
_GIVING = {
    **dict.fromkeys(("concat", "env", "include_str", "stringify"), "_Text"),
    **dict.fromkeys(("write", "writeln"), "Result"),
    "format": "String",
}
_OF_CRATES = {"json": ("serde_json", "Value"), "anyhow": ("anyhow", "Error")}
_DECLARING = ("fn", "let", "struct", "enum", "type", "const", "static", "mod", "trait", "$", "'")


def _parsed(start: int, text: bytes) -> Node | None:
    return None if (root := parsed(start, text)).has_error else root


def declare(w: RustWalker, name: Node, node: Node) -> int:
    index = w.define(name, "macro", node, name.next_sibling, shown="macro", space=OTHER)
    if w.frame.function == NONE:
        w.scopes[w.shared[MACROS]].names.setdefault(w.text(name), []).append(index)
    return index


def named(w: RustWalker, node: Node) -> int:
    """The macro that is invoked."""
    if not w.is_library or node.type != "identifier":
        return paths.path(w, node, OTHER, Role.CALL)
    near = w.add(Name(text := w.text(node), w.scope, node.start_byte, OTHER))
    shared = w.add(Member(w.module(MACROS), text, OTHER))
    return w.use(text, node, Either(near, near, shared), Role.CALL)


def _definition(w: RustWalker, node: Node) -> int:
    index = declare(w, node.child_by_field_name("name") or node, node)
    if w.is_library:
        return NONE
    with w.inside(w.frame, w.bindings[index].symbol):
        bodies = [b for rule in parts(node) if (b := rule.child_by_field_name("right"))]
        values = [_tokens(w, body) for body in bodies]
    if len(bodies) == 1 and _is_chain(bodies[0]):
        w.bindings[index].value = values[0]
    return NONE


def _is_chain(body: Node) -> bool:
    """Whether a macro gives what some calls do, as `Client::new().get($url)`."""
    kinds = [t.children[0].type if t.child_count else t.type for t in body.children[1:-1]]
    return kinds[-1:] == ["("] and {*kinds[1:]} <= {"identifier", "::", ".", "("}


def _invocation(w: RustWalker, node: Node) -> int:
    name, tree = w.text(paths.last_name(node.children[0])), node.children[-1]
    named(w, node.children[0])
    if _FORMATTING.search(name):
        _captures(w, tree)
    if name == "matches" and _as_match(w, tree):
        return w.builtin("_Truth")
    if name == "select" and _as_branches(w, tree):
        return NONE
    values = _arguments(w, tree)
    if name in ("join", "try_join") and values:
        awaited = [w.add(Project(value, "awaited")) for value in values]
        if name == "join":
            return w.add(Items(tuple(awaited)))
        results = w.add(Items(tuple([w.add(Project(each, "entered")) for each in awaited])))
        return w.add(Builtin("Result", (results,)))
    if name in _GIVING:
        return w.builtin(_GIVING[name])
    if name in _OF_CRATES:
        return w.of_crate(*_OF_CRATES[name])
    if name == "vec":
        return w.add(Builtin("Vec", (w.sample(values[:1]),)))
    if name in ("try", "dbg", "ready") and values:
        return values[0] if name == "dbg" else w.add(Project(values[0], "entered"))
    if name in _DIVERGING or w.is_library:
        return w.null if name in _DIVERGING else NONE
    ours = w.add(Member(w.module(MACROS), name, OTHER))
    return w.add(Either(ours, ours, NONE))


def _as_branches(w: RustWalker, tree: Node) -> bool:
    """`select! { pattern = future, if condition => handler }`."""
    tokens = [token for token in tree.children[1:-1] if not token.is_extra]
    branches, first = [], 2 if tokens and w.text(tokens[0]) == "biased" else 0
    for arrow in [number for number, token in enumerate(tokens) if token.type == "=>"]:
        commas = [n for n, t in enumerate(tokens) if t.type == "," and n > arrow]
        is_block = w.data.startswith(b"{", tokens[min(arrow + 1, len(tokens) - 1)].start_byte)
        end = min(len(tokens), arrow + 2 if is_block else next(iter(commas), len(tokens)))
        if first >= arrow or end <= arrow + 1:
            return False
        start, handler = tokens[first].start_byte, tokens[arrow + 1].start_byte
        head = re.sub(
            rb",\s*if\b", lambda m: b";".ljust(len(m[0])), w.data[start : tokens[arrow].start_byte]
        )
        head = head.replace(b"else", b"_= 0") if head.strip() == b"else" else head
        body = w.data[handler : tokens[end - 1].end_byte]
        branches.append((_parsed(start - 4, b"let %b;" % head), _parsed(handler, body + b";")))
        first = end + (end in commas)
    if not branches or not all(head and body for head, body in branches):
        return False
    for declaration, statements in branches:
        binding, *rest = parts(declaration)
        with w.block():
            value = w.add(Project(w.field(binding, "value"), "awaited"))
            w.statements(rest)
            patterns.bind(w, binding.child_by_field_name("pattern"), value)
            w.statements(parts(statements))
    return True


def _as_match(w: RustWalker, tree: Node) -> bool:
    """`matches!(value, pattern if guard)`."""
    comma = next((token.start_byte for token in tree.children if token.type == ","), None)
    if comma is None:
        return False
    value, arm = w.data[tree.start_byte + 1 : comma], w.data[comma + 1 : tree.end_byte - 1]
    root = _parsed(tree.start_byte - 5, b"match %b{%b=>()}" % (value, arm.rstrip().rstrip(b",")))
    w.statements(parts(root))
    return root is not None


def _arguments(w: RustWalker, tree: Node) -> list[int]:
    inside = w.data[tree.start_byte + 1 : tree.end_byte - 1]
    if w.data.startswith(b"{", tree.start_byte) and _as_items(w, tree):
        return []
    if root := _parsed(tree.start_byte, b"[%b];" % inside):
        # `name = value` names an argument of a format, and assigns to nothing.
        listed = parts(parts(root)[0].children[0])
        given = [n.children[-1] if n.type == "assignment_expression" else n for n in listed]
        return [_argument(w, node) for node in given]
    if not _as_items(w, tree):
        _tokens(w, tree)
    return []


def _argument(w: RustWalker, node: Node) -> int:
    """A name with a capital may be a type."""
    is_name = node.type in ("identifier", "scoped_identifier")
    if is_name and w.text(paths.last_name(node))[:1].isupper():
        return w.add(Project(paths.path(w, node, TYPE | VALUE), "singleton"))
    return w.visit(node)


def _as_items(w: RustWalker, tree: Node) -> bool:
    inside = w.data[tree.start_byte + 1 : tree.end_byte - 1].replace(b"static ref ", b"static     ")
    root = _parsed(tree.start_byte + 1, inside)
    w.statements(parts(root))
    return root is not None


def _tokens(w: RustWalker, tree: Node) -> int:
    """What is no valid code still names things, in paths and chains of calls."""
    tokens, value = [token for token in tree.children if not token.is_extra], NONE
    texts = ["", *(w.text(t) if not t.child_count else t.children[0].type for t in tokens), ""]
    for token, before, text, after in zip(tokens, texts, texts[1:], texts[2:], strict=False):
        role = Role.CALL if after in ("(", "!") else Role.READ
        if token.type in ("token_tree", "token_repetition"):
            if before == "#" or (
                text == "{" and b"$" not in w.data[slice(*token.byte_range)] and _as_items(w, token)
            ):
                continue
            _tokens(w, token)
            value = w.call(value, []) if text == "(" and value != NONE else NONE
        elif text in ("$crate", *paths.KEYWORDS) and after == "::":
            value = paths.module(w, text)
        elif text == "::" and not before[-1:].isalnum() and before != ">":
            value = w.crates
        elif text in ("self", "Self"):
            value = w.frame.this if text == "self" else w.add(Project(w.frame.this, "class"))
        elif token.type != "identifier" or before in _DECLARING or after == ":":
            value = value if text in (".", "::") or token == tokens[-1] else NONE
        elif before in (".", "::"):
            space = ANY_SPACE if before == "::" else VALUE if after in ("(", "::") else OTHER
            value = w.member(value, token, role, space)
        else:
            value = w.name(
                token, role, OTHER if after == "!" else TYPE if after == "::" else TYPE | VALUE
            )
    return value


def _captures(w: RustWalker, tree: Node) -> None:
    """The variables that `"{name:width$.precision$}"` formats by."""
    tokens = tree.children
    given = {w.text(name) for name, sign in pairwise(tokens) if sign.type == "="}
    placeholders = [
        placeholder.span(1)
        for literal in tokens
        if "string" in literal.type
        for placeholder in _PLACEHOLDER.finditer(w.data, *literal.byte_range)
        if placeholder[1]
    ]
    for span in placeholders:
        for found in _CAPTURE.finditer(w.data, *span):
            if (name := found[0].decode()) not in given:
                use = w.add(Name(name, w.scope, found.start(), VALUE))
                w.sites[name] += (*found.span(), use, Role.READ)


HANDLERS: dict[str, Callable[[RustWalker, Node], int]] = {
    "macro_definition": _definition,
    "macro_invocation": _invocation,
}
