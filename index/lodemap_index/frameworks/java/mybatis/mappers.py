"""A mapper's XML: its namespace, statements, types and result maps."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from lodemap_index.frameworks.java import annotations, beans, expressions, sources, tags
from lodemap_index.frameworks.java.mybatis import parameters
from lodemap_index.frameworks.java.mybatis.parameters import Scope
from lodemap_index.frameworks.java.tags import Element, Span
from lodemap_index.resolve.values import UNKNOWN_VALUES, Decl, Instance, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning, meaning_of

_STATEMENTS: Final = ("select", "insert", "update", "delete")
_TYPES: Final = ("type", "ofType", "javaType", "resultType", "parameterType", "typeHandler")
_REFERENCES: Final = ("resultMap", "extends", "refid", "select")
"""Each holds an id, which may follow the namespace of another mapper."""
_OWN_ALIASES: Final = frozenset(
    [
        "string",
        "byte",
        "long",
        "short",
        "int",
        "integer",
        "double",
        "float",
        "boolean",
        "date",
        "decimal",
        "bigdecimal",
        "biginteger",
        "object",
        "map",
        "hashmap",
        "list",
        "arraylist",
        "collection",
        "iterator",
    ]
)
_WORD = re.compile(rb"[\w\x80-\xff]+")
_DEEPEST: Final = 12


def links(code: Code, path: str) -> Iterator[Link]:
    text = code.text(path)
    elements = tags.elements(text)
    if (root := next((each for each in elements if each.name == "mapper"), None)) is not None:
        yield from _Mapper(path, text, elements, root).links(code)


class _Mapper:
    def __init__(self, path: str, text: bytes, elements: list[Element], root: Element) -> None:
        self._path, self._text, self._elements, self._root = path, text, elements, root
        self._namespace = self._value(root, "namespace")
        self._tops: dict[Element | None, Element] = {}
        """For each element, the statement, fragment or result map that holds it."""
        self._includers: dict[str, list[Element]] = defaultdict(list)
        for each in elements:
            top = self._tops[each] = (
                each if each.parent is root else self._tops.get(each.parent, each)
            )
            if each.name == "include":
                fragment = self._value(each, "refid").removeprefix(f"{self._namespace}.")
                self._includers[fragment].append(top)

    def _value(self, element: Element, attribute: str) -> str:
        start, end = element.attributes.get(attribute, (0, 0))
        return self._text[start:end].decode(errors="replace").strip()

    def _words(self, span: Span) -> Iterator[tuple[str, Span]]:
        """Each step of a dotted name, as the name up to there."""
        for word in _WORD.finditer(self._text, span[0], min(span[1], span[0] + 500)):
            yield self._text[span[0] : word.end()].decode(errors="replace").strip(), word.span()

    def _link(self, span: Span, meaning: Callable[[Code], Meaning]) -> Link:
        return Link(self._path, *span, self._text[slice(*span)].decode(errors="replace"), meaning)

    def links(self, code: Code) -> Iterator[Link]:
        scopes: dict[Element | None, Scope] = {}
        for each in self._elements:
            yield from self._named(each)
            top = self._tops[each]
            if top.name not in (*_STATEMENTS, "sql"):
                continue
            if each is top:
                scopes[each.parent] = Scope(partial(self._methods_of, top), {})
            scope = scopes[each.parent]
            for attribute in "test", "collection", "keyProperty", "value":
                span = each.attributes.get(attribute)
                if span and (attribute != "value" or each.name == "bind"):
                    is_set = attribute == "keyProperty"
                    yield from parameters.in_expression(code, self._path, span, scope, is_set)
            if each.name == "bind":  # Its variable lasts for what follows it.
                items = {**scope.items, self._value(each, "name"): None}
                scopes[each.parent] = scope._replace(items=items)
            scopes[each] = self._within(each, scope)
            for span in each.texts:
                yield from parameters.in_sql(code, self._path, span, scopes[each])

    def _within(self, element: Element, scope: Scope) -> Scope:
        """A loop adds its variables."""
        if element.name != "foreach":
            return scope
        over = expressions.whole(self._text, *element.attributes.get("collection", (0, 0)))
        own = {self._value(element, "index"): None, self._value(element, "item"): (over, scope)}
        return scope._replace(items={**scope.items, **own})

    def _named(self, element: Element) -> Iterator[Link]:
        """The classes, methods and properties that its attributes name."""
        for attribute, span in element.attributes.items():
            words = list(self._words(span))
            if attribute in (*_TYPES, "namespace", *_REFERENCES):
                is_type = attribute in _TYPES
                for name, word in words[:-1] if attribute in _REFERENCES else words:
                    if name.rpartition(".")[2][:1].isupper() or word == words[-1][1]:
                        yield self._link(word, partial(_class, name, is_type))
            is_id = attribute == "id" and element.name in _STATEMENTS
            if words and (is_id or attribute == "select"):
                yield self._link(words[-1][1], partial(self._statement, words[-1][0]))
            elif attribute == "property" and self._tops[element].name == "resultMap":
                for name, word in words:
                    meaning = partial(self._property, element, name, word == words[-1][1])
                    yield self._link(word, meaning)

    def _methods(self, code: Code, name: str) -> list[Decl]:
        namespace, _, own = name.rpartition(".")
        mappers = tuple(map(Instance, _classes(code, namespace or self._namespace, False)))
        found = code.r.member(mappers, own).decls if mappers else []
        return [decl for decl in found if decl.binding.kind == "method"]

    def _statement(self, name: str, code: Code) -> Meaning:
        """Overloads share a statement, and an inherited method has one in each heir's mapper."""
        methods = self._methods(code, name)
        return Meaning(tuple(methods), (), len(methods) == 1) if methods else UNKNOWN_MEANING

    def _methods_of(self, top: Element, code: Code) -> list[Decl]:
        """A fragment of SQL serves the statements that include it."""
        reached = [top]
        for each in reached:
            includers = (
                self._includers.get(self._value(each, "id"), ()) if each.name == "sql" else ()
            )
            reached += [other for other in dict.fromkeys(includers) if other not in reached]
        names = [self._value(each, "id") for each in reached if each.name in _STATEMENTS]
        return [method for name in names for method in self._methods(code, name)]

    def _property(self, element: Element, name: str, is_last: bool, code: Code) -> Meaning:
        *before, own = name.split(".")
        owners = beans.read(code, self._mapped(code, element.parent, 0), before)
        found = (beans.writer if is_last else beans.reader)(code, owners, own)
        return beans.named_as(own, meaning_of(found))

    def _mapped(self, code: Code, element: Element | None, depth: int) -> Values:
        """The type whose properties an element's children set."""
        if element is None or depth > _DEEPEST:
            return UNKNOWN_VALUES
        own = ("ofType",) if element.name == "collection" else ("type", "resultType", "javaType")
        names = [self._value(element, each) for each in own if element.name != "discriminator"]
        if name := next(filter(None, names), ""):
            return tuple(map(Instance, _classes(code, name, True))) or UNKNOWN_VALUES
        owners = self._mapped(code, element.parent, depth + 1)
        if not (name := self._value(element, "property")):
            return owners
        held = beans.read(code, owners, name.split("."))
        return code.r.project(held, "element") if element.name == "collection" else held


