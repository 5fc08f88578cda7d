"""Tell a document that only people read from one that the program may load."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.api.files import test_rules_of
from lodemap_index.api.workspace import Query
from lodemap_server.handlers.testing.project_layout import (
    ProjectLayout,
    is_commented,
    is_standard_document,
)
from lodemap_verify.projects import kind_of_build_file

_EMBED = r"go:embed (\S+ )*(all:)?"
_TOOLING = re.compile(
    r"(^|/)(scripts?|tools?|docs?|bench\w*|examples?|\.\w+)/|(^|/)(noxfile|tasks|fabfile)\.py$"
)


def loaders(query: Query, layout: ProjectLayout, path: str) -> Iterator[tuple[str, int]]:
    """The strings in the code that may name a document."""
    for word, spelling in _spellings(layout, path):
        for file in query.in_time(query.snapshot.mentioning(word)):
            if not layout.is_code(file):
                continue
            # In a docstring, backticks quote a name for its reader.
            quote = "[\"']" if test_rules_of(file).has_docstrings else "[\"'`]"
            text = query.snapshot.source(file).data
            for found in re.finditer(spelling.replace('"', quote).encode(), text):
                if found[0].startswith(b"go:embed") or not is_commented(text, found.start()):
                    yield file, found.end() - 1


def _spellings(layout: ProjectLayout, path: str) -> Iterator[tuple[str, str]]:
    """By its name, ending or folder: a word to look for, and a regex with `"` for any quote."""
    name = posixpath.basename(path)
    yield name, rf'("|/){re.escape(name)}("|\?)|{_EMBED}{re.escape(name)}\s'
    if is_standard_document(path):
        return
    if ending := posixpath.splitext(name)[1]:
        yield ending, rf'("|[*}}]|%s){re.escape(ending)}"|{_EMBED}\S*\*{re.escape(ending)}\s'
    if folder := layout.folder_of_documents(path):
        yield folder, rf'("(\.\.?/)*|\}}/){folder}("|/)|{_EMBED}{folder}[/\s]'


def is_tooling(path: str) -> bool:
    """Whether code builds or releases the program, and is no part of it."""
    return bool(_TOOLING.search(path) or kind_of_build_file(path))
