"""Tell when a member of a library's value may be ours after all.

In a dynamic language, a library hands out objects that it was never seen to be given
(`request.user`, `current_user`, `settings`), and its classes forward what they lack. The resolver
takes all such members for the library's, which most are. So only those are doubted whose name is
unlikely to recur by chance, or whose receiver is called after the symbol's owner.
"""

import re

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import NONE, Either, Member, Module, Self, Super
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.mentions.sought import Sought, words_of
from lodemap_index.navigation.registration import bases_of, plainly_overrides
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.scopes import import_behind
from lodemap_index.resolve.values import Decl, Instance, Meta, Unit

_RECEIVER = re.compile(rb"([\w$]+)(?:\([^()]*\))?[?!&]?\s*(?:\.|->|::)\s*\Z")


def may_be_ours(query: Query, sought: Sought, unit: Unit, site: Site) -> bool:
    decl, use = sought.decl, unit.exprs[site.node] if site.role != Role.DECLARE else None
    if isinstance(use, Either):  # A bare name, which is first taken for the receiver's.
        use = unit.exprs[use.then]
    if unit.language.semantics.static_types or not isinstance(use, Member) or use.base == NONE:
        return False
    if site.role in (Role.KEY, Role.IMPORT) or isinstance(unit.exprs[use.base], Super):
        return False
    resolved = query.resolver.site(unit, site)
    if resolved.hits or resolved.open or _is_on_a_module(unit, site, use):
        return False
    classes = [
        (value.instance if isinstance(value, Meta) else value).decl
        for value in concrete(query.resolver, query.resolver.value(unit, use.base))
        if isinstance(value, Instance | Meta)
    ]
    if not all(each.is_ours and _may_forward(query, each, decl) for each in classes):
        return False
    names = [each.binding.name for each in classes] + [_receiver(query, unit, site, use)]
    if _owners_words(query, decl) & {word.lower() for name in names for word in words_of(name)}:
        return True
    is_in_a_class = decl.is_member and decl.owner and decl.owner.binding.kind in CLASS_KINDS
    is_telling = not sought.spellings[0].is_plain and not decl.binding.name.startswith("__")
    return bool(is_in_a_class) and is_telling and not plainly_overrides(query, decl)


def _is_on_a_module(unit: Unit, site: Site, use: Member) -> bool:
    alias = import_behind(unit, site._replace(node=use.base))
    value = alias.binding.value if alias else use.base
    return value != NONE and isinstance(unit.exprs[value], Module)


def _may_forward(query: Query, receiver: Decl, decl: Decl) -> bool:
    """One model does not stand for another, and what they share is their base's."""
    bases = set(bases_of(query, receiver))
    return bool(bases) and bases.isdisjoint(bases_of(query, decl.owner))


def _receiver(query: Query, unit: Unit, site: Site, use: Member) -> str:
    if isinstance(unit.exprs[use.base], Self):
        return ""
    text = query.snapshot.source(unit.path).data
    written = _RECEIVER.search(text, max(0, site.start - 120), site.start)
    return written[1].decode() if written else ""


def _owners_words(query: Query, decl: Decl) -> set[str]:
    """`user` for a member of `CustomUser`; `settings` for a constant of settings/base.py."""
    if decl.owner is not None:
        names = [decl.owner.binding.name] if decl.is_member else []
    else:
        steps = query.snapshot.module_name(decl.unit.path).split(".")
        names = steps[-2:] if decl.binding.name.isupper() else steps[-1:]
    return {word.lower() for name in names for word in words_of(name)[-1:]}
