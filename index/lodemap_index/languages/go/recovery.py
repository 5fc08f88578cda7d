"""How to finish Go that is half typed."""

from lodemap_index.lowering.recovery_rules import (
    DOUBLE,
    SINGLE,
    SLASHES,
    STARS,
    RecoveryRules,
    quoted,
)

RULES = RecoveryRules(
    quotes=(SLASHES, STARS, DOUBLE, SINGLE, quoted(b"`", spans_lines=True, escapes=False)),
    endings=(b" {}", b",", b"() {}", b" _() {}", b" _", b" = _", b":", b"; _ {}", b"; ; {}", b"()"),
)
