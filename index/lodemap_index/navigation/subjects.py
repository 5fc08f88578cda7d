"""Resolve a target to its declarations: one thing, several candidates, or none that is known."""

from dataclasses import dataclass, field

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import CLASS_KINDS, DATA_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role, Site
from lodemap_index.navigation import libraries, names, route_targets, targets, xml_uses
from lodemap_index.navigation.names import FoundSymbol
from lodemap_index.resolve.ancestry import extended_by
from lodemap_index.resolve.calls import call_of, signatures_called
from lodemap_index.resolve.family import principal, twins
from lodemap_index.resolve.generated import as_written
from lodemap_index.resolve.resolver import Resolver
from lodemap_index.resolve.scopes import import_behind
from lodemap_index.resolve.uses import may_name
from lodemap_index.resolve.values import Decl, Hit, Resolution, Unit, Values
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.detection import frameworks
from lodemap_index.wiring.links import links_between
from lodemap_index.wiring.requests import traffic
from lodemap_index.wiring.templates import TemplateEngine


@dataclass
class Subject:
    things: list[list[Decl]]
    """The declarations of each thing that the target may mean."""
    name: str = ""
    doubt: tuple[Unit, Site, Resolution] | None = None
    """Set where a name in the code may also mean others; with no things either, it is external."""
    span: tuple[int, int] | None = None
    imported: Decl | None = None
    """For a name that leads to no declaration, the import that brings it in."""
    constructors: list[Decl] = field(default_factory=list)
    """Where a class is called, the overloads that the call runs."""

    resolved: Resolution | None = None
    installed: list[list[Decl]] = field(default_factory=list)
    """As `things`, for a name of a library that is installed."""
    site: tuple[Unit, Site] | None = None
    embedded: list[Decl] = field(default_factory=list)
    """What of a library's our declaration names too: a field's type, or a literal key's member."""
    routes: list[int] = field(default_factory=list)
    """Where the target is a route or a request. The things are then the handlers."""
    files: list[str] = field(default_factory=list)
    """Where it is a template, or the name of one."""

    def values(self, r: Resolver) -> Values:
        hits = tuple([Hit(decl) for thing in self.things + self.installed for decl in thing])
        return r.values_of(self.resolved or Resolution(hits))

    @property
    def is_open(self) -> bool:
        return self.doubt is not None and self.doubt[2].open


def subject_of(query: Query, text: str, in_libraries: bool = False) -> Subject:
    if routes := targets.routes_meant(query, text):
        return _of_routes(query, routes)
    match target := targets.parse(query, text, in_libraries):
        case targets.Point(path, offset):
            return _wired_at(query, path, offset) or _at(query, text, path, offset)
        case targets.Named():
            found = names.by_name(query, target, in_libraries)
        case targets.Lines(path, first):
            found = [FoundSymbol(path, symbol) for symbol in names.on_line(query, path, first)]
            if not found:
                raise Refusal(f"no symbol is on or around {quoted(text)}; add the column of a name")
        case targets.Whole(path):
            if not query.snapshot.find(path):
                raise Refusal(f"{quoted(text)} is a folder; give a file, or #{text} for the name")
            if is_template(query, path):
                return Subject([], files=[path])
            found = [FoundSymbol(path, None)]
    things = names.things_of(query, found)
    if things and things[0][0].is_installed:
        spelled = target.name.rpartition(".")[2] if isinstance(target, targets.Named) else ""
        if isinstance(target, targets.Named) and things[0][0].binding.kind == "module":
            # A package was found as the file that introduces it.
            things = libraries.things_named(query, target.name, target.path) or things
        return Subject([], spelled, installed=things)
    if len(things) == 1 and _is_provided(query, decl := things[0][0]):
        return _at(query, text, decl.unit.path, decl.binding.at)
    return Subject(things)


def _is_provided(query: Query, decl: Decl) -> bool:
    """Whether `self.name = ...` only seems to declare a member that a framework generates."""
    sites = decl.unit.facts.sites_at(decl.binding.at) if decl.binding.flags & Flag.ATTACHED else ()
    meant = (each for site in sites for each in query.resolver.site(decl.unit, site).decls)
    return any(each.binding.name != decl.binding.name for each in meant)


def guesses(query: Query, subject: Subject) -> list[Decl]:
    """The declarations that a name in doubt could turn out to mean, the nearest first."""
    if subject.doubt is None:
        return []
    unit, site, resolved = subject.doubt
    r, known = query.resolver, {principal(decl) for thing in subject.things for decl in thing}
    # A site may spell only the start of a name whose parts stand between the arguments.
    whole: str = getattr(unit.exprs[site.node], "name", "")
    name = whole if whole.startswith(subject.name) else subject.name
    found = [
        principal(decl)
        for path in query.each(query.mentioning(name, unit.language))
        for symbol in query.outline(path).named(name)
        if symbol.kind != "test"
        and may_name(r, unit, site, resolved, decl := Decl(query.unit(path), symbol.binding))
    ]
    steps = unit.path.split("/")

    def distance(decl: Decl) -> tuple[bool, int]:
        pairs = zip(steps, decl.unit.path.split("/"), strict=False)
        shared = next((n for n, (a, b) in enumerate(pairs) if a != b), len(steps))
        return site.role == Role.CALL and decl.binding.kind in DATA_KINDS, -shared

    return sorted([decl for decl in dict.fromkeys(found) if decl not in known], key=distance)


