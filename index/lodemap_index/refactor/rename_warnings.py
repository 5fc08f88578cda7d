"""Say why something outside the workspace may rely on a name that is being changed.

Such a doubt is about the declaration itself, which is renamed, so it is no use left at a line.
"""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, partial

from msgspec.structs import replace

from lodemap_base.errors import Refusal, quoted
from lodemap_index.db.query import Query
from lodemap_index.files.is_test import is_test_file
from lodemap_index.model.declarations import (
    CLASS_KINDS,
    DATA_KINDS,
    FUNCTION_KINDS,
    MODULE_SCOPE,
    Flag,
)
from lodemap_index.model.exprs import NONE
from lodemap_index.model.facts import Role
from lodemap_index.model.locations import printable
from lodemap_index.navigation import places
from lodemap_index.navigation.library_calls import Handover, LibraryCalls
from lodemap_index.navigation.library_lookups import may_look_up
from lodemap_index.navigation.references import alike, uses_in_code
from lodemap_index.navigation.registration import annotations_of
from lodemap_index.navigation.unseen_callers import loader_of
from lodemap_index.refactor.flows import library_value_used_as
from lodemap_index.refactor.overlay import Overlay, edit_rules_of
from lodemap_index.refactor.possible_uses import functions_taking
from lodemap_index.refactor.splices import line_at
from lodemap_index.resolve.ancestry import ancestry, extended_by
from lodemap_index.resolve.family import is_constructor, sets_a_librarys_member
from lodemap_index.resolve.implementations import implementations
from lodemap_index.resolve.library_bases import LibraryBase, library_bases
from lodemap_index.resolve.relatives import Relatives
from lodemap_index.resolve.structural_types import embedders
from lodemap_index.resolve.uses import Use
from lodemap_index.resolve.values import Decl, Instance, LibraryValue
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.links import links_to, remark_on

_OVERRIDE = re.compile(rb"\boverride\s|@(?:typing(?:_extensions)?\.)?[Oo]verride\b")
_AMBIENT = re.compile(rb"declare\s+(?:global\b|module\s*[\"'])")
_ASSERTED_TYPE = re.compile(rb"\s*(?:var\s+)?_\s+(\w+\.\w+)\s*=")
_READS = (Role.READ, Role.CALL, Role.IMPORT)
_MOST_BASES = 3


def check_may_be_renamed(query: Query, family: Collection[Decl], name: str) -> None:
    members = [d for d in family if d.is_member and not d.binding.flags & Flag.ATTACHED]
    if any(map(partial(sets_a_librarys_member, query.resolver), family)):
        raise Refusal(
            f"{quoted(name)} is declared by a library's class, so it has to keep its name"
        )
    if members and all(_says_it_overrides(query, decl) for decl in members):
        raise Refusal(
            f"{quoted(name)} overrides a member that is declared outside the workspace,"
            " so it has to keep its name"
        )


def rename_warnings(overlay: Overlay, family: Collection[Decl], name: str, new: str) -> list[str]:
    """The first reason alone, as one is enough to make someone look."""
    reason = next(_Reasons(overlay, family, name, new).all(), None)
    return [reason] if reason else []


def _says_it_overrides(query: Query, decl: Decl) -> bool:
    symbol, owner = places.symbol_of(query, decl), decl.owner
    if symbol is None or owner is None:
        return False
    if edit_rules_of(query, decl.unit.path).overrides_in_blocks:
        return owner.binding.kind == "extension" and bool(owner.binding.bases)
    return bool(_OVERRIDE.search(query.source(decl.unit.path).data, symbol.start, symbol.at))


def _is_key(member: Decl) -> bool:
    """Whether it is in a literal, as opposed to a class or a type that is written like one."""
    binding, owner = member.binding, member.owner
    is_declared = binding.flags & Flag.OVERLOAD or (
        binding.kind == "field" and binding.type != NONE
    )
    return owner is not None and owner.binding.kind == "object" and not is_declared


