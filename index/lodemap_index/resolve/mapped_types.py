"""The names of a type's members, and the members of a mapped type, which are made when asked for.

In `Pick<User, "name">`, `name` is still the one that `User` declares. So is it in a type that maps
`User`'s members to other types; only its values are then the template's.
"""

from collections.abc import Iterator

from lodemap_index.model.declarations import INDEX, Flag
from lodemap_index.model.exprs import ANY_SPACE, BY_NUMBER, NONE, Mapped
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, operator_of, substitute, substitute_env
from lodemap_index.resolve.values import (
    NOTHING,
    UNKNOWN,
    UNKNOWN_VALUES,
    Const,
    Decl,
    Function,
    Hit,
    Instance,
    Meta,
    Resolution,
    Value,
    Values,
    union,
)

Renamings = tuple[tuple[Value, Values], ...]

_NO_KEYS = ("(", "[", "#")


def member(r: Context, instance: Instance, name: str, space: int = ANY_SPACE) -> Resolution:
    operator = _operator(instance)
    key = Const(name, instance.decl.unit.language)
    if name.startswith(("(", '["')) and name != INDEX:
        return NOTHING
    found = NOTHING
    if operator.source != NONE:
        found = r.member(part(r, instance, operator.source), name, space)
    if name == INDEX:
        if found.hits and operator.copies:
            return found
        return _own_index(instance) if _is_table(r, instance) else NOTHING
    keys = () if operator.takes_all else part(r, instance, operator.keys)
    if found.hits:
        is_listed = operator.takes_all or key in keys or not _are_listed(keys)
    else:
        is_listed = key in keys or (operator.takes_all and _is_in_source(r, instance, name))
    if operator.renamed != NONE:
        renamed = part(r, instance, operator.renamed, (key,)) if is_listed else ()
        if key not in renamed and _are_listed(renamed):
            return _under_another_name(r, instance, key)
    if not is_listed:
        return NOTHING
    if found.hits and operator.copies:
        return Resolution(found.hits)
    held = part(r, instance, operator.template, (key,))
    hits = [hit._replace(env=instance.env + hit.env, held=held) for hit in found.hits]
    return Resolution(tuple(hits)) if hits else Resolution((), held)


def _under_another_name(r: Context, instance: Instance, name: Const) -> Resolution:
    operator = _operator(instance)
    keys = [key for key, renamed in _renamings(r, instance) if name in renamed]
    return Resolution((), union(part(r, instance, operator.template, (key,)) for key in keys))


def _renamings(r: Context, instance: Instance) -> Renamings:
    none: Renamings = ()
    return r.look_up(_each_renamed, instance, none, none)


def _each_renamed(r: Context, instance: Instance) -> Renamings:
    operator = _operator(instance)
    keys = part(r, instance, operator.keys)
    return tuple([(key, part(r, instance, operator.renamed, (key,))) for key in keys])


def _is_in_source(r: Context, instance: Instance, name: str) -> bool:
    sources = concrete(r, part(r, instance, _operator(instance).source))
    return any(isinstance(source, Instance) and lists(r, source, name) for source in sources)


def lists(r: Context, instance: Instance, name: str) -> bool:
    """Whether a mapped type has a member, though perhaps with no declaration."""
    key = Const(name, instance.decl.unit.language)
    return operator_of(instance.decl) is not None and key in r.project((instance,), "keys")


def _own_index(instance: Instance) -> Resolution:
    unit, members = instance.decl.unit, instance.decl.binding.members
    return Resolution((Hit(Decl(unit, unit.scopes[members].names[INDEX][0]), instance.env, True),))


def _is_table(r: Context, instance: Instance) -> bool:
    """Whether any name may be one of its keys."""
    operator = _operator(instance)
    if operator.takes_all and operator.renamed == NONE:
        return bool(r.member(part(r, instance, operator.source), INDEX).hits)
    return operator.source == NONE or not _are_listed(r.project((instance,), "keys"))


def entry(r: Context, instance: Instance, keys: Values) -> Values:
    """What `instance[key]` gives."""
    operator = _operator(instance)
    if not _are_listed(keys) and _are_listed(own := part(r, instance, operator.keys)):
        keys = own
    return union(
        r.values_of(found)
        if isinstance(key, Const) and (found := member(r, instance, key.text)) != NOTHING
        else part(r, instance, operator.template, (key,))
        for key in keys
    )


def part(r: Context, instance: Instance, expr: int, key: Values | None = None) -> Values:
    """The values of one of the operator's expressions, perhaps for one key."""
    unit, env = instance.decl.unit, instance.env
    if key is not None:
        env = ((Decl(unit, _operator(instance).variable), key), *env)
    return substitute(r, r.value(unit, expr), env)


