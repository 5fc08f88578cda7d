"""Names that the file does not have yet, and would import if one were chosen.

They come from what the nearest files import, which is how libraries get in; from the project's own
top-level declarations; and from the common names of the standard library.
"""

import re
from collections.abc import Iterator

from lodemap_index.completion.candidates import Candidate, Rank, Unimported, listing_of
from lodemap_index.completion.probe import Probe
from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.spec import PRELUDE, Missing
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.file_names import free_uses, imports_of
from lodemap_index.navigation.import_candidates import import_test, nearest_first, supplied_values
from lodemap_index.navigation.undefined import is_supplied
from lodemap_index.resolve.values import Decl, Unit, Values

_RECEIVER = re.compile(rb"([\w$\x80-\xff]+)(\.|::)\Z")
_SHORTEST = 2
_MOST_IMPORTERS = 12
_MOST_HOMES = 60
_NEAREST = 1000
"""Files in which the typed letters are sought as an import."""
_UNIMPORTED_KINDS = ("test", "extension", "section", "rule", "route")


def unimported_receiver(probe: Probe) -> tuple[Unimported, Values] | None:
    """As in `strings.` or `List.`, in a file that does not import that yet."""
    unit, found = probe.unit, _RECEIVER.search(probe.before[-200:])
    uses = free_uses(unit, found[1].decode(errors="ignore")) if found else []
    use = next((e for e in uses if found and e.place.end == probe.word.start - len(found[2])), None)
    if use is None or is_supplied(probe.r, unit, use.name):
        return None
    supplied = supplied_values(probe.query, probe.path, use.name.name)
    return supplied and (Unimported(use.name.name, "", supplied[0].module), supplied[1])


def auto_imports(probe: Probe) -> Iterator[Candidate]:
    typed, query = probe.word.typed, probe.query
    if len(typed) < _SHORTEST:
        return
    entries, dialects = query.snapshot.entries, probe.language.dialects
    paths = [path for path in query.snapshot.code if entries[path].dialect in dialects]
    line, known = f"\n{typed.lower()}", query.outlines_within(paths, 0.05)
    homes = [path for path, outline in known.items() if line in outline.names]
    nearby = list(_imported_nearby(probe, nearest_first(probe.path, paths)[:_NEAREST]))
    yield from nearby
    yield from _declared(probe, nearest_first(probe.path, homes))
    for name in listing_of(query, probe.language).importable_names():
        if name.lower().startswith(typed.lower()) and all(e.name != name for e in nearby):
            yield Candidate(name, Rank.UNIMPORTED, needs=Unimported(name, "", "standard library"))


def _imported_nearby(probe: Probe, paths: list[str]) -> Iterator[Candidate]:
    query, typed = probe.query, probe.word.typed
    start, entries = f" {typed}".encode(), query.snapshot.entries
    holders = [path for path in paths if start in entries[path].vocabulary]
    for unit in probe.r.units(holders[:_MOST_IMPORTERS], probe.language):
        for (module, _, name, _), alias in imports_of(unit):
            # Our own are offered from where they are declared.
            if name.startswith(typed) and not _is_ours(probe, unit, module, alias):
                needs = Unimported(name, unit.path, module)
                yield Candidate(name, Rank.UNIMPORTED, Decl(unit, alias), needs=needs)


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
