"""What template engines share: type a template's names by the code that renders it.

    render(request, "shelf.html", {"books": Book.objects.all()})
    {% for book in books %}{{ book.author.name }}{% endfor %}

An engine parses the template into chains, here `books` and `book.author.name`, and says that the
call renders it with a context. `book` is a local, an element of the first chain. Each step is then
looked up as a member of the step before it, and is a link.
"""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Final, NamedTuple

from lodemap_index.files.text.words import needle
from lodemap_index.resolve.values import (
    NOTHING,
    UNKNOWN_VALUES,
    UNRESOLVED,
    Function,
    Resolution,
    Values,
    combine,
    union,
)
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import Framework, Link, Meaning, link_to_files, meaning_of
from lodemap_index.wiring.routes import Place

Context = Callable[[Code, str], Resolution]
"""What a name means in a template; `NOTHING` if it is not given. It holds no `Code` of its own."""

_DEEPEST: Final = 8


class Step(NamedTuple):
    name: str
    start: int
    end: int
    is_called: bool = False


class Local(NamedTuple):
    """A template's own variable. With no chain, nothing is known of it."""

    chain: "Chain | None" = None
    is_element: bool = False


@dataclass(frozen=True, eq=False)
class Chain:
    """`a.b.c`, with the variables that are in scope there."""

    steps: Sequence[Step]
    scope: Mapping[str, Local]


class Inclusion(NamedTuple):
    """Of a partial or of a layout, which gets the variables of `scope`."""

    name: str
    start: int
    end: int
    scope: Mapping[str, Local]
    inherits: bool = True
    """Whether it also gets the includer's context."""


@dataclass
class Template:
    chains: list[Chain] = field(default_factory=list)
    inclusions: list[Inclusion] = field(default_factory=list)


class Rendering(NamedTuple):
    """A place in code that renders one of some templates."""

    place: Place
    templates: Sequence[str]
    context: Context


class TemplateEngine(Framework, ABC):
    calls_implicitly = False
    """Whether a step that is a method stands for its result."""

    @abstractmethod
    def is_template(self, code: Code, path: str) -> bool: ...

    @abstractmethod
    def parse(self, code: Code, path: str) -> Template: ...

    @abstractmethod
    def find(self, code: Code, name: str, near: str) -> Sequence[str]:
        """The templates that a name may stand for in a file."""

    @abstractmethod
    def may_render(self, code: Code, path: str) -> bool:
        """Of a code file, without parsing it."""

    @abstractmethod
    def renderings(self, code: Code, path: str) -> Iterable[Rendering]: ...

    def in_every_context(self, code: Code, path: str, name: str) -> Resolution:
        """A helper, or a variable that the framework adds."""
        return NOTHING

    def is_inherited(self, name: str) -> bool:
        """Whether an inclusion that inherits its includer's context gets this name from it."""
        return True

    def attribute(self, code: Code, receivers: Values, name: str) -> Resolution:
        return code.r.member(receivers, name)

    def respell(self, step: Step) -> Callable[[str], str] | None:
        return str

    def reads(self, code: Code, path: str) -> bool:
        return self.is_template(code, path) or self.may_render(code, path)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        if self.may_render(code, path):
            for rendering in renderings(code, self, path):
                yield link_to_files(rendering.place, rendering.templates)
        template = parsed(code, self, path) if self.is_template(code, path) else Template()
        for each in template.inclusions:
            yield link_to_files(Place(path, each.start, each.end), self.find(code, each.name, path))
        for chain in template.chains:
            for count, step in enumerate(chain.steps, 1):
                if count > 1 or step.name not in chain.scope:
                    meaning = partial(_meaning, self, path, chain, count)
                    yield Link(path, step.start, step.end, step.name, meaning, self.respell(step))


@remembered
def parsed(code: Code, engine: TemplateEngine, path: str) -> Template:
    return engine.parse(code, path)


@remembered
def renderings(code: Code, engine: TemplateEngine, path: str) -> list[Rendering]:
    return list(engine.renderings(code, path))


