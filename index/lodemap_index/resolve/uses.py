"""Find the uses of a declaration: shortlist files by name, then resolve each site."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lodemap_index.languages.spec import PACKAGE
from lodemap_index.model.declarations import (
    CONSTRUCT,
    DATA_KINDS,
    FUNCTION_KINDS,
    MODULE_SCOPE,
    WHOLE,
    Flag,
)
from lodemap_index.model.exprs import ANY_SPACE, Either, Keyword, Member, Module
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.ancestry import derives, extended_by
from lodemap_index.resolve.boundary import open_receivers, overrides_for
from lodemap_index.resolve.callees import constructor
from lodemap_index.resolve.calls import call_of, signatures_called
from lodemap_index.resolve.dynamic_uses import can_be_reached_so, dynamic_reach_of, leads_to
from lodemap_index.resolve.family import (
    Family,
    are_related,
    is_assignment,
    is_constructor,
    principal,
    twins,
)
from lodemap_index.resolve.inputs import Input
from lodemap_index.resolve.interop import other_names
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.scopes import import_behind, may_be_in_module
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, Instance, Resolution, Unit
from lodemap_index.resolve.visibility import follow


class Use(NamedTuple):
    path: str
    start: int
    end: int
    role: int


@dataclass
class Uses:
    certain: list[Use] = field(default_factory=list)
    possible: list[Use] = field(default_factory=list)
    declarations: list[Use] = field(default_factory=list)
    """Those of the whole family, and the aliases that rename it."""


def find_uses(
    r: Resolver, targets: Sequence[Decl], only: str | None = None, alias: str = ""
) -> Uses:
    """The uses of one thing, which `targets` declare; in one file if `only` names it.

    Libraries are not searched, so an `alias` that one of them gives it has to be told.
    """
    if targets[0].binding.kind == "alias":
        r.read(Input.TEXT, targets[0].unit.path)
        return _uses_of_import(targets[0])
    search = _Search(r, targets, only)
    search.run(alias)
    found = search.found
    for made in _constructed(r, targets):
        calls = find_uses(r, [made], only)
        for use in calls.certain:
            if use.role == Role.CALL:
                called = _overloads_called(r, made, use)
                if not called or any(are_related(r, c, t) for c in called for t in targets):
                    (found.possible if called[1:] else found.certain).append(use)
        found.possible += [use for use in calls.possible if use.role == Role.CALL]
    seen = {use[:2] for use in found.declarations if use.role == Role.DECLARE}
    for uses in found.certain, found.possible:
        distinct = {use[:2]: use for use in reversed(uses) if use[:2] not in seen}
        uses[:] = sorted(distinct.values())
        seen.update(distinct, (use[:2] for use in found.declarations))
    found.declarations[:] = sorted({use[:2]: use for use in found.declarations}.values())
    return found


def _overloads_called(r: Resolver, made: Decl, use: Use) -> list[Decl]:
    unit = r.unit(use.path, made.unit.language)
    sites = unit.facts.sites_at(use.start) if unit.language.overloads else ()
    calls = [call for s in sites if s.role == Role.CALL and (call := call_of(unit, s.node))]
    return [
        principal(twin)
        for c in calls
        for s in signatures_called(r, unit, c)
        for twin in twins(r, s)[:1]
    ]


def _uses_of_import(alias: Decl) -> Uses:
    """What a library declares is known only by the name that a file imports it under."""
    unit, binding = alias.unit, alias.binding
    sites = [site for site in unit.facts.sites(binding.name) if import_behind(unit, site) == alias]
    certain = [Use(unit.path, s.start, s.end, s.role) for s in sites if s.role != Role.DECLARE]
    return Uses(sorted(certain), [], [Use(unit.path, binding.at, binding.end, Role.IMPORT)])


def _constructed(r: Resolver, targets: Sequence[Decl]) -> Iterator[Decl]:
    """The classes whose calls run a constructor."""
    for target in dict.fromkeys(map(principal, targets)):
        owners = extended_by(r, target.owner) if is_constructor(target) and target.owner else ()
        for owner in [owner for owner in owners if owner.binding.name]:
            yield owner
            for heir in subtypes_of(r, owner):
                if target in constructor(r, Instance(heir)).decls and heir.binding.name:
                    yield heir


class _Search:
    def __init__(self, r: Resolver, targets: Sequence[Decl], only: str | None) -> None:
        self._r, self._targets, self._only = r, targets, only
        self._own = {(t.unit.path, t.binding.at) for t in map(principal, targets) if t.binding.name}
        self._language = targets[0].unit.language
        self._family = Family(r, targets)
        self._loose = list(filter(can_be_reached_so, targets))
        self._verdicts: dict[Decl, bool] = {}
        self._doubts: dict[object, bool] = {}
        self._searched: set[tuple[str, str]] = set()
        self._queue: list[tuple[str, Sequence[str]]] = []
        self._queued: set[tuple[str, str]] = set()
        """The names that are sought in all the files that mention a word, with that word."""
        self._entries: list[Decl] = []
        """The members that are aliases of a target, which an unknown receiver may have."""
        self.found = Uses()

    def run(self, alias: str) -> None:
        for target in self._targets:
            for name in self._names(target) + ([alias] if alias else []):
                self._enqueue(target, name)
            for name in other_names(self._r, target):
                self._enqueue_abroad(name)
        while self._queue:
            name, paths = self._queue.pop()
            fresh = [path for path in paths if (name, path) not in self._searched]
            self._searched.update((name, path) for path in fresh)
            for unit in self._r.units(fresh, self._language):
                self._search(unit, name)

    def _names(self, target: Decl) -> list[str]:
        if target.binding.kind != "module":
            return [target.binding.name]
        if target.unit.path.startswith(PACKAGE):
            key = self._r.modules_of(target.unit).parts(target.unit.path)[0]
            return [key.rpartition(".")[2], WHOLE]
        return [self._language.module_name(target.unit.path).rpartition(".")[2], WHOLE]

    def _enqueue(self, decl: Decl, name: str) -> None:
        """Have the files searched that could name a declaration or an alias."""
        binding, unit = decl.binding, decl.unit
        if binding.kind == "parameter":
            visible = self._language.keyword_arguments and not binding.flags & Flag.RECEIVER
        else:
            visible = binding.kind == "module" or is_reachable(decl)
        # Whoever calls a constructor from another one names the class.
        word = decl.owner.binding.name if name == CONSTRUCT and decl.owner is not None else name
        if name == WHOLE and unit.path.startswith(PACKAGE):
            word = "import"  # A package's path need not spell its name.
        if self._only is not None or not (visible or decl.is_installed):
            self._queue.append((name, [self._only or unit.path]))
        elif (name, word) not in self._queued:
            self._queued.add((name, word))
            self._queue.append((name, self._r.may_use(word, self._language)))

    def _enqueue_abroad(self, name: str) -> None:
        for peer in self._r.peers_of(self._language):
            paths = self._r.mentioning(name, peer)
            self._queue.append((name, [path for path in paths if self._only in (None, path)]))

    def _search(self, unit: Unit, name: str) -> None:
        r, found = self._r, self.found
        for number in unit.facts.renames.get(name, ()):
            if self._is_meant(follow(r, unit, [number])):
                alias = Decl(unit, number)
                self._enqueue(alias, alias.binding.name)
                self._entries += [alias] if alias.is_member else []
        for site in self._sites(unit, name):
            use = Use(unit.path, site.start, site.end, site.role)
            resolved = r.site(unit, site)
            if not self._is_meant(resolved):
                if site.role != Role.DECLARE and self._may_be_meant(unit, site, resolved):
                    found.possible.append(use)
            elif site.role != Role.DECLARE:
                is_own = (unit.path, site.start) in self._own and site.role == Role.WRITE
                (found.declarations if is_own else found.certain).append(use)
            elif is_assignment(Decl(unit, site.node)):
                found.certain.append(use._replace(role=Role.WRITE))
            elif unit.bindings[site.node].kind == "alias" or _is_also_a_use(unit, site):
                # The same place may be a use as well, as is the key of a literal.
                found.declarations.append(use._replace(role=Role.KEY))
            else:
                found.declarations.append(use)
        if self._only is not None:
            self._search_aliases_from_elsewhere(unit)

    def _sites(self, unit: Unit, name: str) -> Iterable[Site]:
        """In `const f = require("./f")`, the use of what is exported is `f`, not the string."""
        sites = unit.facts.sites(name)
        if name != WHOLE or self._targets[0].binding.kind == "module":
            return sites
        aliases = [unit.bindings[number] for number in unit.facts.renames.get(WHOLE, ())]
        named = {alias.value: (alias.at, alias.end) for alias in aliases}
        return [Site(*named.get(site.node, site[:2]), *site[2:]) for site in sites]

    def _search_aliases_from_elsewhere(self, unit: Unit) -> None:
        """One file's search cannot follow the renames in others, so it tries its own imports."""
        if ("", unit.path) not in self._searched:
            self._searched.add(("", unit.path))
            for numbers in unit.facts.renames.values():
                for number in numbers:
                    if self._is_meant(follow(self._r, unit, [number])):
                        self._queue.append((unit.bindings[number].name, [unit.path]))

    def _is_meant(self, resolved: Resolution) -> bool:
        for hit in resolved.hits:
            verdict = self._verdicts.get(hit.decl)
            if verdict is None:
                verdict = self._family.is_related(hit.decl) or self._overrides_theirs(hit.decl)
                self._verdicts[hit.decl] = verdict
            if verdict:
                return True
        return False

    def _overrides_theirs(self, decl: Decl) -> bool:
        """Our overrides count for a library's method, though it does not count for them."""
        first = self._targets[0]
        if not first.is_installed or first.binding.kind != "method" or is_constructor(first):
            return False
        is_alike = decl.binding.name == first.binding.name and (
            not self._language.overloads or len(decl.binding.params) == len(first.binding.params)
        )
        return is_alike and overrides_for(self._r, decl, [first.owner] if first.owner else [])

    def _may_be_meant(self, unit: Unit, site: Site, resolved: Resolution) -> bool:
        """A rename has a target for each override, so sites that are alike share one verdict."""
        r, known = self._r, self._doubts
        if resolved.open or resolved.suspects:
            expr = _last_resort(unit, site)
            space, suspects = (
                getattr(expr, "space", None),
                () if resolved.open else resolved.suspects,
            )
            in_module = isinstance(expr, Member) and may_be_in_module(r, unit, expr)
            key = type(expr), space, site.role, tuple(suspects), len(self._entries), in_module
            if key not in known:
                named = (*self._targets, *self._entries)
                known[key] = any(may_name(r, unit, site, resolved, each) for each in named)
            if known[key]:
                return True
        if receivers := open_receivers(r, unit, site, resolved):
            if receivers not in known:
                known[receivers] = any(overrides_for(r, each, receivers) for each in self._targets)
            if known[receivers]:
                return True
        if (
            unit.language.semantics.static_types
            or site.role not in (Role.READ, Role.CALL)
            or not self._loose
        ):
            return False
        if (reach := dynamic_reach_of(r, unit, site, resolved)) is None:
            return False
        if reach not in known:
            known[reach] = any(leads_to(r, reach, target) for target in self._loose)
        return known[reach]


