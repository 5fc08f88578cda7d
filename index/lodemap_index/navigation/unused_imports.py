"""The imports that a file does not need, where that is sure.

The text has the last word: a spelling of the name that the facts do not explain counts as a use.
"""

from dataclasses import dataclass

from lodemap_index.db.query import Query
from lodemap_index.languages.name_rules import UnusedRules
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Flag
from lodemap_index.model.exprs import NONE, Keyword, Member, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.file_names import BoundImport, imports_of, rules_of, unexplained
from lodemap_index.resolve.values import ModuleValue, Unit


@dataclass(frozen=True)
class UnusedImport:
    """The name that it binds, and where that stands, or else where its module does."""

    name: str
    start: int
    end: int
    is_error: bool = False
    """Whether the compiler refuses it."""


def unused_imports(query: Query, path: str) -> list[UnusedImport]:
    if (rules := rules_of(query, path, lambda each: each.unused)) is None:
        return []
    unit = query.unit(path)
    bindings = {each: unit.bindings[each.binding] for each in imports_of(unit)}
    spans = [(binding.at, binding.end) for binding in bindings.values()]
    found = [
        UnusedImport(binding.name, binding.at, binding.end, rules.is_an_error)
        for each, binding in bindings.items()
        if not _is_used(unit, rules, binding, spans) and not _is_kept(query, rules, each)
    ]
    return sorted(found, key=lambda each: each.start)


def _is_used(
    unit: Unit, rules: UnusedRules, binding: Binding, imports: list[tuple[int, int]]
) -> bool:
    if any(_may_use(unit, site, binding) for site in unit.facts.sites(binding.name)):
        return True
    return any(
        not any(start <= at < end for start, end in imports) and _may_be_read(rules, at)
        for at in unexplained(rules, binding.name)
    )


def _may_use(unit: Unit, site: Site, imported: Binding) -> bool:
    expr = None if site.role == Role.DECLARE else unit.exprs[site.node]
    if not isinstance(expr, Name):
        may_be_bare = expr is not None and site.role != Role.KEY
        return may_be_bare and not isinstance(expr, Member | Module | Keyword)
    number = expr.scope
    while number not in (NONE, imported.scope):
        scope = unit.scopes[number]
        others = [unit.bindings[each] for each in scope.names.get(expr.name, ())]
        if scope.kind != "members" and any(_surely_hides(other, expr) for other in others):
            return False
        number = scope.parent
    return True


def _surely_hides(binding: Binding, use: Name) -> bool:
    is_local = binding.kind in ("variable", "parameter", "alias")
    is_ready = max(binding.visible_from, binding.end) <= use.at
    is_in_sight = binding.space & use.space and not binding.flags & Flag.ATTACHED
    return is_local and is_ready and bool(is_in_sight)


def _may_be_read(rules: UnusedRules, at: int) -> bool:
    """Of a word that has no site."""
    facts = rules.facts
    if comment := facts.regions("comment").around(at):
        links = rules.doc_link.finditer(rules.text, *comment) if rules.doc_link else ()
        return any(link.start() <= at < link.end() for link in links)
    if string := facts.regions("string").around(at):
        return rules.string_may_use(rules.text[slice(*string)])
    return not facts.regions("foreign").around(at)


def _is_kept(query: Query, rules: UnusedRules, bound: BoundImport) -> bool:
    unit = query.unit(rules.path)
    binding = unit.bindings[bound.binding]
    if unit.scopes[binding.scope].kind == "members":
        return True  # It makes an attribute of a class.
    decls = query.resolver.resolve(unit, binding.value).decls
    if rules.is_kept(bound.imported, binding.at, decls[0].unit.path if decls else ""):
        return True
    is_visible = binding.scope == MODULE_SCOPE and rules.passes_imports_on
    return is_visible and _is_taken_by_others(query, unit, binding.name)


def _is_taken_by_others(query: Query, unit: Unit, name: str) -> bool:
    """By an import, as an attribute of the module, through a star, or by a dotted path."""
    word = query.snapshot.module_name(unit.path).rpartition(".")[2]
    naming = set(query.mentioning(name, unit.language))
    for path in query.mentioning(word, unit.language):
        text = query.snapshot.source(path).data
        if path == unit.path or not (path in naming or f"{word} import *".encode() in text):
            continue
        if f"{word}.{name}".encode() in text or _takes(query, query.unit(path), unit, name):
            return True
    return False


def _takes(query: Query, other: Unit, module: Unit, name: str) -> bool:
    sites = [site for site in other.facts.sites(name) if site.role != Role.DECLARE]
    bases = [expr.base for site in sites if isinstance(expr := other.exprs[site.node], Member)]
    bases = [b for b in bases if b != NONE and isinstance(other.exprs[b], Module | Name)]
    bases += other.scopes[MODULE_SCOPE].stars
    if any(ModuleValue(module) in query.resolver.value(other, base) for base in bases):
        return True
    return f', "{name}"'.encode() in query.snapshot.source(other.path).data  # As in a patch.
