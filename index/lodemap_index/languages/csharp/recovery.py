"""How to finish C# that is half typed."""

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    RAW_TRIPLE,
    SINGLE,
    SLASHES,
    STARS,
    Quote,
    RecoveryRules,
    line_comment,
)

RULES = RecoveryRules(
    quotes=(
        SLASHES,
        STARS,
        line_comment(b"#"),
        RAW_TRIPLE,
        Quote(rb'@\$?"', b'(?:[^"]|"")*+"', b'"', spans_lines=True),
        DOUBLE,
        SINGLE,
    )
)
