"""The keys by which files sort their import statements, and the names in one."""

import re
from collections.abc import Callable
from typing import Any

from lodemap_index.languages.import_syntax.written import Parsed, Written
from lodemap_index.model.imports import ImportedName

Key = tuple[Any, ...]
Order = Callable[[Parsed, Written], Key]
NameOrder = Callable[[ImportedName], Key]


def by_module(file: Parsed, written: Written) -> Key:
    return (written.statement.module,)


def by_folded_module(file: Parsed, written: Written) -> Key:
    return (written.statement.module.lower(),)


def by_line(file: Parsed, written: Written) -> Key:
    return (file.between(*written.span).rstrip(";"),)


def by_folded_line(file: Parsed, written: Written) -> Key:
    return (file.between(*written.span).rstrip(";").lower(),)


def by_length(file: Parsed, written: Written) -> Key:
    return (written.statement.end - written.statement.start,)


def by_name(name: ImportedName) -> Key:
    return name.name, name.local != name.name, name.local


def by_folded_name(name: ImportedName) -> Key:
    return natural(name.name.lower()), *by_name(name)


def natural(text: str) -> str:
    """A key by which `a2` comes before `a10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)
