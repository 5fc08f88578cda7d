"""How to finish Rust that is half typed."""

from lodemap_index.lowering.recovery_rules import (
    CHARACTER,
    NESTED_STARS,
    SLASHES,
    Quote,
    RecoveryRules,
    quoted,
)

RULES = RecoveryRules(
    quotes=(
        SLASHES,
        NESTED_STARS,
        Quote(rb'#(?<=r#)(#*)"', rb'.*?"#\1', rb'"#\1', spans_lines=True),
        Quote(rb'"(?<=\br")', b'[^"]*"', b'"', spans_lines=True),
        quoted(b'"', spans_lines=True),
        CHARACTER,
    ),
    endings=(b";", b" {}", b",", b"() {}", b" _;", b" => (),", b" = _ {}", b" in _ {}", b": _,"),
)
