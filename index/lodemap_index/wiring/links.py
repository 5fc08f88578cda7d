"""Find the links at a place, and those that lead to a declaration or to a file."""

import posixpath
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, compress, groupby
from operator import attrgetter
from typing import TypeVar

from lodemap_index.files.text.words import needle
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.exprs import Name
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import PossibleUse
from lodemap_index.resolve.family import Family
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.framework import (
    FILE,
    UNKNOWN_MEANING,
    Framework,
    Link,
    Meaning,
    Respell,
    meaning_of,
)
from lodemap_index.wiring.requests import own_traffic, sends_requests, traffic
from lodemap_index.wiring.routes import Place, route_table
from lodemap_index.wiring.url_patterns import PARAMETER

Found = tuple[Link, Meaning]
W = TypeVar("W", Use, PossibleUse)


def links_between(code: Code, path: str, start: int, end: int) -> list[Found]:
    """Those that touch a stretch of a file, and have a meaning."""
    return _between(code, _reading(code, path), path, start, end)


@remembered
def _reading(code: Code, path: str) -> list[Framework]:
    return [e for e in frameworks(code) if code.snapshot.has(path) and e.reads(code, path)]


def _between(
    code: Code, reading: Iterable[Framework], path: str, start: int, end: int
) -> list[Found]:
    return [
        (link, meaning)
        for framework in reading
        for link in _stretches(code, framework, path).touching(start, end)
        if (meaning := _meaning(code, link)) != UNKNOWN_MEANING
    ]


class _Stretches:
    """A file's links by place, since each of its many words may be asked about."""

    def __init__(self, links: Sequence[Link]) -> None:
        self._links = links
        self._order = sorted(range(len(links)), key=lambda number: links[number].start)
        self._starts = [links[number].start for number in self._order]
        self._furthest = list(accumulate((links[number].end for number in self._order), max))

    def touching(self, start: int, end: int) -> list[Link]:
        near = self._order[bisect_left(self._furthest, start) : bisect_right(self._starts, end)]
        return [link for number in sorted(near) if start <= (link := self._links[number]).end]


@remembered
def _stretches(code: Code, framework: Framework, path: str) -> _Stretches:
    return _Stretches(_in_file(code, framework, path))


def unsettled(code: Code, words: Iterable[W]) -> list[W]:
    """Without those whose meaning a framework knows, so that they are no guess at anything else."""
    found: list[W] = []
    for path, group in groupby(words, attrgetter("path")):
        listed = list(group)
        verdicts = _are_open(code, path, tuple([word[1:3] for word in listed]))
        found += compress(listed, verdicts)
    return found


@remembered
def _are_open(code: Code, path: str, words: tuple[tuple[int, int], ...]) -> list[bool]:
    return [not is_settled(code, path, *word) for word in words]


def is_settled(code: Code, path: str, start: int, end: int) -> bool:
    """Whether a framework knows what a word means."""
    linking = [each for each in _reading(code, path) if _may_link(code, each, path, start, end)]
    found = _between(code, linking, path, start, end)
    return any(
        link.start <= start and end <= link.end and link.name != FILE and meaning.is_certain
        for link, meaning in found
    ) or (not found and _names_a_route(code, path, start, end))


def _may_link(code: Code, framework: Framework, path: str, start: int, end: int) -> bool:
    language = code.snapshot.language(path)
    return not (language and language.is_program) or framework.may_link(code, path, start, end)


def _names_a_route(code: Code, path: str, start: int, end: int) -> bool:
    """Where a route is named after its handler, its name is a link as well."""
    word = code.text(path)[start:end].decode(errors="replace")
    if not sends_requests(code, path) or not _is_in_a_routes_name(code, word):
        return False
    return any(
        fit.is_certain and request.name.encode() == code.text(path)[slice(*request.place[1:])]
        for fit in own_traffic(code, path).in_file.get(path, ())
        if (request := fit.request).place.start <= start and end <= request.place.end
    )


