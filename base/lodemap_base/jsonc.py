"""Read JSON that may have comments and trailing commas, as editors and TypeScript do."""

import json
import re
from typing import Any

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


DECODER = json.JSONDecoder(parse_constant=_no_constant)


def parse(text: str) -> Any:
    """Raises ValueError. A text with no value is an empty object, as editors take it."""
    plain = strict(text)
    return DECODER.decode(plain) if plain.strip() else {}


def comments(text: str) -> list[str]:
    return [comment for comment in _COMMENT.findall(text) if comment]


def strict(text: str) -> str:
    """Strict JSON with the same offsets."""
    return _blanked(_LAST_COMMA, without_comments(text))


def without_comments(text: str) -> str:
    return _blanked(_COMMENT, text)


def _blanked(noise: re.Pattern[str], text: str) -> str:
    return noise.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)
