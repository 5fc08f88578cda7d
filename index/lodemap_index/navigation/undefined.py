"""The names that a file uses and that nothing defines, where that is sure.

A name is *free* if no scope around it declares it, and the language does not either. Then it is
undefined, unless something supplies it that the index cannot see. The language's rules say how good
the `Sight` is for the file, and for each module or class whose members are in scope. The worst of
these decides. Where it is less than full, the project's other files are the witnesses:

    // a.test.ts           // b.test.ts                  // c.ts
    import "./setup"       import { load } from "./x"    export const debug = __DEV__
    load(__DEV__)

In a.test.ts, `load` is undefined: b.test.ts has to import it. `__DEV__` is not: nothing could be
imported for it, and c.ts gets it from somewhere too.
"""

from dataclasses import dataclass

from lodemap_index.db.query import Query
from lodemap_index.languages.name_rules import Import, Sight, UndefinedRules, Use
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.exprs import NONE, Builtin, Either, Member, Module, Name, Self, Typed
from lodemap_index.navigation.file_names import (
    FreeUse,
    free_uses,
    imports_of,
    is_for_exports,
    rules_of,
    unexplained,
)
from lodemap_index.navigation.import_candidates import is_importable
from lodemap_index.navigation.missing_exports import may_hide, missing_exports
from lodemap_index.resolve import scopes
from lodemap_index.resolve.ancestry import ancestry, head_name
from lodemap_index.resolve.modules import through_stars
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.values import Decl, Instance, Meta, ModuleValue, Unit, Value, Variable

_MOST_WITNESSES = 200
_NOBODY_S_NAME = "NameOfNothingAtAll"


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
    if (rules := rules_of(query, path, lambda each: each.undefined)) is None:
        return []
    found = {
        UndefinedName(name, site.start, site.end, module)
        for name, site, module in missing_exports(query, rules)
    }
    if not rules.obstacle():
        check = _Check(query, rules)
        found.update(each for name in rules.facts.names for each in check.undefined(name))
    return sorted(found, key=lambda each: each.start)


def why_unchecked(query: Query, path: str) -> str:
    """What may hide a file's undefined names, or some of them; empty if nothing does."""
    if rules := rules_of(query, path, lambda each: each.undefined):
        return rules.obstacle() or _Check(query, rules).blind_spot()
    language = query.snapshot.language(path)
    if language is None or not language.is_program:
        return ""
    return "a syntax error" if query.outline(path).problem else language.name


def is_supplied(r: Resolver, unit: Unit, name: Name) -> bool:
    """For a name that none of the scopes around it declares."""
    language, found = unit.language, scopes.lookup(r, unit, name)
    if found.decls or (found.open and language.global_key):
        return True
    if not found.hits or not r.unit(PRELUDE, language).facts.has_sites(name.name):
        return bool(found.hits)
    # A prelude also sketches classes that need an import, so it proves nothing.
    number = name.scope
    while number != NONE:
        scope = unit.scopes[number]
        if through_stars(r, unit, scope, name.name, name.space).installed:
            return True
        number = scope.parent
    return bool(r.standard(language, name.name, True).hits)


