"""Look names up in scopes and modules, through aliases and star imports."""

from collections.abc import Sequence

from lodemap_index.languages.spec import PRELUDE, Language, Missing
from lodemap_index.model.declarations import END, MODULE_BINDING, MODULE_SCOPE, WHOLE, Flag, Scope
from lodemap_index.model.exprs import ANY_SPACE, NONE, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.values import (
    EXTERNAL,
    NOTHING,
    OUTSIDE,
    UNRESOLVED,
    Decl,
    Hit,
    Meaning,
    Meta,
    ModuleValue,
    Unit,
    combine,
)

_MERGEABLE = ("interface", "namespace")


def lookup(r: Context, unit: Unit, name: Name) -> Meaning:
    """What a bare name means where it stands."""
    number, deferred = name.scope, False
    ahead: list[int] = []
    merge_key, otherwise = "", OUTSIDE
    while number != NONE:
        scope = unit.scopes[number]
        if listed := scope.names.get(name.name):
            candidates = [i for i in listed if _is_lexical(unit, i, name.space)]
            found = reaching(unit, candidates, name.at, deferred)
            if not found and scope.kind in ("function", "block"):
                found = candidates
            if found:
                meaning = in_space(follow(r, unit, found), name.space)
                if meaning != NOTHING:
                    return meaning
            # An annotation may name what is declared further down.
            ahead = ahead or [i for i in candidates if not _is_being_assigned(unit, i, name.at)]
        if scope.stars:
            starred = in_space(_through_stars(r, unit, scope, name.name), name.space)
            if starred.hits:
                return starred
            otherwise = starred if starred.open else otherwise
        merge_key = merge_key or scope.merge_key
        deferred = deferred or scope.kind == "function"
        number = scope.parent
    if ahead:
        return in_space(follow(r, unit, ahead), name.space)
    prelude = r.unit(PRELUDE, unit.language)
    if listed := prelude.scopes[MODULE_SCOPE].names.get(name.name):
        return follow(r, prelude, listed)
    if merge_key and unit is not prelude:
        shared = in_space(_shared(r, unit, merge_key, name.name), name.space)
        if shared != NOTHING:
            return shared
    return otherwise


def import_behind(unit: Unit, site: Site) -> Decl | None:
    """The import that a site is, or whose name it uses."""
    if site.role == Role.DECLARE:
        return Decl(unit, site.node) if unit.bindings[site.node].kind == "alias" else None
    name = unit.exprs[site.node]
    if not isinstance(name, Name):
        return None
    number = name.scope
    while number != NONE and name.name not in unit.scopes[number].names:
        number = unit.scopes[number].parent
    listed = unit.scopes[number].names[name.name] if number != NONE else []
    return next((Decl(unit, n) for n in listed if unit.bindings[n].kind == "alias"), None)


def _is_lexical(unit: Unit, number: int, space: int) -> bool:
    binding = unit.bindings[number]
    return bool(binding.space & space) and not binding.flags & Flag.ATTACHED


def _is_being_assigned(unit: Unit, number: int, at: int) -> bool:
    binding = unit.bindings[number]
    return binding.kind != "class" and binding.at <= at < binding.visible_from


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


def follow(r: Context, unit: Unit, numbers: Sequence[int]) -> Meaning:
    """The declarations behind some bindings."""
    meanings = []
    for number in numbers:
        binding = unit.bindings[number]
        if binding.kind == "alias":
            meanings.append(r.meaning(unit, binding.value))
        else:
            meanings.append(Meaning((Hit(Decl(unit, number)),)))
    return combine(meanings)


def in_space(meaning: Meaning, space: int) -> Meaning:
    if space == ANY_SPACE or len(meaning.hits) < 2:
        return meaning
    hits = tuple([hit for hit in meaning.hits if hit.decl.binding.space & space])
    return meaning._replace(hits=hits) if hits else meaning


