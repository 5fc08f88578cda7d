"""Find identifiers without a parser, so that gold sets owe nothing to tree-sitter."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bench.common.lsp_client import Site

_SLASHES = r"//[^\n]*|/\*.*?\*/"
_DOUBLE = r'"(?:\\.|[^"\\\n])*"'
_SINGLE = r"'(?:\\.|[^'\\\n])*'"
_TRIPLE = r'"""(?:\\.|[^\\])*?"""'


@dataclass(frozen=True)
class Language:
    """What the lexer must know of a language."""

    suffixes: tuple[str, ...]
    comment: str
    string: str
    skipped: str  # Words that are never sampled, though some oracles resolve them.


LANGUAGES = {
    "python": Language(
        (".py",),
        r"#[^\n]*",
        rf"(?:\b[bfruBFRU]{{1,2}})?(?:{_TRIPLE}|'''(?:\\.|[^\\])*?'''|{_DOUBLE}|{_SINGLE})",
        " ".join([*keyword.kwlist, "self", "cls", "super"]),
    ),
    "typescript": Language(
        (".ts", ".tsx"),
        _SLASHES,
        rf"{_DOUBLE}|{_SINGLE}|`(?:\\.|[^`\\])*`",
        "abstract as async await break case class const constructor continue declare default"
        " enum export extends from function implements import interface let new override"
        " private protected public readonly return static super switch this type var yield",
    ),
    "go": Language(
        (".go",),
        _SLASHES,
        rf"{_DOUBLE}|{_SINGLE}|`[^`]*`",
        "break case continue default for func goto package range return select switch",
    ),
    "c": Language(
        (".c", ".h"),
        _SLASHES,
        rf"#\s*include[^\n]*|{_DOUBLE}|{_SINGLE}",
        "break case const continue default enum static struct typedef union",
    ),
    "cpp": Language(
        (".cc", ".cpp", ".h", ".hpp"),
        _SLASHES,
        rf"#\s*include[^\n]*|{_DOUBLE}|{_SINGLE}",
        "auto break case class const continue default delete enum explicit extern final friend goto"
        " inline mutable namespace new operator override private protected public return sizeof"
        " static struct template this typedef typename union using virtual void",
    ),
    "rust": Language(
        (".rs",),
        _SLASHES,
        r"""\bb?r(?P<hashes>#*)".*?"(?P=hashes)|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|'\w+""",
        "Self async await break const continue crate else enum fn for if impl in let loop match"
        " mod pub return self struct super trait type use while",
    ),
    "java": Language((".java",), _SLASHES, rf"{_TRIPLE}|{_DOUBLE}|{_SINGLE}", "class super this"),
    "csharp": Language(
        (".cs",),
        _SLASHES,
        rf'""".*?"""|@\$?"(?:""|[^"])*"|{_DOUBLE}|{_SINGLE}',
        "base new this var",
    ),
}


@dataclass(frozen=True)
class Word:
    """An identifier-shaped word and its surroundings."""

    site: Site
    text: str
    within: Literal["code", "comment", "string"]
    after_dot: bool
    before_value: bool  # As in `f(word=1)` or `{word: 1}`.


def words(path: str, source: str, language: Language) -> Iterator[Word]:
    """Yield every word of a file, including those in comments and strings."""
    source = re.sub(r"\r\n?", "\n", source)
    prose = re.compile(rf"(?s)(?P<comment>{language.comment})|(?P<string>{language.string})")
    mask = prose.sub(lambda m: ("\0" if m["comment"] else "\1") * len(m[0]), source)
    offset = 0
    for number, line in enumerate(source.split("\n")):
        for match in re.finditer(r"(?<![\w$])(?:[^\W\d]|\$)[\w$]*", line):
            start, end = offset + match.start(), offset + match.end()
            before = mask[max(0, start - 80) : start].rstrip()
            arrow = before.endswith("->") and ".h" in language.suffixes
            yield Word(
                Site(path, number, len(line[: match.start()].encode("utf-16-le")) // 2),
                match[0],
                "comment" if mask[start] == "\0" else "string" if mask[start] == "\1" else "code",
                arrow or (before.endswith(".") and not before.endswith("..")),
                before.endswith(("(", "{", ","))
                and bool(re.match(r" ?[=:](?![=:>])", mask[end : end + 3])),
            )
        offset += len(line) + 1
