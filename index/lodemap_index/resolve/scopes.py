"""Look names up in scopes and modules, through aliases and star imports."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq

from lodemap_index.languages.spec import PACKAGE, PRELUDE, Language, Missing
from lodemap_index.model.declarations import (
    CLASS_KINDS,
    END,
    MODULE_BINDING,
    MODULE_SCOPE,
    WHOLE,
    Flag,
    Scope,
)
from lodemap_index.model.exprs import ANY_SPACE, NONE, TYPE, Member, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve import merging
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.extensions import added_implicitly
from lodemap_index.resolve.standard import is_replaced
from lodemap_index.resolve.values import (
    EXTERNAL,
    EXTERNAL_NAME,
    NOTHING,
    UNRESOLVED,
    Decl,
    Hit,
    Instance,
    Meta,
    ModuleValue,
    Opaque,
    Origin,
    Resolution,
    Unit,
    Values,
    combine,
)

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


def namespace_member(r: Context, namespace: Decl, name: str, space: int) -> Resolution:
    """What an installed namespace, or a module that is declared by name, passes on from others."""
    scopes = [(unit, unit.scopes[number]) for unit, number in merging.places(r, namespace)]
    for unit, scope in scopes:
        if (found := through_stars(r, unit, scope, name, space)).hits:
            return found
    whole = _declared_whole(r, namespace)
    if name == "default" and merging.is_block(namespace):
        return whole if whole.hits else Resolution((Hit(namespace),))
    inner = tuple([value for value in r.values_of(whole) if value != Meta(Instance(namespace))])
    return r.once(_member_of, (inner, name), NOTHING, UNRESOLVED) if inner else NOTHING


def _declared_whole(r: Context, block: Decl) -> Resolution:
    listed = [(u, u.scopes[number].names.get(WHOLE, ())) for u, number in merging.places(r, block)]
    return combine([follow(r, unit, numbers) for unit, numbers in listed if numbers])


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
    hits = tuple([hit for hit in resolved.hits if hit.decl.binding.space & space])
    lenient = not hits and not resolved.hits[0].decl.unit.language.semantics.strict_spaces
    return resolved if lenient or len(hits) == len(resolved.hits) else resolved._replace(hits=hits)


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


def imported(r: Context, unit: Unit, module: Module) -> Resolution:
    modules = r.modules_of(unit)
    if unit.path != PRELUDE and (group := modules.group(unit.path, module.specifier)):
        return Resolution(
            tuple([Hit(Decl(r.unit(p, unit.language), MODULE_BINDING)) for p in group])
        )
    path = PRELUDE if unit.path == PRELUDE else modules.find(unit.path, module.specifier)
    if unit.is_ours and path in (Missing.LIBRARY, PRELUDE):
        installed = r.program.installed(unit.language).find(unit.path, module.specifier)
        path = path if isinstance(installed, Missing) else installed
    if unit.is_ours and path is Missing.UNKNOWN and unit.language.global_key:
        installed = r.program.installed(unit.language).find(unit.path, module.specifier)
        if isinstance(installed, str):  # No manifest lists it, so it may still be an alias.
            return combine(
                [_imported_from(r, r.unit(installed, unit.language), module), UNRESOLVED]
            )
    if isinstance(path, Missing):
        return _module(r, path, unit.language)
    return _imported_from(r, r.unit(path, unit.language), module)


def _imported_from(r: Context, found: Unit, module: Module) -> Resolution:
    is_merging = merging.is_merging(found)
    if is_merging and (block := merging.declared_module(found, module.specifier)):
        if (whole := _declared_whole(r, block)).hits:
            return whole._replace(rest=(*whole.rest, Meta(Instance(block))))
        return Resolution((Hit(block),))
    if (module.whole or is_merging) and (whole := whole_export(r, found)) != NOTHING:
        return whole._replace(rest=(*whole.rest, ModuleValue(found)))
    return Resolution((Hit(Decl(found, MODULE_BINDING)),))


def _module(r: Context, path: str | Missing, language: Language) -> Resolution:
    if isinstance(path, Missing):
        return EXTERNAL_NAME if path is Missing.LIBRARY else UNRESOLVED
    return Resolution((Hit(Decl(r.unit(path, language), MODULE_BINDING)),))


def whole_export(r: Context, unit: Unit) -> Resolution:
    listed = unit.scopes[unit.facts.exports].names.get(WHOLE)
    return follow(r, unit, listed) if listed else NOTHING


def module_member(r: Context, unit: Unit, name: str) -> Resolution:
    found = exported(r, unit, name)
    if found.hits:
        return found
    if merging.is_merging(unit) and (unlisted := _unlisted(r, unit, name)).hits:
        return unlisted
    if inner_module := child(r, unit, name):
        return inner_module
    if found != NOTHING:
        return found
    if (whole := whole_export(r, unit)) != NOTHING:
        inner = tuple([v for v in r.values_of(whole) if v != ModuleValue(unit)])
        return r.once(_member_of, (inner, name), NOTHING, UNRESOLVED)
    # Libraries may add to the same package.
    return UNRESOLVED if unit.is_ours and not unit.path.startswith(PACKAGE) else EXTERNAL_NAME


def _unlisted(r: Context, unit: Unit, name: str) -> Resolution:
    """What another file adds to a module, or its declaration file has without `export`."""
    if name == "default":  # The compiler lets a module that has none be its own.
        return Resolution((Hit(Decl(unit, MODULE_BINDING)),))
    if whole_export(r, unit) != NOTHING:
        return NOTHING
    places = [(block.unit, block.binding.members) for block in merging.augmentations(r, unit)]
    if ".d." in unit.path.rpartition("/")[2]:
        places.append((unit, MODULE_SCOPE))
    listed = [Decl(u, n) for u, scope in places for n in u.scopes[scope].names.get(name, ())]
    return Resolution(tuple([Hit(decl) for decl in listed if decl.binding.kind != "alias"]))


def child(r: Context, unit: Unit, name: str) -> Resolution | None:
    path = r.modules_of(unit).child(unit.path, name)
    return None if path is None else _module(r, path, unit.language)


def _member_of(r: Context, key: tuple[tuple[ModuleValue, ...], str]) -> Resolution:
    return r.member(*key)


def exported(r: Context, unit: Unit, name: str) -> Resolution:
    if unit.path.startswith(PACKAGE):
        return r.once(_in_package, (unit, name), NOTHING, UNRESOLVED, unit)
    scope = prelude_scope(unit) if unit.path == PRELUDE else unit.scopes[unit.facts.exports]
    if listed := scope.names.get(name):
        return follow(r, unit, reaching(unit, listed, END - 1, True))
    return r.once(_starred, (unit, name), NOTHING, UNRESOLVED, unit) if scope.stars else NOTHING


def _in_package(r: Context, key: tuple[Unit, str]) -> Resolution:
    package, name = key
    language, modules = package.language, r.modules_of(package)
    installed = r.program.installed(language)
    if package.is_ours:
        shared, files = modules.parts(package.path)
    else:
        shared, files = installed.parts_for(package.path, name)
    resolutions = [
        follow(r, unit, listed)
        for path in r.declaring(name, files)
        if shared in (unit := r.unit(path, language)).facts.shared
        and (listed := unit.scopes[unit.facts.shared[shared]].names.get(name))
    ]
    is_sketched = package.is_ours and modules.child(package.path, name) == PRELUDE
    if not resolutions and is_sketched and (rest := installed.rest_of(package.path)):
        return exported(r, r.unit(rest, language), name)
    if not resolutions and (inner_package := child(r, package, name)):
        return inner_package
    if not resolutions and package.is_ours and (rest := installed.rest_of(package.path)):
        return exported(r, r.unit(rest, language), name)
    if resolutions and modules.is_out_of_sight(package.path):
        return UNRESOLVED
    return combine(resolutions)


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
    farther = {path for path in rivals if shared[path] < max(shared.values())}
    return resolved._replace(
        hits=tuple([h for h in resolved.hits if h.decl.unit.path not in farther])
    )


def _starred(r: Context, key: tuple[Unit, str]) -> Resolution:
    unit, name = key
    return through_stars(r, unit, unit.scopes[unit.facts.exports], name)


def through_stars(
    r: Context, unit: Unit, scope: Scope, name: str, space: int = ANY_SPACE
) -> Resolution:
    otherwise = NOTHING
    for star in reversed(scope.stars):
        for source in r.value(unit, star):
            if isinstance(source, ModuleValue):
                public = source.unit.facts.public
                hidden = (
                    unit.language.hidden_from_star(name) if public is None else name not in public
                )
                look = exported if public is None else module_member
                found = NOTHING if hidden else look(r, source.unit, name)
            else:
                found = EXTERNAL_NAME if source is EXTERNAL else r.member((source,), name, space)
                # A name that a type lacks is simply further out.
                lacks = not found.hits and not isinstance(source, Opaque)
                found = (
                    NOTHING
                    if lacks
                    and (unit.language.semantics.bare_members or not isinstance(source, Instance))
                    else found
                )
                if lacks and unit.language.extension_hint and unit.is_ours and space != TYPE:
                    found = added_implicitly(r, unit.language, source, name)
            if (found := in_space(accessible(unit, found), space)).hits:
                return found
            otherwise = found if found.open or otherwise == NOTHING else otherwise
    return otherwise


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
