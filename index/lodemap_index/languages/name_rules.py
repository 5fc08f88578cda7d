"""What a language knows of the names that a file uses without declaring, and of its imports.

A language that can be sure of an undefined name has a module `name_rules` with its `RULES`. That is
imported late, as its tables are large. Of any other language, nothing is said.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Final, NamedTuple, Protocol

from lodemap_index.files.text.words import needle
from lodemap_index.languages.spec import FileTree
from lodemap_index.model.facts import Facts

TYPE_ONLY: Final = "type"
WHOLE_VALUE: Final = "require"
"""The keywords of an import for the type checker alone, and of one that takes a module's value."""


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
    members: tuple[str, ...]
    """The way from the module to what is imported; empty for the module itself."""
    local: str
    keyword: str = ""
    """What sets its form apart, as `static` does."""


class Use(NamedTuple):
    """One place where a name stands."""

    name: str
    start: int
    end: int
    is_type: bool = False
    """Whether only a type, or a namespace of types, can stand there."""


class Tree(FileTree, Protocol):
    @property
    def skipped(self) -> Mapping[str, object]:
        """The files that are not indexed, and such folders with a `/` at the end."""

    @property
    def not_code(self) -> Sequence[str]: ...

    def vocabulary(self, path: str) -> bytes: ...

    def mentioning(self, name: str) -> Sequence[str]: ...


class FileRules:
    """Rules as they apply to one file. Offsets are in `text`."""

    def __init__(self, tree: Tree, path: str, text: bytes, facts: Facts) -> None:
        self.tree, self.path, self.text, self.facts = tree, path, text, facts
        self.folder = posixpath.dirname(path)

    def line_at(self, offset: int) -> bytes:
        end = self.text.find(b"\n", offset)
        return self.text[self.text.rfind(b"\n", 0, offset) + 1 : end if end >= 0 else None]

    def line_above(self, offset: int) -> bytes:
        end = self.text.rfind(b"\n", 0, offset)
        return self.line_at(end) if end >= 0 else b""

    def is_code(self, offset: int) -> bool:
        return not self.facts.prose_around(offset)

    def has_code(self, pattern: re.Pattern[bytes]) -> bool:
        """Whether a match starts outside the comments and strings."""
        return any(self.is_code(found.start()) for found in pattern.finditer(self.text))

    def spells(self, pattern: str, name: str) -> bool:
        """Whether the text matches a pattern in which `NAME` stands for a name."""
        return bool(re.search(pattern.replace("NAME", re.escape(name)).encode(), self.text))

    def files_naming(self, name: str, among: re.Pattern[str]) -> list[str]:
        """Those that hold a word, of some files that are no code."""
        word, tree = needle(name), self.tree
        return [p for p in filter(among.search, tree.not_code) if word in tree.vocabulary(p)]


class UndefinedRules(FileRules):
    """When a name that no scope declares is undefined."""

    checks_members = False
    """Whether `module.name` is checked as an imported name is."""

    def is_predeclared(self, name: str) -> bool:
        return False

    def obstacle(self) -> str:
        """What keeps the file's names from being checked, such as `a star import`."""
        return ""

    def sight(self, name: str, uses: Sequence[Use]) -> Sight:
        return Sight.FULL

    def is_excused(self, use: Use) -> bool:
        """Whether one use is no mistake even so: a comment says that, or it is no variable."""
        return False

    def sight_through(self, specifier: str, name: str, is_read: bool) -> Sight:
        """For a module whose names are in scope. If it `is_read`, its source lacks the name."""
        return Sight.NONE

    def base_may_have(self, base: Import, name: str) -> bool:
        """Whether a base whose source is not at hand may have a member."""
        return True

    def may_export_unseen(self, name: str) -> bool:
        """Whether importers may get a name from this file, though it does not declare that."""
        return True

    def may_fail(self, start: int) -> bool:
        """Whether the file allows for a module's lacking the name that it takes there."""
        return False


class UnusedRules(FileRules):
    """When an import whose name no code uses can go."""

    doc_link: re.Pattern[bytes] | None = None
    """Matches the parts of a comment in which a name needs its import."""
    passes_imports_on = False
    """Whether other files can get at what this one imports."""
    is_an_error = False
    """Whether the compiler refuses an unused import."""

    def is_kept(self, imported: Import, start: int, home: str) -> bool:
        """Whether an import has another purpose. `home` declares its subject, if that is ours."""
        return True

    def string_may_use(self, string: bytes) -> bool:
        """Whether the names in a string literal may be looked up."""
        return False


class SpellingRules(FileRules):
    """Which imports a file could have, and how it would write them."""

    follows_specifiers = True
    """Whether module lookup can verify an `Import`: not where it holds a path through modules."""
    module_members: tuple[str, ...] = ()
    """What an import takes from a module that bears the name which is sought."""

    def as_written(self, imported: Import, start: int) -> Import:
        """One of the file's own imports, with what the facts do not keep of it."""
        return imported

    def standard_imports(self, name: str) -> Sequence[Import]:
        return ()

    def modules_named(self, name: str) -> Iterable[str]:
        """Those of ours that would be imported under a name."""
        return ()

    def is_in_reach(self, imported: Import, home: str) -> bool:
        """Whether this file may have an import. `home` is its module, if that is ours."""
        return True

    def specifiers(self, home: str, model: str, others: Collection[str]) -> Iterable[str]:
        """Guesses at how this file would name a module of ours, the best first.

        `model` is how another file names it, if one does. `others` are this file's own specifiers.
        """
        return (model,) if model else ()

    def moved_specifier(self, specifier: str, importer: str) -> str:
        """How this file would write another's specifier that leads to no file here, if it can."""
        return specifier

    def statement(self, imported: Import) -> str:
        return ""


class NameRules(NamedTuple):
    undefined: type[UndefinedRules]
    unused: type[UnusedRules]
    spelling: type[SpellingRules]