@remembered
def _is_in_a_routes_name(code: Code, word: str) -> bool:
    return any(word in name for name in route_table(code).named)


def remark_on(code: Code, decl: Decl) -> str:
    remarks = (framework.remark(code, decl) for framework in frameworks(code) if decl.is_ours)
    return next(filter(None, remarks), "")


@remembered
def links_to(code: Code, thing: tuple[Decl, ...]) -> list[Found]:
    if not thing[0].is_ours or not frameworks(code):
        return []
    family, found = Family(code.r, thing), [*_to_parameter(code, thing), *_to_namesake(code, thing)]
    generated = {
        name: respell
        for framework in frameworks(code)
        for decl in thing
        for name, respell in framework.generated(code, decl).items()
    }
    found += _at_sites(code, family, thing[0], generated)
    for framework in frameworks(code):
        names = {name for decl in thing for name in framework.spellings(code, decl) if name}
        names.update(generated if names else ())
        paths = {path for decl in thing for path in framework.linking(code, decl)}
        words, own = tuple(sorted(names)), thing[0].binding.name
        holding = _holding(code, framework, names)
        paths.update(path for path in holding if _may_hold_links(code, framework, path, words, own))
        for link in _in_files(code, framework, paths):
            meaning = _meaning(code, link) if link.name in names else UNKNOWN_MEANING
            if any(decl in thing or family.is_related(decl) for decl in meaning.decls):
                respell = generated.get(link.name, link.respell)
                found.append((replace(link, respell=respell), meaning))
    return found


def _at_sites(
    code: Code, family: Family, decl: Decl, generated: Mapping[str, Respell]
) -> Iterator[Found]:
    """The uses of generated members, and those that would be lost if a rename passed them over."""
    r, language = code.r, decl.unit.language
    for name, respell in generated.items():
        for unit in r.units(r.mentioning(name, language), language):
            for site in unit.facts.sites(name):
                if site.role == Role.DECLARE:
                    continue
                if isinstance(unit.exprs[site.node], Name) and not language.semantics.bare_members:
                    continue
                resolved = r.site(unit, site)
                place = Place(unit.path, site.start, site.end)
                if any(family.is_related(each) for each in resolved.decls):
                    yield _found(place, name, meaning_of(resolved), respell, site.role)
                elif resolved.open and not resolved.hits and respell and not name.isalpha():
                    yield _found(place, name, Meaning((decl,), (), False), respell, site.role)


@remembered
def links_to_file(code: Code, target: str) -> list[Found]:
    found = []
    stem = posixpath.basename(target).lstrip("_").partition(".")[0]
    for framework in frameworks(code):
        paths = {*_holding(code, framework, {stem}), *framework.linking_to_file(code, target)}
        for link in _in_files(code, framework, paths):
            if link.name == FILE and target in (meaning := _meaning(code, link)).files:
                found.append((link, meaning))
    return found


def _in_files(code: Code, framework: Framework, paths: Collection[str]) -> Iterator[Link]:
    for path in code.each(sorted(paths)):
        yield from _in_file(code, framework, path)


@remembered
def _in_file(code: Code, framework: Framework, path: str) -> list[Link]:
    return list(framework.links(code, path))


@remembered
def _meaning(code: Code, link: Link) -> Meaning:
    return link.meaning(code)


def _holding(code: Code, framework: Framework, words: Collection[str]) -> list[str]:
    """The files that a framework reads, and that have one of some words."""
    found = {path for word in words for path in code.snapshot.mentioning(word)}
    found.update(path for word in words for path in code.snapshot.others_having(needle(word)))
    return [path for path in sorted(found) if framework in _reading(code, path)]


