"""What code that is cut out of a file needs of it, and what the rest needs of that code."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Flag
from lodemap_index.model.exprs import NONE, Name
from lodemap_index.model.facts import Role
from lodemap_index.refactor.moves.cuts import Cut
from lodemap_index.resolve.values import Unit
from lodemap_index.resolve.visibility import reaching


class NameUse(NamedTuple):
    """A bare name that no function or class around it declares."""

    start: int
    end: int
    role: int
    """`IMPORT` in a list of exports."""
    space: int
    is_deferred: bool
    """Whether it is in a function's body, and so is not reached by loading the file."""


UsesByName = Mapping[str, Sequence[NameUse]]


class Needs(NamedTuple):
    """Each name comes with its uses. Names and uses are in the file's order."""

    imported: UsesByName
    """What the cuts use, and only imports bind."""
    siblings: UsesByName
    """What the cuts use, and the rest of the file declares."""
    unbound: UsesByName
    """What the cuts use, and the file does not bind: built in, global, or from a star import."""
    still_used: UsesByName
    """What the cuts declare, and the rest of the file uses or lists as an export."""
    orphaned: Collection[str]
    """Those of `imported` that the rest of the file does not use."""


def needs_of(query: Query, cuts: Sequence[Cut]) -> Needs:
    """The cuts are of one file."""
    unit = query.unit(cuts[0].path)

    def is_cut(offset: int) -> bool:
        return any(cut.holds(unit.path, offset) for cut in cuts)

    imported, siblings, unbound, still_used = (dict[str, list[NameUse]]() for _ in range(4))
    orphaned = set()
    for name, uses in top_level_uses(unit).items():
        inside = [use for use in uses if is_cut(use.start)]
        outside = [use for use in uses if not is_cut(use.start)]
        bindings = top_level_bindings(unit, name)
        staying = [binding for binding in bindings if not is_cut(binding.at)]
        if outside and len(staying) < len(bindings):
            still_used[name] = outside
        if not inside:
            continue
        if not bindings:
            unbound[name] = inside
        elif any(binding.kind != "alias" for binding in staying):
            siblings[name] = inside
        elif staying:
            imported[name] = inside
            if not outside:
                orphaned.add(name)
    return Needs(imported, siblings, unbound, still_used, orphaned)


def top_level_bindings(unit: Unit, name: str) -> list[Binding]:
    """Imports among them are of the kind `alias`."""
    return [unit.bindings[number] for number in unit.scopes[MODULE_SCOPE].names.get(name, ())]


def top_level_uses(unit: Unit) -> dict[str, list[NameUse]]:
    found = defaultdict(list)
    every = [(use, name) for name in unit.facts.names for use in uses_of(unit, name)]
    for use, name in sorted(every):
        found[name].append(use)
    return dict(found)


def uses_of(unit: Unit, name: str) -> Iterator[NameUse]:
    """Where a file means by a name what its top level does."""
    seen = set()
    for site in unit.facts.sites(name):
        if site.role == Role.DECLARE or site.start in seen:
            continue
        expr = unit.exprs[site.node]
        if isinstance(expr, Name) and (is_deferred := _way_out(unit, expr)) is not None:
            seen.add(site.start)
            yield NameUse(site.start, site.end, site.role, expr.space, is_deferred)


def _way_out(unit: Unit, name: Name) -> bool | None:
    """Whether a function lies between a name and the top level; None if it is found before."""
    number, is_deferred = name.scope, False
    while number not in (MODULE_SCOPE, NONE):
        scope = unit.scopes[number]
        listed = [
            each
            for each in scope.names.get(name.name, ())
            if unit.bindings[each].space & name.space
            and not unit.bindings[each].flags & Flag.ATTACHED
        ]
        if scope.kind == "members":  # In a class, `date: date = None` reads the outer `date`.
            listed = reaching(unit, listed, name.at, is_deferred)
        if listed:
            return None
        number, is_deferred = scope.parent, is_deferred or scope.kind == "function"
    return is_deferred
