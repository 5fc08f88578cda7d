"""Tell which packages a project imports."""

import posixpath
import re
from typing import Final

from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.wiring.code import Code

LANGUAGE: Final = "typescript"


def is_imported(code: Code, word: str) -> bool:
    """Whether some specifier has a word, which a comment may also have."""
    pattern = re.compile(rb"""['"][\w@:./-]*\b%b\b[\w@.^/-]*['"]""" % word.encode())
    return any(pattern.search(code.text(path)) for path in code.files(LANGUAGE, word))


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
    while folder and not code.snapshot.has(f"{folder}/package.json"):
        folder = posixpath.dirname(folder)
    return folder
