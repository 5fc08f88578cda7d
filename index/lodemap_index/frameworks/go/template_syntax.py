"""Read Go's template language, as far as it names fields, functions and other templates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple

_TOKEN = re.compile(
    rb"""/\*.*?(?:\*/|\Z)|\}\}|\\"[^\\\n]*\\"|"(?:[^"\\\n]|\\.)*"?|`[^`]*`?|'(?:[^'\\\n]|\\.)*'?"""
    rb"|\d[\w.]*|[.$]?[\w\x80-\xff]+|:=|[$.|(),=]",
    re.S,
)
_QUOTES = '"`\\'
_DEEPEST: Final = 40
DOT: Final = "."
ROOT: Final = "$"


class Word(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(eq=False)
class Value:
    """Fields of a base: the data, a variable's value, a function's result, or nothing known."""

    base: "Value | None" = None
    is_data: bool = False
    is_element: bool = False
    function: Word | None = None
    literal: str | None = None
    arguments: "list[Value]" = field(default_factory=list)
    fields: list[Word] = field(default_factory=list)


@dataclass
class Definition:
    path: str
    values: list[Value] = field(default_factory=list)
    calls: list[tuple[Word, Value]] = field(default_factory=list)
    """The templates that it runs, each with its data."""


def definitions(path: str, text: bytes, start: int, end: int) -> dict[str, Definition]:
    """By name. What lies outside any `define` has the empty one."""
    reader = _Reader(path)
    for action in _actions(text, start, end):
        reader.read(action)
    return reader.found


def _actions(text: bytes, position: int, end: int) -> Iterator[list[Word]]:
    while (position := text.find(b"{{", position, end)) >= 0:
        words, opened, position = [], position + 2, end
        for token in _TOKEN.finditer(text, opened, end):
            if token[0] == b"}}":
                position = token.end()
                break
            if not token[0].startswith(b"/*"):
                words.append(Word(token[0].decode(errors="replace"), *token.span()))
        if words:
            yield words


def _unquoted(word: Word) -> Word:
    text = word.text.strip(_QUOTES)
    margin = (len(word.text) - len(text)) // 2
    return Word(text, word.start + margin, word.end - margin)


class _Frame(NamedTuple):
    definition: Definition
    variables: dict[str, Value]


class _Reader:
    def __init__(self, path: str) -> None:
        self.found: dict[str, Definition] = {}
        self._path = path
        self._open: list[_Frame] = []
        self._define("")

    def _define(self, name: str) -> None:
        self.found[name], data = Definition(self._path), Value(is_data=True)
        self._open.append(_Frame(self.found[name], {DOT: data, ROOT: data}))

    def read(self, words: list[Word]) -> None:
        keyword, rest = words[0].text, words[1:]
        if keyword in ("end", "else") and self._open[1:]:
            closed = self._open.pop()
            if keyword == "else":
                variables = {**closed.variables, DOT: self._open[-1].variables[DOT]}
                self._open.append(_Frame(closed.definition, variables))
                if rest:
                    self._control(rest[0].text, rest[1:])
        elif keyword in ("if", "with", "range"):
            self._open.append(_Frame(self._open[-1].definition, dict(self._open[-1].variables)))
            self._control(keyword, rest)
        elif keyword in ("define", "template", "block") and rest:
            name = _unquoted(rest[0])
            if keyword != "define":
                self._open[-1].definition.calls.append((name, self._pipeline(rest[:0:-1], 0)))
            if keyword != "template":
                self._define(name.text)
        else:
            self._control("", words)

    def _control(self, keyword: str, words: list[Word]) -> None:
        variables = self._open[-1].variables
        sign = next((n for n, word in enumerate(words[:4]) if word.text in (":=", "=")), -1)
        value = self._pipeline(words[sign + 1 :][::-1], 0)
        if keyword == "range":
            value = Value(value, is_element=True)
        if sign > 0 and words[sign].text == ":=":
            variables[words[0].text] = Value()
            variables[words[sign - 1].text] = Value(value)
        elif sign > 0 and (changed := variables.get(words[sign - 1].text)):
            changed.base = None  # It may hold either from now on, and in a loop before too.
        if keyword in ("with", "range"):
            variables[DOT] = value

    def _pipeline(self, pending: list[Word], depth: int) -> Value:
        """Takes words from the end of a list, up to a closing parenthesis."""
        command: list[Value] = []
        while pending and pending[-1].text != ")" and depth < _DEEPEST:
            if (word := pending.pop()).text == "|":
                command = []
                continue
            command.append(self._operand(word, pending, depth))
            if command[1:]:
                command[0].arguments.append(command[-1])
        return command[0] if command else Value()

    def _operand(self, word: Word, pending: list[Word], depth: int) -> Value:
        definition, variables = self._open[-1]
        text, end = word.text, word.end
        if text == "(":
            value = Value(self._pipeline(pending, depth + 1))
            end = pending.pop().end if pending else end
        elif text[0] == DOT:
            value, end = Value(variables[DOT]), word.start
            pending += [word] if text != DOT else []
        elif text[0] in _QUOTES:
            value = Value(literal=_unquoted(word).text)
        else:
            value = Value(function=word) if text.isidentifier() else Value(variables.get(text))
        while pending and pending[-1].start == end and re.match(r"\.\w", pending[-1].text):
            text, start, end = pending.pop()
            value.fields.append(Word(text[1:], start + 1, end))
        definition.values.append(value)
        return value
