"""The import that would supply a name.

It is sought among the imports of the project's other files, then among the project's declarations,
and then in the standard library. The first of these that has any that fit has to have just one.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.name_rules import Import, NameRules
from lodemap_index.languages.spec import PACKAGE, PRELUDE
from lodemap_index.model.declarations import MODULE_BINDING
from lodemap_index.model.exprs import NONE, Member, Name
from lodemap_index.model.facts import Role
from lodemap_index.navigation.file_names import BoundImport, imports_of, rules_of
from lodemap_index.resolve import modules
from lodemap_index.resolve.values import Decl, Unit

_MOST_FILES = 60
"""Of those that hold the word, the nearest are read."""
_CLEAR_MAJORITY = 0.8


class _Candidate(NamedTuple):
    imported: Import
    meaning: Hashable
    """The same for all the ways to import one thing."""
    seen_in: str = ""


def supplying_import(query: Query, path: str, name: str) -> str:
    """A statement's source text; empty unless there is one clear candidate."""
    if (rules := rules_of(query, path)) is None:
        return ""
    found = next(filter(None, _Search(query, rules, name).rounds()), [])
    near = [each for each in found if each.seen_in.rpartition("/")[0] == rules.folder]
    clear = _agreed([each for each in near if each.seen_in]) or _agreed(found)
    return rules.statement(clear) if clear else ""


def is_importable(query: Query, rules: NameRules, name: str) -> bool:
    return any(_Search(query, rules, name).rounds())


def _agreed(candidates: list[_Candidate]) -> Import | None:
    """The usual spelling of what nearly all of them mean."""
    for meaning, count in Counter(each.meaning for each in candidates).most_common(1):
        if count >= _CLEAR_MAJORITY * len(candidates):
            spellings = Counter(each.imported for each in candidates if each.meaning == meaning)
            return spellings.most_common(1)[0][0]
    return None


