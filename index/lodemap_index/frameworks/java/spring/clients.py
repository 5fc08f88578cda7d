"""Requests: MockMvc, Spring's HTTP clients, REST Assured, declared clients, and redirects."""

import re
from collections.abc import Iterator
from typing import Final

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.java import annotations, sources
from lodemap_index.frameworks.java.spring import mappings, settings
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.requests import Request, requests_at
from lodemap_index.wiring.routes import ANY, METHODS, place_of
from lodemap_index.wiring.strings import HOLE, string
from lodemap_index.wiring.url_patterns import PARAMETER, joined

_VERBS: Final = {method.lower(): method for method in METHODS}
_OF_MOCKS: Final = {**_VERBS, "multipart": "POST", "fileUpload": "POST", "request": ""}
_OF_TEMPLATES: Final = {
    **dict.fromkeys(("getForObject", "getForEntity"), "GET"),
    **dict.fromkeys(("postForObject", "postForEntity", "postForLocation"), "POST"),
    "patchForObject": "PATCH",
    "headForHeaders": "HEAD",
    "optionsForAllow": "OPTIONS",
}
_BUILDERS: Final = (
    *("MockMvcRequestBuilders", "RestDocumentationRequestBuilders", "RequestEntity"),
    *("RestAssured", "RestAssuredMockMvc"),
)
_SENDERS: Final = (
    *("MockMvc", "RequestSpecification", "MockMvcRequestSpecification"),
    *("RestTemplate", "TestRestTemplate", "RestOperations"),
)
_DECLARED: Final = ("FeignClient", *(name for name in mappings.MAPPINGS if "Exchange" in name))
_SIGNS: Final = (
    *_BUILDERS,
    *_SENDERS,
    *_OF_TEMPLATES,
    *_DECLARED,
    *("restassured", "uri", "exchange", "mockMvc", "redirect", "forward"),
)
_MAY_SEND = re.compile(
    rb'(?i)mockmvc|restassured|rest(?:template|operations)|\.uri\s*[({]|"(?:redirect|forward):'
    rb"|For(?:Object|Entity|Location)|@Feign|Exchange\b|RequestEntity|RequestBuilders"
)
_REDIRECT = re.compile("(redirect|forward):")


def requesting(code: Code) -> list[str]:
    return sources.files(code, *_SIGNS, having=_MAY_SEND)


def requests(code: Code, path: str) -> Iterator[Request]:
    """A path is given within the application, so the context path goes before it."""
    base = settings.context_path(code, path)
    for request in (*_sent(code, path), *_redirects(code, path), *_declared(code, path)):
        is_inner = request.url.startswith("/") and not request.url.startswith(("//", f"{base}/"))
        yield request._replace(url=joined(base, request.url)) if is_inner else request


def _sent(code: Code, path: str) -> Iterator[Request]:
    names = *_OF_MOCKS, *_OF_TEMPLATES, "exchange", "execute", "uri"
    for call in code.terms(path).of_kind("call", *names):
        given = [each for each in call.arguments if each.text not in METHODS]
        method = _method(code, call) if given else None
        if method is not None and (url := _url(given[0])):
            # Outside tests, a client is mostly pointed at another service.
            for request in requests_at(code, url, method, is_certain=is_test_file(path)):
                yield request._replace(url=settings.filled(code, path, request.url))


def _method(code: Code, call: Term) -> str | None:
    """None if it is no request."""
    if call.text in _OF_TEMPLATES:
        return None if code.decls(call) else _OF_TEMPLATES[call.text]
    if call.text == "uri":  # As in `client.get().uri(…)`.
        before = call.receiver
        if before is None or before.kind != "call" or before.text not in (*_VERBS, "method"):
            return None
        return _VERBS.get(before.text) or _method_given(before)
    return _method_given(call) or _OF_MOCKS.get(call.text, "") if _is_sender(code, call) else None


def _method_given(call: Term) -> str:
    return next((each.text for each in call.arguments[:2] if each.text in METHODS), "")


def _is_sender(code: Code, call: Term) -> bool:
    receiver = call.receiver
    if receiver is None:
        holder = call.enclosing("class")  # An anonymous map's `put` is its own.
        is_imported = code.mentions(call.path, *_BUILDERS) and not (holder and not holder.text)
        return is_imported and bool(code.name_in(call, annotations.SPRING, "io.restassured"))
    if receiver.text in _BUILDERS or not set(_SENDERS).isdisjoint(
        sources.type_names(code, receiver)
    ):
        return True
    # A chain of REST Assured, up to where it has the response.
    chain: list[str] = []
    while receiver is not None and receiver.kind == "call":
        chain, receiver = [*chain, receiver.text], receiver.receiver
    is_assured = code.mentions(call.path, "restassured") and not {"then", *_VERBS} & set(chain)
    return is_assured and bool({"given", "when", "`when`", "with"} & set(chain))


def _url(given: Term) -> Term | None:
    """Without the `URI` around it. Of a builder, its path."""
    if given.kind == "call" and given.text in ("URI", "create"):
        return given.argument(0)
    if given.kind == "function" or given.text in ("toUri", "toUriString"):
        calls = [each for each in given.walk() if each.kind == "call"]
        paths = [each for each in calls if each.text in ("path", "fromPath", "fromUriString")]
        is_whole = len(paths) == 1 and all(each.text != "pathSegment" for each in calls)
        return paths[0].argument(0) if is_whole else None
    return given


def _redirects(code: Code, path: str) -> Iterator[Request]:
    if is_test_file(path):
        return  # It only expects one.
    for text in code.terms(path).of_kind("text"):
        if kind := _REDIRECT.match(text.text):
            whole = text
            while whole.parent and whole.parent.kind == "join":
                whole = whole.parent
            for request in requests_at(code, whole, "GET" if kind[1] == "redirect" else ""):
                yield request._replace(url=request.url.removeprefix(kind[0]))


def _declared(code: Code, path: str) -> Iterator[Request]:
    """The methods of an interface from which Feign or Spring makes a client."""
    terms = code.terms(path).of_kind("class") if code.mentions(path, *_DECLARED) else []
    for term in terms:
        decl, feign = sources.class_at(code, term), annotations.find(code, term, "FeignClient")
        if decl is None or decl.binding.kind != "interface":
            continue
        written = feign.term.keyword("path") if feign else None
        prefix, outer = string(code, written), annotations.find(code, term, *mappings.MAPPINGS)
        for handler in mappings.handlers(code, decl):
            place = place_of(handler.mapping.term)
            if place.path == path and (feign or "Exchange" in handler.mapping.name):
                for method, pattern in mappings.mapped(code, path, outer, handler.mapping):
                    url = PARAMETER.sub(HOLE, joined(prefix, pattern))
                    yield Request(place, url, method.removeprefix(ANY), is_certain=False)
