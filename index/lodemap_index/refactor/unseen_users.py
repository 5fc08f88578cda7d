"""Warn of what a renamed symbol is registered with, and of the files that were not searched."""

from collections.abc import Collection

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.model.exprs import NONE, Call
from lodemap_index.navigation.mentions.unindexed import unindexed_warnings
from lodemap_index.navigation.registration import listed, registrations
from lodemap_index.resolve.values import Decl


def unseen_users(query: Query, family: Collection[Decl], name: str) -> list[str]:
    knowing = [
        each
        for decl in sorted(family, key=lambda decl: (decl.unit.path, decl.number))
        for each in registrations(query, decl)
        if each.by == "annotation" or (each.by == "base" and _is_declared_field(decl))
    ]
    who = listed(knowing)
    warnings = [f"{who} may know {name} by that name"] if who else []
    return warnings + unindexed_warnings(query, family)


def _is_declared_field(decl: Decl) -> bool:
    """As `size: int` or `size = Column()`, from which a base makes a column, a key or a setting."""
    binding, unit = decl.binding, decl.unit
    if binding.kind not in DATA_KINDS or not unit.language.keyword_arguments:
        return False
    is_made = binding.value != NONE and isinstance(unit.exprs[binding.value], Call)
    return binding.type != NONE or is_made