class _Search:
    def __init__(self, query: Query, rules: NameRules, name: str) -> None:
        self.query, self.rules, self.name = query, rules, name
        self.unit = query.unit(rules.path)
        self.modules = query.modules(self.unit.language)

    def rounds(self) -> Iterator[list[_Candidate]]:
        for candidates in self._imported_by_others, self._declared, self._standard:
            found = list(candidates())
            fitting = {each for each in {c.imported for c in found} if self._fits(each)}
            yield [each for each in found if each.imported in fitting]

    @cached_property
    def _holders(self) -> list[str]:
        path = self.unit.path
        others = [p for p in self.query.mentioning(self.name, self.unit.language) if p != path]
        return sorted(others, key=lambda other: -commonprefix([path, other]).count("/"))

    def _imported_by_others(self) -> Iterator[_Candidate]:
        for path in self.query.each(self._holders[:_MOST_FILES]):
            other = self.query.unit(path)
            for bound in imports_of(other, self.name):
                if found := self._adapted(other, bound):
                    yield found

    def _adapted(self, other: Unit, bound: BoundImport) -> _Candidate | None:
        imported, binding = bound.imported, other.bindings[bound.binding]
        if (theirs := rules_of(self.query, other.path)) is None:
            return None
        imported = imported._replace(keyword=imported.keyword or theirs.keyword_of(binding.at))
        home = self.modules.find(other.path, imported.module)
        meaning: Hashable = imported.module, imported.members
        if not isinstance(home, str) or home == PRELUDE:
            module, home = self.rules.moved_specifier(imported.module, other.path), ""
        else:
            decls = self.query.resolver.resolve(other, binding.value).decls
            if any(decl.unit is self.unit for decl in decls):
                return None
            module, meaning = self._specifier(home, imported.module), tuple(decls) or meaning
        imported = imported._replace(module=module)
        if not module or not self.rules.is_in_reach(imported, home):
            return None
        return _Candidate(imported, meaning, other.path)

    def _declared(self) -> Iterator[_Candidate]:
        snapshot, is_in_tests = self.query.snapshot, is_test_file(self.unit.path)
        homes = self.query.declaring(self.name, set(self._holders)) if self._holders else []
        for path in homes[:_MOST_FILES]:
            other = self.query.unit(path)
            for symbol in self.query.outline(path).symbols:
                if symbol.name != self.name or symbol.parent != NONE or symbol.owner:
                    continue
                head = snapshot.source(path).data[symbol.start : symbol.at]
                if (is_test_file(path) and not is_in_tests) or other.language.is_private(
                    symbol, head
                ):
                    continue
                if imported := self._import_of(Decl(other, symbol.binding)):
                    yield _Candidate(imported, path)
        for home in self.rules.modules_named(self.name):
            if module := self._specifier(home, ""):
                yield _Candidate(Import(module, (), self.name), home)

    def _import_of(self, decl: Decl) -> Import | None:
        """Verified, by following it back to the declaration."""
        for module in self.rules.specifiers(decl.unit.path, "", self._own_specifiers):
            for member in self.name, "default":
                imported = Import(module, (member,), self.name)
                unit = self._module_of(imported)
                found = modules.exported(self.query.resolver, unit, member).decls if unit else []
                if decl in found and self.rules.is_in_reach(imported, decl.unit.path):
                    return imported
        return None

    def _standard(self) -> Iterator[_Candidate]:
        return (_Candidate(each, each) for each in self.rules.standard_imports(self.name))

    def _specifier(self, home: str, model: str) -> str:
        path = self.unit.path
        if model and home.startswith(PACKAGE):
            return model
        guesses = self.rules.specifiers(home, model, self._own_specifiers) if home != path else ()
        return next((each for each in guesses if self.modules.find(path, each) == home), "")

    @cached_property
    def _own_specifiers(self) -> list[str]:
        """Those that lead to the workspace."""
        written = dict.fromkeys(each.imported.module for each in imports_of(self.unit))
        found = {each: self.modules.find(self.unit.path, each) for each in written}
        return [each for each, home in found.items() if isinstance(home, str) and home != PRELUDE]

    def _module_of(self, imported: Import) -> Unit | None:
        language, path = self.unit.language, self.unit.path
        home = self.modules.find(path, imported.module)
        if not isinstance(home, str) or home == PRELUDE:
            home = self.query.installed(language).find(path, imported.module)
        return self.query.resolver.unit(home, language) if isinstance(home, str) else None

    # Whether a candidate suits the way in which the file uses the name

    @cached_property
    def _usage(self) -> tuple[set[str], bool]:
        """The members that are taken from the name, and whether it is ever used without one."""
        unit, text = self.unit, self.rules.text
        taken: dict[int, set[str]] = defaultdict(set)
        sites = [site for site in unit.facts.sites(self.name) if site.role != Role.DECLARE]
        sites = [site for site in sites if isinstance(unit.exprs[site.node], Name)]
        for site in sites:
            after = unit.facts.sites_between(site.end + 1, site.end + 2)
            for each in after if text.startswith(b".", site.end) else ():
                if each.role == Role.WRITE or each.role == Role.DECLARE:
                    continue
                if isinstance(member := unit.exprs[each.node], Member):
                    taken[site.start].add(member.name)
        is_called = any(site.role == Role.CALL for site in sites)
        return set().union(*taken.values()), is_called

    def _fits(self, imported: Import) -> bool:
        """`datetime.now()` needs the class, and `datetime.date` the module."""
        members, is_called = self._usage
        resolver, module = self.query.resolver, self._module_of(imported)
        if module is None or module.language.computed_types:
            return True
        if not imported.members:
            found = [modules.module_member(resolver, module, member) for member in members]
            is_bound = module.scopes[module.facts.exports].names.keys()
            lacking = [m for m, each in zip(members, found, strict=True) if not each.hits]
            return not is_called and all(member in is_bound for member in lacking)
        hits = modules.module_member(resolver, module, imported.members[0]).hits
        if imported.members[1:] or not hits:
            return True
        if all(hit.decl.number == MODULE_BINDING for hit in hits):
            return not is_called
        if module.is_ours or not module.language.descriptor_member:
            return True
        values = resolver.values_of(modules.module_member(resolver, module, imported.members[0]))
        is_standard = self.query.installed(module.language).is_standard(module.path)
        return not is_standard or all(resolver.member(values, member).hits for member in members)
