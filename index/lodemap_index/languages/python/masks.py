"""Valid Python that the grammar fails on, rewritten to the same length."""

import re

from lodemap_index.lowering.masks import blanked

_TOKEN = re.compile(
    rb'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^\\"\n])*+"|'(?:\\.|[^\\'\n])*+\''''
    rb"|(#[^\n]*|\\?\n)|([(\[{])|([)\]}])",
    re.DOTALL,
)

_INDENT = re.compile(rb"[ \t]*+(?!\n)")
_TYPE_PARAMETERS = re.compile(rb"\b(?:def|class|type) +\w+\[")
_PUNCTUATION = re.compile(rb"""#[^\n]*|"[^"\n]*"|'[^'\n]*'|[][(){},:=*]""")
_LAZY = re.compile(rb"(?m)^([ \t]*)lazy +(import|from)\b")


def _join_bracketed_lines(text: bytes) -> bytes:
    """Inside brackets, the grammar may take a line that is indented less for the block's end."""
    depth, indent, is_needed = 0, 0, False
    code = bytearray(text)
    for token in _TOKEN.finditer(text):
        if token.lastindex != 1:
            depth += bool(token[2]) - bool(token[3])
            continue
        if depth:
            code[token.start() : token.end()] = b" " * len(token[0])
        if token[0] == b"\n" and (line := _INDENT.match(text, token.end())):
            is_needed |= bool(depth) and len(line[0]) < indent
            indent = indent if depth else len(line[0])
    return bytes(code) if is_needed and not depth else text


def _bound_by_defaults(text: bytes) -> bytes:
    """A type parameter's default is read as its bound, or as a part of that."""
    code = bytearray(text)
    for head in _TYPE_PARAMETERS.finditer(text):
        depth, signs, default = 0, b"", 0
        for token in _PUNCTUATION.finditer(text, head.end()):
            sign = token[0]
            if not depth and sign in b",]":
                if default:  # `*Ts` and `**P` can have no bound.
                    code[default : token.start()] = blanked(text[default : token.start()])
                signs, default = b"", 0
            elif not depth and sign == b"=" and b"*" in signs:
                default = token.start()
            elif not depth and sign == b"=":
                code[token.start()] = ord("|" if b":" in signs else ":")
            elif not depth and sign in b":*":
                signs += sign
            if (depth := depth + (sign in b"([{") - (sign in b")]}")) < 0:
                break
    return bytes(code)


def _import_eagerly(text: bytes) -> bytes:
    return _LAZY.sub(lambda found: (found[1] + found[2]).ljust(len(found[0])), text)


MASKS = (_bound_by_defaults, _import_eagerly, _join_bracketed_lines)
