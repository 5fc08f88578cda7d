"""How to finish C, C++ and Objective-C that is half typed. Comments are gone by then."""

import re

from lodemap_index.lowering.recovery_rules import RecoveryRules

_CONTAINER = re.compile(
    rb"(?ms)^( *@)[ip]((?:nterface|mplementation|rotocol)\b[^;\n]*\n(?:(?!^@i).)*?^ *)@(?=end\b)"
)

RULES = RecoveryRules(
    continuation=re.compile(rb"[{.?&|=,>]|:(?!:)|(?:else|@?catch|@finally)\b"),
    prefix=re.compile(rb"(?:\[\[|template\b)(?!.*[;}]$)"),
    bracketed=lambda code: _CONTAINER.sub(rb"\1{\2}", code) if b"@end" in code else code,
)
