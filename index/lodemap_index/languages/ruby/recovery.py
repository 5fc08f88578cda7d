"""How to finish Ruby that is half typed."""

import re
from dataclasses import replace

from lodemap_index.lowering.recovery_rules import (
    NO_PREFIX,
    REGEX,
    Quote,
    RecoveryRules,
    here_document,
    line_comment,
    quoted,
)

RULES = RecoveryRules(
    quotes=(
        line_comment(rb"#(?!\{)"),
        Quote(rb"=begin(?<![^\n]=begin)", rb".*?\n=end", b"\n=end", is_comment=True),
        here_document(rb"""<<[~-]?["']?([A-Z_]\w*)"""),
        REGEX,
        Quote(rb'"(?<!\$")', rb'(?:#\{[^{}\n]*\}|[^"\\]|\\.)*+"', b'"', spans_lines=True),
        replace(quoted(b"'", spans_lines=True), opener=rb"'(?<!\$')"),
    ),
    endings=(b" _", b"|", b" : _"),
    block_ends=(b"end",),
    indents_blocks=True,
    continuation=re.compile(rb"[.&]|(?:end|else|elsif|when|in|rescue|ensure)\b"),
    prefix=NO_PREFIX,
    dangling=re.compile(rb"\.(?<!\.\.)(?=[ \t]*\n[ \t]*\n)"),
)
