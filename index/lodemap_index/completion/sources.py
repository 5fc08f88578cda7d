"""Which kinds of candidates a place takes, by the sites that the mark has there."""

import re
from collections.abc import Iterator

from lodemap_index.completion import members, names
from lodemap_index.completion.arguments import keyword_arguments
from lodemap_index.completion.auto_imports import of_unimported_module
from lodemap_index.completion.candidates import Candidate, Rank, Wanted
from lodemap_index.completion.guesses import guesses, is_known
from lodemap_index.completion.probe import Probe
from lodemap_index.model.exprs import ANY_SPACE, NONE, Either, Member, Name
from lodemap_index.model.facts import Role
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.values import Decl, Unit

AFTER_A_DOT = re.compile(rb"(?<!\.)(\.|->|::)\s*\Z")
_STARTS_A_STATEMENT = re.compile(rb"(?:\A|[\n;{}])[ \t]*\Z")
_STARTS_AN_ENTRY = re.compile(rb"(?:(?<! )\{|,)\s*\Z")


class Sources:
    def __init__(self, overlay: Overlay, probe: Probe, is_wanted: Wanted) -> None:
        self._overlay, self._probe, self._is_wanted = overlay, probe, is_wanted
        self._uses = [site for site in probe.sites if site.role != Role.DECLARE]
        self._is_prose = not self._uses and bool(probe.prose_around(probe.word.start))
        self._is_dotted = bool(AFTER_A_DOT.search(probe.before[-200:]))
        readings = (each for site in self._uses for each in _readings(probe.unit, site.node))
        self.space = next((each.space for each in readings if isinstance(each, Name)), None)
        """That of a bare name, if one can stand there."""
        if not self._uses and not self._is_prose and _STARTS_A_STATEMENT.search(probe.before):
            self.space = ANY_SPACE  # It was read as a declaration, but may be anything yet.

    def members(self, with_imports: bool) -> Iterator[Candidate]:
        probe = self._probe
        yield from self._of_sites(probe)
        if not self._is_dotted or self._is_prose or self.space is not None:
            return
        readings = (each for site in self._uses for each in _readings(probe.unit, site.node))
        bases = [each.base for each in readings if isinstance(each, Member)]
        if not any(is_known(probe, probe.r.value(probe.unit, base)) for base in bases):
            yield from of_unimported_module(probe, bases[0]) if bases and with_imports else ()
            yield from guesses(probe)

    def others(self) -> Iterator[Candidate]:
        probe = self._probe
        if self._is_prose or (self._is_dotted and self.space is None):
            return
        for site in (site for site in probe.sites if site.role == Role.DECLARE):
            if (declared := Decl(probe.unit, site.node)).binding.kind == "method":
                yield from names.overridable(probe, declared)
        yield from keyword_arguments(probe)
        if probe.language.structural and _STARTS_AN_ENTRY.search(probe.before[-200:]):
            # A literal may also list its values alone, so only a colon makes a word a key.
            keyed = Probe(self._overlay, probe.path, probe.word, after=b": 0")
            yield from (each._replace(suffix=": ") for each in self._of_sites(keyed))
        if self.space is not None:
            yield from names.names_in_scope(probe, self.space, self._is_wanted)
            yield from names.keywords(probe)

    def _of_sites(self, probe: Probe) -> Iterator[Candidate]:
        for site in (site for site in probe.sites if site.role != Role.DECLARE):
            for use in _readings(probe.unit, site.node):
                if isinstance(use, Member):
                    found = members.members(probe, use, self._is_wanted)
                    yield from _keys(probe, found) if site.role == Role.KEY else found


def _readings(unit: Unit, expr: int) -> list[Member | Name]:
    """Several, where syntax alone cannot tell what a name is."""
    match unit.exprs[expr] if expr != NONE else None:
        case Member() | Name() as use:
            return [use]
        case Either(_, then, otherwise):
            return _readings(unit, then) + _readings(unit, otherwise)
    return []


def _keys(probe: Probe, found: Iterator[Candidate]) -> Iterator[Candidate]:
    """The members that a literal can set."""
    takes_methods = not probe.language.semantics.static_types
    for each in found:
        kind = each.decl.binding.kind if each.decl else each.kind
        if each.rank != Rank.STANDARD and (kind == "field" or takes_methods):
            yield each._replace(rank=Rank.ARGUMENT if each.rank == Rank.OWN else Rank.LOCAL)
