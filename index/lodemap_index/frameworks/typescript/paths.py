"""Read the paths of Express, Hono and NestJS."""

import re
from itertools import islice, product

from lodemap_index.wiring import flow, url_patterns
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.strings import HOLE, Strings

_OPTIONAL = re.compile(r"(?<!\w)\{([^{}]*)\}|\{([/.][^{}]*)\}|([/.]:\w+(?:\(.*?\)|\{[^/]*\})?)\?")
_ANY_PATH = re.compile(r"/\^?\(?\.\*\)?\$?/")
_MOST_SPELLINGS = 8


def texts_of(code: Code, given: Source) -> list[str]:
    """Of a string or a list. In `process.env.PREFIX || "/api"`, the variable is taken as unset."""
    found = []
    for item in _items(code, given):
        is_regex = item.term.kind == "constant" and item.term.text.startswith("/")
        texts = [item.term.text] if is_regex else Strings(code, to_callers=True).of(item)
        fewest = min(text.count(HOLE) for text in texts)
        found += [text for text in texts if text.count(HOLE) == fewest]
    return found


def _items(code: Code, given: Source) -> list[Source]:
    lists = [each for each in flow.follow(code, given) if each.term.kind == "list"]
    return [Source(e, each.given) for each in lists for e in flow.elements(code, each.term)] or [
        given
    ]


def patterns_of(code: Code, given: Source) -> list[str]:
    """A regular expression, but for one that fits all, stays as it is, so no request fits it."""
    texts = texts_of(code, given)
    if given.term.kind == "constant":
        return ["/{...}" if _ANY_PATH.fullmatch(text) else text for text in texts]
    return [pattern for text in texts for pattern in spellings(text)]


def spellings(path: str) -> list[str]:
    """A path with a part that may be left out, as `/:id?` or `{/:id}`, has one with and without."""
    choices, start = list[list[str]](), 0
    for found in _OPTIONAL.finditer(path):
        choices += [path[start : found.start()]], [found[found.lastindex or 0], ""]
        start = found.end()
    wholes = map("".join, islice(product(*choices, [path[start:]]), _MOST_SPELLINGS))
    return [url_patterns.from_colons(whole.replace("(.*)", "*")) for whole in wholes]


def joined(prefix: str, path: str) -> str:
    """A router's `/` is the path that it is mounted at."""
    if path == "/" and prefix:
        return prefix.rstrip("/") or "/"
    return url_patterns.joined(prefix, path)


def covers(prefix: str, pattern: str) -> bool:
    """Whether middleware at one path may run for a route at another."""
    pairs = zip(prefix.strip("/").split("/"), f"{pattern.strip('/')}/".split("/"), strict=False)
    return all(not one or one == other or "{" in one or HOLE in one for one, other in pairs)
