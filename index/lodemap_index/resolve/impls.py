"""Which implementation of a trait a type has, and what that makes of its associated types.

Where traits are implemented in blocks of their own, a type does not list them: `Vec` has hundreds,
and a *blanket* block such as `impl<I: Iterator> IntoIterator for I` names no type at all. So the
question is always about one trait. A block has to lie in the trait's library or in the type's, and
only the files that are known to hold one are read.

For example, what is `Map<Iter<Cart>, fn(Cart) -> Price>::Item`?

1. The type's file has `impl<B, I: Iterator, F: FnMut(I::Item) -> B> Iterator for Map<I, F>`.
2. Matching its head with the type gives `I`, `F` and, by the function's result, `B = Price`.
3. The block says `type Item = B`.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, Project, Typed
from lodemap_index.resolve.ancestry import ancestry, head_name
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, parameters, substitute, substitute_env
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    Decl,
    Env,
    Function,
    Instance,
    LibraryValue,
    Opaque,
    Origin,
    Pending,
    Unit,
    Value,
    Values,
    Variable,
    union,
)

_DEEPEST = 6


class Fit(IntEnum):
    DOUBTFUL = 0  # A bound is not known to be met, as a macro may be what meets it.
    POSSIBLE = 1  # A type is unknown.
    SURE = 2


class Implementation(NamedTuple):
    trait: Instance
    """In terms of `env`."""
    block: Decl | None = None
    """None for a bound, or for what is derived."""
    env: Env = ()
    fit: Fit = Fit.SURE


def implementations(r: Context, value: Value, trait: Decl) -> tuple[Implementation, ...]:
    """Those that fit best. There are several where the trait has parameters, as `From` does."""
    return r.look_up(_implementations, (value, trait), (), ())


def _implementations(r: Context, key: tuple[Value, Decl]) -> tuple[Implementation, ...]:
    value, trait = key
    options = [each for each in concrete(r, (value,)) if isinstance(each, Instance)]
    found = [each for option in options for each in _stated(r, option, trait)]
    if not any(each.fit is Fit.SURE for each in found):
        found += filter(None, (applying(r, block, value) for block in _unnamed(r, trait)))
    best = max(map(_rank, found), default=None)
    found = [each for each in found if _rank(each) == best]
    return tuple(found if any(not p.is_member for p in parameters(r, trait)) else found[:1])


def _rank(found: Implementation) -> tuple[Fit, bool]:
    return found.fit, not (found.block and found.block.binding.flags & Flag.INDIRECT)


def _stated(r: Context, instance: Instance, trait: Decl) -> Iterator[Implementation]:
    decl = instance.decl
    if decl.binding.kind == "interface" and trait in (above := ancestry(r, decl).classes):
        held = (*instance.env, (decl, (instance,)))
        env = instance.env if decl == trait else substitute_env(r, above[trait], held)
        yield Implementation(Instance(trait, env))
        return
    blocks: tuple[Decl, ...] = r.once(_blocks, (decl, trait), (), (), _lasting(decl, trait))
    found = list(filter(None, (applying(r, block, instance) for block in blocks)))
    yield from found
    if not found and _is_derived(r, decl, trait):
        yield Implementation(Instance(trait))
    elif not found:
        for block in sketched_blocks(r, decl):
            if (sketched := applying(r, block, instance)) and block.binding.bases:
                inherited = _stated(r, sketched.trait, trait)
                yield from (each._replace(env=sketched.env) for each in inherited)


def _lasting(*decls: Decl) -> Unit | None:
    return None if any(decl.is_ours for decl in decls) else decls[0].unit


def _blocks(r: Context, key: tuple[Decl, Decl]) -> tuple[Decl, ...]:
    """Those that name both a type and a trait."""
    decl, trait = key
    language, name = decl.unit.language, decl.binding.name
    if decl.is_ours:
        above = ancestry(r, decl)
        return tuple(b for b in list(above.classes)[1 : above.own] if is_of(r, b, trait))
    if trait.is_ours:
        return tuple(block for block in _ours_of(r, trait) if block.binding.name == name)
    installed = r.program.installed(language)
    paths = [
        path
        for side in (decl, trait)
        for path in installed.implementers(side.unit.path, trait.binding.name, name)
    ]
    units = [r.unit(path, language) for path in dict.fromkeys(paths)]
    named = [Decl(unit, number) for unit in units for number in unit.extensions_of(name)]
    return tuple(block for block in named if is_of(r, block, trait))


def _unnamed(r: Context, trait: Decl) -> tuple[Decl, ...]:
    """A trait's blocks that name no type: the blankets, and those for tuples and the like."""
    return r.once(_find_unnamed, trait, (), (), trait.unit)


def _find_unnamed(r: Context, trait: Decl) -> tuple[Decl, ...]:
    if trait.is_ours:
        return tuple(block for block in _ours_of(r, trait) if not block.binding.name)
    language = trait.unit.language
    paths = r.program.installed(language).implementers(trait.unit.path, trait.binding.name, "")
    units = dict.fromkeys([trait.unit, *(r.unit(path, language) for path in paths)])
    unnamed = [Decl(unit, number) for unit in units for number in unit.extensions_of("")]
    return tuple(block for block in unnamed if is_of(r, block, trait))


