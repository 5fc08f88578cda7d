"""Tell when what seems a library's name may be ours after all.

In a dynamic language, a library hands out objects that it was never seen to be given
(`request.user`, `current_user`, `settings`), its classes forward what they lack, and a bundler
adds imports. The resolver takes all such names for the library's, which most are. So only those are
doubted that are unlikely to recur by chance, or whose receiver is called after the symbol's owner.
"""

import re

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import NONE, Either, Member, Module, Name, Self, Super
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.sought import Sought, words_of
from lodemap_index.navigation.registration import bases_of, plainly_overrides
from lodemap_index.resolve.generics import concrete
from lodemap_index.resolve.inputs import Input
from lodemap_index.resolve.scopes import import_behind
from lodemap_index.resolve.uses import is_reachable
from lodemap_index.resolve.values import Decl, Instance, Meta, Unit

_RECEIVER = re.compile(rb"([\w$]+)(?:\([^()]*\))?[?!&]?\s*(?:\.|->|::)\s*\Z")


def doubt_of(query: Query, sought: Sought, unit: Unit, site: Site) -> str:
    """The reason to doubt a site that the resolver takes for a library's; empty if it is one."""
    if site.role == Role.KEY:
        return reasons.LIBRARY_KEY if _may_be_a_value(query, sought, unit, site) else ""
    if unit.language.semantics.static_types or site.role in (Role.DECLARE, Role.IMPORT):
        return ""
    resolved, use = query.resolver.site(unit, site), unit.exprs[site.node]
    if resolved.hits or resolved.open:
        return ""
    if isinstance(use, Either):  # A bare name, which is first taken for the receiver's.
        use = unit.exprs[use.then]
    if isinstance(use, Name):
        is_global = import_behind(unit, site) is None and sought.decl.owner is None
        is_telling = is_reachable(sought.decl) and not sought.spellings[0].is_plain
        return reasons.NOT_IMPORTED if is_global and is_telling else ""
    is_doubted = isinstance(use, Member) and _may_be_ours(query, sought, unit, site, use)
    return reasons.LIBRARY_VALUE if is_doubted else ""


def _may_be_a_value(query: Query, sought: Sought, unit: Unit, site: Site) -> bool:
    """In Go's `lib.T{Name: 1}`, the key is a field if `T` is a struct, and ours if it is a map."""
    key, r = unit.exprs[site.node], query.resolver
    if not isinstance(key, Either) or sought.decl.binding.kind not in ("constant", "variable"):
        return False
    return not r.site(unit, site).hits and sought.decl in r.resolve(unit, key.then).decls


def _may_be_ours(query: Query, sought: Sought, unit: Unit, site: Site, use: Member) -> bool:
    decl = sought.decl
    if use.base == NONE or isinstance(unit.exprs[use.base], Super):
        return False
    if _is_on_a_module(unit, site, use):
        return False
    classes = [
        (value.instance if isinstance(value, Meta) else value).decl
        for value in concrete(query.resolver, query.resolver.value(unit, use.base))
        if isinstance(value, Instance | Meta)
    ]
    if decl.is_ours and decl.is_member and any(_makes_members_up(query, c) for c in classes):
        return True
    # An installed class that lacks the member is a proxy, or not all that there is to the value.
    classes = [each for each in classes if not each.is_installed]
    if not all(each.is_ours and _may_forward(query, each, decl) for each in classes):
        return False
    names = [each.binding.name for each in classes] + [_receiver(query, unit, site, use)]
    if _owners_words(query, decl) & {word.lower() for name in names for word in words_of(name)}:
        return True
    is_in_a_class = decl.is_member and decl.owner and decl.owner.binding.kind in CLASS_KINDS
    is_telling = not sought.spellings[0].is_plain and not decl.binding.name.startswith("__")
    if not is_in_a_class or not is_telling:
        return False
    query.resolver.read(Input.TEXT, decl.unit.path)
    return not plainly_overrides(query, decl)


def _makes_members_up(query: Query, decl: Decl) -> bool:
    """As a row of a query's result does, or a proxy for the current user."""
    language = decl.unit.language
    if not decl.is_installed or not language.fallback_member:
        return False
    if query.installed(language).is_standard(decl.unit.path):
        return False
    return bool(query.resolver.member((Instance(decl),), language.fallback_member).hits)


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
    """`user` in `CustomUser` or an heir of `AbstractUser`; `settings` in settings/base.py."""
    if decl.owner is not None:
        names = [decl.owner.binding.name, *bases_of(query, decl.owner)] if decl.is_member else []
    else:
        steps = query.snapshot.module_name(decl.unit.path).split(".")
        names = steps[-2:] if decl.binding.name.isupper() else steps[-1:]
    return {word.lower() for name in names for word in words_of(name)[-1:]}
