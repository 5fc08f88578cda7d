"""Whether the code at the cursor may use a declaration."""

import posixpath
import re

from lodemap_index.completion.probe import Probe
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.navigation.places import symbol_of
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.resolve.visibility import is_kept_from

_MODIFIER = re.compile(rb"\b(private|protected)\b(?!\s*\()[^\n\"')]*\Z")
_LONGEST_HEAD = 200


class Access:
    def __init__(self, probe: Probe) -> None:
        self._probe, self._unit = probe, probe.unit
        self._around: list[Decl] = []
        """The classes and functions that the cursor is in."""
        number = probe.scope
        while number != NONE:
            scope = self._unit.scopes[number]
            if scope.kind != "module" and scope.owner != NONE:
                owner = Decl(self._unit, scope.owner)
                self._around += filter(None, [owner, owner.owner])
            number = scope.parent

    def allows(self, decl: Decl) -> bool:
        unit, binding, language = decl.unit, decl.binding, decl.unit.language
        if unit.path == PRELUDE:
            return not binding.name.startswith("_")
        if unit is not self._unit:
            is_near = posixpath.dirname(unit.path) == posixpath.dirname(self._unit.path)
            if not is_near and not language.edit_rules.is_public(binding.name):
                return False
            is_apart = unit.facts.shared.keys() != self._unit.facts.shared.keys()
            if binding.flags & Flag.FILE_ONLY or (binding.flags & Flag.PACKAGE_ONLY and is_apart):
                return False
            if is_kept_from(self._unit, decl):
                return False
        if not decl.is_member or (owner := decl.owner) is None:
            return True
        modifier = b"private" if binding.name.startswith("#") else self._modifier(decl)
        if modifier == b"private":
            # In the compiled languages, nested classes and a class's other parts share these.
            is_shared = language.semantics.static_types and (
                unit is self._unit or bool(owner.binding.flags & Flag.PART)
            )
            return is_shared or owner in self._around
        if modifier == b"protected":
            in_package = bool(language.boxes) and not decl.is_installed
            return in_package or any(self._derives(each, owner) for each in self._around)
        return True

    def _derives(self, heir: Decl, owner: Decl) -> bool:
        return owner in ancestry(self._probe.r, heir).classes

    def _modifier(self, decl: Decl) -> bytes:
        query, at = self._probe.query, decl.binding.at
        if decl.unit.language.edit_rules.indentation_is_syntax:
            return b""
        symbol = symbol_of(query, decl)
        start = max(symbol.start if symbol else at, at - _LONGEST_HEAD)
        found = _MODIFIER.search(query.snapshot.source(decl.unit.path).data[start:at])
        return found[1] if found else b""
