"""Move one top-level declaration to another file, by its language's mover."""

import re

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation import names
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.file_kinds import DOCUMENT, PROSE, kind_of
from lodemap_index.navigation.mentions.possible import possible_uses
from lodemap_index.navigation.names import FoundSymbol
from lodemap_index.refactor.edit_targets import EditTarget, check_is_complete
from lodemap_index.refactor.moves.lost_imports import doubt_lost_imports
from lodemap_index.refactor.moves.mover import mover_of, unmovable
from lodemap_index.refactor.revision import Noted, Revision
from lodemap_index.refactor.sites import Sites
from lodemap_index.refactor.steps import Step

_QUALIFIER = re.compile(rb"([\w.]+)[.:]\Z")
_LONGEST_QUALIFIER = 200


def move_symbol(revision: Revision, step: Step) -> list[Noted]:
    symbol, destination = _relocated(revision, step), step.destination
    start, mark = revision.query, revision.mark()
    language = start.snapshot.language(symbol.path)
    if (mover := mover_of(language)) is None or symbol.path.endswith(".ipynb"):
        raise unmovable(symbol.path)
    _check_is_top_level(start, step.edit.target, symbol)
    if destination in start.snapshot.entries:
        theirs = start.snapshot.language(destination)
    else:
        theirs = BY_DIALECT.get(start.snapshot.settings.dialect(destination, b""))
    if theirs is not language or destination.endswith(".ipynb"):
        raise Refusal(
            f"{quoted(destination)} is not a source file in the language of {quoted(symbol.path)}"
        )
    thing = names.things_of(start, [FoundSymbol(symbol.path, s) for s in symbol.symbols])[0]
    mentions = possible_uses(start, thing)
    step.remarks += mover.move_symbol(revision, symbol, destination)
    check_is_complete(start)
    for mention in mentions:
        _doubt_if_stale(revision, start, mark, symbol.path, destination, mention)
    touched = revision.touched(mark)
    doubt_lost_imports(revision, start, mark, ())
    step.mended = [path for path in touched if path not in (symbol.path, destination)]
    return revision.take_doubts()


def _relocated(revision: Revision, step: Step) -> EditTarget:
    """The symbol as the edits before have left it: it may be replaced, or renamed."""
    assert step.moving is not None
    old = step.moving.symbols
    places = [revision.follow(step.path, symbol.at) for symbol in old]
    path = places[0][0]
    symbols = revision.query.outline(path).symbols if path else []
    found = [s for s in symbols if (path, s.at) in places and s.kind == old[0].kind]
    if path != step.path or len(found) != len(old) or _is_deleted(revision, step):
        found = [s for s in symbols if s.name == old[0].name and s.parent == old[0].parent]
    if not found or path != step.path:
        raise Refusal(f"{quoted(step.edit.target)} cannot be moved, as another edit takes it away")
    return EditTarget(path, found)


def _is_deleted(revision: Revision, step: Step) -> bool:
    assert step.moving is not None
    file, (start, end) = revision.files.get(step.path), (step.moving.start, step.moving.end)
    return file is not None and any(s.start <= start and end <= s.end for s in file.splices)


def _check_is_top_level(query: Query, target: str, symbol: EditTarget) -> None:
    holder = query.outline(symbol.path).parent(symbol.symbols[0])
    if holder is not None and holder.start <= symbol.start < holder.end:
        raise Refusal(
            f"{quoted(target)} is inside {holder.name}, and only a top-level declaration can move;"
            f" move {holder.name}, or delete it there and insert it elsewhere"
        )


def _doubt_if_stale(
    revision: Revision, start: Query, mark: int, source: str, destination: str, found: PossibleUse
) -> None:
    """The name stays, so a mention is only at risk where it says which module the symbol is in."""
    path, at = revision.follow(found.path, found.start, mark)
    if not path or kind_of(path) in (DOCUMENT, PROSE):
        return
    text, name = revision.text(path), start.source(found.path).data[found.start : found.end]
    said = _QUALIFIER.search(text, max(0, at - _LONGEST_QUALIFIER), at)
    old, new = start.snapshot.module_name(source), revision.query.snapshot.module_name(destination)
    ending = f".{said[1].decode()}" if said else None
    is_stale = ending and f".{old}".endswith(ending) and not f".{new}".endswith(ending)
    is_hidden = found.why in (reasons.IMPORT, reasons.SYNTAX_ERROR) and old != new
    if (is_stale or is_hidden) and text.startswith(name, at) and not _is_found(revision, path, at):
        revision.doubt(path, at, at + len(name), found.why)


def _is_found(revision: Revision, path: str, at: int) -> bool:
    """As it is where another edit has written an import for the new place."""
    sites = Sites(revision.query)
    is_code = revision.query.language_of(path) is not None
    return is_code and any(sites.decls(path, site) for site in sites.at(path, at))
