"""Templates whose expressions are a language's own, as in ERB and Blade.

An engine cuts the code out of a template, and joins it into a program with a little text of its
own. The program is parsed as any other, and its terms are moved back to their places.
"""

from abc import abstractmethod
from bisect import bisect_right
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from lodemap_index.model.terms import Term, Terms
from lodemap_index.resolve.values import EXTERNAL, Resolution, Values
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.strings import HOLE
from lodemap_index.wiring.templates import Chain, Local, Step, Template, TemplateEngine

Piece = bytes | tuple[int, int]
"""Text that an engine adds, or a stretch of the template."""
Scope = ChainMap[str, Local]

_MOST_TYPED: Final = 50
_LONGEST_CHAIN: Final = 20
_DEEPEST: Final = 30


def embedded_terms(code: Code, path: str, dialect: str, pieces: Iterable[Piece]) -> Term:
    """The resolver knows nothing of these terms."""
    text, program = code.text(path), bytearray()
    starts, spans = [0], [(0, 0)]
    for piece in pieces:
        if isinstance(piece, tuple):
            starts.append(len(program))
            spans.append(piece)
        program += text[piece[0] : piece[1]] if isinstance(piece, tuple) else piece

    def placed(offset: int) -> int:
        number = bisect_right(starts, offset) - 1
        return min(spans[number][0] + offset - starts[number], spans[number][1])

    root, copies = code.query.terms_of(path, dialect, bytes(program)).root, dict[int, Term]()
    for term in reversed([root, *root.walk()]):
        inner = tuple([copies[id(part)] for part in term.parts])
        places = placed(term.start), placed(term.end), placed(term.at)
        copies[id(term)] = Term(term.kind, *places, term.text, inner)
    return code.keep(Terms(path, copies[id(root)])).root


def spelled(term: Term | None) -> str:
    """A string as far as it is written out, which needs no resolver."""
    pieces = () if term is None else term.parts if term.kind == "join" else (term,)
    return "".join(each.text if each.kind == "text" else HOLE for each in pieces)


class EmbeddingEngine(TemplateEngine):
    @abstractmethod
    def member_of(self, code: Code, receivers: Values, name: str) -> Resolution: ...

    def attribute(self, code: Code, receivers: Values, name: str) -> Resolution:
        """A library's collection may hold ours, so its elements are never taken for its own."""
        found = self.member_of(code, receivers, name)
        return found if found.decls and EXTERNAL not in receivers else found._replace(open=True)

    def respell(self, step: Step) -> Callable[[str], str]:
        """A name may start with a `$` or an `@`, which is not always written."""
        is_written = step.end - step.start == len(step.name.encode())
        sigil = step.name[:1] if is_written and step.name.startswith(("$", "@")) else ""
        return lambda new: sigil + new


class Reader:
    """Gathers a template's chains, each with the variables that are in scope."""

    def __init__(self, root: Term) -> None:
        self.root, self.template = root, Template()
        self.assigned: dict[str, Local] = {}

    def step(self, term: Term) -> Step | None:
        """Of a name, a member or a call; None if it ends the chain."""
        return Step(term.text, term.at, term.text_end, term.kind == "call")

    def bound(self, term: Term, scope: Scope) -> dict[str, Local]:
        """The variables that a function or a loop has for its body."""
        return {each.text: Local() for each in term.of_kind("parameter")}

    def visit_call(self, call: Term, scope: Scope) -> None:
        """Takes note of what a call includes."""

    def chain(self, term: Term | None, scope: Scope) -> Chain | None:
        """That of a whole term, if it is one."""
        links = _links(term) if term else []
        steps = list(self._steps(links))
        return Chain(steps, scope) if steps and len(steps) == len(links) else None

    def local(self, value: Term | None, scope: Scope) -> Local:
        return Local(self.chain(value, scope))

    def read(self) -> Template:
        typed = self._find_assigned()
        pending: list[tuple[Term, Scope]] = [(self.root, ChainMap(self.assigned))]
        while pending:
            term, scope = pending.pop()
            if term.kind == "assignment" and term.parts and term.parts[0] in typed:
                self.assigned[term.parts[0].text] = self.local(term.value, scope)
            elif term.kind == "call":
                self.visit_call(term, scope)
            if _ends_chain(term) and (steps := list(self._steps(_links(term)))):
                self.template.chains.append(Chain(steps, scope))
            inner = scope
            if term.kind in ("function", "loop"):
                if len(scope.maps) > _DEEPEST:
                    continue
                bound = self.bound(term, scope).items()
                inner = scope.new_child({n: Local() if n in self.assigned else v for n, v in bound})
            for number, part in reversed(list(enumerate(term.parts))):
                pending.append((part, scope if term.kind == "loop" and number == 1 else inner))
        return self.template

    def _steps(self, links: list[Term]) -> Iterator[Step]:
        for link in links if links and links[0].callee.kind == "name" else ():
            if (step := self.step(link)) is None:
                return
            yield step

    def _find_assigned(self) -> list[Term]:
        """A variable has a type if it is assigned once, before it is first read."""
        targets, first_read = dict[Term, Term](), dict[str, int]()
        for term in self.root.walk():
            if term.kind == "assignment" and term.parts:
                left = term.parts[0]
                names = left.walk() if left.kind in ("list", "map") else [left]
                targets.update((name, term) for name in names if name.kind == "name")
            elif term.kind == "name" and term not in targets:
                first_read.setdefault(term.text, term.start)
        counts = Counter(name.text for name in targets)
        self.assigned.update(dict.fromkeys(counts, Local()))
        return [
            name
            for name, whole in targets.items()
            if counts[name.text] == 1 and whole.text == "="
            if first_read.get(name.text, whole.end) >= whole.end
        ][:_MOST_TYPED]


def _links(term: Term) -> list[Term]:
    """`a`, `a.b` and `a.b.c()`."""
    found = [term]
    while (receiver := found[-1].receiver) and len(found) < _LONGEST_CHAIN:
        found.append(receiver)
    return found[::-1]


def _ends_chain(term: Term) -> bool:
    above = term.parent
    if term.kind not in ("name", "member", "call") or above is None:
        return False
    return above.kind not in ("call", "member") or above.parts[0] is not term
