"""Spring's way of writing and combining paths."""

import re

from lodemap_index.frameworks.java.spring import settings
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.url_patterns import from_braces, joined

_WILDCARD = re.compile(r"\*+")
_NAME = re.compile(r"(?<=\{)[\w.-]+(?=[:}])")


def pattern_of(code: Code, near: str, written: str) -> str:
    """In the notation of `wiring/url_patterns.py`."""
    path = _NAME.sub(lambda m: re.sub("[.-]", "_", m[0]), settings.filled(code, near, written))
    # A variable keeps to one segment, whatever its regex takes.
    path = from_braces(re.sub(r":\.[*+]\}", "}", path))
    return _WILDCARD.sub(lambda stars: "{...}" if stars[0] == "**" else "{}", path)


def combined(outer: str, inner: str) -> str:
    """The inner path takes the place of a final `/*`."""
    path = joined(outer.removesuffix("{}") if inner and outer.endswith("/{}") else outer, inner)
    return path if not path or path.startswith(("/", HOLE)) else f"/{path}"
