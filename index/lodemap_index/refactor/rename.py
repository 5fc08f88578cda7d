"""Find every word that a rename has to change, and those that it has to leave in doubt."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.languages.rules import EditRules
from lodemap_index.model.declarations import CLASS_KINDS, FUNCTION_KINDS
from lodemap_index.model.exprs import Keyword, Member
from lodemap_index.model.facts import Role, Site
from lodemap_index.model.locations import PossibleUse
from lodemap_index.navigation import names, places, subjects, targets
from lodemap_index.navigation.mentions.possible import reason_of, unexplained
from lodemap_index.navigation.references import alike, uses_in_code
from lodemap_index.refactor import edit_targets
from lodemap_index.refactor.backing_fields import backing_companions
from lodemap_index.refactor.constructor_parameters import constructor_companions
from lodemap_index.refactor.generated_names import add_generated
from lodemap_index.refactor.implied_edits import named_elements, split_import
from lodemap_index.refactor.keyword_uses import keyword_uses
from lodemap_index.refactor.linked_names import (
    Linked,
    framework_warnings,
    linked_by,
    renamed_with,
    without_settled,
)
from lodemap_index.refactor.lookalikes import lookalikes
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.possible_uses import (
    Word,
    built_names,
    derived_names,
    functions_taking,
    rival_bindings,
    unresolved_members,
)
from lodemap_index.refactor.rename_warnings import check_may_be_renamed, rename_warnings
from lodemap_index.refactor.respelling import respell
from lodemap_index.refactor.sites import Sites
from lodemap_index.refactor.splices import Splice
from lodemap_index.refactor.unseen_users import unseen_users
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.class_members import own_members
from lodemap_index.resolve.family import Family, are_related, is_constructor, lineage, principal
from lodemap_index.resolve.generated import is_generated
from lodemap_index.resolve.relatives import Relatives, metaclasses
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, our_declarations

_UNNAMED = ("module", "test", "section", "rule")
_LONGEST_NAME = 255
_STUBS = ((".py", ".pyi"), (".js", ".d.ts"), (".mjs", ".d.mts"), (".cjs", ".d.cts"))
_TWINS = (*_STUBS, *((stub, code) for code, stub in _STUBS))


@dataclass
class RenameSubject:
    """A thing, and the name that it goes by where the target points."""

    decls: list[Decl]
    name: str
    """Without any sigil."""
    word: Word
    rules: EditRules
    is_alias: bool = False
    pointed: Word | None = None
    """What a position is in. It is not `word` where a framework names the thing."""


@dataclass
class Renaming:
    subject: RenameSubject
    new: str
    family: set[Decl]
    splices: dict[str, list[Splice]] = field(default_factory=dict)
    doubts: list[PossibleUse] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Why code outside the workspace may rely on the old name."""


def renameable(query: Query, target: str) -> RenameSubject:
    place, word, pointed = targets.parse(query, target), None, None
    if isinstance(place, targets.Point):
        subject = subjects.subject_of(query, target)
        if subject.routes or subject.files:
            raise Refusal(f"{target} is a URL or a file's name; only names in code can be renamed")
        if subject.site is None and len(subject.things) > 1:
            raise Refusal(f"{target} may mean several things; rename one where it is declared")
        if subject.is_open or not subject.things:
            why = (
                "could not be resolved" if subject.is_open else "is declared outside the workspace"
            )
            raise Refusal(
                f"{quoted(subject.name)} at {target} {why}; rename it where it is declared"
            )
        things, word = subject.things, Word(place.path, *subject.span) if subject.span else None
        things = _variable_at(query, word) or things
        meant = subject.resolved.decls if subject.resolved else []
        # A framework may spell it otherwise.
        pointed = word
        word = word if subject.site and not any(map(is_generated, meant)) else None
    else:
        found = edit_targets.declared(query, target)
        if len(things := names.things_of(query, found)) > 1:
            raise edit_targets.ambiguous(query, target, found)
        edit_targets.check_is_named(query, target, found[0], steps=1)
    decls = things[0]
    first = decls[0]
    if first.binding.kind in _UNNAMED or not first.binding.name:
        kind = "file" if first.binding.kind == "module" else first.binding.kind
        raise Refusal(f"{quoted(target)} is a {kind}; only names in code can be renamed")
    if is_generated(first):
        raise Refusal(f"{quoted(target)} is generated, so it has no declaration to rename")
    rules = edit_rules_of(query, first.unit.path)
    own = Word(first.unit.path, first.binding.at, first.binding.end)
    if is_constructor(first) or _spelling(query, own, rules).startswith("~"):
        raise Refusal(f"{quoted(target)} is named by the language; rename its class instead")
    if _embeds_a_librarys_type(query, first):
        raise Refusal(f"{quoted(target)} is named after a library's type, which keeps its name")
    declared = _spelling(query, own, rules)
    name = _spelling(query, word or own, rules)
    if not rules.name.fullmatch(name) or (name in rules.reserved and not first.is_member):
        raise Refusal(f"{quoted(name)} at {target} is not a plain name, so it cannot be renamed")
    return RenameSubject(decls, name, word or own, rules, name.lower() != declared.lower(), pointed)


