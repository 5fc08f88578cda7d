"""All that may use a symbol and is not certain to: the resolver's doubts, and the unexplained."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import FUNCTION_KINDS
from lodemap_index.model.exprs import NONE, Member
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import PossibleUse
from lodemap_index.model.regions import Regions, Span, pack_regions
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.file_kinds import (
    DOCUMENT,
    PROSE,
    is_markup_with_scripts,
    kind_of,
)
from lodemap_index.navigation.mentions.in_code import CodeFile
from lodemap_index.navigation.mentions.in_text import in_text
from lodemap_index.navigation.mentions.sought import Sought, Spelling, sought_of
from lodemap_index.navigation.references import alike, uses_of
from lodemap_index.navigation.registration import bases_of
from lodemap_index.resolve.scopes import import_behind
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.links import unsettled

_READS_LOCALS = re.compile(rb"\b(?:locals\(\)|vars\(\)|eval\(|binding\b|compact\()")
_DOTTED_PATH = re.compile(rb"""["'\s=]([\w.]+)([.:])\Z""")
_WEIGHT = 150


def possible_uses(query: Query, thing: Sequence[Decl]) -> list[PossibleUse]:
    """The resolver's first, and then those of each reason together."""
    found = uses_of(query, thing)
    key = b"possible " + repr([(decl.unit.path, decl.number) for decl in thing]).encode()
    if (earlier := query.snapshot.mentions.get(key)) is not None:
        return earlier
    code, by_file = Code(query), groupby(found.possible, attrgetter("path"))
    doubted = [each for _, uses in by_file for each in _with_reasons(code, tuple(uses))]
    known = {(use.path, use.end) for use in (*found.certain, *found.possible, *found.declarations)}
    rest = [each for each in unexplained(query, thing) if (each.path, each.end) not in known]
    possible = sorted(doubted, key=lambda each: each.why != reasons.RECEIVER) + rest
    if not query.unsearched:
        query.snapshot.mentions.put(key, possible, _WEIGHT * (len(possible) + 10))
    return possible


@remembered
def _with_reasons(code: Code, uses: tuple[Use, ...]) -> list[PossibleUse]:
    """Of one file."""
    return [PossibleUse(*use[:3], reason_of(code.query, use)) for use in uses]


def reason_of(query: Query, use: Use) -> str:
    """Why the resolver is in doubt about a site."""
    if use.role == Role.REQUEST:
        return reasons.REQUEST
    if use.role == Role.WIRING and query.snapshot.language(use.path):
        sites = query.unit(use.path).facts.sites_at(use.start)
        if any(site.role == Role.DECLARE and site.start < use.start for site in sites):
            return reasons.LONGER_NAME
    if use.role == Role.WIRING or not query.snapshot.language(use.path):
        language = query.snapshot.language(use.path)
        is_code = language and not language.is_prose and not is_markup_with_scripts(use.path)
        kind = reasons.STRING if is_code else kind_of(use.path)
        return reasons.TEMPLATE if kind in (PROSE, DOCUMENT) else kind
    if use.role == Role.IMPORT:
        return reasons.IMPORT
    unit = query.unit(use.path)
    for site in unit.facts.sites_at(use.start):
        if site.start == use.start and site.role != Role.DECLARE:
            expr = unit.exprs[site.node]
            if isinstance(expr, Member) and expr.base != NONE:
                site = site._replace(node=expr.base)
            alias = import_behind(unit, site)
            if alias and query.resolver.resolve(unit, alias.binding.value).open:
                return reasons.IMPORT
    return reasons.RECEIVER


def unexplained(query: Query, family: Collection[Decl]) -> list[PossibleUse]:
    """The occurrences of a name that are neither sites, prose, nor something else for certain."""
    known = query.snapshot.mentions
    key = repr(sorted((decl.unit.path, decl.number) for decl in family)).encode()
    if (earlier := known.get(key)) is not None:
        return earlier
    if (sought := sought_of(query, family)) is None:
        return []
    searched = set(query.searched)
    places = _everywhere(query, sought) if sought.is_wide else _nearby(query, sought)
    own, code = {(decl.unit.path, decl.binding.end) for decl in family}, Code(query)
    elsewhere = [
        each
        for each in places
        if (each.path, each.end) not in own and not _names_another(query, sought, each)
    ]
    distinct = {each[:2]: each for each in unsettled(code, elsewhere)}
    found = sorted(distinct.values(), key=lambda each: (each.why, each[:2]))
    query.searched &= searched  # What a syntax error hides in these files is listed itself.
    if not query.unsearched:
        known.put(key, found, _WEIGHT * (len(found) + 10))
    return found


def _names_another(query: Query, sought: Sought, place: PossibleUse) -> bool:
    """As `"shop.cart.logger"` does, where that module has a `logger` of its own."""
    snapshot, name = query.snapshot, sought.decl.binding.name
    text = snapshot.source(place.path).data
    if not text.endswith((b".", b":"), 0, place.start) or sought.decl.binding.kind == "module":
        return False
    before = _DOTTED_PATH.search(text, max(0, place.start - 200), place.start)
    if before is None or sought.decl.is_member:
        return False
    module, homes = f".{before[1].decode()}", {decl.unit.path for decl in sought.family}
    fitting = [
        p for p in snapshot.mentioning(name) if f".{snapshot.module_name(p)}".endswith(module)
    ]
    declaring = [p for p in fitting if any(s.parent == NONE for s in query.outline(p).named(name))]
    if not fitting:  # An entry point names its module in full, and this one is not ours.
        return before[2] == b":" and place.path.endswith((".toml", ".cfg"))
    return bool(declaring) and homes.isdisjoint(fitting)


