"""The parameters of constructors that have to share a name with another, or with a field."""

from collections.abc import Iterator, Sequence

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import CALLABLE, NONE, VALUE, Call, Keyword
from lodemap_index.model.facts import Role
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.family import is_constructor, principal
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, Meta


def constructor_companions(query: Query, decls: Sequence[Decl]) -> Iterator[Decl]:
    classes: dict[Decl, None] = {}
    for decl in decls:
        function = decl.owner if decl.binding.kind == "parameter" else None
        owner = function.owner if function and is_constructor(function) else None
        if owner and decl.unit.language.keyword_arguments:
            classes[owner] = None
        elif record := owner or (decl.owner if decl.is_member else None):
            yield from _of_record(record, decl)
    if classes:
        name = decls[0].binding.name
        above = {each for owner in classes for each in ancestry(query.resolver, owner).classes}
        for base in above.intersection(_made_indirectly(query, decls[0])):
            classes |= dict.fromkeys([base, *subtypes_of(query.resolver, base)])
        made = [constructor for owner in classes for constructor in _constructors(owner)]
        yield from (p for each in made for p in _parameters(each) if p.binding.name == name)


def _made_indirectly(query: Query, parameter: Decl) -> Iterator[Decl]:
    """The classes given a keyword as in `cls(size=1)`, which may run any subclass's constructor."""
    r, name = query.resolver, parameter.binding.name
    for unit in map(query.unit, query.each(query.mentioning(name, parameter.unit.language))):
        for site in unit.facts.sites(name):
            keyword = unit.exprs[site.node] if site.role == Role.KEY else None
            call = unit.exprs[keyword.call] if isinstance(keyword, Keyword) else None
            if isinstance(call, Call) and not any(
                decl.binding.kind in CLASS_KINDS for decl in r.resolve(unit, call.callee).decls
            ):
                values = r.value(unit, call.callee)
                yield from (value.instance.decl for value in values if isinstance(value, Meta))


def _of_record(record: Decl, decl: Decl) -> list[Decl]:
    """A canonical constructor repeats the names of the fields that are their own accessors."""
    unit, members = record.unit, record.binding.members
    if not unit.language.overloads:
        return []
    scope = unit.scopes[members].names.values() if members != NONE else ()
    components = [
        Decl(unit, number)
        for number in sorted(number for numbers in scope for number in numbers)
        if unit.bindings[number].kind == "field" and unit.bindings[number].space == VALUE | CALLABLE
    ]
    for params in map(_parameters, _constructors(record) if components else ()):
        if [p.binding.name for p in params] == [c.binding.name for c in components]:
            pairs = zip(components, params, strict=True)
            return [each for pair in pairs if decl in map(principal, pair) for each in pair]
    return []


def _constructors(owner: Decl) -> list[Decl]:
    names = owner.unit.language.constructors
    return [Decl(owner.unit, n) for name in names for n in own_members(owner, name, False)]


def _parameters(function: Decl) -> list[Decl]:
    return [Decl(function.unit, number) for number in function.binding.params]
