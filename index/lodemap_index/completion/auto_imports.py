"""Names that the file does not have yet, and would import if one were chosen.

They come from what the nearest files import, which is how libraries get in; from the project's own
top-level declarations; and from the common names of the standard library.
"""

from collections.abc import Iterator

from lodemap_index.completion.candidates import Candidate, Rank, Unimported, listing_of
from lodemap_index.completion.module_members import is_module, module_members
from lodemap_index.completion.probe import Probe
from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.spec import PRELUDE, Missing
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.model.exprs import NONE, Name
from lodemap_index.navigation.file_names import free_uses, import_at
from lodemap_index.navigation.import_candidates import import_test, nearest_first, supplied_module
from lodemap_index.resolve.values import Decl, Unit

_SHORTEST = 2
_MOST_IMPORTERS = 12
_MOST_HOMES = 60
_NEAREST = 1000
"""Files in which the typed letters are sought as an import."""
_UNIMPORTED_KINDS = ("test", "extension", "section", "rule", "route")


def of_unimported_module(probe: Probe, base: int) -> Iterator[Candidate]:
    """As in `strings.`, in a file that does not import `strings` yet."""
    name = probe.unit.exprs[base] if base != NONE else None
    if not isinstance(name, Name) or not free_uses(probe.unit, name.name):
        return
    if found := supplied_module(probe.query, probe.path, name.name):
        needs = Unimported(name.name, "", found[0].module)
        for value in found[1]:
            for each in module_members(probe, value) if is_module(value) else ():
                yield each._replace(needs=needs)


def auto_imports(probe: Probe) -> Iterator[Candidate]:
    typed, query = probe.word.typed, probe.query
    if len(typed) < _SHORTEST:
        return
    entries, dialects = query.snapshot.entries, probe.language.dialects
    paths = [path for path in query.snapshot.code if entries[path].dialect in dialects]
    line, known = f"\n{typed.lower()}", query.outlines_within(paths, 0.05)
    homes = [path for path, outline in known.items() if line in outline.names]
    yield from _imported_nearby(probe, nearest_first(probe.path, paths)[:_NEAREST])
    yield from _declared(probe, nearest_first(probe.path, homes))
    for name in listing_of(query, probe.language).importable_names():
        if name.lower().startswith(typed.lower()):
            yield Candidate(name, Rank.UNIMPORTED, needs=Unimported(name, "", "standard library"))


def _imported_nearby(probe: Probe, paths: list[str]) -> Iterator[Candidate]:
    query, typed = probe.query, probe.word.typed
    start, entries = f" {typed}".encode(), query.snapshot.entries
    holders = [path for path in paths if start in entries[path].vocabulary]
    for unit in probe.r.units(holders[:_MOST_IMPORTERS], probe.language):
        for name, numbers in unit.scopes[MODULE_SCOPE].names.items():
            bound = import_at(unit, numbers[0]) if name.startswith(typed) else None
            # Our own are offered from where they are declared.
            if bound and not _is_ours(probe, unit, bound.imported.module, numbers[0]):
                decl, module = Decl(unit, numbers[0]), bound.imported.module
                yield Candidate(
                    name, Rank.UNIMPORTED, decl, needs=Unimported(name, unit.path, module)
                )


def _is_ours(probe: Probe, unit: Unit, module: str, alias: int) -> bool:
    """A library is not read to tell, as each letter that is typed may bring others."""
    home = probe.query.modules(probe.language).find(unit.path, module)
    if home in (Missing.LIBRARY, PRELUDE):
        return False
    return home == probe.path or bool(probe.r.resolve(unit, unit.bindings[alias].value).decls)


def _declared(probe: Probe, homes: list[str]) -> Iterator[Candidate]:
    query, typed, language = probe.query, probe.word.typed.lower(), probe.language
    sees_tests, can_import = is_test_file(probe.path), import_test(query, probe.path)
    for path in [path for path in homes if sees_tests or not is_test_file(path)][:_MOST_HOMES]:
        symbols = [
            symbol
            for symbol in query.outline(path).containing(typed)
            if symbol.parent == NONE and not symbol.owner and symbol.name.lower().startswith(typed)
            if symbol.kind not in _UNIMPORTED_KINDS and not symbol.name.startswith("_")
        ]
        symbols = [symbol for symbol in symbols if can_import(path, symbol)]
        for symbol in symbols:
            # In TypeScript, a module has no other name than its path.
            origin = "" if language.computed_types else query.snapshot.module_name(path)
            needs = Unimported(symbol.name, path, origin or path)
            decl = Decl(query.unit(path), symbol.binding)
            yield Candidate(symbol.name, Rank.UNIMPORTED, decl, needs=needs)
