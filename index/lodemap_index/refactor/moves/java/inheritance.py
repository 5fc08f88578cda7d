"""Find what ties a class to its base's package: overrides, `super()` and sealed hierarchies."""

from collections.abc import Iterator, Sequence

from lodemap_index.model.declarations import CONSTRUCT
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.java.access import Breach, place_of, takes, title_of
from lodemap_index.refactor.moves.java.modifiers import (
    has_modifier,
    limit_of,
    limit_of_unwritten_constructor,
    symbol_of,
)
from lodemap_index.refactor.moves.java.module_info import descriptor_of
from lodemap_index.refactor.moves.java.relocation import Relocation
from lodemap_index.refactor.revision import Revision
from lodemap_index.resolve.ancestry import derives
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.family import lineage
from lodemap_index.resolve.generated import is_generated
from lodemap_index.resolve.values import Decl, Instance, Unit


def inheritance_breaches(
    revision: Revision, move: Relocation, units: Sequence[Unit]
) -> Iterator[Breach]:
    for heir in (Decl(unit, number) for unit in units for number in unit.facts.derived):
        for base in _bases(move, heir):
            yield from _sealed(move, heir, base)
            if _are_parted(move, heir, base):
                yield from _implicit_super(move, heir, base)
        yield from _overrides(revision, move, heir)


def _bases(move: Relocation, heir: Decl) -> list[Decl]:
    values = [v for e in heir.binding.bases for v in move.query.resolver.value(heir.unit, e)]
    return [value.decl for value in values if isinstance(value, Instance) and value.decl.is_ours]


def _were_together(move: Relocation, one: Decl, other: Decl) -> bool:
    return move.old_package(one.unit.path) == move.old_package(other.unit.path)


def _are_together(move: Relocation, one: Decl, other: Decl) -> bool:
    return move.new_package(*place_of(one)) == move.new_package(*place_of(other))


def _are_parted(move: Relocation, one: Decl, other: Decl) -> bool:
    return _were_together(move, one, other) and not _are_together(move, one, other)


def _sealed(move: Relocation, heir: Decl, base: Decl) -> Iterator[Breach]:
    query = move.query
    is_apart = move.piece_at(*place_of(heir)) != move.piece_at(*place_of(base))
    if not is_apart or not (symbol := symbol_of(query, base)):
        return
    if not has_modifier(query, base, "sealed"):
        return
    header = query.source(base.unit.path).data[symbol.at : symbol.signature[1]]
    if heir.unit is base.unit and b"permits" not in header.replace(b">", b" ").split():
        problem = "is sealed with no `permits`, so it shares a file with its subclass"
        yield Breach(base, title_of(base), problem, *place_of(heir))
    elif _are_parted(move, heir, base) and not descriptor_of(move, base.unit.path):
        problem = "is sealed, so outside a named module it shares a package with its subclass"
        yield Breach(base, title_of(base), problem, *place_of(heir))


def _implicit_super(move: Relocation, heir: Decl, base: Decl) -> Iterator[Breach]:
    """A constructor that calls no other calls `super()`. An anonymous class spells its call out."""
    query = move.query
    if base.binding.kind != "class" or not heir.binding.name:
        return
    calls = [s.start for s in heir.unit.facts.sites(CONSTRUCT) if s.role == Role.CALL]
    written = [symbol_of(query, each) for each in _constructors(heir) if not is_generated(each)]
    silent = [s.at for s in written if s and not any(s.start < at < s.end for at in calls)]
    places = silent if written else [heir.binding.at]
    fitting = [each for each in _constructors(base) if takes(each, 0)]
    called = min(fitting, key=lambda each: len(each.binding.shape), default=None)
    limit = (
        limit_of(query, called) if called else limit_of_unwritten_constructor(query, base, False)
    )
    if places and limit == "package-private" and (called or not limit_of(query, base)):
        title = title_of(base, is_constructor=True)
        yield Breach(called or base, title, f"is {limit}", heir.unit.path, places[0])


def _constructors(owner: Decl) -> list[Decl]:
    return [Decl(owner.unit, number) for number in own_members(owner, CONSTRUCT, False)]


def _overrides(revision: Revision, move: Relocation, heir: Decl) -> Iterator[Breach]:
    """A package-private method is overridden only from its package, or through a wider override."""
    query, r = move.query, move.query.resolver
    names = heir.unit.scopes[heir.binding.members].names
    for method in (Decl(heir.unit, number) for numbers in names.values() for number in numbers):
        above = lineage(r, method) - {method} if method.binding.kind == "method" else frozenset()
        for hidden in sorted(above, key=place_of):
            if limit_of(query, hidden) != "package-private" or hidden.owner is None:
                continue
            is_widened = any(
                limit_of(query, other) != "package-private"
                and other.owner is not None
                and derives(r, other.owner, hidden.owner)
                and _are_together(move, other, hidden)
                for other in above
            )
            was_near, is_near = (
                _were_together(move, method, hidden),
                _are_together(move, method, hidden),
            )
            if was_near and not is_near and not is_widened:
                problem = "is package-private, and overridden"
                yield Breach(hidden, title_of(hidden), problem, *place_of(method))
            elif is_near and not was_near and not is_widened:
                why = f"now overrides {title_of(hidden)}"
                revision.doubt(*place_of(method), method.binding.end, why)
