"""Find the places that a rename may break, although they do not resolve to its symbol."""

import re
from collections.abc import Collection
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import NONE
from lodemap_index.resolve.relatives import Relatives
from lodemap_index.resolve.values import Decl

_JOINTS = re.compile(r"(?<=[^_]_)(?=[^_])|(?<=[^_])(?=_[^_])|(?<=[a-z])(?=[A-Z])")
_LOOKUP = re.compile(rb"attr\b|\w\[|\)\[|Method|Field|\bsend\b")
_NEAR = 160
"""How many bytes may lie between a single word and the lookup that takes it for part of a name."""


class Word(NamedTuple):
    path: str
    start: int
    end: int


def functions_taking(decls: Collection[Decl]) -> list[Decl]:
    """The functions of those declarations that are parameters, and can be given by name."""
    owners = [
        decl.owner
        for decl in decls
        if decl.binding.kind == "parameter" and decl.unit.language.keyword_arguments
    ]
    return [owner for owner in dict.fromkeys(owners) if owner and owner.binding.name]


def built_names(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """The strings from which code may put the name together, as `getattr(self, "on_" + event)`."""
    found = {}
    named = [decl for decl in family if decl.is_member or decl.binding.symbol != NONE]
    for joint in _JOINTS.finditer(name) if named else ():
        start, end = name[: joint.start()], name[joint.start() :]
        for part, pattern in (
            (start, rb"[\"'`](%b)(?:[\"'`]\s*[+.]\s|[\"'`]\+|%%s|[$#]?\{)"),
            (end, rb"(?:\+\s*[\"'`]|%%s|\})(%b)[\"'`]"),
        ):
            spelled = re.compile(pattern % re.escape(part.encode()))
            for path in query.mentioning(part, named[0].unit.language):
                text = query.snapshot.source(path).data
                for match in spelled.finditer(text):
                    near = max(0, match.start() - _NEAR), match.end() + _NEAR
                    if "_" in part or _JOINTS.search(part) or _LOOKUP.search(text, *near):
                        found[Word(path, *match.span(1))] = "may be part of the name"
    return found


def derived_names(query: Query, family: Collection[Decl], name: str) -> dict[Word, str]:
    """The words that the language makes of a name, such as Go's `ExampleCart_Total`."""
    language, found = next(iter(family)).unit.language, {}
    named = [decl for decl in family if decl.binding.symbol != NONE]
    owners = {decl.owner.binding.name if decl.is_member and decl.owner else "" for decl in named}
    for word in {
        word for owner in owners for word in language.edit_rules.derived_names(owner, name)
    }:
        pattern = re.compile(rb"\b%b(?![^\W_])" % re.escape(word.encode()))
        start = b" " + word.encode()
        for path, entry in query.snapshot.entries.items():
            if entry.dialect in language.dialects and start in entry.vocabulary:
                for match in pattern.finditer(query.snapshot.source(path).data):
                    found[Word(path, *match.span())] = "is made of the name"
    return found


def unresolved_members(query: Query, relatives: Relatives, name: str) -> dict[Word, str]:
    """A mixin with a library's base may use a member that only a class beside it declares."""
    classes, found = relatives.ancestors(), {}
    for language in {decl.unit.language for decl in classes}:
        paths = () if language.semantics.static_types else query.mentioning(name, language)
        for unit in map(query.unit, query.each(paths)):
            for site in unit.facts.sites(name):
                resolved = query.resolver.site(unit, site)
                if not resolved.hits and not classes.isdisjoint(resolved.suspects):
                    found[Word(unit.path, site.start, site.end)] = "receiver unknown"
    return found


def rival_bindings(query: Query, changed: Collection[Word], name: str) -> dict[Word, str]:
    """Where a scope binds the name again, as a fallback does for an import that may fail."""
    found = {}
    for unit in map(
        query.unit, {word.path for word in changed if query.snapshot.language(word.path)}
    ):
        if unit.language.semantics.explicit_declarations:
            continue
        for scope in unit.scopes:
            numbers = scope.names.get(name, []) if scope.kind not in ("sequence", "members") else []
            bindings = [unit.bindings[number] for number in numbers] if numbers[1:] else []
            words = {Word(unit.path, b.at, b.end): b.space for b in bindings}
            for word, space in words.items():
                if any(space & words[other] for other in words if other in changed):
                    found[word] = "binds the same name"
    return found