class _Check:
    def __init__(self, query: Query, rules: UndefinedRules) -> None:
        self.query, self.rules, self.resolver = query, rules, query.resolver
        self.unit = query.unit(rules.path)

    def undefined(self, name: str) -> list[UndefinedName]:
        rules = self.rules
        every = [] if rules.is_predeclared(name) else self._unsupplied(self.unit, name)
        uses = [use for use in every if not rules.is_excused(use.place)]
        own = rules.sight(name, [use.place for use in every]) if uses else Sight.NONE
        if not own or self._may_be_declared_unseen(name):
            return []
        kinds = {(use.stars, use.name.space): use for use in uses}
        sights = {kind: min([own, *self._sights_around(use)]) for kind, use in kinds.items()}
        sure = {sight for sight in set(sights.values()) if self._is_sure(name, sight)}
        return [
            UndefinedName(name, use.place.start, use.place.end)
            for use in uses
            if sights[use.stars, use.name.space] in sure
        ]

    def blind_spot(self) -> str:
        """Why even a name that nothing has would pass in some scope."""
        for number, scope in enumerate(self.unit.scopes):
            for star in () if is_for_exports(scope) else scope.stars:
                if not self._through(star, Name(_NOBODY_S_NAME, number, 0)):
                    is_receiver = star != NONE and isinstance(self.unit.exprs[star], Self)
                    return "an unknown base" if is_receiver else "a star import"
        return ""

    def _unsupplied(self, unit: Unit, name: str) -> list[FreeUse]:
        uses = free_uses(unit, name)
        kinds = {(use.stars, use.name.space): use.name for use in uses}
        supplied = {kind for kind, each in kinds.items() if is_supplied(self.resolver, unit, each)}
        return [use for use in uses if (use.stars, use.name.space) not in supplied]

    def _may_be_declared_unseen(self, name: str) -> bool:
        """Whether code spells the name in a way that lowering has passed over."""
        rules, foreign = self.rules, self.rules.facts.regions("foreign")
        return any(
            not rules.is_excused(Use(name, at, at + len(name.encode())))
            for at in unexplained(rules, name)
            if rules.is_code(at) and not foreign.around(at) and not rules.text.endswith(b".", 0, at)
        )

    def _is_sure(self, name: str, sight: Sight) -> bool:
        query, path = self.query, self.unit.path
        if sight == Sight.GOOD:
            return not self._others_do_without(name) or is_importable(query, path, name)
        if sight == Sight.POOR:
            return not self._others_do_without(name) and is_importable(query, path, name)
        return sight == Sight.FULL

    def _others_do_without(self, name: str) -> bool:
        query, unit = self.query, self.unit
        paths = [path for path in query.mentioning(name, unit.language) if path != unit.path]
        paths.sort(key=lambda path: not path.startswith(self.rules.folder))
        for path in paths[:_MOST_WITNESSES]:
            uses = self._unsupplied(query.unit(path), name)
            theirs = rules_of(query, path, lambda each: each.undefined) if uses else None
            if theirs and not all(theirs.is_excused(use.place) for use in uses):
                return True
        return False

    # What is in scope without being declared there

    def _sights_around(self, use: FreeUse) -> list[Sight]:
        return [self._through(star, use.name) for star in use.stars]

    def _through(self, star: int, name: Name) -> Sight:
        expr = self.unit.exprs[star] if star != NONE else None
        if isinstance(expr, Either):  # A module that not every project has.
            return self.rules.sight_through(head_name(self.unit, star), name.name, False)
        values = self.resolver.value(self.unit, star)
        if isinstance(expr, Module):
            units = [value.unit for value in values if isinstance(value, ModuleValue)]
            is_read = len(units) == len(values) > 0 and all(u.path != PRELUDE for u in units)
            if any(may_hide(self.query, unit, name.name) for unit in units):
                return Sight.NONE
            return self.rules.sight_through(expr.specifier, name.name, is_read)
        is_open = not values or any(self._may_have(value, name) for value in values)
        return Sight.NONE if is_open else Sight.FULL

    def _may_have(self, receiver: Value, name: Name) -> bool:
        """Whether a type may have a member, though neither its source nor its bases' shows it."""
        held = receiver.instance if isinstance(receiver, Meta) else receiver
        if not isinstance(held, Instance | Variable) or held.decl.unit.path == PRELUDE:
            return True
        if self.resolver.member((receiver,), name.name, name.space).hits:
            return True
        classes = [c for c in ancestry(self.resolver, held.decl).classes if c.unit.path != PRELUDE]
        return any(self._may_inherit(each, name.name) for each in classes)

    def _may_inherit(self, decl: Decl, name: str) -> bool:
        unit = decl.unit
        is_foreign = unit.language is not self.unit.language
        if unit.is_ours and (is_foreign or self.query.outline(unit.path).problem):
            return True
        unread = [base for base in decl.binding.bases if not self._is_read(unit, base)]
        return any(self.rules.base_may_have(_as_imported(unit, base), name) for base in unread)

    def _is_read(self, unit: Unit, base: int) -> bool:
        values = self.resolver.value(unit, base)
        read = [v for v in values if isinstance(v, Instance) and v.decl.unit.path != PRELUDE]
        return len(read) == len(values) > 0


def _as_imported(unit: Unit, base: int) -> Import:
    """Where a base comes from. One that is not imported has no module."""
    members: list[str] = []
    while base != NONE:
        match unit.exprs[base]:
            case Typed(name=inner):
                base = inner
            case Member(base=inner, name=name):
                base, members = inner, [name, *members]
            case Builtin(name):
                return Import("", (name,), "")
            case Module(specifier):
                return Import(specifier, tuple(members), "")
            case Name(name=name):
                bound = next(imports_of(unit, name), None)
                head = bound.imported if bound else Import("", (name,), "")
                return head._replace(members=(*head.members, *members))
            case _:
                break
    return Import("", (), "")
