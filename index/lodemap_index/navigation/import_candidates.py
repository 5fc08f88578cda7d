"""The import that would supply a name.

It is sought among the imports of the project's other files, then among the project's declarations,
and then in the standard library. The first of these that has any that fit decides.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, takewhile
from operator import eq
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.languages.name_rules import TYPE_ONLY, Import, SpellingRules
from lodemap_index.languages.spec import PACKAGE, PRELUDE
from lodemap_index.model.cursor import is_mark
from lodemap_index.model.declarations import MODULE_BINDING, Symbol
from lodemap_index.model.exprs import NONE, TYPE, Member, Module, Name
from lodemap_index.model.facts import Role
from lodemap_index.navigation.file_names import BoundImport, imports_of, spelling_rules
from lodemap_index.resolve import modules
from lodemap_index.resolve.values import Decl, ModuleValue, Unit, Values

_MOST_FILES = 60
"""Of those that hold the word, the nearest are read."""
_CLEAR_MAJORITY = 0.8


class _Candidate(NamedTuple):
    imported: Import
    meaning: Hashable
    """The same for all the ways to import one thing."""
    is_near: bool = False
    """Whether a file in the same folder has it."""


class _Usage(NamedTuple):
    """What a file does with a name."""

    members: set[str]
    is_called: bool
    is_only_a_type: bool


def supplying_import(query: Query, path: str, name: str) -> str:
    """A statement's source text; empty unless there is one clear candidate."""
    if (rules := spelling_rules(query, path)) is None:
        return ""
    clear = _Search(query, rules, name).clear()
    return rules.statement(clear) if clear else ""


def supplied_values(query: Query, path: str, name: str) -> tuple[Import, Values] | None:
    """That import, with the values that it would give the name."""
    if (rules := spelling_rules(query, path)) is None:
        return None
    search, r = _Search(query, rules, name), query.resolver
    if (clear := search.clear()) is None:
        return None
    # Python's `import os.path` binds `os`.
    specifier = name if clear.module.startswith(f"{name}.") else clear.module
    members, language = clear.members, search.unit.language
    values = r.values_of(modules.imported(r, search.unit, Module(specifier)))
    if not rules.follows_specifiers:  # It is a path through modules, from a crate's root.
        readings = query.installed(language).readings(specifier.replace("::", "."))
        for home, steps in islice(readings, 1):
            values, members = (ModuleValue(r.unit(home, language)),), (*steps, *members)
    for member in members:
        values = r.values_of(r.member(values, member))
    return clear, values


def is_importable(query: Query, path: str, name: str) -> bool:
    rules = spelling_rules(query, path)
    return bool(rules and _Search(query, rules, name).candidates())


def chosen_import(query: Query, path: str, name: str, source: str) -> str:
    """For the name that another file declares or imports; with no file, the standard library's."""
    if (rules := spelling_rules(query, path)) is None:
        return ""
    search = _Search(query, rules, name)
    found = search.taken_from(source) if source else search.standard()
    return rules.statement(found) if found else ""


def import_test(query: Query, path: str) -> Callable[[str, Symbol], bool]:
    """Tells whether a file could import a symbol of another."""
    if (rules := spelling_rules(query, path)) is None:
        return lambda home, symbol: False
    search = _Search(query, rules, "")
    return lambda home, symbol: search.import_of(query.unit(home), symbol) is not None


def nearest_first(path: str, paths: Iterable[str]) -> list[str]:
    """The others, by how many folders they share with a file."""
    steps = path.split("/")

    @cache
    def distance(folder: str) -> int:
        return -sum(takewhile(bool, map(eq, steps, folder.split("/"))))

    return sorted((p for p in paths if p != path), key=lambda p: distance(p.rpartition("/")[0]))


def _agreed(candidates: list[_Candidate]) -> Import | None:
    """The usual spelling of what nearly all of them mean."""
    for meaning, count in Counter(each.meaning for each in candidates).most_common(1):
        if count >= _CLEAR_MAJORITY * len(candidates):
            spellings = Counter(each.imported for each in candidates if each.meaning == meaning)
            return spellings.most_common(1)[0][0]
    return None


