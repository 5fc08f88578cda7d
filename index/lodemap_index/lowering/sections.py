"""From the headings of prose to its sections. Prose holds no uses of names."""

from collections.abc import Iterable
from typing import NamedTuple

from lodemap_index.lowering.walker import Walker
from lodemap_index.model.declarations import MODULE_SCOPE, Binding
from lodemap_index.model.exprs import NONE

LONGEST_TITLE = 500


class Heading(NamedTuple):
    level: int
    name: str
    """Without markup."""
    words: tuple[int, int]
    start: int
    shown_from: int
    """Where the line that stands for the section starts."""


def sections(data: bytes, headings: Iterable[Heading]) -> Walker:
    """Each lasts to the next heading that is no deeper."""
    w = Walker(data, {})
    around: list[tuple[int, int]] = []
    for level, name, words, start, shown_from in headings:
        while around and around[-1][0] >= level:
            _end(w, around.pop()[1], start)
        w.container = around[-1][1] if around else NONE
        if name := " ".join(name.split()):
            index = w.bind(Binding("", "section", MODULE_SCOPE, *words))
            w.bindings[index].name = name[:LONGEST_TITLE]
            around.append(
                (level, w.show(index, "section", (start, words[1]), (shown_from, words[1])))
            )
    for _, number in around:
        _end(w, number, len(data))
    return w


def _end(w: Walker, number: int, before: int) -> None:
    symbol = w.symbols[number]
    symbol.end += len(w.data[symbol.end : before].rstrip())
