"""Classes that share their members although neither derives from the other.

In `class Store(Cached, Base)`, `Cached.load` overrides `Base.load`. In Java's
`class C extends B implements S`, `B.go` implements `S.go`. Only the class below both shows it, so
this takes a search, which `family.py` cannot afford for every use.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import CLASS_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.overloads import same_signature
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, Hit, Meta


class Relatives:
    """The classes that have one family of members. Each is visited once, however large that is."""

    def __init__(self, r: Context) -> None:
        self._r = r
        self.heirs: dict[Decl, None] = {}
        """The classes that declare or inherit one of the members."""

    def meeting(self, members: Iterable[Decl]) -> list[Decl]:
        """Takes in more of the family, and returns the members that are mixed in with those."""
        r, found = self._r, list[Decl]()
        owned = [
            (member, owner)
            for member in members
            if member.owner and _is_inherited(member)
            for owner in extended_by(r, member.owner)
            if owner.binding.kind in CLASS_KINDS
        ]
        for member, owner in sorted(owned, key=lambda pair: len(ancestry(r, pair[1]).classes)):
            for heir in [] if owner in self.heirs else [owner, *subtypes_of(r, owner)]:
                if heir not in self.heirs:
                    self.heirs[heir] = None
                    found += _mixed_in(r, heir, owner, member) if heir != owner else ()
        return found

    def ancestors(self) -> set[Decl]:
        """The classes in whose methods the receiver may have one of the members."""
        return {above for heir in self.heirs for above in ancestry(self._r, heir).classes}


def metaclasses(r: Context, language: Language) -> dict[Decl, list[Decl]]:
    """Each metaclass of ours, or base of one, with the classes that name it in their heads."""
    found, mark = defaultdict(list), language.edit_rules.metaclass_mark
    for unit in r.units(r.mentioning(mark, language), language) if mark else ():
        for number, binding in enumerate(unit.bindings):
            values = r.value(unit, binding.metaclass) if binding.metaclass != NONE else ()
            for named in [value.instance.decl for value in values if isinstance(value, Meta)]:
                for metaclass in ancestry(r, named).classes:
                    found[metaclass].append(Decl(unit, number))
    return found


def _is_inherited(member: Decl) -> bool:
    language = member.unit.language
    return member.is_member and not (
        member.binding.flags & Flag.PRIVATE
        or language.structural
        or language.edit_rules.overrides_in_blocks
    )


def _mixed_in(r: Context, heir: Decl, owner: Decl, member: Decl) -> Iterator[Decl]:
    binding, language = member.binding, member.unit.language
    classes = ancestry(r, heir).classes
    for other, env in classes.items() if not is_constructor(member) else ():
        is_implemented = "interface" in (owner.binding.kind, other.binding.kind)
        if other == owner or (language.semantics.checked_overrides and not is_implemented):
            continue
        is_static = bool(binding.flags & Flag.STATIC)
        for number in own_members(other, binding.name, is_static, binding.space):
            found = Hit(Decl(other.unit, number), env)
            if _is_inherited(found.decl) and (
                not language.overloads
                or same_signature(r, Hit(member, classes.get(owner, ())), found)
            ):
                yield found.decl
