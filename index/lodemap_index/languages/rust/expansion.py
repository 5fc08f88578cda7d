"""Expand a `macro_rules!` macro, keeping the offset that each token came from.

A fragment such as `$x:ty` is not parsed: it runs up to the next separator outside any brackets.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|(b?r(\#*)".*?"\2|b?"(?:\\.|[^"\\])*"|b?'(?:\\.[^']*|[^'\\])'"""
    rb"""|'?[\w\x80-\xff]+|::|->|=>|\S)""",
    re.DOTALL,
)
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_ONE_TOKEN = (b"ident", b"tt", b"lifetime", b"block")
_SEPARATORS = (b",", b";", b"=>")
_AFTER_TYPE = (*_SEPARATORS, b"=", b"{", b":", b"as", b"where", b"|", b">")


class Token(NamedTuple):
    text: bytes
    at: int
    inside: "tuple[Token, ...]" = ()
    """What an opening bracket holds."""


_DOC = (Token(b"doc", -1),)
Tokens = Sequence[Token]
_Captures = dict[bytes, "tuple[Token, ...] | list[_Captures]"]
"""A variable inside a repetition has the captures of each round."""


def tokens_of(data: bytes, start: int, end: int, shift: int = 0) -> Tokens:
    opened: list[tuple[Token, list[Token]]] = [(Token(b"", start), [])]
    for found in _TOKEN.finditer(data, start, end):
        if (text := found[1]) in _CLOSERS:
            opened.append((Token(text, found.start() + shift), []))
        elif text == _CLOSERS.get(opened[-1][0].text, b""):
            bracket, inside = opened.pop()
            opened[-1][1].append(bracket._replace(inside=tuple(inside)))
        elif found[0].startswith(b"///"):  # A macro is given it as an attribute.
            if not any(token.inside == _DOC for token in opened[-1][1][-1:]):
                opened[-1][1].extend([Token(b"#", -1), Token(b"[", -1, _DOC)])
        elif text:
            opened[-1][1].append(Token(text, found.start() + shift))
    return opened[0][1]


def expanded(rules: Tokens, given: Tokens) -> Iterator[Token]:
    """The flat tokens of the first rule that fits; none if no rule does."""
    for pattern, arrow, body in zip(rules, rules[1:], rules[2:], strict=False):
        captures: _Captures = {}
        if arrow.text == b"=>" and _match(pattern.inside, given, 0, captures) == len(given):
            return _written(body.inside, captures)
    return iter(())


class _Repetition(NamedTuple):
    inside: Tokens
    separator: Token | None
    sign: bytes


class _Variable(NamedTuple):
    name: bytes
    kind: bytes


def _pieces(tokens: Tokens, has_kinds: bool) -> Iterator[Token | _Variable | _Repetition]:
    at = 0
    while at < len(tokens):
        texts = [token.text for token in tokens[at : at + 4]] + [b""] * 3
        if texts[:2] == [b"$", b"("]:
            is_separated = texts[2] not in (b"*", b"+", b"?", b"") or texts[2:4] == [b"+", b"*"]
            separator = tokens[at + 2] if is_separated else None
            yield _Repetition(tokens[at + 1].inside, separator, texts[2 + is_separated])
            at += 3 + is_separated
        elif texts[0] == b"$":
            yield _Variable(texts[1], texts[3])
            at += 4 if has_kinds else 2
        else:
            yield tokens[at]
            at += 1


def _match(pattern: Tokens, given: Tokens, at: int, captures: _Captures) -> int | None:
    """Where the pattern ends among the given tokens, if it fits."""
    for piece in _pieces(pattern, True):
        if isinstance(piece, _Repetition):
            start, at = at, _match_rounds(piece, given, at, captures)
            if at == start and piece.sign == b"+":
                return None
        elif isinstance(piece, _Variable):
            end = _fragment_end(piece.kind, given, at)
            if end == at and piece.kind != b"vis":
                return None
            captures[piece.name], at = tuple(given[at:end]), end
        elif (
            at == len(given)
            or given[at].text != piece.text
            or _match(piece.inside, given[at].inside, 0, captures) != len(given[at].inside)
        ):
            return None
        else:
            at += 1
    return at


def _match_rounds(repetition: _Repetition, given: Tokens, at: int, captures: _Captures) -> int:
    rounds: list[_Captures] = []
    inner: _Captures = {}
    start = at
    while end := _match(repetition.inside, given, start, inner):
        if end == start:
            break
        rounds.append(dict(inner))
        at, start = end, end + (repetition.separator is not None)
        is_separated = not repetition.separator or [t.text for t in given[at:start]] == [
            repetition.separator.text
        ]
        if repetition.sign == b"?" or not is_separated:
            break
    captures.update(dict.fromkeys(_variables(repetition.inside, True), rounds))
    return at


def _variables(tokens: Tokens, has_kinds: bool) -> Iterator[bytes]:
    for piece in _pieces(tokens, has_kinds):
        if isinstance(piece, _Variable):
            yield piece.name
        else:
            yield from _variables(piece.inside, has_kinds)


def _fragment_end(kind: bytes, given: Tokens, start: int) -> int:
    first = given[start].text if start < len(given) else b""
    if kind == b"vis":
        is_restricted = [token.text for token in given[start : start + 2]] == [b"pub", b"("]
        return start + (first == b"pub") + is_restricted
    if not first or (kind == b"ident" and not first.decode(errors="replace").isidentifier()):
        return start
    if kind == b"lifetime" and not first.startswith(b"'"):
        return start
    if kind in _ONE_TOKEN or kind == b"literal":
        return min(len(given), start + 1 + (kind == b"literal" and first == b"-"))
    depth, is_type = 0, kind in (b"ty", b"path")
    for at in range(start, len(given)):
        text = given[at].text
        if kind == b"item":
            if text in (b";", b"{"):
                return at + 1
        elif (not depth and text in (_AFTER_TYPE if is_type else _SEPARATORS)) or (
            is_type and at > start and not depth and _is_next_type(given[at - 1].text, text)
        ):
            return at
        elif is_type:
            depth += (text == b"<") - (text == b">")
    return len(given)


def _is_next_type(before: bytes, text: bytes) -> bool:
    """As in `impls! { u8 u16 }`, which has no separators."""
    is_whole = before[:1].isalpha() and before not in (b"mut", b"const", b"dyn", b"impl")
    return is_whole and text[:1].isalpha()


def _written(body: Tokens, captures: _Captures) -> Iterator[Token]:
    for piece in _pieces(body, False):
        if isinstance(piece, _Variable):
            held = captures.get(piece.name)
            yield from _flat(held) if isinstance(held, tuple) else [Token(piece.name, body[0].at)]
        elif isinstance(piece, _Repetition):
            named = {name: captures.get(name) for name in _variables(piece.inside, False)}
            repeated = {name: held for name, held in named.items() if isinstance(held, list)}
            for number in range(min(map(len, repeated.values()), default=0)):
                yield from [piece.separator] if number and piece.separator else ()
                inner = {name: rounds[number][name] for name, rounds in repeated.items()}
                yield from _written(piece.inside, captures | inner)
        else:
            yield piece
            if piece.text in _CLOSERS:
                yield from _written(piece.inside, captures)
                yield Token(_CLOSERS[piece.text], piece.at)


def _flat(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.text in _CLOSERS:
            yield from _flat(token.inside)
            yield Token(_CLOSERS[token.text], token.at)
