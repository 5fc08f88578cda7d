"""The imports that a file does not need, where that is sure.

The text has the last word: a spelling of the name that the facts do not explain counts as a use.
"""

import re
from dataclasses import dataclass

from lodemap_index.db.query import Query
from lodemap_index.languages.name_rules import NameRules
from lodemap_index.model.declarations import MODULE_SCOPE, Binding, Flag
from lodemap_index.model.exprs import NONE, Keyword, Member, Module, Name
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation.file_names import BoundImport, imports_of, rules_of
from lodemap_index.resolve.values import ModuleValue, Unit

_IN_A_WORD = re.compile(rb"[\w\x80-\xff]")


@dataclass(frozen=True)
class UnusedImport:
    """The name that it binds, and where that stands. For an import with no name, its module does."""

    name: str
    start: int
    end: int


def unused_imports(query: Query, path: str) -> list[UnusedImport]:
    rules = None if query.snapshot.unread else rules_of(query, path)
    if rules is None:
        return []
    unit = query.unit(path)
    imports = list(imports_of(unit))
    spans = [(b.at, b.end) for b in (unit.bindings[each.binding] for each in imports)]
    found = []
    for each in imports:
        binding = unit.bindings[each.binding]
        if not _is_used(unit, rules, binding, spans) and not _is_kept(query, rules, each):
            found.append(UnusedImport(binding.name, binding.at, binding.end))
    return sorted(found, key=lambda each: each.start)


def _is_used(unit: Unit, rules: NameRules, binding: Binding, spans: list[tuple[int, int]]) -> bool:
    sites = list(unit.facts.sites(binding.name))
    if any(_may_use(unit, site, binding) for site in sites):
        return True
    explained, text = {site.start for site in sites}, rules.text
    for found in re.finditer(re.escape(binding.name.encode()) + rb"(?![\w\x80-\xff])", text):
        at = found.start()
        if at in explained or (at and _IN_A_WORD.match(text, at - 1)):
            continue
        if not any(start <= at < end for start, end in spans) and _may_be_read(rules, at):
            return True
    return False


def _may_use(unit: Unit, site: Site, binding: Binding) -> bool:
    expr = None if site.role == Role.DECLARE else unit.exprs[site.node]
    if not isinstance(expr, Name):
        return expr is not None and not isinstance(expr, Member | Module | Keyword)
    number = expr.scope
    while number not in (NONE, binding.scope):
        scope = unit.scopes[number]
        for other in (unit.bindings[each] for each in scope.names.get(expr.name, ())):
            if _surely_hides(other, expr) and scope.kind != "members":
                return False
        number = scope.parent
    return True


def _surely_hides(binding: Binding, use: Name) -> bool:
    is_in_space = binding.space & use.space == use.space or binding.kind in (
        "variable",
        "parameter",
    )
    is_ready = max(binding.visible_from, binding.end) <= use.at and binding.space & use.space
    return bool(is_in_space and is_ready) and not binding.flags & Flag.ATTACHED


def _may_be_read(rules: NameRules, at: int) -> bool:
    """Of a word that has no site."""
    facts = rules.facts
    if comment := facts.regions("comment").around(at):
        links = rules.doc_link.finditer(rules.text, *comment) if rules.doc_link else ()
        return any(link.start() <= at < link.end() for link in links)
    if string := facts.regions("string").around(at):
        return rules.string_may_use(rules.text[slice(*string)])
    return not facts.regions("foreign").around(at)


def _is_kept(query: Query, rules: NameRules, bound: BoundImport) -> bool:
    unit = query.unit(rules.path)
    binding = unit.bindings[bound.binding]
    if unit.scopes[binding.scope].kind == "members":
        return True  # It makes an attribute of a class.
    if rules.keep_mark and rules.keep_mark.search(rules.line_at(binding.at)):
        return True
    hits = query.resolver.resolve(unit, binding.value).decls
    if rules.is_kept(bound.imported, binding.at, hits[0].unit.path if hits else ""):
        return True
    is_visible = binding.scope == MODULE_SCOPE and rules.passes_imports_on()
    return is_visible and _is_taken_by_others(query, unit, binding.name)


def _is_taken_by_others(query: Query, unit: Unit, name: str) -> bool:
    """By an import, as an attribute of the module, through a star, or by a dotted path."""
    resolver, itself = query.resolver, ModuleValue(unit)
    word = query.snapshot.module_name(unit.path).rpartition(".")[2]
    naming = set(query.mentioning(name, unit.language))
    dotted = f"{word}.{name}".encode()
    for path in query.mentioning(word, unit.language):
        if path == unit.path:
            continue
        other = query.unit(path)
        bases = list(other.scopes[MODULE_SCOPE].stars)
        if path in naming:
            if dotted in query.snapshot.source(path).data:
                return True
            sites = [site for site in other.facts.sites(name) if site.role != Role.DECLARE]
            bases += [e.base for s in sites if isinstance(e := other.exprs[s.node], Member)]
        if any(itself in resolver.value(other, base) for base in bases):
            return True
    return False
