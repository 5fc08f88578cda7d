"""Follow imports to modules, and look names up in what those export."""

from collections.abc import Collection, Iterator

from lodemap_index.languages.spec import PACKAGE, PRELUDE, Language, Missing
from lodemap_index.model.declarations import END, MODULE_BINDING, MODULE_SCOPE, WHOLE, Scope
from lodemap_index.model.exprs import ANY_SPACE, TYPE, Module
from lodemap_index.resolve import foreign_members, merging
from lodemap_index.resolve.context import Context, prelude_scope
from lodemap_index.resolve.extensions import added_implicitly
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
    Resolution,
    Unit,
    combine,
)
from lodemap_index.resolve.visibility import accessible, follow, in_space, reaching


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
    resolutions = [follow(r, *each) for each in _declared_in(r, language, shared, files, name)]
    if not resolutions and package.is_ours and r.peers_of(language):
        resolutions = _made_by_compilers(r, language, shared, files, name)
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


def _declared_in(
    r: Context, viewer: Language, package: str, files: Collection[str], name: str
) -> Iterator[tuple[Unit, list[int]]]:
    """Of another language, only the types are in a package."""
    for path in r.declaring(name, files):
        unit = r.unit(path, viewer)
        scope = unit.facts.shared.get(package)
        listed = [] if scope is None else unit.scopes[scope].names.get(name, [])
        if unit.language is not viewer:
            listed = [n for n in listed if unit.bindings[n].kind in foreign_members.TYPE_KINDS]
        if listed:
            yield unit, listed


def _made_by_compilers(
    r: Context, viewer: Language, package: str, files: Collection[str], name: str
) -> list[Resolution]:
    """The class of a singleton, as in `Cart$`, or that of a file, as in `CartKt`."""
    found = []
    for peer in r.peers_of(viewer):
        rules = peer.interop
        if (bare := name.removesuffix(rules.object_suffix)) != name:
            for unit, listed in _declared_in(r, viewer, package, files, bare):
                found += [Decl(unit, n) for n in listed if unit.bindings[n].kind == "object"]
        if rules.renames_on_compiling:
            renamed = set(r.mentioning(rules.renames_on_compiling, peer))
            paths = [path for path in r.mentioning(name, peer) if path in renamed and path in files]
            usual: dict[str, list[str]] = r.once(_file_classes, (peer, package), {}, {})
            paths += usual.get(name, ())
            units = [r.unit(path, peer) for path in sorted(set(paths))]
            named = [unit for unit in units if foreign_members.file_class_name(unit) == name]
            found += [Decl(unit, MODULE_BINDING) for unit in named]
    return [Resolution((Hit(decl),)) for decl in found]


def _file_classes(r: Context, key: tuple[Language, str]) -> dict[str, list[str]]:
    """A package's files in one language, by the usual names of their classes."""
    language, package = key
    found: dict[str, list[str]] = {}
    for path in r.modules(language).parts(PACKAGE + package)[1]:
        if r.program.language_of(path) is language:
            found.setdefault(language.interop.file_class(path), []).append(path)
    return found


def _starred(r: Context, key: tuple[Unit, str]) -> Resolution:
    unit, name = key
    return through_stars(r, unit, unit.scopes[unit.facts.exports], name)


def through_stars(
    r: Context, unit: Unit, scope: Scope, name: str, space: int = ANY_SPACE
) -> Resolution:
    otherwise, language = NOTHING, unit.language
    has_peers = unit.is_ours and r.peers_of(language)
    for star in reversed(scope.stars):
        for source in r.value(unit, star):
            if has_peers and foreign_members.is_foreign_file(language, source):
                found = foreign_members.member(r, language, (source,), name, space, NOTHING)
            elif isinstance(source, ModuleValue):
                public = source.unit.facts.public
                hidden = (
                    unit.language.hidden_from_star(name) if public is None else name not in public
                )
                look = exported if public is None else module_member
                found = NOTHING if hidden else look(r, source.unit, name)
            else:
                found = EXTERNAL_NAME if source is EXTERNAL else r.member((source,), name, space)
                if has_peers:
                    found = foreign_members.bare_member(r, language, source, name, space, found)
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
