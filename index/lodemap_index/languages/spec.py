"""What the rest of the index knows of a language."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Final, Protocol

PRELUDE: Final = "(prelude)"
"""The path under which a language's prelude is known."""


class Missing(Enum):
    """Why an import leads to no file."""

    LIBRARY = "library"
    UNKNOWN = "unknown"


class Tree(Protocol):
    """The indexed files, as module lookup sees them."""

    @property
    def name(self) -> str:
        """The name of the root folder."""

    @property
    def paths(self) -> Collection[str]: ...

    def text(self, path: str) -> str: ...


class Modules(Protocol):
    """Module lookup in one snapshot. A module is a file's path, or a folder's if it has no file."""

    def find(self, importer: str, specifier: str) -> str | Missing: ...

    def child(self, module: str, name: str) -> str | None:
        """The sub-module that `module.name` stands for."""


@dataclass(frozen=True, eq=False)
class Language:
    """A language's switches. Dialects that import each other share one."""

    name: str
    package: str
    """Holds the prelude and a `lowering` module, which only parsing imports."""
    prelude: str
    dialects: Mapping[str, tuple[str, ...]]
    """Each grammar's name, and the file-name endings that it reads."""
    interpreters: Mapping[str, str]
    """For a program named after `#!`, its dialect."""
    distributions: tuple[str, ...]
    """The installed packages whose versions decide what a file's facts are."""
    modules: Callable[[Tree], Modules]
    manifests: tuple[str, ...]
    """The endings of the files whose text module lookup may read."""
    module_name: Callable[[str], str]
    """The dotted name of the file at a path."""
    clean_doc: Callable[[str], str]
    implied_names: Callable[[bytes], Iterable[str]]
    """Names that a text uses without spelling them."""
    hidden_from_star: Callable[[str], bool]
    constructors: tuple[str, ...]
    call_member: str
    protocols: Mapping[str, tuple[tuple[str, ...], ...]]
    """For a projection, the chains of methods that carry it out, in order of preference."""
    descriptor_member: str
    """The method by which an object stored in a class computes an attribute."""
    sequence: str
    """The prelude's class for `Items`."""
    record: str
    """The prelude's class, if any, whose heirs unpack into their fields."""
    string: str
    """The prelude's class for a `Constant`."""
    keyword_arguments: bool
    """Whether a call can name parameters, or the fields of a class that has no constructor."""
    separate_statics: bool
    """Whether a class and its instances have different members."""
