"""Evaluate expressions and resolve names, on demand and once."""

from lodemap_index.languages.spec import PRELUDE, Language
from lodemap_index.model import exprs
from lodemap_index.model.declarations import CLASS_KINDS, Flag
from lodemap_index.model.exprs import ANY_SPACE, NONE, Projection
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve import (
    applicability,
    bindings,
    boundary,
    calls,
    foreign_members,
    generics,
    impl_members,
    impls,
    members,
    merging,
    modules,
    narrowing,
    projections,
    scopes,
    standard,
    target_typing,
    visibility,
)
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.inputs import Reads
from lodemap_index.resolve.values import (
    EXTERNAL_NAME,
    EXTERNAL_VALUES,
    NOTHING,
    UNKNOWN_VALUES,
    UNRESOLVED,
    Const,
    Decl,
    Deferred,
    Instance,
    LibraryValue,
    Meta,
    ModuleValue,
    Resolution,
    Unit,
    Value,
    Values,
    Variable,
    combine,
    our_declarations,
    union,
)


class Resolver(Context):
    """Serves one query, on one thread."""

    def site(self, unit: Unit, site: Site) -> Resolution:
        if site.role == Role.DECLARE:
            return visibility.follow(self, unit, [site.node])
        resolved = self.resolve(unit, site.node)
        if unit.language.computed_types:
            return calls.with_chosen_first(self, unit, site.node, resolved)
        has_rivals = len(resolved.hits) > (0 if unit.language.extension_hint else 1)
        if has_rivals and (call := calls.call_of(unit, site.node)) is not None:
            return calls.chosen(self, unit, call, resolved)
        return resolved

    def resolve(self, unit: Unit, expr: int) -> Resolution:
        table = (self.memo if unit.is_ours else self.lasting).resolutions[unit]
        known: tuple[Resolution, Reads] | None = table.get(expr)
        if known is not None:
            self.reads |= known[1]
            return known[0]
        if expr == NONE:
            return UNRESOLVED
        how = self._resolve_extended if self._is_extended(unit) else self._resolve
        return self.guarded(unit, table, expr, NOTHING, UNRESOLVED, lambda: how(unit, expr))

    def value(self, unit: Unit, expr: int) -> Values:
        table = (self.memo if unit.is_ours else self.lasting).values[unit]
        known: tuple[Values, Reads] | None = table.get(expr)
        if known is not None:
            self.reads |= known[1]
            return known[0]
        if expr == NONE:
            return UNKNOWN_VALUES
        how = self._evaluate_extended if self._is_extended(unit) else self._evaluate
        return self.guarded(unit, table, expr, (), UNKNOWN_VALUES, lambda: how(unit, expr))

    def member(self, receivers: Values, name: str, space: int = ANY_SPACE) -> Resolution:
        return self.look_up(_member, (receivers, name, space), NOTHING, UNRESOLVED)

    def values_of(self, resolved: Resolution) -> Values:
        if not resolved.hits:
            return resolved.rest
        return self.look_up(bindings.values_of, resolved, (), UNKNOWN_VALUES)

    def project(self, values: Values, how: Projection, operand: Values | int = ()) -> Values:
        return self.look_up(_project, (values, how, operand), (), UNKNOWN_VALUES)

    def builtin(self, language: Language, name: str) -> Decl:
        return standard.builtin(self, language, name)

    def standard(self, language: Language, name: str, is_bare: bool) -> Resolution:
        prelude = self.unit(PRELUDE, language)
        return self.once(_standard, (language, name, is_bare), NOTHING, NOTHING, prelude)

    def member_at(self, unit: Unit, expr: exprs.Member) -> Resolution:
        """Not memoized, so the expression may be one that the file does not have."""
        base, name, space = expr.base, expr.name, expr.space
        if base != NONE and isinstance(above := unit.exprs[base], exprs.Super):
            return _inherited(self, Decl(unit, above.owner), name, space)
        if not (receivers := self.value(unit, base)) and self.waits_for_values():
            return NOTHING  # An unknown, once in a cycle, would keep itself there.
        is_itself = not unit.is_ours and receivers == (ModuleValue(unit),)
        if is_itself and (own := modules.child(self, unit, name)):
            return own  # As in a package's `from . import path`, which may rebind `path`.
        if unit.language.implicit_traits:
            found = impl_members.at_site(self, unit, expr, receivers)
            return _meant(unit, expr, visibility.in_space(found, space))
        found = self.member(applicability.bounded(self, unit, receivers), name, space)
        if unit.is_ours and self.peers_of(unit.language):
            found = foreign_members.member(self, unit.language, receivers, name, space, found)
        if (seen := visibility.accessible(unit, found)).hits:
            found = seen
        if expr.context != NONE and applicability.is_known(self, unit.language):
            found = target_typing.referred(self, unit, expr, receivers, found)
        if unit.language.extension_hint and unit.is_ours:
            found = members.with_extensions(self, unit, expr, receivers, found)
        return _meant(unit, expr, visibility.in_space(found, space))

    def _is_extended(self, unit: Unit) -> bool:
        return unit.is_ours and bool(self.extensions_of(unit.language))

    def _resolve_extended(self, unit: Unit, number: int) -> Resolution:
        found = self._resolve(unit, number)
        for extension in self.extensions_of(unit.language):
            found = extension.resolution(unit, number, found)
        return found

    def _evaluate_extended(self, unit: Unit, number: int) -> Values:
        found = self._evaluate(unit, number)
        for extension in self.extensions_of(unit.language):
            found = extension.value(unit, number, found)
        return found

    def _resolve(self, unit: Unit, number: int) -> Resolution:
        match expr := unit.exprs[number]:
            case exprs.Name():
                return _meant(unit, expr, scopes.lookup(self, unit, expr))
            case exprs.Member():
                return self.member_at(unit, expr)
            case exprs.Either(test, then, otherwise, yields_to_ours):
                if yields_to_ours and not self.resolve(unit, test).decls:
                    other = self.resolve(unit, otherwise)
                    if other.decls or other.open:
                        return other
                return self.resolve(unit, then if self.resolve(unit, test).hits else otherwise)
            case exprs.Module():
                return modules.imported(self, unit, expr)
            case exprs.Keyword(call, name):
                return calls.keyword(self, unit, _call(unit, call), name)
        return Resolution((), self.value(unit, number))

    def _evaluate(self, unit: Unit, number: int) -> Values:
        match expr := unit.exprs[number]:
            case exprs.Member(context=context) if context != NONE:
                return target_typing.functions(self, self.resolve(unit, number))
            case exprs.Name() | exprs.Member() | exprs.Module() | exprs.Keyword() | exprs.Either():
                values = self.values_of(resolved := self.resolve(unit, number))
                return boundary.read(self, resolved, values) if unit.is_ours else values
            case exprs.Call():
                return calls.returned(self, unit, expr)
            case exprs.Typed(name, args, keywords):
                resolved, given = self.resolve(unit, name), self._each(unit, args)
                if (
                    unit.language.semantics.static_types
                    and not resolved.hits
                    and resolved.rest == EXTERNAL_VALUES
                ):
                    given = [generics.without_wildcard(each) for each in given]
                    return (LibraryValue(getattr(unit.exprs[name], "name", ""), tuple(given)),)
                return generics.described(self, resolved, given, keywords)
            case exprs.Builtin(name, args):
                decl = self.builtin(unit.language, name)
                return (Instance(decl, generics.applied(self, decl, self._each(unit, args))),)
            case exprs.Union(options):
                return union(self._each(unit, options))
            case exprs.Self(owner) | exprs.Super(owner):
                return (_receiver(Decl(unit, owner)),)
            case exprs.Project(how="associated"):
                return impls.written_type(self, unit, expr)
            case exprs.Project(base, how, operand):
                detail = self.value(unit, operand) if how == "item" else operand
                return self.project(self.value(unit, base), how, detail)
            case exprs.Declared(binding):
                return bindings.declared(Decl(unit, binding))
            case exprs.Argument(call, position, entry):
                return calls.expected(self, unit, _call(unit, call), position, entry)
            case exprs.Items(items):
                decl, parts = (
                    self.builtin(unit.language, unit.language.sequence),
                    self._each(unit, items),
                )
                return (Instance(decl, generics.applied(self, decl, [union(parts)]), tuple(parts)),)
            case exprs.Constant(text):
                return (Const(text, unit.language),)
            case exprs.Intersect(operands):
                each = narrowing.agreeing(self, self._each(unit, operands))
                return generics.intersected(each) if merging.is_merging(unit) else union(each)
            case exprs.Operator():
                return self.project((Deferred(unit, number),), "computed")
            case exprs.Narrowed():
                return narrowing.narrowed(self, unit, expr)

    def _each(self, unit: Unit, numbers: tuple[int, ...]) -> list[Values]:
        return [self.value(unit, number) for number in numbers]


