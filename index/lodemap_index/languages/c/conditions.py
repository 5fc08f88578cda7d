"""Guess which branches a plain build takes. The guess only orders rival declarations."""

import re
from collections.abc import Iterable

from lodemap_index.languages.c.decorations import ARGUMENTS
from lodemap_index.languages.c.preprocessor import Directive, Span

_PREDEFINED = (b"__GNUC__", b"__STDC__", b"__STDC_VERSION__", b"__linux__", b"__unix__")
_DEFINED = re.compile(rb"defined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_CHECK = re.compile(rb"\b[A-Za-z_]\w*\s*" + ARGUMENTS)
_BRACKETS = re.compile(rb"\(([^()]*)\)")
_WORD = re.compile(rb"\w+")
_ZERO = re.compile(rb"\s*\w+\s+\(?0\)?")
_DEEPEST = 8


def unlikely(code: bytes, directives: Iterable[Directive], dialect: str) -> list[Span]:
    """The branches that are left out if nothing is defined but what the file itself defines."""
    defined = dict.fromkeys([*_PREDEFINED, *([b"__cplusplus"] if dialect == "cpp" else [])], True)
    found: list[Span] = []
    taken: list[bool] = []
    skipped_from, skipped_depth = 0, 0
    for word, start, operand, end in directives:
        text = code[operand:end]
        if word.startswith((b"el", b"endif")) and skipped_depth and skipped_depth == len(taken):
            found.append((skipped_from, start))
            skipped_depth = 0
        if word.startswith(b"if"):
            taken.append(False)
        if word == b"endif":
            del taken[-1:]
        elif skipped_depth:
            continue
        elif word.startswith((b"if", b"el")) and taken:
            if not taken[-1] and _holds(word, text, defined):
                taken[-1] = True
            else:
                skipped_from, skipped_depth = end, len(taken)
        elif word == b"define" and (name := _WORD.search(text)):
            defined[name[0]] = not _ZERO.fullmatch(text)
    return found


def _holds(word: bytes, text: bytes, defined: dict[bytes, bool]) -> bool:
    if word == b"else":
        return True
    if word.endswith(b"def"):
        return (text.strip() in defined) != word.endswith(b"ndef")
    text = _DEFINED.sub(lambda match: b"%d" % ((match[1] or match[2]) in defined), text)
    text = _CHECK.sub(b"1", text.replace(b"\\", b" "))  # Of a feature, which is usually there.
    for _ in range(_DEEPEST):
        text = _BRACKETS.sub(lambda match: b"%d" % _is_true(match[1], defined), text)
    return _is_true(text, defined)


def _is_true(text: bytes, defined: dict[bytes, bool]) -> bool:
    """A comparison goes by its first operand: versions are recent, and all else is zero."""

    def holds(term: bytes) -> bool:
        first = _WORD.search(term)
        is_set = first is not None and defined.get(first[0], first[0][:1] in b"123456789")
        return is_set != (term.lstrip().startswith(b"!") or b"<" in term)

    return any(all(map(holds, option.split(b"&&"))) for option in text.split(b"||"))
