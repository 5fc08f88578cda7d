"""The call whose arguments the cursor is in, and the signatures that it may have."""

import re
from itertools import pairwise
from typing import NamedTuple

from lodemap_index.completion.probe import Probe
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE, Call, Either, Narrowed, Project, Typed
from lodemap_index.model.facts import Role, Site
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.callees import Callee, callees, visible_parameters
from lodemap_index.resolve.values import Decl, Unit

_TOKEN = re.compile(rb"[()\[\]{},;]|(?<=\w)<[\w\s.,?\[\]|&]*>|\|[\w ,&:()]*\||\blambda [^:\n]*:")
"""Brackets and commas, and the lists of types or of a closure's parameters, which are skipped."""
_BEFORE_BRACKET = re.compile(rb"(?:(?:::)?<(?:[^<>;]|<[^;]*>)*>)?[\s!]*(?:\?\.)?\Z")
_BEFORE_BODY = re.compile(rb"(?:[=-]>|\)[^(){},;=]*|\|)\s*\Z")
_KEYWORD = re.compile(rb"\s*(\w+)\s*(?:=(?![=>])|:(?!:))")
_FARTHEST_CALL = 400
"""Expressions after its callee."""


class CallSite(NamedTuple):
    name: str
    call: Call
    position: int
    """How many arguments are before the cursor's."""
    keyword: str
    """That of the cursor's argument."""
    follows_keyword: bool
    is_at_start: bool
    """Whether the argument is only the word at the cursor."""


class Signature(NamedTuple):
    decl: Decl
    """A function, or a class whose fields are its parameters."""
    parameters: list[Decl]


def call_around(probe: Probe) -> CallSite | None:
    before, start = probe.before, probe.word.start - len(probe.before)
    # The code of an interpolation lies within its string.
    holder = probe.unit.facts.prose_around(probe.word.start)
    holder = holder if holder and probe.unit.facts.sites_between(*holder) else None
    depth, commas = 0, list[int]()
    for token in reversed(list(_TOKEN.finditer(before))):
        at = token.start()
        if probe.unit.facts.prose_around(start + at) not in (None, holder) or len(token[0]) > 1:
            continue
        if token[0] in b")]}":
            depth += 1
        elif depth:
            depth -= token[0] in b"([{"
        elif token[0] == b",":
            commas.append(at)
        elif token[0] == b";" or (token[0] == b"{" and _BEFORE_BODY.search(before[:at][-200:])):
            return None
        elif token[0] == b"(" and (callee := _callee(probe, start + at)):
            cuts = [at, *reversed(commas), len(before)]
            return _site(probe, callee, [before[a + 1 : b] for a, b in pairwise(cuts)])
        else:
            commas = []
    return None


def _callee(probe: Probe, bracket: int) -> Site | None:
    head = probe.text[max(0, bracket - 200) : bracket]
    between = _BEFORE_BRACKET.search(head)
    end = bracket - len(between[0]) if between else bracket
    sites = [site for site in probe.unit.facts.sites_at(end) if site.end == end]
    return sites[0] if sites and all(site.role != Role.DECLARE for site in sites) else None


def _site(probe: Probe, callee: Site, written: list[bytes]) -> CallSite:
    """The last of the arguments is the cursor's, as far as its word."""
    arguments = [probe.language.edit_rules.comment.sub(b"", each) for each in written]
    named = [probe.language.keyword_arguments and _KEYWORD.match(each) for each in arguments]
    return CallSite(
        probe.text[callee.start : callee.end].decode(errors="replace"),
        _call_of(probe.unit, callee),
        len(arguments) - 1,
        named[-1][1].decode() if named[-1] else "",
        any(named[:-1]),
        not arguments[-1].strip(),
    )


def _call_of(unit: Unit, callee: Site) -> Call:
    """It is lowered after its callee. If an error has lost it, one with no arguments will do."""
    heads = {callee.node}
    for number in range(callee.node + 1, callee.node + _FARTHEST_CALL):
        try:
            expr = unit.exprs[number]
        except IndexError:
            break
        match expr:
            case Call() if expr.callee in heads:
                return expr
            case Typed(inner) | Project(inner) | Narrowed(inner) | Either(inner) if inner in heads:
                heads.add(number)
    return Call(callee.node)


def signatures_of(probe: Probe, call: Call) -> list[Signature]:
    r, found = probe.r, dict[Decl, Signature]()
    values = r.value(probe.unit, call.callee)
    options = [each for each in callees(r, values, call.constructs) if isinstance(each, Callee)]
    for callee in options:
        function = callee.function
        own = [
            Signature(decl, visible_parameters(decl, function.bound))
            for decl in (function.signatures if function else ())
            if function
        ]
        if callee.makes and (fields := _fields(probe, callee.makes.decl, own)) is not None:
            own = [Signature(callee.makes.decl, fields)]
        found |= {each.decl: each for each in own}
    return list(found.values())


def _fields(probe: Probe, made: Decl, constructors: list[Signature]) -> list[Decl] | None:
    """Of a record: a class with no constructor, or with only a library's that takes anything."""
    listed = [parameter for each in constructors for parameter in each.parameters]
    takes_any = any(each.binding.flags & Flag.KEYWORD_REST for each in listed)
    takes_any = takes_any or (not constructors and ancestry(probe.r, made).unread)
    is_inherited = all(each.decl.is_installed for each in constructors) and made.is_ours
    if constructors and not (is_inherited and takes_any):
        return None
    fields: dict[str, Decl] = {}
    for owner in reversed(ancestry(probe.r, made).classes):
        members = owner.binding.members
        if members == NONE or owner.is_installed != made.is_installed:
            continue
        for name, numbers in owner.unit.scopes[members].names.items():
            field = Decl(owner.unit, numbers[0])
            if probe.language.keyword_arguments and _is_field(field, takes_any):
                fields[name] = field
    # Beside fields that have types, one that has none is a setting, as pydantic's `model_config`.
    fields = {name: each for name, each in fields.items() if each.binding.type != NONE} or fields
    return list(fields.values()) if fields or not constructors else None


def _is_field(decl: Decl, may_be_untyped: bool) -> bool:
    binding = decl.binding
    if binding.kind != "field" or binding.flags & Flag.ATTACHED or binding.name.startswith("_"):
        return False
    is_made = binding.value != NONE and isinstance(decl.unit.exprs[binding.value], Call)
    return binding.type != NONE or (may_be_untyped and is_made)
