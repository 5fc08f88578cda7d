"""How far a declaration of ours can be seen, as its modifiers or Lombok's annotations have it."""

import re
from typing import Literal

from lodemap_index.db.query import Query
from lodemap_index.model.declarations import CONSTRUCT, Flag, Symbol
from lodemap_index.model.exprs import NONE
from lodemap_index.refactor.moves.java.written_names import names_in
from lodemap_index.resolve.generated import is_generated
from lodemap_index.resolve.values import Decl

Limit = Literal["", "package-private", "protected"]
"""Empty for what is public or private, to which packages mean nothing."""


def symbol_of(query: Query, decl: Decl) -> Symbol | None:
    number = decl.binding.symbol
    return None if number == NONE else query.outline(decl.unit.path).symbols[number]


def head_of(query: Query, decl: Decl) -> bytes:
    """Its annotations, modifiers and type."""
    symbol = symbol_of(query, decl)
    return query.source(decl.unit.path).data[symbol.start : symbol.at] if symbol else b""


def has_modifier(query: Query, decl: Decl, keyword: str) -> bool:
    head = head_of(query, decl)
    if keyword.encode() not in head:
        return False
    return any(
        name.parts == (keyword,) and name.where == "code" and not head.endswith(b"-", 0, name.start)
        for name in names_in(head)
    )


def limit_of(query: Query, decl: Decl) -> Limit:
    if not decl.is_ours or not decl.unit.path.endswith(".java"):
        return ""
    if is_generated(decl):
        return _limit_of_generated(query, decl)
    if decl.binding.flags & Flag.PACKAGE_ONLY:
        return "package-private" if decl.is_member or decl.scope.kind == "module" else ""
    return "protected" if decl.is_member and has_modifier(query, decl, "protected") else ""


def limit_of_unwritten_constructor(query: Query, owner: Decl, has_arguments: bool) -> Limit:
    """The compiler's own is as visible as its class."""
    head = head_of(query, owner)
    annotation = rb"(?:All|Required)ArgsConstructor" if has_arguments else rb"NoArgsConstructor"
    given = _lombok_limit(head, annotation)
    return given if given is not None else limit_of(query, owner)


def _limit_of_generated(query: Query, decl: Decl) -> Limit:
    binding, owner = decl.binding, decl.owner
    if owner is None:
        return ""
    if binding.name == CONSTRUCT:
        annotation = query.source(decl.unit.path).data[binding.at : binding.end]
        return _lombok_limit(head_of(query, owner), re.escape(annotation)) or ""
    field = query.outline(decl.unit.path).around(binding.at)
    if binding.kind != "method" or field is None or field.at != binding.at:
        return ""
    annotation = rb"(?:Setter|With)" if binding.shape else rb"Getter"
    own = _lombok_limit(head_of(query, Decl(decl.unit, field.binding)), annotation)
    return own if own is not None else _lombok_limit(head_of(query, owner), annotation) or ""


def _lombok_limit(head: bytes, annotation: bytes) -> Limit | None:
    """None if there is no such annotation."""
    found = re.search(rb"@(?:lombok\.)?%b\b(\s*\([^)]*)?" % annotation, head)
    if found is None:
        return None
    if re.search(rb"\b(?:PACKAGE|MODULE)\b", found[0]):
        return "package-private"
    return "protected" if b"PROTECTED" in found[0] else ""
