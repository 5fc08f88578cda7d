"""Requests that Rust sends: `http::Request`, axum-test and reqwest."""

import re
from collections.abc import Iterable, Iterator

from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Framework
from lodemap_index.wiring.requests import Request, requests_at
from lodemap_index.wiring.routes import METHODS, SOCKET

_CLIENTS = ("Client", "ClientBuilder", "TestServer")
_BY_NAME = {**{method.lower(): method for method in METHODS}, "get_websocket": SOCKET}
_METHOD_FIRST = ("request", "method")
_SENDING = (*_BY_NAME, *_METHOD_FIRST, "uri")
_SENDS = re.compile(
    rb"(?i)(?:request|reqwest|client|server|app)\w*(?:::\w+)?(?:\(\))?\s*(?:\.|::)(?:%b)\(|\.uri\([^)]"
    % "|".join(_SENDING).encode()
)
_CLIENT = re.compile(r"(?i)client|server")


class Clients(Framework):
    def requesting(self, code: Code) -> Iterable[str]:
        return code.files("rust", *_SENDING, having=_SENDS)

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        for call in code.terms(path).of_kind("call", *_SENDING):
            url = call.argument(int(call.text in _METHOD_FIRST))
            if url is None or not call.receiver or (url.kind == "text" and "/" not in url.text):
                continue
            if call.text == "uri":
                chain = _chain(call)
                method = next((each.argument(0) for each in chain if each.text == "method"), None)
                is_whole = any(each.text == "builder" for each in chain)
                if is_whole or code.mentions(path, "Request"):
                    yield from requests_at(code, url, method or ("GET" if is_whole else ""))
            elif not code.decls(call):
                is_known = _is_client(code, call.receiver)
                if is_known or _CLIENT.search(call.receiver.text):
                    verb = _BY_NAME.get(call.text) or call.arguments[0]
                    is_certain = is_known or code.mentions(path, "test")
                    yield from requests_at(code, url, verb, "", is_certain)


def _chain(call: Term) -> list[Term]:
    """All the calls that one is chained with."""
    while (above := call.parent) and above.kind == "member" and above.parent:
        call = above.parent
    found = [call]
    while (inner := found[-1].receiver) and inner.kind == "call":
        found.append(inner)
    return found


def _is_client(code: Code, receiver: Term) -> bool:
    """`Request`, `reqwest` itself, or what a chain of calls on one of their types has made."""
    if receiver.text in ("reqwest", "blocking", "Request"):
        return not code.decls(receiver)
    for source in flow.sources(code, receiver):
        first = source
        while first.kind == "call" and first.receiver:
            first = first.receiver
        if (named := first.type or first).text in _CLIENTS and not code.decls(named):
            return True
    return False


FRAMEWORK = Clients()