def renaming_of(overlay: Overlay, target: str, given: str) -> Renaming:
    query = overlay.query
    subject = renameable(query, target)
    search = _Search(overlay, subject)
    renaming = Renaming(subject, _checked(subject, given.strip()), search.family)
    search.run()
    edit_targets.check_is_complete(query)
    if not subject.is_alias:
        check_may_be_renamed(query, [*subject.decls, *search.family], subject.name)
    splices = defaultdict(list)
    for word in sorted(search.words):
        if (splice := search.splice(word, renaming.new)) is not None:
            splices[word.path].append(splice)
    for path, splice in named_elements(query, search.family, renaming.new):
        splices[path] = sorted([*splices[path], splice])
    linked = Linked() if subject.is_alias else linked_by(query, search.family, renaming.new)
    add_generated(overlay, search.family, renaming.new, linked)
    for path, splice in linked.splices:
        # A framework's shorthand holds the name, and is spelled out as a whole.
        splices[path] = [
            s for s in splices[path] if not splice.start < s.start < s.end <= splice.end
        ]
        if all(other.end <= splice.start or splice.end <= other.start for other in splices[path]):
            splices[path] = sorted([*splices[path], splice])
    if not subject.is_alias:
        respell(overlay, search.family, subject.name, renaming.new, splices)
    renaming.splices = dict(splices)
    if not splices:
        raise Refusal(f"{quoted(target)} is not spelled out anywhere that could be renamed")
    changed = {(path, each.start) for path in splices for each in splices[path]}
    doubts = search.possible | search.mixed
    if not subject.is_alias:
        doubts |= lookalikes(query, search.family, subject.name)
        doubts = _indirect_uses(query, search, subject.name) | doubts
        renaming.warnings = rename_warnings(overlay, search.family, subject.name, renaming.new)
        renaming.warnings = framework_warnings(query, search.family) or renaming.warnings
        doubts = {Word(*each[:3]): each.why for each in unexplained(query, search.family)} | doubts
        renaming.warnings += unseen_users(query, search.family, subject.name)
    doubts = linked.without_rewritten(without_settled(query, doubts)) | linked.doubts
    renaming.doubts = sorted(
        PossibleUse(*word, why) for word, why in doubts.items() if word[:2] not in changed
    )
    _check_reach(query, renaming)
    return renaming


def _indirect_uses(query: Query, search: "_Search", name: str) -> dict[Word, str]:
    return (
        built_names(query, search.family, name)
        | derived_names(query, search.family, name)
        | rival_bindings(query, search.words, name)
        | unresolved_members(query, search.relatives, name)
        | keyword_uses(query, search.sites, search.family, name)
    )


def _variable_at(query: Query, word: Word | None) -> list[list[Decl]]:
    """In the pattern `{ total }`, the variable is meant and not the key."""
    unit = query.unit(word.path) if word and query.snapshot.language(word.path) else None
    sites = unit.facts.sites_at(word.start) if unit and word else []
    declared = [Decl(unit, s.node) for s in sites if unit and s.role == Role.DECLARE]
    kinds = ("variable", "parameter") if sites[1:] else ()
    return [[decl] for decl in declared if decl.binding.kind in kinds]


