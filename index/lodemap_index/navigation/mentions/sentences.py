"""Tell a message for people from a string that a program may read."""

import re

_FUNCTION_WORD = re.compile(
    rb"(?i)(?:^|(?<=[\s\"'`]))(?:the|an?|is|are|was|were|not|no|to|of|for|with|must|should|be|can"
    rb"|cannot|could|will|has|have|you|your|this|that|it|when|but|been|please|unable|failed|invalid"
    rb"|expected|unexpected|got|want)(?:[:,]? [\w%'\"`{$]|(?<=[a-z]{3})[.!]?[\"'`]?$)"
)
_MESSAGE = re.compile(rb"""["'`][A-Z][a-z]+ (?:[a-z]+|_) [a-z_]|\w[=:] ?%[dsvqw]\b""")
"""It starts as a sentence does, or labels a value."""
_QUERY = re.compile(
    rb"(?is)\bselect\b.{0,2000}\bfrom\b|\b(?:insert into|delete from|order by|group by|create table"
    rb"|alter table|foreign key|not null)\b|\bupdate \S+ set\b|(?-i:\b(?:WHERE|JOIN)\b)"
)
_PLACEHOLDER = re.compile(rb"(?:\{[^{}]*|%\(|\$|<%[^>]*|<[\w:]*|\w\.|[#@:])\Z")
_CODE_AFTER = re.compile(rb"\(|\s*=|\.\w")
_NEAR = 120


def is_in_sentence(text: bytes, start: int, end: int, around: tuple[int, int]) -> bool:
    """Only English is known, so a message in another language stays a possible use."""
    first = max(around[0], start - _NEAR, text.rfind(b"\n", around[0], start) + 1)
    last = min(around[1], end + _NEAR)
    line = text[first:start] + b"_" + text[end:last].partition(b"\n")[0]
    return bool(
        (_FUNCTION_WORD.search(line) or _MESSAGE.search(line))
        and not _PLACEHOLDER.search(text, first, start)
        and not _QUERY.search(text, max(around[0], start - 2000), min(around[1], end + 2000))
    )


def is_template(text: bytes, string: tuple[int, int]) -> bool:
    return any(text.find(mark, *string) >= 0 for mark in (b"</", b"/>", b"{{", b"{%"))


def is_written_as_code(text: bytes, end: int) -> bool:
    return bool(_CODE_AFTER.match(text, end))
