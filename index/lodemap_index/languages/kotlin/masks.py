"""Valid Kotlin that the grammar fails on, rewritten to the same length."""

import re

_TEXT = rb'''""".*?"""|"(?:\\.|[^\\"\n])*+"|'(?:\\.|[^\\'\n])*+'|//[^\n]*|/\*.*?\*/'''
_CLOSING = re.compile(_TEXT + rb"|( )(?=\})", re.DOTALL)
_CONSTRUCTOR = re.compile(
    rb"\bclass +\w+(?:<[^\n{]*>)?((?:\s+(?:@[\w.]+(?:\([^()]*\))?|private|internal|protected|public"
    rb"|//[^\n]*|/\*(?:[^*]|\*(?!/))*\*/))*+\s+)constructor\b"
)
_DELEGATE = re.compile(
    rb"((?:\)|\b(?:class|object)\b[^\n(:]*) ?:\s+[\w.<>, ?*()]+?) by (?=[\w.]+(?:\([^()\n]*\))? \{)"
)
_COMMENT_OR_BREAK = re.compile(rb"//[^\n]*|/\*.*?\*/|\n", re.DOTALL)


def _end_last_members(text: bytes) -> bytes:
    """The grammar wants a line break between a class's last member and its brace."""
    return _CLOSING.sub(lambda token: b"\n" if token[1] else token[0], text)


def _join_constructors(text: bytes) -> bytes:
    """The grammar wants a primary constructor on the line of its class's name."""
    masked = bytearray(text)
    for found in _CONSTRUCTOR.finditer(text):
        start, end = found.span(1)
        masked[start:end] = _COMMENT_OR_BREAK.sub(lambda gap: b" " * len(gap[0]), found[1])
    return bytes(masked)


def prepare(dialect: str, text: bytes) -> bytes:
    """What the grammar misreads, often without an error."""
    # It takes a class's body for a lambda of its delegate, so that is passed off as a supertype.
    text = _DELEGATE.sub(rb"\1 ,  ", text) if b" by " in text else text
    # It takes `annotation class Name` for an infix call.
    text = text.replace(b"annotation class ", b"class            ")
    # `dynamic` is a keyword to it, but an ordinary name on most platforms.
    text = re.sub(rb"\bdynamic\b", b"Dynamic", text)
    return _join_constructors(text) if b"constructor" in text else text


MASKS = (_end_last_members,)
