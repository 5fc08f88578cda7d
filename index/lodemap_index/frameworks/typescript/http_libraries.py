"""What a call of `fetch`, of an HTTP library or of a test's client sends."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, NamedTuple

from lodemap_index.frameworks.typescript.packages import LANGUAGE, comes_from, package_of
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import METHODS, SOCKET
from lodemap_index.wiring.strings import HOLE, Strings, string

VERBS: Final = {
    **{spell(method): method for method in METHODS for spell in (str.lower, str.upper)},
    **{f"{method.lower()}Form": method for method in ("POST", "PUT", "PATCH")},
    "del": "DELETE",
    "getJSON": "GET",
}
_LIKE_FETCH = ("fetch", "$fetch", "ofetch", "useFetch", "useLazyFetch", "Request")
_OF_BROWSERS = {"WebSocket": SOCKET, "EventSource": "GET", "sendBeacon": "POST"}
_VISITING = ("goto", "visit")
_GENERAL = ("request", "fetch", "ajax", "raw", "inject", "open")
SENDING: Final = (
    *(*VERBS, *_LIKE_FETCH, *_OF_BROWSERS, *_VISITING, *_GENERAL),
    *("axios", "ky", "got", "useSWR", "useSWRImmutable", "httpResource"),
)
_PACKAGES = (
    *("axios", "redaxios", "ky", "got", "ofetch", "superagent", "supertest", "chai-http", "jquery"),
    *("node-fetch", "cross-fetch", "isomorphic-fetch", "isomorphic-unfetch", "openapi-fetch"),
)
_CLASSES = {
    "HttpClient": "@angular/common/http",
    "HttpService": "@nestjs",
    "APIRequestContext": "@playwright",
    **dict.fromkeys(("Hono", "OpenAPIHono"), "hono"),
}
_GLOBALS = ("$", "jQuery", "axios", "$fetch")
_WINDOWS = ("window", "globalThis", "self", "global", "navigator")
_DERIVING = ("create", "extend", "agent", "route", "basePath", "set", "auth")
_BASES = ("baseURL", "baseUrl", "prefixUrl", "basePath")
CLIENT: Final = re.compile(r"(?i)client|api|http|request|agent|instance|service|server|axios|^app$")
_URL = re.compile(r"(?i)ur[il]|path|endpoint|route")
_MOST_STEPS: Final = 6


class Sending(NamedTuple):
    url: Term
    method: str | Term | Callable[[Source], str]
    base: str = ""
    is_certain: bool = True


def sending_of(code: Code, call: Term) -> Iterator[Sending]:
    first, receiver, name = call.argument(0), call.receiver, call.text
    if first is None or first.kind == "constant" or (receiver and name not in SENDING):
        return
    if name in (*_LIKE_FETCH, *_OF_BROWSERS) and _is_global(code, call):
        yield Sending(first, _OF_BROWSERS.get(name) or _method(code, call.argument(1)))
    elif name in _VISITING and receiver and re.search(r"(?i)page|^cy$", receiver.text):
        yield Sending(first, "GET")
    elif name == "open":
        is_xhr = any(each.text == "XMLHttpRequest" for each in flow.sources(code, receiver))
        yield from (Sending(url, first) for url in call.arguments[1:2] if is_xhr)
    elif name == "httpResource" or (name.startswith("useSWR") and comes_from(code, call, "swr")):
        keys = [first] if first.kind != "function" else flow.returns(first)
        yield from (
            Sending(key.parts[0] if key.kind == "list" and key.parts else key, "GET")
            for key in keys
        )
    elif receiver and receiver.text == "cy":
        yield from [_by_client(code, call, first, "")] if name == "request" else ()
    elif not _may_send(call, first) or _only_makes(code, call):
        return
    elif made := _made(code, receiver or call.callee):
        # A client that is handed its base may be one for any service.
        is_handed = any(e.kind == "parameter" for e in flow.sources(code, _base_option(code, made)))
        yield _by_client(code, call, first, _base(code, made))._replace(is_certain=not is_handed)


def _may_send(call: Term, first: Term) -> bool:
    """By its looks, so that not every call is followed back."""
    if first.kind == "function":
        return False
    caller = (call.receiver or call).text
    return (
        caller in SENDING
        or caller in _GLOBALS
        or bool(CLIENT.search(caller))
        or is_like_a_url(first)
    )


def is_like_a_url(term: Term) -> bool:
    if term.kind == "text":
        return "/" in term.text and " " not in term.text
    if term.kind in ("join", "choice"):
        return any(map(is_like_a_url, term.parts))
    return bool(term.keyword("url") or _URL.search(term.text))


def _only_makes(code: Code, call: Term) -> bool:
    """A client, or one of jQuery's selections."""
    is_maker = comes_from(code, call, "supertest", "openapi-fetch") or call.text in ("$", "jQuery")
    return is_maker and call.receiver is None


def _by_client(code: Code, call: Term, first: Term, base: str) -> Sending:
    second = call.argument(1)
    if call.text in VERBS and call.receiver:
        return Sending(first, VERBS[call.text], base)
    if second and string(code, first).upper() in METHODS:
        return Sending(second, first, base)
    is_options = any(each.kind == "map" for each in flow.sources(code, first))
    if is_options or (second is None and re.search("(?i)config|option|opts|params", first.text)):
        return Sending(
            first.keyword("url") or flow.member_of(first, "url"), _method(code, first), base
        )
    return Sending(first, _method(code, second), base)


