"""Carry a rename over to the other languages of a platform, which spell some names otherwise."""

import re
from collections.abc import Collection
from functools import partial

from lodemap_base.errors import Refusal, quoted
from lodemap_index.languages.spec import Interop
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import printable
from lodemap_index.navigation.references import alike, uses_in_code
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.splices import Splice
from lodemap_index.resolve.foreign_members import compiled_names, is_property, rules_of
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl

_ASSIGNS = re.compile(rb"\s*=(?!=)\s*")


def respell(
    overlay: Overlay, family: Collection[Decl], old: str, new: str, splices: dict[str, list[Splice]]
) -> None:
    """Correct and complete the splices that put `new` for `old`."""
    query = overlay.query
    if not query.resolver.peers_of(next(iter(family)).unit.language):
        return
    ordered = sorted(family, key=lambda decl: (decl.unit.path, decl.number))
    speller, found = (
        _Speller(overlay, ordered, old, new),
        map(partial(uses_in_code, query), alike(ordered)),
    )
    uses = {use[:2]: use for each in found for use in (*each.certain, *each.declarations)}
    for use in uses.values():
        if (instead := speller.at(use)) is not None:
            kept = [s for s in splices.pop(use.path, ()) if s[:2] != (use.start, use.end)]
            splices |= {use.path: sorted(kept + instead)} if kept or instead else {}
    for path, each in splices.items():
        _check_is_free(overlay, path, each)


def _check_is_free(overlay: Overlay, path: str, splices: Collection[Splice]) -> None:
    reserved = edit_rules_of(overlay.query, path).reserved
    for word in reserved.intersection(each.text.decode() for each in splices):
        raise Refusal(f"{quoted(word)} is reserved in {printable(path)}; choose another name")


class _Speller:
    def __init__(self, overlay: Overlay, family: Collection[Decl], old: str, new: str) -> None:
        self._overlay, self._old, self._new = overlay, old, new
        self._fixed = {name for decl in family for name in compiled_names(decl)}
        self._languages = {decl.unit.language for decl in family}
        self._is_method = any(d.binding.kind in ("method", "property") for d in family)
        self._property = next(filter(is_property, family), None)
        self._accessors: dict[str, str] = {}
        if self._property is not None:
            accessors = rules_of(self._property).accessors
            self._renamed = self._new_name_of(self._property)
            names = self._property.binding.name, self._renamed
            self._accessors.update(zip(*map(accessors, names), strict=True))
        for decl in family:
            if decl.binding.kind == "object" and (suffix := rules_of(decl).object_suffix):
                self._accessors[old + suffix] = new + suffix

    def _new_name_of(self, held: Decl) -> str:
        """The subject may be no property, but an accessor that overrides one."""
        rules, name, new = rules_of(held), held.binding.name, self._new
        if self._old == name:
            return new
        verb = rules.accessors(name).index(self._old)
        for each in rules.properties(new):
            if rules.accessors(each)[verb] == new:
                return each
        raise Refusal(
            f"{self._old} is an accessor of the property {name} in {printable(held.unit.path)},"
            f" which {quoted(new)} could not be; rename that"
        )

    def at(self, use: Use) -> list[Splice] | None:
        """None where the plain splice is right, or none is needed."""
        query, (path, start, end, role) = self._overlay.query, use
        word, language = query.source(path).text(start, end), query.unit(path).language
        held = self._property
        if held is not None and language is held.unit.language:
            is_own = word == held.binding.name != self._old
            return [Splice(start, end, self._renamed.encode())] if is_own else None
        if word in self._fixed and language not in self._languages:
            return []
        rules = language.interop
        is_reference = query.source(path).data.endswith(b"::", 0, start)
        is_data = role in (Role.READ, Role.WRITE) and not (is_reference and word == self._old)
        if (
            is_data
            and self._is_method
            and rules.getters(word)
            and word in rules.properties(self._old)
        ):
            return self._as_property(use, rules, is_reference)
        is_field = is_data and word == self._old and not rules.omits_brackets
        if word in self._accessors and not is_field:
            return [Splice(start, end, self._accessors[word].encode())]
        return None

    def _as_property(self, use: Use, rules: Interop, is_reference: bool) -> list[Splice]:
        """A getter or a setter is renamed, and the pair is used as a property."""
        path, start, end, role = use
        source = self._overlay.query.source(path)
        if role == Role.READ:
            names = [n for n in rules.properties(self._new) if self._new in rules.getters(n)]
            call = self._new if is_reference else f"{self._new}()"
            return [Splice(start, end, (names[0] if names else call).encode())]
        # The two no longer make a pair, so the setter has to be called.
        sign = _ASSIGNS.match(source.data, end)
        stop = sign and self._overlay.syntax(path, source.data).end_around(start, sign.end() + 1)
        if not sign or not stop:
            raise Refusal(
                f"{printable(path)}:{source.line_of(start)} updates {source.text(start, end)},"
                f" which needs {self._old} to keep its name; write that as an assignment first"
            )
        setter = rules.setter_for(self._old)
        called = self._new if self._old == setter else setter
        return [
            Splice(start, end, called.encode()),
            Splice(end, sign.end(), b"("),
            Splice(stop, stop, b")"),
        ]
