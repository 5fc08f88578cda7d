"""Look a bare name up in the scopes around it, and then among those that need no import."""

from itertools import takewhile
from operator import eq

from lodemap_index.languages.spec import PACKAGE, PRELUDE, Language
from lodemap_index.model.declarations import CLASS_KINDS, Flag, Scope
from lodemap_index.model.exprs import NONE, TYPE, Member, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve import merging
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.modules import exported, through_stars
from lodemap_index.resolve.values import (
    EXTERNAL_NAME,
    NOTHING,
    UNRESOLVED,
    Decl,
    Meta,
    ModuleValue,
    Resolution,
    Unit,
    Values,
    combine,
)
from lodemap_index.resolve.visibility import follow, in_space, reaching

_ONE_OF_A_NAME = CLASS_KINDS | {"macro"}
_MERGEABLE = ("interface", "namespace")


def lookup(r: Context, unit: Unit, name: Name) -> Resolution:
    """What a bare name means where it stands."""
    number, deferred = name.scope, False
    ahead: list[int] = []
    merge_key, otherwise = "", EXTERNAL_NAME
    while number != NONE:
        scope = unit.scopes[number]
        if listed := scope.names.get(name.name):
            candidates = [i for i in listed if _is_lexical(unit, i, name.space)]
            if scope.kind == "members" and merging.is_merging(unit):  # As in `export { Buffer }`.
                candidates = [i for i in candidates if unit.bindings[i].at != name.at]
            if scope.kind == "sequence":
                visible = [i for i in candidates if unit.bindings[i].visible_from <= name.at]
                found, candidates = visible[-1:], []
            else:
                found = reaching(unit, candidates, name.at, deferred)
            if not found and scope.kind in ("function", "block"):
                found = candidates
            if found:
                resolved = in_space(follow(r, unit, found), name.space)
                if resolved != NOTHING:
                    return resolved
            # An annotation may name what is declared further down.
            ahead = ahead or [i for i in candidates if not _is_being_assigned(unit, i, name.at)]
        is_in_namespace = scope.kind == "members" and merging.is_merging(unit) and not listed
        if is_in_namespace and (sibling := _in_other_parts(r, unit, scope, name)).hits:
            return sibling
        if scope.stars:
            starred = through_stars(r, unit, scope, name.name, name.space)
            if starred.hits:
                return starred
            if starred.open or (starred.suspects and not otherwise.open):
                otherwise = starred
        merge_key = merge_key or scope.merge_key
        deferred = deferred or scope.kind == "function"
        number = scope.parent
    # A class's own method `dict`, further down, is not what the annotation `dict` means.
    is_member = all(unit.bindings[i].kind in ("method", "property", "field") for i in ahead)
    if ahead and not (is_member and r.standard(unit.language, name.name, True).hits):
        return in_space(follow(r, unit, ahead), name.space)
    return _unimported(r, unit, name, merge_key) or otherwise


def _in_other_parts(r: Context, unit: Unit, scope: Scope, name: Name) -> Resolution:
    if scope.owner == NONE or unit.bindings[scope.owner].kind != "namespace":
        return NOTHING
    return combine(
        [
            follow(r, other, [n])
            for other, number in merging.places(r, Decl(unit, scope.owner))
            if other.scopes[number].owner != scope.owner or other is not unit
            for n in other.scopes[number].names.get(name.name, ())
            if _is_lexical(other, n, name.space)
        ]
    )


def shared_globally(r: Context, unit: Unit, name: str) -> Resolution:
    return follow(r, unit, merging.global_names(unit, name))


def _unimported(r: Context, unit: Unit, name: Name, merge_key: str) -> Resolution | None:
    """The standard library's name, or one that other files share."""
    prelude = r.unit(PRELUDE, unit.language)
    listed = prelude_scope(prelude).names.get(name.name, [])
    sketched = in_space(follow(r, prelude, listed), name.space) if listed else NOTHING
    shared = NOTHING
    if sketched == NOTHING and merge_key and unit.is_ours:
        shared = in_space(_shared(r, unit, merge_key, name.name), name.space)
    elif merging.is_merging(unit):  # It may be none of those that every program has.
        own = [n for n in merging.global_names(unit, name.name) if _is_lexical(unit, n, name.space)]
        shared = follow(r, unit, [n for n in own if unit.bindings[n].kind != "alias"])
    merges = unit.language.global_key and all(
        hit.decl.binding.kind in _MERGEABLE for hit in shared.hits
    )
    if shared != NOTHING and not (merges and shared.hits):
        return shared
    installed = in_space(r.standard(unit.language, name.name, True), name.space)
    if unit.language.boxes and sketched.installed:
        sketched = NOTHING  # The prelude has classes of packages that need an import.
    if shared.hits:
        alike = [hit for hit in installed.hits if hit.decl.binding.kind in _MERGEABLE]
        return combine([shared, Resolution(tuple(alike))])
    return installed if installed.hits else sketched if sketched != NOTHING else None


