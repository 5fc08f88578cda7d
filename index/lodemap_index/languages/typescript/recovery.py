"""How to finish TypeScript that is half typed."""

import re
from dataclasses import replace

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    REGEX,
    SINGLE,
    SLASHES,
    STARS,
    Quote,
    RecoveryRules,
)


def _template_rest(depth: int) -> bytes:
    """What follows a template's backtick. Its substitutions hold braces and other templates."""
    inner = b"|`" + _template_rest(depth - 1) if depth else b""
    code = rb"[^{}`]++%b" % inner
    return rb"(?:[^`\\$]++|\\.|\$\{(?:%b|\{(?:%b|\{[^{}]*\})*+\})*+\}|\$)*+`" % (code, code)


RULES = RecoveryRules(
    quotes=(
        SLASHES,
        STARS,
        REGEX,
        DOUBLE,
        replace(SINGLE, opener=rb"'(?<!\w')"),  # After a letter, it is in JSX's text.
        Quote(b"`", _template_rest(3), b"`", spans_lines=True),
    ),
    endings=(b";", b" {}", b",", b"() {}", b" _", b" = _", b" => _", b" : _", b" from ''", b" />"),
    prefix=re.compile(rb"@(?!.*[;},]$)"),
)
