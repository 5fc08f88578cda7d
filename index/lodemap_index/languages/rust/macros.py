"""Lower macros. The grammar leaves their arguments as tokens, so those are parsed again as code."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Range

from lodemap_index.languages.rust import paths
from lodemap_index.languages.rust.modules import MACROS
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.walker import parts
from lodemap_index.model.exprs import ANY_SPACE, NONE, OTHER, TYPE, VALUE, Builtin, Name, Project
from lodemap_index.model.facts import Role

_FORMATTING = re.compile(
    r"print|write|format|panic|assert|bail|anyhow|unreachable|todo|error|warn|info|debug|trace"
)
_PLACEHOLDER = re.compile(rb"\{\{|\\u\{|\{(\w*(?::[^{}]*)?)\s*\}")
_CAPTURE = re.compile(rb"(?<=\{)[A-Za-z_]\w*|(?<![A-Za-z_])[A-Za-z_]\w*(?=\$)")
_DIVERGING = ("panic", "unreachable", "todo", "unimplemented", "bail")
_DECLARING = ("fn", "let", "struct", "enum", "type", "const", "static", "mod", "trait", "$", "'")


@cache
def _grammar() -> Language:
    return Language(tree_sitter_rust.language())


def _parsed(start: int, text: bytes) -> Node | None:
    """Parse a text as if it stood at an offset of the file."""
    span = Range((0, start), (0, start + len(text)), start, start + len(text))
    parser = Parser(_grammar(), included_ranges=[span])
    root = parser.parse(lambda at, point: text[at - start :] if at >= start else b" ").root_node
    return None if root.has_error else root


def _definition(w: RustWalker, node: Node) -> int:
    name = node.child_by_field_name("name") or node
    index = w.define(name, "macro", node, name.next_sibling, shown="macro", space=OTHER)
    if w.frame.function == NONE:
        w.scopes[w.shared[MACROS]].names.setdefault(w.text(name), []).append(index)
    with w.inside(w.frame, w.bindings[index].symbol):
        for rule in parts(node):
            if (body := rule.child_by_field_name("right")) is not None:
                _tokens(w, body)
    return NONE


def _invocation(w: RustWalker, node: Node) -> int:
    name, tree = w.text(paths.last_name(node.children[0])), node.children[-1]
    paths.path(w, node.children[0], OTHER, Role.CALL)
    if _FORMATTING.search(name):
        _captures(w, tree)
    values = _arguments(w, tree)
    if name == "vec":
        return w.add(Builtin("Vec", (w.sample(values[:1]),)))
    if name in ("try", "dbg", "ready") and values:
        return values[0] if name == "dbg" else w.add(Project(values[0], "entered"))
    return w.null if name in _DIVERGING else w.builtin("String") if name == "format" else NONE


def _arguments(w: RustWalker, tree: Node) -> list[int]:
    inside = w.data[tree.start_byte + 1 : tree.end_byte - 1]
    if w.data.startswith(b"{", tree.start_byte) and _as_items(w, tree):
        return []
    if root := _parsed(tree.start_byte, b"[%b];" % inside):
        # `name = value` names an argument of a format, and assigns to nothing.
        listed = parts(parts(root)[0].children[0])
        return [w.visit(n.children[-1] if n.type == "assignment_expression" else n) for n in listed]
    if not _as_items(w, tree):
        _tokens(w, tree)
    return []


def _as_items(w: RustWalker, tree: Node) -> bool:
    inside = w.data[tree.start_byte + 1 : tree.end_byte - 1].replace(b"static ref ", b"static     ")
    root = _parsed(tree.start_byte + 1, inside)
    w.statements(parts(root))
    return root is not None


def _tokens(w: RustWalker, tree: Node) -> None:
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
        elif text in ("self", "Self"):
            value = w.frame.this if text == "self" else w.add(Project(w.frame.this, "class"))
        elif token.type != "identifier" or before in _DECLARING or after == ":":
            value = value if text in (".", "::") else NONE
        elif before in (".", "::"):
            space = ANY_SPACE if before == "::" else VALUE if after in ("(", "::") else OTHER
            value = w.member(value, token, role, space)
        else:
            value = w.name(
                token, role, OTHER if after == "!" else TYPE if after == "::" else TYPE | VALUE
            )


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
