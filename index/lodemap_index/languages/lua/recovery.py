"""How to finish Lua that is half typed."""

import re

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    NO_PREFIX,
    SINGLE,
    Quote,
    RecoveryRules,
    line_comment,
)

RULES = RecoveryRules(
    quotes=(
        Quote(rb"--\[(=*)\[", rb".*?\]\1\]", rb" ]\1]", is_comment=True, spans_lines=True),
        line_comment(b"--"),
        Quote(rb"\[(=*)\[", rb".*?\]\1\]", rb"]\1]", spans_lines=True),
        DOUBLE,
        SINGLE,
    ),
    endings=(b"()", b" then", b" do", b" = _", b",", b" in _ do"),
    block_ends=(b"end",),
    indents_blocks=True,
    continuation=re.compile(rb"[.:]|(?:end|else|elseif|until|then)\b"),
    prefix=NO_PREFIX,
)
