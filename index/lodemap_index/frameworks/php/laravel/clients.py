"""Requests in PHP and in Blade: `route('books.show')`, `url('/books')`, and the tests' client."""

import re
from collections.abc import Iterable, Iterator

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.php.laravel.names import chain_of, is_static
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.embedded import spelled
from lodemap_index.wiring.requests import Request, requests_at
from lodemap_index.wiring.routes import METHODS, content_of
from lodemap_index.wiring.strings import HOLE

_SENDING = {
    **{method.lower() + ending: method for method in METHODS for ending in ("", "Json")},
    "visit": "GET",
    "json": "",
    "call": "",
}
_ON_ANYTHING = (
    "to_route",
    "redirectToRoute",
    "redirectRoute",
    "assertRedirectToRoute",
    "visitRoute",
)
_ON_GENERATORS = ("route", "signedRoute", "temporarySignedRoute")
_GENERATORS = ("URL", "Redirect", "redirect", "url", "redirectTo")
_LEADING = ("url", "redirect", "assertRedirect")
WORDS = (*_ON_ANYTHING, *_ON_GENERATORS, *_LEADING, *_SENDING)
_REQUESTS = re.compile(rb"[rR]oute\(|\b(?:url|redirect)\(\s*['\"]")
_FORM_METHOD = re.compile(
    rb"""(?i)(?:@method|method_field)\(\s*['"](\w+)|name="_method" value="(\w+)"""
)
_LONGEST_FORM = 4000


def may_request(code: Code, path: str) -> bool:
    if is_test_file(path) and code.mentions(path, *_SENDING):
        return True
    return code.mentions(path, *WORDS) and bool(_REQUESTS.search(code.text(path)))


def requests(code: Code, path: str, terms: Iterable[Term]) -> Iterator[Request]:
    is_test = is_test_file(path) and not path.endswith(".blade.php")
    for call in terms:
        if (
            call.kind != "call"
            or call.text not in WORDS
            or not (given := call.argument(0, "name", "route"))
        ):
            continue
        if _names_route(call):
            if HOLE not in (name := spelled(given)):
                yield Request(content_of(given), name=name)
        elif call.text in _LEADING and (call.receiver is None or call.text == "assertRedirect"):
            if (url := spelled(given)).strip(HOLE):
                method = _method(code, call) if call.text == "url" else "GET"
                yield Request(content_of(given), url, method, is_certain=bool(method))
        elif call.text in _SENDING and is_test:
            yield from _sent(code, call)


def _names_route(call: Term) -> bool:
    """`$request->route('id')` gives a parameter."""
    if call.text in _ON_GENERATORS:
        return call.receiver is None or call.receiver.text in _GENERATORS
    return call.text in _ON_ANYTHING


def _method(code: Code, url: Term) -> str:
    """By the client that is given it, or the attribute that it fills."""
    if not url.path.endswith(".blade.php"):
        return _SENDING.get(url.parent.text, "GET") if url.parent else "GET"
    text = code.text(url.path)
    before = text[max(0, url.start - 40) : url.start].rstrip(b"{! \"'")
    if before.endswith((b"href=", b"src=")):
        return "GET"
    start = text.rfind(b"<form", max(0, url.start - _LONGEST_FORM), url.start)
    if start < 0 or not before.endswith(b"action="):
        return ""
    form = text[start : start + _LONGEST_FORM].partition(b"</form")[0]
    found = _FORM_METHOD.search(form) or re.search(rb"""(?i)\smethod=["']([^"']*)""", form)
    method = (
        b"".join(filter(None, found.groups())).decode(errors="replace").upper() if found else "GET"
    )
    return method if method in METHODS else ""


def _sent(code: Code, call: Term) -> Iterator[Request]:
    """The client is the test itself, a browser, or one of Pest's functions."""
    first, method = chain_of(call)[0], _SENDING[call.text]
    start = first.receiver.text if first.receiver else ""
    url = call.argument(0 if method else 1, "uri")
    if url is None or is_static(first) or start not in ("", "$this", "$browser", "$test"):
        return
    if (
        not start
        and first is not call
        and not first.text.startswith(("act", "with", "test", "as", "login"))
    ):
        return
    found = requests_at(code, url, method or call.arguments[0])
    yield from (each for each in found if "/" in each.url or first is call)
