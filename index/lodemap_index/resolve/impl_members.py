"""Look a member up where types get theirs from `impl` blocks, and from the traits in scope.

The receiver is tried first, and then each type that it dereferences to. Of each, its own members
come before those of traits. Macros hide some implementations, so if nothing is sure, the member is
that of a trait which was imported and has one of that name.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain

import msgspec

from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, Flag
from lodemap_index.model.exprs import ANY_SPACE, NONE, Member
from lodemap_index.resolve import (
    boundary,
    class_members,
    extensions,
    impls,
    members,
    modules,
    standard,
    visibility,
)
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.generics import concrete, parameters, substitute_env
from lodemap_index.resolve.impls import Fit, Implementation
from lodemap_index.resolve.traits_in_scope import Place, implicit_traits, imported_traits, place_of
from lodemap_index.resolve.values import (
    NOTHING,
    UNRESOLVED,
    Decl,
    Env,
    Hit,
    Instance,
    Meta,
    ModuleValue,
    Origin,
    Pending,
    Resolution,
    Unit,
    Value,
    Values,
    Variable,
    combine,
    our_declarations,
)

_MOST_DEREFS = 8
_FEW_FILES = 5


def at_site(r: Context, unit: Unit, use: Member, receivers: Values) -> Resolution:
    place = None if use.scope == NONE else Place(unit, use.scope)
    found, guessed = _on_each(r, unit.language, receivers, use.name, use.space, place)
    if unit.is_ours and not use.name.startswith("("):
        plain = msgspec.structs.replace(use, scope=NONE)
        found = members.with_extensions(r, unit, plain, receivers, found)
        if found.installed and not found.decls and extensions.holding(r, unit.language, use.name):
            # A method that takes `self` comes before the type's own that takes `&self`, unless the
            # receiver is a reference, which values do not tell.
            rivals = members.with_extensions(r, unit, plain, receivers, NOTHING).decls
            found = found._replace(suspects=(*found.suspects, *_of_our_traits(r, rivals)))
    if found.hits or not guessed.hits:
        return found
    # A guess leaves a use of ours possible, unless every value has the member.
    is_common = class_members.own_members(
        r.builtin(unit.language, unit.language.root), use.name, False
    )
    return guessed._replace(open=found.open and not is_common, suspects=found.suspects)


def _of_our_traits(r: Context, methods: list[Decl]) -> Iterator[Decl]:
    for method in methods:
        traits = method.owner.binding.bases if method.owner else ()
        values = [value for trait in traits for value in r.value(method.unit, trait)]
        if any(isinstance(value, Instance) and value.decl.is_ours for value in values):
            yield method


def member(r: Context, receivers: Values, name: str, space: int) -> Resolution | None:
    """For a member that the code implies, or that is asked for. None in other languages."""
    language = next(filter(None, map(_language_of, receivers)), None)
    if language is None or not language.implicit_traits:
        return None
    found, guessed = _on_each(r, language, receivers, name, space, None)
    return guessed if guessed.hits and not found.hits else found


def _language_of(value: Value) -> Language | None:
    match value:
        case Instance(decl) | Variable(decl):
            return decl.unit.language
        case ModuleValue(unit):
            return unit.language
        case Meta(inner) | Pending(inner):
            return _language_of(inner)
    return None


def _on_each(
    r: Context, language: Language, receivers: Values, name: str, space: int, place: Place | None
) -> tuple[Resolution, Resolution]:
    """What is known, and a guess for if that is nothing."""
    found, lacking, guessed = [], [], NOTHING
    for receiver in receivers:
        if (inside := place_of(receiver)) is not None:
            found.append(_in_module(r, receiver, inside, name, space, place))
            continue
        lookup = _Lookup(r, language, receiver, name, space, place)
        if (resolved := lookup.run()).hits or not lookup.has_type:
            found.append(resolved)
        else:
            lacking.append(resolved)
        guessed = guessed if guessed.hits else lookup.guess
    # Of `dyn A + B`, the part that lacks the member is not the one meant.
    found += [] if any(each.hits for each in found) else lacking
    return combine(found) if found else UNRESOLVED, guessed


def _in_module(
    r: Context, module: Value, place: Place, name: str, space: int, asker: Place | None
) -> Resolution:
    """A name that a module declares hides only those of its own space, such as no macro."""
    unit, scope = place.unit, place.unit.scopes[place.scope]
    if name.startswith("("):  # No star passes a reserved name on.
        return visibility.follow(r, unit, scope.names.get(name, ()))
    found = members.member(r, (module,), name, ANY_SPACE if name in scope.names else space)
    listed = scope.names.get(name, ())
    public = [number for number in listed if not unit.bindings[number].flags & Flag.FILE_ONLY]
    if 0 < len(public) < len(listed) and (asker is None or asker.unit.is_ours):
        found = visibility.follow(r, unit, public)
    hits = visibility.in_space(found, space).hits
    may_share = all(hit.decl.binding.kind not in ("class", "enum", "type") for hit in hits)
    if unit.origin is Origin.LIBRARY and may_share and (hits or listed):
        left = reduce(lambda spaces, hit: spaces & ~hit.decl.binding.space, hits, space)
        more = modules.through_stars(r, unit, scope, name, left) if left else NOTHING
        if more.hits:
            return Resolution(more.hits + hits if listed and not public else hits + more.hits)
    return found


class _Lookup:
    def __init__(
        self,
        r: Context,
        language: Language,
        receiver: Value,
        name: str,
        space: int,
        place: Place | None,
    ) -> None:
        self._r, self._language, self._place = r, language, place
        self._receiver, self._name, self._space = receiver, name, space
        self._is_static = isinstance(receiver, Meta)
        self._subject = _with_parameters(r, receiver) if isinstance(receiver, Meta) else receiver
        self._root = r.builtin(language, language.root)
        self._sees_private = False
        self.has_type = any(isinstance(v, Instance) for v in concrete(r, (self._subject,)))
        self._guesses: list[tuple[Implementation, Value]] = []

    def run(self) -> Resolution:
        r, name = self._r, self._name
        if not self.has_type:
            return members.member(r, (self._receiver,), name, self._space)
        is_real = bool(
            r.program.installed(self._language).standard(self._language.implicit_traits[0])
        )
        steps: list[Values] = []
        for step in self._steps():
            steps.append(step)
            hits = self._on(step) or (
                [] if is_real else self._sketched(step) or self._of_root(step)
            )
            if hits:
                return Resolution(tuple(self._with_sketch(steps, hits)))
        if not self._guesses and (hits := [h for s in steps for h in self._sketched(s)][:1]):
            return Resolution(tuple(hits))
        if self._place is None and name.isidentifier():
            self._sees_private = True
            if hits := self._on(steps[0]):
                return Resolution(tuple(hits))
        return self._lacking(steps)

    @property
    def guess(self) -> Resolution:
        if not self._guesses:
            return NOTHING
        return Resolution(tuple(self._through(*max(self._guesses, key=lambda pair: pair[0].fit))))

    def target(self) -> Values:
        step = (self._subject,)
        hits = self._on(step) or self._sketched(step)
        return self._r.project(self._r.values_of(Resolution(tuple(hits))), "result") if hits else ()

    def _steps(self) -> Iterator[Values]:
        step: Values = (self._subject,)
        for _ in range(1 if self._is_static else _MOST_DEREFS):
            yield step
            step = dereferenced(self._r, self._language, step)
            if not step:
                return

    def _on(self, step: Values) -> list[Hit]:
        found = []
        for value in step:
            options = [v for v in concrete(self._r, (value,)) if isinstance(v, Instance)]
            found += [hit for option in options for hit in self._own(option, value)]
        return found or [hit for value in step for hit in self._of_traits(value)]

    # A type's own members

    def _own(self, instance: Instance, value: Value) -> list[Hit]:
        r, decl = self._r, instance.decl
        if decl.is_ours or decl.binding.kind == "interface":
            return self._inherited(instance, value)
        if hits := self._in(decl, instance.env, value):
            return hits
        possible: list[Hit] = []
        for block in _inherent_blocks(r, decl, self._name):
            if (holders := self._holders(block)) and (found := impls.applying(r, block, instance)):
                hits = [hit for each in holders for hit in self._in(each, found.env, value)]
                if hits and found.fit is Fit.SURE:
                    return hits
                possible = possible or hits
        return possible

    def _holders(self, block: Decl) -> list[Decl]:
        """A block, or else those that macros add to it."""
        r, scope = self._r, block.unit.scopes[block.binding.members]
        if self._name in scope.names:
            return [block]
        added = [v for star in scope.stars for v in r.value(block.unit, star)]
        return [each.instance.decl for each in added if isinstance(each, Meta)]

    def _inherited(self, instance: Instance, value: Value) -> list[Hit]:
        found: list[Hit] = []
        for position, (owner, env) in enumerate(ancestry(self._r, instance.decl).classes.items()):
            is_for_trait = owner.binding.kind == "extension" and bool(owner.binding.bases)
            if found and not is_for_trait:
                break
            if self._declarer(owner) is not None:
                held = substitute_env(self._r, env, instance.env) if position else instance.env
                found += self._in(owner, held, value)
                if found and not is_for_trait:  # Several traits' blocks may each have it.
                    break
        return found

    def _declarer(self, owner: Decl) -> Decl | None:
        """The prelude adds members to installed traits, such as what carries `await` out."""
        if class_members.own_members(owner, self._name, False, self._space):
            return owner
        if self._place is None and owner.binding.kind == "interface":
            sketch = standard.stand_in(self._r, owner)
            return (
                sketch if sketch and class_members.own_members(sketch, self._name, False) else None
            )
        return None

    def _in(self, owner: Decl, env: Env, value: Value) -> list[Hit]:
        if (holder := self._declarer(owner)) is None:
            return []
        numbers = class_members.own_members(holder, self._name, False, self._space)
        decls = list(filter(self._is_reached, [Decl(holder.unit, number) for number in numbers]))
        if decls and decls[0].binding.kind == "constant" and self._is_static:
            value = _without_arguments(value)
        return [Hit(decl, (*env, (holder, (value,))), not self._is_static) for decl in decls]

    def _is_reached(self, decl: Decl) -> bool:
        """A library's private member, or its function with no receiver, hides none of ours."""
        binding, place = decl.binding, self._place
        if not decl.is_installed or self._sees_private:
            return True
        takes_self = any(decl.unit.bindings[p].flags & Flag.RECEIVER for p in binding.params[:1])
        if not (self._is_static or takes_self or binding.kind in DATA_KINDS or place is None):
            return False
        if not binding.flags & Flag.FILE_ONLY:
            return True
        if place is None or place.unit.is_ours:
            return False
        library_of = self._r.program.installed(self._language).library_of
        return library_of(place.unit.path) == library_of(decl.unit.path)

    # Traits

    def _traits(self) -> Iterator[tuple[Decl, bool]]:
        """Those that have the member, each with whether it may be guessed at."""
        r, name, place = self._r, self._name, self._place
        is_common = bool(class_members.own_members(self._root, name, False))
        sketched = () if place else impls.sketching(r, self._root, name)
        unimported = [t for t in sketched if t != self._root] or implicit_traits(r, self._language)
        for trait, may_guess in chain(
            ((trait, is_common) for trait in unimported),
            ((t, t.unit.origin is not Origin.PRELUDE) for t in imported_traits(r, place))
            if place
            else (),
        ):
            if self._declarer(trait) is not None:
                yield trait, may_guess

    def _of_traits(self, value: Value) -> list[Hit]:
        r = self._r
        if not any(isinstance(each, Instance) for each in concrete(r, (value,))):
            return []
        for trait, may_guess in self._traits():
            found = [*impls.implementations(r, value, trait), *self._ours_for(value, trait)]
            if sure := [each for each in found if each.fit is Fit.SURE]:
                hits = [hit for each in sure for hit in self._through(each, value)]
                if hits:
                    return list(dict.fromkeys(hits))
            elif may_guess or (found and found[0].fit is Fit.POSSIBLE and self._place):
                guess = found[0] if found else Implementation(Instance(trait), fit=Fit.DOUBTFUL)
                self._guesses.append((guess, value))
        return []

    def _ours_for(self, value: Value, trait: Decl) -> Iterator[Implementation]:
        """As in `impl From<Cart> for String`, which neither library knows of."""
        r, place = self._r, self._place
        if place and place.unit.is_ours and not trait.is_ours and parameters(r, trait):
            blocks = extensions.holding(r, self._language, self._name)
            found = (impls.applying(r, b, value) for b in blocks if impls.is_of(r, b, trait))
            yield from filter(None, found)

    def _through(self, found: Implementation, value: Value) -> list[Hit]:
        block, trait = found.block, found.trait
        if block is not None and (hits := self._in(block, found.env, value)):
            return hits
        arguments = tuple([pair for pair in trait.env if not pair[0].is_member])
        return self._in(trait.decl, substitute_env(self._r, arguments, found.env), value)

    # The prelude

    def _sketched(self, step: Values) -> list[Hit]:
        r = self._r
        for value in step:
            options = [each for each in concrete(r, (value,)) if isinstance(each, Instance)]
            for option, block in [
                (o, b) for o in options for b in impls.sketched_blocks(r, o.decl)
            ]:
                if (found := impls.applying(r, block, option)) is None:
                    continue
                hits = self._in(block, found.env, value)
                if not hits and block.binding.bases:
                    held = substitute_env(r, found.trait.env, found.env)
                    hits = self._inherited(Instance(found.trait.decl, held), value)
                if hits:
                    return hits
        return []

    def _of_root(self, step: Values) -> list[Hit]:
        known = [v for v in step if any(isinstance(c, Instance) for c in concrete(self._r, (v,)))]
        return [hit for value in known for hit in self._in(self._root, (), value)]

    def _with_sketch(self, steps: Sequence[Values], hits: list[Hit]) -> list[Hit]:
        """Where a standard signature is too hard to work out, the prelude's gives the result."""
        r, first = self._r, hits[0]
        if self._name not in self._language.sketched_results or not first.decl.is_installed:
            return hits
        sketched = [
            hit for step in steps for hit in self._sketched(step) if not hit.decl.is_installed
        ]
        owner = first.decl.owner
        if owner is not None and (sketch := standard.stand_in(r, owner)) is not None:
            sketched = self._in(sketch, (), first.env[-1][1][0])
        values = r.values_of(Resolution(tuple(sketched[:1])))
        return [hit._replace(sketch=values) for hit in hits]

    def _lacking(self, steps: Sequence[Values]) -> Resolution:
        """A macro may declare the member, or the dereference that leads to one of ours."""
        r, name, found = self._r, self._name, []
        for value in concrete(r, steps[-1]):
            if not isinstance(value, Instance) or not value.decl.is_installed:
                receiver = Meta(value) if self._is_static and isinstance(value, Instance) else value
                known = members.member(r, (receiver,), name, self._space)
                found.append(NOTHING if known.hits and self._guesses else known)
                if (
                    known.open
                    and len(steps) > 1
                    and not class_members.own_members(self._root, name, False)
                ):
                    self._guesses.clear()
            elif value.decl.binding.kind == "interface":
                found.append(UNRESOLVED)  # It may be the bound of a type that was not inferred.
            else:
                held = [d for d in our_declarations([value]) if d.binding.kind in CLASS_KINDS]
                wrapped = r.member(tuple(map(Instance, held)), name, self._space).decls
                found.append(boundary.undeclared(r, value)._replace(suspects=tuple(wrapped)))
        return combine(found) if found else UNRESOLVED