def _embeds_a_librarys_type(query: Query, decl: Decl) -> bool:
    """In Go's `struct{ sync.Mutex }`, one word names both the field and its type."""
    unit = decl.unit
    if not unit.language.structural or decl.binding.kind != "field":
        return False
    types = [site for site in unit.facts.sites_at(decl.binding.at) if site.role != Role.DECLARE]
    return any(not query.resolver.site(unit, site).decls for site in types)


def _spelling(query: Query, word: Word, rules: EditRules) -> str:
    return query.source(word.path).text(word.start, word.end).lstrip(rules.sigils)


def _checked(subject: RenameSubject, given: str) -> str:
    rules, first = subject.rules, subject.decls[0]
    new = given.lstrip(rules.sigils)
    if not rules.name.fullmatch(new) or len(new) > _LONGEST_NAME:
        raise Refusal(f"{quoted(given)} is not a valid name; give the new name alone")
    is_free = rules.members_may_be_reserved and first.is_member
    if (new in rules.reserved and not is_free) or (
        first.is_member and new in first.unit.language.constructors
    ):
        raise Refusal(f"{quoted(given)} is reserved by the language; choose another name")
    if new == subject.name:
        raise Refusal(f"{quoted(given)} is its name already; give another")
    return new


def _check_reach(query: Query, renaming: Renaming) -> None:
    subject = renaming.subject
    rules = subject.rules
    folders = {path.rpartition("/")[0] for path in renaming.splices}
    if rules.is_public(subject.name) and not rules.is_public(renaming.new) and len(folders) > 1:
        raise Refusal(
            f"{quoted(renaming.new)} would not be exported, and {len(folders)} packages use"
            f" {subject.name}; choose a name that is"
        )


