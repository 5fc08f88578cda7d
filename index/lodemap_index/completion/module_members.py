"""What a module, a package or a namespace offers. Its re-exports are not followed here."""

from collections.abc import Iterator

from lodemap_index.completion.candidates import Candidate, Rank, listing_of
from lodemap_index.completion.probe import Probe
from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.spec import PACKAGE, PRELUDE
from lodemap_index.model.declarations import WHOLE, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve import merging
from lodemap_index.resolve.traits_in_scope import Place
from lodemap_index.resolve.values import Decl, Meta, ModuleValue, Unit, Value
from lodemap_index.resolve.visibility import follow


def is_module(value: Value) -> bool:
    if isinstance(value, Meta):
        return value.instance.decl.binding.kind == "namespace"
    return isinstance(value, ModuleValue)


def module_members(probe: Probe, module: Value, by_star: bool = False) -> Iterator[Candidate]:
    pending, seen = [(module, by_star)], {module}
    for source, is_starred in pending:
        if not list(probe.query.in_time([probe.path])):
            return
        further: list[tuple[Value, bool]] = []
        if isinstance(source, ModuleValue) and source.unit.path != PRELUDE:
            further += [(each, is_starred) for each in _rest_of(probe, source.unit)]
            if not is_starred or source.unit.path.startswith(PACKAGE):
                yield from _children(probe, source.unit)
        for unit, number in _places(probe, source):
            yield from _declared(unit, number, is_starred)
            scope = unit.scopes[number]
            further += [(v, True) for star in scope.stars for v in probe.r.value(unit, star)]
        further = [each for each in further if each[0] not in seen and is_module(each[0])]
        seen.update(value for value, _ in further)
        pending += further


def wholes(probe: Probe, module: Value) -> list[Value]:
    """The values that a module exports in its own place, as by `module.exports = ...`."""
    r = probe.r
    listed = [(unit, unit.scopes[n].names.get(WHOLE, ())) for unit, n in _places(probe, module)]
    found = (r.values_of(follow(r, unit, numbers)) for unit, numbers in listed if numbers)
    return [value for values in found for value in values if value != module]


def _places(probe: Probe, module: Value) -> list[Place]:
    r = probe.r
    if isinstance(module, Meta):
        decl = module.instance.decl
        if merging.is_merging(decl.unit):
            return [Place(*each) for each in merging.places(r, decl)]
        own = [Decl(decl.unit, n) for n in decl.scope.names.get(decl.binding.name, ())] or [decl]
        return [Place(decl.unit, d.binding.members) for d in own if d.binding.members != NONE]
    assert isinstance(module, ModuleValue)
    unit = module.unit
    if unit.path == PRELUDE:
        return []  # It stands for several modules at once, and has only a part of each.
    if unit.path.startswith(PACKAGE):
        key, paths = listing_of(probe.query, unit.language).parts(unit.path)
        sees_tests = is_test_file(probe.path) or not unit.is_ours
        seen = [path for path in sorted(paths) if sees_tests or not is_test_file(path)]
        parts = r.units(seen, unit.language)
        return [Place(part, part.facts.shared[key]) for part in parts if key in part.facts.shared]
    places = [Place(unit, unit.facts.exports)]
    if merging.is_merging(unit):
        places += [Place(b.unit, b.binding.members) for b in merging.augmentations(r, unit)]
    return places


def _rest_of(probe: Probe, package: Unit) -> list[Value]:
    is_shared = package.is_ours and package.path.startswith(PACKAGE)
    rest = probe.query.installed(package.language).rest_of(package.path) if is_shared else None
    return [ModuleValue(probe.r.unit(rest, package.language))] if rest else []


def _children(probe: Probe, module: Unit) -> Iterator[Candidate]:
    for name in listing_of(probe.query, module.language).children(module.path):
        kind = "class" if name[0].isupper() and module.path.startswith(PACKAGE) else "module"
        yield Candidate(name, Rank.INHERITED if kind == "module" else Rank.OWN, kind=kind)


def _declared(unit: Unit, scope: int, is_starred: bool) -> Iterator[Candidate]:
    public, hidden = unit.facts.public, unit.language.hidden_from_star
    for name, numbers in unit.scopes[scope].names.items():
        is_public = not hidden(name) if public is None else name in public
        decls = [Decl(unit, number) for number in numbers]
        decl = next((d for d in decls if not d.binding.flags & Flag.FILE_ONLY), decls[0])
        if is_public or not is_starred:
            yield Candidate(name, Rank.OWN if is_public else Rank.HIDDEN, decl)