def _meaning(engine: TemplateEngine, path: str, chain: Chain, count: int, code: Code) -> Meaning:
    resolved = Typing(code, engine).resolve(path, chain, count)
    # A variable of the context is no declaration, but may have been named after one.
    return meaning_of(resolved if resolved.hits or count > 1 else UNRESOLVED)


class Typing:
    def __init__(self, code: Code, engine: TemplateEngine) -> None:
        self._code, self._engine = code, engine
        self._entered: list[str] = []
        self._known: dict[tuple[str, str], Resolution] = {}
        """Many ways of inclusion may lead through one template."""

    def resolve(self, path: str, chain: Chain, count: int) -> Resolution:
        """The last of a chain's first few steps."""
        name = chain.steps[count - 1].name
        if count > 1:
            receivers = self.values(path, chain, count - 1)
            return self._engine.attribute(self._code, receivers, name) if receivers else UNRESOLVED
        if name in chain.scope:
            return Resolution((), self._held(path, chain.scope[name]))
        code, engine = self._code, self._engine
        found = self.in_context(path, name) if self._entered else _given(code, engine, path, name)
        found = engine.in_every_context(code, path, name) if found == NOTHING else found
        return UNRESOLVED if found == NOTHING else found

    def values(self, path: str, chain: Chain, count: int) -> Values:
        r = self._code.r
        values = r.values_of(self.resolve(path, chain, count))
        if not (chain.steps[count - 1].is_called or self._engine.calls_implicitly):
            return values
        return union(r.project((v,), "result") if isinstance(v, Function) else (v,) for v in values)

    def _held(self, path: str, local: Local) -> Values:
        if local.chain is None or not local.chain.steps:
            return UNKNOWN_VALUES
        values = self.values(path, local.chain, len(local.chain.steps))
        return self._code.r.project(values, "element") if local.is_element else values

    def in_context(self, path: str, name: str) -> Resolution:
        if path in self._entered or len(self._entered) > _DEEPEST:
            return NOTHING
        if (path, name) not in self._known:
            self._known[path, name] = self._from_users(path, name)
        return self._known[path, name]

    def _from_users(self, path: str, name: str) -> Resolution:
        direct, included = _users(self._code, self._engine, path)
        found = [rendering.context(self._code, name) for rendering in direct]
        self._entered.append(path)
        for includer, each in included:
            if name in each.scope:
                found.append(Resolution((), self._held(includer, each.scope[name])))
            elif each.inherits and self._engine.is_inherited(name):
                found.append(self.in_context(includer, name))
        self._entered.pop()
        if not direct and not included and self._entered:
            return Resolution((), UNKNOWN_VALUES)  # Something that is not known renders it.
        return combine([each for each in found if each != NOTHING] or [NOTHING])


@remembered
def _given(code: Code, engine: TemplateEngine, path: str, name: str) -> Resolution:
    return Typing(code, engine).in_context(path, name)


@remembered
def _users(
    code: Code, engine: TemplateEngine, template: str
) -> tuple[list[Rendering], list[tuple[str, Inclusion]]]:
    """What renders a template, and what includes it."""
    stem = posixpath.basename(template).lstrip("_").partition(".")[0]
    naming = {*code.snapshot.mentioning(stem), *engine.linking_to_file(code, template)}
    paths = code.each([path for path in sorted(naming) if engine.may_render(code, path)])
    direct = [
        e for path in paths for e in renderings(code, engine, path) if template in e.templates
    ]
    word = needle(stem)
    included = [
        (path, each)
        for path, words in _vocabularies(code, engine)
        if path in naming or word in words
        for each in parsed(code, engine, path).inclusions
        if template in engine.find(code, each.name, path)
    ]
    return direct, included


@remembered
def _vocabularies(code: Code, engine: TemplateEngine) -> list[tuple[str, bytes]]:
    return [(path, code.snapshot.vocabulary(path)) for path in templates(code, engine)]


@remembered
def templates(code: Code, engine: TemplateEngine) -> list[str]:
    return [path for path in code.snapshot.ordered if engine.is_template(code, path)]
