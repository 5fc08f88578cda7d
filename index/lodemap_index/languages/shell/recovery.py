"""How to finish a shell script that is half typed."""

import re

from lodemap_index.lowering.recovery_rules import (
    NO_PREFIX,
    Quote,
    RecoveryRules,
    here_document,
    line_comment,
    quoted,
)

RULES = RecoveryRules(
    quotes=(
        Quote(rb"\\", rb"[^\n]"),
        line_comment(rb"#(?<!\S#)"),
        here_document(rb"""<<(?<!<<<)-?[ \t]*["'\\]?([A-Za-z_]\w*)"""),
        Quote(b'"', rb'(?:\$\([^()\n]*\)|[^"\\]|\\.)*+"', b'"', spans_lines=True),
        quoted(b"'", spans_lines=True, escapes=False),
    ),
    endings=(b" :", b"; then :", b"; do :", b" { :; }"),
    block_ends=(b"fi", b"done", b"esac"),
    indents_blocks=True,
    continuation=re.compile(rb"[{|&]|;;|(?:fi|done|esac|else|elif|then|do)\b"),
    prefix=NO_PREFIX,
)
