"""Members that a tool generates from a declaration, as Lombok does `getRoom` from `room`.

Each is a binding with no site and no symbol, which lies at the name that it is made from.
"""

from collections.abc import Iterable

from lodemap_index.model.declarations import Flag
from lodemap_index.model.facts import Role
from lodemap_index.resolve.values import Decl, Unit


def is_generated(decl: Decl) -> bool:
    return bool(decl.binding.flags & Flag.GENERATED)


def generated_at(unit: Unit, offset: int) -> list[Decl]:
    decls = (Decl(unit, number) for number in unit.facts.generated)
    return [decl for decl in decls if decl.binding.at == offset]


def generated_from(decls: Iterable[Decl]) -> list[Decl]:
    written = [decl for decl in decls if decl.is_ours and not is_generated(decl)]
    return [made for decl in written for made in generated_at(decl.unit, decl.binding.at)]


def as_written(decl: Decl) -> Decl:
    """What it is generated from, if anything is; else itself."""
    sites = decl.unit.facts.sites_at(decl.binding.at) if is_generated(decl) else ()
    return next((Decl(decl.unit, s.node) for s in sites if s.role == Role.DECLARE), decl)
