"""What may go on using a name that a rename changes, although no site says so."""

from collections.abc import Collection

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.navigation.mentions.unindexed import unindexed_warnings
from lodemap_index.navigation.registration import registrations
from lodemap_index.resolve.values import Decl


def unseen_users(query: Query, family: Collection[Decl], name: str) -> list[str]:
    """Remarks on the libraries that may know the name, and on the files that were not searched."""
    knowing = [
        str(each)
        for decl in sorted(family, key=lambda decl: (decl.unit.path, decl.number))
        for each in registrations(query, decl)
        # A base finds an heir by descent, and `inherited_doubts` speaks of the methods.
        if each.by == "annotation"
        or (each.by == "base" and decl.binding.kind in DATA_KINDS and decl.is_member)
    ]
    who = " or ".join(list(dict.fromkeys(knowing))[:3])
    remarks = [f"{who} may know it by the name {name}"] if who else []
    return remarks + unindexed_warnings(query, family)