def dereferenced(r: Context, language: Language, step: Values) -> Values:
    return r.look_up(_dereferenced, (language, step), (), ())


def _dereferenced(r: Context, key: tuple[Language, Values]) -> Values:
    language, step = key
    lookups = [_Lookup(r, language, v, language.forwarding_member, ANY_SPACE, None) for v in step]
    return tuple(
        dict.fromkeys(value for each in lookups if each.has_type for value in each.target())
    )


def inherent_blocks(r: Context, decl: Decl) -> Iterator[Decl]:
    """All that give a library's type members of its own."""
    language, name = decl.unit.language, decl.binding.name
    for unit in r.units(r.program.installed(language).extenders(decl.unit.path, name), language):
        for block in (Decl(unit, number) for number in unit.facts.extensions):
            is_named = block.binding.name == name or block.binding.flags & Flag.PART
            if is_named and not block.binding.bases:
                yield block


def _inherent_blocks(r: Context, decl: Decl, member: str) -> Iterator[Decl]:
    """Those of the type's own file first, so that the others need not be found."""
    language, name = decl.unit.language, decl.binding.name

    def blocks(unit: Unit) -> list[Decl]:
        return [Decl(unit, n) for n in unit.extensions_of(name) if not unit.bindings[n].bases]

    if decl.is_installed:
        yield from blocks(decl.unit)
        # One may name the type by an alias.
        for other in (Decl(decl.unit, number) for number in decl.unit.facts.extensions):
            if other.binding.flags & Flag.PART and class_members.own_members(other, member, False):
                yield other
    paths = r.program.installed(language).extenders(decl.unit.path, name)
    # A member that a macro declares is in no outline, so a few files are all read.
    for path in [paths[0], *r.declaring(member, paths[1:])] if paths[_FEW_FILES:] else paths:
        yield from blocks(r.unit(path, language)) if path != decl.unit.path else ()


def _with_parameters(r: Context, named: Meta) -> Value:
    """A type that is named without its arguments has them inferred by the call."""
    subject = named.instance
    if not isinstance(subject, Instance) or subject.env or subject.decl.binding.kind == "interface":
        return subject
    return Instance(subject.decl, tuple([(p, (Variable(p),)) for p in parameters(r, subject.decl)]))


def _without_arguments(value: Value) -> Value:
    """`None` holds nothing, so that it adds nothing to the `Some` of another branch."""
    if not isinstance(value, Instance):
        return value
    return Instance(
        value.decl, tuple([(p, () if v == (Variable(p),) else v) for p, v in value.env])
    )
