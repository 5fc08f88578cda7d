"""What one Go file imports and declares, and the names that it takes from outside its functions."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Final, NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import END, WHOLE, Symbol
from lodemap_index.model.exprs import NONE, Either, Member, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import PossibleUse
from lodemap_index.model.regions import RegionKind
from lodemap_index.refactor.splices import line_start

DOT: Final = "."
BLANK: Final = "_"
TEST: Final = "_test"
FOR_DIRECTIVES: Final = {"embed": "embed", "unsafe": "linkname"}
"""The packages that a file has to import, if only for effect, to use a directive."""

_CLAUSE = re.compile(r"(?:\s|//[^\n]*|/\*.*?\*/)*+package\s+(\w+)", re.DOTALL)
_TEST_NAME = re.compile(r"(Test|Benchmark|Example|Fuzz)([^a-z.]\w*)?")
_ALIAS = re.compile(r"(?:import\b\s*)?((\w+|\.)?[ \t]*)\Z")


class Package(NamedTuple):
    folder: str
    name: str

    @property
    def is_external_test(self) -> bool:
        return self.name.endswith(TEST)

    def __str__(self) -> str:
        return f"package {self.name}" + (f" ({self.folder})" if self.folder else "")


class Import(NamedTuple):
    path: str
    alias: str
    start: int
    path_start: int
    """At the opening quote."""
    end: int


class FreeName(NamedTuple):
    """A name that no function declares: the package's, an import's, or a predeclared one."""

    name: str
    start: int
    end: int
    scope: int
    selected: Site | None = None
    """The `b` of `a.b`."""
    may_be_field: bool = False
    """Whether it is a key in a literal whose type is not known."""


def is_test_file(path: str) -> bool:
    return path.endswith(f"{TEST}.go")


def is_test(path: str, symbol: Symbol) -> bool:
    """Whether `go test` looks for a function by its name."""
    return is_test_file(path) and bool(_TEST_NAME.fullmatch(symbol.title))


def is_exported(name: str) -> bool:
    return name[:1].isupper()


class GoFile:
    def __init__(self, query: Query, path: str) -> None:
        self._query, self.path = query, path

    @cached_property
    def text(self) -> bytes:
        return self._query.snapshot.source(self.path).data

    @cached_property
    def clause(self) -> tuple[int, int] | None:
        """The place of the package's name."""
        if (found := _CLAUSE.match(text := self.text.decode())) is None:
            return None
        end = len(text[: found.end()].encode())
        return end - len(found[1].encode()), end

    @cached_property
    def package(self) -> Package:
        name = self.text[slice(*self.clause)].decode() if self.clause else ""
        return Package(posixpath.dirname(self.path), name)

    @cached_property
    def imports(self) -> list[Import]:
        unit, found = self._query.unit(self.path), []
        for site in unit.facts.sites(WHOLE):
            if isinstance(module := unit.exprs[site.node], Module):
                before = self.text[line_start(self.text, site.start) : site.start].decode()
                alias = _ALIAS.search(before)
                assert alias is not None
                start = site.start - len(alias[1].encode()) if alias[2] else site.start
                found.append(Import(module.specifier, alias[2] or "", start, site.start, site.end))
        return sorted(found, key=lambda each: each.start)

    @cached_property
    def symbols(self) -> list[Symbol]:
        """The top-level ones, with the methods."""
        return [s for s in self._query.outline(self.path).symbols if s.parent == NONE or s.owner]

    @cached_property
    def sites(self) -> list[Site]:
        return self._query.unit(self.path).facts.sites_between(0, END)

    @cached_property
    def free_names(self) -> list[FreeName]:
        unit = self._query.unit(self.path)
        names, selected = dict[int, tuple[Name, bool]](), dict[int, Site]()
        for site in self.sites:
            match None if site.role == Role.DECLARE else unit.exprs[site.node]:
                case Name() as name:
                    names[site.start] = name, False
                case Member(base) if base != NONE and isinstance(head := unit.exprs[base], Name):
                    selected[head.at] = site
                case Either(is_container, variable, field) if site.role == Role.KEY:
                    key, resolve = unit.exprs[variable], self._query.resolver.resolve
                    if isinstance(key, Name) and not self.hides(key.name, key.scope, key.at):
                        if resolve(unit, is_container).hits:
                            names[site.start] = key, False
                        elif not resolve(unit, field).hits:
                            names[site.start] = key, True
        return [
            FreeName(n.name, at, at + len(n.name.encode()), n.scope, selected.get(at), is_unsure)
            for at, (n, is_unsure) in names.items()
            if not self.hides(n.name, n.scope, at)
        ]

    def hides(self, name: str, scope: int, at: int) -> bool:
        """Whether a function's variable, parameter or type has a name at some place."""
        unit = self._query.unit(self.path)
        while scope != NONE and unit.scopes[scope].kind != "module":
            for number in unit.scopes[scope].names.get(name, ()):
                local = unit.bindings[number]
                is_seen = local.kind == "type parameter" or max(local.at, local.visible_from) <= at
                if is_seen and local.kind != "alias":
                    return True
            scope = unit.scopes[scope].parent
        return False

    def spelled(self, site: Site) -> str:
        return self.text[site.start : site.end].decode()

    def doubt(self, symbol: Symbol, why: str) -> PossibleUse:
        return PossibleUse(self.path, symbol.at, symbol.name_end, why)

    def is_data(self, offset: int) -> bool:
        """Whether a place is in a string, a directive or an example's expected output."""
        facts = self._query.unit(self.path).facts
        if facts.regions("string").around(offset):
            return True
        comment = facts.regions("comment").around(offset)
        symbol = self._query.outline(self.path).around(offset)
        return comment is not None and (
            self.text.startswith(b"//go:", comment[0])
            or (symbol is not None and symbol.name.startswith("Example"))
        )

    def regions(self, kind: RegionKind) -> Iterator[tuple[int, int, str]]:
        spans = self._query.unit(self.path).facts.regions(kind).before(END)
        return ((start, end, self.text[start:end].decode()) for start, end in sorted(spans))

    def directives(self, name: str) -> list[tuple[int, int, str]]:
        """The comments such as `//go:embed`, each with what follows that word."""
        head = f"//go:{name} "
        comments = self.regions("comment") if head.encode() in self.text else ()
        return [(a, b, text[len(head) :]) for a, b, text in comments if text.startswith(head)]