@remembered
def _may_hold_links(
    code: Code, framework: Framework, path: str, words: tuple[str, ...], name: str
) -> bool:
    """Whether a file's terms are needed. They are not where the resolver explains a name."""
    language = code.snapshot.language(path)
    if not language or not language.is_program:
        return True
    if code.mentions(path, *(word for word in words if word != name)):
        return True
    places = _words(code, Place(path, 0, 2**31), name)
    starts = {start for start, end in places if framework.may_link(code, path, start, end)}
    unit = code.query.unit(path)
    sites = [s for s in unit.facts.sites(name) if s.role != Role.KEY and s.start in starts]
    return bool(starts - {site.start for site in sites if code.r.site(unit, site).hits})


def _words(code: Code, place: Place, word: str) -> list[tuple[int, int]]:
    # A pattern that starts with a lookbehind is tried at every byte.
    pattern = re.compile(rb"%b(?<!\w%b)(?!\w)" % ((re.escape(word.encode()),) * 2))
    return [found.span() for found in pattern.finditer(code.text(place.path), *place[1:])]


def _to_parameter(code: Code, thing: Sequence[Decl]) -> Iterator[Found]:
    """A handler's parameter is named in its route's path, and by code that builds the URL."""
    decl, handler = thing[0], thing[0].owner
    if (
        decl.binding.kind != "parameter"
        or not handler
        or handler.binding.kind not in FUNCTION_KINDS
    ):
        return
    table, name = route_table(code), decl.binding.name
    for number in table.handled_by.get(handler, ()):
        route = table.routes[number]
        for key in route.defaults:
            if code.text(key.path)[key.start : key.end] == name.encode():
                is_own = all(r.handler == handler for r in table.routes if key in r.defaults)
                yield _found(
                    key, name, Meaning((decl,), (), is_own and not route.shares_parameters)
                )
        if not route.written or name not in [m[1] for m in PARAMETER.finditer(route.pattern)]:
            continue
        fits = traffic(code, True).to_route.get(number, ()) if route.name else ()
        for place in route.written:
            # Another handler under the same path would lose its argument.
            is_own = all(r.handler == handler for r in table.routes if place in r.written)
            is_own &= not route.shares_parameters
            for start, end in _words(code, place, name):
                if re.search(rb"(?:[{<:*]|\?P<) ?\Z", code.text(place.path)[start - 3 : start]):
                    yield _found(Place(place.path, start, end), name, Meaning((decl,), (), is_own))
        for place in filter(None, (fit.request.extent for fit in fits)):
            for span in _words(code, place, name):
                if re.match(rb"""["']? *[=:]""", code.text(place.path)[span[1] : span[1] + 4]):
                    yield _found(Place(place.path, *span), name, Meaning((decl,), (), False))


def _to_namesake(code: Code, thing: Sequence[Decl]) -> Iterator[Found]:
    """`url_for("shop.show")` spells the name of the function that the route is named after."""
    named = [decl for decl in thing if decl.binding.kind in ("function", "method", "class")]
    for decl in named:
        table = route_table(code)
        for number in table.named_after.get(decl, ()):
            for request, _, is_certain in traffic(code, True).to_route.get(number, ()):
                naming, (path, start, end) = table.routes[number].naming, request.place
                # A client that is handed the URL does not spell the name.
                if naming and request.extent and 0 <= request.extent.start - end <= 3:
                    kept = request.name.removesuffix(naming.spell(decl.binding.name))
                    is_sure = is_certain and code.text(path)[start:end] == request.name.encode()
                    respell = partial(_respelled, kept, naming.spell)
                    meaning = Meaning((decl,), (), is_sure)
                    yield _found(request.place, decl.binding.name, meaning, respell, Role.REQUEST)


def _respelled(kept: str, spell: Callable[[str], str], name: str) -> str:
    return kept + spell(name)


def _found(
    place: Place, name: str, meaning: Meaning, respell: Respell = str, role: int = Role.WIRING
) -> Found:
    return Link(*place, name, lambda code: meaning, respell, role), meaning
