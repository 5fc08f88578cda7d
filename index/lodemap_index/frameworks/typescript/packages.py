"""Tell which packages a project imports, and which part of a repository is nearest."""

import posixpath
import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import Final, TypeVar

from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.wiring.code import Code

T = TypeVar("T")
LANGUAGE: Final = "typescript"


def is_imported(code: Code, word: str) -> bool:
    """Whether some specifier has a word, which a comment may also have."""
    pattern = re.compile(rb"""['"][\w@:./-]*\b%b\b[\w@.^/-]*['"]""" % word.encode())
    return any(pattern.search(code.text(path)) for path in code.files(LANGUAGE, word))


def nearest(options: Sequence[T], path_of: Callable[[T], str], path: str) -> list[T]:
    """Those that share the most folders with a file."""
    shared = [
        len(PurePosixPath(posixpath.commonpath([path_of(each), path])).parts) for each in options
    ]
    return [each for each, size in zip(options, shared, strict=True) if size == max(shared)]


def comes_from(code: Code, term: Term | None, *packages: str) -> bool:
    """Whether a term names or calls anything that one of some packages exports."""
    found = code.site(term) if term else None
    if found is None or found[1].role == Role.DECLARE:
        return False
    imported = imported_name(code.r, found[0], found[1].node)
    return imported is not None and imported.specifier.partition("/")[0] in packages


def package_of(code: Code, path: str) -> str:
    """The folder of the nearest manifest."""
    folder = posixpath.dirname(path)
    while folder and f"{folder}/package.json" not in code.snapshot.entries:
        folder = posixpath.dirname(folder)
    return folder
