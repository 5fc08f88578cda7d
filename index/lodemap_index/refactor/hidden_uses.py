"""Refuse a rename that a syntax error may have cut short.

An error matters only if the code that it reaches has to do with the name: it spells the name, or
the receiver of a use that is left in doubt, or the class of which the name is a member.
"""

import re
from collections.abc import Iterator

from lodemap_index.db.query import Query
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import printable
from lodemap_index.model.regions import Span
from lodemap_index.model.syntax_errors import SyntaxFault
from lodemap_index.refactor.objections import Objections
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.rename import Renaming
from lodemap_index.resolve.values import Decl

_RECEIVER = re.compile(rb"([\w$\x80-\xff]+)(?:\([^()\n]*\))?\s*(?:[?!&]?\.|->|::?)\s*\Z")
_NEAR = 200


def check_nothing_is_hidden(overlay: Overlay, renaming: Renaming, objections: Objections) -> None:
    for path, line in _errors_in_the_way(overlay.query, renaming):
        objections.refuse(
            f"a syntax error at {printable(path)}:{line} may hide a use of {renaming.subject.name}",
            "correct it and rename again",
            rests_on_error=True,
        )


def _errors_in_the_way(query: Query, renaming: Renaming) -> Iterator[tuple[str, int]]:
    for path, scope in _places(query, renaming).items():
        source = query.snapshot.source(path)
        if query.outline(path).problem:
            file = _BrokenFile(query, path, renaming)
            for fault in query.unit(path).facts.faults:
                if fault.reach[0] <= scope[1] and scope[0] <= fault.reach[1] and file.hides(fault):
                    yield path, source.line_of(fault.start)
        elif line := _stray_indentation(query, path, renaming):
            yield path, source.line_in_file(line)


def _places(query: Query, renaming: Renaming) -> dict[str, Span]:
    """The files that may use the name, and the part of each in which it can be seen."""
    first = renaming.subject.decls[0]
    if all(map(_is_local, renaming.family)):
        outline = query.outline(first.unit.path)
        if (holder := outline.around(first.binding.at)) is not None:
            return {first.unit.path: (holder.start, holder.end)}
    language, name = first.unit.language, renaming.subject.name
    paths = [p for each in (language, *query.peers(language)) for p in query.mentioning(name, each)]
    return {path: (0, query.snapshot.entry(path).size) for path in query.each(sorted(paths))}


def _is_local(decl: Decl) -> bool:
    is_keyword = decl.binding.kind == "parameter" and decl.unit.language.keyword_arguments
    return decl.binding.symbol == NONE and not decl.is_member and not is_keyword


def _stray_indentation(query: Query, path: str, renaming: Renaming) -> int:
    """A line that is indented wrongly ends its class, and the grammar lets it pass."""
    rules = edit_rules_of(query, path)
    has_doubts = any(doubt.path == path for doubt in renaming.doubts)
    if not rules.indentation_is_syntax or not has_doubts or path not in renaming.splices:
        return 0
    line, message = query.compiler_error(path) or (0, "")
    return line if re.match("unexpected indent|unindent", message) else 0


class _BrokenFile:
    def __init__(self, query: Query, path: str, renaming: Renaming) -> None:
        self._query, self._unit, self._name = query, query.unit(path), renaming.subject.name
        self._text = text = query.snapshot.source(path).data
        self._changed = [each[:2] for each in renaming.splices.get(path, ())]
        doubts = [each.start for each in renaming.doubts if each.path == path]
        doubts = [at for at in doubts if not self._unit.facts.prose_around(at)]
        self._receivers = [
            (at, found[1].decode(errors="replace"))
            for at in doubts
            if (found := _RECEIVER.search(text, max(0, at - _NEAR), at))
        ]
        owners = [decl.owner for decl in renaming.family if decl.is_member]
        self._owners = {owner.binding.name for owner in owners if owner and owner.binding.name}

    def hides(self, fault: SyntaxFault) -> bool:
        if any(self._is_left(at) for at in self._words(self._name, fault)):
            return True
        holder = self._query.outline(self._unit.path).around(fault.start)
        for at, receiver in self._receivers:
            is_in_sight = holder is None or fault.reach[0] <= at < holder.end
            if is_in_sight and any(self._may_bind(each) for each in self._words(receiver, fault)):
                return True
        is_owner_lost = any(
            not self._unit.facts.sites_at(at) for o in self._owners for at in self._words(o, fault)
        )
        everywhere = self._occurrences(self._name, (0, len(self._text)))
        return is_owner_lost and any(
            not self._is_changed(at) and not self._unit.facts.prose_around(at) for at in everywhere
        )

    def _is_changed(self, at: int) -> bool:
        return any(start <= at < end for start, end in self._changed)

    def _is_left(self, at: int) -> bool:
        """Whether a word stays as it is, although it is not known to mean something else."""
        resolver, unit = self._query.resolver, self._unit
        meanings = (resolver.site(unit, site) for site in unit.facts.sites_at(at))
        return not self._is_changed(at) and not any(each.decls for each in meanings)

    def _may_bind(self, at: int) -> bool:
        sites = self._unit.facts.sites_at(at)
        return not sites or any(site.role in (Role.DECLARE, Role.WRITE) for site in sites)

    def _words(self, word: str, fault: SyntaxFault) -> Iterator[int]:
        """Within an error's reach. A string that is never closed may have swallowed code."""
        for at in self._occurrences(word, fault.reach):
            prose = self._unit.facts.prose_around(at)
            if prose is None or prose[0] <= fault.start < prose[1]:
                yield at

    def _occurrences(self, word: str, span: Span) -> list[int]:
        flags = re.IGNORECASE if self._unit.language.ignores_case else re.NOFLAG
        pattern = rb"(?<![\w\x80-\xff])%b(?![\w\x80-\xff])" % re.escape(word.encode())
        return [found.start() for found in re.compile(pattern, flags).finditer(self._text, *span)]
