"""What `syntax/recovery/` has to know of a language. Its `lowering` module gives it as `RECOVERY`.

The rules only propose. The grammar has to accept each repair, so a rule that is too rough for some
code costs a repair, and never makes valid code an error.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Quote:
    """A kind of string or comment. `opener` and `rest` are regexes for its two parts."""

    opener: bytes
    """It starts with a plain character, and may look behind from there."""
    rest: bytes
    """If it has a group `body`, what precedes that is code, as with a here document."""
    closer: bytes = b""
    """It may refer to the opener's groups. Without one, an opener that is not closed is code."""
    is_comment: bool = False
    spans_lines: bool = False

    @cached_property
    def opening(self) -> re.Pattern[bytes]:
        return re.compile(self.opener)

    @cached_property
    def whole(self) -> re.Pattern[bytes]:
        return re.compile(self.opener + self.rest, re.DOTALL)


def quoted(mark: bytes, *, spans_lines: bool = False, escapes: bool = True) -> Quote:
    """A string that the same mark opens and closes."""
    stops = mark[:1] + (b"\\\\" if escapes else b"") + (b"" if spans_lines else b"\\n")
    escape = rb"|\\." if escapes else b""
    rest = rb"(?:[^%b]++%b|(?!%b)%b)*+%b" % (stops, escape, mark, mark[:1], mark)
    return Quote(mark, rest, mark, spans_lines=spans_lines)


def line_comment(opener: bytes) -> Quote:
    return Quote(opener, rb"[^\n]*", is_comment=True)


def here_document(opener: bytes) -> Quote:
    """The opener's last group is the word that ends it."""
    word = re.compile(opener).groups
    return Quote(opener, rb"[^\n]*(?P<body>\n(?:[^\n]*\n)*?[ \t]*\%d\b)" % word)


SLASHES = line_comment(b"//")
STARS = Quote(rb"/\*", rb".*?\*/", b" */", is_comment=True, spans_lines=True)
NESTED_STARS = Quote(
    rb"/\*",
    rb"(?:[^*/]++|/\*.*?\*/|\*(?!/)|/(?!\*))*+\*/",
    b" */",
    is_comment=True,
    spans_lines=True,
)
DOUBLE, SINGLE = quoted(b'"'), quoted(b"'")
TRIPLE = quoted(b'"""', spans_lines=True)
RAW_TRIPLE = Quote(b'"""', b'.*?"{3,}', b'"""', spans_lines=True)
CHARACTER = Quote(b"'", rb"(?:[^\\'\n][\x80-\xbf]*|\\.[\w{}]*)'")
"""For a language in which an apostrophe may also stand alone."""
REGEX = Quote(
    rb"/(?:(?<=[(,=:\[!&|?]/)|(?<=[(,=:\[!&|?~>] /)|(?<=  /)|(?<=return /)|(?<=when /))(?![/*> ])",
    rb"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/",
)

BRACE_ENDINGS = (b";", b" {}", b",", b"() {}", b" _;", b" = _;", b" : _;", b" finally {}")
"""A `_` stands for a name that is not typed yet."""
NO_PREFIX = re.compile(b"(?!)")
CONTINUATION = rb"[{.?&|+=,>]|:(?!:)|(?:else|catch|finally|where|extends|implements|throws)\b"


@dataclass(frozen=True, kw_only=True)
class RecoveryRules:
    quotes: tuple[Quote, ...] = (SLASHES, STARS, TRIPLE, DOUBLE, SINGLE)
    """Of several that start with one character, the first that opens is taken."""
    endings: tuple[bytes, ...] = BRACE_ENDINGS
    """What may be lacking at the end of a line, the likeliest first."""
    block_ends: tuple[bytes, ...] = ()
    """The words that close a block, where no bracket does."""
    indents_blocks: bool = False
    """Whether the lines that are indented under any line may be statements."""
    continuation: re.Pattern[bytes] = re.compile(CONTINUATION)
    """Starts a line that goes on with the statement above, although it is not indented."""
    prefix: re.Pattern[bytes] = re.compile(rb"(?:@|#!?\[|\[|template\b)(?!.*[;},]$)")
    """Starts a line that belongs to the statement below."""
    dangling: re.Pattern[bytes] | None = None
    """An operator that cannot end a line outside brackets, but which the grammar lets pass."""
    bracketed: Callable[[bytes], bytes] = lambda code: code
    """Writes braces over the words that enclose a block which is not indented."""
    prologue: bytes = b""
    """What has to stand before any code."""

    @cached_property
    def by_mark(self) -> dict[int, list[Quote]]:
        found: dict[int, list[Quote]] = {}
        for quote in self.quotes:
            found.setdefault(quote.opener.removeprefix(b"\\")[0], []).append(quote)
        return found

    @cached_property
    def marks(self) -> re.Pattern[bytes]:
        return re.compile(b"[%b]" % re.escape(bytes(self.by_mark)))
