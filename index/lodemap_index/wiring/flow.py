"""Follow a value back to where it is made: through names, imports, parameters and results."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Final, NamedTuple

from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.uses import find_uses
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, has_terms, has_this, remembered

_MOST_STEPS: Final = 400
_DEEPEST: Final = 24
_DEEPEST_FROZEN: Final = 3

_Frozen = tuple[Term, "tuple[tuple[Term, _Frozen], ...]"]
"""A `Source` that can be a key."""


class Source(NamedTuple):
    """A term, with the arguments of the calls by which it was reached."""

    term: Term
    given: "Mapping[Term, Source]" = {}


def sources(code: Code, term: Term | None) -> list[Term]:
    """The literals, functions, classes, files and libraries' calls that a term's value comes from.

    A parameter stands for itself if a library may be the one to fill it. A name that cannot be
    followed does too.
    """
    return _sources(code, term) if term else []


@remembered
def _sources(code: Code, term: Term) -> list[Term]:
    return list(dict.fromkeys(each.term for each in follow(code, Source(term))))


def follow(
    code: Code,
    start: Source,
    to_callers: bool = True,
    until: Callable[[Term], bool] | None = None,
) -> list[Source]:
    """As `sources`. Without `to_callers`, it stops at a parameter that no call has filled.

    It also stops at any term that `until` holds for.
    """
    if until is None and (frozen := _frozen(start)):
        return _followed(code, frozen, to_callers)
    return _Flow(code, to_callers, until).ends(start, 0)


@remembered
def _followed(code: Code, start: _Frozen, to_callers: bool) -> list[Source]:
    """Many walks meet in one place, such as where a field is written."""
    return _Flow(code, to_callers).ends(_thawed(start), 0)


def _frozen(source: Source, depth: int = 0) -> _Frozen | None:
    """None if it leads back to itself, or has a term that the code does not spell."""
    if depth > _DEEPEST_FROZEN or source.term.parent is None:
        return None
    given = []
    for name, value in source.given.items():
        if (inner := _frozen(value, depth + 1)) is None:
            return None
        given.append((name, inner))
    return source.term, tuple(given)


def _thawed(frozen: _Frozen) -> Source:
    return Source(frozen[0], {name: _thawed(inner) for name, inner in frozen[1]})


def is_call(term: Term) -> bool:
    return term.kind == "call"


def items(code: Code, start: Source) -> list[Source]:
    """As `elements`, but it stops at a call of ours."""
    return list(_Flow(code, True, is_call).items(start, 0))


def results(code: Code, call: Source) -> list[Source]:
    """What the function of ours that is called returns."""
    return list(_Flow(code, True).returned(call, 0))


def runs(code: Code, term: Term) -> list[Mapping[Term, Source]]:
    """What is `given` each time that the loop or the function around a term runs.

    With these, a path and its handler stay together where both come from a table.
    """
    around = term.enclosing("loop", "function")
    if around and around.kind == "function" and around.parent and around.parent.kind == "loop":
        around = around.parent  # The body of a `forEach`.
    if around is None or not around.parts[1:]:
        return [{}]
    if around.kind == "loop":
        return [{around.parts[0]: item} for item in items(code, Source(around.parts[1]))] or [{}]
    passed = [arguments_of(code, call, around) for call in calls_of(code, around)]
    return [{name: Source(value) for name, value in each.items()} for each in passed] or [{}]


def member_of(holder: Term, key: str) -> Term:
    """`holder.key`, which the code does not spell."""
    return Term("member", holder.start, holder.end, -1, key, (holder,), holder.path)


def elements(code: Code, term: Term | None) -> list[Term]:
    """The items of a list, through spreads and concatenation. Anything else is its own one item."""
    return [each.term for each in _Flow(code, True).items(Source(term), 0)] if term else []


def entry(code: Code, term: Term | None, *keys: str) -> Term | None:
    """The value of a key in a map, or of a keyword in the call that makes an object."""
    return next(filter(None, (source.keyword(*keys) for source in sources(code, term))), None)


def function_of(code: Code, term: Term | None) -> Decl | None:
    """The named function or class of ours that a term's value is."""
    made = [source for source in sources(code, term) if source.kind in ("function", "class")]
    decls = [decl for each in made for decl in code.decls(each)] or (
        code.decls(term) if term and term.kind != "call" else []
    )
    return next(iter(decls), None)


def makers(code: Code, term: Term | None, names: Collection[str], *packages: str) -> list[Term]:
    """Those of a term's sources that are objects of some of a library's classes or factories."""
    return [each for each in sources(code, term) if made_as(code, each, names, *packages)]


