"""A file's imports, and the uses of names that none of its scopes declares."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple, TypeVar

from lodemap_index.db.query import Query
from lodemap_index.languages.name_rules import (
    WHOLE_VALUE,
    FileRules,
    Import,
    NameRules,
    SpellingRules,
    Use,
)
from lodemap_index.languages.spec import Language
from lodemap_index.model.declarations import Flag, Scope
from lodemap_index.model.exprs import NONE, TYPE, Either, Member, Module, Name
from lodemap_index.model.facts import Role
from lodemap_index.resolve.ancestry import head_name
from lodemap_index.resolve.values import Unit

R = TypeVar("R", bound=FileRules)

_IN_A_WORD = re.compile(rb"[\w\x80-\xff]")


class FreeUse(NamedTuple):
    place: Use
    name: Name
    stars: tuple[int, ...]
    """The modules and types whose members are in scope there."""


class BoundImport(NamedTuple):
    imported: Import
    binding: int


@cache
def _rules_of(language: Language) -> NameRules | None:
    module = f"{language.package}.name_rules"
    return import_module(module).RULES if find_spec(module) else None


def _rules_for(query: Query, path: str) -> NameRules | None:
    snapshot = query.snapshot
    language = snapshot.language(path) if path in snapshot.entries else None
    return _rules_of(language) if language and not snapshot.unread else None


def spelling_rules(query: Query, path: str) -> SpellingRules | None:
    """Unlike the others, they hold for a file that is being typed, and does not parse."""
    snapshot, rules = query.snapshot, _rules_for(query, path)
    return rules and rules.spelling(
        snapshot, path, snapshot.source(path).data, query.unit(path).facts
    )


def spells_imports(language: Language) -> bool:
    return _rules_of(language) is not None


def rules_of(query: Query, path: str, pick: Callable[[NameRules], type[R]]) -> R | None:
    """None if names cannot be checked in the file's language, or if the file does not parse."""
    snapshot, rules = query.snapshot, _rules_for(query, path)
    if rules is None or query.outline(path).problem:
        return None
    return pick(rules)(snapshot, path, snapshot.source(path).data, query.unit(path).facts)


def unexplained(file: FileRules, name: str) -> Iterator[int]:
    """Where the text has a word, and the facts have no site of it."""
    explained = {site.start for site in file.facts.sites(name)}
    for found in re.finditer(re.escape(name.encode()) + rb"(?![\w\x80-\xff])", file.text):
        at = found.start()
        if at not in explained and not (at and _IN_A_WORD.match(file.text, at - 1)):
            yield at


def _declaring_scope(unit: Unit, name: Name) -> int:
    """The nearest that has a binding of a name, wherever in it that stands; NONE if none has."""
    number = name.scope
    while number != NONE:
        scope = unit.scopes[number]
        for listed in scope.names.get(name.name, ()):
            if not unit.bindings[listed].flags & Flag.ATTACHED:
                return number
        number = scope.parent
    return NONE


def free_uses(unit: Unit, name: str) -> list[FreeUse]:
    found = []
    for site in unit.facts.sites(name):
        expr = None if site.role == Role.DECLARE else unit.exprs[site.node]
        if isinstance(expr, Name) and _declaring_scope(unit, expr) == NONE:
            place = Use(name, site.start, site.end, expr.space == TYPE)
            found.append(FreeUse(place, expr, tuple(_stars_around(unit, expr.scope))))
    return found


def _stars_around(unit: Unit, number: int) -> Iterator[int]:
    while number != NONE:
        yield from unit.scopes[number].stars
        number = unit.scopes[number].parent


def is_for_exports(scope: Scope) -> bool:
    """Whether it holds what a file passes on, which the file's own code does not see."""
    return scope.kind == "members" and scope.owner == NONE


def imports_of(unit: Unit, name: str = "") -> Iterator[BoundImport]:
    """Those that bind a name for the file's own use; all of them, if no name is given."""
    for number, scope in enumerate(unit.scopes):
        if is_for_exports(scope) or number in unit.facts.shared.values():
            continue
        listed = [scope.names.get(name, [])] if name else scope.names.values()
        for binding in (each for numbers in listed for each in numbers):
            if found := _import_at(unit, binding):
                yield found


def _import_at(unit: Unit, number: int) -> BoundImport | None:
    binding = unit.bindings[number]
    if binding.kind != "alias" or binding.at == binding.end:
        return None
    members: list[str] = []
    value = binding.value
    while value != NONE and isinstance(member := unit.exprs[value], Member):
        members.insert(0, member.name)
        value = member.base
    module = unit.exprs[value] if value != NONE else None
    if isinstance(module, Either) and members:  # A path that starts with a crate's name.
        module = Module(head_name(unit, value))
    if not isinstance(module, Module) or not module.specifier:
        return None
    keyword = WHOLE_VALUE if module.whole else ""
    imported = Import(module.specifier, tuple(members), binding.name, keyword)
    return BoundImport(imported, number)
