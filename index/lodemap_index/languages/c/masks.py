"""Rewrite valid code that the grammars do not know, keeping every position."""

import re
from collections.abc import Iterator

from tree_sitter import Node, Parser

from lodemap_index.languages.c.decorations import ARGUMENTS, blank
from lodemap_index.languages.c.invocations import LOOP_NAME

_CPP_ODDITY = re.compile(
    rb"\bdelete\s*(\[\s*\])|\bnew\s+(const\b)|\bnew\s[\w:<>, ]+(\*+)(?=\s*\[)"
    rb"|(\*)(?=\s+=\s*(?:nullptr|0|NULL)\s*[,)>])|\(((?:\w+::)+)(?=\*)"
    rb"|\b(?:typedef|const) [A-Z][A-Z0-9_]+(\([^(){};]*\))(?=[ *&]+\w+ ?[;=])"
)
_CPP_IN_OBJC = re.compile(
    rb"\b(using\s[^;{}]*;)|\b(?:const|[A-Z]\w*|auto) ?(&&?)(?= ?\w*\s*[,)=])|>\s?(&)"
    rb"|\b(?:static|const|dynamic|reinterpret)_cast(<[^()]*>)|::\w+(<[^();{}&|]*>)"
)
_NAMESPACE = re.compile(rb"\bnamespace\s*[\w:]*\s*(?=\{)")
_IMPLEMENTATION = re.compile(rb"(?s)@implementation.*?(?:@end|\Z)")
_LINE_MACRO = re.compile(rb"(?m)^([A-Z][A-Z0-9_]+\()(?:\s*(\w+)(\s*:)?)?")
_AFTER_MACRO = re.compile(rb"\s*(\{)|;|(?=[ \t\r]*\n)")
_BRACKET = re.compile(rb"[()]")
_METHOD = b"-(id)"
_TO_MEMBER = re.compile(rb"->\*|(?<=[a-z_)])\.\*")
_EMPTY_DEFAULT = re.compile(rb"=[ \t]*\{[ \t]*\}(?=\s*[,)])")
_ARGUMENTS = re.compile(ARGUMENTS)
_CALLEE = re.compile(rb"(?<!\w)(\w+)\s*\Z")
_MACRO = re.compile(rb"_*[A-Z][A-Z0-9]+(?:_\w*)?|[A-Z]_[A-Z]\w*|\w*va_arg")
_NO_EXPRESSION = re.compile(
    rb",\s*(?:\.[a-z_]|,|\w+\s*\*+\s*[,)])"
    rb"|[(,]\s*(?:const\s+)?(?:struct|union|enum|unsigned|signed|long)\s+(?:long\s+)?\w+[\s*]*[,)]"
)
_GAP = re.compile(rb"\n{0,2}[ \t]")
_METHOD_HEAD = re.compile(rb"(?m)^(?:[-+] ?\(|@implementation)")
_BODY = re.compile(rb"(?ms)^(?:[-+] ?\(|(?!extern)\w[^;{}@\n]*\()[^;{}@]*\{([ \t\r]*\n.*?)^\}")
_CPP_DEFINITION = re.compile(rb"(?ms)^(?:template ?<|class \w+[^;{}]*\{).*?^\};?")
_TITLES = re.compile(
    rb"\b\w*(?:TEST_CASE\w*|SCENARIO|SECTION|SUBCASE|GIVEN|WHEN|THEN)\s*\((?:\s*\w+(?=\s*,))?"
    rb'((?:[\s,]*+"(?:[^"\\\n]|\\.)*+")++)\s*\)\s*\{'
)
"""Catch2's and doctest's blocks, whose strings stand where parameters would."""
_REACH = 3000


