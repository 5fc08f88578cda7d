"""Find the keyword arguments that may end up at a parameter or a field, by way of other code."""

import re
from collections.abc import Collection, Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import DATA_KINDS, Flag
from lodemap_index.model.exprs import NONE, Call, Keyword, Member, Project
from lodemap_index.model.facts import Role
from lodemap_index.navigation.library_calls import LibraryCalls
from lodemap_index.navigation.references import alike, uses_in_code
from lodemap_index.refactor.possible_uses import Word, functions_taking
from lodemap_index.refactor.sites import Sites
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.callees import constructor
from lodemap_index.resolve.context import Context
from lodemap_index.resolve.family import is_constructor
from lodemap_index.resolve.library_bases import library_bases, written_name
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl, Instance, Meta, Unit, our_declarations

_PASSED_ON = "may be passed on as a keyword"
_SPREAD = re.compile(rb"[(,]\s*\*\*(\w*)")


def keyword_uses(
    query: Query, sites: Sites, family: Collection[Decl], name: str
) -> dict[Word, str]:
    r, language = query.resolver, next(iter(family)).unit.language
    unnamed = Flag.RECEIVER | Flag.REST | Flag.KEYWORD_REST
    functions = functions_taking([decl for decl in family if not decl.binding.flags & unnamed])
    fields = [d for d in family if d.is_member and d.binding.kind in DATA_KINDS | {"property"}]
    owners = list(dict.fromkeys(field.owner for field in fields if field.owner))
    if not language.keyword_arguments or not (functions or owners):
        return {}
    records = [
        field.owner
        for field in fields
        if field.owner and field.binding.type != NONE and not field.binding.flags & Flag.ATTACHED
        if not constructor(r, Instance(field.owner)).decls
    ]
    uses = [
        use for each in alike([*functions, *records]) for use in uses_in_code(query, each).certain
    ]
    spreads = dict(_spreads(query, uses, name))
    takers = {*functions, *owners, *(f.owner for f in functions if is_constructor(f) and f.owner)}
    # A library that is a class's base may take its fields as keywords anywhere, as ORMs do.
    is_model = bool(library_bases(r, owners, name))
    holders = language.edit_rules.keyword_holders
    found = spreads | _near(query, sites, uses, name)
    for unit in map(query.unit, query.each(query.mentioning(name, language))):
        for site in unit.facts.sites(name):
            keyword = unit.exprs[site.node] if site.role == Role.KEY else None
            call = unit.exprs[keyword.call] if isinstance(keyword, Keyword) else None
            if not isinstance(call, Call) or (meant := r.site(unit, site)).hits or meant.open:
                continue
            is_held = written_name(unit, call.callee).rpartition(".")[2] in holders
            if is_model or (is_held and (spreads or owners)) or _involves(r, unit, call, takers):
                found[Word(unit.path, site.start, site.end)] = _PASSED_ON
    return found


def _involves(r: Context, unit: Unit, call: Call, takers: set[Decl]) -> bool:
    """Whether a function or a class is among a call's arguments, or is what it is called on."""
    values, step = (
        [v for arg in call.args[: -len(call.keywords)] for v in r.value(unit, arg)],
        call.callee,
    )
    while step != NONE and isinstance(link := unit.exprs[step], Member | Call | Project):
        for operand in link.args if isinstance(link, Call) else [link.base]:
            values += [value for value in r.value(unit, operand) if isinstance(value, Meta)]
        step = link.callee if isinstance(link, Call) else link.base
    given = our_declarations(values)
    return any(not takers.isdisjoint(ancestry(r, decl).classes) for decl in given)


def _near(query: Query, sites: Sites, uses: list[Use], name: str) -> dict[Word, str]:
    """In the symbol around a use, as in `Thread(target=f, kwargs={"x": 1})` or `f(**{"x": 1})`."""
    spelled = re.escape(name.encode())
    pattern = re.compile(rb"[(,{]\s*(?:(%b)=(?!=)|[\"'](%b)[\"']:)" % (spelled, spelled))
    found = {}
    for use in uses:
        text, holder = query.source(use.path).data, query.outline(use.path).around(use.start)
        start, end = (holder.start, holder.end) if holder else (0, len(text))
        if use.role == Role.READ or (use.role == Role.CALL and b"**" in text[use.start : end]):
            for match in pattern.finditer(text, start, end):
                word = Word(use.path, *match.span(1 if match[1] else 2))
                unit, here = query.unit(word.path), sites.at(word.path, word.start)
                if not any(query.resolver.site(unit, site).hits for site in here):
                    found[word] = _PASSED_ON
    return found


def _spreads(query: Query, uses: list[Use], name: str) -> Iterator[tuple[Word, str]]:
    """The calls that unpack a mapping, whose keys may come from anywhere."""
    calls = LibraryCalls(query, query.unit(uses[0].path).language, "") if uses else None
    for use in uses:
        text, unit = query.source(use.path).data, query.unit(use.path)
        spread = _SPREAD.search(text, use.end) if use.role == Role.CALL else None
        if calls is None or spread is None or text.startswith(b"{", spread.end()):
            continue
        made = [calls.call_at(unit, site) for site in unit.facts.sites_at(use.start)]
        if not any(call and call.spreads and name not in call.keywords for call in made):
            continue
        # Keywords that a function only passes on are listed where it is given them.
        sites = unit.facts.sites_at(spread.start(1))
        decls = [decl for site in sites for decl in query.resolver.site(unit, site).decls]
        if not any(decl.binding.flags & Flag.KEYWORD_REST for decl in decls):
            yield Word(use.path, *spread.span(1)), "may hold it as a key"
