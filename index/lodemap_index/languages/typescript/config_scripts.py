"""Read a configuration script as tokens, and work out the paths in it. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<gap>(?:\s+|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z))*+)
    (?: (?P<string>"(?:[^"\\\n]|\\.){0,300}+"|'(?:[^'\\\n]|\\.){0,300}+'|`[^`]*+`)
      | (?P<regex>/(?:[^/\\\n]|\\.){1,300}+/[a-z]*)
      | (?P<name>[\w$]+)
      | (?P<mark>=>|.|\Z) )""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"\$\{([^{}]*)\}")
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_HERE = {
    **dict.fromkeys(("__dirname", "import.meta.dirname", "process.cwd()"), "."),
    **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.url"), "./file"),
}
_CALL = re.compile(r"(?:new)?(?:[\w$]+\.)*([\w$]+)")
_MOST_STEPS, _MOST_TOKENS = 50, 100
"""For one path. These bounds, and those on a token, keep any script quick to read."""


class Token(NamedTuple):
    kind: str
    text: str
    """As it is written, so that a string is never taken for a mark."""
    starts_line: bool

    @property
    def value(self) -> str:
        return self.text[1:-1].replace("\\\\", "\\") if self.kind == "string" else self.text


Tokens = Sequence[Token]


def tokens_of(text: str) -> list[Token]:
    return [
        Token(kind, found[kind], "\n" in found["gap"])
        for found in _TOKEN.finditer(text)
        if (kind := found.lastgroup) and found[kind]
    ]


def expression(tokens: Tokens, start: int) -> Tokens:
    """The tokens from one on, up to the end of its item or statement."""
    depth = 0
    for at in range(start, len(tokens)):
        token, before = tokens[at], tokens[at - 1]
        is_new_statement = (
            at > start
            and token.starts_line
            and token.kind == "name"
            and (before.kind != "mark" or before.text in _CLOSING)
        )
        if not depth and (token.text in (",", ";", *_CLOSING) or is_new_statement):
            return tokens[start:at]
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
    return tokens[start:]


def items(tokens: Tokens, opening: int) -> Iterator[Tokens]:
    """What stands between the commas inside a bracket."""
    at = opening + 1
    while item := expression(tokens, at):
        yield item
        at += len(item) + 1
        if at > len(tokens) or tokens[at - 1].text != ",":
            return


def properties(tokens: Tokens, opening: int) -> dict[str, Tokens]:
    """Those of an object literal. In `{ a }`, the value is the name."""
    return {
        item[0].value: item[2:] or item
        for item in items(tokens, opening)
        if len(item) == 1 or item[1].text == ":"
    }


class Script:
    def __init__(self, text: str) -> None:
        self.tokens = tokens = tokens_of(text)
        self._constants: dict[str, int | None] = {}
        """Where each one's value starts; None for a name that is declared twice."""
        for at in range(len(tokens) - 2):
            if tokens[at].text in ("const", "let", "var") and tokens[at + 2].text == "=":
                name = tokens[at + 1].text
                self._constants[name] = None if name in self._constants else at + 3
        self._steps = 0

    def path(self, tokens: Tokens) -> str | None:
        """The string that an expression gives, with `.` for the script's folder, if it is plain."""
        self._steps = 0
        return self._sum(tokens)

    def _sum(self, tokens: Tokens) -> str | None:
        self._steps += 1
        if self._steps > _MOST_STEPS or len(tokens) >= _MOST_TOKENS:
            return None
        terms: list[list[Token]] = [[]]
        depth = 0
        for token in tokens:
            depth += (token.text in _OPENING) - (token.text in _CLOSING)
            if token.text == "+" and not depth:
                terms.append([])
            else:
                terms[-1].append(token)
        return _joined("", [self._term(term) for term in terms])

    def _term(self, tokens: Tokens) -> str | None:
        spelled = "".join(token.text for token in tokens)
        if len(tokens) == 1 and spelled.startswith("`"):
            parts = enumerate(_PLACEHOLDER.split(tokens[0].value))
            return _joined("", [self._sum(tokens_of(p)) if n % 2 else p for n, p in parts])
        if len(tokens) == 1 and tokens[0].kind == "string":
            return tokens[0].value
        if spelled in _HERE:
            return _HERE[spelled]
        if (start := self._constants.get(spelled)) is not None:
            return self._sum(expression(self.tokens[start : start + _MOST_TOKENS], 0))
        called = _CALL.fullmatch(spelled.partition("(")[0])
        if called is None or "(" not in spelled:
            return None
        opening = next(at for at, token in enumerate(tokens) if "(" in token.text)
        arguments = list(items(tokens, opening))
        if not arguments or not _ends_call(tokens, opening):
            return None
        return _called(called[1], [self._sum(argument) for argument in arguments])


def _ends_call(tokens: Tokens, opening: int) -> bool:
    """Whether nothing that changes the path follows a call's arguments."""
    depth = 0
    for at in range(opening, len(tokens)):
        depth += (tokens[at].text in _OPENING) - (tokens[at].text in _CLOSING)
        if not depth:
            return "".join(token.text for token in tokens[at + 1 :]) in ("", ".pathname")
    return False


def _called(function: str, arguments: list[str | None]) -> str | None:
    """Any other function is taken to join its arguments, as `resolve` and its wrappers do."""
    if function == "dirname":
        arguments = [*arguments, ".."]
    elif function == "URL":
        arguments = [*arguments[1:], "..", arguments[0]]
    joined = _joined("/", [".", *arguments])
    if joined is None:
        return None
    return f"./{posixpath.normpath(joined)}{'/' if joined.endswith('/') else ''}"


def _joined(separator: str, parts: Sequence[str | None]) -> str | None:
    known = [part for part in parts if part is not None]
    return separator.join(known) if len(known) == len(parts) else None
