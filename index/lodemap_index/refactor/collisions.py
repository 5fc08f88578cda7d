"""Refuse a rename after which a name would mean something else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.model.declarations import Scope
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import printable
from lodemap_index.refactor import edit_targets
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.refactor.plan import Checkpoint
from lodemap_index.refactor.rename import Renaming
from lodemap_index.refactor.revision import Revision
from lodemap_index.refactor.sites import Sites
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.family import Family
from lodemap_index.resolve.interop import other_names
from lodemap_index.resolve.modules import through_stars
from lodemap_index.resolve.values import Decl, Unit

Place = tuple[str, int]
_NOT_FOUND = "it would not be found from"


def check_collisions(overlay: Overlay, drafted: Checkpoint, renaming: Renaming) -> None:
    after = drafted.after
    loses_uses = cache(lambda: _loses_uses_alone(overlay, renaming))
    for (path, offset), problem in _CollisionChecker(overlay.query, drafted, renaming).problems():
        # Another edit may have cut the use off, say by writing its import for a move to come.
        if problem == _NOT_FOUND and not loses_uses():
            continue
        line = after.source(path).line_of(offset)
        raise Refusal(
            f"cannot rename {renaming.subject.name} to {quoted(renaming.new)}: {problem}"
            f" {printable(path)}:{line}; choose another name"
        )
    edit_targets.check_is_complete(after)


def _loses_uses_alone(overlay: Overlay, renaming: Renaming) -> bool:
    revision = Revision(overlay)
    revision.splice(renaming.splices)
    judge = _CollisionChecker(overlay.query, Checkpoint(revision), renaming)
    return any(problem == _NOT_FOUND for _, problem in judge.misled())


class _CollisionChecker:
    def __init__(self, before: Query, drafted: Checkpoint, renaming: Renaming) -> None:
        self._before, self._after, self._renaming = before, drafted.after, renaming
        self._old, self._new = Sites(before), Sites(drafted.after)
        self._shift = drafted.shift
        self._language = renaming.subject.decls[0].unit.language
        new = renaming.new.encode()
        self._renamed = {
            (path, self._moved(path, splice.start) + at)
            for path, splices in renaming.splices.items()
            for splice in splices
            for at in (0, len(splice.text) - len(new))
            if splice.text[at:].lstrip(renaming.subject.rules.sigils.encode()).startswith(new)
        }
        self._ending_at = {
            (path, splice.end): splice
            for path, splices in renaming.splices.items()
            for splice in splices
        }
        sigils = ["", *renaming.subject.rules.sigils]
        keys = [sigil + renaming.new for sigil in sigils]
        self._keys = {*keys, *map(str.lower, keys)} if self._language.ignores_case else set(keys)

    def problems(self) -> Iterator[tuple[Place, str]]:
        after = self._after
        paths = after.each(after.resolver.may_use(self._renaming.new, self._language))
        units = [after.unit(path) for path in paths]
        declared = [
            Decl(unit, site.node)
            for unit in units
            for site in self._sites(unit)
            if site.role == Role.DECLARE
        ]
        ours = _NameScope(after.resolver, filter(self._is_renamed, declared))
        for unit in units:
            if unit.path in self._renaming.splices:
                yield from self._in_one_scope(unit)
        for other in declared:
            if not self._is_renamed(other) and ours.holds(other):
                yield (other.unit.path, other.binding.at), "that is already declared at"
        renamed = [decl for decl in declared if self._is_renamed(decl) and not decl.is_member]
        yield from self._with_imports(renamed, units)
        if len(units) > len(self._renaming.splices) or len(declared) > len(renamed):
            yield from self._in_barrels(renamed)
        yield from self.misled()
        for unit in units:
            yield from self._captured(unit.path, self._keys)
        for name in sorted({n for decl in declared for n in other_names(after.resolver, decl)}):
            for path in after.each(after.resolver.may_use(name, self._language)):
                yield from self._captured(path, {name})

    def _moved(self, path: str, offset: int) -> int:
        return self._shift(path).moved(offset)

    def _sites(self, unit: Unit) -> list[Site]:
        return sorted(site for key in self._keys for site in unit.facts.sites(key))

    def _is_renamed(self, decl: Decl) -> bool:
        return (decl.unit.path, decl.binding.at) in self._renamed

    def _in_one_scope(self, unit: Unit) -> Iterator[tuple[Place, str]]:
        """Imports have no declaring site, so the scopes are asked."""
        for scope in unit.scopes:
            decls = [Decl(unit, n) for key in self._keys for n in scope.names.get(key, ())]
            ours = [decl.binding for decl in decls if self._is_renamed(decl)]
            for other in [decl.binding for decl in decls if not self._is_renamed(decl)]:
                if any(one.space & other.space for one in ours):
                    yield (unit.path, other.at), "that is already declared at"

    def _with_imports(self, renamed: list[Decl], units: list[Unit]) -> Iterator[tuple[Place, str]]:
        if not self._language.edit_rules.imports_collide_in_package:
            return
        packages = {package for decl in renamed for package in _packages_of(decl)}
        for unit in units:
            folder = unit.path.rpartition("/")[0]
            if any((folder, key, False) in packages for key in unit.facts.shared):
                for binding in unit.bindings:
                    if binding.kind == "alias" and binding.name == self._renaming.new:
                        yield (unit.path, binding.at), "the package imports that name at"

    def _in_barrels(self, renamed: list[Decl]) -> Iterator[tuple[Place, str]]:
        """A file that passes on all of two modules cannot pass on one name from both."""
        after, r, language = self._after, self._after.resolver, self._language
        is_exported = any(decl.owner is None for decl in renamed)
        if language.semantics.static_types or not is_exported:
            return
        pending, seen = list(self._renaming.splices), set[str]()
        while pending:
            word = language.module_name(pending.pop()).rpartition(".")[2]
            for unit in map(after.unit, after.each(after.mentioning(word, language))):
                stars = unit.scopes[unit.facts.exports].stars if unit.path not in seen else ()
                offered = [
                    through_stars(r, unit, Scope("module", NONE, {}, stars=(star,)), key).decls
                    for star in stars
                    for key in self._keys
                ]
                if not any(self._is_renamed(decl) for decls in offered for decl in decls):
                    continue
                seen.add(unit.path)
                pending.append(unit.path)
                for decls in offered:
                    if decls and not any(map(self._is_renamed, decls)):
                        place = decls[0].unit.path, decls[0].binding.at
                        yield place, f"{printable(unit.path)} also takes that name from"

    def misled(self) -> Iterator[tuple[Place, str]]:
        """A renamed use has to lead where it led."""
        for path, splices in self._renaming.splices.items():
            for splice in splices:
                start = self._moved(path, splice.start)
                words = {start, start + splice.text.rfind(b" ") + 1}
                old = self._meant(path, splice.start)
                new = {
                    (decl.unit.path, decl.binding.at)
                    for at in words
                    for site in self._new.at(path, at)
                    if site.role != Role.DECLARE
                    for decl in self._new.decls(path, site)
                }
                if old and not new:
                    yield (path, start), _NOT_FOUND
                elif old and (strangers := new - old - self._renamed):
                    yield min(strangers), f"a use in {printable(path)} would mean what is at"

    def _meant(self, path: str, start: int) -> set[Place]:
        return {
            (decl.unit.path, self._moved(decl.unit.path, decl.binding.at) + extra)
            for site in self._old.at(path, start)
            if site.role != Role.DECLARE
            for decl in self._old.decls(path, site)
            for extra in (0, self._growth_at(decl))
        }

    def _growth_at(self, decl: Decl) -> int:
        """How far a declaration moves within a shorthand that is spelled out."""
        splice = self._ending_at.get((decl.unit.path, decl.binding.end))
        return splice.text.rfind(b" ") + 1 if splice else 0

    def _captured(self, path: str, names: set[str]) -> Iterator[tuple[Place, str]]:
        """What bore the new name already must not come to mean the renamed thing."""
        unit = self._before.unit(path)
        for old in sorted(site for name in names for site in unit.facts.sites(name)):
            if old.role == Role.DECLARE or self._before.resolver.site(unit, old).open:
                continue
            if any(decl in self._renaming.family for decl in self._old.decls(path, old)):
                continue
            at = self._moved(path, old.start)
            for site in self._new.at(path, at):
                if site.role == old.role and any(
                    map(self._is_renamed, self._new.decls(path, site))
                ):
                    yield (path, at), "it would hide what that name means at"


class _NameScope:
    """Where some declarations' name is taken: above and below their classes, or in a package."""

    def __init__(self, r: Context, decls: Iterable[Decl]) -> None:
        self._r = r
        self._families: dict[int, Family] = defaultdict(lambda: Family(r))
        self._classes: dict[int, set[Decl]] = defaultdict(set)
        self._ancestors: dict[int, set[Decl]] = defaultdict(set)
        self._packages: dict[int, set[tuple[str, str, bool]]] = defaultdict(set)
        for decl in decls:
            space = decl.binding.space
            if decl.is_member and decl.owner:
                self._families[space].add(decl)
                for whole in extended_by(r, decl.owner):
                    self._classes[space].add(whole)
                    self._ancestors[space].update(ancestry(r, whole).classes)
            else:
                self._packages[space] |= _packages_of(decl)

    def holds(self, other: Decl) -> bool:
        r, space = self._r, other.binding.space
        if not (other.is_member and other.owner):
            packages = _packages_of(other)
            return any(s & space and packages & ours for s, ours in self._packages.items())
        return any(
            family.is_related(other)
            or any(
                whole in self._ancestors[s]
                or not self._classes[s].isdisjoint(ancestry(r, whole).classes)
                for whole in extended_by(r, other.owner)
            )
            for s, family in self._families.items()
            if s & space
        )


def _packages_of(decl: Decl) -> set[tuple[str, str, bool]]:
    folder, shared = decl.unit.path.rpartition("/")[0], decl.unit.facts.shared
    return {
        (folder, key, decl.is_member)
        for key, scope in shared.items()
        if scope == decl.binding.scope
    }
