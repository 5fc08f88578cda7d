"""Read a Thymeleaf template: its expressions, variables, fragments and URLs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Final

from lodemap_index.frameworks.java import expressions, tags
from lodemap_index.frameworks.java.tags import Element, Span
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.templates import Chain, Inclusion, Local, Step, Template

Scope = Mapping[str, Local]

_SELECTED: Final = "(object)"
"""The variable that `th:object` sets, and `*{…}` starts from."""
_PREFIX = re.compile(r"(?:data-)?(?:th|layout)[:-]")
_BODY = rb"(?:[^{}']|'[^']*+'|\{[^{}]*+\})*+"
_EXPRESSION = re.compile(rb"([$*])\{\{?(%b)\}" % _BODY)
_PREPROCESSED = re.compile(rb"__([$*])\{([^{}]*+)\}__")
_ONE_EXPRESSION = re.compile(rb"\s*+%b\s*" % _EXPRESSION.pattern)
_INLINED = re.compile(rb"\[[\[(](?:[^\[\]]|\[[^\[\]]*+\])*+\]")
_EACH = re.compile(rb"\s*+(\w++)\s*+(?:,\s*+(\w++)\s*+)?:")
_NAMED = re.compile(rb"\s*+(\w++)\s*+=(?!=)")
_FRAGMENT = re.compile(rb"\s*+(?:~\{\s*+)?([\w/.-]*+)\s*+(?:::\s*+([^(){}]*+))?(\(|\}|\s*\Z)")
_SIGNATURE = re.compile(rb"""th[:-]fragment\s*+=\s*+["']\s*+([\w-]++)\s*+\(([\w\s,]*+)\)""")
_URL = re.compile(rb"@\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}")
_URL_HOLE = re.compile(r"(?:__)?[$*#]\{[^{}]*+\}(?:__)?")
_PUNCTUATION = re.compile(rb"'[^']*+'?|[(){}\[\],]")
_INCLUDING: Final = ("insert", "replace", "include", "decorate", "decorator")
_MOST_VARIABLES: Final = 200


@dataclass
class Page:
    template: Template = field(default_factory=Template)
    urls: list[tuple[Span, str, str]] = field(default_factory=list)
    """Each with its method, if that is known."""
    called: set[int] = field(default_factory=set)
    bound: set[int] = field(default_factory=set)
    """Where the steps start that are called, and those that a form's field sets."""
    fragments: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The parameters that it has taken each fragment to have which it gives arguments to."""


def signatures(text: bytes) -> dict[str, list[str]]:
    """The parameters of each fragment that has some."""
    return {n.decode(): re.findall(r"\w+", given.decode()) for n, given in _SIGNATURE.findall(text)}


def parse(text: bytes, parameters: Callable[[str, str], list[str]]) -> Page:
    """`parameters` gives those of a fragment, by its template's name and its own."""
    parser = _Parser(text, parameters)
    scopes: dict[Element | None, Scope] = {None: {}}
    for element in tags.elements(text):
        scopes[element] = parser.element(element, scopes[element.parent])
    return parser.page


