"""Rewrite Apex as Java of the same length, with every name that matters left in its place."""

import re
from typing import NamedTuple

QUERY = b"$"
"""The function that an inline query becomes a call of, with the query's bound values."""

_TOKEN = re.compile(
    rb"(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^'\\\n]|\\[^\n])*'?|[\w\x80-\xff]+"
    rb"|===|!==|=>|<>|\?\.(?!\d)|\?\?|\S"
)
_NOT_NEWLINE = re.compile(rb"[^\n]")
_KEYWORDS = frozenset(
    re.findall(
        rb"\w+",
        b"abstract break catch class continue do else enum extends false final finally for if "
        b"implements instanceof interface new null private protected public return static super "
        b"this throw transient true try void while",
    )
)
_ONLY_JAVAS = frozenset(
    re.findall(
        rb"\w+",
        b"assert boolean byte case char const default double exports float goto import int long "
        b"module native open package permits record sealed short strictfp switch synchronized "
        b"throws volatile when yield",
    )
)
_MODIFIERS = (b"global", b"virtual", b"override", b"testmethod", b"webservice")
_ACCESS = (b"public", b"private", b"protected", b"global")
_DML = (b"insert", b"update", b"upsert", b"delete", b"undelete", b"merge")
_SIGNS = {b"===": b"==", b"!==": b"!=", b"=>": b",", b"<>": b"!=", b"?.": b" .", b"??": b"|"}
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}


class _Token(NamedTuple):
    text: bytes
    """In lower case."""
    start: int


def as_java(text: bytes) -> bytes:
    return _Rewrite(text).run()


