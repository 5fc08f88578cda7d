"""Say who may use a symbol, although no code here does."""

from collections.abc import Iterable

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import DATA_KINDS, FUNCTION_KINDS, Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import PossibleUse, printable
from lodemap_index.navigation.library_calls import LibraryCalls
from lodemap_index.navigation.mentions import reasons
from lodemap_index.navigation.mentions.possible import reason_of, unexplained
from lodemap_index.navigation.registration import listed, plainly_overrides, registrations
from lodemap_index.navigation.wired import wired_uses
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.links import remark_on

_LOADING = (reasons.STRING, reasons.CONFIGURATION, reasons.MARKUP)


def registered(query: Query, decl: Decl, is_used: bool = False) -> str:
    """A sentence for an answer; empty if nothing but the code's own uses reach the symbol.

    Most members of a library's heir are its own. So where the code uses one, the base is named
    only if the member plainly overrides.
    """
    if remark := remark_on(Code(query), decl):
        return remark
    found = [
        each
        for each in registrations(query, decl)
        if each.by != "base" or not is_used or plainly_overrides(query, decl)
    ]
    verb = "call" if decl.binding.kind in FUNCTION_KINDS else "use"
    who = listed(found) or ("" if is_used else _finder(query, decl))
    return f"{who} may {verb} it" if who else ""


def _finder(query: Query, decl: Decl) -> str:
    """Who may know a symbol that nothing marks: by its name alone, or by being given its class."""
    rules, name, owner = decl.unit.language.edit_rules, decl.binding.name, decl.owner
    if decl.binding.symbol == NONE or decl.unit.path not in query.snapshot.entries:
        return ""
    if owner is None:
        is_found = rules.is_found_by_name(decl.unit.path, name)
        return "the language or a framework" if is_found else ""
    if not decl.is_member or decl.binding.flags & Flag.PRIVATE or not rules.is_public(name):
        return ""
    implicit = rules.implicit_fields if decl.binding.kind in DATA_KINDS else None
    if (implicit := implicit or rules.implicit_members) and implicit.fullmatch(name):
        return "the language or its library"
    if not owner.binding.name or name.startswith("_"):
        return ""
    calls = LibraryCalls(query, decl.unit.language, decl.unit.path)
    given = calls.given([owner], query.mentioning(owner.binding.name, decl.unit.language))
    if given:
        return f"{given.place(query)}, which is given {owner.binding.name},"
    return loader_of(query, [owner, *subtypes_of(query.resolver, owner)])


def loader_of(query: Query, classes: Iterable[Decl]) -> str:
    """Who makes one of some classes from its dotted path, as settings have a library do."""
    for each in classes:
        is_named = each.binding.kind == "class" and each.binding.name
        for place in _named_in_text(query, each) if is_named else ():
            source = query.snapshot.source(place.path)
            is_path = source.data.endswith((b".", b":", b"\\"), 0, place.start)
            if is_path and place.why in _LOADING and not is_test_file(place.path):
                line = source.line_of(place.start)
                return f"whatever loads {each.binding.name} at {printable(place.path)}:{line}"
    return ""


def _named_in_text(query: Query, decl: Decl) -> list[PossibleUse]:
    linked = [use for use in wired_uses(query, [decl]).certain if use.role == Role.WIRING]
    named = [PossibleUse(*use[:3], reason_of(query, use)) for use in linked]
    return named + unexplained(query, [decl])
