"""`Relocation`: which top-level types each package has, before a move and after it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from posixpath import commonpath
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.java import LANGUAGE
from lodemap_index.model.declarations import CLASS_KINDS, END, Flag, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.refactor.moves.java.source_roots import is_for_tests, is_resource, root_of
from lodemap_index.resolve.values import Decl


class Piece(NamedTuple):
    """A file, or the stretch of one that holds a type, and where it goes."""

    path: str
    destination: str
    package: str
    start: int = 0
    end: int = END

    @property
    def is_whole(self) -> bool:
        return self.end == END


class TopType(NamedTuple):
    package: str
    name: str
    path: str
    at: int
    binding: int

    @property
    def qualified(self) -> str:
        return joined(self.package, self.name)

    @property
    def span(self) -> tuple[int, int]:
        return self.at, self.at + len(self.name.encode())


def joined(*names: str) -> str:
    return ".".join(filter(None, names))


def is_within(package: str, outer: str) -> bool:
    return not outer or f"{package}.".startswith(f"{outer}.")


def packages_of(query: Query) -> dict[str, str]:
    """That of each source file, in Java and in the languages that share its packages."""
    snapshot = query.snapshot
    return {
        path: next(iter(packages), "")
        for language in (LANGUAGE, *snapshot.peers(LANGUAGE))
        for path, packages in snapshot.files(language).items()
        if not is_resource(path)
    }


def top_level_types(query: Query, path: str) -> list[Symbol]:
    return [s for s in query.outline(path).symbols if s.parent == NONE and s.kind in CLASS_KINDS]


class Relocation:
    """Paths and offsets are those of before the move. A file has at most one piece."""

    def __init__(self, query: Query, pieces: Iterable[Piece]) -> None:
        self.query, self.packages = query, packages_of(query)
        self.pieces = {piece.path: piece for piece in pieces}
        self.members = defaultdict[str, list[str]](list)
        for path, package in self.packages.items():
            self.members[package].append(path)
        self._types: dict[str, dict[str, list[TopType]]] = {}

    def piece_at(self, path: str, offset: int) -> Piece | None:
        piece = self.pieces.get(path)
        return piece if piece and piece.start <= offset < piece.end else None

    def old_package(self, path: str, offset: int = 0) -> str:
        return self.packages.get(path, "")

    def new_package(self, path: str, offset: int = -1) -> str:
        """With no offset, that of the file's own clause."""
        piece = self.piece_at(path, offset if offset >= 0 else END - 1)
        return piece.package if piece else self.old_package(path)

    def old_root(self, path: str) -> str:
        return root_of(path, self.old_package(path))

    def new_root(self, path: str, offset: int = -1) -> str:
        piece = self.piece_at(path, offset if offset >= 0 else END - 1)
        return root_of(piece.destination, piece.package) if piece else self.old_root(path)

    def package_after(self, one: TopType) -> str:
        return self.new_package(one.path, one.at)

    def name_after(self, one: TopType) -> str:
        return joined(self.package_after(one), one.name)

    def decl(self, one: TopType) -> Decl:
        return Decl(self.query.unit(one.path), one.binding)

    def types_in(self, one: TopType) -> list[Symbol]:
        """Itself, and those that are nested in it."""
        outline = self.query.outline(one.path)
        types = [symbol for symbol in outline.symbols if symbol.kind in CLASS_KINDS]
        return [symbol for symbol in types if is_within(outline.qualified(symbol), one.name)]

    def is_public(self, one: TopType) -> bool:
        return not self.decl(one).binding.flags & Flag.PACKAGE_ONLY

    @cached_property
    def moving(self) -> list[TopType]:
        """The types in the pieces, whether or not their package changes."""
        self.query.outlines(list(self.pieces))
        found = [each for path in self.pieces for each in self.declared_by(path)]
        return [each for each in found if self.piece_at(each.path, each.at)]

    @cached_property
    def repackaged(self) -> list[TopType]:
        return [each for each in self.moving if self.package_after(each) != each.package]

    @cached_property
    def names(self) -> set[str]:
        return {each.name for each in self.moving}

    @cached_property
    def left(self) -> set[str]:
        """The packages that lose a type."""
        return {each.package for each in self.repackaged}

    @cached_property
    def _arriving(self) -> dict[tuple[str, str], list[TopType]]:
        found = defaultdict(list)
        for each in self.repackaged:
            found[self.package_after(each), each.name].append(each)
        return dict(found)

    def types_of(self, package: str) -> dict[str, list[TopType]]:
        """By name, before the move. Several modules may each have one of a name."""
        if package not in self._types:
            found = defaultdict(list)
            for path in self.query.outlines(self.members.get(package, [])):
                for each in self.declared_by(path):
                    found[each.name].append(each)
            self._types[package] = dict(found)
        return self._types[package]

    def all_of(self, package: str) -> list[TopType]:
        return [each for namesakes in self.types_of(package).values() for each in namesakes]

    def before(self, package: str, name: str, asker: str) -> TopType | None:
        """The type that a file means by a name in a package."""
        found = self.types_of(package).get(name, ())
        seen = [each for each in found if _sees(self.old_root(asker), self.old_root(each.path))]
        return max(seen, key=lambda each: len(commonpath([asker, each.path])), default=None)

    def having_after(self, package: str, name: str) -> list[TopType]:
        staying = self.types_of(package).get(name, ())
        found = [each for each in staying if self.package_after(each) == package]
        return found + self._arriving.get((package, name), [])

    def after(self, package: str, name: str, asker: str) -> list[TopType]:
        found = self.having_after(package, name)
        return [e for e in found if _sees(self.new_root(asker), self.new_root(e.path, e.at))]

    def is_vacated(self, package: str, asker: str = "") -> bool:
        """Whether the move leaves nothing in a package, or nothing that a file could import."""
        if package not in self.left or any(to == package for to, _ in self._arriving):
            return False
        staying = [each for each in self.all_of(package) if self.package_after(each) == package]
        return not any(
            not asker or _sees(self.new_root(asker), self.new_root(each.path, each.at))
            for each in staying
        )

    def successors(self, package: str) -> set[str]:
        return {self.package_after(each) for each in self.repackaged if each.package == package}

    def spelled_by(self, parts: Sequence[str], asker: str) -> TopType | None:
        """The type of ours whose full name a dotted name starts with."""
        for count in range(1, len(parts)):
            package = ".".join(parts[:count])
            if package in self.members and (found := self.before(package, parts[count], asker)):
                return found
        return None

    def respelled(self, dotted: str, asker: str) -> str:
        """A full name as it is after the move. It may go on to a member."""
        found = self.spelled_by(dotted.split("."), asker)
        return self.name_after(found) + dotted.removeprefix(found.qualified) if found else dotted

    def declared_by(self, path: str) -> list[TopType]:
        package = self.old_package(path)
        symbols = top_level_types(self.query, path)
        return [
            TopType(package, symbol.name, path, symbol.at, symbol.binding) for symbol in symbols
        ]


def _sees(root: str, other: str) -> bool:
    return is_for_tests(root) or not is_for_tests(other)
