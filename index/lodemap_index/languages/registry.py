"""The languages that lodemap reads, one for each folder here, and which of them a file is in."""

import os
import re
from importlib import import_module

from lodemap_index.files.text.notebook import NotebookSource
from lodemap_index.files.text.source import Source
from lodemap_index.languages.spec import Language

_HERE = os.path.dirname(__file__)

LANGUAGES: tuple[Language, ...] = tuple(
    import_module(f"{__package__}.{name}").LANGUAGE
    for name in sorted(os.listdir(_HERE))
    if os.path.exists(os.path.join(_HERE, name, "lowering.py"))
)
BY_DIALECT = {dialect: language for language in LANGUAGES for dialect in language.dialects}

_BY_ENDING = {
    ending: dialect
    for language in LANGUAGES
    for dialect, endings in language.dialects.items()
    for ending in endings
}
_INTERPRETERS = {name: d for language in LANGUAGES for name, d in language.interpreters.items()}
_ADOPTERS = [language.adopt for language in LANGUAGES if language.adopt]
_SHEBANG = re.compile(rb"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


def source_of(saved: bytes, dialect: str) -> Source:
    language = BY_DIALECT.get(dialect)
    is_notebook = language is not None and language.notebook_dialect == dialect
    return NotebookSource(saved) if is_notebook else Source(saved)


def dialect_of(path: str, text: bytes) -> str:
    """The dialect of a file, by its path or its `#!` line; empty for other text."""
    name = path.rpartition("/")[2]
    _, dot, extension = name.rpartition(".")
    dialect = _BY_ENDING.get(name) or (dot and _BY_ENDING.get(f".{extension.lower()}"))
    if dialect:
        return BY_DIALECT[dialect].refine_dialect(dialect, name, text)
    if dot:
        return next(filter(None, (adopt(path, text) for adopt in _ADOPTERS)), "")
    script = _SHEBANG.match(text)
    return _INTERPRETERS.get(script[1].decode(), "") if script else ""
