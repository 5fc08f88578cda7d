"""The workspace as a framework's rules see it: files, their terms, and what those resolve to."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, wraps
from importlib import import_module
from importlib.util import find_spec, resolve_name
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from lodemap_index.db.query import Query
from lodemap_index.files.text.words import needle
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.model.exprs import Call
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.terms import Term, TermKind, Terms
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Extension
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Resolution,
    Unit,
    Values,
    union,
)
from lodemap_index.wiring.framework import Framework

P = ParamSpec("P")
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_SEPARATORS = re.compile(r"::|[/\\]")


class Code:
    def __init__(self, query: Query) -> None:
        self.query, self.snapshot, self.r = query, query.snapshot, query.resolver
        self.known: dict[Hashable, Any] = self.snapshot.wiring.setdefault(self.r.memo, {})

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
        if self.r.is_evaluating:
            self.r.memo.names_listed.update(words)
        paths = sorted({path for word in words for path in self.snapshot.mentioning(word)})
        paths = [path for path in paths if self.language_of(path) == language]
        if having is not None and self.r.is_evaluating:
            self.r.memo.files_read.update(paths)
        return [path for path in paths if having is None or having.search(self.text(path))]

    def terms(self, path: str) -> Terms:
        self.query.unit(path)  # So that an entry of the memo is known to rest on the file.
        return self.query.terms(path)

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
        unit = self.query.unit(term.path)
        sites = [site for site in unit.facts.sites_at(term.at) if site.start <= term.at < site.end]
        declares = term.kind in ("function", "class", "parameter")
        # One word may be a key and a variable, or declare and use.
        sites.sort(key=lambda s: ((s.role == Role.DECLARE) != declares, s.role == Role.KEY))
        return (unit, sites[0]) if sites else None

    def resolve(self, term: Term) -> Resolution:
        key = term.path, term.at, term.kind, term.text
        known = {} if self.r.is_evaluating else self.known.setdefault(Resolution, {})
        if (found := known.get(key)) is None:
            found = self.r.site(*site) if (site := self.site(term)) else UNRESOLVED
            if not self.query.unsearched:
                known[key] = found
        return cast(Resolution, found)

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
        if decl.unit.path not in self.snapshot.entries or not has_terms(decl.unit.language):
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
    """Keep a function's results until a file changes. Its arguments are given by position."""

    @wraps(compute)
    def lookup(code: Code, /, *args: P.args, **kwargs: P.kwargs) -> T:
        # The resolver has to see what its own entries rest on, and may be within a cycle.
        if code.r.is_evaluating:
            return compute(code, *args, **kwargs)
        key, query = (compute, args), code.query
        if key not in code.known:
            if query.unsearched and key in query.cut_short:
                return cast(T, query.cut_short[key])
            # What a rule looked through has no bearing on the question that set it off.
            searched, sought = query.searched, query.sought
            query.searched, query.sought = set(), set()
            try:
                result = compute(code, *args, **kwargs)
            finally:
                query.searched, query.sought = searched, sought
            if query.unsearched:
                query.cut_short[key] = result
                return result
            code.known.setdefault(key, result)
        found: T = code.known[key]
        return found

    return lookup


def memoized(default: Any) -> Callable[[Callable[[Code, K], T]], Callable[[Code, K], T]]:
    """As `remembered`, for what the resolver's hooks ask. A cycle first assumes the default.

    A result is never None, and holds no terms, which would keep their whole file alive.
    """

    def decorate(compute: Callable[[Code, K], T]) -> Callable[[Code, K], T]:
        @wraps(compute)
        def lookup(code: Code, key: K) -> T:
            table: dict[K, T] = code.r.memo.tables[compute]
            if (known := table.get(key)) is not None:
                return known
            assumed: T = default
            return code.r.guarded(compute, table, key, assumed, assumed, lambda: compute(code, key))

        return lookup

    return decorate


@cache
def has_terms(language: Language | None) -> bool:
    return bool(language and _signs(language) and find_spec(f"{language.package}.terms"))


@cache
def _signs(language: Language) -> dict[str, list[str]]:
    package = f"lodemap_index.frameworks.{language.name}"
    signs = import_module(package).SIGNS if language.name.isalnum() and find_spec(package) else {}
    return {resolve_name(f".{module}", package): words.split() for module, words in signs.items()}


def _is_shown(code: Code, language: Language, sign: str, examined: set[str]) -> bool:
    """A comment that names a framework is no sign of it."""
    snapshot = code.snapshot
    if sign.startswith("*"):
        return snapshot.has_file_like(sign)
    word = re.compile(rb"\b%b\b" % sign.encode())
    for path in snapshot.mentioning(sign):
        if snapshot.language(path) is language:
            examined.add(path)
            comments = code.query.facts(path, language).regions("comment")
            if not all(comments.around(found.start()) for found in word.finditer(code.text(path))):
                return True
    return False


def _in_use(code: Code, language: Language, clients: bool = False) -> list[Framework]:
    """The modules named `clients`, or else the others."""
    known = code.snapshot.analysis.frameworks
    if (key := (language, clients)) not in known:
        examined = set[str]()
        modules = [
            module
            for module, words in _signs(language).items()
            if module.endswith(".clients") == clients
            if any(_is_shown(code, language, word, examined) for word in words)
        ]
        known[key] = modules, examined
    found: Iterable[Framework] = (import_module(module).FRAMEWORK for module in known[key][0])
    return [framework for framework in found if framework.is_used(code)]


@remembered
def frameworks(code: Code) -> list[Framework]:
    entries = code.snapshot.entries
    dialects = sorted({entries[path].dialect for path in code.snapshot.code})
    languages = dict.fromkeys(BY_DIALECT[dialect] for dialect in dialects)
    found = [each for language in languages for each in _in_use(code, language)]
    # Requests matter only where something serves them.
    if any(type(each).routes is not Framework.routes for each in found):
        found += [each for language in languages for each in _in_use(code, language, True)]
        found.append(import_module("lodemap_index.frameworks.html").FRAMEWORK)
    return list(dict.fromkeys(found))


class _Extension(NamedTuple):
    framework: Framework
    code: Code

    def resolution(self, unit: Unit, expr: int, found: Resolution) -> Resolution:
        return self.framework.resolution(self.code, unit, expr, found)

    def member(self, receivers: Values, name: str, found: Resolution) -> Resolution:
        return self.framework.member(self.code, receivers, name, found)

    def value(self, unit: Unit, expr: int, found: Values) -> Values:
        return self.framework.value(self.code, unit, expr, found)


def extending(code: Code, language: Language) -> list[Framework]:
    return [each for each in _in_use(code, language) if each.extends_resolver]


def extensions(query: Query, language: Language) -> list[Extension]:
    """For the resolver, whose memo from now on rests on which frameworks are mentioned."""
    code = Code(query)
    code.r.memo.names_listed.update(word for words in _signs(language).values() for word in words)
    found = extending(code, language)
    code.r.memo.files_read.update(code.snapshot.analysis.frameworks[language, False][1])
    return [_Extension(each, code) for each in found]
