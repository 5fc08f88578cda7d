"""How to finish Scala that is half typed."""

import re

from lodemap_index.lowering.recovery_rules import (
    CHARACTER,
    CONTINUATION,
    DOUBLE,
    NESTED_STARS,
    RAW_TRIPLE,
    SLASHES,
    RecoveryRules,
)

RULES = RecoveryRules(
    quotes=(SLASHES, NESTED_STARS, RAW_TRIPLE, DOUBLE, CHARACTER),
    endings=(b" {}", b" x", b" = x", b" => x", b" then x"),
    indents_blocks=True,
    continuation=re.compile(CONTINUATION + rb"|(?:end|yield|do|then|with)\b"),
)
