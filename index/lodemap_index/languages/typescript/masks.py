"""Valid TypeScript that the grammar fails on, rewritten to the same length."""

import re

_GENERIC_SIGNATURE = re.compile(
    rb"(?m)([\w>\])}][ \t]*(?://[^\n]*)?\n(?:[ \t]*(?://|/\*|\*)[^\n]*\n|[ \t]*\n)*+[ \t]*)[ \t]"
    rb"(?=<\s*(?:const )?\w+(?: extends |,| = |>\())"
)
_IMPORTED_TYPE = re.compile(rb"""(?<=typeof )import\((?:'[^'\n]*'|"[^"\n]*")\)(?=\s*>)""")
_VARIANCE = re.compile(
    rb"(?:(?<=<)|(?<=, )|(?<=  ))(?:in out|in|out) (?=[A-Z]\w*(?:[,>\n]| extends | = ))"
)
_TYPE_STAR = re.compile(rb"(?<=\bexport )type(?= \*)")
_KEYWORD_PARAMETER = re.compile(rb"(?<=\()(?:any|string|number|boolean|object|unknown)(?=\) =>)")


def _separate_signatures(text: bytes) -> bytes:
    """With no semicolons, `<T>(x: T): T` is read as type arguments of the line above."""
    return _GENERIC_SIGNATURE.sub(rb"\1;", text)


def _hide_imported_types(text: bytes) -> bytes:
    return _IMPORTED_TYPE.sub(lambda found: b"_".ljust(len(found[0])), text)


def _hide_modifiers(text: bytes) -> bytes:
    for pattern in _VARIANCE, _TYPE_STAR:
        text = pattern.sub(lambda found: b" " * len(found[0]), text)
    return text


def _rename_keyword_parameters(text: bytes) -> bytes:
    return _KEYWORD_PARAMETER.sub(lambda found: b"_" * len(found[0]), text)


MASKS = (_separate_signatures, _hide_imported_types, _hide_modifiers, _rename_keyword_parameters)
