"""Valid Java that the grammar fails on, rewritten to the same length."""

import re

from lodemap_index.lowering.masks import overwriting, renaming

_TYPE = rb"[\w.]+(?:<[\w.<>?,\s]*>)?"
_RECORD_PATTERN = re.compile(
    rb"(?:\b(?:case|instanceof)\s+|[(,]\s*)((?:\w+\.)+[A-Z]\w*)"
    rb"(?=(?:<[\w.<>?,\s]*>)?\(\s*(?:\)|_\s*[,)]|[A-Z][\w.]*\(|(?:final\s+)?(?!new\b)%b(?:\[\])*\s+\w+\s*[,)]))"
    % _TYPE
)
_ALTERNATIVES = re.compile(rb"\b(case\s+[\w.]+)( _\s*,)((?:\s*%b _\s*,)*\s*%b) _" % (_TYPE, _TYPE))


def _join_record_names(text: bytes) -> bytes:
    """The grammar wants one word before a record pattern's brackets. Lowering takes it apart."""
    return _RECORD_PATTERN.sub(lambda found: found[0].replace(b".", b"_"), text)


def _join_alternatives(text: bytes) -> bytes:
    """`case A _, B _, C _` is read as `case A<B, C> _`, which names the same types."""
    return _ALTERNATIVES.sub(
        lambda found: (
            b"%b<%b%b>_"
            % (found[1], re.sub(rb"[_,]", b" ", found[2][1:]), re.sub(rb" _\b", b"  ", found[3]))
        ),
        text,
    )


MASKS = (
    _join_record_names,
    _join_alternatives,
    overwriting(rb"\bcase\s+(final)\b"),
    overwriting(rb"(?m)^[ \t]*import\s+module\s+[\w.]+\s*;"),
    overwriting(rb"@[\w.]*\w\s*(?=\.\.\.)"),
    # After other statements, the call of another constructor is read as that of a method.
    renaming(rb"(?<![\w.])(?:this|super)(?=\s*\()"),
)