class _Rewrite:
    def __init__(self, text: bytes) -> None:
        self.out = bytearray(text)
        self.tokens: list[_Token] = []
        self.done: set[int] = set()
        for found in _TOKEN.finditer(text.lower()):
            if found[0].startswith((b"//", b"/*")):
                self.out[found.start() : found.end()] = _NOT_NEWLINE.sub(b" ", found[0])
            else:
                self.tokens.append(_Token(found[0], found.start()))
        self.closer: dict[int, int] = {}
        opened: list[int] = []
        for number, token in enumerate(self.tokens):
            if token.text in _CLOSERS:
                opened.append(number)
                continue
            # A bracket that is left open ends with its block.
            while token.text == b"}" and opened and self.at(opened[-1]) != b"{":
                opened.pop()
            if opened and token.text == _CLOSERS[self.at(opened[-1])]:
                self.closer[opened.pop()] = number

    def at(self, number: int) -> bytes:
        return self.tokens[number].text if 0 <= number < len(self.tokens) else b""

    def is_word(self, number: int) -> bool:
        first = self.at(number)[:1]
        return first.isalpha() or first == b"_" or first >= b"\x80"

    def starts_paragraph(self, number: int) -> bool:
        """A word after an empty line is no member of a half-typed `a.` above."""
        return self.out.count(b"\n", self.tokens[number - 1].start, self.tokens[number].start) > 1

    def put(self, number: int, text: bytes) -> None:
        old, start = self.tokens[number]
        self.out[start : start + len(old)] = text.ljust(len(old))[: len(old)]
        self.done.add(number)

    def blank(self, first: int, last: int) -> None:
        for number in range(first, last + 1):
            self.put(number, b"")

    def put_before(self, number: int, sign: bytes) -> bool:
        """Write into the space before a token, if there is one."""
        at = self.tokens[number].start
        if has_room := self.out[at - 1 : at].isspace():
            self.out[at - 1 : at] = sign
        return has_room

    def run(self) -> bytes:
        for number, (text, _) in enumerate(self.tokens):
            if number in self.done:
                continue
            if text.startswith(b"'"):
                self.put(number, b'"%b"' % (b" " * (len(text) - 2)) if text[1:] else b"0")
            elif text in _SIGNS:
                self.put(number, _SIGNS[text])
            elif text == b"[" and self.at(number + 1) in (b"select", b"find"):
                self.query(number)
            elif text == b"@" and number + 2 in self.closer and self.at(number + 2) == b"(":
                self.blank(number + 2, self.closer[number + 2])
            elif text == b"{" and self.is_word(number - 1) and self.is_accessor(number + 1):
                self.accessors(number)
            elif self.is_word(number):
                self.word(number, text)
        return bytes(self.out)

    def word(self, number: int, text: bytes) -> None:
        before, after = self.at(number - 1), self.at(number + 1)
        starts_statement = before in (b"", b";", b"{", b"}", b")", b"else")
        if before in (b".", b"?.") and text != b"class" and not self.starts_paragraph(number):
            if text in _KEYWORDS or text in _ONLY_JAVAS:
                self.put(number, text.upper())
        elif text in _MODIFIERS and self.is_word(number + 1):
            self.put(number, b"native")
        elif text in (b"with", b"without", b"inherited") and after == b"sharing":
            # A modifier stays at the start, since a declaration's extent starts there.
            self.blank(number, number + 1)
            start = self.tokens[number].start
            self.out[start : start + 6] = b"native"
        elif text == b"trigger" and self.at(number + 2) == b"on":
            self.trigger(number)
        elif text == b"switch" and after == b"on":
            self.switch(number)
        elif text in _DML and starts_statement and (self.is_word(number + 1) or after in b"[("):
            self.dml(number)
        elif text == b"system" and self.at(number + 2) == b"runas":
            if self.at(self.closer.get(number + 3, -2) + 1) == b"{":
                self.blank(number, number + 2)
                self.put(number, b"if")
        elif text in _KEYWORDS:
            self.put(number, text)
            if text == b"new":
                self.initialiser(number)
        elif text in _ONLY_JAVAS:
            self.put(number, text.upper())

    def is_accessor(self, number: int) -> bool:
        number += self.at(number) in _ACCESS
        return self.at(number) in (b"get", b"set") and self.at(number + 1) in (b";", b"{")

    def accessors(self, brace: int) -> None:
        """A property becomes a field, a block for each accessor's body, and a semicolon."""
        if brace not in self.closer:
            return
        self.put(brace, b";")
        self.put(self.closer[brace], b";")
        number = brace + 1
        while number < self.closer[brace]:
            if self.at(number) == b"{":
                number = self.closer.get(number, number)
            else:
                self.put(number, b"")
            number += 1

    def trigger(self, number: int) -> None:
        """`trigger Name on Object (events)` becomes `void Name(Object _)`."""
        opening = next((n for n in range(number + 4, number + 8) if self.at(n) == b"("), -1)
        if (closing := self.closer.get(opening, 0)) > opening + 1:
            self.put(number, b"void")
            self.put(number + 2, b"(")
            self.blank(opening, closing - 1)
            self.put(closing - 1, b"x")

    def skip(self, number: int) -> int:
        """The token after this one, or after the brackets that it opens."""
        return self.closer.get(number, number) + 1

    def next_brace(self, number: int) -> int:
        while self.at(number) not in (b"{", b"}", b";", b""):
            number = self.skip(number)
        return number

    def switch(self, number: int) -> None:
        brace = self.next_brace(number + 2)
        if brace not in self.closer:
            return
        self.put(number, b"switch")
        self.put(number + 1, b"(")
        if not self.put_before(brace, b")") and self.put_before(brace + 1, b"{"):
            self.put(brace, b")")
        case = brace + 1
        while self.at(case) == b"when" and (body := self.next_brace(case)) in self.closer:
            self.put(case, b"case")
            if self.at(case + 1) == b"else":
                self.put(case + 1, b"null")
            self.put(body, b":")
            self.put(self.closer[body], b";")
            case = self.skip(body)

    def ends_operand(self, number: int) -> bool:
        """Whether a word here cannot continue the expression before it."""
        before = self.at(number - 1)
        if before == b")" and self.at(number - 2) != b"(":
            return self.is_word(number) and self.at(number - 2) != b">" and not self.is_cast(number)
        is_end = before[:1].isalnum() or before[:1] in (b"_", b"'", b"]", b"}", b")")
        return self.is_word(number) and is_end and before != b"new"

    def is_cast(self, after: int) -> bool:
        return self.at(after - 3) == b"(" and not self.is_word(after - 4)

    def dml(self, number: int) -> None:
        """`throw`, like these statements, takes an expression; a second one is added to it."""
        if self.at(number + 1) == b"(" and self.at(self.skip(number + 1)) in (b";", b"{"):
            return
        takes_two, first = self.at(number) in (b"upsert", b"merge"), number + 1
        self.put(number, b"throw")
        if self.at(first) == b"as" and self.at(first + 1) in (b"user", b"system"):
            self.blank(first, first + 1)
            first += 2
        last = self.skip(first)
        while takes_two and self.at(last) not in (b";", b"}", b""):
            if self.ends_operand(last) and self.put_before(last, b"+"):
                break
            last = self.skip(last)

    def initialiser(self, number: int) -> None:
        """The braces of `new List<T>{...}` become a constructor's parentheses."""
        number += 1
        while self.is_word(number) or self.at(number) in (b".", b"<", b">", b",", b"[", b"]"):
            number += 1
        if self.at(number) == b"{" and self.at(number - 1) == b">" and number in self.closer:
            self.put(number, b"(")
            self.put(self.closer[number], b")")

    def query(self, bracket: int) -> None:
        if (end := self.closer.get(bracket)) is None or self.at(bracket + 2) in (b"]", b"."):
            return
        self.put(bracket, b"")
        self.put(bracket + 1, QUERY + b"(0")
        self.put(end, b")")
        number = bracket + 2
        while number < end:
            is_bound = self.at(number) == b":" and (
                self.is_word(number + 1) or self.at(number + 1) in (b"(", b"[")
            )
            self.put(number, b"," if is_bound else b"")
            number = self.bound_end(number + 1, end) if is_bound else number + 1

    def bound_end(self, number: int, end: int) -> int:
        angles = 0
        while number < end:
            text = self.at(number)
            if text in (b"<", b">"):
                angles += 1 if text == b"<" else -1
            number = self.skip(number)
            if not angles and (self.at(number) in (b")", b",") or self.ends_operand(number)):
                break
        return number