class _Search:
    def __init__(self, query: Query, rules: SpellingRules, name: str) -> None:
        self.query, self.rules, self.name = query, rules, name
        self.unit = query.unit(rules.path)
        self.modules = query.modules(self.unit.language)

    def candidates(self) -> list[_Candidate]:
        for source in self._imported_by_others, self._declared, self._modules, self._standard:
            found = list(source())
            fitting = set(filter(self._fits, {each.imported for each in found}))
            if fitting:
                return [each for each in found if each.imported in fitting]
        return []

    def clear(self) -> Import | None:
        found = self.candidates()
        near = [each for each in found if each.is_near]
        return (
            _agreed(near if near[1:] else [])
            or _agreed(found)
            or _agreed([each for each in found if each.imported.module in self.own_modules])
        )

    def standard(self) -> Import | None:
        return next((each.imported for each in self._standard()), None)

    def taken_from(self, source: str) -> Import | None:
        other, usual = self.query.unit(source), list(self._imported_by_others())
        for symbol in self.query.outline(source).named(self.name):
            # The project may take it from a package's front, and not from where it is declared.
            alike = [each for each in usual if each.meaning == (Decl(other, symbol.binding),)]
            if imported := _agreed(alike) or self.import_of(other, symbol):
                return imported
        adapted = (self._adapted(other, bound) for bound in imports_of(other, self.name))
        return next((each.imported for each in adapted if each), None)

    @cached_property
    def _holders(self) -> list[str]:
        """The other files that hold the word, the nearest first."""
        return nearest_first(self.unit.path, self.query.mentioning(self.name, self.unit.language))

    def _imported_by_others(self) -> Iterator[_Candidate]:
        for path in self.query.each(self._holders[:_MOST_FILES]):
            other = self.query.unit(path)
            for bound in imports_of(other, self.name):
                if found := self._adapted(other, bound):
                    yield found

    def _adapted(self, other: Unit, bound: BoundImport) -> _Candidate | None:
        binding = other.bindings[bound.binding]
        theirs = spelling_rules(self.query, other.path)
        imported = theirs.as_written(bound.imported, binding.at) if theirs else bound.imported
        if imported.keyword == TYPE_ONLY and not self._usage.is_only_a_type:
            imported = imported._replace(keyword="")
        home = self.modules.find(other.path, imported.module)
        decls = self.query.resolver.resolve(other, binding.value).decls
        if any(decl.unit is self.unit for decl in decls):
            return None
        if isinstance(home, str) and home != PRELUDE and self.rules.follows_specifiers:
            module = self._specifier(home, imported.module)
        else:
            module, home = self.rules.moved_specifier(imported.module, other.path), ""
        imported = imported._replace(module=module)
        if not module or not self._is_in_reach(imported, home):
            return None
        is_near = other.path.rpartition("/")[0] == self.rules.folder
        return _Candidate(imported, tuple(decls) or (module, imported.members), is_near)

    def _declared(self) -> Iterator[_Candidate]:
        homes = self.query.declaring(self.name, set(self._holders)) if self._holders else []
        for path in homes[:_MOST_FILES]:
            for symbol in self.query.outline(path).named(self.name):
                if imported := self.import_of(self.query.unit(path), symbol):
                    yield _Candidate(imported, path)

    def import_of(self, home: Unit, symbol: Symbol) -> Import | None:
        """It is verified, by following it back to the declaration."""
        head = self.query.snapshot.source(home.path).data[symbol.start : symbol.at]
        if symbol.parent != NONE or symbol.owner or home.language.is_private(symbol, head):
            return None
        is_a_type = home.language.computed_types and symbol.kind in ("interface", "type")
        if is_a_type and not self._usage.is_only_a_type:
            return None
        for module in self.rules.specifiers(home.path, "", self._own_specifiers):
            for member in symbol.name, *self.rules.module_members:
                imported = Import(module, (member,), symbol.name, TYPE_ONLY if is_a_type else "")
                if not self.rules.follows_specifiers:
                    return imported
                unit = self._module_of(imported)
                found = modules.exported(self.query.resolver, unit, member).decls if unit else []
                if Decl(home, symbol.binding) in found and self._is_in_reach(imported, home.path):
                    return imported
        return None

    def _modules(self) -> Iterator[_Candidate]:
        is_standard = bool(self.rules.standard_imports(self.name))
        for home in () if is_standard else self.rules.modules_named(self.name):
            imported = Import(self._specifier(home, ""), self.rules.module_members, self.name)
            if imported.module and self._is_in_reach(imported, home):
                yield _Candidate(imported, home)

    def _standard(self) -> Iterator[_Candidate]:
        found = self.rules.standard_imports(self.name)
        return (_Candidate(each, each) for each in found if self._is_in_reach(each, ""))

    def _is_in_reach(self, imported: Import, home: str) -> bool:
        is_for_tests = home in self.query.snapshot.entries and is_test_file(home)
        if is_for_tests and not is_test_file(self.unit.path):
            return False
        return self.rules.is_in_reach(imported, home)

    def _specifier(self, home: str, model: str) -> str:
        path = self.unit.path
        if model and home.startswith(PACKAGE):
            return model
        guesses = self.rules.specifiers(home, model, self._own_specifiers) if home != path else ()
        return next((each for each in guesses if self.modules.find(path, each) == home), "")

    @cached_property
    def own_modules(self) -> list[str]:
        """The specifiers of the file's imports."""
        return list(dict.fromkeys(each.imported.module for each in imports_of(self.unit)))

    @cached_property
    def _own_specifiers(self) -> list[str]:
        """Those that lead to the workspace."""
        found = {each: self.modules.find(self.unit.path, each) for each in self.own_modules}
        return [each for each, home in found.items() if isinstance(home, str) and home != PRELUDE]

    def _module_of(self, imported: Import) -> Unit | None:
        language, path = self.unit.language, self.unit.path
        if not self.rules.follows_specifiers:
            return None
        home = self.modules.find(path, imported.module)
        if not isinstance(home, str) or home == PRELUDE:
            home = self.query.installed(language).find(path, imported.module)
        return self.query.resolver.unit(home, language) if isinstance(home, str) else None

    # Whether a candidate suits the way in which the file uses the name

    @cached_property
    def _usage(self) -> _Usage:
        unit, members = self.unit, set()
        sites = [site for site in unit.facts.sites(self.name) if site.role != Role.DECLARE]
        names = {site: expr for site in sites if isinstance(expr := unit.exprs[site.node], Name)}
        for site in (site for site in names if self.rules.text.startswith(b".", site.end)):
            for after in unit.facts.sites_between(site.end + 1, site.end + 2):
                is_read = after.role in (Role.READ, Role.CALL)
                if is_read and isinstance(member := unit.exprs[after.node], Member):
                    members.update([] if is_mark(member.name) else [member.name])
        is_called = any(site.role == Role.CALL for site in names)
        return _Usage(members, is_called, all(name.space == TYPE for name in names.values()))

    def _fits(self, imported: Import) -> bool:
        """`datetime.now()` needs the class, and `datetime.timedelta` the module."""
        resolver, usage, module = self.query.resolver, self._usage, self._module_of(imported)
        if module is None or module.language.computed_types or imported.members[1:]:
            return True
        if not imported.members:
            return imported.module.startswith(f"{self.name}.") or self._suits_module(module)
        found = modules.module_member(resolver, module, imported.members[0])
        if not found.hits:
            return True
        if all(hit.decl.number == MODULE_BINDING for hit in found.hits):
            return self._suits_module(found.hits[0].decl.unit)
        # Only of the standard library are all the members known.
        if module.is_ours or not self.query.installed(module.language).is_standard(module.path):
            return True
        values = resolver.values_of(found)
        return all(resolver.member(values, member).hits for member in usage.members)

    def _suits_module(self, module: Unit) -> bool:
        resolver, usage = self.query.resolver, self._usage
        listed = module.scopes[module.facts.exports].names
        unlisted = [member for member in usage.members if member not in listed]
        has_all = all(modules.module_member(resolver, module, each).hits for each in unlisted)
        return has_all and not usage.is_called