def simplify(code: bytearray, dialect: str) -> list[tuple[int, int]]:
    """Returns the stretches that it has blanked."""
    pattern = {"cpp": _CPP_ODDITY, "objc": _CPP_IN_OBJC}.get(dialect)
    if pattern is None or (dialect == "objc" and b"::" not in code and b"using" not in code):
        hidden = []
    else:
        hidden = [match.span(match.lastindex or 0) for match in pattern.finditer(code)]
    for span in hidden:
        blank(code, *span)
    if dialect == "objc":
        code[:] = code.replace(b"::", b"__")  # One name, which lowering takes apart.
        code[:] = code.replace(b" auto ", b" id   ")
        code[:] = _NAMESPACE.sub(lambda match: b'extern""'.ljust(len(match[0])), code)
        for implementation in list(_IMPLEMENTATION.finditer(code)):
            hidden += _method_macros(code, *implementation.span())
    elif dialect == "cpp":
        if b"TEST_CASE" in code or b"SCENARIO" in code:
            for match in list(_TITLES.finditer(code)):
                blank(code, *match.span(1))
        code[:] = _TO_MEMBER.sub(lambda match: b",".ljust(len(match[0])), code)
        code[:] = _EMPTY_DEFAULT.sub(lambda match: b"=0".ljust(len(match[0])), code)
    return hidden


def _method_macros(code: bytearray, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A macro among methods is dropped or, if a body follows, named for its first argument."""
    for match in list(_LINE_MACRO.finditer(code, start, end)):
        depth, closing = 0, 0
        for bracket in _BRACKET.finditer(code, match.start(), end):
            if not (depth := depth + (1 if bracket[0] == b"(" else -1)):
                closing = bracket.end()
                break
        if not closing or not (after := _AFTER_MACRO.match(code, closing)):
            continue
        if after[1] and match[2] and len(match[1]) >= len(_METHOD):
            rest = closing - 1 if match[3] else match.end(2)
            spans = [match.span(1), (rest, closing)]
        else:
            spans = [(match.start(), after.start(1) if after[1] else after.end())]
        for span in spans:
            blank(code, *span)
        if spans[1:]:
            code[match.start() : match.start() + len(_METHOD)] = _METHOD
        yield from spans


def macro_calls(parser: Parser, text: bytes) -> bytes:
    """Empty the arguments that are no expressions, and end a loop's head as a statement."""
    code = bytearray(text)
    for error in _errors(parser.parse(text).root_node):
        at = error.start_byte
        if error.type == ";" and text[at - 1 : at] == b")":
            name, _, _ = next(_calls_around(text, at - 1), (b"", 0, 0))
            if (gap := _GAP.match(text, at)) and LOOP_NAME.search(name):
                code[gap.end() - 1] = ord(";")
                continue
        for name, start, end in _calls_around(text, at):
            if _MACRO.fullmatch(name) or _NO_EXPRESSION.search(text, start, end):
                blank(code, start + 1, end - 1)
                break
    return bytes(code)


def braced_defaults(parser: Parser, text: bytes) -> bytes:
    """The grammar wants a type before the braces of a default argument, so they become brackets."""
    code = bytearray(text)
    for error in _errors(parser.parse(text).root_node):
        listed = error.next_sibling
        if error.is_missing and listed is not None and listed.type == "initializer_list":
            code[listed.start_byte], code[listed.end_byte - 1] = b"()"
    return bytes(code)


def unreadable_bodies(parser: Parser, text: bytes) -> bytes:
    """Where C++ has cost Objective-C more than a statement, empty the bodies that hold it."""
    errors = _errors(parser.parse(text).root_node)
    if not any(_METHOD_HEAD.search(text, *error.byte_range) for error in errors):
        return text
    code = bytearray(text)
    for match in _BODY.finditer(text):
        is_unclosed = match[1].count(b"{") > match[1].count(b"}")  # It has run into the next.
        if not is_unclosed and parser.parse(b"void f() {%b}" % match[1]).root_node.has_error:
            blank(code, *match.span(1))
    for match in _CPP_DEFINITION.finditer(text):
        blank(code, *match.span())
    return bytes(code)


def _errors(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        pending += [child for child in node.children if child.has_error]


def _calls_around(text: bytes, at: int) -> Iterator[tuple[bytes, int, int]]:
    """The name and the brackets of each call that holds an offset, or that starts there."""
    reach = max(0, at - _REACH, text.rfind(b";", 0, at), text.rfind(b"}", 0, at))
    start = at + len(text[at : at + 100].partition(b"(")[0].partition(b"\n")[0]) + 1
    while (start := text.rfind(b"(", reach, start)) >= 0:
        arguments = _ARGUMENTS.match(text, start)
        callee = _CALLEE.search(text[max(0, start - 80) : start])
        if arguments and callee and arguments.end() > at:
            yield callee[1], start, arguments.end()
