"""Respell the macro calls that stand for a loop, a variable or a function's head in C.

They are told by their shape and their place, since the macro itself is in another file. Every
position is kept.
"""

import re
from collections.abc import Iterator

from lodemap_index.languages.c.decorations import ARGUMENTS, blank, is_keyword

Span = tuple[int, int]

LOOP_NAME = re.compile(rb"(?i)each|for|loop|iter|walk")
_CAPITALS = rb"_*[A-Z][A-Z0-9_]{2,}"
_LOOP = re.compile(
    rb"\n([ \t]++)(\w++)[ \t]*+%b(?=([ \t]++\{|\s*?\n\1(?:\{|[ \t]++[A-Za-z_{*])))" % ARGUMENTS
)
_BEFORE_ELSE = re.compile(rb"[^;{}]*;\s*else\b")
_VARIABLE = re.compile(
    rb"(?m)^(static|extern|__\w+)\s+(?:(?:const|__\w+)\s+)*(%b)[ \t]*(%b)"
    rb"((?:\s*__\w++)*)\s*(?:=[^;]*)?;" % (_CAPITALS, ARGUMENTS)
)
_FUNCTION = re.compile(
    rb"(?m)^%b(\(\s*\w+\s*,(?:[^(){};,]+,\s*\w+\s*(?:,|(?=\))))+)\)\s*\{" % _CAPITALS
)
_UNENDED = re.compile(
    rb"\n([a-z_]\w*+%b)(?=\s*\Z|[ \t]*\n(?:[ \t]*\n\s*[A-Za-z_]|\w+\())" % ARGUMENTS
)
_TABLE = re.compile(rb"(?m)^%b\(\s*\w+\s*," % _CAPITALS)
_ARGUMENT = re.compile(rb"(?:[^(),]|%b)+" % ARGUMENTS)
_NAME = re.compile(rb"\s*([A-Za-z_]\w*)\s*(?:\[[^\]]*\]\s*)*")
_TYPE_NAME = re.compile(rb"\w+_t|_*[a-z]{1,2}(?:8|16|32|64)")
_DECLARES = re.compile(rb"DEF|DECL")
_BRACKET = re.compile(rb"[()]")
_REACH = 200


def rewrite(code: bytearray) -> list[Span]:
    """Of a text that has no comments or directives. Returns the stretches that it has blanked."""
    hidden = [*_tables(code), *_unended(code)]
    for span in hidden:
        blank(code, *span)
    for match in _VARIABLE.finditer(bytes(code)):
        for span in _around_variable(code, match):
            blank(code, *span)
            hidden.append(span)
    for match in list(_FUNCTION.finditer(code)):
        _respell_head(code, *match.span(1))
    for match in _LOOP.finditer(bytes(code)):
        if not _is_loop(code, match):
            continue
        if _BEFORE_ELSE.match(code, match.end()):  # Two statements would part it from its `if`.
            code[match.start(2) : match.end(2)] = b"if".ljust(len(match[2]))
            hidden.append((match.start(2), code.index(b"(", match.end(2)) + 1))
        else:
            code[match.end() + len(match[3]) - len(match[3].lstrip(b"\n"))] = ord(";")
    return hidden


def _last_before(code: bytearray, at: int) -> bytes:
    return bytes(code[max(0, at - _REACH) : at].rstrip()[-4:])


def _is_loop(code: bytearray, match: re.Match[bytes]) -> bool:
    """Left alone, `each_item(item) use(item);` would declare a function `use`."""
    name = match[2]
    if len(name) < 2 or is_keyword(name) or not (name[:1].islower() or LOOP_NAME.search(name)):
        return False
    return _last_before(code, match.start()).endswith((b";", b"{", b"}", b")", b":", b"else"))


def _respell_head(code: bytearray, start: int, end: int) -> None:
    """`HANDLER(open, int, flags, char *, path)` becomes `HANDLER open(int flags, char *path)`."""
    first, *commas = (at for at in range(start, end) if code[at] == ord(","))
    code[start], code[first] = b" ("
    for at in commas[::2]:
        code[at] = ord(" ")


def _around_variable(code: bytearray, match: re.Match[bytes]) -> list[Span]:
    """All of `static DEFINE_LOCK(name, 1);` but the name; or all, if it declares another."""
    start, end = match.span(3)
    for argument in _ARGUMENT.finditer(code, start + 1, end - 1):
        name = _NAME.fullmatch(code, *argument.span())
        if name is None or (argument.start() == start + 1 and _is_type(code, name[1])):
            continue
        if _is_declared(code, match, name[1]):
            return [(start, name.start(1)), (name.end(1), match.end(4))]
        break
    return [(match.start(1), match.end())]


def _is_type(code: bytearray, name: bytes) -> bool:
    if is_keyword(name) or _TYPE_NAME.fullmatch(name):
        return True
    declaring = re.finditer(rb"%b[ \t]+\**[A-Za-z_]" % name, code)
    starts = (code[code.rfind(b"\n", 0, each.start()) + 1 : each.start()] for each in declaring)
    return any(bytes(start.strip()) in (b"", b"static", b"typedef") for start in starts)


def _is_declared(code: bytearray, match: re.Match[bytes], name: bytes) -> bool:
    """A macro may paste its argument into a longer name. A static one is used in its own file."""
    if not _DECLARES.search(match[2]):
        return set(re.findall(rb"&(\w+_)?%b\b" % name, code)) == {b""}
    return match[1] != b"static" or any(
        not re.match(rb"\w", code[use.start() - 1 : use.start()])
        and not match.start() <= use.start() < match.end()
        for use in re.finditer(rb"%b\b" % name, code)
    )


def _unended(code: bytearray) -> Iterator[Span]:
    """Calls among the declarations that bring their own semicolon, as `on_load(start)` does."""
    previous = 0
    for match in _UNENDED.finditer(code):
        follows_another = not code[previous : match.start()].strip()
        if follows_another or _last_before(code, match.start()).endswith((b";", b"}")):
            previous = match.end()
            yield match.span(1)


def _tables(code: bytearray) -> Iterator[Span]:
    """Calls among the declarations that take a name and then statements, which no grammar reads."""
    end = 0
    for match in _TABLE.finditer(code):
        if match.start() < end:
            continue
        depth = 0
        for bracket in _BRACKET.finditer(code, match.start()):
            if not (depth := depth + (1 if bracket[0] == b"(" else -1)):
                end = bracket.end()
                break
        else:
            return
        if code.find(b";", match.end(), end) >= 0:
            yield match.start(), end