def _is_global(code: Code, call: Term) -> bool:
    """SvelteKit hands its `load` functions a `fetch`."""
    if call.receiver is not None:
        return call.receiver.text in (*_WINDOWS, "event")
    return all(decl.binding.kind == "parameter" for decl in code.decls(call))


def _method(code: Code, options: Term | None) -> str | Callable[[Source], str]:
    return partial(_method_in, code, options) if options else "GET"


def _method_in(code: Code, options: Term, url: Source) -> str:
    """That of `{method}`: GET if it surely has none, and empty if that is not known."""
    pending, seen = [Source(options, url.given)], set()
    while pending:
        for each in flow.follow(code, pending.pop(), to_callers=False):
            term = each.term
            if term.kind == "parameter" and any(p.parent == term.parent for p in each.given):
                continue  # The caller left it out.
            if term.kind not in ("map", "constant"):
                return ""
            if method := term.keyword("method", "type"):
                texts = Strings(code, to_callers=False).of(Source(method, each.given))
                spread = [s for s in term.of_kind("spread") if s.start > method.start]
                later = [
                    _method_in(code, p, each) for s in spread for p in s.parts if p not in seen
                ]
                return next((m for m in later if m != "GET"), texts[0] if len(texts) == 1 else "")
            if term not in seen:
                seen.add(term)
                pending += [Source(p, each.given) for s in term.of_kind("spread") for p in s.parts]
    return "GET"


@remembered
def _made(code: Code, client: Term) -> list[Term]:
    """The calls that derive a client, back to the library's own; none if it is no client."""
    for step in _steps(code, client):
        if _is_librarys(code, step[-1]):
            return step
    return []


def _steps(code: Code, client: Term) -> Iterator[list[Term]]:
    pending: list[tuple[Term, list[Term]]] = [(client, [])]
    for term, steps in pending:
        yield [*steps, term]
        is_local = term.kind == "name" and any(
            d.binding.kind == "function" for d in code.decls(term)
        )
        for each in flow.sources(code, term) if len(steps) < _MOST_STEPS and not is_local else ():
            yield [*steps, each]
            if each.kind == "call" and each.receiver and each.text in _DERIVING:
                pending.append((each.receiver, [*steps, each]))


def _is_librarys(code: Code, term: Term) -> bool:
    if term.kind == "call" and term.text == "inject" and term.arguments:
        return term.arguments[0].text in _CLASSES and not code.decls(term.arguments[0])
    if term.kind == "parameter":
        return bool(
            flow.made_as(code, term, _CLASSES, *_CLASSES.values())
            or comes_from(code, term.type, *_PACKAGES)
        )
    if term.kind == "call" and term.text in VERBS:
        return False  # A response.
    if term.kind == "name" and term.text in _GLOBALS and not code.decls(term):
        return True
    is_made = term.kind == "call" and flow.made_as(code, term, _CLASSES, "hono", "@hono")
    return bool(is_made or comes_from(code, term, *_PACKAGES) or term.text == "axiosRef")


def base_of(code: Code, client: Term) -> str:
    """What the call that makes any client is told to put before its paths."""
    return string(code, _base_option(code, flow.sources(code, client)))


def _base_option(code: Code, made: list[Term]) -> Term | None:
    options = [option for each in made if each.kind == "call" for option in each.arguments[:1]]
    return next(filter(None, (flow.entry(code, e, *_BASES) for e in options)), None)


def _base(code: Code, made: list[Term]) -> str:
    """Its own, or else the one that its package sets for such clients."""
    if own := string(code, _base_option(code, made)):
        return own
    last, settings = made[-1], []
    if "HttpClient" in [each.text for each in last.parts]:
        settings = _intercepted(code)
    elif comes_from(code, last, "axios") or last.text == "axios":
        for target, base in _defaults(code):
            instances = [each for each in flow.sources(code, target) if each.kind == "call"]
            settings += [(target, base)] if not instances or set(instances) & set(made) else []
    home = package_of(code, last.path)
    near = {base for term, base in settings if package_of(code, term.path) == home}
    return near.pop() if len(near) == 1 else HOLE if settings else ""


@remembered
def _defaults(code: Code) -> list[tuple[Term, str]]:
    """The client and the value of each `axios.defaults.baseURL = ...`."""
    files = code.files(LANGUAGE, "baseURL", having=re.compile(rb"defaults\.baseURL\s*="))
    return [
        (client, string(code, each.value))
        for each in code.find(files, "assignment")
        if each.parts[0].text == "baseURL" and (defaults := each.parts[0].receiver)
        if (client := defaults.receiver)
    ]


@remembered
def _intercepted(code: Code) -> list[tuple[Term, str]]:
    """Angular's `request.clone({url: base + request.url})`."""
    files = code.files(LANGUAGE, "HttpInterceptor", "HttpInterceptorFn", "HttpHandlerFn")
    urls = [flow.entry(code, call.argument(0), "url") for call in code.find(files, "call", "clone")]
    texts = [(url, string(code, url)) for url in urls if url]
    return [(url, text[:-1] or HOLE) for url, text in texts if text.endswith(HOLE)]