def made_as(code: Code, source: Term, names: Collection[str], *packages: str) -> str:
    """Which of some names a call calls, or a parameter has for its type; also through our heirs."""
    head = source if source.kind == "call" else source.type if source.kind == "parameter" else None
    classes = [decl for decl in code.decls(head) if decl.binding.kind in CLASS_KINDS]
    found = [name for decl in classes for name in code.bases_in(decl, *packages)]
    return next((name for name in (code.name_in(head, *packages), *found) if name in names), "")


def returns(function: Term) -> list[Term]:
    inner = function.walk(skipping=("function", "class"))
    return [value for term in inner if term.kind == "return" and (value := term.value)]


@remembered
def uses(code: Code, decl: Decl) -> list[tuple[Term, int]]:
    """The names and members that are certain to mean a declaration, each with its role."""
    snapshot, every = code.snapshot, find_uses(code.r, [decl])
    found = every.certain + (every.possible if code.is_extension(decl) else [])
    found = [use for use in found if has_terms(snapshot.language(use.path))]
    # An import is a value only where it is called at once, as in `require("./routes")(app)`.
    found = [
        u for u in found if u.role != Role.IMPORT or code.text(u.path).startswith(b")(", u.end)
    ]
    readable = set(code.each(sorted({use.path for use in found})))
    terms = ((code.terms(u.path).at(u.start), u.role) for u in found if u.path in readable)
    return [(term, role) for term, role in terms if term is not None]


@remembered
def _writes(code: Code, decl: Decl, with_tests: bool) -> list[Term]:
    written = [term for term, role in uses(code, decl) if role in (Role.WRITE, Role.KEY)]
    return [term for term in written if with_tests or not is_test_file(term.path)]


def calls_of(code: Code, function: Term) -> list[Term]:
    named = [term for decl in declared_as(code, function) for term, _ in uses(code, decl)]
    taken = [decl for term in named for decl in _taken_as(code, term)]
    named += [term for decl in taken for term, _ in uses(code, decl)]
    return [
        call for term in dict.fromkeys(named) if (call := term.parent) and _is_call_of(call, term)
    ]


def _surely_running(code: Code, function: Term, calls: list[Term]) -> list[Term]:
    """Where the program calls a method by its own type, one through an interface is another's."""
    own = {decl for decl in declared_as(code, function) if decl.is_member}
    direct = [call for call in calls if not own.isdisjoint(code.decls(call))]
    return [] if all(is_test_file(call.path) for call in direct) else direct


def _taken_as(code: Code, key: Term) -> list[Decl]:
    """The variable in `const { key } = holder`."""
    pair = key.parent
    if pair is None or pair.parent is None or pair.parent.kind != "pattern":
        return []
    unit = code.query.unit(key.path)
    sites = unit.facts.sites_at(pair.parts[-1].at)
    return [Decl(unit, site.node) for site in sites if site.role == Role.DECLARE]


def arguments_of(code: Code, call: Term, function: Term) -> dict[Term, Term]:
    """What a call gives to each of a function's parameters, or their defaults."""
    listed = [each for each in function.of_kind("parameter") if not _is_receiver(code, each)]
    given = ((each, call.argument(n, each.text) or each.value) for n, each in enumerate(listed))
    found = {parameter: value for parameter, value in given if value is not None}
    for position, each in list(enumerate(listed))[-2:]:  # Python's `**kwargs` may follow it.
        if any(decl.binding.flags & Flag.REST for decl in code.decls(each)):
            rest = tuple(call.arguments[position:])
            start = rest[0].start if rest else call.end - 1
            found[each] = Term("list", start, call.end, start, "", rest, call.path)
    if call.receiver and has_this(function):
        found[function.of_kind("parameter")[0]] = call.receiver
    return found


def declared_as(code: Code, function: Term) -> list[Decl]:
    """A function with no name, or a call that makes one, goes by what it is assigned to."""
    above = function.parent
    is_assigned = above and above.kind in ("assignment", "pair") and above.value == function
    has_name = function.kind == "function" and function.text
    return code.decls(above.parts[0] if above and is_assigned and not has_name else function)


def _is_made(decl: Decl) -> bool:
    return decl.binding.kind in CLASS_KINDS or is_constructor(decl)


def _is_asked_for(decl: Decl) -> bool:
    """Whether it is a member of an interface or of an object's type."""
    owner = decl.owner if decl.is_member and decl.binding.value == NONE else None
    return bool(
        owner and owner.binding.kind in ("interface", "object") and decl.binding.kind == "field"
    )


