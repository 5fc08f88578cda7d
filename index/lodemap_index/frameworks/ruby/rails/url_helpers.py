"""Requests in Ruby and in ERB: `book_path(book)`, a test's `get "/books"`, links and forms."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.ruby.rails.calls import first_of, option, positional
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.embedded import spelled
from lodemap_index.wiring.inflection import plural
from lodemap_index.wiring.requests import Request, fitting, requests_at
from lodemap_index.wiring.routes import ANY, METHODS, Place, content_of, route_table

_HELPER = re.compile(r"(\w+)_(?:path|url)")
_IN_TEXT = re.compile(rb"\b(\w+)_(?:path|url)\b")
_SENDING = {**{method.lower(): method for method in METHODS}, "visit": "GET"}
_SUBMITS = ("POST", "PATCH")
_FORMS = ("form_with", "form_for", "form_tag", "simple_form_for")
_LINKING = {
    **dict.fromkeys(("link_to", "redirect_to", "assert_redirected_to"), ("GET",)),
    **dict.fromkeys(("button_to", "form_tag"), ("POST",)),
    **dict.fromkeys(("form_with", "form_for", "simple_form_for"), _SUBMITS),
}
_ASKING = {*_LINKING, *_SENDING}
_SENDS = re.compile(rb"""\b(?:%b)[ (]+["'A-Z]""" % "|".join(_SENDING).encode())
_FORMAT = re.compile(r"\.[a-z]+(?=$|\?)")


def may_request(code: Code, path: str) -> bool:
    text, named = code.text(path), route_table(code).named
    if is_test_file(path) and _SENDS.search(text):
        return True
    return code.mentions(path, *_LINKING) or any(
        n.decode() in named for n in _IN_TEXT.findall(text)
    )


def requests(code: Code, path: str, terms: Iterable[Term]) -> Iterator[Request]:
    is_code = bool(code.language_of(path))
    for term in terms:
        if not (term.text.endswith(("_path", "_url")) or term.text in _ASKING):
            continue
        is_callee = term.parent and term.parent.kind == "call" and term.parent.callee is term
        if term.kind not in ("name", "call") or is_callee:
            continue
        if (helper := _HELPER.fullmatch(term.text)) and helper[1] in route_table(code).named:
            if _may_be_helper(term) and not (is_code and code.decls(term)):
                place = Place(term.path, term.at, term.text_end)
                yield from _named(code, place, helper[1], _methods(_taker(term)), True)
        elif term.text in _LINKING:
            yield from _linked(code, term)
        elif term.text in _SENDING and is_code and is_test_file(term.path):
            yield from _sent(code, term)


def _may_be_helper(term: Term) -> bool:
    """`story.comments_url` is the story's own method."""
    return term.receiver is None or bool(
        re.search(r"(?i)helpers|routes|app$|^h$|^view", term.receiver.text)
    )


def _taker(url: Term) -> Term | None:
    """The call that is given a URL."""
    above = url.parent
    while above and (
        above.kind in ("join", "choice") or (above.kind, above.text) == ("pair", "url")
    ):
        above = above.parent
    return above if above and above.kind == "call" else None


def _methods(call: Term | None) -> Sequence[str]:
    """Those that it may send; none if that is not known."""
    if call is None:
        return ()
    if call.text in _SENDING:
        return (_SENDING[call.text],)
    inner = filter(None, (option(call, key) for key in ("data", "html")))
    given = (option(each, "method", "turbo_method", "turbo-method") for each in (call, *inner))
    if method := next(filter(None, given), None):
        return (method.text.upper(),) if method.kind == "text" else METHODS
    has_record = call.text != "form_with" or option(call, "model")
    return _LINKING.get(call.text, ()) if has_record else ("POST",)


def _named(
    code: Code, place: Place, name: str, methods: Sequence[str], is_certain: bool
) -> Iterator[Request]:
    table = route_table(code)
    served = {table.routes[number].method for number in table.named.get(name, ())}
    sent = [method for method in methods or ("GET",) if method in served or ANY in served]
    if not sent and not methods:  # A form that is written by hand, or a script, will send it.
        sent = sorted(served - {"PUT"} or served)
    for method in sent:
        yield Request(place, "", method, name, is_certain=is_certain and len(sent) == 1)


def _linked(code: Code, call: Term) -> Iterator[Request]:
    given, methods = positional(call), _methods(call)
    target = option(call, "url") or option(call, "model") if call.text in _FORMS else None
    has_label = call.text in ("link_to", "button_to") and call.parts[-1].kind != "function"
    if (target := target or next(iter(given[has_label:]), None)) is None:
        return
    if (url := spelled(target)).startswith("/"):
        for method in methods:
            yield _served(
                code, Request(content_of(target), url, method, is_certain=len(methods) == 1)
            )
        return
    # A record's routes go by its class, which its variable is only likely to be named after.
    pieces = target.parts if target.kind == "list" else (target,)
    if pieces and all(each.kind in ("name", "text", "call") for each in pieces):
        name = "_".join(each.text.lstrip("@") for each in pieces)
        if call.text in _FORMS and "POST" in methods:
            yield from _named(code, content_of(target), plural(name), ("POST",), False)
        if methods:
            yield from _named(code, content_of(target), name, methods, False)


def _sent(code: Code, call: Term) -> Iterator[Request]:
    url, receiver = first_of(call), call.receiver
    if url is not None and (receiver is None or re.search("session|page|driver", receiver.text)):
        found = requests_at(code, url, _SENDING[call.text])
        yield from (_served(code, each) for each in found if "/" in each.url)


def _served(code: Code, request: Request) -> Request:
    """A route takes any format after its path, unless it spells one."""
    table = route_table(code)
    if any("." in table.routes[n].pattern.rpartition("/")[2] for n in fitting(table, request)[0]):
        return request
    return request._replace(url=_FORMAT.sub("", request.url))
