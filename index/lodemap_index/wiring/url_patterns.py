"""The paths of routes, in one notation, and the URLs that fit them.

A parameter is `{name}`, `{name:int}` if it takes only digits, or `{name...}` if it spans slashes.
Other constraints are dropped: a stranger's regex is never run.
"""

import re
from functools import lru_cache
from typing import Final

from lodemap_index.wiring.strings import HOLE

PARAMETER: Final = re.compile(r"\{(\w*)(:int|\.\.\.)?\}")
_BRACED = re.compile(r"\{(\*{0,2})(\w+)(\.\.\.)?\??(?:[:=]((?:[^{}]|\{[^{}]*\})*))?\}")
_COLONED = re.compile(r":(\w+)(?:\((.*?)\)|\{([^/]*)\})?([*+])?\??|\*(\w*)")
_ANGLED = re.compile(r"<(?:(\w+)(?:\([^<>]*\))?:)?(\w+)>")
_NUMBER = re.compile(r"(int|long|(\\+d|\[0-9\])[+*])")
_REST = re.compile(r"path|\.[*+]")


def parameter(name: str, constraint: str = "", spans_slashes: bool = False) -> str:
    if spans_slashes or _REST.fullmatch(constraint):
        return f"{{{name}...}}"
    return f"{{{name}:int}}" if _NUMBER.fullmatch(constraint) else f"{{{name}}}"


def from_braces(path: str) -> str:
    r"""From `{id}`, `{id:\d+}`, `{rest:path}`, `{*rest}` and the like."""
    return _BRACED.sub(lambda m: parameter(m[2], m[4] or "", bool(m[1] or m[3])), path)


def from_colons(path: str) -> str:
    r"""From `:id`, `:id(\d+)`, `*rest` and the like."""

    def converted(m: re.Match[str]) -> str:
        return parameter(m[1] or m[5] or "", m[2] or m[3] or "", bool(m[4] or not m[1]))

    return _COLONED.sub(converted, path)


def from_angles(path: str) -> str:
    """From `<id>`, `<int:id>`, `<path:rest>` and the like."""
    return _ANGLED.sub(lambda m: parameter(m[2], m[1] or ""), path)


def joined(prefix: str, path: str) -> str:
    """With one slash between them."""
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if prefix and path else prefix or path


def shown(pattern: str) -> str:
    return pattern.replace(":int}", "}").replace(HOLE, "…")


def literal_size(pattern: str) -> int:
    """Of two patterns that fit a URL, the one that spells more of it is meant."""
    return len(PARAMETER.sub("", pattern).replace(HOLE, "")) - pattern.count("...}")


def last_word(pattern: str) -> str:
    """The last segment that every URL which fits has to spell; empty if there is none."""
    return next((s for s in reversed(_segments(pattern)) if s and isinstance(s, str)), "")


def fits(pattern: str, url: str) -> bool:
    """A hole in the URL fits a parameter, and no text that the pattern spells."""
    wanted, given = _segments(pattern), url.split("/")
    wide = next((n for n, each in enumerate(wanted) if each is None), None)
    if wide is None:
        return len(wanted) == len(given) and _all_fit(wanted, given)
    tail = wanted[len(wanted) - wanted[::-1].index(None) :]
    return (
        len(given) > wide + len(tail) - (pattern.startswith(HOLE) and bool(tail))
        and _all_fit(wanted[:wide], given)
        and _all_fit(tail, given[len(given) - len(tail) :])
    )


def _all_fit(wanted: "tuple[re.Pattern[str] | str | None, ...]", given: list[str]) -> bool:
    return all(
        each.fullmatch(text[:200]) if isinstance(each, re.Pattern) else each == text
        for each, text in zip(wanted, given, strict=False)
    )


@lru_cache(maxsize=1 << 14)
def _segments(pattern: str) -> "tuple[re.Pattern[str] | str | None, ...]":
    """None stands for any number of them."""
    return tuple(map(_segment, pattern.split("/")))


def _segment(text: str) -> "re.Pattern[str] | str | None":
    if HOLE in text or "...}" in text:
        return None
    found = list(PARAMETER.finditer(text))
    if not found:
        return text
    middle = rf"-?\d+|.*{HOLE}.*" if len(found) == 1 and found[0][2] else ".+"
    before, after = re.escape(text[: found[0].start()]), re.escape(text[found[-1].end() :])
    return re.compile(f"{before}(?:{middle}){after}")
