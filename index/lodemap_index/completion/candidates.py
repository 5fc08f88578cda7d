"""What may be offered, and in which order."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.listing import Listing
from lodemap_index.languages.spec import Language
from lodemap_index.model.cursor import is_mark
from lodemap_index.resolve.values import Decl

Wanted = Callable[[str], bool]
"""Whether a name matches what is typed."""

_NAME = re.compile(r"[$#@]{0,2}(?!\d)[\w$]+[?!]?")


class Rank(IntEnum):
    """The likelier first."""

    ARGUMENT = 0
    LOCAL = 1
    OWN = 2
    """Of the file, or of the receiver's own class."""
    INHERITED = 3
    FROM_LIBRARY = 4
    KEYWORD = 5
    STANDARD = 6
    HIDDEN = 7
    """Private by convention, or a package where a name is likelier."""
    UNIMPORTED = 8
    GUESS = 9


class Unimported(NamedTuple):
    """What a candidate needs imported: itself, or the module before its dot."""

    name: str
    source: str
    """The file that declares or imports that. With none, its usual import is sought."""
    origin: str
    """Its module, as that is shown."""


class Candidate(NamedTuple):
    name: str
    rank: Rank
    decl: Decl | None = None
    kind: str = ""
    """Where no declaration tells it."""
    suffix: str = ""
    """What is inserted after it."""
    needs: Unimported | None = None


def matcher(typed: str) -> Wanted:
    """As editors filter: the typed letters in order, the first at the start of a word."""
    first, *rest = [re.escape(letter) for letter in typed] or [""]
    start = f"(?:(?<![^\\W_])(?i:{first})|{first.upper()})" if typed[:1].isalpha() else first
    pattern = re.compile(start + "".join(f"(?i:[^{each}]*+{each})" for each in rest))
    return lambda name: bool(pattern.search(name)) and not is_mark(name)


def is_name(name: str) -> bool:
    """Not one of the resolver's reserved names, nor a key that needs quotes."""
    return bool(_NAME.fullmatch(name)) and name != "_"


def listing_of(query: Query, language: Language) -> Listing:
    return _listing_class(language)(query.modules(language), query.installed(language))


@cache
def _listing_class(language: Language) -> type[Listing]:
    module = f"{language.package}.listing"
    found: type[Listing] = import_module(module).LISTING if find_spec(module) else Listing
    return found
