"""`JavaFile`: a file's package, its imports, and what the simple names in it mean before a move."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import ANY_SPACE, TYPE, Name
from lodemap_index.model.facts import Role
from lodemap_index.model.imports import EVERYTHING, ImportStatement
from lodemap_index.refactor.imports import statements_in
from lodemap_index.refactor.moves.java.relocation import (
    Relocation,
    TopType,
    joined,
    top_level_types,
)
from lodemap_index.refactor.moves.java.written_names import WrittenName, names_in
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.ancestry import ancestry, derives
from lodemap_index.resolve.values import NOTHING, Decl, Origin, Resolution


class Import(NamedTuple):
    name: str
    """Without the star."""
    is_static: bool = False
    is_star: bool = False

    @classmethod
    def of(cls, statement: ImportStatement) -> "Import":
        last = statement.names[0].name
        is_star = last == EVERYTHING
        name = statement.module if is_star else joined(statement.module, last)
        return cls(name, statement.is_static, is_star)

    @property
    def local(self) -> str:
        return "" if self.is_star else self.name.rpartition(".")[2]

    @property
    def text(self) -> str:
        static, star = "static " if self.is_static else "", ".*" if self.is_star else ""
        return f"import {static}{self.name}{star};"


class Meaning(NamedTuple):
    """What the file's package and imports make of a simple name. Either part may be unknown."""

    qualified: str = ""
    ours: TopType | None = None
    source: Import | None = None


