"""Rewrite Qt's keywords and macros as plain C++, keeping every position.

Many of them parse without an error, as something else: `emit moved(x);` declares a variable.
"""

import re
from collections.abc import Iterator

from lodemap_index.languages.c.decorations import ARGUMENTS, blank

Span = tuple[int, int]

CONNECTORS = ("SIGNAL", "SLOT")

_USES_QT = re.compile(rb"Q(?<!\wQ)(?:[A-Z][a-z]|(?:ML|T)?_[A-Z])|connect\s*\(")
_MARKER = re.compile(
    rb"\b(?:Q_(?:OBJECT|GADGET|NAMESPACE|INVOKABLE|SCRIPTABLE|SIGNAL|SLOT|EMIT|REVISION|INTERFACES"
    rb"|GADGET_EXPORT|NAMESPACE_EXPORT|CLASSINFO|PLUGIN_METADATA|MOC_INCLUDE|(?:ENUM|FLAG)(?:S|_NS)?"
    rb"|DISABLE_(?:COPY|MOVE|COPY_MOVE)|DECLARE_(?!FLAGS)[A-Z_]+)"
    rb"|QML_(?:\w*ELEMENT|ANONYMOUS|INTERFACE|SINGLETON|UNCREATABLE|ATTACHED|FOREIGN|VALUE_TYPE)"
    rb"|QT_(?:BEGIN|END|USE)_NAMESPACE|QT_FORWARD_DECLARE_\w+)\b(?:(?<!EMIT)[ \t]*%b)?" % ARGUMENTS
)
_PROPERTY = re.compile(rb"\bQ_PROPERTY\s*(%b)" % ARGUMENTS)
_ATTRIBUTE = re.compile(
    rb"\b(?:READ|WRITE|MEMBER|RESET|NOTIFY|BINDABLE|REVISION|DESIGNABLE|SCRIPTABLE|STORED|USER)\s+(\w+)"
)
_UNUSED = re.compile(rb"\bQ_UNUSED\s*%b(?!\s*;)" % ARGUMENTS)
_ARGUMENT_TYPE = re.compile(rb"(?:(?<=\bQ_ARG\()|(?<=\bQ_RETURN_ARG\())[^(),;]*,")
_LAST_WORD = re.compile(rb"\w+\s*\Z")
_FLAGS = re.compile(rb"\b(Q_DECLARE_FLAGS\s*\()\s*\w+\s*(,)[\w:\s]+(\))(\s*;)?")
_EMIT = re.compile(rb"emit(?<![\w.>]emit)(?=\s+(?:\w+\s*(?:[(.<]|->|::)|\(\*))")
_OWN_EMIT = re.compile(rb"\b(?:class|struct|using)\s+emit\b")
_FOREACH = re.compile(rb"(?:[;{}):]|\belse)\s*(foreach|Q_FOREACH)\s*(?=(%b)\s*[^;\s])" % ARGUMENTS)
_FOREVER = re.compile(rb"(?:[;{}):]|\belse)\s*(forever|Q_FOREVER)(?=\s*\{)")
_VARIABLE = re.compile(rb"\(\s*\w+\s*,")
_PARAMETERS = re.compile(ARGUMENTS)
_NESTED = re.compile(rb"<[^<>]*>|\([^()]*\)")
_SIGNATURE = re.compile(rb"\b(?:SIGNAL|SLOT)\s*\(\s*\w+\s*(%b)(?=\s*\))" % ARGUMENTS)


def rewrite(code: bytearray) -> list[Span]:
    """Returns the stretches that it has blanked, whose names are uses all the same."""
    hidden: list[Span] = []
    if b"emit" in code and not _OWN_EMIT.search(code):
        hidden += _hide(code, _EMIT)
    if b"foreach" in code or b"forever" in code or b"Q_FORE" in code:
        _loops(code)
    if _USES_QT.search(code):
        hidden += _hide(code, _MARKER) + _hide(code, _UNUSED)
        hidden += _hide(code, _ARGUMENT_TYPE) if b"_ARG(" in code else []
        hidden += _properties(code)
        hidden += _signatures(code)
        _flags(code)
    return hidden


def parameter_count(code: bytes, start: int) -> int:
    """Of the signature whose brackets follow an offset."""
    listed = _PARAMETERS.search(code, start)
    inner = listed[0][1:-1].strip() if listed else b""
    while (simpler := _NESTED.sub(b"", inner)) != inner:
        inner = simpler
    return 0 if inner in (b"", b"void") else inner.count(b",") + 1


def _hide(code: bytearray, pattern: re.Pattern[bytes]) -> list[Span]:
    spans = [match.span() for match in pattern.finditer(code)]
    for span in spans:
        blank(code, *span)
    return spans


def _write(code: bytearray, span: Span, text: bytes) -> None:
    blank(code, *span)
    code[span[0] : span[0] + len(text)] = text


def _loops(code: bytearray) -> None:
    for match in list(_FOREACH.finditer(code)):
        start, end = match.span(2)
        if _VARIABLE.match(code, start):  # It is declared already, which a `for` would not allow.
            _write(code, match.span(1), b"while")
        elif (comma := code.find(b",", start, end)) > 0:
            _write(code, match.span(1), b"for")
            code[comma] = ord(":")
    for match in list(_FOREVER.finditer(code)):
        _write(code, match.span(1), b"for(;;)")


def _properties(code: bytearray) -> Iterator[Span]:
    """A property's type and accessors are uses. Its own name is none, even of a getter."""
    for match in list(_PROPERTY.finditer(code)):
        start, end = match.span(1)
        attributes = list(_ATTRIBUTE.finditer(code, start, end))
        if attributes and (name := _LAST_WORD.search(code, start, attributes[0].start())):
            yield start, name.start()
        yield from (attribute.span(1) for attribute in attributes)
        blank(code, *match.span())


def _signatures(code: bytearray) -> Iterator[Span]:
    """`SLOT(f(int))` becomes `SLOT(f+0)`, which cannot be taken for a parameter's declaration."""
    for match in list(_SIGNATURE.finditer(code)):
        start, end = match.span(1)
        _write(code, (start, end), b"+0")
        yield start + 1, end - 1


def _flags(code: bytearray) -> None:
    """`Q_DECLARE_FLAGS(Options, Option)` declares a type, as `using Options = Option;` does."""
    for match in list(_FLAGS.finditer(code)):
        _write(code, match.span(1), b"using")
        code[match.start(2)], code[match.start(3)] = ord("="), ord(" " if match[4] else ";")