def _is_call_of(call: Term, term: Term) -> bool:
    return call.kind == "call" and call.callee == term


def _is_receiver(code: Code, parameter: Term) -> bool:
    return any(decl.binding.flags & Flag.RECEIVER for decl in code.decls(parameter))


def _writes_before(code: Code, use: Term, decl: Decl) -> tuple[list[Term], bool]:
    """The assignments to a local that may reach a use, and whether one of them always does."""
    found: list[Term] = []
    if use.kind != "name" or use.path != decl.unit.path or decl.is_member:
        return found, False
    for site in sorted(decl.unit.facts.sites(use.text), key=lambda site: -site.start):
        is_earlier = site.role == Role.WRITE and decl.binding.at < site.start < use.start
        target = code.terms(use.path).at(site.start) if is_earlier else None
        write = target.enclosing("assignment") if target else None
        block = write.enclosing("block") if write and write.end <= use.start else None
        if target and block and decl in code.decls(target):
            found.append(target)
            if use.start < block.end:
                return found, True
    return found, False


class _Flow:
    """One walk backwards, with a bound on its steps."""

    def __init__(
        self, code: Code, to_callers: bool, until: Callable[[Term], bool] | None = None
    ) -> None:
        self._code, self._to_callers, self._until, self._steps = code, to_callers, until, 0
        self._running: set[Term] = set()

    def ends(self, source: Source, depth: int) -> list[Source]:
        self._steps += 1
        if source.term in self._running:
            return []
        if (
            depth > _DEEPEST
            or self._steps > _MOST_STEPS
            or (self._until and self._until(source.term))
        ):
            return [source]
        self._running.add(source.term)
        found: list[Source] = []
        for earlier in list(self._before(source, depth)) or [source]:
            found += [source] if earlier is source else self.ends(earlier, depth + 1)
        self._running.remove(source.term)
        return found

    def items(self, source: Source, depth: int) -> Iterator[Source]:
        for term, given in self.ends(source, depth):
            if entries := list(self._entries(Source(term, given), depth)):
                yield from entries
                continue
            if term.kind not in ("list", "join", "spread") or depth > _DEEPEST:
                yield Source(term, given)
                continue
            for part in term.parts:
                if term.kind != "list" or part.kind == "spread":
                    yield from self.items(Source(part, given), depth + 1)
                elif part.kind != "condition":
                    yield Source(part, given)

    def _entries(self, source: Source, depth: int) -> Iterator[Source]:
        """Of `Object.entries(table)`, each as a list of its key and its value."""
        call, given = source
        is_asked = call.kind == "call" and call.text == "entries" and call.arguments
        for table, inner in self.ends(Source(call.parts[1], given), depth + 1) if is_asked else ():
            for pair in table.keywords if table.kind == "map" else ():
                key = Term("text", pair.start, pair.end, pair.at, pair.text, (), pair.path)
                both = key, pair.parts[-1]
                yield Source(
                    Term("list", pair.start, pair.end, pair.at, "", both, pair.path), inner
                )

    def _before(self, source: Source, depth: int) -> Iterator[Source]:
        term, given = source
        match term.kind:
            case "name" | "member" if term in given:
                yield given[term]
            case "choice":
                yield from (Source(part, given) for part in term.parts if part.kind != "condition")
            case "assignment" | "pair" if term.value:
                yield Source(term.value, given)
            case "name" | "member":
                yield from self._named(source, depth)
            case "parameter":
                yield from self._passed(source)
            case "call":
                yield from self.returned(source, depth)
            case "item" if len(term.parts) == 2 and term.parts[1].kind == "text":
                yield from self._entry(Source(term.parts[0], given), term.parts[1].text, depth)

    def _entry(self, holder: Source, key: str, depth: int) -> Iterator[Source]:
        whole = _Flow(self._code, self._to_callers) if self._until is is_call else self
        for term, given in whole.ends(holder, depth + 1) if depth <= _DEEPEST else ():
            if term.kind == "map" and (value := term.keyword(key)):
                yield Source(value, given)
            elif term.kind == "map":
                spread = [inner for each in term.of_kind("spread") for inner in each.parts]
                yield from (
                    s for e in spread for s in self._entry(Source(e, given), key, depth + 1)
                )
            elif term.kind == "call" and any(map(_is_made, self._code.decls(term))):
                decls = self._code.r.member(self._code.values(term), key).decls
                yield from map(Source, filter(None, map(self._code.term_of, decls)))

    def _named(self, source: Source, depth: int) -> Iterator[Source]:
        code, (term, given) = self._code, source
        decls = code.decls(term)
        # What a type asks for has the value that this very holder gives it.
        is_asked_for = all(map(_is_asked_for, decls))
        if term.receiver and (is_asked_for or given):
            yield from (found := list(self._entry(Source(term.receiver, given), term.text, depth)))
            if found or (is_asked_for and not self._to_callers):
                return
        for decl in decls:
            declaring = code.term_of(decl)
            if declaring is None:
                continue
            writes, is_overwritten = _writes_before(code, term, decl)
            yield from (s for t in writes for s in self._assigned(Source(t, given), depth))
            if is_overwritten:
                continue
            if declaring.kind == "name" and declaring in given:  # A loop's variable, in one round.
                yield given[declaring]
            elif decl.binding.kind == "property" and declaring.kind == "function":
                yield from map(Source, returns(declaring))
            elif declaring.kind in ("function", "class", "parameter", "file"):
                yield Source(declaring, given)
            elif assigned := list(self._assigned(Source(declaring, given), depth)):
                yield from assigned
            elif not writes:  # It is declared in one place and given its value in others.
                written = _writes(code, decl, is_test_file(term.path))
                yield from (s for t in written for s in self._assigned(Source(t), depth))

    def _assigned(self, target: Source, depth: int) -> Iterator[Source]:
        """What is assigned to a name where it stands."""
        term, given = target
        if (above := term.parent) is None:
            return
        if above.kind == "list":  # One of several that are assigned at once.
            position = above.parts.index(term)
            for whole in self._assigned(Source(above, given), depth):
                for each in self.ends(whole, depth + 1):
                    if each.term.kind == "list":
                        yield from (Source(p, each.given) for p in each.term.parts[position:][:1])
                    elif not position:  # As in Go's `router, err := New()`.
                        yield each
        elif above.kind == "parameter":
            yield Source(above, given)
        elif above.parent and above.parent.kind == "pattern":
            key = above.parts[0]
            for holder, outer in self._assigned(Source(above.parent, given), depth):
                taken = Term("member", key.start, key.end, key.at, key.text, (holder,), key.path)
                yield Source(taken, outer)
        elif above.parts[0] != term:
            return
        elif term.kind in ("pattern", "list") and term in given:
            yield given[term]
        elif above.kind == "loop" and above.parts[1:]:
            listed = above.parts[1]
            if any(
                e.term.kind in ("list", "join") or any(self._entries(e, depth))
                for e in self.ends(Source(listed, given), depth)
            ):
                yield from self.items(Source(listed, given), depth + 1)
        elif above.kind in ("assignment", "pair") and above.value:
            if above.text == "+=" and above.kind == "assignment":
                yield Source(_joined(above, term, above.value), given)
            else:
                yield Source(above.value, given)

    def _passed(self, source: Source) -> Iterator[Source]:
        code, parameter, function = self._code, source.term, source.term.parent
        if parameter in source.given:
            yield source.given[parameter]
        elif _is_receiver(code, parameter) and not (function and has_this(function)):
            return
        elif provided := self._provided(parameter):
            yield from provided
        elif self._to_callers and function is not None:
            calls = calls_of(code, function)
            running = _surely_running(code, function, calls) or calls
            given = [arguments_of(code, call, function).get(parameter) for call in running]
            yield from map(Source, filter(None, given))
            if sum(len(uses(code, decl)) for decl in declared_as(code, function)) > len(calls):
                yield source

    def _provided(self, parameter: Term) -> list[Source]:
        """A test's parameter is also a use of the fixture that provides it."""
        unit = self._code.query.unit(parameter.path)
        sites = [s for s in unit.facts.sites_at(parameter.at) if s.role == Role.READ]
        decls = [decl for site in sites for decl in self._code.r.site(unit, site).decls]
        providers = [self._code.term_of(d) for d in decls if d.binding.kind in FUNCTION_KINDS]
        return [Source(value) for each in providers if each for value in returns(each)]

    def returned(self, source: Source, depth: int) -> Iterator[Source]:
        code, (call, given) = self._code, source
        if any(is_constructor(decl) for decl in code.decls(call)):
            return
        for function, outer in self.ends(Source(call.callee, given), depth + 1):
            if function.kind == "function":
                passed = arguments_of(code, call, function).items()
                inner = {**outer, **{name: Source(value, given) for name, value in passed}}
                yield from (Source(value, inner) for value in returns(function))


def _joined(assignment: Term, target: Term, value: Term) -> Term:
    """`a += b` gives `a + b`."""
    start, end = assignment.start, assignment.end
    return Term("join", start, end, start, "", (target, value), assignment.path)
