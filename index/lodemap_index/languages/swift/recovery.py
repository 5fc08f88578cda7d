"""How to finish Swift that is half typed."""

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    NESTED_STARS,
    SLASHES,
    TRIPLE,
    RecoveryRules,
)

RULES = RecoveryRules(
    quotes=(SLASHES, NESTED_STARS, TRIPLE, DOUBLE),
    endings=(b" {}", b"() {}", b",", b" _", b" else {}", b" in _ {}", b": _"),
)
