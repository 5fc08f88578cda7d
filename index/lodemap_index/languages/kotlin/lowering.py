"""From a Kotlin syntax tree to facts."""

import re

import tree_sitter_kotlin
from tree_sitter import Node

from lodemap_index.languages.kotlin import (
    classes,
    expressions,
    functions,
    masks,
    recovery,
    statements,
    types,
)
from lodemap_index.languages.spec import COMPILED_AS
from lodemap_index.lowering import walker
from lodemap_index.lowering.closures import ClosureWalker, after, child, children
from lodemap_index.lowering.typed import without_context
from lodemap_index.lowering.walker import Walker, has_token, parts
from lodemap_index.model.declarations import MODULE_BINDING, MODULE_SCOPE
from lodemap_index.model.exprs import ANY_SPACE, Module
from lodemap_index.model.facts import Role

RECOVERY = recovery.RULES
GRAMMARS = {"kotlin": tree_sitter_kotlin.language}
MASKS = {"kotlin": masks.MASKS}
prepare = masks.prepare

_FUNCTION = re.compile(rb"\bfun\b[^(\n]*?(\w+)\(")
_FILE_CLASS = re.compile(rb'(?m)^@file: ?\[?(?:kotlin\.jvm\.)?JvmName\((?:name = )?"(\w+)"')


def _path(node: Node | None) -> list[Node]:
    return children(child(node, "qualified_identifier") or node, "identifier")


def _import(w: ClosureWalker, node: Node) -> int:
    names, on_demand = _path(node), has_token(node, "*")
    if not names:
        return w.null
    texts = [w.text(name) for name in names[: len(names) - (not on_demand)]]
    # Only the capital letter shows where a library's package ends.
    count = next((n for n, text in enumerate(texts) if text[:1].isupper()), len(texts))
    value = w.add(Module(".".join(texts[:count])))
    for name in names[count:]:
        value = w.member(value, name, Role.IMPORT, ANY_SPACE)
    if on_demand:
        w.scopes[MODULE_SCOPE].stars += (value,)
    elif (renamed := after(node, "as")) is not None:
        w.alias_at(renamed, w.file_scope, value, w.text(names[-1]))
    else:
        w.alias(w.text(names[-1]), names[-1].byte_range, w.file_scope, value, w.text(names[-1]))
    return w.null


HANDLERS = (
    without_context(expressions.CONTEXTUAL)
    | types.HANDLERS
    | expressions.HANDLERS
    | statements.HANDLERS
    | functions.HANDLERS
    | classes.HANDLERS
    | {"import": _import, "package_header": walker.nothing}
)


def lower(root: Node, data: bytes, dialect: str) -> Walker:
    w = ClosureWalker(data, HANDLERS, expressions.CONTEXTUAL)
    w.function_names = {name.decode() for name in _FUNCTION.findall(data)}
    w.scopes[MODULE_SCOPE].stars = (w.add(Module("")),)
    w.enter_package(".".join(map(w.text, _path(child(root, "package_header")))))
    w.file_scope = w.scope
    w.statements(parts(root))
    if named := _FILE_CLASS.search(data):
        w.scopes[MODULE_SCOPE].names[COMPILED_AS + named[1].decode()] = [MODULE_BINDING]
    return w