def is_template(query: Query, path: str) -> bool:
    """Whether a file that nothing imports has names which a framework looks up."""
    code = Code(query)
    if (language := query.snapshot.language(path)) is None:
        return any(framework.reads(code, path) for framework in frameworks(code))
    engines = (each for each in frameworks(code) if isinstance(each, TemplateEngine))
    return not language.module_name(path) and any(e.is_template(code, path) for e in engines)


def _of_routes(query: Query, routes: list[int], span: tuple[int, int] | None = None) -> Subject:
    handlers = [route_targets.route_at(query, number).handler for number in routes]
    things = [twins(query.resolver, decl) for decl in dict.fromkeys(handlers) if decl]
    return Subject(things, routes=routes, span=span)


def _wired_at(query: Query, path: str, offset: int) -> Subject | None:
    """What a framework makes of a place that the resolver does not explain."""
    code = Code(query)
    if path not in query.snapshot.entries or not frameworks(code):
        return None
    unit = query.unit(path) if query.snapshot.language(path) else None
    sites = unit.facts.sites_at(offset) if unit else []
    if unit and any(query.resolver.site(unit, site).hits for site in sites):
        return None
    for link, meaning in links_between(code, path, offset, offset):
        if meaning.decls or meaning.files:
            things = [
                twins(query.resolver, d) for d in dict.fromkeys(map(as_written, meaning.decls))
            ]
            things = (
                [[decl for thing in things for decl in thing]] if meaning.is_certain else things
            )
            name, span = query.source(path).text(link.start, link.end), (link.start, link.end)
            return Subject(list(filter(None, things)), name, span=span, files=list(meaning.files))
    fits = [] if sites else traffic(code, is_test_file(path)).in_file.get(path, [])
    fits = [fit for fit in fits if fit.request.place.start <= offset <= fit.request.place.end]
    if fits:
        return _of_routes(query, sorted({fit.route for fit in fits}), fits[0].request.place[1:])
    return None


def _at(query: Query, text: str, path: str, offset: int) -> Subject:
    for name, start, end in (
        xml_uses.values(query.source(path).data) if path in query.snapshot.xml_files else ()
    ):
        if end - len(name) <= offset <= end:
            return Subject(xml_uses.types_named(query, name), name, span=(start, end))
    unit = names.declarations(query, FoundSymbol(path, None))[0].unit
    sites = unit.facts.sites_at(offset)
    if not sites:
        for symbol in query.outline(path).symbols:
            if symbol.at <= offset <= symbol.name_end:
                thing = [[Decl(unit, symbol.binding)]]
                return Subject(thing, symbol.name) if unit.is_ours else Subject([], installed=thing)
        raise Refusal(f"no name is at {quoted(text)}; comments and strings hold none")
    sites = [site for site in sites if site[:2] == sites[0][:2]]
    resolutions = [query.resolver.site(unit, site) for site in sites]
    site, resolved = min(
        zip(sites, resolutions, strict=True),
        key=lambda pair: (not pair[1].decls, not pair[1].installed),
    )
    name = query.source(path).text(site.start, site.end)
    in_doubt = (resolved.open or resolved.suspects) and site.role != Role.DECLARE and unit.is_ours
    doubt = (unit, site, resolved) if in_doubt else None
    r = query.resolver
    decls = [twin for decl in resolved.decls for twin in twins(r, as_written(decl))]
    decls = [decl for decl in dict.fromkeys(decls) if decl.unit.path in query.snapshot.entries]
    imported = None if decls else import_behind(unit, site)
    subject = Subject([decls] if decls else [], name, doubt, site[:2], imported, resolved=resolved)
    subject.site = unit, site
    if site.role == Role.DECLARE and unit.is_ours and unit.language.structural and decls:
        subject.embedded = [decl for each in resolutions for decl in each.installed]
    elif site.role == Role.DECLARE and site != sites[0] and decls:
        subject.embedded = resolutions[0].installed
    if not decls and (theirs := [t for decl in resolved.installed for t in twins(r, decl)]):
        decls = list(dict.fromkeys(theirs))
        subject.installed = [decls]
    if (
        decls
        and site.role == Role.CALL
        and decls[0].binding.kind in CLASS_KINDS
        and (call := call_of(unit, site.node))
    ):
        called = [
            twin for signature in signatures_called(r, unit, call) for twin in twins(r, signature)
        ]
        own = [d for d in called if d.owner and not set(extended_by(r, d.owner)).isdisjoint(decls)]
        subject.constructors = [d for d in own if d.binding.symbol != NONE]
    return subject
