"""How to finish PHP that is half typed."""

from lodemap_index.lowering.recovery_rules import (
    SLASHES,
    STARS,
    Quote,
    RecoveryRules,
    here_document,
    line_comment,
    quoted,
)

RULES = RecoveryRules(
    quotes=(
        SLASHES,
        STARS,
        line_comment(rb"#(?!\[)"),
        here_document(rb"""<<<[ \t]*["']?(\w+)"""),
        line_comment(rb"<\?php(?<![^\n]<\?php)(?=\s*\n)"),
        Quote(rb"\?>", rb".*?(?:<\?(?:php|=)?|\Z)"),
        quoted(b'"', spans_lines=True),
        quoted(b"'", spans_lines=True),
    ),
    prologue=b"<?php\n",
)