def _listed(bases: list[LibraryBase]) -> str:
    names = dict.fromkeys(base.written or "a base that is not known" for base in bases)
    return " or ".join(list(names)[:_MOST_BASES])


class _Reasons:
    def __init__(self, overlay: Overlay, family: Collection[Decl], name: str, new: str) -> None:
        self._overlay, self._query, self._r = overlay, overlay.query, overlay.query.resolver
        self._family = sorted(family, key=lambda decl: (decl.unit.path, decl.binding.at))
        self._name, self._new = name, new
        self._language = self._family[0].unit.language
        self._rules = self._language.edit_rules
        self._calls = LibraryCalls(self._query, self._language, self._family[0].unit.path)
        self._members = [decl for decl in self._family if decl.is_member]

    def all(self) -> Iterator[str]:
        for decl in self._family:
            yield from self._of_declaration(decl)
        yield from self._of_parameters()
        if self._members:
            yield from self._of_members()

    @cached_property
    def _uses(self) -> list[Use]:
        return self._uses_of(self._family)

    @cached_property
    def _is_read(self) -> bool:
        return any(use.role in _READS for use in self._uses)

    def _uses_of(self, decls: Collection[Decl]) -> list[Use]:
        return [use for each in alike(decls) for use in uses_in_code(self._query, each).certain]

    def _owners(self, members: Collection[Decl]) -> list[Decl]:
        """The types that declare or inherit some members."""
        relatives = Relatives(self._r)
        relatives.meeting(members)
        wholes = [whole for m in members if m.owner for whole in extended_by(self._r, m.owner)]
        return list(dict.fromkeys([*wholes, *relatives.heirs]))

    def _at(self, found: Handover) -> str:
        return found.place(self._query)

    # Any declaration

    def _of_declaration(self, decl: Decl) -> Iterator[str]:
        name, path, binding = self._name, decl.unit.path, decl.binding
        if remark := remark_on(Code(self._query), decl):
            yield remark
        if self._was_a_test(decl, name) and not self._was_a_test(decl, self._new):
            yield f"{self._new} is no test's name, so test runners will pass it over"
        if binding.kind == "class" and (models := self._rules.named_heirs):
            bases = [b for b in library_bases(self._r, [decl], "") if models.search(b.written)]
            if bases:
                yield f"{_listed(bases)} may name a table, a relation or a template after {name}"
        is_top = decl.owner is None and binding.symbol != NONE
        if is_top and self._rules.is_found_by_name(path, name):
            yield f"the language or a framework may look for {name} in {printable(path)} by name"
        if binding.kind in ("interface", "namespace") and self._may_merge_with_a_librarys(decl):
            yield f"{name} may add to a library's type of that name"

    def _may_merge_with_a_librarys(self, decl: Decl) -> bool:
        unit, at = decl.unit, decl.binding.at
        key = self._rules.open_scope
        if key and unit.scopes[MODULE_SCOPE].merge_key == key:
            return True
        augmented = [self._r.site(unit, s) for s in unit.facts.sites_at(at) if s.role == Role.READ]
        if any(found.decls for found in augmented):
            return False
        text = self._query.snapshot.source(unit.path).data
        if not _AMBIENT.search(text, 0, at):
            return False
        starts = self._overlay.syntax(unit.path, text).starts_around(at)
        return any(_AMBIENT.match(text, start) for start in starts)

    def _was_a_test(self, decl: Decl, name: str) -> bool:
        """Whether a runner would collect a declaration, if it had this name."""
        path, rules = decl.unit.path, self._language.test_rules
        symbol = places.symbol_of(self._query, decl) if is_test_file(path) else None
        if symbol is None:
            return False
        source = self._query.source(path)
        head = source.text(symbol.start, symbol.at)
        if symbol.kind == "class" and rules.is_test_class is not None:
            return rules.is_test_class(
                name, head, source.text(symbol.name_end, symbol.signature[1])
            )
        is_function = symbol.kind in ("function", "method")
        return is_function and rules.is_test(path, replace(symbol, name=name), head)

    # Parameters

    def _of_parameters(self) -> Iterator[str]:
        name, unnamed = self._name, Flag.RECEIVER | Flag.REST | Flag.KEYWORD_REST
        params = [decl for decl in self._family if not decl.binding.flags & unnamed]
        if not (functions := functions_taking(params)):
            return
        for param in params:
            sites = param.unit.facts.sites_at(param.binding.at)
            if any(s.role == Role.READ and self._r.site(param.unit, s).open for s in sites):
                yield f"the test runner fills {name} by its name"
        function, methods = functions[0].binding.name, [f for f in functions if f.is_member]
        owners = self._owners(methods)
        if not any(map(is_constructor, methods)) and (bases := self._overridden(methods, owners)):
            yield f"{_listed(bases)} may call {function} with the keyword {name}"
        if methods and function == self._language.call_member:
            yield f"an instance may stand in for a function whose callers pass {name} by keyword"
        passed = owners if any(map(is_constructor, methods)) else functions
        paths = [use.path for use in self._uses_of(passed) if use.role == Role.READ]
        if found := self._calls.given(functions if passed is functions else (), paths):
            yield f"{function} is given to {self._at(found)}, which may pass {name} by keyword"

    # Members

    def _of_members(self) -> Iterator[str]:
        name, rules, members = self._name, self._rules, self._members
        owners = self._owners(members)
        fields = [m for m in members if m.binding.kind in DATA_KINDS]
        is_accessor = bool(rules.accessors and rules.accessors.fullmatch(name))
        is_compiled_field = len(fields) == len(members) and self._language.semantics.static_types
        if rules.implicit_fields and fields and rules.implicit_fields.fullmatch(name):
            yield f"the language or its library may read {name} by that name"
        # Kotlin's operators also call methods that are written in Java.
        callers = (self._language, *self._query.peers(self._language))
        implicit = filter(None, (each.edit_rules.implicit_members for each in callers))
        if not is_compiled_field and any(each.fullmatch(name) for each in implicit):
            yield f"the language or its library may use {name} by that name"
        if fields and rules.is_public(name) and not rules.is_public(self._new):
            yield f"{self._new} is not exported, so encoders and templates will not see it"
        if self._language.structural:
            yield from self._of_implicit_interfaces(owners) if not fields else ()
        else:
            yield from self._of_heirs(owners)
            yield from self._of_loose_members(owners)
        if fields or is_accessor:
            yield from self._of_data(owners)
        is_test = any(self._was_a_test(member, name) for member in members)
        if is_accessor and not self._is_read and not is_test:
            yield f"nothing here calls {name}, so a library may find it as a property's accessor"

    def _overridden(self, methods: list[Decl], owners: list[Decl]) -> list[LibraryBase]:
        """The libraries' types that may declare some methods, or look for them."""
        methods = [method for method in methods if not method.binding.flags & Flag.PRIVATE]
        if not methods or self._rules.overrides_are_marked:
            return []
        name, first = methods[0].binding.name, methods[0]
        if self._was_a_test(first, name):
            return []
        bases = library_bases(self._r, owners, name, methods)
        if bases and not bases[0].has_member and all(map(self._would_be_marked, methods)):
            return []
        is_plain = not any(annotations_of(self._query, method) for method in methods)
        return [base for base in bases if base.has_member] or [
            base
            for base in bases
            if not (base.read and is_plain and not self._language.semantics.static_types)
            or may_look_up(self._query, base.read, name)
        ]

    def _would_be_marked(self, method: Decl) -> bool:
        """Whether the project's habit shows that a method overrides nothing of a library's."""
        mark, owner = self._rules.override_mark, method.owner
        # A library may implement an interface, by the names of its methods.
        if not mark or owner is None or owner.binding.kind == "interface":
            return False
        marking = self._query.mentioning(mark, self._language)
        return method.unit.path in marking or (bool(marking) and self._is_read)

    def _of_heirs(self, owners: list[Decl]) -> Iterator[str]:
        name, members = self._name, self._members
        methods = [m for m in members if self._is_method(m)]
        if bases := self._overridden(methods, owners):
            if bases[0].has_member:
                yield f"{name} overrides a member of {_listed(bases)}, which keeps its name"
            if all(base.read for base in bases):
                yield f"{name} overrides nothing, but {_listed(bases)} may find it by its name"
            yield f"{name} may override a member of {_listed(bases)}, or be found by its name there"
        if methods or self._language.semantics.static_types:
            return
        named = [owner for owner in owners if owner.binding.kind in CLASS_KINDS]
        bases = library_bases(self._r, named, name)
        is_class = any(m.binding.kind in CLASS_KINDS for m in members)
        if bases and (bases[0].has_member or is_class or not self._is_read):
            yield f"{_listed([b for b in bases if b.has_member] or bases)} may read {name} by name"
        outer = [owner.owner for owner in named if owner.is_member and owner.owner]
        if outer and (bases := library_bases(self._r, outer, named[0].binding.name)):
            yield f"{_listed(bases)} may read {named[0].binding.name}.{name} by name"

    def _is_method(self, member: Decl) -> bool:
        is_in_literal = member.owner is not None and member.owner.binding.kind == "object"
        symbol = places.symbol_of(self._query, member)
        kind = symbol.kind if symbol else member.binding.kind  # A field may hold a function.
        return kind in FUNCTION_KINDS and not is_in_literal

    def _of_loose_members(self, owners: list[Decl]) -> Iterator[str]:
        """In a dynamic language, a library may ask any value that it gets for a member."""
        name, r = self._name, self._r
        if self._language.semantics.static_types or name.startswith("_"):
            return
        keys = list(filter(_is_key, self._members))
        for key in keys:
            expected = r.resolve(key.unit, key.binding.implements)
            if (expected.installed or not expected.hits) and not expected.open:
                yield f"{name} is a key of a literal that a library's type, function or table takes"
        is_shape = self._language.subscripts_members and any(
            owner.binding.kind in ("interface", "object") for owner in owners
        )
        if any(self._was_a_test(member, name) for member in self._members):
            return
        is_own = any(use.role in _READS and not is_test_file(use.path) for use in self._uses)
        if not is_own and (loader := loader_of(self._query, owners)):
            yield f"{loader} may use {name} by that name"
        if self._is_read and not is_shape:
            return
        if is_shape:
            yield from self._of_shapes([o for o in owners if o.binding.kind == "interface"])
        if found := self._calls.given(owners, self._files_with(owners)):
            yield f"{self._at(found)} is given a value with {name}, and may use it by that name"
        if len(keys) == len(self._members) and not self._is_read:
            yield f"nothing here reads the key {name}, so it may be read by a computed name"
        is_linked = any(m.is_certain for _, m in links_to(Code(self._query), (self._members[0],)))
        if not self._is_read and not is_linked and any(map(self._is_method, self._members)):
            yield f"no code is certain to call {name}, so a library may find it by that name"
        is_setting = name.isupper() and any(owner.binding.kind == "class" for owner in owners)
        if is_setting and not self._is_read:
            yield f"no code is certain to read {name}, so a library may find it by that name"

    def _files_with(self, owners: list[Decl]) -> list[str]:
        """Those that are likely to hold values of some types."""
        names = set()
        for owner in owners:
            symbol = places.symbol_of(self._query, owner)
            names.add(symbol.name if symbol else owner.binding.name)
        paths = [p for name in names if name for p in self._query.mentioning(name, self._language)]
        return [*paths, *(owner.unit.path for owner in owners), *(use.path for use in self._uses)]

    def _of_implicit_interfaces(self, owners: list[Decl]) -> Iterator[str]:
        name, r = self._name, self._r
        if not self._rules.is_public(name):
            return
        interfaces = [owner for owner in owners if owner.binding.kind == "interface"]
        # Where only a test's fake implements it, the real thing is someone else's.
        implementers = [owner for owner in owners if owner not in interfaces]
        if any(not is_test_file(each.unit.path) for each in interfaces):
            implementers = [each for each in implementers if not is_test_file(each.unit.path)]
        if not implementers or any(ancestry(r, i).external for i in interfaces):
            yield f"a library's type may implement {name}, and would keep the old name"
        yield from self._of_shapes(interfaces)
        yield from self._of_installed_types(owners, interfaces)
        for use in self._uses_of(owners):
            if taken_for := self._library_type_at(use):
                yield f"{name} may be a method of {taken_for}, which its type is used as"
        if found := self._calls.given(owners, self._files_with(owners)):
            yield f"a value with {name} is given to {self._at(found)}, which may need that method"
        if not self._is_read and (bases := library_bases(r, owners, name)):
            yield f"{name} may stand in for a method of {_listed(bases)}"

    def _of_installed_types(self, owners: list[Decl], interfaces: list[Decl]) -> Iterator[str]:
        name, r = self._name, self._r
        for each in [each for interface in interfaces for each in implementations(r, interface)]:
            if r.member((Instance(each),), name).installed:
                yield f"{each.binding.name} has {name} from a library's type, which keeps the name"
        types = [*owners, *(heir for owner in owners for heir in embedders(r, owner))]
        if found := self._calls.interface_with(name, types, self._files_with(types)):
            wanted = f"{self._query.snapshot.module_name(found.unit.path)}.{found.binding.name}"
            yield f"{name} is a method of {wanted}, which its type would no longer implement"

    def _of_shapes(self, shapes: list[Decl]) -> Iterator[str]:
        if path := library_value_used_as(self._query, shapes):
            yield f"a library's value in {printable(path)} has to have {self._name} by that name"

    def _library_type_at(self, use: Use) -> str:
        """The library's type that a value is declared or returned as, where it is made."""
        text, unit = self._query.source(use.path).data, self._query.unit(use.path)
        if asserted := _ASSERTED_TYPE.match(line_at(text, use.start)):
            end = text.rfind(b"\n", 0, use.start) + asserted.end(1)
            is_read = any(self._r.site(unit, site).installed for site in unit.facts.sites_at(end))
            return "" if is_read else asserted[1].decode()
        around = self._query.outline(use.path).around(use.start)
        if around is None or not text.startswith((b"{", b"(", b")"), use.end):
            return ""
        if around.kind in FUNCTION_KINDS and use.start < around.signature[1]:
            return ""
        binding = unit.bindings[around.binding]
        values = self._r.value(unit, binding.value if binding.type == NONE else binding.type)
        parts = [
            v for each in values if isinstance(each, Instance) for p in each.items or () for v in p
        ]
        names = [value.name for value in (*values, *parts) if isinstance(value, LibraryValue)]
        return next(filter(self._rules.is_public, names), "")

    def _of_data(self, owners: list[Decl]) -> Iterator[str]:
        name, rules = self._name, self._rules
        for enum in [owner for owner in owners if owner.binding.kind == "enum"]:
            if found := self._calls.looked_up(enum):
                yield f"{self._at(found)} goes by the names of {enum.binding.name}'s constants"
        is_seen = rules.is_public(name) or rules.is_public(self._new)
        is_seen = is_seen and not all(map(self._has_outer_name, self._members))
        if is_seen and (found := self._calls.serialised(owners)):
            yield f"{self._at(found)} may read or set {name} by its name"

    def _has_outer_name(self, field: Decl) -> bool:
        """Whether it is serialised under a name of its own, or not at all."""
        symbol, mark = places.symbol_of(self._query, field), self._rules.outer_name
        text = self._query.source(field.unit.path).data
        return bool(symbol and mark and mark.search(text, symbol.start, symbol.end))
