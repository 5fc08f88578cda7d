"""The doc that an editor shows of a declaration, which may be written somewhere else."""

import re
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.locations import shortened
from lodemap_index.navigation.inherited_docs import overridden
from lodemap_index.navigation.libraries import implemented
from lodemap_index.navigation.places import marked_up_documentation
from lodemap_index.resolve.family import namesakes
from lodemap_index.resolve.values import Decl

_LONGEST_DOC = 8000
_ONLY_INHERITS = re.compile(r"(?i)\s*(\{?@inheritdoc\}?|<inheritdoc\s*/>)?\s*")


class Doc(NamedTuple):
    text: str
    dialect: str
    parameter: str = ""
    """If so, the text is its function's or its class's."""
    inherited: Decl | None = None


def doc_of(query: Query, decls: list[Decl]) -> Doc:
    """Its own, else an overridden member's, else what the docs around it say of it."""

    def dialect(decl: Decl) -> str:
        entry = query.snapshot.find(decl.unit.path)
        return entry.dialect if entry else ""

    first = decls[0]
    if text := _own(query, decls):
        return Doc(text, dialect(first))
    is_parameter = first.binding.kind == "parameter"
    function = first.owner if is_parameter else first
    # A class's doc often speaks for its constructor, and says more than a base's constructor's.
    is_made = function and function.binding.name in first.unit.language.constructors
    for other in () if is_made else overridden(query.resolver, first):
        if text := _own(query, [other]):
            return Doc(text, dialect(other), inherited=other)
    is_part = is_parameter or first.binding.kind == "field"
    around = [first.owner if is_part else None, function.owner if function and is_made else None]
    texts = (_own(query, [each]) for each in around if each)
    return Doc(next(filter(None, texts), ""), dialect(first), first.binding.name if is_part else "")


def _own(query: Query, decls: list[Decl]) -> str:
    def first_of(candidates: list[Decl]) -> str:
        docs = (
            marked_up_documentation(query, other)
            for decl in candidates
            for other in (decl, *namesakes(decl))
        )
        return next((doc for doc in docs if not _ONLY_INHERITS.fullmatch(doc)), "")

    doc = first_of(decls)
    if not doc and decls[0].is_installed:
        doc = first_of(implemented(query, decls))
    return shortened(doc, _LONGEST_DOC)