def _everywhere(query: Query, sought: Sought) -> Iterator[PossibleUse]:
    code = Code(query)
    for spelling in sought.spellings:
        if spelling.form != "environment":
            for path in query.each(_holding(query, sought, spelling)):
                yield from _in_code(code, sought, spelling, path)
    yield from in_text(code, sought)


@remembered
def _in_code(code: Code, sought: Sought, spelling: Spelling, path: str) -> list[PossibleUse]:
    """Beside what the resolver says, it reads the file alone."""
    return list(CodeFile(code.query, path, sought).unexplained(spelling))


def _holding(query: Query, sought: Sought, spelling: Spelling) -> list[str]:
    snapshot, text = query.snapshot, spelling.text.encode()
    if spelling.form == "path":
        dialects, pieces = sought.decl.unit.language.dialects, (text + b"__", b"__" + text)
        return [
            path
            for path in snapshot.code
            if (entry := snapshot.entries[path]).dialect in dialects
            and (pieces[0] in entry.vocabulary or pieces[1] in entry.vocabulary)
        ]
    # A vocabulary has only single words, and reading a file costs far less than parsing it.
    is_whole = spelling.text.isidentifier()
    # After `\n` or `\t` in a string, a vocabulary takes the letter for part of the word.
    escaped = [
        p for lead in ("nt" if is_whole else "") for p in snapshot.mentioning(lead + spelling.text)
    ]
    return [
        path
        for path in sorted({*snapshot.mentioning(spelling.text), *escaped})
        if (language := snapshot.language(path)) and language.is_program
        if is_whole or text in snapshot.source(path).data
    ]


def _nearby(query: Query, sought: Sought) -> Iterator[PossibleUse]:
    """Of a name that no other file can reach, only the code that may see it counts."""
    extents, handed_over = defaultdict(list), defaultdict(list)
    for decl in sought.family:
        path, span = decl.unit.path, _extent(query, decl)
        extents[path].append(span)
        if _tells_its_name(decl):
            handed_over[path].append((0, query.snapshot.entries[path].size))
        elif _READS_LOCALS.search(query.snapshot.source(path).data, *span):
            handed_over[path].append(span)
    for path, span in _where_handed_over(query, sought.family):
        handed_over[path].append(span)
    for path in sorted({*extents, *handed_over}):
        file, with_strings = CodeFile(query, path, sought), Regions(pack_regions(handed_over[path]))
        within = Regions(pack_regions([*extents[path], *handed_over[path]]))
        for spelling in sought.spellings:
            for each in file.unexplained(spelling, within):
                if each.why != reasons.STRING or with_strings.around(each.start):
                    yield each


def _tells_its_name(decl: Decl) -> bool:
    """A class is registered or printed by its own name, and a test may expect a function's too."""
    kind = decl.binding.kind
    return kind == "class" or (kind == "function" and is_test_file(decl.unit.path))


def _extent(query: Query, decl: Decl) -> Span:
    """The function that a local belongs to, with its decorators; else the file."""
    outline = query.outline(decl.unit.path)
    holder = outline.around(decl.binding.at)
    while holder and (
        holder.at == decl.binding.at or holder.kind not in (*FUNCTION_KINDS, "test", "constructor")
    ):
        holder = outline.parent(holder)
    if holder is None:
        return 0, query.snapshot.entries[decl.unit.path].size
    return holder.start, holder.end


def _where_handed_over(query: Query, family: Iterable[Decl]) -> Iterator[tuple[str, Span]]:
    """Around each place where a parameter's function is passed on, as in `path("<pk>", show)`."""
    owners = {
        decl.owner
        for decl in family
        if decl.binding.kind == "parameter" and decl.unit.language.keyword_arguments
    }
    # A library that is handed a class calls its methods.
    owners |= {each.owner for each in owners if each and bases_of(query, each.owner)}
    for functions in alike(owner for owner in owners if owner and owner.binding.name):
        for use in uses_of(query, functions).certain:
            if use.role == Role.READ:
                holder = query.outline(use.path).around(use.start)
                whole = 0, query.snapshot.entries[use.path].size
                yield use.path, (holder.start, holder.end) if holder else whole


def likeliest_first(query: Query, decl: Decl, found: Iterable[PossibleUse]) -> list[PossibleUse]:
    """By how a place is written, and by whether it or its file names the symbol's owner."""
    snapshot, owner = query.snapshot, decl.owner
    module = snapshot.module_name(decl.unit.path) if snapshot.find(decl.unit.path) else ""
    holder = owner.binding.name if owner else module.rpartition(".")[2]
    word, name = holder.lower().encode(), decl.binding.name.encode()
    folders = decl.unit.path.split("/")[:-1]

    def unlikeliness(each: PossibleUse) -> int:
        text = snapshot.source(each.path).data
        before, after = text[max(0, each.start - 60) : each.start], text[each.end : each.end + 1]
        signs = [
            (4, word and before.lower().rstrip(b".:").endswith(word)),
            (4, word and word in before.lower().rpartition(b"\n")[2]),
            (2, word and word.decode() in each.path.lower()),
            (2, before.endswith(b".") and decl.is_member and after not in (b'"', b"'")),
            (2, before[-1:] == after and after in (b'"', b"'")),
            (1, text[each.start : each.end] == name),
            (1, each.why in (reasons.TEMPLATE, reasons.ANNOTATION)),
            (3, each.why in (reasons.IMPORT, reasons.SYNTAX_ERROR)),
            (2, each.path == decl.unit.path),
            (1, each.path.split("/")[: len(folders)] == folders),
            (1, not is_test_file(each.path)),
        ]
        return -sum(weight for weight, holds in signs if holds)

    return sorted(found, key=unlikeliness)