def _ours_of(r: Context, trait: Decl) -> tuple[Decl, ...]:
    return r.once(_find_ours, trait, (), ())


def _find_ours(r: Context, trait: Decl) -> tuple[Decl, ...]:
    language = trait.unit.language
    units = [r.unit(path, language) for path in r.mentioning(trait.binding.name, language)]
    blocks = [Decl(unit, number) for unit in units for number in unit.facts.extensions]
    return tuple(block for block in blocks if is_of(r, block, trait))


def sketched_blocks(r: Context, decl: Decl) -> list[Decl]:
    """What the prelude adds to a type that may be the standard library's."""
    prelude = r.unit(PRELUDE, decl.unit.language)
    return (
        [] if decl.is_ours else [Decl(prelude, n) for n in prelude.extensions_of(decl.binding.name)]
    )


def is_of(r: Context, block: Decl, trait: Decl) -> bool:
    return any(_names(r, block.unit, base, trait) for base in block.binding.bases)


def _is_derived(r: Context, decl: Decl, trait: Decl) -> bool:
    listed = decl.unit.exprs[number] if (number := decl.binding.decorated) != NONE else None
    return any(_names(r, decl.unit, each, trait) for each in getattr(listed, "options", ()))


def _names(r: Context, unit: Unit, number: int, trait: Decl) -> bool:
    """By its spelling first, as resolving it would have another file read."""
    name, written = trait.binding.name, head_name(unit, number)
    aliases = (unit.bindings[alias].name for alias in unit.facts.renames.get(name, ()))
    if written != name and written not in aliases:
        return False
    typed = unit.exprs[number]
    return isinstance(typed, Typed) and any(
        h.decl == trait for h in r.resolve(unit, typed.name).hits
    )


def applying(r: Context, block: Decl, value: Value) -> Implementation | None:
    """A block as it applies to a type, if its head fits. One with no trait gives the type."""
    unit, binding = block.unit, block.binding
    own, head = parameters(r, block), r.value(unit, binding.type)
    is_blanket = any(isinstance(each, Variable) and each.decl in own for each in head)
    if is_blanket and binding.flags & Flag.INDIRECT:
        return None  # It passes on what the type has anyway.
    matcher = _Matcher(r, own)
    if not head or not matcher.fits(head, (value,), 0):
        return None
    fit = matcher.meet_bounds(
        is_strict=is_blanket or (bool(binding.bases) and _wraps(r, block, value))
    )
    traits = r.value(unit, binding.bases[0]) if binding.bases else head
    trait = next((each for each in traits if isinstance(each, Instance)), None)
    env = (*[(p, matcher.solved.get(p, UNKNOWN_VALUES)) for p in own], (block, (value,)))
    return None if trait is None else Implementation(trait, block, env, fit)


def _wraps(r: Context, block: Decl, value: Value) -> bool:
    """Whether a member could instead be that of what the type holds. Only then do bounds matter."""
    name = block.unit.language.forwarding_member
    if name in block.unit.scopes[block.binding.members].names or not isinstance(value, Instance):
        return False
    return bool(value.env) and any(implementations(r, value, t) for t in sketching(r, block, name))


def sketching(r: Context, near: Decl, name: str) -> tuple[Decl, ...]:
    """The traits to which the prelude gives a member of some name."""
    prelude = r.unit(PRELUDE, near.unit.language)
    return r.once(_sketching, (prelude, name), (), (), prelude)


def _sketching(r: Context, key: tuple[Unit, str]) -> tuple[Decl, ...]:
    prelude, name = key
    return tuple(
        r.builtin(prelude.language, each.name)
        for each in prelude.bindings
        if each.kind == "interface" and name in prelude.scopes[each.members].names
    )


