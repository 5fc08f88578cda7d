"""The names that a file uses and that nothing defines, where that is sure.

A name is *free* if no scope around it declares it, and the language does not either. Then it is
undefined, unless something supplies it that the index cannot see. The language's `NameRules` say
how good the sight is for the file, and for each module or class whose members are in scope. The
worst of these decides. Where it is less than full, the project's other files are the witnesses:

    // a.test.ts           // b.test.ts                  // c.ts
    import "./setup"       import { load } from "./x"    export const debug = __DEV__
    load(__DEV__)

In a.test.ts, `load` is undefined: b.test.ts has to import it. `__DEV__` is not: nothing could be
imported for it, and c.ts gets it from somewhere too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lodemap_index.db.query import Query
from lodemap_index.languages.name_rules import Import, NameRules, Sight
from lodemap_index.languages.spec import PACKAGE, PRELUDE
from lodemap_index.model.exprs import NONE, Member, Module, Name, Typed
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.file_names import FreeUse, free_uses, imports_of, rules_of
from lodemap_index.navigation.import_candidates import is_importable
from lodemap_index.resolve import modules, scopes
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import (
    EXTERNAL_NAME,
    NOTHING,
    Decl,
    Instance,
    Meta,
    ModuleValue,
    Unit,
    Value,
    Variable,
)

_MOST_WITNESSES = 200


@dataclass(frozen=True)
class UndefinedName:
    """One use of it."""

    name: str
    start: int
    end: int
    module: str = ""
    """The module that lacks it, if it is taken from one."""


def undefined_names(query: Query, path: str) -> list[UndefinedName]:
    """Every use of each, in order."""
    rules = None if query.snapshot.unread else rules_of(query, path)
    if rules is None:
        return []
    check = _Check(query, rules)
    found = [each for name in check.unit.facts.names for each in check.missing_exports(name)]
    if not rules.obstacle():
        found += [each for name in check.unit.facts.names for each in check.undefined(name)]
    return sorted(set(found), key=lambda each: each.start)


class _Check:
    def __init__(self, query: Query, rules: NameRules) -> None:
        self.query, self.rules, self.resolver = query, rules, query.resolver
        self.unit = query.unit(rules.path)
        self._imports = {each.imported.local: each for each in imports_of(self.unit)}

    def undefined(self, name: str) -> list[UndefinedName]:
        uses = [] if self.rules.is_predeclared(name) else free_uses(self.unit, name)
        uses = [use for use in uses if not self._is_supplied(use.name)]
        own = self.rules.sight(name, [use.site.start for use in uses]) if uses else Sight.NONE
        if not own:
            return []
        sights = [min([own, *(self._through(star, use) for star in use.stars)]) for use in uses]
        sure = {sight for sight in set(sights) if self._is_sure(name, sight)}
        return [
            UndefinedName(name, use.site.start, use.site.end)
            for use, sight in zip(uses, sights, strict=True)
            if sight in sure
        ]

    def _is_supplied(self, name: Name) -> bool:
        """A prelude also sketches classes that need an import, so it proves nothing."""
        found = scopes.lookup(self.resolver, self.unit, name)
        if any(hit.decl.is_ours for hit in found.hits):
            return True
        prelude = self.resolver.unit(PRELUDE, self.unit.language)
        if prelude.facts.has_sites(name.name):
            found = self.resolver.standard(self.unit.language, name.name, True)
        return bool(found.hits)

    def _is_sure(self, name: str, sight: Sight) -> bool:
        if sight == Sight.GOOD:
            return not self._others_do_without(name) or is_importable(self.query, self.rules, name)
        if sight == Sight.POOR:
            return not self._others_do_without(name) and is_importable(self.query, self.rules, name)
        return sight == Sight.FULL

    def _others_do_without(self, name: str) -> bool:
        unit = self.unit
        paths = [path for path in self.query.mentioning(name, unit.language) if path != unit.path]
        paths.sort(key=lambda path: not path.startswith(self.rules.folder))
        return any(free_uses(self.query.unit(path), name) for path in paths[:_MOST_WITNESSES])

    # What is in scope without being declared there

    def _through(self, star: int, use: FreeUse) -> Sight:
        expr = self.unit.exprs[star] if star != NONE else None
        values, name = self.resolver.value(self.unit, star), use.name.name
        if isinstance(expr, Module):
            units = [value.unit for value in values if isinstance(value, ModuleValue)]
            is_read = len(units) == len(values) > 0 and all(u.path != PRELUDE for u in units)
            if any(self._may_hide(unit, name) for unit in units):
                return Sight.NONE
            return self.rules.sight_through(expr.specifier, name, is_read)
        is_open = not values or any(self._may_have(value, use.name) for value in values)
        return Sight.NONE if is_open else Sight.FULL

    def _may_hide(self, module: Unit, name: str) -> bool:
        """Whether a file of a package holds the word, and could not be parsed."""
        if not module.is_ours or not module.path.startswith(PACKAGE):
            return False
        files = self.query.modules(module.language).parts(module.path)[1]
        holders = [path for path in self.query.snapshot.mentioning(name) if path in files]
        return any(self.query.outline(path).problem for path in holders)

    def _may_have(self, receiver: Value, name: Name) -> bool:
        """Whether a type may have a member that its source, and that of its bases, does not show."""
        held = receiver.instance if isinstance(receiver, Meta) else receiver
        if not isinstance(held, Instance | Variable) or held.decl.unit.path == PRELUDE:
            return True
        if self.resolver.member((receiver,), name.name, name.space).hits:
            return True
        classes = [c for c in ancestry(self.resolver, held.decl).classes if c.unit.path != PRELUDE]
        return any(self._has_unread_base(each, name) for each in classes)

    def _has_unread_base(self, decl: Decl, name: Name) -> bool:
        unit = decl.unit
        if unit.is_ours and self.query.outline(unit.path).problem:
            return True
        for base in decl.binding.bases:
            values = self.resolver.value(unit, base)
            if values and all(
                isinstance(v, Instance) and v.decl.unit.path != PRELUDE for v in values
            ):
                continue
            if self.rules.base_may_supply(_as_imported(unit, base), name.name, name.space):
                return True
        return False

    # Names that a module of ours lacks

    def missing_exports(self, name: str) -> Iterator[UndefinedName]:
        for site in self.unit.facts.sites(name):
            if site.role != Role.DECLARE and (module := self._module_before(site)) != NONE:
                expr = self.unit.exprs[module]
                if isinstance(expr, Module) and not expr.whole and self._lacks(module, name, site):
                    yield UndefinedName(name, site.start, site.end, expr.specifier)

    def _module_before(self, site: Site) -> int:
        """The expression of the module from which a site takes its name."""
        if site.role != Role.IMPORT and not self.rules.checks_members:
            return NONE
        member = self.unit.exprs[site.node]
        if not isinstance(member, Member) or member.base == NONE:
            return NONE
        base = self.unit.exprs[member.base]
        if isinstance(base, Name) and (bound := self._imports.get(base.name)):
            is_it = scopes.alias_of(self.unit, base) and not bound.imported.members
            return bound.module if is_it else NONE
        return member.base

    def _lacks(self, module: int, name: str, site: Site) -> bool:
        resolver, expr = self.resolver, self.unit.exprs[module]
        assert isinstance(expr, Module)
        path = self.query.modules(self.unit.language).find(self.unit.path, expr.specifier)
        if not isinstance(path, str) or path == PRELUDE:
            return False
        unit = resolver.unit(path, self.unit.language)
        found = modules.module_member(resolver, unit, name)
        if found.hits or modules.whole_export(resolver, unit) != NOTHING:
            return False
        if modules.exported(resolver, unit, name) not in (NOTHING, EXTERNAL_NAME):
            return False
        files = self._files_behind(unit, name, set())
        for file in files or ():
            rules = rules_of(self.query, file)
            if rules is None or rules.may_export_unseen(name):
                return False
        return bool(files) and not self.rules.may_fail(site.start)

    def _files_behind(self, module: Unit, name: str, seen: set[str]) -> Sequence[str] | None:
        """Those that make up a module's exports. None if they are not all ours, or list the name."""
        if module.path.startswith(PACKAGE):
            files = list(self.query.modules(module.language).parts(module.path)[1])
            return None if self._may_hide(module, name) else files[:1]
        exports = module.scopes[module.facts.exports]
        if module.path not in self.query.snapshot.entries or name in exports.names:
            return None
        seen.add(module.path)
        files = [module.path]
        for value in (v for star in exports.stars for v in self.resolver.value(module, star)):
            if not isinstance(value, ModuleValue):
                return None
            if value.unit.path not in seen:
                if (inner := self._files_behind(value.unit, name, seen)) is None:
                    return None
                files += inner
        return files


def _as_imported(unit: Unit, base: int) -> Import:
    """Where a base comes from. One that is not imported has no module."""
    members: list[str] = []
    while base != NONE:
        match unit.exprs[base]:
            case Typed(name=inner):
                base = inner
            case Member(base=inner, name=name):
                base, members = inner, [name, *members]
            case Module(specifier):
                return Import(specifier, tuple(members), "")
            case Name(name=name):
                bound = next(imports_of(unit, name), None)
                head = bound.imported if bound else Import("", (name,), "")
                return head._replace(members=(*head.members, *members))
            case _:
                break
    return Import("", (), "")
