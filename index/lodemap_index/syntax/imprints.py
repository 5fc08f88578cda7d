"""Digests of a file's symbols that reformatting leaves alone, made from the shape of the tree.

Layout, comments, separators, redundant brackets, the style of quotes and the symbol's own name are
left out. No type of node goes in, so a grammar's new names change nothing. Notes store these
digests: one that is made otherwise has to be given beside the old one, not in its place.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from lodemap_index.model.declarations import Symbol

_SEPARATORS = frozenset({b"(", b")", b",", b";"})
_LAYOUT = ("line_continuation", "empty_statement")
_LISTS = ("tuple", "expression_list", "subshell")
_WITH_OPTIONAL_BRACES = ("match_arm", "closure_expression")
_WITH_OPTIONAL_QUOTES = ("object", "object_pattern", "object_type", "interface_body", "class_body")
_ASSOCIATIVE = frozenset({"&&", "||", "??", "and", "or"})
_EMBEDDED = re.compile("interpolation|substitution|expansion|variable_name")
_NUMBER = re.compile("number|integer|float")
_JSX_SPACES = (b'{" "}', b"{' '}")
_STRING = re.compile(rb"""([A-Za-z]{0,2})('{3}|"{3}|'|")(.*)\2""", re.DOTALL)
_ESCAPED_QUOTE = re.compile(rb"""\\(['"])""")
_COLOUR = re.compile(rb"#[0-9A-Fa-f]{3,8}\b")
_SPARE_ZEROS = re.compile(rb"(?<![\w.])0(?=\.\d)|(\.\d*[1-9])0+(?![\d.])|(?<=\d)\.0+(?![\d.])")
_LOOSE = re.compile(
    rb"""/\*.*?\*/|(?<!\S)//[^\n]*|\\\n|("[^"\n]*"|'[^'\n]*'|\w+|[^\s;])""", re.DOTALL
)


def imprints(root: Node, text: bytes, symbols: Sequence[Symbol]) -> list[str]:
    """One for each symbol, and last the whole file's.

    A renaming may or may not touch the name's other occurrences, as in `def close(): db.close()`.
    Such a symbol has a digest for either case, with a space between them.
    """
    spans = [(s.start, s.end, s.at, s.name_end) for s in symbols] + [(0, len(text), 0, 0)]
    found = []
    for start, end, at, name_end in spans:
        node, name = root.descendant_for_byte_range(start, end) or root, text[at:name_end]
        places = [None, at] if name and text.count(name, start, end) > 1 else [None]
        shapes = dict.fromkeys(_Shape(text, start, end, name, each).whole(node) for each in places)
        found.append(" ".join(hashlib.sha256(shape).hexdigest()[:16] for shape in shapes))
    return found


class _Shape:
    def __init__(self, text: bytes, start: int, end: int, name: bytes, at: int | None) -> None:
        """The name is left out at one offset, or with None wherever it stands."""
        self._text, self._start, self._end, self._name, self._at = text, start, end, name, at

    def whole(self, node: Node) -> bytes:
        """The tree may not reach as far as the text: a style sheet or a template is not parsed."""
        if node.parent is None and not node.child_count:
            return self._unparsed(self._start, self._end)
        before = self._unparsed(self._start, min(node.start_byte, self._end))
        return before + self.of(node) + self._unparsed(max(node.end_byte, self._start), self._end)

    def of(self, node: Node) -> bytes:
        kind = node.type
        start, end = max(node.start_byte, self._start), min(node.end_byte, self._end)
        if start >= end or "comment" in kind or kind in _LAYOUT:
            return b""
        if "string" in kind:
            return self._string(node, start, end)
        if not node.child_count:
            return self._word(kind, start, end)
        if kind == "jsx_expression" and self._text[start:end] in _JSX_SPACES:
            return b""
        parts = [part for part in self._parts(node, start, end) if part]
        if kind == "type":  # Python reads an annotation otherwise once it is in parentheses.
            return b"\0".join(parts).translate(None, b"\2\3")
        if kind == "union_type" and parts[:1] == [b"|"]:
            del parts[0]
        if kind == "block" and len(parts) == 3 and _type_of(node.parent) in _WITH_OPTIONAL_BRACES:
            return parts[1]
        # `f()` is not `f`, and `(1,)` is not `(1)`.
        is_list = kind.endswith(("arguments", "argument_list")) or kind in _LISTS
        if (len(parts) == 1 and not is_list) or _continues_a_chain(node):
            return b"\0".join(parts)
        return b"\2" + b"\0".join(parts) + b"\3" if parts or is_list else b""

    def _word(self, kind: str, start: int, end: int) -> bytes:
        if kind == "preproc_arg":
            return self._unparsed(start, end)
        word = b" ".join(self._text[start:end].split())
        if word == self._name and self._at in (None, start):
            return b"\1"
        return b"" if word in _SEPARATORS else word.lower() if _NUMBER.match(kind) else word

    def _parts(self, node: Node, at: int, end: int) -> Iterator[bytes]:
        """Some grammars leave text between the children, or hide a keyword."""
        for child in node.children:
            if child.end_byte > at and child.start_byte < end:
                yield self._unparsed(at, child.start_byte)
                yield self.of(child)
                at = child.end_byte
        yield self._unparsed(at, end)

    def _unparsed(self, start: int, end: int) -> bytes:
        """A macro's body, or what was blanked for the parser's sake, is compared word by word."""
        text = self._text[start:end].strip(b"\\ \t\n")
        if not text:
            return b""
        text = _COLOUR.sub(lambda found: found[0].lower(), _SPARE_ZEROS.sub(rb"\1", text))
        return b" ".join(filter(None, _LOOSE.findall(text))).replace(b"'", b'"')

    def _string(self, node: Node, start: int, end: int) -> bytes:
        if node.type == "concatenated_string":
            pieces = [self.of(child).partition(b'"') for child in node.children]
            prefixes = sorted({prefix for prefix, _, _ in pieces})
            return b"".join([*prefixes, b'"', *(content for _, _, content in pieces)])
        literal = b""
        for child in node.children:
            if _EMBEDDED.search(child.type) and start <= child.start_byte < end:
                literal += self._text[start : child.start_byte] + b"\4" + self.of(child)
                start = child.end_byte
        literal += self._text[start:end]
        found = _STRING.fullmatch(literal)
        prefix, content = (found[1].lower(), found[3]) if found else (b"", literal)
        if found and _is_key(node):
            return content
        if b"\n" in content or (found and len(found[2]) == 3):  # Formatters indent docstrings anew.
            content = b" ".join(content.split())
        return prefix.strip(b"u") + b'"' + _ESCAPED_QUOTE.sub(rb"\1", content)


def _type_of(node: Node | None) -> str:
    return node.type if node else ""


def _is_key(node: Node) -> bool:
    member = node.parent
    return (
        member is not None
        and node in (member.child_by_field_name("key"), member.child_by_field_name("name"))
        and _type_of(member.parent) in _WITH_OPTIONAL_QUOTES
    )


def _continues_a_chain(node: Node) -> bool:
    """`a && (b && c)` is `a && b && c`."""
    operator = _type_of(node.child_by_field_name("operator"))
    if operator not in _ASSOCIATIVE:
        return False
    around = node.parent
    while around is not None and around.type == "parenthesized_expression":
        around = around.parent
    return around is not None and _type_of(around.child_by_field_name("operator")) == operator