class JavaFile:
    def __init__(self, overlay: Overlay, move: Relocation, path: str) -> None:
        self.move, self.path, self.package = move, path, move.old_package(path)
        self.text, self.unit = move.query.source(path).data, move.query.unit(path)
        self.statements = statements_in(overlay, path)
        self.imports = list(dict.fromkeys(map(Import.of, self.statements)))
        self.stars = [each for each in self.imports if each.is_star]
        self._by_local = {each.local: each for each in self.imports}
        self.declared = {symbol.name: symbol for symbol in top_level_types(move.query, path)}
        self._meanings: dict[str, Meaning] = {}
        self.clause: tuple[WrittenName, WrittenName] | None = None
        """The keyword `package`, and the name after it."""
        self.names = self._read_names()
        """But for those of the package and the imports."""

    def _read_names(self) -> list[WrittenName]:
        found = list(names_in(self.text))
        code = [name for name in found if name.where == "code"]
        self.clause = next((pair for pair in pairwise(code) if pair[0].parts == ("package",)), None)
        spans = [(statement.start, statement.end) for statement in self.statements]
        spans += [(self.clause[0].start, self.clause[1].end)] if self.clause else []
        last = max((end for _, end in spans), default=0)
        return [
            name
            for name in found
            if name.start >= last or not any(start <= name.start < end for start, end in spans)
        ]

    def meaning(self, name: str) -> Meaning:
        """In the order that Java looks. A library's star import and `java.lang` give none."""
        if name not in self._meanings:
            self._meanings[name] = self._look_up(name)
        return self._meanings[name]

    def _look_up(self, name: str) -> Meaning:
        move = self.move
        if (named := self._by_local.get(name)) and name not in self.declared:
            return Meaning(named.name, move.spelled_by(named.name.split("."), self.path), named)
        if ours := move.before(self.package, name, self.path):
            return Meaning(ours.qualified, ours)
        for star in self.stars:
            ours = None if star.is_static else move.before(star.name, name, self.path)
            if ours and move.is_public(ours):
                return Meaning(ours.qualified, ours, star)
        return Meaning()

    def free(self, name: WrittenName, space: int = TYPE) -> Resolution | None:
        """What a name's first word resolves to, unless a class or a method here declares it."""
        query = self.move.query
        if name.where != "code":
            is_own = any(s.kind in CLASS_KINDS for s in query.outline(self.path).named(name.head))
            is_hidden = is_own and name.head not in self.declared
            return None if is_hidden or name.where == "comment" else NOTHING
        found = NOTHING
        for site in self.unit.facts.sites_between(name.start, name.start + 1):
            expr = None if site.role == Role.DECLARE else self.unit.exprs[site.node]
            if not isinstance(expr, Name) or not expr.space & space:
                return None
            found = query.resolver.site(self.unit, site)
            if any(self._needs_no_import(name, hit.decl) for hit in found.hits):
                return None
        return found

    def _needs_no_import(self, name: WrittenName, decl: Decl) -> bool:
        """Whether it is local, or a member that a class around the name has."""
        is_package = decl.binding.kind == "module"
        if is_package or decl.unit.origin is Origin.PRELUDE or _is_top_level(decl):
            return False
        return not decl.is_member or not (name.head in self._by_local or self._stars_with(decl))

    def _stars_with(self, member: Decl) -> list[Import]:
        r, owner = self.move.query.resolver, member.owner
        classes = self._starred_classes.items()
        return [star for star, each in classes if owner and derives(r, each, owner)]

    @cached_property
    def _starred_classes(self) -> dict[Import, Decl]:
        found, r = {}, self.move.query.resolver
        for statement in self.statements:
            sites = self.unit.facts.sites_between(*statement.module_span)
            if sites and (star := Import.of(statement)).is_star:
                hits = r.site(self.unit, sites[-1]).hits
                if hits and hits[0].decl.unit.origin is not Origin.PRELUDE:
                    found[star] = hits[0].decl
        return found

    def is_ours(self, star: Import) -> bool:
        """Whether it names a package that has types in the workspace."""
        return not star.is_static and star.name in self.move.members

    def stars_behind(self, name: WrittenName) -> list[Import]:
        """Those that may supply a name: more than one, where no source is there to tell."""
        meaning = self.meaning(name.head)
        if meaning.qualified or name.head in JAVA_LANG or not self.stars:
            is_star = meaning.source in self.stars and self.free(name) is not None
            return [meaning.source] if meaning.source and is_star else []
        if (found := self.free(name, ANY_SPACE)) is None:
            return []
        for decl in (*found.decls, *found.installed):
            if decl.is_member:
                return self._stars_with(decl)
            return [star for star in self.stars if star.name in decl.unit.facts.shared]
        unread = [star for star in self.stars if star not in self._starred_classes]
        is_type = name.head[0].isupper() and self.free(name) is not None
        # A package of ours may have more types, which a tool generates.
        plain = [
            s
            for s in unread
            if is_type and not s.is_static and not (found.hits and self.is_ours(s))
        ]
        if found.hits or (plain and not name.head.isupper()) or not self._is_looked_up(name):
            return plain
        return plain + [star for star in unread if star.is_static]

    def _is_looked_up(self, name: WrittenName) -> bool:
        """Unlike a keyword, or the first word of a package."""
        is_package = bool(name.parts[2:]) and name.head.islower()
        return not is_package and bool(self.unit.facts.sites_between(name.start, name.start + 1))

    def outside_meanings(self, name: WrittenName) -> list[str]:
        """The full names that a type may have, which is neither ours nor imported by name."""
        found = self.free(name) or NOTHING
        if name.head in JAVA_LANG and not found.decls:
            return [f"java.lang.{name.head}"]
        stars = self.stars_behind(name)
        return [joined(star.name, name.head) for star in stars if not self.is_ours(star)]

    @cached_property
    def has_unread_base(self) -> bool:
        """If so, any name may be that of an inherited type."""
        r = self.move.query.resolver
        above = [ancestry(r, Decl(self.unit, number)) for number in self.unit.facts.derived]
        return any(each.unread or each.unknown for each in above)

    def types_used(self, names: Iterable[WrittenName]) -> Iterable[tuple[WrittenName, TopType]]:
        """The types of ours that some of its names lead to, in code."""
        for name in names:
            ours = self.meaning(name.head).ours or self.move.spelled_by(name.parts, self.path)
            if ours and name.where == "code" and self.free(name, ANY_SPACE) is not None:
                yield name, ours


def _is_top_level(decl: Decl) -> bool:
    return decl.binding.kind in CLASS_KINDS and decl.scope.kind == "module"