def imports_extension(r: Context, unit: Unit, number: int, extension: Decl) -> bool:
    """Whether the stars around a scope bring in the class that holds an extension."""
    holder = extension.owner
    while holder is not None and number != NONE:
        scope = unit.scopes[number]
        if any(_offers(r, r.value(unit, star), holder) for star in scope.stars):
            return True
        number = scope.parent
    return holder is None


def _offers(r: Context, sources: Values, holder: Decl, depth: int = 0) -> bool:
    for source in sources:
        if isinstance(source, Meta) and holder in ancestry(r, source.instance.decl).classes:
            return True
        if not isinstance(source, ModuleValue):
            continue
        unit = source.unit
        if unit.path.startswith(PACKAGE):
            if holder in exported(r, unit, holder.binding.name).decls:
                return True
        elif not depth and any(
            _offers(r, r.value(unit, star), holder, 1)
            for star in unit.scopes[unit.facts.exports].stars
        ):
            return True
    return False


def import_behind(unit: Unit, site: Site) -> Decl | None:
    """The import that a site is, or whose name it uses."""
    if site.role == Role.DECLARE:
        return Decl(unit, site.node) if unit.bindings[site.node].kind == "alias" else None
    name = unit.exprs[site.node]
    return alias_of(unit, name) if isinstance(name, Name) else None


def may_be_in_module(r: Context, unit: Unit, member: Member) -> bool:
    """Whether `a.b.c` starts with an import that could not be followed, rather than a value."""
    number = member.base
    while number != NONE and isinstance(above := unit.exprs[number], Member):
        number = above.base
    match unit.exprs[number] if number != NONE else None:
        case Name() as name if name.space == TYPE or alias_of(unit, name):
            return r.resolve(unit, number).open
        case Module():
            return r.resolve(unit, member.base).open
    return False


def alias_of(unit: Unit, name: Name) -> Decl | None:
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


def nearest(unit: Unit, resolved: Resolution) -> Resolution:
    """Where separate programs in one repository declare the same type, the asker's own."""
    types = [hit.decl for hit in resolved.hits if hit.decl.binding.kind in _ONE_OF_A_NAME]
    rivals = {
        d.unit.path for d in types if d.binding.twins == NONE and not merging.is_merging(d.unit)
    }
    if len(rivals) < 2:
        return resolved
    steps = unit.path.split("/")
    shared = {path: len(list(takewhile(bool, map(eq, steps, path.split("/"))))) for path in rivals}
    own = {decl.unit.path for decl in types if decl.unit.language is unit.language}
    ranks = {path: (shared[path], path in own) for path in rivals}
    farther = {path for path in rivals if ranks[path] < max(ranks.values())}
    return resolved._replace(
        hits=tuple([h for h in resolved.hits if h.decl.unit.path not in farther])
    )


def _shared(r: Context, unit: Unit, merge_key: str, name: str) -> Resolution:
    """A name that other files share. Where several compete for it, the nearest one has it."""
    sharers: tuple[Unit, ...] = r.once(_sharers, (unit.language, merge_key, name), (), ())
    resolutions = {
        other.path: follow(r, other, other.scopes[other.facts.shared[merge_key]].names[name])
        for other in sharers
    }
    merged = combine(list(resolutions.values()))
    if len(resolutions) < 2 or all(hit.decl.binding.kind in _MERGEABLE for hit in merged.hits):
        return merged
    folder = unit.path
    while folder:
        folder = folder.rpartition("/")[0]
        if near := [path for path in resolutions if path.startswith(f"{folder}/")]:
            return resolutions[near[0]] if len(near) == 1 else UNRESOLVED
    return UNRESOLVED


def _sharers(r: Context, key: tuple[Language, str, str]) -> tuple[Unit, ...]:
    language, merge_key, name = key
    members = set(r.mentioning(merge_key, language))
    units = [r.unit(p, language) for p in r.mentioning(name, language) if p in members]
    return tuple(
        unit
        for unit in units
        if merge_key in unit.facts.shared
        and name in unit.scopes[unit.facts.shared[merge_key]].names
    )
