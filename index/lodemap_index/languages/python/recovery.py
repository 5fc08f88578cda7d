"""How to finish Python that is half typed."""

import re

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    SINGLE,
    TRIPLE,
    RecoveryRules,
    line_comment,
    quoted,
)

RULES = RecoveryRules(
    quotes=(line_comment(b"#"), TRIPLE, quoted(b"'''", spans_lines=True), DOUBLE, SINGLE),
    endings=(b":", b"():", b" in _:", b" else _", b" import _", b": _", b" _"),
    indents_blocks=True,
    continuation=re.compile(rb"(?:else|elif|except|finally)\b"),
    prefix=re.compile(b"@"),
    dangling=re.compile(rb"(?m)[-+/%|&^<>=.][ \t]*(?:#.*)?$"),
)
