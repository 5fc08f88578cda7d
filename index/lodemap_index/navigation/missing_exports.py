"""The names that a file takes from a module of ours which surely lacks them."""

from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.languages.name_rules import UndefinedRules
from lodemap_index.languages.spec import PACKAGE, PRELUDE
from lodemap_index.model.exprs import NONE, Member, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.file_names import rules_of
from lodemap_index.resolve import modules, scopes
from lodemap_index.resolve.values import EXTERNAL_NAME, NOTHING, ModuleValue, Unit


def missing_exports(query: Query, rules: UndefinedRules) -> Iterator[tuple[str, Site, str]]:
    """Each with its site, and the module's specifier."""
    unit = query.unit(rules.path)
    for name in unit.facts.names:
        sites = [site for site in unit.facts.sites(name) if site.role != Role.DECLARE]
        sites = [site for site in sites if site.role == Role.IMPORT or rules.checks_members]
        taken = [(site, specifier) for site in sites if (specifier := _source_of(unit, site))]
        lacking = {s for s in {specifier for _, specifier in taken} if _lacks(query, unit, s, name)}
        for site, specifier in taken:
            if specifier in lacking and not rules.may_fail(site.start):
                yield name, site, specifier


def may_hide(query: Query, module: Unit, name: str) -> bool:
    """Whether a file of a package holds a word, and does not parse."""
    if not module.is_ours or not module.path.startswith(PACKAGE):
        return False
    files = set(query.modules(module.language).parts(module.path)[1])
    holders = files.intersection(query.snapshot.mentioning(name))
    return any(query.outline(path).problem for path in holders)


def _source_of(unit: Unit, site: Site) -> str:
    """The specifier of the module whose member a site names."""
    member = unit.exprs[site.node]
    if not isinstance(member, Member) or member.base == NONE:
        return ""
    base = unit.exprs[member.base]
    if isinstance(base, Name) and (alias := scopes.alias_of(unit, base)):
        base = unit.exprs[alias.binding.value] if alias.binding.value != NONE else base
    return base.specifier if isinstance(base, Module) and not base.whole else ""


def _lacks(query: Query, importer: Unit, specifier: str, name: str) -> bool:
    resolver, language = query.resolver, importer.language
    path = query.modules(language).find(importer.path, specifier)
    if not isinstance(path, str) or path == PRELUDE:
        return False
    module = resolver.unit(path, language)
    if name in module.scopes[module.facts.exports].names:
        return False
    if modules.module_member(resolver, module, name).hits:
        return False
    is_absent = modules.exported(resolver, module, name) in (NOTHING, EXTERNAL_NAME)
    if not is_absent or modules.whole_export(resolver, module) != NOTHING:
        return False
    files = _files_behind(query, module, name, set())
    rules = (rules_of(query, file, lambda each: each.undefined) for file in files or ())
    return bool(files) and all(each and not each.may_export_unseen(name) for each in rules)


def _files_behind(query: Query, module: Unit, name: str, seen: set[str]) -> list[str] | None:
    """Those that speak for a module's exports. None if one is not ours, or lists the name."""
    if module.path.startswith(PACKAGE):
        files = sorted(query.modules(module.language).parts(module.path)[1])
        return None if may_hide(query, module, name) else files[:1]
    exports = module.scopes[module.facts.exports]
    if module.path not in query.snapshot.entries or name in exports.names:
        return None
    seen.add(module.path)
    files = [module.path]
    for value in (each for star in exports.stars for each in query.resolver.value(module, star)):
        if not isinstance(value, ModuleValue):
            return None
        inner = [] if value.unit.path in seen else _files_behind(query, value.unit, name, seen)
        if inner is None:
            return None
        files += inner
    return files
