"""Run a little Python in the head: what a list holds by now, and each time that a call is made."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Final, NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import DATA_KINDS, END
from lodemap_index.model.terms import Term, TermKind
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.strings import HOLE, Strings

_SCOPES: Final[tuple[TermKind, ...]] = ("function", "class", "file")
_CHAINING: Final = ("list", "tuple", "sorted", "chain", "from_iterable", "sum", "reduce")
_DEEPEST: Final = 12
_MOST_WRAPPERS: Final = 2
_MOST_OCCASIONS: Final = 1000


def texts(code: Code, source: Source | None) -> list[str]:
    """The strings that a value may be, and of those the best known."""
    found = Strings(code, to_callers=True).of(source) if source else []
    return [each for each in found if HOLE not in each] or found


def text(code: Code, source: Source | None, default: str = "") -> str:
    return default if source is None or is_constant(source, "None") else texts(code, source)[0]


def is_constant(source: Source | None, spelling: str) -> bool:
    return source is not None and (source.term.kind, source.term.text) == ("constant", spelling)


@remembered
def configured(code: Code, name: str) -> list[Term]:
    """The values that modules and classes assign to a setting's name."""
    paths = code.files(
        "python", name, having=re.compile(rb"\b%b *[+:=]" % re.escape(name.encode()))
    )
    return [
        value
        for each in code.find(paths, "assignment")
        if each.parts[0].kind == "name" and each.parts[0].text == name and (value := each.value)
    ]


class Call(NamedTuple):
    """One occasion of a call. `*args` and `**kwargs` in it stand for what its caller was given."""

    term: Term
    given: Mapping[Term, Source] = {}
    caller: "Call | None" = None

    @property
    def receiver(self) -> Source | None:
        found = self.term.receiver
        if found and found.text in ("self", "super") and self.caller and self.caller.receiver:
            return self.caller.receiver
        return Source(found, self.given) if found else None

    @property
    def arguments(self) -> list[Source]:
        found = [Source(each, self.given) for each in self.term.arguments if each.kind != "spread"]
        spread = [each.parts[0].text for each in self.term.arguments if each.kind == "spread"]
        if self.caller and (names := self._parameters) and spread[:1] and spread[0] in names:
            return found + self.caller.arguments[names.index(spread[0]) :]
        return found

    def keyword(self, *names: str) -> Source | None:
        if found := self.term.keyword(*names):
            return Source(found, self.given)
        if self.caller and any(each.kind == "spread" for each in self.term.arguments):
            return self.caller.keyword(*(name for name in names if name not in self._parameters))
        return None

    def argument(self, position: int, *keywords: str) -> Source | None:
        return self.keyword(*keywords) or next(iter(self.arguments[position:]), None)

    @property
    def _parameters(self) -> list[str]:
        return [each.text for each in _parameters_around(self.term)]


def occasions(code: Code, call: Source, depth: int = 0) -> list[Call]:
    """One for each round of the loops around a call, and each caller whose arguments it uses."""
    term, given = call
    loops = _loops_around(term)
    read = (term, *(loop.parts[1] for loop in loops))
    names = {each.text for whole in read for each in (whole, *whole.walk()) if each.kind == "name"}
    unfilled = [p for p in _parameters_around(term) if p.text in names and p not in given]
    found = []
    if unfilled and depth < _MOST_WRAPPERS and (function := unfilled[0].parent):
        found = [
            entered(code, caller, function, term)
            for each in flow.calls_of(code, function)
            if is_test_file(term.path) or not is_test_file(each.path)
            for caller in occasions(code, Source(each), depth + 1)
        ]
    found = found or [Call(term, given)]
    for loop in loops:
        rounds = (each for outer in found for each in _rounds(code, loop, outer, depth))
        found = list(islice(rounds, _MOST_OCCASIONS))
    return found


def entered(code: Code, caller: Call, function: Term, inner: Term) -> Call:
    """A call in the body of a function that `caller` calls."""
    passed = flow.arguments_of(code, caller.term, function)
    return Call(inner, {name: Source(each, caller.given) for name, each in passed.items()}, caller)


def _parameters_around(term: Term) -> list[Term]:
    is_decorator = term.parent is not None and term.parent.kind == "annotation"
    start = term.enclosing("function", "class") if is_decorator else term
    function = start.enclosing("function") if start else None
    listed = function.of_kind("parameter") if function else []
    return [each for each in listed if each.text not in ("self", "cls")]


def _loops_around(term: Term) -> list[Term]:
    """The outermost first."""
    found: list[Term] = []
    inner = term
    while (above := inner.parent) is not None:
        if above.kind == "loop" and inner not in above.parts[:2]:
            found.insert(0, above)
        elif above.kind == "list" and inner == above.parts[0] != above.parts[-1]:
            found[:0] = above.parts[-1].of_kind("loop")  # Those of a comprehension.
        inner = above
    return [loop for loop in found if loop.parts[1:]]


