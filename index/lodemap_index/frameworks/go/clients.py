"""Requests that Go sends by httptest and by net/http's client."""

import re
from collections.abc import Iterable, Iterator

from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request, requests_at
from lodemap_index.wiring.routes import METHODS, content_of
from lodemap_index.wiring.situations import situations

_HTTP = "net/http"
_BY_NAME = {"Get": "GET", "Head": "HEAD", "Post": "POST", "PostForm": "POST"}
_URL_AT = {"NewRequest": 1, "NewRequestWithContext": 2, "Redirect": 2}
_SENDS = re.compile(
    rb"\.(?:NewRequest\w*|Redirect|Post|PostForm|Head)\(|(?i:http|client\w*(?:\(\))?|\bc)\.Get\("
)


class Clients(Framework):
    def requesting(self, code: Code) -> Iterable[str]:
        return code.files("go", *_BY_NAME, *_URL_AT, having=_SENDS)

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        for call in code.terms(path).of_kind("call", *_BY_NAME, *_URL_AT):
            position = _URL_AT.get(call.text, 0)
            if (url := call.argument(position)) is None or not _is_client(code, call):
                continue
            is_given = call.text.startswith("NewRequest")
            method = call.arguments[position - 1] if is_given else _BY_NAME.get(call.text, "GET")
            yield from _for_each_row(code, call, url, method) or requests_at(code, url, method)


def _for_each_row(code: Code, call: Term, url: Term, method: Term | str) -> list[Request]:
    """A test mostly runs over a table of cases."""
    if not call.enclosing("loop"):
        return []
    found = []
    for at in situations(code, Source(call), url):
        verbs = [method] if isinstance(method, str) else at.strings(code, method)
        verb = verbs[0] if len(verbs) == 1 and verbs[0] in METHODS else ""
        if at.place.kind != "call":
            found += [Request(content_of(url), text, verb) for text in at.strings(code, url)]
    return found


def _is_client(code: Code, call: Term) -> bool:
    if code.name_in(call, _HTTP):
        return True
    if call.text not in _BY_NAME or not call.receiver or call.receiver.text == "Header":
        return False
    for source in flow.sources(code, call.receiver) if not code.decls(call) else ():
        named = source.type or source
        # `Client()` is httptest's, of a server that the test has started.
        if named.text in ("Client", "DefaultClient") and (
            code.name_in(named, _HTTP) or code.mentions(named.path, "httptest")
        ):
            return True
    return False


FRAMEWORK = Clients()
