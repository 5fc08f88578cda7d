"""What a result can rest on, and sets of such inputs that are cheap to join and to compare."""

from collections.abc import Iterable
from enum import Enum
from itertools import count
from typing import Final

Reads = int
"""A set of inputs, with a bit for each."""

_BITS: Final = [1 << number for number in range(4096)]


class Input(Enum):
    """A kind of question about the files. Each is asked of a path or a word, or of nothing."""

    FACTS = "a file's facts, but for where in the text each lies"
    TEXT = "all that is known of a file's content, offsets included"
    EXISTENCE = "whether there is a file at a path"
    CODE_FILES = "the list of code files"
    OTHER_FILES = "the list of the files that are no program"
    VOCABULARIES = "the words of every code file"
    CODE_WITH_WORD = "which code files have a word"
    OTHERS_WITH_WORD = "which of the other files have a word"
    DECLARERS = "which files declare or extend a name that has a word, in lower case"
    MODULES = "what module lookup says of an importer, a module or a package"

    __hash__ = object.__hash__  # An enum's own is written in Python.


Key = tuple[Input, str | bytes]


class Inputs(dict[Key, Reads]):
    """Gives each input its bit when it is first read.

    Once the bits have run out, inputs share them. That only drops some results needlessly.
    """

    def __init__(self) -> None:
        self._numbers = count()
        self.kinds: set[Input] = set()

    def __missing__(self, key: Key) -> Reads:
        self.kinds.add(key[0])
        return self.setdefault(key, _BITS[next(self._numbers) % len(_BITS)])

    def among(self, keys: Iterable[Key]) -> Reads:
        """Those of some inputs that anything has read."""
        found = 0
        for key in keys:
            found |= self.get(key, 0)
        return found
