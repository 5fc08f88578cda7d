"""Read each framework's way of writing a path, and blank its parameters as `{}`."""

from __future__ import annotations

import re
from itertools import product

BLANK = "{}"
# A pattern in braces may hold one level of braces itself, as in `{year:\d{4}}`.
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_PARAMETERS = {
    "fastapi": _BRACED,
    "flask": r"<[^>]*>",
    "spring": rf"{_BRACED}|\*+",
    "chi": rf"{_BRACED}|\*",
    "gin": r"[:*]\w+",
}
_EXPRESS_PARAMETER = r":\w+(?:\([^)]*\))?\*?|\*\w*"
_REGEX_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|\(\?P<\w+>|\(\?:|\{[\d,]+\}|.")


def blanked(path: str) -> str:
    """A path as lodemap writes it."""
    return re.sub(_BRACED, BLANK, path)


def spellings(framework: str, path: str) -> frozenset[str]:
    """The paths that one entry of a table stands for: several, if a part is optional."""
    if framework == "django":
        found = _of_regex(_REGEX_TOKEN.findall(path))
    elif framework in ("express", "nestjs"):
        found = _of_express(path)
    else:
        found = {re.sub(_PARAMETERS[framework], BLANK, path)}
    if framework in ("express", "nestjs", "chi"):  # A mounted "/" answers with and without it.
        found = {each.rstrip("/") + end for each in found for end in ("", "/")}
    return frozenset(each or "/" for each in found)


def _of_express(path: str) -> set[str]:
    """An optional part is `/:name?` in Express 4, and `{/:name}` in Express 5."""
    path = path.replace("/.*/", "/*")  # The regular expression that fits any path.
    marked = re.sub(_EXPRESS_PARAMETER, "\0", "/*" if path == "*" else path)
    parts = re.split(r"\{(.*?)\}", re.sub(r"([/.]?\0)\?", r"{\1}", marked))
    choices = [{part, ""} if index % 2 else {part} for index, part in enumerate(parts)]
    return {each.replace("\0", BLANK) for each in _joined(choices)}


def _of_regex(tokens: list[str]) -> set[str]:
    """Consume the tokens up to the bracket that closes the present group."""
    found: set[str] = set()
    choices: list[set[str]] = []
    while tokens and (token := tokens.pop(0)) != ")":
        if token.startswith("("):
            inner = _of_regex(tokens)
            choices.append(inner if token == "(?:" else {BLANK})
        elif token == "|":
            found |= _joined(choices)
            choices = []
        elif token == "?":
            choices[-1].add("")
        elif token[0] in "*+{":
            choices[-1] = {BLANK}
        elif re.fullmatch(r"\[.+\]|\\[dws]", token):
            choices.append({BLANK})
        elif token not in ("^", "$", r"\Z", r"\z"):
            choices.append({token[-1]})
    return found | _joined(choices)


def _joined(choices: list[set[str]]) -> set[str]:
    return {"".join(parts) for parts in product(*choices)}
