"""Valid Python that the grammar fails on, rewritten to the same length."""

import re

_TOKEN = re.compile(
    rb'''"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\'|"(?:\\.|[^\\"\n])*+"|'(?:\\.|[^\\'\n])*+\''''
    rb"|(#[^\n]*|\\?\n)|([(\[{])|([)\]}])",
    re.DOTALL,
)


def _join_bracketed_lines(text: bytes) -> bytes:
    """Inside brackets, the grammar may take a line that is indented less for the block's end."""
    depth = 0

    def joined(token: re.Match[bytes]) -> bytes:
        nonlocal depth
        depth += bool(token[2]) - bool(token[3])
        return b" " * len(token[0]) if token[1] and depth else token[0]

    masked = _TOKEN.sub(joined, text)
    return text if depth else masked


MASKS = (_join_bracketed_lines,)
