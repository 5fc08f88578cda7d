"""What a rename has to write besides the new name in the old one's place."""

import re
from collections.abc import Callable, Collection, Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import Name
from lodemap_index.model.facts import Role
from lodemap_index.navigation.references import uses_in_code
from lodemap_index.refactor.possible_uses import Word
from lodemap_index.refactor.sites import Sites
from lodemap_index.refactor.splices import Splice, line_start
from lodemap_index.resolve.values import Decl

_ANNOTATION = re.compile(rb"@\s*(?:[\w$]+\.)*\Z")
_UNNAMED_ARGUMENT = re.compile(rb"\s*\(\s*+(?!\)|[\w$]+\s*=(?!=))")
_IMPORT = re.compile(rb"[ \t]*import\s+(?:static\s+)?[\w$.]+\.\Z")


def named_elements(
    query: Query, family: Collection[Decl], new: str
) -> Iterator[tuple[str, Splice]]:
    """`@Tag("x")` becomes `@Tag(label = "x")` once the element is no longer called `value`."""
    for decl in family:
        is_unnamed = decl.binding.name == decl.unit.language.edit_rules.unnamed_element
        if not is_unnamed or decl.owner is None or decl.owner.binding.kind != "interface":
            continue
        for use in uses_in_code(query, [decl.owner]).certain:
            text = query.source(use.path).data
            argument = _UNNAMED_ARGUMENT.match(text, use.end)
            if argument and _ANNOTATION.search(text, line_start(text, use.start), use.start):
                yield use.path, Splice(argument.end(), argument.end(), f"{new} = ".encode())


def split_import(
    query: Query, sites: Sites, word: Word, new: bytes, is_renamed: Callable[[Decl], bool]
) -> Splice | None:
    """An import of several overloads, of which some keep the name: the file may need either."""
    unit, text = query.unit(word.path), query.source(word.path).data
    old = text[word.start : word.end]
    used = {
        is_renamed(decl)
        for site in unit.facts.sites(old.decode())
        if site.role not in (Role.IMPORT, Role.DECLARE) and isinstance(unit.exprs[site.node], Name)
        for decl in sites.decls(word.path, site) or query.resolver.site(unit, site).suspects
    }
    if used == {False}:
        return None
    statement = _IMPORT.search(text, line_start(text, word.start), word.start)
    if False not in used or statement is None:
        return Splice(word.start, word.end, new)
    ending = b";" if text.startswith(b";", word.end) else b""
    return Splice(word.start, word.end, old + ending + b"\n" + statement[0] + new)
