"""As much of the shell's syntax as the scripts of a package.json commonly use.

Words keep their quotes until they are expanded, since quotes decide whether `*` and `$` are
special. `shlex` drops them.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

# In cmd.exe, which npm uses on Windows, a backslash only separates folders.
_ESCAPED = r"(?!)" if sys.platform == "win32" else r"\\."
_COMPUTED = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`"
_PIECE = re.compile(
    rf"""'[^']*'|"(?:{_COMPUTED}|\\"|{_ESCAPED}|[^"])*+"|{_COMPUTED}|\$\{{[^}}]*\}}|\$\w+"""
    rf"""|{_ESCAPED}|[^\s'"`;&|<>()]""",
    re.DOTALL,
)
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*)|(?P<redirection>(?:\d|&)?(?:>>?|<)&?)|(?P<end>&&|[;&\n])"
    rf"|(?P<branch>\|\|?)|(?P<word>(?:{_PIECE.pattern})++)|(?P<other>\S)",
    re.DOTALL,
)
_VARIABLE = re.compile(r'\\(["$`\\])|\$(\w+)|\$\{(\w+)(?::?[-=]([^}]*))?\}')
_COMPOUND = {"if", "for", "while", "until", "case", "{"}


@dataclass(frozen=True)
class Command:
    text: str
    words: list[str]
    """Up to the first `|` or `||`, and without redirections."""
    end: str = ""
    """The `&&`, `;` or `&` that follows."""


def commands(script: str) -> list[Command]:
    """A script with groups, conditions or loops is one command with no words."""
    found, words, start = [], list[str](), 0
    is_target = has_branched = False
    for token in _TOKEN.finditer(script):
        kind = token.lastgroup
        if kind == "other" or (not words and token[0] in _COMPOUND):
            return [Command(script, [])]
        if kind == "end":
            found.append(Command(script[start : token.start()].strip(), words, token[0]))
            words, start, has_branched = [], token.end(), False
        elif kind == "word" and not is_target and not has_branched:
            words.append(token[0])
        has_branched |= kind == "branch"
        is_target = kind == "redirection"
    found.append(Command(script[start:].strip(), words))
    return [command for command in found if command.words]


def unquoted(word: str) -> str:
    """With variables as they are written."""
    return "".join(map(_bare, _PIECE.findall(word)))


def _bare(piece: str) -> str:
    if piece[0] in "'\"":
        return piece[1:-1]
    return piece[-1] if piece[0] == "\\" else piece


def is_computed(word: str) -> bool:
    """Whether only a shell can tell its value, as of `$(find test)` or `${NAME%.js}`."""
    pieces = [piece for piece in _PIECE.findall(word) if piece[0] not in "'\\"]
    return any(re.search(r"\$[({]|`", _VARIABLE.sub("", piece)) for piece in pieces)


def is_glob(word: str) -> bool:
    return any(piece in ("*", "?", "[") for piece in _PIECE.findall(word))


def expanded(word: str, variables: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        return found[1] or variables.get(found[2] or found[3]) or unquoted(found[4] or "")

    return "".join(
        _VARIABLE.sub(value, _bare(piece)) if piece[0] in '"$' else _bare(piece)
        for piece in _PIECE.findall(word)
    )


def options(
    words: Sequence[str], switches: str, lists: str = ""
) -> Iterator[tuple[str, list[str]]]:
    """Each option's key with its words; a word that belongs to none has an empty key.

    The key of `--run-in-band` is `runinband`. `switches` matches the keys that take no value, and
    `lists` those that take several.
    """
    rest = [word for word in words if word != "--"]
    while rest:
        group = [rest.pop(0)]
        name, has_value, _ = unquoted(group[0]).partition("=")
        key = name.replace("-", "") if name.startswith("-") else ""
        key = key.lower() if key[1:] else key
        is_switch = name.startswith("--no-") or re.fullmatch(switches, key)
        while key and rest and not unquoted(rest[0]).startswith("-"):
            wants_one = not has_value and not group[1:]
            is_value = wants_one and (not is_switch or rest[0] in ("true", "false"))
            if not is_value and not re.fullmatch(lists, key):
                break
            group.append(rest.pop(0))
        yield (key.removeprefix("no") if name.startswith("--no-") else key), group