def _rounds(code: Code, loop: Term, call: Call, depth: int) -> Iterator[Call]:
    target, listed = loop.parts[:2]
    if listed.kind == "call" and listed.text == "items" and listed.receiver:
        maps = flow.follow(code, Source(listed.receiver, call.given))
        each = [Source(p, m.given) for m in maps if m.term.kind == "map" for p in m.term.keywords]
    else:
        found = items(code, Source(listed, call.given), depth=depth + _DEEPEST // 2)
        each = [item for item in found if _is_listed(item.term)]
    for item in each:
        bound = {target: item}
        if target.kind == "list":
            parts = (Source(part, item.given) for part in item.term.parts)
            bound = dict(zip(target.parts, parts, strict=False))
        yield call._replace(given={**call.given, **bound})
    if not each:
        yield call


def _is_listed(item: Term) -> bool:
    return (above := item.parent) is not None and (above.kind == "list" or above.text == "append")


def items(
    code: Code, listed: Source | None, until: Callable[[Term], bool] | None = None, depth: int = 0
) -> Iterator[Source]:
    """What a list holds. A stretch of it that cannot be listed is one item."""

    def stops(term: Term) -> bool:
        return bool((until and until(term)) or history(code, term))

    for term, given in flow.follow(code, listed, until=stops) if listed else ():
        if depth > _DEEPEST or (until and until(term)):
            yield Source(term, given)
        elif statements := history(code, term):
            yield from added_by(code, statements, given, until, depth)
        elif term.kind in ("list", "join", "spread"):
            for part in term.parts:
                if term.kind != "list" or part.kind == "spread":
                    yield from items(code, Source(part, given), until, depth + 1)
                elif part.kind != "condition":
                    yield Source(part, given)
        elif term.kind == "call" and term.text in _CHAINING and term.arguments:
            for each in _chained(code, Source(term, given), depth + 1):
                yield from items(code, each, until, depth + 1)
        else:
            yield Source(term, given)


def _chained(code: Code, call: Source, depth: int) -> Iterator[Source]:
    """The lists that a function of the standard library puts one after another."""
    term, given = call
    for each in term.arguments[term.text == "reduce" :]:
        is_nested = each.kind == "spread" or term.text in ("sum", "reduce", "from_iterable")
        yield from (
            items(code, Source(each, given), None, depth) if is_nested else [Source(each, given)]
        )


def added_by(
    code: Code,
    statements: list[Term],
    given: Mapping[Term, Source],
    until: Callable[[Term], bool] | None = None,
    depth: int = 0,
) -> Iterator[Source]:
    """The items that a list's history puts into it."""
    for each in reversed(statements):
        last = each.arguments[-1] if each.arguments else None
        if each.kind == "call" and each.text in ("append", "insert") and last:
            yield Source(last, given)
        elif each.kind == "call" and each.text == "extend" and last:
            yield from items(code, Source(last, given), until, depth + 1)
        elif each.kind == "assignment" and each.value:
            yield from items(code, Source(each.value, given), until, depth + 1)
        elif each.kind == "parameter":
            yield from items(code, Source(each, given), until, depth + 1)


@remembered
def history(code: Code, term: Term) -> list[Term]:
    """What has assigned or changed a variable by the time that a term reads it, the last first."""
    decls = code.decls(term) if term.kind in ("name", "member") else []
    seen_from = term.enclosing(*_SCOPES) if term.kind == "name" else None
    return history_of(code, decls[-1], term.text, seen_from, term.start) if decls else []


def history_of(code: Code, decl: Decl, name: str, seen_from: Term | None, now: int) -> list[Term]:
    """Assignments, calls of its methods, and last of all the parameter that it may be."""
    is_variable = decl.binding.kind in DATA_KINDS or decl.binding.kind == "parameter"
    declaring = code.term_of(decl) if is_variable else None
    scope = declaring.enclosing(*_SCOPES) if declaring and declaring.kind != "member" else None
    if scope is None:
        return []
    if scope != seen_from:  # What imports it may add to it.
        added = _changes(code, seen_from).get(name, []) if seen_from else []
        earlier = history_of(code, decl, decl.binding.name, scope, END)
        return earlier and [each for each in added[::-1] if each.end <= now] + earlier
    bindings = [decl.unit.bindings[number] for number in decl.scope.names.get(name, ())]
    sure = {each.at for each in bindings if each.certain_until >= min(now, scope.end - 1)}
    found = []
    for statement in reversed(_changes(code, scope).get(name, ())):
        if statement.end <= now:
            found.append(statement)
            if statement.text == "=" and statement.parts[0].at in sure and _is_whole(statement):
                return found
    found += [each for each in scope.of_kind("parameter") if each.text == name]
    return found if any(each.kind == "parameter" or _is_whole(each) for each in found) else []


def _is_whole(statement: Term) -> bool:
    return statement.kind == "assignment" and statement.parts[0].kind == "name"


@remembered
def _changes(code: Code, scope: Term) -> dict[str, list[Term]]:
    found = defaultdict(list)
    for term in scope.walk(skipping=("function", "class")):
        changed = term.receiver if term.kind == "call" else None
        if term.kind == "assignment" and term.value:
            changed = term.parts[0].parts[0] if term.parts[0].kind == "item" else term.parts[0]
        if changed is not None and changed.kind == "name":
            found[changed.text].append(term)
    return found
