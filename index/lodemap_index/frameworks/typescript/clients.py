"""Requests that scripts send: `fetch`, HTTP libraries, generated clients, tests and JSX's links.

A call is *traced* if it is a library's, or reaches one through wrappers of ours; its base and
method are then known. Any other is judged by its looks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.typescript.http_libraries import (
    CLIENT,
    SENDING,
    VERBS,
    base_of,
    is_like_a_url,
    sending_of,
)
from lodemap_index.frameworks.typescript.packages import LANGUAGE
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request, requests_at
from lodemap_index.wiring.routes import Place, content_of, route_table
from lodemap_index.wiring.strings import HOLE, Strings, string

_LINKS = ("href", "action", "formAction")
_GENERATED = "localVarPath"
"""Where openapi-generator puts an operation's path."""
_WORDS = (*SENDING, *_LINKS, _GENERATED, "url", "method", "create")
_SENDS = re.compile(
    rb"(?i)\b(\$?fetch|ofetch|use\w*fetch|useSWR\w*|axios|ky|got|ajax|WebSocket|EventSource|sendBeacon"
    rb"|XMLHttpRequest|localVarPath|supertest)\b"
    rb"""|\b(%b)\b\s*+(<[^()]{0,300}>)?\(\s*+[^()]{0,200}?(/|url|path|endpoint)"""
    rb"""|(client|api|http|request|agent|instance|service)\w{0,40}(\(\w*\))?[\s.]*+(%b)?[(<]"""
    rb"""|\burl\s*:|\b(href|action|formAction)=[{"']"""
    % ((b"|".join(re.escape(name.encode()) for name in SENDING),) * 2)
)
_NO_REQUEST = ("handler", "responses", "schema", "component")


class Clients(Framework):
    def requesting(self, code: Code) -> Iterable[str]:
        return _requesting(code)

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        yield from _traced(code, path)
        terms = code.terms(path)
        places = [place for place in _spelling(_traced(code, path)) if place.path == path]
        known = {place.start for place in places}
        sent = [
            c for c in terms.of_kind("call", *VERBS) if c.parts[1:] and c.parts[1].at not in known
        ]
        guessed = [each for call in sent for each in _by_looks(code, call)]
        guessed += [each for found in terms.of_kind("map") for each in _described(code, found)]
        places += _traced_to(code).get(path, ()) if guessed else ()
        yield from (e for e in guessed if not any(p.start <= e.place.start < p.end for p in places))
        for assignment in terms.of_kind("assignment") if code.mentions(path, _GENERATED) else ():
            yield from _generated(code, assignment)


@remembered
def _requesting(code: Code) -> list[str]:
    return code.files(LANGUAGE, *_WORDS, having=_SENDS)


@remembered
def _traced(code: Code, path: str) -> list[Request]:
    found: list[Request] = []
    for call in code.terms(path).of_kind("call"):
        if not call.keywords:
            found += [e for each in sending_of(code, call) for e in requests_at(code, *each)]
        elif link := _link(code, call):
            texts = Strings(code, to_callers=False).of(Source(link[0]))
            found += [Request(content_of(link[0]), text, link[1]) for text in texts]
    return found


@remembered
def _traced_to(code: Code) -> dict[str, list[Place]]:
    """In each file, the places that reach a library through a wrapper."""
    found = defaultdict(list)
    for path in code.each([path for path in _requesting(code) if not is_test_file(path)]):
        for place in _spelling(_traced(code, path)):
            found[place.path].append(place)
    return found


def _spelling(requests: list[Request]) -> list[Place]:
    return [request.place for request in requests if request.url.strip(f"{HOLE}/")]


def _link(code: Code, element: Term) -> tuple[Term, str] | None:
    """A JSX element's URL and method. An `action` that is no string is a function."""
    if url := element.keyword("href"):
        return url, "GET"
    if (url := element.keyword("action", "formAction")) and url.kind in ("text", "join"):
        is_plain = element.text == "form" and not element.of_kind("spread")
        method = string(code, element.keyword("method"), "GET" if is_plain else "")
        return url, VERBS.get(method, "")
    return None


def _by_looks(code: Code, call: Term) -> Iterator[Request]:
    """`api.get("/books")`, where it is not known what `api` is."""
    receiver, url = call.receiver, call.argument(0)
    if call.text not in VERBS or not (receiver and CLIENT.search(receiver.text)):
        return
    if url is None or url.kind == "map" or not is_like_a_url(url):
        return
    table = route_table(code)
    declaring = [table.routes[n].place.start for n in table.in_file.get(call.path, ())]
    is_served = receiver.text == "app" and call.arguments[1:]
    if call.at not in declaring and call.parts[-1].kind != "function" and not is_served:
        # A test's client is mostly handed to it, untyped.
        base = base_of(code, receiver) or ("" if is_test_file(call.path) else HOLE)
        yield from requests_at(code, url, VERBS[call.text], base, base != HOLE)


def _described(code: Code, options: Term) -> Iterator[Request]:
    """`{url, method}` and `client.post({url})`, as generated clients and RTK Query have them."""
    above = options.parent
    call = above if above and above.kind == "call" else None
    is_sent = call is not None and call.text in SENDING
    url = options.keyword("url") or (options.keyword("path", "endpoint") if is_sent else None)
    if url is None or options.keyword(*_NO_REQUEST):
        return
    method = options.keyword("method") or (call and VERBS.get(call.text))
    if method or is_sent:
        base = base_of(code, call.receiver or call.callee) if call else ""
        yield from requests_at(code, url, method or "", base or HOLE)


def _generated(code: Code, assignment: Term) -> Iterator[Request]:
    function = assignment.enclosing("function")
    if assignment.parts[0].text == _GENERATED and assignment.value and function:
        pairs = (term for term in function.walk() if term.kind == "pair" and term.text == "method")
        if method := next((pair.value for pair in pairs), None):
            yield from requests_at(code, assignment.value, method, HOLE)


FRAMEWORK = Clients()