def _classes(code: Code, name: str, may_be_alias: bool) -> list[Decl]:
    """A type's alias is its simple name, in any case."""
    if "." in name or not may_be_alias:
        found = sources.classes_named(code, name)
        return found if "." in name else [d for d in found if "" in d.unit.facts.shared]
    is_builtin = name.lower() in _OWN_ALIASES
    return [] if is_builtin else sources.classes_named(code, beans.capitalized(name))


def _class(name: str, may_be_alias: bool, code: Code) -> Meaning:
    found = _classes(code, name, may_be_alias)
    if not found:
        return UNKNOWN_MEANING
    is_alias = may_be_alias and "." not in name
    is_certain = len(found) == 1 and not (is_alias and _may_be_declared(code, name, found[0]))
    return Meaning(tuple(found), (), is_certain)


def _may_be_declared(code: Code, alias: str, decl: Decl) -> bool:
    """An alias that is spelled out somewhere does not follow its class's name."""
    term = code.term_of(decl)
    is_marked = term and annotations.find(code, term, "Alias", package=parameters.PACKAGE)
    return bool(is_marked) or any(code.mentions(path, alias) for path in _configurations(code))


@remembered
def _configurations(code: Code) -> list[str]:
    return [path for path in code.snapshot.xml_files if code.mentions(path, "typeAlias")]