class _Matcher:
    """Unlike the solver of calls, it can tell that a type does not fit."""

    def __init__(self, r: Context, unknowns: tuple[Decl, ...]) -> None:
        self._r, self._unknowns = r, unknowns
        self.solved: dict[Decl, Values] = {}
        self.fit = Fit.SURE

    def fits(self, wanted: Values, given: Values, depth: int) -> bool:
        for each in wanted:
            if isinstance(each, Variable) and each.decl in self._unknowns:
                self.solved.setdefault(each.decl, given)
                return True
        pairs = [self._fits(shape, value, depth) for shape in wanted for value in given]
        return any(pairs) or not pairs

    def _fits(self, shape: Value, given: Value, depth: int) -> bool:
        r = self._r
        if isinstance(given, Variable) and given.decl.binding.kind != "type parameter":
            given = Instance(given.decl)
        match shape, given:
            case _ if depth > _DEEPEST:
                return True
            case Function(), Function():
                self.fits(r.project((shape,), "result"), r.project((given,), "result"), depth + 1)
                return True
            case Instance(decl), Instance(actual) if decl != actual:
                names = actual.binding.name, decl.binding.name
                if depth and actual.binding.kind == "interface":  # It may be only a bound.
                    self.fit = Fit.POSSIBLE
                    return True
                return names in decl.unit.language.promotions
            case Instance(items=tuple(items)), Instance(items=tuple(actual_items)):
                return len(items) == len(actual_items) and all(
                    self.fits(*pair, depth + 1) for pair in zip(items, actual_items, strict=True)
                )
            case Instance(_, env), Instance(_, actual_env):
                held = dict(actual_env)
                return all(self.fits(v, held.get(p, (Variable(p),)), depth + 1) for p, v in env)
            case Instance(), _ if depth:
                self.fit = Fit.POSSIBLE
        return depth > 0

    def meet_bounds(self, is_strict: bool) -> Fit:
        """A bound may also tell a variable, as `I: Iterator<Item = T>` does."""
        r, fit = self._r, self.fit
        for variable, held in list(self.solved.items()):
            is_needed = is_strict or len(self.solved) < len(self._unknowns)
            declared = variable.binding.type if is_needed else NONE
            for bound in r.value(variable.unit, declared) if declared != NONE else ():
                if is_strict:
                    fit = min(fit, _meets(r, held, bound))
                for parameter, wanted in bound.env if isinstance(bound, Instance) else ():
                    if parameter.is_member and len(self.solved) < len(self._unknowns):
                        self.fits(wanted, r.project(held, "associated", (Instance(parameter),)), 1)
        return fit


def _meets(r: Context, held: Values, bound: Value) -> Fit:
    if isinstance(bound, Function):
        return Fit.SURE if any(isinstance(each, Function) for each in held) else Fit.DOUBTFUL
    if not isinstance(bound, Instance):
        return Fit.POSSIBLE
    above = ancestry(r, bound.decl).classes
    if not any(each.unit.scopes[each.binding.members].names for each in above):
        return Fit.SURE  # A marker, which the compiler may give.
    fits = [each.fit for value in held for each in implementations(r, value, bound.decl)]
    is_known = held and all(isinstance(each, Instance) for each in concrete(r, held))
    return max([*fits, Fit.DOUBTFUL if is_known else Fit.POSSIBLE])


# Associated types


def written_type(r: Context, unit: Unit, written: Project) -> Values:
    """`T::Item`. The operand finds `Item` in a trait, or else says all that there is to say."""
    member = unit.exprs[written.operand]
    hits = r.resolve(unit, member.name).hits if isinstance(member, Typed) else ()
    if hits and hits[0].decl.binding.kind == "type parameter":
        return r.project(r.value(unit, written.base), "associated", (Instance(hits[0].decl),))
    return r.value(unit, written.operand)


def associated(r: Context, values: Values, key: Values | int) -> Values:
    """An associated type, whose declaration is the key, as some types have it."""
    declared = key[0] if isinstance(key, tuple) else None
    if not isinstance(declared, Instance) or (trait := declared.decl.owner) is None:
        return UNKNOWN_VALUES
    if trait.unit.origin is Origin.PRELUDE:
        trait = r.builtin(trait.unit.language, trait.binding.name)
    name, parts = declared.decl.binding.name, list[Values]()
    for value in values:
        if isinstance(value, Variable | Pending):
            parts.append((Pending(value, "associated", key),))
        elif isinstance(value, Opaque):
            parts.append((value,))
        elif not isinstance(value, LibraryValue):
            found = [each for each in implementations(r, value, trait) if each.fit]
            parts += [_given(r, each, name, value) for each in found]
    return union(parts) if parts else _by_default(r, trait, name, values)


def _given(r: Context, found: Implementation, name: str, value: Value) -> Values:
    trait = found.trait
    for parameter in parameters(r, trait.decl):
        if parameter.binding.name == name:
            held = dict(trait.env).get(parameter, (Variable(parameter),))
            return substitute(r, held, (*found.env, (trait.decl, (value,))))
    return UNKNOWN_VALUES


def _by_default(r: Context, trait: Decl, name: str, values: Values) -> Values:
    """The prelude's root may say what a type is where no block does."""
    language = trait.unit.language
    root = r.builtin(language, language.root)
    numbers = root.unit.scopes[root.binding.members].names.get(name)
    if not numbers or trait.is_ours:
        return UNKNOWN_VALUES
    denoted = r.value(root.unit, root.unit.bindings[numbers[0]].denotes)
    return substitute(r, denoted, ((root, values),))


def as_trait(r: Context, value: Value, trait: Decl) -> Instance | None:
    """A type as the one implementation of a trait that it has."""
    found = [each for each in implementations(r, value, trait) if each.fit]
    if len(found) != 1:
        return None
    env = [(p, _given(r, found[0], p.binding.name, value)) for p in parameters(r, trait)]
    return Instance(trait, tuple(env))


def left_open(env: Env) -> list[Decl]:
    """The parameters of a type that is named without them, as in `Box::new(x)`."""
    owner, named = env[-1] if env else (None, ())
    if owner is None or not owner.unit.language.implicit_traits:
        return []
    held = [pair for each in named if isinstance(each, Instance) for pair in each.env]
    return [parameter for parameter, given in held if given == (Variable(parameter),)]