class _Search:
    """Grows the family until it is closed: one override may answer to two interfaces."""

    def __init__(self, overlay: Overlay, subject: RenameSubject) -> None:
        self._overlay, self._query, self._subject = overlay, overlay.query, subject
        self._r, self._rules = overlay.query.resolver, subject.rules
        self._fold = str.lower if subject.decls[0].unit.language.ignores_case else str
        self._pending: list[Decl] = []
        self.sites = Sites(overlay.query)
        self.family: set[Decl] = set()
        self._kin = {is_member: Family(self._r) for is_member in (True, False)}
        self.relatives, self._callers = Relatives(self._r), Relatives(self._r)
        self._through_metaclass: set[Word] = set()
        self.words: set[Word] = set()
        self.possible: dict[Word, str] = {}
        self.mixed: dict[Word, str] = {}

    def run(self) -> None:
        self._adopt(self._subject.decls)
        while self._pending:
            batch, self._pending = self._pending, []
            for thing in alike(batch):
                found = uses_in_code(self._query, thing)
                for use in found.possible:
                    for word in self._spelled([use]):
                        self.possible[word] = reason_of(self._query, use)
                for word in self._spelled([*found.declarations, *found.certain]):
                    self._take(word)
            self._adopt([other for decl in batch for other in self._companions(decl)])
            self._adopt(list(self._overriding_parameters(batch)))
            self._adopt(list(constructor_companions(self._query, batch)))
            self._adopt(self.relatives.meeting(batch))
            self._cross_metaclasses()
        if self._subject.is_alias:
            self._keep_to_the_alias()

    def splice(self, word: Word, new: str) -> Splice | None:
        """None where the word only resembles a use, or is one of something else as well."""
        old = self._query.source(word.path).data[word.start : word.end]
        sigils = old[: len(old) - len(old.lstrip(self._rules.sigils.encode()))]
        text = sigils + new.encode()
        if old.endswith(b"="):
            text += b"="
        sites = self.sites.at(word.path, word.start)
        meant = [site for site in sites if self._is_meant(word, site)]
        if sites and not meant and word not in self._through_metaclass:
            return None
        if any(self._imports_another(word, site) for site in meant):
            return split_import(self._query, self.sites, word, text, self._is_ours)
        if self._is_shorthand(word):
            is_key = {self._is_key(word, site) for site in meant}
            if is_key == {True}:
                return self._expanded(word, text, old)
            if is_key == {False}:
                return self._expanded(word, old, text)
        elif any(self._means_another(word, site) for site in meant):
            self.mixed[word] = "may also mean another declaration"
            return None
        return Splice(word.start, word.end, text)

    def _adopt(self, decls: Sequence[Decl]) -> None:
        for decl in map(principal, decls):
            if decl not in self.family and decl.unit.path in self._query.snapshot.entries:
                self._join(decl)
                self._pending.append(decl)

    def _join(self, decl: Decl) -> None:
        self.family.add(decl)
        self._kin[decl.is_member].add(decl)

    def _spelled(self, uses: Sequence[tuple[str, int, int, int]]) -> Iterator[Word]:
        """Aliases keep their names, as do words like `super` that stand for one."""
        for word in (Word(*use[:3]) for use in uses):
            text = _spelling(self._query, word, self._rules).removesuffix("=")
            if self._fold(text) == self._fold(self._subject.name):
                yield word

    def _take(self, word: Word) -> None:
        """Whatever else the same word declares is renamed with it, unless the two can part."""
        if word in self.words:
            return
        self.words.add(word)
        sites = self.sites.at(word.path, word.start)
        declares = [site for site in sites if site.role == Role.DECLARE]
        if any(self._is_meant(word, site) for site in sites):
            for site in sites if declares else ():
                if self._is_meant(word, site) or not self._is_shorthand(word):
                    self._adopt(self.sites.decls(word.path, site))
            # One import brings in a type and a value of the same name, so they keep sharing it.
            for site in sites if not self._query.unit(word.path).language.overloads else ():
                decls = self.sites.decls(word.path, site) if site.role == Role.IMPORT else []
                homes = {decl.unit for decl in decls if self._is_ours(decl)}
                self._adopt([d for d in decls if d.unit in homes and d.binding.kind != "module"])

    def _cross_metaclasses(self) -> None:
        """What a metaclass does to `cls.name`, it does to that member of each of its classes."""
        r, name, ours = self._r, self._subject.name, self.relatives.ancestors()
        language = self._subject.decls[0].unit.language
        for metaclass, named in metaclasses(r, language).items() if ours else ():
            words = set() if ours.isdisjoint([metaclass, *named]) else set(self._uses_on(metaclass))
            if words - self._through_metaclass:
                self._through_metaclass |= words
                self.words |= words
                made = [heir for each in named for heir in (each, *subtypes_of(r, each))]
                for owner in {metaclass, *(a for each in made for a in ancestry(r, each).classes)}:
                    self._adopt([Decl(owner.unit, n) for n in own_members(owner, name, False)])

    def _uses_on(self, owner: Decl) -> Iterator[Word]:
        """In a class's own file, the uses of the name as a member of one of its instances."""
        unit = owner.unit
        for site in unit.facts.sites(self._subject.name):
            use = unit.exprs[site.node] if site.role != Role.DECLARE else None
            if isinstance(use, Member) and owner in our_declarations(self._r.value(unit, use.base)):
                yield Word(unit.path, site.start, site.end)

    def _companions(self, decl: Decl) -> Iterator[Decl]:
        r, binding = self._r, decl.binding
        yield from (other for other in lineage(r, decl) if other.is_member == decl.is_member)
        yield from self._in_stubs(decl)
        yield from backing_companions(self._query, decl)
        yield from renamed_with(self._query, decl)
        self._take_echo(decl)
        if binding.kind in CLASS_KINDS and not self._subject.is_alias:
            self._take_constructors(decl)

    def _overriding_parameters(self, batch: Sequence[Decl]) -> Iterator[Decl]:
        """A call by keyword may reach any override."""
        names = {decl.binding.name for decl in batch}
        taking = functions_taking(batch)
        for functions in alike([*taking, *self._callers.meeting(taking)]):
            for path, start, _, _ in uses_in_code(self._query, functions).declarations:
                for site in self.sites.at(path, start):
                    for function in self.sites.decls(path, site):
                        params = [Decl(function.unit, n) for n in function.binding.params]
                        yield from (p for p in params if p.binding.name in names)

    def _take_echo(self, decl: Decl) -> None:
        """As in `T = TypeVar("T")`."""
        path, name = decl.unit.path, self._subject.name.encode()
        text, repeated_name = self._query.source(path).data, self._rules.repeated_name
        found = repeated_name.match(text, decl.binding.end) if repeated_name else None
        if found and text.startswith(name + found[0][-1:], found.end()):
            self.words.add(Word(path, found.end(), found.end() + len(name)))

    def _in_stubs(self, decl: Decl) -> Iterator[Decl]:
        """A file of types describes the module of its name, and has to go on doing so."""
        query, path = self._query, decl.unit.path
        own, other = next(((a, b) for a, b in _TWINS if path.endswith(a)), ("", ""))
        twin = path.removesuffix(own) + other
        if own and twin in query.snapshot.entries and (symbol := places.symbol_of(query, decl)):
            outline, name = query.outline(twin), query.outline(path).qualified(symbol)
            same = [each for each in outline.named(symbol.name) if outline.qualified(each) == name]
            yield from (Decl(query.unit(twin), each.binding) for each in same)

    def _take_constructors(self, decl: Decl) -> None:
        """Where they bear the name of their class, as destructors do after a `~`."""
        query, name = self._query, self._subject.name
        for path in query.each(query.mentioning(decl.binding.name, decl.unit.language)):
            outline = query.outline(path)
            for symbol in (*outline.named(name), *outline.named(f"~{name}")):
                member = Decl(query.unit(path), symbol.binding)
                is_special = is_constructor(member) or symbol.name != name
                wholes = extended_by(self._r, member.owner) if is_special and member.owner else ()
                if any(are_related(self._r, whole, decl) for whole in wholes):
                    self.words.add(
                        Word(path, symbol.name_end - len(name.encode()), symbol.name_end)
                    )
                    self._join(member)

    def _keep_to_the_alias(self) -> None:
        """Another file may have made up the same alias for itself."""
        own = self._subject.word.path

        def makes_alias(word: Word) -> bool:
            unit = self._query.unit(word.path)
            aliases = [unit.bindings[n] for ns in unit.facts.renames.values() for n in ns]
            return any(alias.at == word.start for alias in aliases)

        makers = {word.path for word in self.words if makes_alias(word)}
        if own in makers:
            self.words = {w for w in self.words if w.path == own or w.path not in makers}

    def _is_ours(self, decl: Decl) -> bool:
        return principal(decl) in self.family or self._kin[decl.is_member].is_related(decl)

    def _is_meant(self, word: Word, site: Site) -> bool:
        return any(map(self._is_ours, self.sites.decls(word.path, site)))

    def _means_another(self, word: Word, site: Site) -> bool:
        if site.role in (Role.DECLARE, Role.IMPORT):
            return False
        unit = self._query.unit(word.path)
        is_qualified = isinstance(unit.exprs[site.node], Member | Keyword)
        is_dynamic = is_qualified and not unit.language.semantics.static_types
        return any(
            not self._is_ours(decl)
            and (decl.is_member or decl.binding.kind in FUNCTION_KINDS or is_dynamic)
            for decl in self.sites.decls(word.path, site)
        )

    def _imports_another(self, word: Word, site: Site) -> bool:
        return (
            site.role == Role.IMPORT
            and self._query.unit(word.path).language.overloads
            and not all(map(self._is_ours, self.sites.decls(word.path, site)))
        )

    def _is_shorthand(self, word: Word) -> bool:
        if not self._rules.shorthands or len(self.sites.at(word.path, word.start)) < 2:
            return False
        syntax = self._overlay.syntax(word.path, self._query.source(word.path).data)
        return not self._rules.shorthands.isdisjoint(syntax.kinds_at(word.start, word.end))

    def _is_key(self, word: Word, site: Site) -> bool:
        unit = self._query.unit(word.path)
        if site.role == Role.DECLARE:
            return Decl(unit, site.node).scope.kind not in ("function", "block", "sequence") and (
                unit.bindings[site.node].kind in ("field", "alias")
            )
        return isinstance(unit.exprs[site.node], Member)

    def _expanded(self, word: Word, key: bytes, value: bytes) -> Splice:
        text = self._query.source(word.path).data
        modifiers = re.search(
            rb"(?:\b(?:ref|mut) +)*\Z", text[max(0, word.start - 20) : word.start]
        )
        kept = modifiers[0] if modifiers else b""
        return Splice(word.start - len(kept), word.end, key + b": " + kept + value)
