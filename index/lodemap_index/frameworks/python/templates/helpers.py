"""The functions that templates call as filters, tests, tags and globals."""

from collections.abc import Iterator
from typing import NamedTuple

from lodemap_index.frameworks.python.templates.parsing import HelperKind
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import Respell
from lodemap_index.wiring.strings import string


class Helper(NamedTuple):
    kind: HelperKind
    name: str
    decl: Decl
    respell: Respell
    """None if it is registered under a name that is written out."""
    path: str
    """Of the file that registers it."""


def registered(code: Code, method: Term, kind: HelperKind) -> Iterator[Helper]:
    """By a method such as `register.filter`, as a decorator or called, with or without a name."""
    given: list[Term] = []
    named, outer = None, method
    while (above := outer.parent) and above.kind == "call" and above.callee == outer:
        given += above.arguments
        named, outer = named or above.keyword("name"), above
    given = given[1:] if method.text == "inclusion_tag" else given
    given += [above.parent] if above and above.kind == "annotation" and above.parent else []
    named = named or next((each for each in given if each.kind == "text"), None)
    for decl in filter(None, (flow.function_of(code, each) for each in given)):
        name = string(code, named, decl.binding.name)
        yield Helper(kind, name, decl, None if named else str, method.path)
