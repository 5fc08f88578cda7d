"""The links in a template's tags: selectors, and the inputs and outputs of a child."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Final, NamedTuple

from lodemap_index.frameworks.typescript.angular import directives
from lodemap_index.frameworks.typescript.angular.directives import Direction, Directive, Port
from lodemap_index.languages.typescript.markup import Tag
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning, Respell
from lodemap_index.wiring.templates import Step

CHANGE: Final = "Change"
_ATTRIBUTE = re.compile(r"(\[\(|bindon-|\(|on-|\[|bind-|\*|)([\w$-]+)[)\]]*")
_BOTH_WAYS = ("[(", "bindon-")
_RESPELLINGS: dict[str, Respell] = {
    "name": str,
    "change": lambda new: new + CHANGE,
    "alias": None,
    "by hand": lambda new: "",
}


class _Binding(NamedTuple):
    name: str
    direction: Direction
    is_two_way: bool


def links_of(code: Code, path: str, host: str, tag: Tag) -> Iterator[Link]:
    found = [(a.at, m) for a in tag.attributes if (m := _ATTRIBUTE.fullmatch(a.name))]
    names = [tag.name, *(m[2] for _, m in found)]
    if not any(directives.is_known(code, name) for name in names):
        return
    applied = partial(_applied, host, names)
    steps = [Step(m[2], at + m.start(2), at + m.end(2)) for at, m in found]
    for step in Step(tag.name, *tag.span), *steps:
        if directives.is_known(code, step.name):
            yield Link(path, *step[1:3], step.name, partial(_selected, applied, step.name), None)
    for step, (_, m) in zip(steps, found, strict=True):
        bound = [_Binding(step.name, "out" if m[1] in ("(", "on-") else "in", m[1] in _BOTH_WAYS)]
        if m[1] in _BOTH_WAYS:
            bound.append(_Binding(step.name + CHANGE, "out", is_two_way=True))
        # How a rename respells it is known only with the child, so there is a link for each way.
        for binding, (way, respell) in product(bound, _RESPELLINGS.items()):
            yield Link(
                path, *step[1:3], binding.name, partial(_port, applied, binding, way), respell
            )


def pipe_link(path: str, host: str, step: Step) -> Link:
    def meaning(code: Code) -> Meaning:
        return _one_of([d for d in directives.named(code, step.name, host) if d.kind == "Pipe"])

    return Link(path, step.start, step.end, step.name, meaning, None)


def _applied(host: str, names: list[str], code: Code) -> list[Directive]:
    every = (each for name in names for each in directives.named(code, name, host))
    return [d for d in dict.fromkeys(every) if d.kind != "Pipe" and d.selects(names[0], names[1:])]


def _selected(applied: Callable[[Code], list[Directive]], word: str, code: Code) -> Meaning:
    return _one_of([each for each in applied(code) if word in each.words])


def _one_of(found: list[Directive]) -> Meaning:
    return Meaning(tuple(each.decl for each in found), (), len(found) == 1)


def _port(
    applied: Callable[[Code], list[Directive]], binding: _Binding, way: str, code: Code
) -> Meaning:
    found = [
        (directive, port)
        for directive in applied(code)
        for port in directives.ports_of(code, directive.decl)
        if (port.name, port.direction) == binding[:2]
    ]
    members = tuple(port.member for each, port in found if _way(each, port, binding, code) == way)
    is_one = len({directive for directive, _ in found}) == 1
    return Meaning(members, (), is_one) if members else UNKNOWN_MEANING


def _way(directive: Directive, port: Port, binding: _Binding, code: Code) -> str:
    ports = directives.ports_of(code, directive.decl)
    is_model = len({each.direction for each in ports if each.member == port.member}) > 1
    if port.is_aliased or (is_model and binding.is_two_way and port.direction == "out"):
        return "alias"
    # The selector, or the other half of the pair, would have to change with it.
    if port.name in directive.words or (binding.is_two_way and not is_model):
        return "by hand"
    return "change" if is_model and port.direction == "out" else "name"
