"""Find where a value of ours is given to a library, which may then go by its members' names."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.model.exprs import NONE, Call, Member, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import printable
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.calls import call_of
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.library_bases import written_name
from lodemap_index.resolve.standard import stand_in
from lodemap_index.resolve.structural_types import library_interfaces, methods_of, satisfies
from lodemap_index.resolve.values import Decl, Hit, Instance, Resolution, Unit, our_declarations

_MOST_FILES = 100


class Handover(NamedTuple):
    """A use of a library's function."""

    unit: Unit
    site: Site

    @property
    def callee(self) -> str:
        return ".".join(written_name(self.unit, self.site.node).split(".")[-2:])

    def place(self, query: Query) -> str:
        line = query.source(self.unit.path).line_of(self.site.start)
        return f"{self.callee} at {printable(self.unit.path)}:{line}"


def _is_of_container(method: Decl) -> bool:
    """`Map.get` returns what was put in, where a client's `get` returns what a server sent."""
    return method.owner is not None and bool(method.owner.binding.type_params)


class LibraryCalls:
    def __init__(self, query: Query, language: Language, home: str) -> None:
        self._query, self._r, self._home = query, query.resolver, home
        self._language, self._rules = language, language.edit_rules
        self._calls: dict[Unit, dict[int, Call]] = {}
        self._held: dict[Decl, list[Decl]] = {}

    def call_at(self, unit: Unit, site: Site) -> Call | None:
        if unit not in self._calls:
            self._calls[unit] = {e.callee: e for e in unit.exprs if isinstance(e, Call)}
        is_call = site.role == Role.CALL
        return (call_of(unit, site.node) or self._calls[unit].get(site.node)) if is_call else None

    def given(self, ours: Collection[Decl], paths: Iterable[str]) -> Handover | None:
        """A library's call that takes one of some functions or classes, or an instance."""
        for unit in self._nearest(paths):
            for site in unit.facts.sites_between(
                0, len(self._query.snapshot.source(unit.path).data)
            ):
                call = self.call_at(unit, site)
                if call is None or not call.args or not self._may_keep(unit, site):
                    continue
                if any(decl in ours for arg in call.args for decl in self._ours(unit, arg)):
                    return Handover(unit, site)
        return None

    def interface_with(self, name: str, types: list[Decl], paths: Iterable[str]) -> Decl | None:
        """An installed interface in sight of some files that has a method, and that a type fits."""
        r = self._r
        for each in library_interfaces(r, self._nearest(paths)):
            if name in methods_of(r, each) and any(satisfies(r, ours, each) for ours in types):
                return each
        return None

    def serialised(self, owners: Collection[Decl]) -> Handover | None:
        """Where fields are read or set by their names, be it deep inside another value."""
        pending, seen = sorted(self._rules.serialisers), set(self._rules.serialisers)
        wrappers: set[Decl] = set()
        while pending:
            name = pending.pop()
            for unit, site in self._sites(name, self._query.mentioning(name, self._language)):
                if not wrappers.issuperset(self._r.site(unit, site).decls):
                    continue
                operands = self._operands(unit, site)
                if self._reaches([d for each in operands for d in self._ours(unit, each)], owners):
                    return Handover(unit, site)
                for function in self._passing_on(unit, operands):
                    wrappers.add(function)
                    if function.binding.name not in seen:
                        seen.add(function.binding.name)
                        pending.append(function.binding.name)
        return self._parsed(owners)

    def looked_up(self, enum: Decl) -> Handover | None:
        """Where an enum's constants are turned into their names, or found by them."""
        paths = self._query.mentioning(enum.binding.name, self._language)
        for name in sorted(self._rules.enum_lookups):
            for unit, site in self._sites(name, paths):
                use = unit.exprs[site.node]
                is_on_it = isinstance(use, Member) and enum in self._ours(unit, use.base)
                if is_on_it and not self._r.site(unit, site).decls:
                    return Handover(unit, site)
        return None

    def _parsed(self, owners: Collection[Decl]) -> Handover | None:
        """What a parser returns has no type, but that of its line or of its function's result."""
        for name in sorted(self._rules.parsers):
            for unit, site in self._sites(name, self._query.mentioning(name, self._language)):
                known = [hit.decl for hit in self._r.site(unit, site).hits]
                if site.role != Role.CALL or any(d.is_ours or _is_of_container(d) for d in known):
                    continue
                source = self._query.snapshot.source(unit.path)
                line = source.bounds(source.line_of(site.start))
                types = [
                    held
                    for each in unit.facts.sites_between(*line)
                    for decl in self._r.site(unit, each).decls
                    if each.role == Role.READ and decl.binding.kind in ("interface", "type")
                    for held in (decl, *self._ours(decl.unit, decl.binding.denotes))
                ]
                if around := self._query.outline(unit.path).around(site.start):
                    binding = unit.bindings[around.binding]
                    functions = [
                        d.binding for d in self._ours(unit, binding.value) if d.unit is unit
                    ]
                    types += [
                        d for each in (binding, *functions) for d in self._ours(unit, each.type)
                    ]
                if self._reaches(types, owners):
                    return Handover(unit, site)
        return None

    def _nearest(self, paths: Iterable[str]) -> Iterator[Unit]:
        """Following values is slow, so of very many files only those near the declaration count."""
        steps = self._home.split("/")

        def distance(path: str) -> tuple[int, str]:
            return -sum(a == b for a, b in zip(steps, path.split("/"), strict=False)), path

        return map(
            self._query.unit, self._query.each(sorted(set(paths), key=distance)[:_MOST_FILES])
        )

    def _sites(self, name: str, paths: Sequence[str]) -> Iterator[tuple[Unit, Site]]:
        for unit in self._nearest(paths):
            yield from ((unit, s) for s in unit.facts.sites(name) if s.role != Role.DECLARE)

    def _ours(self, unit: Unit, expr: int) -> list[Decl]:
        return our_declarations(self._r.value(unit, expr))

    def _may_keep(self, unit: Unit, site: Site) -> bool:
        """Whether a call is a library's, and not of a container, an assertion or the like."""
        indifferent, callee = self._rules.indifferent_calls, unit.exprs[site.node]
        name = Handover(unit, site).callee
        if self._language.structural and name.rpartition(".")[2] in self._rules.serialisers:
            return False
        if indifferent and indifferent.fullmatch(name):
            return False
        resolved = self._r.site(unit, site)
        if resolved.open or any(self._is_known(hit.decl) for hit in resolved.hits):
            return False
        receivers = self._r.value(unit, callee.base) if isinstance(callee, Member) else ()
        return not any(
            isinstance(each, Instance) and not each.decl.is_ours and self._is_known(each.decl)
            for each in concrete(self._r, receivers)
        )

    def _is_known(self, decl: Decl) -> bool:
        """Whether it is ours or among the prelude's, which go by no names."""
        return not decl.is_installed or stand_in(self._r, decl) is not None

    def _operands(self, unit: Unit, site: Site) -> list[int]:
        call, use = self.call_at(unit, site), unit.exprs[site.node]
        if call is not None and (call.args or call.type_args):
            return [*call.args, *call.type_args]
        return [use.base] if isinstance(use, Member) else []

    def _passing_on(self, unit: Unit, operands: list[int]) -> list[Decl]:
        """The function of ours whose own parameter is among the operands."""
        names = [each for each in operands if each != NONE and isinstance(unit.exprs[each], Name)]
        decls = [decl for each in names for decl in self._r.resolve(unit, each).decls]
        owners = [decl.owner for decl in decls if decl.binding.kind == "parameter"]
        return [owner for owner in owners if owner and owner.binding.name]

    def _reaches(self, starts: list[Decl], owners: Collection[Decl]) -> bool:
        pending, seen = starts, set()
        while pending:
            if (decl := pending.pop()) in owners:
                return True
            if decl not in seen:
                seen.add(decl)
                pending += self._parts(decl)
        return False

    def _parts(self, decl: Decl) -> list[Decl]:
        """A type's bases, and the types of those of its fields that others can see."""
        if decl not in self._held:
            unit, members = decl.unit, decl.binding.members
            names = unit.scopes[members].names if members != NONE else {}
            fields = [
                Hit(Decl(unit, numbers[0]))
                for name, numbers in names.items()
                if unit.bindings[numbers[0]].kind in DATA_KINDS and self._rules.is_public(name)
            ]
            self._held[decl] = [each for each in ancestry(self._r, decl).classes if each.is_ours]
            for field in fields:
                self._held[decl] += our_declarations(self._r.values_of(Resolution((field,))))
        return self._held[decl]
