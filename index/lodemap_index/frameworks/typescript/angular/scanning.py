"""Scan an Angular template for its elements, and for its expressions with their variables."""

import re
from collections import ChainMap, Counter
from dataclasses import dataclass, field
from typing import Final

from lodemap_index.frameworks.typescript.angular.expressions import Reading, read
from lodemap_index.languages.typescript.markup import VOID, Attribute, MarkupScanner, Span, Tag
from lodemap_index.wiring.templates import Chain, Local, Step

ELEMENT: Final = "<"
"""Before a tag's name, the first step of what `#name` refers to."""

_NEXT = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(/?)([A-Za-z][\w.:-]*)|\{\{|[{}]|@let\s+(?P<variable>[\w$]+)\s*="
    rb"|@(?P<block>else\s+if|if|for|switch|case|defer)\s*\(",
    re.DOTALL,
)
_QUOTED = rb"""'[^'\n]*'|"[^"\n]*"|`[^`]*`"""
_PARENTHESIS = re.compile(rb"%b|[()]" % _QUOTED)
_CLAUSE = re.compile(rb"(?:%b|[^;])++" % _QUOTED)
_INTERPOLATION = re.compile(rb"\{\{((?:(?!\}\}).)*+)", re.DOTALL)
_LOOP = re.compile(rb"\s*(?:let\s+)?([\w$]+)\s+of\b")
_LET = re.compile(rb"(?:\blet\s+|,\s*)([\w$]+)(?:\s*=\s*[\w$]+)?")
_ALIAS = re.compile(rb"\bas\s+([\w$]+)")
_KEY = re.compile(rb"\s*[\w$-]+\s*:?")
_BOUND = ("[", "(", "bind-", "on-", "bindon-")
_DEEPEST: Final = 100


@dataclass
class Template(Reading):
    tags: list[Tag] = field(default_factory=list)
    references: dict[str, Local] = field(default_factory=dict)
    """What `#name` declares, even before the place where it stands."""


def scanned(text: bytes, span: Span) -> Template:
    return _Scanner(b" " * span[0] + text[slice(*span)]).template()


class _Scanner(MarkupScanner):
    def __init__(self, text: bytes) -> None:
        super().__init__(text, "angular")
        self._found = Template()
        self._scope: ChainMap[str, Local] = ChainMap({}, self._found.references)
        self._open: list[tuple[str, ChainMap[str, Local]]] = []
        """The elements and blocks around here, each with the scope outside it."""
        self._open_names: Counter[str] = Counter()

    def template(self) -> Template:
        self._walk()
        if self._found.references:  # Now that it is known which names they hide.
            references, self._found = self._found.references, Template()
            self._found.references.update(references)
            self._at, self._open, self._open_names = 0, [], Counter()
            self._scope = ChainMap({}, self._found.references)
            self._walk()
        return self._found

    def _walk(self) -> None:
        text = self._text
        while found := _NEXT.search(text, self._at):
            self._at = found.end()
            if found[2]:
                for tag in self._element(found):
                    if isinstance(tag, Tag):
                        self._tag(tag)
            elif found[0] == b"{{" and (inner := _INTERPOLATION.match(text, found.start())):
                self._read(inner.span(1))
                self._at = inner.end() + 2
            elif found["variable"] and (clause := _CLAUSE.match(text, self._at)):
                self._declare(found["variable"], Local(self._read(clause.span())))
                self._at = clause.end()
            elif found["block"]:
                self._block(found["block"])
            elif found[0] == b"{":
                self._enter("{")
            elif found[0] == b"}":
                self._close("{")

    def _read(self, span: Span) -> Chain | None:
        return read(self._text, span, self._scope, self._found)

    def _declare(self, name: bytes, local: Local) -> None:
        if (
            len(self._scope.maps) > _DEEPEST
        ):  # It may then be seen too widely, but is found quickly.
            self._scope[name.decode(errors="replace")] = Local()
        else:
            self._scope = self._scope.new_child({name.decode(errors="replace"): local})

    def _enter(self, name: str) -> None:
        self._open.append((name, self._scope))
        self._open_names[name] += 1

    def _close(self, name: str) -> None:
        while self._open_names[name]:
            inner, self._scope = self._open.pop()
            self._open_names[inner] -= 1
            if inner == name:
                return

    def _block(self, keyword: bytes) -> None:
        """From within its parenthesis to within its brace."""
        text, start, depth = self._text, self._at, 1
        self._at = len(text)
        for sign in _PARENTHESIS.finditer(text, start):
            depth += (sign[0] == b"(") - (sign[0] == b")")
            if not depth:
                self._at = sign.end()
                break
        end = self._at - 1
        if brace := re.compile(rb"\s*\{").match(text, self._at):
            self._at = brace.end()
            self._enter("{")
        if keyword != b"defer":
            self._clauses((start, end))
            return
        for trigger in re.compile(rb"\bwhen\s([^;]*)").finditer(text, start, end):
            self._read(trigger.span(1))

    def _clauses(self, span: Span) -> None:
        """`let book of books; trackBy: byId` and `book$ | async as book; else empty`."""
        text, first = self._text, None
        variables: list[tuple[bytes, Local]] = []
        for number, clause in enumerate(_CLAUSE.finditer(text, *span)):
            start, end = clause.span()
            alias = _ALIAS.search(text, start, end)
            end = alias.start() if alias else end
            words = clause[0].split()[:1]
            if not number and (loop := _LOOP.match(text, start, end)):
                first = self._read((loop.end(), end))
                variables.append((loop[1], Local(first, is_element=True)))
            elif words == [b"let"]:
                variables += [(each[1], Local()) for each in _LET.finditer(text, start, end)]
            elif not number:
                first = self._read((start, end))
            elif words != [b"as"] and (key := _KEY.match(text, start, end)):
                while words == [b"track"] and variables:  # It alone sees the item.
                    self._declare(*variables.pop())
                self._read((key.end(), end))
            if alias:
                variables.append(
                    (alias[1], Local(first if not number or words == [b"as"] else None))
                )
        for variable in variables:
            self._declare(*variable)

    def _tag(self, tag: Tag) -> None:
        if not tag.closes:
            self._found.tags.append(tag)
            self._enter(tag.name)
            for attribute in sorted(tag.attributes, key=_order):
                self._attribute(tag, attribute)
        if tag.closes or tag.is_empty or VOID.fullmatch(tag.name):
            self._close(tag.name)

    def _attribute(self, tag: Tag, attribute: Attribute) -> None:
        name, value = attribute.name, attribute.value
        if name.startswith(("#", "ref-")):
            element = Chain([Step(ELEMENT + tag.name, *tag.span)], {})
            self._found.references[name.removeprefix("#").removeprefix("ref-")] = Local(
                None if value else element
            )
        elif name.startswith("let-"):
            self._declare(name.removeprefix("let-").encode(), Local())
        elif value and name.startswith("*"):
            self._clauses(value)
        elif value and name.startswith(_BOUND):
            self._read(value)
        elif value:
            for found in _INTERPOLATION.finditer(self._text, *value):
                self._read(found.span(1))


def _order(attribute: Attribute) -> int:
    """A structural directive's variables are seen by the others, and `let-` only inside."""
    return attribute.name.startswith("let-") - attribute.name.startswith("*")
