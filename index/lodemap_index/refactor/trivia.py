"""What stands around a declaration: decorators, comments and blank lines."""

import re

from lodemap_index.languages.rules import EditRules
from lodemap_index.lowering.comments import comment_before
from lodemap_index.refactor.splices import line_at, line_end, line_start

_SPACE = re.compile(rb"\s*")
_INDENT = re.compile(rb"[ \t]*")
_CHAINED = re.compile(rb"\.[\w.]+")
_STRING = (
    rb'"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|`[^`]*`|"(?:\\(?s:.)|[^\\"\n])*"|\'(?:\\.|[^\\\'\n])*\''
)
_MODIFIERS = re.compile(
    rb"(?:(?:public|protected|private|internal|static|final|abstract|synchronized|native|volatile"
    rb"|transient|override|open|export|default|extern|inline)\s+)*"
)
_DOC = re.compile(rb"\s*(/\*\*|///|---)")


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def indent_at(text: bytes, at: int) -> bytes:
    return indent_of(line_at(text, at))


def decorators_at(rules: EditRules, text: bytes, start: int) -> tuple[list[bytes], int]:
    """The decorators that start at an offset, and where the code after them starts."""
    found: list[bytes] = []
    at = start
    while rules.decorator and (head := rules.decorator.match(text, at)):
        end = head.end()
        while text[end : end + 1] in (b"(", b"["):
            end = _past_brackets(rules, text, end)
            end = chained.end() if (chained := _CHAINED.match(text, end)) else end
        found.append(text[at:end])
        at = past_comments(rules, text, end)
    return found, at


def among_modifiers(rules: EditRules, text: bytes, head: int) -> tuple[list[bytes], bytes]:
    """The decorators in `public @A static` or `export @a class`, and the modifiers before them."""
    found: list[bytes] = []
    at = first = _past(_MODIFIERS, text, head)
    while text.startswith((b"@", b"__"), at):
        more, end = decorators_at(rules, text, at)
        if not more:
            break
        found, at = found + more, _past(_MODIFIERS, text, end)
    return found, text[head:first]


def past_comments(rules: EditRules, text: bytes, at: int) -> int:
    while comment := rules.comment.match(text, at := _past(_SPACE, text, at)):
        at = comment.end()
    return at


def with_decorators(rules: EditRules, text: bytes, start: int, floor: int = 0) -> int:
    """Where a declaration starts, counting the decorators above it that its extent leaves out."""
    line = line_start(text, start)
    if rules.decorator is None or text[line:start].strip():
        return start
    while line > floor:
        line = line_start(text, line - 1)
        first = _past(_INDENT, text, line)
        found, end = decorators_at(rules, text, first)
        if found and start <= end == decorators_at(rules, text, start)[1]:
            start = first
        elif not rules.comment.match(text, first):
            break
    return start


def comments_above(text: bytes, start: int) -> int:
    """Where the comments that belong to a declaration start. A file's header belongs to none."""
    if text[line_start(text, start) : start].strip():
        return start
    found = comment_before(text, start)
    if found is None:
        return start
    is_header = not found[0] or (text.startswith(b"#!") and line_end(text, 0) + 1 == found[0])
    return start if is_header and not is_doc(text, found[0]) else _past(_INDENT, text, found[0])


def is_doc(text: bytes, at: int) -> bool:
    return bool(_DOC.match(text, at))


def block_end(rules: EditRules, text: bytes, start: int, end: int) -> int:
    """The end of a declaration's last line, or of the comments that are indented under it."""
    depth, last = len(indent_at(text, start)), line_end(text, end)
    while rules.indentation_is_syntax and (at := _past(_SPACE, text, last)) < len(text):
        if not rules.comment.match(text, at) or len(indent_at(text, at)) <= depth:
            break
        last = line_end(text, at)
    return last


def blanks_above(text: bytes, line: int) -> int:
    """Where the blank lines above the start of a line start."""
    while line and not line_at(text, line - 1).strip(b" \t"):
        line = line_start(text, line - 1)
    return line


def blanks_below(text: bytes, end: int) -> int:
    """Where the blank lines below the end of a line end."""
    while end + 1 < len(text) and not line_at(text, end + 1).strip(b" \t"):
        end = line_end(text, end + 1)
    return end


def _past(pattern: re.Pattern[bytes], text: bytes, at: int) -> int:
    return found.end() if (found := pattern.match(text, at)) else at


def _past_brackets(rules: EditRules, text: bytes, at: int) -> int:
    tokens = re.compile(rb"([(\[{])|([)\]}])|" + _STRING + b"|" + rules.comment.pattern)
    depth = 0
    for token in tokens.finditer(text, at):
        depth += bool(token[1]) - bool(token[2])
        if not depth:
            return token.end()
    return len(text)
