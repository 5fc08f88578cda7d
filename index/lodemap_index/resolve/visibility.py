"""Which of a name's bindings a use can see, and the declarations behind them."""

from collections.abc import Sequence

from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import ANY_SPACE
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.standard import is_replaced
from lodemap_index.resolve.values import NOTHING, Decl, Hit, Origin, Resolution, Unit, combine


def reaching(unit: Unit, candidates: Sequence[int], at: int, deferred: bool) -> list[int]:
    """The bindings of one name that a use at `at` can see. A deferred use may run any time."""
    found, later = [], []
    barrier = None
    for number in reversed(candidates):
        binding = unit.bindings[number]
        if binding.visible_from > at:
            if deferred or binding.loop_start <= at:
                later.append(number)
        elif barrier is None or not binding.certain_until or binding.flags & Flag.OVERLOAD:
            found.append(number)
            if barrier is None and at < binding.certain_until and not binding.flags & Flag.SETTER:
                barrier = binding.visible_from
    if barrier is not None and not deferred:
        later = [number for number in later if unit.bindings[number].loop_start > barrier]
    return sorted(found + later)


def follow(r: Context, unit: Unit, numbers: Sequence[int]) -> Resolution:
    """The declarations behind some bindings."""
    resolutions = []
    for number in numbers:
        binding = unit.bindings[number]
        if binding.kind == "alias":
            resolutions.append(r.resolve(unit, binding.value))
        elif unit.origin is Origin.PRELUDE and is_replaced(r, Decl(unit, number)):
            resolutions.append(Resolution((Hit(r.builtin(unit.language, binding.name)),)))
        else:
            resolutions.append(Resolution((Hit(Decl(unit, number)),)))
    return combine(resolutions)


def in_space(resolved: Resolution, space: int) -> Resolution:
    if space == ANY_SPACE or not resolved.hits:
        return resolved
    hits = tuple([hit for hit in resolved.hits if hit.decl.binding.space & space or _crosses(hit)])
    lenient = not hits and not resolved.hits[0].decl.unit.language.semantics.strict_spaces
    return resolved if lenient or len(hits) == len(resolved.hits) else resolved._replace(hits=hits)


def _crosses(hit: Hit) -> bool:
    """Whether another language has reached it in a way of its own (`foreign_members.py`)."""
    return hit.held is not None and bool(hit.decl.unit.language.interop.platform)


def accessible(unit: Unit, resolved: Resolution) -> Resolution:
    """Without what a library keeps to itself, which neither hides a name nor is an overload."""
    if not unit.language.boxes:
        return resolved
    hits = tuple([hit for hit in resolved.hits if not is_kept_from(unit, hit.decl)])
    if len(hits) == len(resolved.hits):
        return resolved
    return resolved._replace(hits=hits) if hits else NOTHING


def is_kept_from(unit: Unit, decl: Decl) -> bool:
    if not decl.is_installed or decl.unit is unit:
        return False
    if decl.binding.flags & Flag.PACKAGE_ONLY:
        return decl.unit.facts.shared.keys() != unit.facts.shared.keys()
    return bool(decl.binding.flags & Flag.FILE_ONLY)
