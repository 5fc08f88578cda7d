"""Lower the names in attributes: the macros that they apply, and the paths that they are given.

A macro may make anything of its arguments. So what is not found stays a possible use.
"""

from itertools import groupby

from tree_sitter import Node

from lodemap_index.languages.rules import word_set
from lodemap_index.languages.rust.modules import CHILD
from lodemap_index.languages.rust.state import RustWalker
from lodemap_index.lowering.walker import first_part
from lodemap_index.model.exprs import NONE, OTHER, TYPE, VALUE, Either, Member, Name
from lodemap_index.model.facts import Role

_NO_MACROS = word_set(
    "allow cfg cfg_attr clippy default deny deprecated derive diagnostic doc error expect forbid"
    " ignore inline path rustfmt warn"
)
"""The compiler's own, and helpers that have the names of common macros."""
_BUILDERS = {"arg": "Arg", "command": "Command", "group": "ArgGroup"}
"""clap's derives call the method that each key names, on one of these."""


def lower(w: RustWalker, node: Node) -> int:
    attribute = first_part(node)
    if w.is_library or attribute is None or not attribute.children:
        return NONE
    head, arguments = attribute.children[0], attribute.child_by_field_name("arguments")
    name, listed = w.text(head), _entries(arguments)
    if name == "derive":
        for entry in listed:
            _path(w, entry, OTHER)
        return NONE
    if name.partition("::")[0] in _NO_MACROS:
        return NONE
    if name == "test" or head.type == "scoped_identifier" or _is_imported(w, name):
        _path(w, _leaves(head), OTHER)
    builder = _builder(w, node, name)
    for key, *rest in listed:
        if builder != NONE and key.type == "identifier":
            w.member(builder, key, Role.READ, VALUE)
        is_assigned = bool(rest) and rest[0].type == "="
        if not (is_assigned and _path(w, rest[1:], VALUE)):
            _paths_among(w, rest[1:] if is_assigned else [key, *rest])
    return NONE


def _entries(arguments: Node | None) -> list[list[Node]]:
    found: list[list[Node]] = [[]]
    for token in arguments.children[1:-1] if arguments else ():
        if token.type == ",":
            found.append([])
        elif not token.is_extra:
            found[-1].append(token)
    return [entry for entry in found if entry]


def _leaves(node: Node) -> list[Node]:
    return [leaf for child in node.children for leaf in _leaves(child)] or [node]


def _is_imported(w: RustWalker, name: str) -> bool:
    found = w.find(name)
    return found != NONE and w.bindings[found].kind == "alias" and w.bindings[found].space != TYPE


def _paths_among(w: RustWalker, tokens: list[Node]) -> None:
    """Of other words, those that are written like types or constants. The rest are the macro's."""
    for is_path, group in groupby(tokens, lambda token: token.type in ("identifier", "::")):
        run = list(group)
        if is_path and (run[2:] or w.text(run[0])[:1].isupper()):
            _path(w, run, TYPE | VALUE)
        for token in run:
            _paths_among(w, token.children if token.type == "token_tree" else [])


def _path(w: RustWalker, tokens: list[Node], space: int) -> bool:
    names, value = tokens[::2], NONE
    if {t.type for t in names} != {"identifier"} or any(t.type != "::" for t in tokens[1::2]):
        return False
    unknown = w.module(CHILD)
    for name in names:
        text, wanted = w.text(name), space if name == names[-1] else TYPE
        found = w.add(
            Name(text, w.scope, name.start_byte, wanted)
            if value == NONE
            else Member(value, text, wanted, scope=w.scope)
        )
        value = w.use(text, name, Either(found, found, unknown))
    return True


def _builder(w: RustWalker, node: Node, name: str) -> int:
    if name == "clap":
        is_on_field = node.parent is not None and node.parent.type == "field_declaration_list"
        name = "arg" if is_on_field else "command"
    if name not in _BUILDERS or b"clap" not in w.data:
        return NONE
    return w.of_crate("clap", _BUILDERS[name])
