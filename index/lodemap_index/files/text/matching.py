"""Regular expressions that run in linear time, whatever the pattern."""

import re
from typing import Any

_WORD = r"\pL\pN\pM_"
_PIECE = re.compile(r"\\Q.*?(?:\\E|$)|\\.|\[:\^?\w+:\]|\[\^?\]?|\]", re.DOTALL)
_MEMORY = 64 << 20


def compile_linear(pattern: str | bytes, ignore_case: bool = False, literal: bool = False) -> Any:
    """An RE2 expression. Raises ValueError with RE2's reason."""
    import re2

    options = re2.Options()
    options.log_errors, options.max_mem = False, _MEMORY
    options.never_nl = True
    options.case_sensitive, options.literal = not ignore_case, literal
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0]
        raise ValueError(
            reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        ) from None


def with_unicode_words(pattern: str) -> str:
    r"""Make `\w` and `\W` know letters outside ASCII, as they do in ripgrep and Python."""
    in_class = False

    def translate(piece: re.Match[str]) -> str:
        nonlocal in_class
        text = piece[0]
        if text == "]" or (text[0] == "[" and not text.startswith("[:")):
            in_class = not text.endswith("]") if in_class else text != "]"
        if text == r"\w":
            return _WORD if in_class else f"[{_WORD}]"
        return f"[^{_WORD}]" if text == r"\W" and not in_class else text

    return _PIECE.sub(translate, pattern)