def _operator(instance: Instance) -> Mapped:
    operator = operator_of(instance.decl)
    assert operator is not None
    return operator


def _are_listed(keys: Values) -> bool:
    return all(isinstance(key, Const) for key in keys)


def keys_of(r: Context, value: Value) -> Values:
    """Constants; a string or a number for an index signature; unknown where there may be more."""
    parts: list[Values] = []
    for option in concrete(r, (value,)):
        match option:
            case Instance():
                parts += _keys(r, option, False)
            case Meta(Instance() as instance):
                parts += _keys(r, instance, True)
            case Function():
                pass
            case _:
                parts.append(UNKNOWN_VALUES)
    return union(parts)


def _keys(r: Context, instance: Instance, static: bool) -> Iterator[Values]:
    language, above = instance.decl.unit.language, ancestry(r, instance.decl)
    for owner in _owners(r, instance):
        unit, members = owner.decl.unit, owner.decl.binding.members
        if (operator := operator_of(owner.decl)) is not None:
            if operator.renamed == NONE:
                yield tuple(map(_as_key, part(r, owner, operator.keys)))
            else:
                yield union(renamed for _, renamed in _renamings(r, owner))
            continue
        found: list[Value] = []
        for name, numbers in unit.scopes[members].names.items() if members != NONE else ():
            if name == INDEX and not static:
                by_number = unit.bindings[numbers[0]].shape == BY_NUMBER
                found.append(Instance(r.builtin(language, "Number" if by_number else "String")))
            elif name.startswith('["'):
                found.append(Const(name[2:-2], language))
            elif not name.startswith(_NO_KEYS) and name not in language.constructors:
                is_static = bool(unit.bindings[numbers[0]].flags & Flag.STATIC)
                is_namespace = owner.decl.binding.kind == "namespace"
                found += [Const(name, language)] if is_static == static or is_namespace else []
        yield tuple(found)
    is_sketch = not instance.decl.is_ours and not instance.decl.is_installed
    if above.unknown or above.unread or above.others or is_sketch:
        yield UNKNOWN_VALUES


def _as_key(value: Value) -> Value:
    return value if isinstance(value, Const | Instance) else UNKNOWN


def _owners(r: Context, instance: Instance) -> Iterator[Instance]:
    """The type and its ancestors, but for those that it only has through a mapped type."""
    above = ancestry(r, instance.decl)
    for owner, env in above.classes.items():
        if owner == instance.decl:
            yield instance
        elif owner in above.mapped_from or operator_of(owner):
            continue
        else:
            yield Instance(owner, substitute_env(r, env, instance.env))
        yield from (base for base in bases_of(r, instance, owner) if operator_of(base.decl))


def bases_of(r: Context, instance: Instance, owner: Decl) -> list[Instance]:
    """The bases of one of an instance's classes, as far as the last that is a mapped type."""
    written: tuple[Instance, ...] = r.once(_mapped_bases, owner, (), (), owner.unit)
    env = instance.env
    if written and owner != instance.decl:
        env = substitute_env(r, ancestry(r, instance.decl).classes[owner], env)
    return [base for base in substitute(r, written, env) if isinstance(base, Instance)]


def _mapped_bases(r: Context, decl: Decl) -> tuple[Instance, ...]:
    bases = concrete(r, union(r.value(decl.unit, base) for base in decl.binding.bases))
    found = [base for base in bases if isinstance(base, Instance) and base.decl != decl]
    while found and not operator_of(found[-1].decl):
        found.pop()
    return tuple(found)


def required_names(r: Context, instance: Instance) -> tuple[str, ...]:
    """Those of its members that are known not to be optional."""
    return r.look_up(_required_names, instance, (), ())


def _required_names(r: Context, instance: Instance) -> tuple[str, ...]:
    found: dict[str, bool] = {}
    for owner in _owners(r, instance):
        unit, members = owner.decl.unit, owner.decl.binding.members
        if (operator := operator_of(owner.decl)) is None:
            for name, numbers in unit.scopes[members].names.items() if members != NONE else ():
                if name != INDEX and name[:2] != '["' and name not in unit.language.constructors:
                    flags = unit.bindings[numbers[0]].flags
                    found.setdefault(name, not flags & (Flag.OPTIONAL | Flag.STATIC))
        elif not operator.is_optional:
            keys = [key.text for key in r.project((owner,), "keys") if isinstance(key, Const)]
            if operator.source != NONE:
                sources = concrete(r, part(r, owner, operator.source))
                own = {n for s in sources if isinstance(s, Instance) for n in required_names(r, s)}
                keys = [key for key in keys if key in own]
            for name in keys:
                found.setdefault(name, True)
    return tuple([name for name, is_required in found.items() if is_required])
