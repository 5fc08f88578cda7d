"""Work out a file's imports, so that each simple name in it means after a move what it did before.

The code that ends up in a file may have been read under two sets of imports: its own, and those of
the file that a type arrives from. A name that the new package and imports would lose, or give
another meaning, gets an import. Where the simple name is taken, it is spelled out in full.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lodemap_base.errors import Refusal
from lodemap_index.languages.java.java_lang import JAVA_LANG
from lodemap_index.model.exprs import ANY_SPACE
from lodemap_index.refactor.moves.java.java_file import Import, JavaFile
from lodemap_index.refactor.moves.java.relocation import joined
from lodemap_index.refactor.moves.java.wording import place
from lodemap_index.refactor.moves.java.written_names import WrittenName
from lodemap_index.refactor.splices import Splice


class Passage(NamedTuple):
    """Some of a file's names."""

    file: JavaFile
    names: Sequence[WrittenName]

    def by_head(self) -> dict[str, list[WrittenName]]:
        found = defaultdict(list)
        for name in self.names:
            if name.where != "comment":
                found[name.head].append(name)
        return found

    def uses(self, one: Import) -> bool:
        if one.is_star:
            return any(one in self.file.stars_behind(name) for name in self._looked_up())
        named = (name for name in self._looked_up() if name.head == one.local)
        return any(self.file.free(name, ANY_SPACE) is not None for name in named)

    def _looked_up(self) -> Iterator[WrittenName]:
        return (name for name in self.names if name.where != "comment")


