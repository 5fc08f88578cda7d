"""Find the places that import a file, or use what it declares."""

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.navigation import names
from lodemap_index.navigation.names import FoundSymbol
from lodemap_index.navigation.references import uses_in_code, uses_of
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl

_UNNAMED = ("test", "namespace", "extension", "route")


def importers_of(query: Query, path: str) -> list[Use]:
    language = query.language_of(path)
    if language is None or not language.is_program:
        return []
    found = uses_in_code(query, [Decl(query.unit(path), MODULE_BINDING)]).certain
    return [use for use in found if use.path != path]


def users_of(query: Query, path: str) -> list[Use]:
    """In most compiled languages nothing imports a file, so its declarations tell."""
    language, found = query.language_of(path), importers_of(query, path)
    outline = query.outline(path)
    for symbol in outline.symbols if language and language.is_program else ():
        holder = outline.parent(symbol)
        is_inner = holder and holder.kind != "namespace" and holder.start <= symbol.at < holder.end
        if not is_inner and symbol.kind not in _UNNAMED:
            thing = names.things_of(query, [FoundSymbol(path, symbol)])[0]
            found += uses_of(query, thing).certain
    return sorted({use for use in found if use.path != path})
