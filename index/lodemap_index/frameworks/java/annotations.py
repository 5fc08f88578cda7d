"""A library's annotations, as they are written or as annotations of ours compose them."""

import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from lodemap_index.frameworks.java import sources
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.strings import strings

SPRING: Final = "org.springframework"

_DEEPEST: Final = 3
_DECLARES = re.compile(rb"(?:@interface|\bannotation\s+class)\s+(\w+)")


class Annotation(NamedTuple):
    name: str
    """The library's."""
    term: Term
    given: Mapping[str, list[Term]]
    """Each element's values. Spring's `path` is filed under `value`, whose alias it is."""

    def texts(self, code: Code, *elements: str) -> list[str]:
        given = [each for element in elements for each in self.given.get(element, ())]
        return [text for each in given for text in strings(code, each)]


def find(code: Code, holder: Term, *names: str, package: str = SPRING) -> Annotation | None:
    """The first of some annotations on a class, a function or a parameter."""
    return _find(code, holder, names, package, _DEEPEST)


def bearing(code: Code, *names: str) -> list[str]:
    """The files that may use some annotations."""
    return sources.files(code, *names, *_composing(code, names))


def _find(
    code: Code, holder: Term, names: tuple[str, ...], package: str, depth: int
) -> Annotation | None:
    for term in holder.of_kind("annotation"):
        if term.text in names and _is_of(code, term, package):
            return Annotation(term.text, term, _given(code, term))
        if depth and term.text in _composing(code, names):
            decl = sources.class_at(code, term)
            declaring = code.term_of(decl) if decl else None
            if declaring and (inner := _find(code, declaring, names, package, depth - 1)):
                passed = _passed_on(code, declaring, _given(code, term))
                return Annotation(inner.name, term, {**inner.given, **passed})
    return None


def _is_of(code: Code, term: Term, package: str) -> bool:
    is_spelled_out = code.text(term.path).startswith(package.encode(), term.callee.start)
    return is_spelled_out or term.text in _imported(code, term.path, package)


@remembered
def _imported(code: Code, path: str, package: str) -> set[str]:
    """A file's annotations that are a package's. One use of each name speaks for the others."""
    uses = {t.text: t for t in code.terms(path).of_kind("annotation") if t.callee.kind == "name"}
    return {name for name, term in uses.items() if code.name_in(term, package)}


@remembered
def _composing(code: Code, names: tuple[str, ...]) -> frozenset[str]:
    """A shortlist of the annotations of ours that may bear some others."""
    found: set[str] = set()
    for _ in range(_DEEPEST):
        paths = [
            path
            for path in sources.files(code, *(found or names))
            if code.mentions(path, "interface") or code.language_of(path) == "kotlin"
        ]
        found |= {name.decode() for path in paths for name in _DECLARES.findall(code.text(path))}
        if not found:
            break
    return frozenset(found)


def _given(code: Code, term: Term) -> dict[str, list[Term]]:
    given = {"value": [e for each in term.arguments for e in _values(code, each)]}
    given |= {_key(pair.text): _values(code, pair.value) for pair in term.keywords}
    return {element: values for element, values in given.items() if values}


def _values(code: Code, term: Term | None) -> list[Term]:
    """An annotation's array is always written in place."""
    return flow.elements(code, term) if term and term.kind == "list" else [term] if term else []


def _key(element: str) -> str:
    return "value" if element == "path" else element


def _passed_on(code: Code, declaring: Term, given: dict[str, list[Term]]) -> dict[str, list[Term]]:
    """An element of ours sets the one that it is an alias for, or that has its name."""
    passed = {}
    for element in (*declaring.of_kind("function"), *declaring.of_kind("parameter")):
        default = element.value if element.kind == "parameter" else None
        default = next(iter(flow.returns(element)), default)
        values = given.get(_key(element.text)) or _values(code, default)
        alias = find(code, element, "AliasFor")
        target = [*(alias.texts(code, "attribute", "value") if alias else ()), element.text][0]
        is_set = any(each.kind != "text" or each.text for each in values)
        if is_set and (alias or element.text != "value"):
            passed[_key(target)] = values
    return passed
