"""Look a template's variable up in the dictionaries that code builds for it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from lodemap_index.frameworks.python.evaluation import Call, history, is_constant
from lodemap_index.frameworks.python.sketches import list_of
from lodemap_index.model.declarations import Flag
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import NOTHING, UNKNOWN_VALUES, Decl, Resolution, Values, union
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source

UNKNOWN_VARIABLE: Final = Resolution((), UNKNOWN_VALUES)

_COPYING = ("dict", "Context", "RequestContext", "get_context_data")
_DEEPEST: Final = 8

Entries = Iterator[Source | None]
"""The values that a key is given. None stands for a part of the dictionary that is not known."""


def variable(code: Code, entries: Iterable[Source | None]) -> Resolution:
    found = list(entries)
    if values := [values_of(code, each) for each in found if each]:
        return Resolution((), union(values))
    return UNKNOWN_VARIABLE if found else NOTHING


def values_of(code: Code, source: Source, depth: int = 0) -> Values:
    """As the resolver has them. An untyped parameter has those of its callers' arguments."""
    term, given = source

    def of(each: Term) -> Values:
        return values_of(code, Source(each, given), depth + 1)

    if depth > _DEEPEST:
        return UNKNOWN_VALUES
    if term.kind == "item" and len(term.parts) == 2:
        whole, key = term.parts
        is_slice = key.kind == "other" and b":" in code.text(key.path)[key.start : key.end]
        return of(whole) if is_slice else code.r.project(of(whole), "item", code.values(key))
    if term.kind == "list":
        return (list_of(code, union(of(part) for part in term.parts if part.kind != "condition")),)
    if is_constant(source, "None"):
        return ()
    found = code.values(term)
    declaring = [code.term_of(decl) for decl in code.decls(term)] if term.kind == "name" else []
    if len(declaring) != 1 or not (parameter := declaring[0]) or parameter.kind != "parameter":
        return found
    if found != UNKNOWN_VALUES and parameter not in given:
        return found
    passed = flow.follow(code, Source(parameter, given), until=lambda each: each != parameter)
    return union(values_of(code, each, depth + _DEEPEST // 3) for each in passed)


def returned_by(code: Code, functions: Sequence[Decl], name: str) -> Entries:
    terms = filter(None, map(code.term_of, functions))
    for value in (each for term in terms for each in flow.returns(term)):
        yield from in_dictionary(code, Source(value), name)


def in_dictionary(code: Code, source: Source, name: str, depth: int = 0) -> Entries:
    def stops(term: Term) -> bool:
        return (term.kind == "call" and term.text in _COPYING) or bool(history(code, term))

    if depth > _DEEPEST:
        yield None
        return
    for term, given in flow.follow(code, source, until=stops):
        if statements := history(code, term):
            for each in statements:
                yield from _put_by(code, Source(each, given), name, depth + 1)
        elif term.kind == "map" or (term.kind == "call" and term.text in _COPYING):
            yield from in_arguments(code, Call(term, given), name, depth=depth + 1)
        elif term.kind == "call" and term.text == "locals":
            yield from _local(term, name)
        elif term.kind != "constant":
            yield None


def in_arguments(code: Code, call: Call, name: str, skipped: int = 0, depth: int = 0) -> Entries:
    """Of a literal, or of a call that takes dictionaries and keywords as `dict` does."""
    term, given = call.term, call.given
    if found := call.keyword(name):
        yield found
    elif term.kind == "map" and any(pair.parts[0].kind != "text" for pair in term.keywords):
        yield None
    for each in term.arguments[skipped + (term.text == "RequestContext") :]:
        inner = each.parts[0] if each.kind == "spread" else each
        yield from in_argument(code, call, Source(inner, given), name, depth + 1)


def in_argument(code: Code, call: Call, given: Source, name: str, depth: int = 0) -> Entries:
    """Where it is the `**kwargs` of a function, it also holds the caller's keywords."""
    decls = code.decls(given.term) if given.term.kind == "name" else []
    if (caller := call.caller) is not None and any(map(_is_keyword_rest, decls)):
        named = sum(each.kind != "spread" for each in caller.term.arguments)
        yield from in_arguments(code, caller, name, named, depth + 1)
    yield from in_dictionary(code, given, name, depth)


def _is_keyword_rest(decl: Decl) -> bool:
    return bool(decl.binding.flags & Flag.KEYWORD_REST)


def _put_by(code: Code, statement: Source, name: str, depth: int) -> Entries:
    term, given = statement
    if term.kind == "parameter":
        if not any(map(_is_keyword_rest, code.decls(term))):
            yield from in_dictionary(code, statement, name, depth)
    elif term.kind == "assignment" and term.value and term.parts[0].kind == "item":
        yield from _if_named(term.parts[0].parts[-1], Source(term.value, given), name)
    elif term.kind == "assignment" and term.value:
        yield from in_dictionary(code, Source(term.value, given), name, depth)
    elif term.text in ("update", "push"):
        yield from in_arguments(code, Call(term, given), name, depth=depth)
    elif term.text == "setdefault" and len(term.arguments) == 2:
        yield from _if_named(term.arguments[0], Source(term.arguments[1], given), name)


def _if_named(key: Term, value: Source, name: str) -> Entries:
    if key.kind != "text" or key.text == name:
        yield value if key.kind == "text" else None


def _local(call: Term, name: str) -> Entries:
    function = call.enclosing("function")
    for term in function.walk(skipping=("function", "class")) if function else ():
        is_target = (
            term.parent and term.parent.kind == "assignment" and term.parent.parts[0] == term
        )
        if term.text == name and (term.kind == "parameter" or (term.kind == "name" and is_target)):
            yield Source(term)