def _last_resort(unit: Unit, site: Site) -> object:
    expr = unit.exprs[site.node]
    while isinstance(expr, Either):
        expr = unit.exprs[expr.otherwise]
    return expr


def may_name(r: Resolver, unit: Unit, site: Site, resolved: Resolution, decl: Decl) -> bool:
    """Whether a site that is in doubt could turn out to name a declaration."""
    binding, owner, expr = decl.binding, decl.owner, _last_resort(unit, site)
    if not resolved.open:
        is_foreign = decl.unit.language is not unit.language
        if (decl.is_member or is_foreign) and decl in resolved.suspects:
            return True
        members = [s for s in resolved.suspects if s.binding.kind in FUNCTION_KINDS]
        if members and unit.language.semantics.static_types:
            return any(are_related(r, suspect, decl) for suspect in members)
        return (
            decl.is_member
            and owner is not None
            and not unit.language.semantics.static_types
            and any(derives(r, owner, s) or derives(r, s, owner) for s in resolved.suspects)
        )
    if isinstance(expr, Keyword):
        return binding.kind == "parameter" or (decl.is_member and binding.kind in DATA_KINDS)
    if binding.kind == "module":  # A component that is used by its name, with no import.
        return isinstance(expr, Module) and site.role == Role.CALL
    if binding.kind == "parameter" or is_constructor(decl):
        return False
    if not binding.space & getattr(expr, "space", ANY_SPACE):
        return False
    if not decl.is_member:
        if (
            unit.language.semantics.uses_without_imports
            and isinstance(expr, Member)
            and site.role != Role.IMPORT
            and not may_be_in_module(r, unit, expr)
        ):
            return False  # No value is a module.
        return site.role != Role.KEY and is_reachable(decl)
    if site.role == Role.KEY:
        return owner is not None and (owner.binding.kind != "class" or binding.kind in DATA_KINDS)
    # A bare name is in doubt where an implicit receiver is unknown.
    return (
        isinstance(expr, Member) or unit.language.semantics.bare_members
    ) and site.role != Role.IMPORT


def is_reachable(decl: Decl) -> bool:
    """Whether another file could name a binding as it is spelled."""
    facts, binding = decl.unit.facts, decl.binding
    if decl.scope.kind == "members" or binding.scope in facts.shared.values():
        return True
    exported = binding.name in decl.unit.scopes[facts.exports].names
    if binding.scope == MODULE_SCOPE:
        return exported
    return bool(decl.scope.stars)  # The body of a namespace.


def _is_also_a_use(unit: Unit, site: Site) -> bool:
    owner = Decl(unit, site.node).owner
    return owner is not None and owner.binding.kind == "object" and not owner.binding.name
