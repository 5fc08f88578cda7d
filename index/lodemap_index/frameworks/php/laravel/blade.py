"""Read the PHP in a Blade template: its chains, its variables, and the views that it includes."""

import re
from collections.abc import Iterator

from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.embedded import Piece, Reader, Scope, embedded_terms
from lodemap_index.wiring.inflection import pascal_case
from lodemap_index.wiring.routes import content_of
from lodemap_index.wiring.templates import Inclusion, Local, Step, Template

_OPENING = re.compile(rb"\{\{--|@?\{\{|@?\{!!|<\?php|<\?=|<x-([\w.-]+)|(?<![\w@])@(\w+)([ \t]*\()?")
_CLOSING = {
    b"{{--": b"--}}",
    b"{{": b"}}",
    b"@{{": b"}}",
    b"{!!": b"!!}",
    b"@{!!": b"!!}",
    b"<?php": b"?>",
    b"<?=": b"?>",
    b"@php": b"@endphp",
    b"@verbatim": b"@endverbatim",
}
_IN_ARGUMENTS = re.compile(rb"""[()]|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?""", re.S)
_ATTRIBUTE = re.compile(
    rb"""\s+(?:(:?)([\w:.@$-]+)(?:=(?:"([^"]*+)"|'([^']*+)'))?|\{\{[^}]*+\}\})"""
)
_LONGEST_TAG = 4000
_LOOPS = (b"foreach", b"forelse")
_INCLUDING = {
    **dict.fromkeys(("include", "includeIf", "includeFirst", "extends", "component", "each"), 0),
    **dict.fromkeys(("includeWhen", "includeUnless"), 1),
}
_MARK = "blade_"
"""Before a directive's name, it makes that of a function."""


def is_template(path: str) -> bool:
    return path.endswith(".blade.php")


@remembered
def terms(code: Code, path: str) -> Term:
    return embedded_terms(code, path, "php", [b"<?php ", *_pieces(code.text(path))])


def _pieces(text: bytes) -> Iterator[Piece]:
    at, loops = 0, list[bytes]()
    while found := _OPENING.search(text, at):
        at, word = found.end(), found[2]
        if closing := _CLOSING.get(found[0]):
            end = len(text) if (end := text.find(closing, at)) < 0 else end
            if found[0] in (b"{{", b"{!!", b"<?php", b"<?=", b"@php"):
                yield from ((at, end), b"\n;")
            at = end
        elif found[1]:
            yield from _component(text, found)
        elif found[3]:
            start, at = at - 1, _end_of_arguments(text, at)
            if word in _LOOPS:
                loops.append(word)
                yield from (b"foreach", (start, at), b"{")
            elif word in (b"for", b"php"):
                yield from (word.removesuffix(b"php"), (start, at), b";")
            elif (
                word.decode() in _INCLUDING
                or text.find(b"$", start, at) >= 0
                or b"()" in text[start:at]
            ):
                # CSS has `@media (...)`, which holds neither a variable nor a call.
                yield from (_MARK.encode() + word, (start, at), b";")
        elif loops and (loops[-1], word) in ((b"foreach", b"endforeach"), (b"forelse", b"empty")):
            loops.pop()
            yield b"}"
    yield b"}" * len(loops)


def _end_of_arguments(text: bytes, start: int) -> int:
    depth = 1
    for found in _IN_ARGUMENTS.finditer(text, start):
        depth += {b"(": 1, b")": -1}.get(found[0], 0)
        if not depth:
            return found.end()
    return len(text)


def _component(text: bytes, tag: re.Match[bytes]) -> Iterator[Piece]:
    """`<x-card :book="$b" wide>` becomes `blade_x('card', ['book' => $b, 'wide' => 0])`."""
    yield from (_MARK.encode() + b"x('", tag.span(1), b"', [")
    at = tag.end()
    while found := _ATTRIBUTE.match(text, at, tag.end() + _LONGEST_TAG):
        at, value = found.end(), found.span(3 if found[3] is not None else 4)
        if found[2] and found[2].startswith(b"$"):
            yield from (b"'%b' => " % found[2][1:], found.span(2), b",")
        elif found[2]:
            is_code = found[1] and not found[2].startswith(b":") and value[0] < value[1]
            yield from (b"'%b' => " % found[2], value if is_code else b"0", b",")
    yield b"]);"


def parse(code: Code, path: str) -> Template:
    return _Reader(terms(code, path)).read()


def given_by(array: Term | None) -> dict[str, Term | None]:
    """The variables that an array or `compact` makes, and the terms of their values if written."""
    if array is None:
        return {}
    if (array.kind, array.text) == ("call", "compact"):
        listed = [each for given in array.arguments for each in (given, *given.parts)]
        return {f"${each.text}": each for each in listed if each.kind == "text"}
    return {f"${pair.text}": pair.value for pair in array.keywords if array.kind == "map"}


class _Reader(Reader):
    def read(self) -> Template:
        """A loop's variable outlives it."""
        template = super().read()
        for loop in [term for term in self.root.walk() if term.kind == "loop"]:
            self.assigned.update(dict.fromkeys(self.bound(loop, Scope()), Local()))
        return template

    def step(self, term: Term) -> Step | None:
        """A property is filed with a `$`, as a variable is."""
        step, receiver = super().step(term), term.receiver
        if step is None or term.text.startswith(_MARK):
            return None
        is_constant = receiver and receiver.kind == "name" and not receiver.text.startswith("$")
        return (
            step._replace(name=f"${step.name}")
            if term.kind == "member" and not is_constant
            else step
        )

    def bound(self, term: Term, scope: Scope) -> dict[str, Local]:
        found = super().bound(term, scope)
        if term.kind == "loop" and term.parts[1:]:
            target = term.parts[0]
            found |= {each.text: Local() for each in target.walk() if each.kind == "name"}
            element = target.value if target.kind == "pair" else target
            if element is not None and element.kind == "name":
                found[element.text] = Local(self.chain(term.parts[1], scope), True)
        return found

    def visit_call(self, call: Term, scope: Scope) -> None:
        word, given = call.text.removeprefix(_MARK), call.arguments
        if not call.text.startswith(_MARK) or (word not in _INCLUDING and word != "x"):
            return
        named, array, alias = [*given[_INCLUDING.get(word, 0) :], None, None, None][:3]
        own = {}
        for name, value in given_by(array).items():
            is_compact = array is not None and array.kind == "call"
            value = Term("name", 0, 0, 0, name) if is_compact else value
            own[name[:2] + pascal_case(name[1:])[1:] if "-" in name else name] = self.local(
                value, scope
            )
        if word == "each":
            own = {f"${alias.text}": Local(self.chain(array, scope), True)} if alias else {}
        inherits = word not in ("x", "component", "each")
        for each in (named, *named.parts) if named else ():
            if each.kind == "text" and each.parent and each.parent.kind != "join":
                name = f"components.{each.text}" if word == "x" else each.text
                inner = scope.new_child(own) if inherits else own
                self.template.inclusions.append(
                    Inclusion(name, *content_of(each)[1:], inner, inherits)
                )