def imported(r: Context, unit: Unit, module: Module) -> Meaning:
    path = r.program.modules(unit.language).find(unit.path, module.specifier)
    if isinstance(path, Missing):
        return OUTSIDE if path is Missing.LIBRARY else UNRESOLVED
    found = r.unit(path, unit.language)
    if module.whole and (whole := whole_export(r, found)) != NOTHING:
        return whole._replace(rest=(*whole.rest, ModuleValue(found)))
    return Meaning((Hit(Decl(found, MODULE_BINDING)),))


def whole_export(r: Context, unit: Unit) -> Meaning:
    listed = unit.scopes[unit.facts.exports].names.get(WHOLE)
    return follow(r, unit, listed) if listed else NOTHING


def module_member(r: Context, unit: Unit, name: str) -> Meaning:
    found = _exported(r, unit, name)
    if found.hits:
        return found
    if (child := r.program.modules(unit.language).child(unit.path, name)) is not None:
        return Meaning((Hit(Decl(r.unit(child, unit.language), MODULE_BINDING)),))
    if found != NOTHING:
        return found
    if (whole := whole_export(r, unit)) != NOTHING:
        inner = tuple([v for v in r.values_of(whole) if v != ModuleValue(unit)])
        return r.once(_member_of, (inner, name), NOTHING, UNRESOLVED)
    return OUTSIDE if unit.path == PRELUDE else UNRESOLVED


def _member_of(r: Context, key: tuple[tuple[ModuleValue, ...], str]) -> Meaning:
    return r.member(*key)


def _exported(r: Context, unit: Unit, name: str) -> Meaning:
    scope = unit.scopes[unit.facts.exports]
    if listed := scope.names.get(name):
        return follow(r, unit, reaching(unit, listed, END - 1, True))
    return r.once(_starred, (unit, name), NOTHING, UNRESOLVED) if scope.stars else NOTHING


def _starred(r: Context, key: tuple[Unit, str]) -> Meaning:
    unit, name = key
    return _through_stars(r, unit, unit.scopes[unit.facts.exports], name)


def _through_stars(r: Context, unit: Unit, scope: Scope, name: str) -> Meaning:
    otherwise = NOTHING
    for star in reversed(scope.stars):
        for source in r.value(unit, star):
            if isinstance(source, ModuleValue):
                public = source.unit.facts.public
                hidden = (
                    unit.language.hidden_from_star(name) if public is None else name not in public
                )
                look = _exported if public is None else module_member
                found = NOTHING if hidden else look(r, source.unit, name)
            else:
                found = OUTSIDE if source is EXTERNAL else r.member((source,), name)
                found = NOTHING if isinstance(source, Meta) and not found.hits else found
            if found.hits:
                return found
            otherwise = found if found.open or otherwise == NOTHING else otherwise
    return otherwise


def _shared(r: Context, unit: Unit, merge_key: str, name: str) -> Meaning:
    """A name that other files share. Where several compete for it, the nearest one has it."""
    sharers: tuple[Unit, ...] = r.once(_sharers, (unit.language, merge_key, name), (), ())
    meanings = {
        other.path: follow(r, other, other.scopes[other.facts.shared[merge_key]].names[name])
        for other in sharers
    }
    merged = combine(list(meanings.values()))
    if len(meanings) < 2 or all(hit.decl.binding.kind in _MERGEABLE for hit in merged.hits):
        return merged
    folder = unit.path
    while folder:
        folder = folder.rpartition("/")[0]
        if near := [path for path in meanings if path.startswith(f"{folder}/")]:
            return meanings[near[0]] if len(near) == 1 else UNRESOLVED
    return UNRESOLVED


def _sharers(r: Context, key: tuple[Language, str, str]) -> tuple[Unit, ...]:
    language, merge_key, name = key
    members = set(r.program.mentioning(merge_key, language))
    units = [r.unit(p, language) for p in r.program.mentioning(name, language) if p in members]
    return tuple(
        unit
        for unit in units
        if merge_key in unit.facts.shared
        and name in unit.scopes[unit.facts.shared[merge_key]].names
    )
