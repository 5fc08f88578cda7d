"""Choose what one file will call each package, and respell its references to fit.

Say `Load` goes from package `a` to package `store`, and a file has `store := a.Load(a.Path)`, then
`a.Load(store)`. `a.Path` keeps its import. The calls need a new one, whose name the variable hides
at the second call, so the import gets an alias.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from lodemap_index.languages.go.packages import likely_name
from lodemap_index.refactor.moves.go.references import Library, Reference, References
from lodemap_index.refactor.moves.go.relocation import Relocation
from lodemap_index.refactor.moves.go.sources import (
    BLANK,
    DOT,
    FOR_DIRECTIVES,
    GoFile,
    Import,
    Package,
    is_exported,
)
from lodemap_index.refactor.splices import Splice

Target = Package | Library


class Qualifiers:
    def __init__(
        self, relocation: Relocation, references: References, file: GoFile, held: list[Reference]
    ) -> None:
        """`held` are the references that will be in the file, wherever they are now."""
        self._relocation, self._references, self.file = relocation, references, file
        self._package = relocation.package_of(file.path)
        self._old_names = references.local_names[file.path]
        self._taken = {each.name for each in held if each.target is None}
        self._names = defaultdict[Target, list[str]](list)
        self.splices = defaultdict[str, list[Splice]](list)
        self.added: list[str] = []
        self.dropped: list[Import] = []
        self.redirected: list[Import] = []
        self.gained: list[Target] = []
        """What it imports anew."""
        kept, loose = self._sorted_out([each for each in held if each.target])
        self._keep(kept)
        for target, uses in loose.items():
            self._bring(target, uses)
        if relocation.cuts:
            self._serve_directives()

    @property
    def imported(self) -> list[Target]:
        """All that it will import."""
        return list(self._names)

    def _sorted_out(
        self, held: list[Reference]
    ) -> tuple[dict[Import, list[Reference]], dict[Target, list[Reference]]]:
        """The imports that stay, with their uses; and the uses that are left, by their targets."""
        file, target_of = self.file, self._references.target_of
        targets = {each: target_of(file, each) for each in file.imports}
        unchanged = {t for each, t in targets.items() if self._path(each, t) == each.path}
        kept: dict[Import, list[Reference]] = {
            each: []
            for each, target in targets.items()
            if target != self._package
            and (self._path(each, target) == each.path or target not in unchanged)
        }
        loose = defaultdict[Target, list[Reference]](list)
        for use in held:
            if use.file is file and use.through in kept and use.target == targets[use.through]:
                kept[use.through].append(use)
            elif use.target and (use.through or not use.head.may_be_field):
                loose[use.target].append(use)
        used_before = self._references.used(file)
        for each in list(kept):
            name, uses = self._old_names[each], kept[each]
            arriving = [t for t in loose if _is_same(t, targets[each])]
            for target in arriving if name != BLANK else ():
                if not any(_is_hidden(use, name) for use in loose[target]):
                    uses += loose.pop(target)
            if not uses and each in used_before and each.path != "C":
                del kept[each]
        self.dropped = [each for each in file.imports if each not in kept]
        return kept, loose

    def _keep(self, kept: dict[Import, list[Reference]]) -> None:
        targets = {each: self._references.target_of(self.file, each) for each in kept}
        wanted = {each: each.alias or target.name for each, target in targets.items()}
        has_moved = self.file.package != self._package
        # A name that an import has is not given to another.
        for each in sorted(kept, key=lambda each: wanted[each] != self._old_names[each]):
            target, old, uses = targets[each], self._old_names[each], kept[each]
            is_settled = wanted[each] == old and (not has_moved or self._is_free(target, old))
            name = old if is_settled else self._choose(target, uses, [wanted[each], old])
            self._name(target, name, uses)
            path, splices = self._path(each, target), self.splices[self.file.path]
            if name != wanted[each]:
                splices.append(Splice(each.start, each.path_start, f"{name} ".encode()))
            if path != each.path:
                splices.append(Splice(each.path_start + 1, each.end - 1, path.encode()))
                self.redirected.append(each)

    def _bring(self, target: Target, uses: list[Reference]) -> None:
        if target == self._package:
            self._respell(uses, DOT)
            return
        habits = [
            use.through.alias
            for use in uses
            if use.through and use.through.alias
            if self._references.target_of(use.file, use.through) == target
        ]
        name = self._choose(target, uses, [*habits, target.name])
        self._name(target, name, uses)
        is_named = name != target.name or name in habits
        self.added.append(f'import {f"{name} " if is_named else ""}"{self._path(None, target)}"')
        self.gained.append(target)

    def _serve_directives(self) -> None:
        relocation, file = self._relocation, self.file
        for path, word in FOR_DIRECTIVES.items():
            holders = {
                (each.path, relocation.holder(each.path, start))
                for each in [file, *relocation.sources]
                for start, _, _ in each.directives(word)
            }
            if any(holder == file.path for _, holder in holders):
                if not any(isinstance(t, Library) and t.path == path for t in self._names):
                    self.added.append(f'import _ "{path}"')
            elif any(origin == file.path for origin, _ in holders):
                self.dropped += [e for e in file.imports if (e.path, e.alias) == (path, BLANK)]

    def _name(self, target: Target, name: str, uses: list[Reference]) -> None:
        self._taken.add(name)
        self._names[target].append(name)
        self._respell(uses, name)

    def _respell(self, uses: list[Reference], qualifier: str) -> None:
        for use in uses:
            head, splices = use.head, self.splices[use.file.path]
            if head.start == use.at and qualifier != DOT:
                splices.append(Splice(head.start, head.end, f"{qualifier}.{use.name}".encode()))
            elif head.start < use.at and qualifier == DOT:
                splices.append(Splice(head.start, use.at, b""))
            elif head.start < use.at and qualifier != head.name:
                splices.append(Splice(head.start, head.end, qualifier.encode()))

    def _choose(self, target: Target, uses: list[Reference], preferred: Sequence[str]) -> str:
        return next(
            name
            for name in filter(None, _names(self._path(None, target), preferred))
            if self._is_free(target, name) and not any(_is_hidden(use, name) for use in uses)
        )

    def _is_free(self, target: Target, name: str) -> bool:
        """No name may be both an import's and the package's, and a dot import has many."""
        relocation = self._relocation
        declared = relocation.declared[self._package]
        if name != DOT:
            return name == BLANK or (name not in self._taken and name not in declared)
        if isinstance(target, Package):
            return not any(
                is_exported(each) and each in declared for each in relocation.declared[target]
            )
        exports = relocation.workspace.exports
        return not any(exports(self.file.path, target.path, each) for each in declared)

    def _path(self, imported: Import | None, target: Target) -> str:
        if isinstance(target, Library):
            return target.path
        workspace = self._relocation.workspace
        if imported and workspace.imported(self.file.path, imported.path) == target:
            return imported.path
        return self._relocation.import_path(target.folder)


def _is_same(one: Target, other: Target) -> bool:
    """A library's name is not known where it is imported under an alias."""
    if isinstance(one, Library) and isinstance(other, Library):
        return one.path == other.path
    return one == other


def _is_hidden(use: Reference, qualifier: str) -> bool:
    name = use.name if qualifier == DOT else qualifier
    return use.file.hides(name, use.head.scope, use.head.start)


def _names(path: str, preferred: Sequence[str]) -> Iterator[str]:
    yield from preferred
    base = next((name for name in reversed(preferred) if name.isidentifier()), "")
    if not base:
        yield (base := re.sub(r"\W|^\d+", "", likely_name(path)))
    yield f"{base}pkg"
    yield from (f"{base}pkg{number}" for number in count(2))
