"""Tell apart the times that one call is made: for each row of a table, and by each caller.

    for _, each := range []Route{{"GET", "/a", a}, {"PUT", "/b", b}} {
        router.Handle(each.Method, each.Path, each.Handler)
    }

Followed one by one, the arguments would give each method with each path and each handler.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple

from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.strings import Strings

_DEEPEST: Final = 4
_MOST: Final = 2000


class Situation(NamedTuple):
    place: Term
    """The call itself, the row, or the call of the function that wraps it."""
    given: dict[Term, Source]

    def of(self, term: Term) -> Source:
        return Source(term, self.given)

    def strings(self, code: Code, term: Term | None) -> list[str]:
        return Strings(code, to_callers=True).of(self.of(term)) if term else []


def situations(code: Code, call: Source, *strings: Term | None) -> list[Situation]:
    """Those that make a difference to some of a call's strings."""
    found, pending = [], [(call.term, Situation(call.term, dict(call.given)), 0)]
    for seen, (latest, each, depth) in enumerate(pending):
        wider: list[tuple[Term, Situation, int]] = []
        if depth < _DEEPEST and seen < _MOST and any(t and t.kind != "text" for t in strings):
            if loop := latest.enclosing("loop"):
                rows = _rows(code, loop)
                wider = [(loop, _with(each, row, given), depth + 1) for row, given in rows]
            if not wider:
                calls = _callers(code, [each.of(term) for term in strings if term])
                wider = [(outer, _with(each, outer, given), depth + 1) for outer, given in calls]
        pending += wider
        found += [] if wider else [each]
    return found


def _with(known: Situation, place: Term, added: dict[Term, Term]) -> Situation:
    """What was given before is in terms of what is given now."""
    given: dict[Term, Source] = {}
    for name, (value, outer) in known.given.items():
        given[name] = Source(value, given if outer is known.given or not outer else outer)
    given.update({name: Source(value, given) for name, value in added.items()})
    return Situation(place, given)


def _callers(code: Code, strings: list[Source]) -> Iterator[tuple[Term, dict[Term, Term]]]:
    evaluated = Strings(code, to_callers=False)
    for each in strings:
        evaluated.of(each)
    if evaluated.unfilled and (function := evaluated.unfilled[-1].parent):
        for call in flow.calls_of(code, function):
            yield call, flow.arguments_of(code, call, function)


def _rows(code: Code, loop: Term) -> Iterator[tuple[Term, dict[Term, Term]]]:
    """Each, with what the loop's variables and their fields then stand for."""
    variable, listed, *body = loop.parts
    tables = [each for each in flow.sources(code, listed) if each.kind in ("map", "list", "join")]
    members = [t for t in loop.walk() if t.kind == "member" and t.parts[0].text == variable.text]
    for table in tables:
        for row in table.keywords or flow.elements(code, table):
            value = row.value if row.kind == "pair" and row.value else row
            given = {variable: value}
            if row.kind == "pair" and body and body[0].start < variable.start:
                given[body[0]] = row.parts[0]
            given.update(zip(variable.parts, value.parts, strict=False))
            given.update({each: cell for each in members if (cell := _cell(code, value, each))})
            yield row, given


def _cell(code: Code, row: Term, member: Term) -> Term | None:
    for made in flow.sources(code, row):
        if made.keywords:
            return made.keyword(member.text)
        cells = made.parts if made.kind == "list" else made.arguments
        for field in code.decls(member) if made.kind == "list" or made.type else ():
            listed = [field.unit.bindings[n] for each in field.scope.names.values() for n in each]
            position = sum(b.kind == "field" and b.at < field.binding.at for b in listed)
            return cells[position] if position < len(cells) else None
    return None
