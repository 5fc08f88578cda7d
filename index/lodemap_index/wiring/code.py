"""The workspace as a framework's rules see it: files, their terms, and what those resolve to."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec, resolve_name
from typing import Any, Concatenate, ParamSpec, TypeVar

from lodemap_index.db.query import Query
from lodemap_index.files.text.words import needle
from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.model.exprs import Call
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.outline import Outline
from lodemap_index.model.terms import Term, TermKind, Terms
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.resolve.inputs import Input, Reads
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Resolution,
    Unit,
    Values,
    union,
)
from lodemap_index.wiring.remembering import recall
from lodemap_index.wiring.watched_snapshot import WatchedSnapshot

P = ParamSpec("P")
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_SEPARATORS = re.compile(r"::|[/\\]")


class Code:
    def __init__(self, query: Query) -> None:
        self.query, self.r = query, query.resolver
        self.snapshot = WatchedSnapshot(query.snapshot, self.r)
        self._sites: dict[tuple[Unit, int, bool], tuple[Unit, Site] | None] = {}

    def text(self, path: str) -> bytes:
        return self.snapshot.source(path).data

    def language_of(self, path: str) -> str:
        """Its name; empty for a file that is not code."""
        return language.name if (language := self.snapshot.language(path)) else ""

    def mentions(self, path: str, *words: str) -> bool:
        """Whether a file of any kind has one of some words."""
        held = self.snapshot.vocabulary(path)
        return any(needle(word) in held for word in words)

    def files(
        self, language: str, *words: str, having: re.Pattern[bytes] | None = None
    ) -> list[str]:
        """A shortlist: a language's files that have one of some words, and a match of a pattern."""
        paths = sorted({path for word in words for path in self.snapshot.mentioning(word)})
        paths = [path for path in paths if self.language_of(path) == language]
        return [path for path in paths if having is None or having.search(self.text(path))]

    def is_in_string(self, path: str, offset: int) -> bool:
        return self.query.unit(path).facts.regions("string").around(offset) is not None

    def terms(self, path: str) -> Terms:
        self.r.read(Input.TEXT, path)
        return self.keep(self.query.terms(path))

    def keep(self, terms: Terms) -> Terms:
        """For as long as records may hold some of them."""
        self.r.memo.terms.add(terms)
        return terms

    def outline(self, path: str) -> Outline:
        self.r.read(Input.TEXT, path)
        return self.query.outline(path)

    def find(self, paths: Sequence[str], kind: TermKind, *names: str) -> Iterator[Term]:
        """In some code files, the terms of a kind; with names, those that have one of them."""
        for path in self.each(paths):
            yield from self.terms(path).of_kind(kind, *names)

    def calls(self, language: str, *names: str) -> Iterator[Term]:
        """Of rare names: every file that has one of them is read."""
        return self.find(self.files(language, *names), "call", *names)

    def each(self, paths: Sequence[str]) -> Iterator[str]:
        """Files of any kind, with the code among them parsed side by side; fewer out of time."""
        self.query.prepare_terms([p for p in paths if has_terms(self.snapshot.language(p))])
        return iter(paths) if self.r.is_evaluating else self.query.in_time(paths)

    def site(self, term: Term) -> tuple[Unit, Site] | None:
        """That of a term's name, or of a call's callee."""
        if term.callee.kind in ("text", "constant", "file") or not term.text or term.at < 0:
            return None
        unit, declares = self.query.unit(term.path), term.kind in ("function", "class", "parameter")
        if (key := (unit, term.at, declares)) not in self._sites:
            sites = [s for s in unit.facts.sites_at(term.at) if s.start <= term.at < s.end]
            # One word may be a key and a variable, or declare and use.
            sites.sort(key=lambda s: ((s.role == Role.DECLARE) != declares, s.role == Role.KEY))
            self._sites[key] = (unit, sites[0]) if sites else None
        return self._sites[key]

    def resolve(self, term: Term) -> Resolution:
        return _resolved(self, term, term.at, term.text)

    def decls(self, term: Term | None) -> list[Decl]:
        """Ours that a term names, calls or declares."""
        if term is None or (found := self.site(term)) is None:
            return []
        unit, site = found
        resolved = self.r.site(unit, site)
        if resolved.decls or site.role != Role.KEY:
            suspects = list(dict.fromkeys(resolved.suspects)) if site.role == Role.CALL else []
            return resolved.decls or [each for each in suspects if self.is_extension(each)]
        # A key that no type of ours asks for declares itself.
        return [Decl(unit, s.node) for s in unit.facts.sites_at(term.at) if s.role == Role.DECLARE]

    def values(self, term: Term | None) -> Values:
        """A term's types, as the resolver has them."""
        if term is not None and term.kind == "choice":
            return union(self.values(part) for part in term.parts if part.kind != "condition")
        if term is None or (found := self.site(term)) is None:
            return UNKNOWN_VALUES
        unit, site = found
        if term.kind != "call":
            named = self.r.values_of(self.r.site(unit, site))
            return self.r.project(named, "instance") if term.kind == "type" else named
        return (
            self.r.value(unit, _call_of(unit, site))
            if term.callee.kind != "call"
            else UNKNOWN_VALUES
        )

    def term_of(self, decl: Decl) -> Term | None:
        """The function, class or parameter that a declaration is, or the name that it assigns."""
        if (
            not decl.is_ours
            or not self.snapshot.has(decl.unit.path)
            or not has_terms(decl.unit.language)
        ):
            return None
        terms = self.terms(decl.unit.path)
        return terms.root if decl.number == MODULE_BINDING else terms.at(decl.binding.at)

    def is_extension(self, decl: Decl) -> bool:
        is_method = decl.binding.kind == "method" and decl.unit.language.extension_hint
        return bool(is_method) and has_this(self.term_of(decl))

    def name_in(self, term: Term | None, *packages: str) -> str:
        """The name that a library gives to what a term names or calls, if it is one of these.

        So it is `APIRouter` for `Router()` after `from fastapi import APIRouter as Router`. A
        package is given with dots, whatever the language writes, and covers those below it.
        """
        if term is None or (found := self.site(term)) is None or found[1].role == Role.DECLARE:
            return ""
        unit, site = found
        if (name := _name_in(self, unit, site.node, packages)) is not None:
            return name
        if term.callee.kind != "name" or self.r.site(unit, site).decls:
            return ""
        # A star import, or one for the whole project, does not spell the name.
        is_near = unit.language.semantics.uses_without_imports or any(
            self.mentions(term.path, package.partition(".")[0]) for package in packages
        )
        return term.text if is_near else ""

    def bases_in(self, decl: Decl, *packages: str) -> list[str]:
        """As `name_in`, for the libraries' classes that a class of ours derives from."""
        ours = [each for each in ancestry(self.r, decl).classes if each.is_ours]
        names = (_name_in(self, c.unit, base, packages) for c in ours for base in c.binding.bases)
        return [name for name in names if name]


