"""Tell the files that a project did not write by hand: others' code, and the output of tools."""

import re
from functools import lru_cache

from lodemap_index.files.ignore_rules import SOURCE_ROOT, TOOL_FOLDERS
from lodemap_index.files.patterns import Patterns

MINIFIED_NAME = re.compile(r"[.-]min\.([cm]?js|css)$|\.([cm]?js|css|ts)\.map$")

_WEB = r"\.([cm]?js|css|scss|less|d\.ts)$"
_VENDORED = re.compile(
    rf"""{MINIFIED_NAME.pattern}
    | /(_vendor|vendored|third[_-]?party|3rd[_-]?party|__generated__)/
    | /(dist|(static|assets|public|wwwroot)/(.*/)?vendors?)/.*{_WEB} | /wwwroot/lib/
    | [.-](bundle|chunk)\.([cm]?js|css)$
    | \.(?=[a-f]*\d)[0-9a-f]{{8,32}}\.([cm]?js|css)$
    | \.pb(\.gw)?\.(go|cc|h|swift)$ | _pb2(_grpc)?\.pyi?$ | _pb\.(js|ts|d\.ts|rb)$
    | [._]generated\.\w+$ | \.gen\.(go|ts)$ | \.(g|designer)\.cs$ | /zz_generated[^/]*$
    """,
    re.VERBOSE | re.IGNORECASE,
)
_VENDOR = re.compile(r"/vendor/[^/]+/|^/vendor/(?!.*\.py$)")
"""A shop may have a module of that name. Libraries lie in folders of their own, or at the top."""
_OWN_PARTS = re.compile(r"/(src|apps?|internal|pkg|modules)/(.*/)?vendor/|/vendor/migrations/")

_ATTRIBUTE = re.compile(r"([^\s#]+)\s(?:.*\s)?([-!]?)linguist-(?:generated|vendored)(=false)?")

_HEAD = 4000
_COMMENTS = re.compile(
    rb"""(?:\s+|<\?(?:php|xml[^>]*>)|(?:\#|//|--)[^\n]*|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)
    |\"\"\".*?\"\"\"|["']use\ strict["'];?|@charset[^;]*;)*""",
    re.VERBOSE | re.DOTALL,
)
_MARK = re.compile(
    rb"""(?:^|<!--)[^\w\n`"']*(?:\"\"\")?(?:(?:note|warning)\W+)?
    (?-i:(?![a-z]))  # It starts a sentence.
    (?!.*\b(?:django|init|install)\b)  # A scaffold is there to be edited.
    (?:
      @generated\b | <auto-?generated
    | (?:this\ (?:\w+\ ){0,2}(?:is|was|has\ been)\ (?:an?\ )?|(?:code|file)\ )
      (?:auto(?:matically)?[-\ ]?)?generated\b
    | auto(?:matically)?[-\ ]?generated(?:\ (?:by|from|with|file|code)\b|\ *(?:[^\w\s]|$))
    | generated\ (?:automatically|by)\b
    ) | generated\b.*\bdo\ not\ (?:edit|modify) | \bdo\ not\ (?:edit|modify)\b.*generated\b""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_BANNER = re.compile(rb"/\*!(?:(?!\*/).){0,300}?(?:\sv\d+\.\d|\s\d+\.\d+\.\d)", re.DOTALL)
"""With a release's number, as Doxygen's and Rust's comments start in the same way."""
_DOC_TAG = re.compile(rb"[@\\](?:file|brief)\b")
_SOURCE_MAP = re.compile(rb"(?://|/\*)[#@] sourceMappingURL=\S+(?: ?\*/)?\Z")
_LONG_LINE = 500
_UNINDENTED = re.compile(rb"(?m)^\S.{%d}" % _LONG_LINE)
"""People indent their long lines, such as a test's samples."""


@lru_cache(maxsize=1 << 16)
def is_vendored(path: str) -> bool:
    """Whether the path alone shows a file to be a library's, a bundle or a compiler's output."""
    path = f"/{path}"
    if package := SOURCE_ROOT.search(path):
        path = path[: package.start()] + path[path.rindex("/") :]
    return bool(
        not TOOL_FOLDERS.isdisjoint(path.split("/")[:-1])
        or _VENDORED.search(path)
        or (_VENDOR.search(path) and not _OWN_PARTS.search(path))
    )


def marked_in(attributes: str) -> Patterns:
    """The paths that the text of a `.gitattributes` marks as generated or vendored."""
    marks = (found for line in attributes.splitlines() if (found := _ATTRIBUTE.match(line)))
    return Patterns(tuple(f"!{mark[1]}" if mark[2] or mark[3] else mark[1] for mark in marks))


def looks_generated(data: bytes) -> bool:
    """A mark counts only in the comments that a file starts with, so a generator's does not."""
    head = found[0] if (found := _COMMENTS.match(data, 0, _HEAD)) else b""
    last_line = data[data.rfind(b"\n", 0, len(data.rstrip())) + 1 :].strip()
    return bool(
        _MARK.search(head)
        or (_BANNER.search(head) and not _DOC_TAG.search(head))
        or _SOURCE_MAP.match(last_line)
        or (is_packed(data) and _UNINDENTED.search(data))
    )


def is_packed(text: bytes) -> bool:
    """Whether it is mostly very long lines of code."""
    # Long lines of data, such as an inlined image, have few statements in them.
    packed = b"".join(line for line in text.split(b"\n") if len(line) > _LONG_LINE)
    statements = sum(packed.count(mark) for mark in (b";", b"(", b"{"))
    return len(packed) > max(2000, 0.7 * len(text)) and statements > len(packed) / 100
