"""Find the members whose docs stand in for that of an override."""

from collections.abc import Iterator

from lodemap_index.model.declarations import Flag
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.overloads import same_signature
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.structural_types import satisfied_methods
from lodemap_index.resolve.values import Decl, Hit


def overridden(r: Resolver, decl: Decl) -> Iterator[Decl]:
    """Ours and libraries', the nearest first."""
    binding, owner, language = decl.binding, decl.owner, decl.unit.language
    if owner is None or not decl.is_member or binding.flags & Flag.PRIVATE or is_constructor(decl):
        return
    if language.structural:
        yield from satisfied_methods(r, decl) if decl.is_ours else ()
        return
    for ancestor, env in ancestry(r, owner).classes.items():
        if ancestor != owner and (ancestor.is_ours or ancestor.is_installed):
            is_static = bool(binding.flags & Flag.STATIC)
            for number in own_members(ancestor, binding.name, is_static, binding.space):
                other = Decl(ancestor.unit, number)
                if not language.overloads or same_signature(r, Hit(decl), Hit(other, env)):
                    yield other
