"""Let languages that share a platform use each other's declarations.

Their files are in the same packages, so `modules.py` finds a class whatever its language. The rest
follows from each language's `Interop`, which says what its declarations are compiled to, and what
it makes of the others'. For example:

    // Tax.java                          // Cart.kt                      // Till.java
    class Tax {                          class Cart(val tax: Tax) {      cart.getTax()
        List<Rate> getRates() {...}          val n = tax.rates[0]
    }                                    }

- `foreign_members.py` finds `getRates` for `rates`, as Kotlin reads getters as properties, and
  `tax` for `getTax`, as that is what Kotlin compiles a property to.
- `foreign_types.py` makes Java's `List<Rate>` Kotlin's, so that `[0]` and extensions apply.
- This file has what depends on the place of a use, and the names under which uses are sought.

Nothing here runs in a workspace that has only one of the languages.
"""

from msgspec.structs import replace

from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.model.exprs import CALLABLE, NONE, TYPE, VALUE, Call, Member, Name
from lodemap_index.model.facts import Role
from lodemap_index.resolve import scopes
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.foreign_members import (
    TYPE_KINDS,
    as_it_is,
    compiled_names,
    is_property,
    rules_of,
)
from lodemap_index.resolve.foreign_types import translated
from lodemap_index.resolve.values import UNRESOLVED, Decl, Hit, Resolution, Unit, Values
from lodemap_index.resolve.visibility import follow


class Crossing:
    """The resolver's extension for a language that has peers in the workspace."""

    def __init__(self, r: Context) -> None:
        self._r = r

    def member(self, receivers: Values, name: str, found: Resolution) -> Resolution:
        return found

    def resolution(self, unit: Unit, expr: int, found: Resolution) -> Resolution:
        r, use = self._r, unit.exprs[expr]
        if not isinstance(use, Name | Member):
            return found
        if not found.decls:
            found = _foreign_type(r, unit, use) or found
        if all(hit.decl.unit.language is unit.language for hit in found.hits):
            return found
        if isinstance(use, Name) and (local := _local(unit, use)):
            return follow(r, unit, local)
        if use.applied != NONE and isinstance(call := unit.exprs[use.applied], Call):
            return _taking(unit, found, len(call.args))
        if getters := [hit for hit in found.hits if hit.held is not None]:
            found = Resolution(tuple(getters))  # They hide any extension of their name.
        is_written = any(
            s.node == expr and s.role == Role.WRITE for s in unit.facts.sites(use.name)
        )
        return _with_setters(r, unit, use.name, found) if is_written else found

    def value(self, unit: Unit, expr: int, found: Values) -> Values:
        r, call = self._r, unit.exprs[expr]
        callee = unit.exprs[call.callee] if isinstance(call, Call) and call.callee != NONE else None
        if isinstance(call, Call) and isinstance(callee, Name | Member) and not call.args:
            decls = [hit.decl for hit in r.resolve(unit, call.callee).hits]
            if decls and all(d.unit.language is not unit.language and _is_data(d) for d in decls):
                return r.value(unit, call.callee)  # The call is that of its getter.
        return translated(r, unit.language, found)


def other_names(r: Context, decl: Decl) -> list[str]:
    """How the other languages in the workspace may spell a declaration."""
    binding, peers = decl.binding, r.peers_of(decl.unit.language)
    if not peers or binding.scope == NONE or decl.scope.kind not in ("members", "module"):
        return []
    names = compiled_names(decl)
    if binding.kind == "object":
        names.append(binding.name + rules_of(decl).object_suffix)
    if is_property(decl):
        names += rules_of(decl).accessors(binding.name)
    if decl.is_member and binding.kind in ("method", "property") and len(binding.params) < 2:
        names += [name for peer in peers for name in peer.interop.properties(binding.name)]
    return [name for name in dict.fromkeys(names) if name != binding.name]


def _is_data(decl: Decl) -> bool:
    return decl.binding.kind in DATA_KINDS or decl.binding.kind == "property"


def _foreign_type(r: Context, unit: Unit, use: Name | Member) -> Resolution | None:
    """Languages differ in whether a class's name is also a value, or can be called."""
    if not use.name[:1].isupper() or use.space == CALLABLE:
        return None
    if isinstance(use, Name):
        found = scopes.lookup(r, unit, replace(use, space=TYPE | VALUE))
    else:
        found = r.member(r.value(unit, use.base), use.name, TYPE | VALUE)
    types = [
        as_it_is(r, hit)
        for hit in scopes.nearest(unit, found).hits
        if hit.decl.unit.language is not unit.language and hit.decl.binding.kind in TYPE_KINDS
    ]
    return Resolution(tuple(types)) if types else None


def _local(unit: Unit, name: Name) -> list[int]:
    """A variable around a block comes before a member of the block's receiver."""
    number = name.scope
    while number != NONE:
        scope = unit.scopes[number]
        listed = scope.names.get(name.name, ()) if scope.kind in ("function", "sequence") else ()
        visible = [
            n
            for n in listed
            if (binding := unit.bindings[n]).kind != "alias"
            and binding.space & name.space & VALUE
            and binding.visible_from <= name.at
        ]
        if visible:
            return visible[-1:]
        number = scope.parent
    return []


def _taking(unit: Unit, found: Resolution, count: int) -> Resolution:
    """Choose where accessors and extensions are among the rivals, whose parameters mislead."""
    decls = [hit.decl for hit in found.hits]
    if len(decls) < 2 or not any(_is_data(d) or _is_extension(unit, d) for d in decls):
        return found
    if any(decl.binding.kind in TYPE_KINDS for decl in decls):
        return found
    exact = [hit for hit in found.hits if _arity(unit, hit.decl) == count]
    if not exact and count < 2:  # A setter.
        exact = [hit for hit in found.hits if _is_data(hit.decl)]
    if len(exact) == 1 or (exact and not any(_is_extension(unit, h.decl) for h in exact)):
        return Resolution(tuple(exact))
    return UNRESOLVED._replace(open=False, suspects=tuple([h.decl for h in exact or found.hits]))


def _is_extension(viewer: Unit, decl: Decl) -> bool:
    """Of another language, and so with its receiver as the first argument."""
    is_foreign = decl.unit.language is not viewer.language
    return is_foreign and any(name.endswith(".") for name in decl.binding.shape)


def _arity(viewer: Unit, decl: Decl) -> int:
    return len(decl.binding.params) + _is_extension(viewer, decl)


def _with_setters(r: Context, unit: Unit, name: str, found: Resolution) -> Resolution:
    """Assigning to a pair of accessors calls the one, and needs the other."""
    rules, setters = unit.language.interop, list[Hit]()
    for getter in found.hits:
        if (method := getter.decl.binding.name) in rules.getters(name) and getter.env:
            hits = r.member(getter.env[-1][1], rules.setter_for(method), CALLABLE).hits
            unary = [hit for hit in hits if len(hit.decl.binding.params) == 1]
            fitting = [h for h in unary if _takes(r, h.decl) == _gives(r, getter.decl)]
            setters += [hit._replace(held=getter.held) for hit in (fitting or unary)[:1]]
    return found._replace(hits=(*setters, *found.hits))


def _takes(r: Context, setter: Decl) -> Values:
    return r.value(setter.unit, setter.unit.bindings[setter.binding.params[0]].type)


def _gives(r: Context, getter: Decl) -> Values:
    return r.value(getter.unit, getter.binding.type)
