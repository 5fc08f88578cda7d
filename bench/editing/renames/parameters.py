"""List the parameters of named functions, which symbol search leaves out.

They come from tree-sitter's grammars directly, so one that lodemap overlooks is still drawn.
Receivers, `_` and the parameters of anonymous functions are left out: they are many, and safe.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tree_sitter_go
import tree_sitter_java
import tree_sitter_python
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

_GRAMMARS = {
    ".py": tree_sitter_python.language,
    ".go": tree_sitter_go.language,
    ".java": tree_sitter_java.language,
    ".tsx": tree_sitter_typescript.language_tsx,
    ".jsx": tree_sitter_typescript.language_tsx,
    ".js": tree_sitter_typescript.language_tsx,
}
_SCRIPT = re.compile(rb"""(?s)<script\b(?:"[^"]*"|[^>])*>(.*?)</script>""")
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_NO_NAMES = ("type", "value", "right", "decorator")
"""The fields of a parameter that declare nothing."""
_RECEIVERS = ("self", "cls", "this", "_")
_NAMING = ("variable_declarator", "public_field_definition", "pair")


@cache
def _parser(suffix: str) -> Parser:
    return Parser(Language(_GRAMMARS.get(suffix, tree_sitter_typescript.language_typescript)()))


def parameters_in(file: Path) -> Iterator[tuple[int, int, str]]:
    """The line, column and name of each, as a target gives them."""
    text = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
    code = _scripts(text) if file.suffix in (".vue", ".svelte") else text
    pending = [_parser(file.suffix).parse(code).root_node]
    while pending:
        node = pending.pop()
        pending += node.named_children
        listed = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        for name in _declared(listed) if listed and _is_named(node) else ():
            row, offset = name.start_point
            before = text[name.start_byte - offset : name.start_byte].decode(errors="replace")
            spelling = text[name.start_byte : name.end_byte].decode(errors="replace")
            if spelling not in _RECEIVERS:
                yield row + 1, len(before) + 1, spelling


def _scripts(text: bytes) -> bytes:
    """A component with its markup blanked."""
    kept = bytearray(re.sub(rb"[^\n]", b" ", text))
    for script in _SCRIPT.finditer(text):
        kept[script.start(1) : script.end(1)] = script[1]
    return bytes(kept)


def _is_named(function: Node) -> bool:
    if function.child_by_field_name("name"):
        return True
    is_script = function.type in ("arrow_function", "function_expression")
    return is_script and function.parent is not None and function.parent.type in _NAMING


def _declared(node: Node) -> Iterator[Node]:
    if node.type in _NAMES:
        yield node
    for index, child in enumerate(node.children):
        is_pattern = node.type == "pair_pattern"  # The value of `{ key: name }` is declared.
        if child.type != "modifiers" and (
            is_pattern or node.field_name_for_child(index) not in _NO_NAMES
        ):
            yield from _declared(child)
