"""Read the regex of a `re_path` as paths. It is never compiled or run."""

import re
from itertools import islice, product
from typing import Final

from lodemap_index.wiring.url_patterns import parameter

_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\[])*\]|\(\?P<\w+>|\(\?<?[:=!]|\(\?[a-z]|\{[\d,]+\}|.", re.S)
_ANCHORS: Final = ("^", "$", r"\A", r"\Z", r"\z", r"\b")
_SLASH = re.compile(r"\[\^(?:\\.|[^\]\[])*\]|(/|(?<![\\\w])\.[*+]|\\S)")
_OPTIONAL_SLASH: Final = "\1"
_SLASHES = re.compile(f"/?{_OPTIONAL_SLASH}+/?")
_MOST: Final = 8
_LONGEST: Final = 500


def from_regex(regex: str) -> list[str]:
    """One for each choice that it leaves, but that an optional slash is always written."""
    tokens = _TOKEN.findall(regex[:_LONGEST].replace("\\\\", "\\"))
    found = (_SLASHES.sub("/", each) for each in _alternatives(tokens[::-1]))
    return list(dict.fromkeys(found))


def _alternatives(tokens: list[str]) -> list[str]:
    """Takes tokens from the end, up to the bracket that closes the present group."""
    found: list[str] = []
    parts: list[list[str]] = []
    while tokens and (token := tokens.pop()) != ")":
        if token.startswith("("):
            parts.append(_group(token, tokens))
        elif token == "|":
            found, parts = found + _joined(parts), []
        elif token == "?" and parts:
            parts[-1] = [_OPTIONAL_SLASH] if parts[-1] == ["/"] else [*parts[-1], ""]
        elif token[0] in "*+{" and parts:
            is_wide = any(each == "." or "/" in each for each in parts[-1])
            parts[-1] = [parameter("", spans_slashes=is_wide)]
            if tokens[-1:] == ["?"]:
                tokens.pop()
        elif token[0] == "[" or token in (r"\d", r"\w", r"\S"):
            parts.append([parameter("")])
        elif token not in _ANCHORS:
            parts.append([token[-1]])
    return list(dict.fromkeys(found + _joined(parts)))[:_MOST]


def _group(opening: str, tokens: list[str]) -> list[str]:
    before = list(tokens)
    inner = _alternatives(tokens)
    if opening == "(?:":
        return inner
    if opening != "(" and not opening.startswith("(?P"):  # A lookaround or a flag.
        return [""]
    content = "".join(reversed(before[len(tokens) + 1 :]))
    return [parameter(opening[4:-1], content, any(_SLASH.findall(content)))]


def _joined(parts: list[list[str]]) -> list[str]:
    return list(map("".join, islice(product(*parts), _MOST)))
