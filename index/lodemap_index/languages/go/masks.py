"""Valid Go that the grammar fails on, rewritten to the same length."""

import re

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from lodemap_index.lowering.masks import overwriting

_TOKEN = re.compile(
    rb"""`[^`]*`|"(?:\\.|[^\\"\n])*+"|'(?:\\.|[^\\'\n])*+'|//[^\n]*|/\*.*?\*/"""
    rb"|(?P<builtin>(?<![\w.])(?:new|make)\s*)?(?P<opener>\()|(?P<closer>\))",
    re.DOTALL,
)

TYPE_PARAMETERS = re.compile(rb"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])+\](?=\()")


def parse(code: bytes) -> Node:
    return Parser(Language(tree_sitter_go.language())).parse(code).root_node


def _call_with_values(text: bytes) -> bytes:
    """The grammar wants a type after `new(` and `make(`. Without one, they are respelled."""
    code = bytearray(text)
    opened: list[re.Match[bytes]] = []
    for token in _TOKEN.finditer(text):
        if token["opener"]:
            opened.append(token)
        elif token["closer"] and opened and (head := opened.pop())["builtin"]:
            call = bytes(code[head.start() : token.end()])
            if parse(b"var _ = %b\n" % call).has_error:
                code[head.start()] = ord("_")
    return bytes(code)


MASKS = (
    _call_with_values,
    # A method's own type parameters, which lowering parses apart.
    overwriting(rb"(?m)^func \([^()]*\) \w+(%b)" % TYPE_PARAMETERS.pattern),
)