def _inherited(r: Context, owner: Decl, name: str, space: int) -> Resolution:
    def look(name: str, space: int) -> Resolution:
        return members.inherited(r, owner, name, _receiver(owner), space)

    found, language = look(name, space), owner.unit.language
    if owner.is_ours and r.peers_of(language):
        return foreign_members.member(r, language, (Instance(owner),), name, space, found, look)
    return found


def _meant(unit: Unit, head: exprs.Name | exprs.Member, resolved: Resolution) -> Resolution:
    if unit.language.extension_hint and any(_is_hidden(unit, hit.decl) for hit in resolved.hits):
        hits = tuple([hit for hit in resolved.hits if not _is_hidden(unit, hit.decl)])
        resolved = resolved._replace(hits=hits) if hits else EXTERNAL_NAME
    return scopes.nearest(unit, _by_arity(unit, head, resolved)) if resolved.hits[1:] else resolved


def _is_hidden(unit: Unit, decl: Decl) -> bool:
    return bool(decl.binding.flags & Flag.FILE_ONLY) and decl.unit is not unit and decl.is_ours


def _by_arity(unit: Unit, head: exprs.Name | exprs.Member, resolved: Resolution) -> Resolution:
    """`Box` and `Box<T>` may be two types."""
    if not unit.language.overloads:
        return resolved
    match unit.exprs[head.applied] if head.applied != NONE else None:
        case exprs.Typed(args=args) | exprs.Call(type_args=args):
            count = len(args)
        case _:
            count = 0
    types = [hit for hit in resolved.hits if hit.decl.binding.kind in CLASS_KINDS]
    others = [hit for hit in types if len(hit.decl.binding.type_params) != count]
    kept = tuple([hit for hit in resolved.hits if hit not in others])
    return resolved if len(others) == len(types) else resolved._replace(hits=kept)


