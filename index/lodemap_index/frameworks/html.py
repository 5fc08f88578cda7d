"""Links, forms and scripts' requests in any page or template, where the URL is written out."""

import re
from collections.abc import Iterable, Iterator

from lodemap_index.navigation.mentions.file_kinds import kind_of
from lodemap_index.navigation.mentions.markup import markup_of
from lodemap_index.navigation.mentions.reasons import TEMPLATE
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request
from lodemap_index.wiring.routes import Place
from lodemap_index.wiring.strings import HOLE

_EXPRESSION = rb"\{\{[^{}]{0,300}\}\}|\{%[^{}]{0,300}%\}|<[%?][^<>]{0,300}>|\$\{[^{}]{0,300}\}"
_URL = rb"""(?P<quote>["'`])(?P<url>/(?:%b|[^"'`<>\s]){0,500}+)(?P=quote)""" % _EXPRESSION
_KEY = rb"\s(?P<key>href|(?:form)?action|(?:data-)?hx-(?P<verb>get|post|put|patch|delete))="
_REQUEST = re.compile(rb"(?i)(?:%b|\b(?P<call>fetch|(?:\$|axios)\.(?:get|post))\()" % _KEY + _URL)
_BEFORE_URL = re.compile(rb"""(?i)%b["']?\Z""" % _KEY)
_HOLES = re.compile(_EXPRESSION + rb"|@[\w.()]+")
_METHOD = re.compile(rb"""(?i)\bmethod\s*[=:]\s*["']?(\w*)""")
_OPTIONS = re.compile(rb"\s*,[^;()]{0,400}")


class Html(Framework):
    def requesting(self, code: Code) -> Iterable[str]:
        return [path for path in code.snapshot.ordered if kind_of(path) == TEMPLATE]

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        text = code.text(path)
        for found in _REQUEST.finditer(text):
            part, start, end = markup_of(code.snapshot, path).part_at(found.start("url"))
            if found["key"] and part == "tag":
                method = _of_attribute(found, text[start:end])
            elif found["call"] and part in ("script", "tag") and not code.language_of(path):
                method = _of_call(found, text)
            else:
                continue
            url = _HOLES.sub(HOLE.encode(), found["url"]).decode(errors="replace")
            yield Request(Place(path, *found.span("url")), url, method.decode().upper())


def method_of_url(code: Code, path: str, start: int) -> str:
    """Of one that an engine's own tag writes at an offset; empty if its attribute does not tell."""
    text = code.text(path)
    if (found := _BEFORE_URL.search(text, max(0, start - 20), start)) is None:
        return ""
    part, first, last = markup_of(code.snapshot, path).part_at(found.start("key"))
    return _of_attribute(found, text[first:last]).decode().upper() if part == "tag" else ""


def _of_attribute(found: re.Match[bytes], tag: bytes) -> bytes:
    if found["key"].lower() == b"action":
        return given[1] if (given := _METHOD.search(tag)) else b"GET"
    return found["verb"] or (b"GET" if found["key"].lower() == b"href" else b"")


def _of_call(found: re.Match[bytes], text: bytes) -> bytes:
    if b"." in found["call"]:
        return found["call"].rpartition(b".")[2]
    if (options := _OPTIONS.match(text, found.end())) is None:
        return b"GET"
    return given[1] if (given := _METHOD.search(options[0])) else b""


FRAMEWORK = Html()
