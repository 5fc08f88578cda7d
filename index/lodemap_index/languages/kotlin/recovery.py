"""How to finish Kotlin that is half typed."""

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    NESTED_STARS,
    RAW_TRIPLE,
    SINGLE,
    SLASHES,
    RecoveryRules,
    quoted,
)

RULES = RecoveryRules(
    quotes=(SLASHES, NESTED_STARS, RAW_TRIPLE, DOUBLE, SINGLE, quoted(b"`", escapes=False)),
    endings=(b" {}", b"()", b",", b" _", b" -> _", b" else _"),
)