class ImportPlan:
    def __init__(self, staying: Passage, leaving: Passage, arriving: Passage | None) -> None:
        self.file, self._staying, self._leaving = staying.file, staying, leaving
        self._move, self._path = self.file.move, self.file.path
        self._package = self._move.new_package(self._path)
        self._declared = self._declared_after()
        self.successors = {each: self._successor(each) for each in self.file.imports}
        """What becomes of each import that the file has."""
        self.added: list[Import] = []
        self.splices = defaultdict[str, list[Splice]](list)
        self._taken: dict[str, str] = {}
        """The simple names that code relies on, with their meanings as far as those are known."""
        self._check_imports()
        if arriving:
            self._bring(arriving)
        is_upset = (
            arriving is not None
            or self._path in self._move.pieces
            or any(self.successors[star] != star for star in self.file.stars)
        )
        for passage in filter(None, (staying, arriving)):
            for head, names in passage.by_head().items():
                if is_upset or head in self._move.names:
                    self._keep_meaning(passage.file, head, names)

    @property
    def imports(self) -> list[Import]:
        return [*filter(None, self.successors.values()), *self.added]

    def _declared_after(self) -> set[str]:
        move, found = self._move, set(self.file.declared)
        for each in move.moving:
            piece = move.pieces[each.path]
            if not piece.is_whole and piece.path == self._path:
                found.discard(each.name)
            elif not piece.is_whole and piece.destination == self._path:
                found.add(each.name)
        return found

    def _successor(self, one: Import) -> Import | None:
        if self._leaving.uses(one) and not self._staying.uses(one):
            return None
        if one.is_star and self.file.is_ours(one):
            new = self._successor_of_star(one)
        else:
            new = one._replace(name=self._move.respelled(one.name, self._path))
        is_changed = new != one or self._package != self.file.package
        return None if new is None or (is_changed and self._is_needless(new)) else new

    def _successor_of_star(self, star: Import) -> Import | None:
        """It follows a package that moves as a whole, and goes if it loses all that it supplied."""
        move = self._move
        if star.name not in move.left:
            return star
        names = [n for n in self._staying.names if star in self.file.stars_behind(n)]
        types = [self.file.meaning(name.head).ours for name in names]
        homes = {move.package_after(each) if each else star.name for each in types}
        if not move.is_vacated(star.name, self._path):
            return star if star.name in homes or not homes else None
        homes = homes - {star.name} or move.successors(star.name)
        return star._replace(name=homes.pop()) if len(homes) == 1 and "" not in homes else None

    def _is_needless(self, one: Import) -> bool:
        own = self._package if one.is_star else joined(self._package, one.local)
        return not one.is_static and one.name == own

    def _check_imports(self) -> None:
        for old, new in self.successors.items():
            if new is None:
                continue
            ours = self._move.spelled_by(old.name.split("."), self._path)
            if ours and not self._move.package_after(ours):
                raise _unnamed(ours.name, self._path)
            if new.local in self._declared - self.file.declared.keys() and not new.is_static:
                raise Refusal(
                    f"{self._path} imports {old.name}, so it cannot declare another {new.local};"
                    " choose another file"
                )

    def _bring(self, arriving: Passage) -> None:
        """Those that are not a type's by name, which `_keep_meaning` sees to."""
        source = arriving.file
        for each in source.imports:
            if (each.is_star or each.is_static) and arriving.uses(each):
                new = each._replace(name=self._move.respelled(each.name, source.path))
                if new not in self.imports and not self._is_needless(new):
                    self.added.append(new)

    def _keep_meaning(self, file: JavaFile, head: str, names: Sequence[WrittenName]) -> None:
        meaning, now = file.meaning(head), self._meanings_after(head)
        if meaning.source and meaning.source.is_static:
            return
        wanted = meaning.qualified
        if meaning.ours:
            wanted = self._move.name_after(meaning.ours) + wanted[len(meaning.ours.qualified) :]
        was_starred = bool(meaning.source and meaning.source.is_star)
        is_kept = now == ({wanted} if wanted else set())
        if is_kept and (not wanted or was_starred or not self._may_be_ambiguous(head)):
            self._taken.setdefault(head, wanted)
            return
        if not (free := [name for name in names if file.free(name) is not None]):
            return
        in_code = [name for name in free if name.where == "code"]
        if not wanted and not (wanted := self._outside_meaning(file, (in_code or free)[0], now)):
            return
        if not now and self._is_starred(wanted) and not meaning.ours:
            self._taken.setdefault(head, wanted)
        elif "." not in wanted:
            if in_code:
                raise _unnamed(head, place(file.move.query, file.path, in_code[0].start))
        elif self._is_free(head, wanted) and (in_code or (meaning.source and not was_starred)):
            self._taken[head] = wanted
            self.added.append(Import(wanted))
        else:
            # A link alone gets no import, which would not compile if the type is out of reach.
            self.splices[file.path] += [Splice(*name.head_span, wanted.encode()) for name in free]

    def _outside_meaning(self, file: JavaFile, name: WrittenName, now: set[str]) -> str:
        """Of a library's type that another is about to hide. Empty if there is nothing to do."""
        options = file.outside_meanings(name)
        if now <= set(options) or not options or (options[1:] and name.where != "code"):
            return ""
        if options[1:]:
            raise Refusal(
                f"{min(now)} would hide the {name.head} that a star import gives to"
                f" {place(file.move.query, file.path, name.start)}; import that one by name first"
            )
        return options[0]

    def _meanings_after(self, head: str) -> set[str]:
        """As `JavaFile.meaning`. Several stars may each give one."""
        move = self._move
        if head in self._declared:
            return {joined(self._package, head)}
        if named := {each.name for each in self.imports if each.local == head}:
            return named
        if move.after(self._package, head, self._path):
            return {joined(self._package, head)}
        return {
            joined(star.name, head)
            for star in self.imports
            if star.is_star and any(map(move.is_public, move.after(star.name, head, self._path)))
        }

    def _may_be_ambiguous(self, head: str) -> bool:
        """Whether only a star gives a name, which a library's star may give as well."""
        if self._is_bound(head) or self._move.after(self._package, head, self._path):
            return False
        stars = [each for each in self.imports if each.is_star and not each.is_static]
        packages = {*self._move.members, *(p.package for p in self._move.pieces.values())}
        return head in JAVA_LANG or any(star.name not in packages for star in stars)

    def _is_starred(self, qualified: str) -> bool:
        """Whether the file's only star from a library gives it."""
        stars = [e for e in self.imports if e.is_star and not e.is_static]
        return [e.name for e in stars if not self.file.is_ours(e)] == [qualified.rpartition(".")[0]]

    def _is_bound(self, head: str) -> bool:
        return head in self._declared or any(each.local == head for each in self.imports)

    def _is_free(self, head: str, wanted: str) -> bool:
        return not self._is_bound(head) and self._taken.get(head, wanted) == wanted


def _unnamed(name: str, user: str) -> Refusal:
    return Refusal(
        f"{name} would be in the unnamed package, which {user} cannot import from;"
        " keep the two in one package, or give both a named one"
    )
