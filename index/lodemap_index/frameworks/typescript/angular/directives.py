"""Angular's components, directives and pipes: their selectors, inputs and outputs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final, Literal, NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.typescript.packages import LANGUAGE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl, Instance
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.nearness import all_nearest
from lodemap_index.wiring.strings import string

CORE: Final = "@angular/core"
_MARKS = ("Component", "Directive", "Pipe")
_NAMING = re.compile(rb"""\b(?:selector|name)\s*:\s*['"`]([^'"`]{1,500})""")
_WORD = re.compile(r"[\w-]+")
_SIMPLE = re.compile(r"([\w-]*)((?:\[[^\]]*\])*)")
_ATTRIBUTE = re.compile(r"\[([\w-]+)")

Direction = Literal["in", "out"]
_DECLARING: dict[str, Sequence[Direction]] = {
    **dict.fromkeys(("Input", "input"), ("in",)),
    **dict.fromkeys(("Output", "output", "outputFromObservable"), ("out",)),
    "model": ("in", "out"),
}


class Directive(NamedTuple):
    decl: Decl
    kind: str
    options: Term | None
    selector: str
    """A pipe's name."""

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.selector)

    def selects(self, tag: str, attributes: Sequence[str]) -> bool:
        """Only tags and attributes are compared: nothing else of a selector names the directive."""
        options = (_SIMPLE.match(each.strip()) for each in self.selector.split(","))
        return any(
            found[0]
            and found[1] in ("", tag)
            and set(_ATTRIBUTE.findall(found[2])) <= set(attributes)
            for found in filter(None, options)
        )


class Port(NamedTuple):
    """An input or an output."""

    name: str
    direction: Direction
    member: Decl
    is_aliased: bool


@remembered
def directives_in(code: Code, path: str) -> list[Directive]:
    found = []
    for mark in code.terms(path).of_kind("annotation", *_MARKS):
        for decl in code.decls(mark.parent)[:1] if code.name_in(mark, CORE) else ():
            options = mark.argument(0)
            selector = string(code, flow.entry(code, options, "selector", "name"))
            found.append(Directive(decl, mark.text, options, selector))
    return found


@remembered
def _files_by_word(code: Code) -> dict[str, list[str]]:
    """A shortlist, so that a template does not have every component parsed."""
    found = defaultdict(list)
    for path in code.files(LANGUAGE, *_MARKS):
        texts = (each.decode(errors="replace") for each in _NAMING.findall(code.text(path)))
        for word in {word for text in texts for word in _WORD.findall(text)}:
            found[word].append(path)
    return found


def is_known(code: Code, word: str) -> bool:
    return word in _files_by_word(code)


def named(code: Code, word: str, host: str) -> list[Directive]:
    """Of several with one selector, those that a host imports, or else the nearest."""
    files = [p for p in _files_by_word(code).get(word, ()) if p == host or not is_test_file(p)]
    alike: dict[str, list[Directive]] = defaultdict(list)
    for directive in (d for path in files for d in directives_in(code, path) if word in d.words):
        alike[directive.selector].append(directive)
    return [each for rivals in alike.values() for each in _meant(code, rivals, host)]


def _meant(code: Code, rivals: list[Directive], host: str) -> list[Directive]:
    if rivals[1:]:
        hosts = directives_in(code, host)
        listed = [flow.elements(code, flow.entry(code, each.options, "imports")) for each in hosts]
        imported = {decl for terms in listed for each in terms for decl in code.decls(each)}
        rivals = [each for each in rivals if each.decl in imported] or rivals
    return all_nearest(rivals, lambda each: each.decl.unit.path, host)


@remembered
def ports_of(code: Code, decl: Decl) -> list[Port]:
    """With those of its bases."""
    classes = [each for each in ancestry(code.r, decl).classes if each.is_ours]
    found: list[Port] = []
    for owner, term in ((each, code.term_of(each)) for each in classes):
        for member in term.body if term else ():
            found += _ports(code, member)
        for directive in directives_in(code, owner.unit.path):
            for _, port in listed_ports(code, directive) if directive.decl == owner else ():
                found.append(port)
    return found


def _ports(code: Code, member: Term) -> Iterator[Port]:
    is_field = member.kind == "assignment"
    name, value = (member.parts[0], member.value) if is_field else (member, None)
    marks = [*member.of_kind("annotation"), *([value] if value and value.kind == "call" else [])]
    for mark in marks:
        head = mark.receiver if mark.text == "required" else mark
        kind = code.name_in(head, CORE) if head and head.text in _DECLARING else ""
        given = [flow.entry(code, each, "alias") for each in mark.arguments]
        plain = [
            each for each in mark.arguments[:1] if mark.kind == "annotation" and each.kind != "map"
        ]
        alias = string(code, next(filter(None, given + plain), None))
        for direction in _DECLARING.get(kind, ()):
            public = (alias or name.text) + (
                "Change" if (kind, direction) == ("model", "out") else ""
            )
            yield from (Port(public, direction, each, bool(alias)) for each in code.decls(name)[:1])


def listed_ports(code: Code, directive: Directive) -> Iterator[tuple[Term, Port]]:
    """`inputs: ["member", "member: alias"]`"""
    keys: dict[str, Direction] = {"inputs": "in", "outputs": "out"}
    for key, direction in keys.items():
        for item in flow.elements(code, flow.entry(code, directive.options, key)):
            name, _, alias = item.text.partition(":")
            members = code.r.member((Instance(directive.decl),), name.strip()).decls
            for member in members[:1] if item.kind == "text" else ():
                yield item, Port((alias or name).strip(), direction, member, bool(alias))