class _Parser:
    def __init__(self, text: bytes, parameters: Callable[[str, str], list[str]]) -> None:
        self._text, self._parameters, self.page = text, parameters, Page()

    def element(self, element: Element, scope: Scope) -> Scope:
        """Returns the variables within it."""
        own = {
            name[prefix.end() :]: span
            for name, span in element.attributes.items()
            if (prefix := _PREFIX.match(name))
        }
        scope = self._attributes(element, own, scope) if own else scope
        for span in element.texts:
            for inlined in _INLINED.finditer(self._text, *span):
                self._expressions(inlined.span(), scope)
                self._urls(inlined.span(), "")
        return scope

    def _attributes(self, element: Element, own: dict[str, Span], scope: Scope) -> Scope:
        """They run in Thymeleaf's order, not as they are written."""
        if (span := own.pop("each", None)) and (named := _EACH.match(self._text, *span)):
            item, over = named[1].decode(), self._value((named.end(), span[1]), scope)
            status = named[2].decode() if named[2] else f"{item}Stat"
            scope = _with(scope, {item: Local(over, is_element=True), status: Local()})
        for name in "if", "unless", "switch", "case":
            self._expressions(own.pop(name, (0, 0)), scope)
        if span := own.pop("object", None):
            scope = _with(scope, {_SELECTED: Local(self._value(span, scope))})
        for start, end in self._listed(own.pop("with", (0, 0))):
            if named := _NAMED.match(self._text, start, end):
                held = Local(self._value((named.end(), end), scope))
                scope = _with(scope, {named[1].decode(): held})
        for name, span in own.items():
            chains = self._expressions(span, scope)
            self.page.bound.update(c.steps[-1].start for c in chains if name == "field")
            self._urls(span, self._method(element, name))
            if name in _INCLUDING:
                self._inclusion(span, scope)
        return scope

    def _chain(self, sign: bytes, steps: list[Step], scope: Scope) -> Chain:
        start = steps[0].start
        return Chain([Step(_SELECTED, start, start), *steps] if sign == b"*" else steps, scope)

    def _expressions(self, span: Span, scope: Scope) -> list[Chain]:
        chains = [
            self._chain(found[1], path.steps, scope)
            for outer in _EXPRESSION.finditer(self._text, *span)
            for found in (outer, *_PREPROCESSED.finditer(self._text, *outer.span(2)))
            for path in expressions.paths(self._text, *found.span(2))
        ]
        self.page.template.chains += chains
        self.page.called.update(s.start for each in chains for s in each.steps if s.is_called)
        return chains

    def _whole(self, span: Span, scope: Scope) -> Chain | None:
        """The chain that a value is, if it is no more."""
        found = _ONE_EXPRESSION.fullmatch(self._text, *span)
        steps = expressions.whole(self._text, *found.span(2)) if found else []
        return self._chain(found[1], steps, scope) if found and steps else None

    def _value(self, span: Span, scope: Scope) -> Chain | None:
        self._expressions(span, scope)
        return self._whole(span, scope)

    def _listed(self, span: Span) -> Iterator[Span]:
        """What commas part, up to a bracket that closes the list."""
        (start, end), depth = span, 0
        for sign in _PUNCTUATION.finditer(self._text, start, end):
            depth += (sign[0] in b"({[") - (sign[0] in b")}]")
            if depth < 0:
                end = sign.start()
                break
            if sign[0] == b"," and not depth:
                yield start, sign.start()
                start = sign.end()
        yield start, end

    def _inclusion(self, span: Span, scope: Scope) -> None:
        if (found := _FRAGMENT.match(self._text, *span)) is None:
            return
        name = "" if found[1] == b"this" else found[1].decode()
        given: Scope = {}
        if found[3] == b"(":
            fragment = name, (found[2] or b"").decode(errors="replace").strip()
            names = self.page.fragments[fragment] = self._parameters(*fragment)
            given = dict(self._arguments((found.end(), span[1]), names, scope))
        place = found.span(1) if found[1] else found.span(2) if found[2] else span
        self.page.template.inclusions.append(Inclusion(name, *place, _with(scope, given)))

    def _arguments(self, span: Span, names: list[str], scope: Scope) -> Iterator[tuple[str, Local]]:
        for number, (start, end) in enumerate(self._listed(span)):
            if named := _NAMED.match(self._text, start, end):
                yield named[1].decode(), Local(self._whole((named.end(), end), scope))
            elif number < len(names):
                yield names[number], Local(self._whole((start, end), scope))

    def _method(self, element: Element, attribute: str) -> str:
        if attribute != "action":
            return "GET" if attribute in ("href", "src") else ""
        span = element.attributes.get("th:method") or element.attributes.get("method")
        method = self._text[slice(*span)] if span else b"GET"
        return method.decode().upper() if method.isalpha() else ""

    def _urls(self, span: Span, method: str) -> None:
        for found in _URL.finditer(self._text, *span):
            # Its parameters follow in brackets, and its pieces may be quoted and added.
            written = _URL_HOLE.sub(HOLE, found[1].decode(errors="replace")).partition("(")[0]
            url = re.sub(r"[\s'|+]", "", written)
            self.page.urls.append((found.span(1), url, method))


def _with(scope: Scope, variables: Scope) -> Scope:
    """The outermost are forgotten beyond a limit, so that deep nesting costs linear time."""
    return dict([*{**scope, **variables}.items()][-_MOST_VARIABLES:])
