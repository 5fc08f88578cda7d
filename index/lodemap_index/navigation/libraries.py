"""Find what a path or a name stands for among the installed libraries."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.files.library_disk import real_path, with_slashes
from lodemap_index.languages.installed import MOST_FILES, Installed, Library
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.spec import PACKAGE, Language, Missing, is_library
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import Package
from lodemap_index.resolve.family import principal, twins
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.resolve.values import Decl, Hit, Resolution, Unit

_LONGEST = 4096
_MOST_STEPS = 16


def languages_with_libraries(query: Query) -> list[Language]:
    entries = query.snapshot.entries
    dialects = sorted({entries[path].dialect for path in query.snapshot.code})
    return list(dict.fromkeys(BY_DIALECT[d] for d in dialects if BY_DIALECT[d].installed))


def file_at(query: Query, given: str) -> str | None:
    """The library's source file that a path names."""
    return next((path for path in _readings(query, given) if query.snapshot.find(path)), None)


def folder_at(query: Query, given: str) -> tuple[Installed, Library] | None:
    """The part of a library that a folder is."""
    for path in filter(os.path.isdir, _readings(query, given)):
        for installed in map(query.installed, languages_with_libraries(query)):
            if installed.root_of(path) and (library := installed.library_of(path)):
                return installed, library._replace(places=(path,))
    return None


def named(query: Query, name: str) -> tuple[Installed, Library] | None:
    for installed in map(query.installed, languages_with_libraries(query)):
        if library := installed.library_named(name):
            return installed, library
    return None


def _readings(query: Query, given: str) -> Iterator[str]:
    if "\0" not in given and len(given) <= _LONGEST and ("/" in given or "\\" in given):
        for base in dict.fromkeys([query.snapshot.root, query.here]):
            path = with_slashes(os.path.normpath(os.path.join(base, given)))
            folder, _, name = path.rpartition("/")
            yield from dict.fromkeys([f"{real_path(folder)}/{name}", path])


def library_of(query: Query, path: str, language: Language | None = None) -> Package | None:
    """None for a file of the workspace."""
    language = (language or query.snapshot.language(path)) if is_library(path) else None
    found = query.installed(language).library_of(path) if language else None
    return found and Package(found.name, found.version)


def read_only(given: str, package: Package) -> Refusal:
    return Refusal(
        f"{quoted(given)} belongs to the library {package.title}, which is read-only;"
        " `read`, `outline`, `definition` and `references` take it"
    )


def searchable(query: Query, name: str) -> tuple[Query, Package]:
    """A query of one library's files, which is given by its name or its folder."""
    if not query.snapshot.libraries.is_on:
        raise Refusal("libraries are turned off in the settings")
    if (found := folder_at(query, name) or named(query, name)) is None:
        raise Refusal(f"no library {quoted(name)} is installed; `status` says where it was sought")
    package = Package(found[1].name, found[1].version)
    if len(paths := found[0].sources(found[1])) > MOST_FILES:
        raise Refusal(f"{package.title} has over {MOST_FILES} files; give one of its folders")
    return query.within(paths), package


def things_named(query: Query, name: str, place: str | None = None) -> list[list[Decl]]:
    """What a qualified name is, or else one that our code uses. A place is a file that has it."""
    steps = name.removesuffix("()").replace("::", ".").split(".")
    if len(steps) > _MOST_STEPS or not all(steps):
        return []
    if place is not None:
        is_code = (entry := query.snapshot.find(place)) and entry.dialect
        module = [Decl(query.unit(place), MODULE_BINDING)] if is_code else []
        return things_of(query, members_of(query, module, steps))
    found = (
        _first_read(query, lambda installed: installed.readings(".".join(steps)))
        or [d for each in _used(query, steps[0]) for d in members_of(query, [each], steps[1:])]
        or _first_read(query, lambda installed: installed.loose_readings(".".join(steps)))
    )
    return things_of(query, found)


