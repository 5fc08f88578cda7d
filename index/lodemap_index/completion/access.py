"""Whether the code at the cursor may use a declaration."""

import posixpath
import re

from lodemap_index.completion.probe import Probe
from lodemap_index.db.query import Query
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.places import symbol_of
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.values import Decl

_MODIFIER = re.compile(rb"\b(private|protected|static|const)\b(?!\s*\()(?=[^\n\"']*\Z)")
_WITHHELD = re.compile(rb"#\[(?:unstable\(|doc\(hidden)")
_LONGEST_HEAD = 200


def modifiers(query: Query, decl: Decl) -> list[bytes]:
    """Those that are written before its name. Its flags keep only what the resolver needs."""
    if decl.unit.path == PRELUDE or decl.unit.language.edit_rules.indentation_is_syntax:
        return []
    symbol, at = symbol_of(query, decl), decl.binding.at
    start = max(symbol.start if symbol else at, at - _LONGEST_HEAD)
    return _MODIFIER.findall(query.snapshot.source(decl.unit.path).data[start:at])


def _is_withheld(query: Query, decl: Decl) -> bool:
    """Whether a library marks it as not for use."""
    symbol = symbol_of(query, decl) if decl.unit.language.implicit_traits else None
    data = query.snapshot.source(decl.unit.path).data if symbol else b""
    return bool(symbol and _WITHHELD.search(data, symbol.start, symbol.at))


class Access:
    def __init__(self, probe: Probe) -> None:
        self._probe, self._unit = probe, probe.unit
        self._around: list[Decl] = []
        """The classes and functions that the cursor is in."""
        outline = probe.query.outline(probe.path)
        symbol = outline.around(probe.word.start)
        while symbol is not None:
            if symbol.binding != NONE:
                self._around += extended_by(probe.r, Decl(probe.unit, symbol.binding))
            symbol = outline.parent(symbol)

    def allows(self, decl: Decl) -> bool:
        if decl.unit.path == PRELUDE:
            return not decl.binding.name.startswith("_")
        if decl.binding.name == "default" and decl.binding.kind == "alias":
            return False  # It is imported with no braces, under a name of one's own.
        if decl.is_installed and _is_withheld(self._probe.query, decl):
            return False
        if decl.unit is not self._unit and not self._is_shown_outside(decl):
            return False
        if not decl.is_member or (owner := decl.owner) is None:
            return True
        language, written = decl.unit.language, modifiers(self._probe.query, decl)
        if b"private" in written or decl.binding.name.startswith("#"):
            # In the compiled languages, nested classes and a class's other parts share these.
            is_near = decl.unit is self._unit or bool(owner.binding.flags & Flag.PART)
            return owner in self._around or (is_near and language.semantics.static_types)
        if b"protected" in written and not (language.boxes and self._is_in_package(decl)):
            return any(owner in ancestry(self._probe.r, each).classes for each in self._around)
        return True

    def _is_shown_outside(self, decl: Decl) -> bool:
        binding = decl.binding
        is_beside = posixpath.dirname(decl.unit.path) == posixpath.dirname(self._unit.path)
        if not is_beside and not decl.unit.language.edit_rules.is_public(binding.name):
            return False
        if binding.flags & Flag.PACKAGE_ONLY:
            return self._is_in_package(decl)
        return not binding.flags & Flag.FILE_ONLY

    def _is_in_package(self, decl: Decl) -> bool:
        return decl.unit.facts.shared.keys() == self._unit.facts.shared.keys()
