"""Read the Ruby in a view: its chains of calls, its variables, and the partials that it renders."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.frameworks.ruby.rails.calls import block_of, first_of, option, positional
from lodemap_index.frameworks.ruby.rails.records import ENDS
from lodemap_index.languages.rules import word_set
from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.embedded import Piece, Reader, Scope, embedded_terms
from lodemap_index.wiring.inflection import plural, singular
from lodemap_index.wiring.routes import content_of
from lodemap_index.wiring.templates import Chain, Inclusion, Local, Step, Template

_VIEW = re.compile(r"(?:^|/)app/(?:views|components)/.*\.(?:erb|jbuilder|builder)$")
_OPENING = re.compile(rb"<%(%|#|={1,2}|-)?")
_ITERATING = word_set(
    "each each_with_index each_with_object find_each reverse_each map collect flat_map select"
    " filter filter_map reject detect find sort_by group_by min_by max_by sum any? all? none?"
)


def is_read(path: str) -> bool:
    return bool(_VIEW.search(path))


@remembered
def terms(code: Code, path: str) -> Term:
    text = code.text(path)
    return embedded_terms(
        code, path, "ruby", _tags(text) if path.endswith(".erb") else [(0, len(text))]
    )


def _tags(text: bytes) -> Iterator[Piece]:
    at = 0
    while opening := _OPENING.search(text, at):
        if opening[1] == b"%":
            at = opening.end()
            continue
        if (at := text.find(b"%>", opening.end())) < 0:
            return
        if opening[1] != b"#":
            yield opening.end(), at - (at > opening.end() and text.endswith(b"-", 0, at))
            yield b"\n"


def parse(code: Code, path: str) -> Template:
    return _Reader(terms(code, path)).read()


def partial_name(name: str) -> str:
    folder, last = posixpath.split(name)
    return posixpath.join(folder, f"_{last}")


def locals_of(call: Term) -> list[Term]:
    """The pairs that a `render` gives to its template."""
    given = option(call, "locals")
    if given is None and positional(call):
        return [pair for holder in (call, *call.of_kind("map")) for pair in holder.keywords]
    return given.keywords if given else []


class _Reader(Reader):
    def read(self) -> Template:
        # A rename must not change `title:`, which is also a key.
        keys = {pair.at for pair in self.root.walk() if pair.kind == "pair"}
        chains = [chain for chain in super().read().chains if chain.steps[0].start not in keys]
        # What a view assigns to is still the controller's variable, but of no known type.
        changed = {name for name in self.assigned if name.startswith("@")}
        self.template.chains = [
            Chain(chain.steps[:1], {}) if chain.steps[0].name in changed else chain
            for chain in chains
        ]
        return self.template

    def step(self, term: Term) -> Step | None:
        above = term.parent
        is_setter = above and above.kind == "assignment" and above.parts[0] is term
        is_counted = term.text in ENDS and positional(term)
        return None if term.receiver and (is_setter or is_counted) else super().step(term)

    def bound(self, term: Term, scope: Scope) -> dict[str, Local]:
        found, call = super().bound(term, scope), term.parent
        if term.kind == "loop" and term.parts[1:]:
            found[term.parts[0].text] = Local(self.chain(term.parts[1], scope), True)
        elif call and call.text in _ITERATING and block_of(call) is term:
            is_whole = len(found) == 1 + ("_with_" in call.text)
            for name in list(found)[:1] if is_whole else ():
                found[name] = Local(self.chain(call.receiver, scope), True)
        return found

    def visit_call(self, call: Term, scope: Scope) -> None:
        if call.text not in ("render", "partial!"):
            return
        given = {pair.text: self.local(pair.value, scope) for pair in locals_of(call)}
        whole = option(call, "template")
        if (named := whole or option(call, "partial", "layout") or first_of(call)) is None:
            return
        each, one = option(call, "collection"), option(call, "object")
        if named.kind == "text":
            name = named.text if whole else partial_name(named.text)
        elif named.kind in ("name", "call") and (word := named.text.lstrip("@")).islower():
            name = f"{plural(word)}/_{singular(word)}"
            each, one = (None, named) if singular(word) == word else (named, None)
        else:
            return
        if each or one:
            alias = option(call, "as")
            own = alias.text if alias else posixpath.basename(name).removeprefix("_")
            given[own] = Local(self.chain(each or one, scope), each is not None)
        self.template.inclusions.append(Inclusion(name, *content_of(named)[1:], given))