def _first_read(
    query: Query, readings: Callable[[Installed], Iterable[tuple[str, Sequence[str]]]]
) -> list[Decl]:
    """With the same in each other copy of that library, as a monorepo may have."""
    for language in languages_with_libraries(query):
        installed, found = query.installed(language), dict[Library | None, list[Decl]]()
        for path, rest in readings(installed):
            library = installed.library_of(path)
            is_copy = all(each and library and each.name == library.name for each in found)
            if library not in found and is_copy:
                module = [Decl(query.resolver.unit(path, language), MODULE_BINDING)]
                if decls := members_of(query, module, rest):
                    found[library] = decls
        if found:
            return [decl for decls in found.values() for decl in decls]
    return []


def things_of(query: Query, decls: Iterable[Decl]) -> list[list[Decl]]:
    things: dict[Decl, dict[Decl, None]] = {}
    for decl in decls:
        same = twins(query.resolver, decl)
        things.setdefault(principal(same[0]), {}).update(dict.fromkeys(same))
    return [list(thing) for thing in things.values()]


def members_of(query: Query, holders: list[Decl], steps: Sequence[str]) -> list[Decl]:
    r = query.resolver
    for step in steps:
        values = r.values_of(Resolution(tuple(map(Hit, holders)))) if holders else ()
        found = r.member(values, step).installed
        holders = found or r.member(r.project(values, "instance"), step).installed
    return [decl for decl in holders if decl.is_installed]


def _used(query: Query, name: str) -> list[Decl]:
    """What our imports of a name lead to; where there are none, what its other uses do."""
    units = [query.unit(path) for path in query.each(query.snapshot.mentioning(name))]
    sites = [(u, site) for u in units if u.language.installed for site in u.facts.sites(name)]
    chosen = [each for each in sites if each[1].role == Role.IMPORT] or sites
    found = (query.resolver.site(*each).installed for each in chosen if each[1].role != Role.KEY)
    return list(dict.fromkeys(decl for decls in found for decl in decls))


def implemented(query: Query, decls: Sequence[Decl]) -> list[Decl]:
    """The source of what a stub declares; none if there is no such source."""
    decl = decls[0]
    path = query.installed(decl.unit.language).implementation(decl.unit.path)
    if path is None or query.snapshot.find(path) is None:
        return []
    unit, binding = query.unit(path), decl.binding
    if binding.kind == "module":
        return [Decl(unit, MODULE_BINDING)]
    if binding.symbol == NONE:
        return []
    stub, source = query.outline(decl.unit.path), query.outline(path)
    qualified = stub.qualified(stub.symbols[binding.symbol])
    same = [each for each in source.named(binding.name) if source.qualified(each) == qualified]
    return [Decl(unit, symbol.binding) for symbol in same]


def destination(query: Query, decls: Sequence[Decl], imported: Decl | None = None) -> list[Decl]:
    """Where go-to-definition leads. A package's name is declared by the import that binds it."""
    if is_package(decls[0]):
        return (imported is None and implemented(query, decls)) or list(decls)
    leads_to_source = query.installed(decls[0].unit.language).leads_to_source
    return (leads_to_source and implemented(query, decls)) or list(decls)


def is_package(decl: Decl) -> bool:
    """Whether it is a module that is no file."""
    return decl.unit.path.startswith(PACKAGE)


def missing_package(query: Query, unit: Unit, site: Site) -> str:
    """The package that a name comes from, if that is not installed."""
    if site.role == Role.DECLARE:
        binding = unit.bindings[site.node]
        number = binding.value if binding.kind == "alias" else NONE
    else:
        number = site.node
    found = imported_name(query.resolver, unit, number, through_calls=True)
    installed = query.installed(unit.language)
    if found is None or not isinstance(installed.find(found.importer, found.specifier), Missing):
        return ""
    package = installed.package_of(found.specifier)
    # A package may be there although a module of it has no source, being compiled.
    return package if isinstance(installed.find(found.importer, package), Missing) else ""


def missing_behind(query: Query, name: str) -> str:
    """The package that is not installed, and that our imports take the start of a name from."""
    first = name.replace("::", ".").partition(".")[0]
    for unit in map(query.unit, query.each(query.snapshot.mentioning(first))):
        for site in unit.facts.sites(first) if unit.language.installed else ():
            if site.role == Role.IMPORT and (package := missing_package(query, unit, site)):
                return package
    return ""
