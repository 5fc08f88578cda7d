"""Requests that Python sends: test clients, `requests`, `httpx` and browsers."""

import re
from collections.abc import Iterable, Iterator

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.python.names import texts_in
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request, requests_at
from lodemap_index.wiring.routes import METHODS, SOCKET, Place, content_of
from lodemap_index.wiring.strings import HOLE, string

_BY_NAME = {
    **{method.lower(): method for method in METHODS},
    **dict.fromkeys(("goto", "visit", "urlopen"), "GET"),
    **dict.fromkeys(("websocket_connect", "ws_connect"), SOCKET),
    "open": "",
}
_METHOD_FIRST = ("request", "stream", "generic")
_NAMING = ("reverse", "reverse_lazy", "url_for", "url_path_for", "resolve_url", "redirect")
_SENDING = (*_BY_NAME, *_METHOD_FIRST)
_PACKAGES = [
    "requests",
    "httpx",
    "aiohttp",
    "urllib",
    "starlette",
    "fastapi",
    "django",
    "rest_framework",
]
_CLIENT = re.compile(r"(?i)client|session|^(page|browser|driver|selenium|api|app|http|c|ac)$")
_SENDS = re.compile(
    rb"(?i)(client|session|requests|httpx|page|browser|driver|selenium|api|app|http|\ba?c|\))\w*"
    rb"\s*\.(%(sending)b)\(|\.(%(sending)b)\(\s*f?.[/{]|urlopen\(|\b(%(naming)b)\("
    % {b"sending": "|".join(_SENDING).encode(), b"naming": "|".join(_NAMING).encode()}
)


class Clients(Framework):
    def requesting(self, code: Code) -> Iterable[str]:
        return code.files("python", *_SENDING, *_NAMING, having=_SENDS)

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        for call in code.terms(path).of_kind("call", *_SENDING, *_NAMING):
            if call.text in _NAMING:
                yield from _by_name(code, call, "")
            elif call.parent and call.parent.kind != "annotation":
                yield from _sent(code, call)


def _sent(code: Code, call: Term) -> Iterator[Request]:
    method: str | Term | None = call.keyword("method") or _BY_NAME.get(call.text)
    if call.text in _METHOD_FIRST:
        method = call.argument(0, "method")
    url = call.argument(int(call.text in _METHOD_FIRST), "url", "path")
    if url is None or (url.kind == "text" and "/" not in url.text):
        return
    clients = [source for source in flow.sources(code, call.receiver) if source.kind == "call"]
    is_librarys = any(code.name_in(each, *_PACKAGES) for each in (call, *clients))
    is_named = call.receiver and _CLIENT.search(call.receiver.text)
    is_likely = is_test_file(call.path) and call.text.upper() in METHODS and not code.decls(call)
    if not (is_librarys or is_named or (is_likely and string(code, url).startswith("/"))):
        return
    # A test's client is mostly handed to it by a base class or a plug-in, untyped.
    is_certain = is_librarys or is_test_file(call.path)
    if call.text == "open" and not method:
        method = "GET"
    for source in flow.sources(code, url) if url.kind != "text" else ():
        # A query may be added to what a route's name gives.
        for named in flow.sources(code, source.parts[0]) if source.kind == "join" else [source]:
            if named.text in _NAMING and named.kind == "call" and isinstance(method, str):
                yield from _by_name(code, named, method, url)
    base = next((string(code, each.keyword("base_url")) for each in clients), "")
    for case in _cases(code, url):
        yield from requests_at(code, case, method or "", base, is_certain)


def _cases(code: Code, term: Term) -> list[Term]:
    """The values that pytest's `parametrize` gives to a parameter; of anything else, itself."""
    decls = code.decls(term) if term.kind == "name" else []
    parameter = code.term_of(decls[0]) if len(decls) == 1 else None
    test = parameter.parent if parameter and parameter.kind == "parameter" else None
    for mark in test.of_kind("annotation") if test else ():
        listed = texts_in(mark.argument(0, "argnames")) if mark.text == "parametrize" else ()
        columns = [name.strip() for each in listed for name in each.text.split(",")]
        if term.text not in columns:
            continue
        # Only what is written in the decorator lies within the test.
        table, found = mark.argument(1, "argvalues"), []
        for row in table.parts if table and table.kind == "list" else ():
            is_wrapped = row.kind == "call" and row.text == "param"
            cells = row.arguments if is_wrapped else row.parts if columns[1:] else [row]
            found += [cells[columns.index(term.text)]] if len(cells) == len(columns) else []
        return found or [term]
    return [term]


def _by_name(code: Code, call: Term, method: str, sent: Term | None = None) -> Iterator[Request]:
    """`reverse("shop:book")`. A client that is given the result elsewhere makes its own request."""
    given = call.argument(0, "viewname", "endpoint", "name", "to")
    is_method = call.text.startswith("url_") and call.receiver is not None
    if given is None or not (
        is_method or code.name_in(call, "django", "rest_framework", "flask", "quart")
    ):
        return
    is_inside = sent is None or (sent.path == call.path and sent.start <= call.start < sent.end)
    for case in _cases(code, given):
        name = string(code, case)
        if "/" in name:
            yield from requests_at(code, case, "GET")
        elif HOLE not in name and (call.text != "redirect" or code.name_in(call, "django")):
            place = content_of(case if is_inside or sent is None else sent)
            extent = Place(call.path, case.end, call.end if case == given else case.end)
            yield Request(place, "", method, name, extent)


FRAMEWORK = Clients()