def _standard(r: Context, key: tuple[Language, str, bool]) -> Resolution:
    language, name, is_bare = key
    installed = r.program.installed(language)
    paths = installed.standard(name) if is_bare else installed.home_of(name)
    declared = scopes.shared_globally if language.global_key else modules.exported
    found = [declared(r, r.unit(path, language), name) for path in paths]
    return combine([each for each in found if each.hits])


def _member(r: Context, key: tuple[Values, str, int]) -> Resolution:
    found = impl_members.member(r, *key) or members.member(r, *key)
    # What is remembered of a library's own types must not rest on our frameworks.
    for owner in our_declarations(key[0])[:1] or _sketches(key[0])[:1]:
        for extension in r.extensions_of(owner.unit.language):
            found = extension.member(key[0], key[1], found)
    return found


def _sketches(values: Values) -> list[Decl]:
    """The classes nested in a prelude stand for a framework's, and only its rules make them."""
    held = (value.instance if isinstance(value, Meta) else value for value in values)
    classes = (value.decl for value in held if isinstance(value, Instance))
    return [decl for decl in classes if decl.unit.path == PRELUDE and decl.is_member]


def _project(r: Context, key: tuple[Values, Projection, Values | int]) -> Values:
    return projections.project(r, *key)


def _receiver(owner: Decl) -> Value:
    return Variable(owner) if owner.binding.kind in CLASS_KINDS else Instance(owner)


def _call(unit: Unit, number: int) -> exprs.Call:
    call = unit.exprs[number]
    assert isinstance(call, exprs.Call)
    return call
