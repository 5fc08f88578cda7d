"""Read the chains in an expression of an Angular template.

    (books$ | async)?.[0].author()

is one chain: `this`, `books$`, `|async`, `[]`, `author`, `()`. Only names have a width.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from lodemap_index.wiring.templates import Chain, Local, Step

THIS: Final = "this"
CALLED: Final = "()"
INDEXED: Final = "[]"
PIPED: Final = "|"
_UNKNOWN: Final = "?"

_TOKEN = re.compile(
    rb"""(?P<name>[A-Za-z_$\x80-\xff][\w$\x80-\xff]*)|\d[\w.]*|\?\.(?!\d)|\|\||!=|\.\.\.|&\w+;"""
    rb"""|'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?|`[^`]*+`?|//[^\n]*|\S"""
)
_KEYWORDS = (b"true", b"false", b"null", b"undefined", b"typeof", b"void", b"in", b"instanceof")


@dataclass
class Reading:
    chains: list[Chain] = field(default_factory=list)
    pipes: list[Step] = field(default_factory=list)


@dataclass
class _Level:
    """What is between a pair of brackets."""

    bracket: bytes = b""
    steps: list[Step] | None = None
    """Those of the chain that the next token may go on with."""
    is_one_chain: bool = True

    def interrupt(self) -> None:
        self.steps, self.is_one_chain = None, False


def read(
    text: bytes, span: tuple[int, int], scope: Mapping[str, Local], into: Reading
) -> Chain | None:
    """Gives the chain that is the whole expression, if one is."""
    tokens, levels = list(_TOKEN.finditer(text, *span)), [_Level()]
    spelled = [b"", *(token[0] for token in tokens), b""]

    def begin(*steps: Step) -> list[Step]:
        into.chains.append(Chain(listed := list(steps), scope))
        return listed

    for number, token in enumerate(tokens):
        (before, word, after), level, at = spelled[number : number + 3], levels[-1], token.start()
        step = Step(word.decode(errors="replace"), *token.span())
        if not token["name"]:
            _punctuate(levels, word, at)
        elif before in (b".", b"?."):
            level.steps = level.steps or begin(Step(_UNKNOWN, at, at))
            level.steps.append(step)
        elif before == b"|":
            into.pipes.append(step)
            if level.steps is None or not level.is_one_chain:
                level.interrupt()
            else:
                level.steps.append(Step(PIPED + step.name, at, at))
        elif word in _KEYWORDS:
            level.interrupt()
        elif level.bracket == b"{" and before in (b"{", b",") and after in (b":", b",", b"}"):
            level.interrupt()  # A key, which a rename could not just respell.
        else:
            level.is_one_chain &= level.steps is None
            is_own = step.name in scope or step.name == THIS
            level.steps = begin(step) if is_own else begin(Step(THIS, at, at), step)
    whole = levels[0]
    return Chain(whole.steps, scope) if whole.steps and whole.is_one_chain else None


def _punctuate(levels: list[_Level], sign: bytes, at: int) -> None:
    level = levels[-1]
    if sign in (b"(", b"[", b"{"):
        levels.append(_Level(sign))
    elif sign in (b")", b"]", b"}") and levels[1:]:
        inner, outer = levels.pop(), levels[-1]
        if outer.steps is not None and sign != b"}":
            outer.steps.append(Step(CALLED if sign == b")" else INDEXED, at, at))
        elif sign == b")" and inner.is_one_chain and inner.steps:
            outer.steps = inner.steps
        else:
            outer.interrupt()
    elif sign not in (b".", b"?.", b"|") and not (sign == b"!" and level.steps):
        level.interrupt()