def has_this(function: Term | None) -> bool:
    """An extension method's receiver is mostly a library's value, whose type is not known."""
    first = function.of_kind("parameter")[:1] if function else []
    return any(word.text == "this" for each in first for word in each.of_kind("annotation"))


def _name_in(code: Code, unit: Unit, expr: int, packages: Sequence[str]) -> str | None:
    if (imported := imported_name(code.r, unit, expr)) is None:
        return None
    dotted = _SEPARATORS.sub(".", imported.dotted)
    is_inside = any(f"{dotted}.".startswith(f"{_SEPARATORS.sub('.', p)}.") for p in packages)
    return dotted.rpartition(".")[2] if is_inside else ""


def _call_of(unit: Unit, site: Site) -> int:
    """The call whose callee a site is. It is lowered after the callee, and mostly right after."""
    applied: int = getattr(unit.exprs[site.node], "applied", -1)
    if applied >= 0 and isinstance(unit.exprs[applied], Call):
        return applied
    for number in range(site.node + 1, site.node + 200):
        try:
            if isinstance(call := unit.exprs[number], Call) and call.callee == site.node:
                return number
        except IndexError:
            break
    return -1


def remembered(compute: Callable[Concatenate[Code, P], T]) -> Callable[Concatenate[Code, P], T]:
    """Keep a function's results until what they rest on changes. Arguments go by position.

    It has to read the workspace through its `Code` alone, which notes what it reads.
    """

    @wraps(compute)
    def lookup(code: Code, /, *args: P.args, **kwargs: P.kwargs) -> T:
        # The resolver has to see what its own entries rest on, and may be within a cycle.
        if code.r.is_evaluating:
            return compute(code, *args, **kwargs)
        found: T = recall(code, (compute, args)).result
        return found

    return lookup


@remembered
def _resolved(code: Code, term: Term, *spelled: int | str) -> Resolution:
    """Terms that the code does not spell may have one extent, and differ in their names."""
    return code.r.site(*site) if (site := code.site(term)) else UNRESOLVED


def memoized(default: Any) -> Callable[[Callable[[Code, K], T]], Callable[[Code, K], T]]:
    """As `remembered`, for what the resolver's hooks ask. A cycle first assumes the default.

    A result is never None, and holds no terms, which would keep their whole file alive.
    """

    def decorate(compute: Callable[[Code, K], T]) -> Callable[[Code, K], T]:
        @wraps(compute)
        def lookup(code: Code, key: K) -> T:
            table: dict[K, tuple[T, Reads]] = code.r.memo.tables[compute]
            if (known := table.get(key)) is not None:
                code.r.reads |= known[1]
                return known[0]
            assumed: T = default
            return code.r.guarded(compute, table, key, assumed, assumed, lambda: compute(code, key))

        return lookup

    return decorate


@cache
def has_terms(language: Language | None) -> bool:
    return bool(language and signs_of(language) and find_spec(f"{language.package}.terms"))


@cache
def signs_of(language: Language) -> dict[str, list[str]]:
    """For the module of each of its frameworks, the words that show it to be in use."""
    package = f"lodemap_index.frameworks.{language.name}"
    signs = import_module(package).SIGNS if language.name.isalnum() and find_spec(package) else {}
    return {resolve_name(f".{module}", package): words.split() for module, words in signs.items()}
