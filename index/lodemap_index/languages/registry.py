"""The languages that lodemap reads, and which of them a file is in."""

import re

from lodemap_index.languages import python, typescript
from lodemap_index.languages.spec import Language

LANGUAGES: tuple[Language, ...] = (python.LANGUAGE, typescript.LANGUAGE)
BY_DIALECT = {dialect: language for language in LANGUAGES for dialect in language.dialects}

_BY_EXTENSION = {
    ending: dialect
    for language in LANGUAGES
    for dialect, endings in language.dialects.items()
    for ending in endings
}
_INTERPRETERS = {name: d for language in LANGUAGES for name, d in language.interpreters.items()}
_SHEBANG = re.compile(rb"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


def dialect_of(name: str, text: bytes) -> str:
    """The dialect of a file, by its name or its `#!` line; empty for other text."""
    _, dot, extension = name.rpartition(".")
    if dot:
        return _BY_EXTENSION.get(f".{extension.lower()}", "")
    script = _SHEBANG.match(text)
    return _INTERPRETERS.get(script[1].decode(), "") if script else ""
