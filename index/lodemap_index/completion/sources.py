"""Which kinds of candidates a place takes, by the sites that the mark has there."""

import re
from collections.abc import Iterator

from lodemap_index.completion import members, names
from lodemap_index.completion.arguments import keyword_arguments
from lodemap_index.completion.auto_imports import unimported_receiver
from lodemap_index.completion.candidates import Candidate, Rank, Wanted, listing_of
from lodemap_index.completion.guesses import guesses, is_known
from lodemap_index.completion.probe import Probe
from lodemap_index.model.exprs import ANY_SPACE, NONE, TYPE, Either, Member, Name
from lodemap_index.model.facts import Role
from lodemap_index.refactor.overlay import Overlay
from lodemap_index.resolve.values import Decl, Unit

AFTER_A_DOT = re.compile(rb"(?<!\.)(\.|->|::)\s*\Z")
_STARTS_A_STATEMENT = re.compile(rb"(?:\A|[\n;{}])[ \t]*\Z")
_BEFORE_A_NEW_NAME = re.compile(
    rb"(?<![\w.$])(?:def|fn|func?|function|class|enum|trait|interface|mod|let|let mut|const|va[lr]"
    rb"|lambda|for(?: +\w+,)*) +\Z"
)
_STARTS_AN_ENTRY = re.compile(rb"(?:(?<! )\{|,)\s*\Z")


class Sources:
    def __init__(self, overlay: Overlay, probe: Probe, is_wanted: Wanted) -> None:
        self._overlay, self._probe, self._is_wanted = overlay, probe, is_wanted
        self._uses = [site for site in probe.sites if site.role != Role.DECLARE]
        self._is_prose = not self._uses and bool(probe.unit.facts.prose_around(probe.word.start))
        self._is_dotted = bool(AFTER_A_DOT.search(probe.before[-200:]))
        self._is_first = bool(_STARTS_A_STATEMENT.search(probe.before[-200:]))
        self._readings = [each for site in self._uses for each in _readings(probe.unit, site.node)]
        self.space = self._space_of_names()
        """That of a bare name, if one can stand there."""

    def _space_of_names(self) -> int | None:
        probe = self._probe
        space = next((each.space for each in self._readings if isinstance(each, Name)), None)
        if self._is_prose or (space != TYPE and _BEFORE_A_NEW_NAME.search(probe.before[-200:])):
            return None
        declared = [probe.unit.bindings[s.node] for s in probe.sites if s.role == Role.DECLARE]
        # An assignment may be to a variable that is there, and in PHP any use of one declares it.
        may_exist = probe.word.typed[:1] == "$" or self._is_first
        if space is None and may_exist and any(each.kind == "variable" for each in declared):
            return ANY_SPACE
        # With no site, recovery has given the word up. It may be anything yet.
        return space if probe.sites or self._is_dotted else ANY_SPACE

    @property
    def takes_imports(self) -> bool:
        """Not at the start of a line in a class, where a script's word is mostly a new field."""
        probe = self._probe
        in_class = probe.unit.scopes[probe.scope].kind == "members"
        is_field = self._is_first and in_class and not probe.language.semantics.static_types
        return self.space is not None and not is_field

    def members(self, with_imports: bool) -> Iterator[Candidate]:
        probe, uses = self._probe, [each for each in self._readings if isinstance(each, Member)]
        if uses and with_imports and (found := unimported_receiver(probe)):
            needs, values = found
            for each in members.members(probe, uses[0], self._is_wanted, values):
                yield each._replace(needs=needs)
        yield from self._of_sites(probe)
        if not self._is_dotted or self._is_prose or self.space is not None:
            return
        for word in listing_of(probe.query, probe.language).keywords_after(probe.before):
            yield Candidate(word, Rank.KEYWORD, kind="keyword")
        if not any(is_known(probe, probe.r.value(probe.unit, use.base)) for use in uses):
            yield from guesses(probe)

    def others(self) -> Iterator[Candidate]:
        probe = self._probe
        if self._is_prose or (self._is_dotted and self.space is None):
            return
        for site in (site for site in probe.sites if site.role == Role.DECLARE):
            yield from self._as_declared(Decl(probe.unit, site.node))
        yield from keyword_arguments(probe)
        if probe.language.structural and _STARTS_AN_ENTRY.search(probe.before[-200:]):
            # A literal may also list its values alone, so only a colon makes a word a key.
            keyed = Probe(self._overlay, probe.path, probe.word, after=b": 0")
            yield from (each._replace(suffix=": ") for each in self._of_sites(keyed))
        if self.space is not None:
            yield from names.names_in_scope(probe, self.space, self._is_wanted)
            yield from names.keywords(probe)

    def _as_declared(self, declared: Decl) -> Iterator[Candidate]:
        probe, owner = self._probe, declared.owner
        if declared.binding.kind == "method":
            yield from names.overridable(probe, declared)
        if self._is_first and owner and owner.binding.kind == "class" and self.space is None:
            yield from names.keywords(probe)  # It may be a member's modifier yet.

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
