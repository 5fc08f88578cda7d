"""What a language knows of the names that a file uses without declaring, and of its imports.

A language that can be sure of an undefined name has a module `name_rules` with a class `RULES`. It
is imported late, as its tables are large. Of any other language, nothing is said.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Protocol

from lodemap_index.files.text.words import needle
from lodemap_index.languages.spec import FileTree
from lodemap_index.model.facts import Facts


class Sight(IntEnum):
    """How much can be seen of what may supply a name, and so when it counts as undefined."""

    NONE = 0
    """Never."""
    POOR = 1
    """If an import is known to supply it, and no other file does without that import."""
    GOOD = 2
    """If either of those holds."""
    FULL = 3
    """Always."""


class Import(NamedTuple):
    """One name, as a file imports it."""

    module: str
    """The specifier, as the facts have it."""
    members: tuple[str, ...]
    """The way from the module to what is imported; empty for the module itself."""
    local: str
    keyword: str = ""
    """What sets its form apart, as `static`, `type` or `require` does."""


class Tree(FileTree, Protocol):
    @property
    def skipped(self) -> Mapping[str, object]:
        """The files that are not indexed, and such folders with a `/` at the end."""

    @property
    def not_code(self) -> Sequence[str]: ...

    def vocabulary(self, path: str) -> bytes: ...

    def mentioning(self, name: str) -> Sequence[str]: ...


class NameRules:
    """The rules as they apply to one file. Offsets are in `text`."""

    checks_members = False
    """Whether `module.name` is checked as an imported name is."""
    doc_link: re.Pattern[bytes] | None = None
    """Matches the parts of a comment in which a name needs its import."""
    keep_mark: re.Pattern[bytes] | None = None
    """Found on the line of an import that its author wants kept."""

    def __init__(self, tree: Tree, path: str, text: bytes, facts: Facts) -> None:
        self.tree, self.path, self.text, self.facts = tree, path, text, facts
        self.folder = posixpath.dirname(path)

    # Undefined names

    def is_predeclared(self, name: str) -> bool:
        return False

    def obstacle(self) -> str:
        """What keeps every name of the file from being checked, such as `a star import`."""
        return ""

    def sight(self, name: str, starts: Sequence[int]) -> Sight:
        """For a name that no scope declares, given where the file uses it."""
        return Sight.FULL

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        """For a module whose names are in scope. If it `is_read`, its source lacks the name."""
        return Sight.NONE

    def base_may_supply(self, base: Import, name: str, space: int) -> bool:
        """Whether a base whose source is not at hand may have a member."""
        return True

    def may_export_unseen(self, name: str) -> bool:
        """Whether importers may get a name from this file, though it does not declare that."""
        return True

    def may_fail(self, start: int) -> bool:
        """Whether the author expects that an import may not work."""
        return False

    # Unused imports

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        """Whether an import has a purpose besides its name. `home` is its file, if that is ours."""
        return False

    def string_may_use(self, string: bytes) -> bool:
        """Whether the names in a string literal may be looked up."""
        return False

    def passes_imports_on(self) -> bool:
        """Whether other files can get at what this one imports."""
        return False

    # The import that would supply a name

    def keyword_of(self, start: int) -> str:
        """`Import.keyword`, for the import of the name at an offset."""
        return ""

    def standard_imports(self, name: str) -> Sequence[Import]:
        return ()

    def is_in_reach(self, imported: Import, home: str) -> bool:
        """Whether this file may import what another does, or what is declared in `home`."""
        return True

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        """Guesses at how this file would name a module of ours, the best first.

        `model` is how another file names it, if one does. `others` are this file's own specifiers.
        """
        return (model,) if model else ()

    def moved_specifier(self, specifier: str, importer: str) -> str:
        """How this file would write another's specifier that leads to no file of ours, if it can."""
        return specifier

    def modules_named(self, name: str) -> Sequence[str]:
        """Those of ours that an import binds to a name without an alias."""
        return ()

    def statement(self, imported: Import) -> str:
        raise NotImplementedError

    # For subclasses

    def line_at(self, offset: int) -> bytes:
        end = self.text.find(b"\n", offset)
        return self.text[self.text.rfind(b"\n", 0, offset) + 1 : end if end >= 0 else None]

    def is_code(self, offset: int) -> bool:
        return not any(self.facts.regions(kind).around(offset) for kind in ("comment", "string"))

    def has_code(self, pattern: re.Pattern[bytes]) -> bool:
        """Whether a match starts outside the comments and strings."""
        return any(self.is_code(found.start()) for found in pattern.finditer(self.text))

    def files_naming(self, name: str, among: re.Pattern[str]) -> list[str]:
        """Those that hold a word, of some files that are no code."""
        word, tree = needle(name), self.tree
        return [p for p in filter(among.search, tree.not_code) if word in tree.vocabulary(p)]

    @cached_property
    def unindexed_neighbours(self) -> list[str]:
        return [path for path in self.tree.skipped if posixpath.dirname(path) == self.folder]
