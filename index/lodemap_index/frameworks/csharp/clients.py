"""Requests that .NET sends by `HttpClient`, and its links and redirects to actions and pages."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from lodemap_index.frameworks.csharp.classes import home_of, types_named
from lodemap_index.frameworks.csharp.controllers import controller_of, default_controllers
from lodemap_index.frameworks.csharp.pages import HANDLER, area_and_page
from lodemap_index.frameworks.csharp.razor_names import razor_files, scanned
from lodemap_index.frameworks.csharp.razor_syntax import Tag, Word
from lodemap_index.frameworks.csharp.route_templates import action_name, page_name
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning
from lodemap_index.wiring.requests import Request, fitting, requests_at
from lodemap_index.wiring.routes import Place, content_of, route_table
from lodemap_index.wiring.strings import HOLE, string

_SENDING = {
    f"{verb}{kind}Async": verb.upper()
    for verb in ("Get", "Post", "Put", "Patch", "Delete")
    for kind in ("", "String", "Stream", "ByteArray", "FromJson", "AsJson")
}
_TO_ACTION = {
    "RedirectToAction": 0,
    "CreatedAtAction": 0,
    "Action": 0,
    "BeginForm": 0,
    "ActionLink": 1,
}
"""Where the action's name is among the arguments. The controller's may follow it."""
_TO_PAGE = ("RedirectToPage", "Page")
_TO_NAME = ("RedirectToRoute", "CreatedAtRoute", "GetPathByName", "GetUriByName")
_NAMES = (*_SENDING, "HttpRequestMessage", *_TO_ACTION, *_TO_PAGE, *_TO_NAME)
_NAMES_AN_ACTION = re.compile(rb"(?:ToAction|AtAction|Url\.Action)\(|\{controller\b")
_SENDS = re.compile(
    rb"(?i)(?:client|http)\w*(?:\(\))?\s*\.(?:get|post|put|patch|delete)\w*async|JsonAsync"
    rb"|HttpRequestMessage|(?:To|At|Url\.)(?:Action|Page|Route)\(|ByName\("
)
_VIEW = re.compile(r"(?:.*?/)??(?:Areas/([^/]+)/)?Views/([^/]+)/.*")


class Clients(Framework):
    def requesting(self, code: Code) -> Iterable[str]:
        views = [path for path in razor_files(code) if path.endswith(".cshtml")]
        return code.files("csharp", *_NAMES, having=_SENDS) + views

    def requests(self, code: Code, path: str) -> Iterator[Request]:
        yield from _by_name(code, path)
        for call in code.terms(path).of_kind("call", *_NAMES) if path.endswith(".cs") else ():
            yield from _sent(code, call)

    def reads(self, code: Code, path: str) -> bool:
        is_code = path.endswith(".cs")
        return path.endswith(".cshtml") or (
            is_code and bool(_NAMES_AN_ACTION.search(code.text(path)))
        )

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        name, kind = decl.binding.name, decl.binding.kind
        if decl.unit.language.name != "csharp":
            return ()
        if kind == "class" and name.endswith("Controller"):
            return (_without_controller(name), _without_controller(name).lower())
        return (_without_async(name), _handler_name(name)) if kind == "method" else ()

    def links(self, code: Code, path: str) -> Iterator[Link]:
        """Actions, handlers and controllers are named after methods and classes."""
        for place in _controller_names(code, path):
            name = code.text(path)[place.start : place.end].decode(errors="replace")
            yield Link(*place, name, partial(_controller, path, name), _without_controller)
        for request in _by_name(code, path):
            _, start, end = request.place
            name = code.text(path)[start:end].decode(errors="replace")
            if code.text(path)[start - 1 : start] in b"\"'":
                spell = _handler_name if "?" in request.name else _without_async
                yield Link(*request.place, name, partial(_action, request, name, spell), spell)


def _without_async(name: str) -> str:
    return name.removesuffix("Async")


def _without_controller(name: str) -> str:
    return name.removesuffix("Controller")


def _handler_name(method: str) -> str:
    return found[2] if (found := HANDLER.fullmatch(method)) else ""


def _controller_names(code: Code, path: str) -> Iterator[Place]:
    if path.endswith(".cshtml"):
        found = scanned(code, path)
        words = [pair[1] for tag in found.tags if (pair := tag.attributes.get("asp-controller"))]
        for name, given in found.calls:
            words += given[_TO_ACTION[name] + 1 :][:1] if name in _TO_ACTION else []
        yield from (Place(path, *word[1:]) for word in words if word.text.isidentifier())
        return
    for call in code.terms(path).of_kind("call", *_TO_ACTION):
        named = call.argument(_TO_ACTION[call.text] + 1, "controllerName", "controller")
        if named and named.kind == "text" and named.text.isidentifier() and _is_helper(code, call):
            yield content_of(named)
    yield from default_controllers(code, path) if b"{controller" in code.text(path) else ()


def _is_helper(code: Code, call: Term) -> bool:
    is_plain = call.text in ("Action", "Page") and (call.receiver or call).text != "Url"
    return not is_plain and not code.decls(call)


def _controller(path: str, name: str, code: Code) -> Meaning:
    """Several areas may each have one of the name."""
    found = [decl for _, decl in types_named(code, f"{name[:1].upper()}{name[1:]}Controller")]
    near = [decl for decl in found if home_of(code, decl.unit.path) == home_of(code, path)]
    return Meaning(tuple(near or found), (), len(near) == 1)


def _action(request: Request, name: str, spell: Callable[[str], str], code: Code) -> Meaning:
    table = route_table(code)
    numbers, is_certain = fitting(table, request)
    handlers = tuple(dict.fromkeys(filter(None, (table.routes[n].handler for n in numbers))))
    if not handlers or any(spell(each.binding.name) != name for each in handlers):
        return UNKNOWN_MEANING
    return Meaning(handlers, (), is_certain and len(handlers) == 1)


def _sent(code: Code, call: Term) -> Iterator[Request]:
    if call.text == "HttpRequestMessage":
        url, method = (
            call.argument(1, "RequestUri", "requestUri"),
            call.argument(0, "Method", "method"),
        )
        yield from requests_at(code, _inside_uri(url), method or "GET") if url else ()
    elif call.text in _SENDING and call.receiver and not code.decls(call):
        url = call.argument(0, "requestUri")
        if url and url.kind != "type" and ("Json" in call.text or _is_client(code, call.receiver)):
            yield from requests_at(code, _inside_uri(url), _SENDING[call.text])


def _inside_uri(url: Term) -> Term:
    return url.argument(0) or url if url.kind == "call" and url.text == "Uri" else url


def _is_client(code: Code, receiver: Term) -> bool:
    declared = [code.term_of(decl) for decl in code.decls(receiver)]
    holders = [t.parent if t and t.kind == "name" else t for t in declared]
    types = [each.type.text for each in holders if each and each.type]
    names = types or [each.text for each in flow.sources(code, receiver)]
    return any(re.search(r"Http\w*Client|^(Create\w*|Get\w*|New)?Client$", name) for name in names)


def _by_name(code: Code, path: str) -> Iterator[Request]:
    if path.endswith(".cshtml"):
        found = scanned(code, path)
        for tag in found.tags:
            keys = [key for key, _ in tag.attributes.values() if key.text.startswith("asp-route-")]
            extent = Place(path, keys[0].start, keys[-1].end) if keys else None
            yield from (request._replace(extent=extent) for request in _of_tag(path, tag))
        view = _VIEW.fullmatch(path)
        for name, given in found.calls:
            yield from _of_call(
                path, name, given, *((view[1] or "", view[2]) if view else ("", ""))
            )
        return
    for call in code.terms(path).of_kind("call", *_TO_ACTION, *_TO_PAGE, *_TO_NAME):
        is_helper = _is_helper(code, call)
        owner = call.enclosing("class")
        controller = controller_of(code, owner) if owner and is_helper else None
        given = []
        for each in call.arguments if is_helper else ():
            if each.kind != "text" and each.kind != "constant":
                break
            given.append(Word(each.text if each.kind == "text" else "", *content_of(each)[1:]))
        values = [each for each in call.arguments if each.kind == "map"]
        area = next((a for each in values if (a := each.keyword("area", "Area"))), None)
        rest = call.arguments[len(given) :]
        is_open = len(given) == 1 and rest and rest[0].kind != "map" and len(rest) > 1
        name = string(code, call.keyword("controllerName", "controller"))
        own = controller.area if controller else area_and_page(path)[0]
        if not is_open or call.text == "CreatedAtAction":
            name = name or (controller.name if controller else "")
            for request in _of_call(path, call.text, given, string(code, area, own), name):
                yield request._replace(extent=Place(path, call.at, call.end))


def _of_call(
    path: str, name: str, given: list[Word], area: str, controller: str
) -> Iterator[Request]:
    if name in _TO_ACTION and (given := given[_TO_ACTION[name] :]):
        target = given[1].text if given[1:] and given[1].text else controller
        method = "POST" if name == "BeginForm" else "GET"
        if name == "Action":  # A form or a script may be what it is for.
            method = ""
        yield Request(
            Place(path, *given[0][1:]), "", method, action_name(area, target, given[0].text)
        )
    elif name in _TO_PAGE and given:
        handler = given[1].text if given[1:] else ""
        yield _to_page(path, given[0], area, given[0].text, handler, "GET")
    elif name in _TO_NAME and given:
        yield Request(Place(path, *given[0][1:]), "", "GET", given[0].text)


def _of_tag(path: str, tag: Tag) -> Iterator[Request]:
    given = {name: value for name, (_, value) in tag.attributes.items()}
    texts = {name: HOLE if "@" in word.text else word.text for name, word in given.items()}
    view, method = _VIEW.fullmatch(path), "GET"
    if tag.name.text != "a":
        method = texts.get("method", texts.get("formmethod", "POST")).upper()
    area = texts.get("asp-area", (view[1] or "") if view else area_and_page(path)[0])
    if word := given.get("asp-action"):
        controller = texts.get("asp-controller", view[2] if view else "")
        yield Request(Place(path, *word[1:]), "", method, action_name(area, controller, word.text))
    elif word := given.get("asp-page-handler") or given.get("asp-page"):
        page, handler = texts.get("asp-page", ""), texts.get("asp-page-handler", "")
        yield _to_page(path, word, area, page, handler, method)
    elif word := given.get("asp-route"):
        yield Request(Place(path, *word[1:]), "", method, word.text)
    elif tag.name.text == "form" and "method" in given and "action" not in given:
        # It is sent to where it came from: for a view, most likely the action of the same name.
        own = _to_page(path, tag.name, area, "", "", method)
        stem = posixpath.basename(path).removesuffix(".cshtml")
        yield own._replace(name=action_name(area, view[2], stem), is_certain=False) if view else own


def _to_page(path: str, word: Word, area: str, page: str, handler: str, method: str) -> Request:
    own = area_and_page(path)[1]
    whole = posixpath.normpath(posixpath.join(posixpath.dirname(own), page)) if page else own
    return Request(Place(path, *word[1:]), "", method, page_name(area, whole, handler))


FRAMEWORK = Clients()
