"""The types that Active Record gives: `Book.find(1)`, `Book.where(...).first`, `book.author`.

An association also uses the class that it leads to, whose name its own is made of.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Final, NamedTuple

from lodemap_index.frameworks.ruby.rails.calls import first_of, macros, source_of
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import PACKAGE
from lodemap_index.model.exprs import NONE, Call, Either, Member
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.modules import exported
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Instance,
    LibraryValue,
    Meta,
    Resolution,
    Unit,
    Value,
    Values,
    Variable,
    combine,
    union,
)
from lodemap_index.wiring.code import Code, memoized
from lodemap_index.wiring.embedded import spelled
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning, only_listed
from lodemap_index.wiring.inflection import pascal_case, plural, singular

ENDS: Final = word_set("first last take first! last! take! sample")
"""They give one record, but a list if they are given a count."""
_RELATION: Final = "ActiveRecord::Relation"
_FINDING = word_set(
    "find find_by find_by! find_sole_by sole create create! build find_or_create_by"
    " find_or_create_by! find_or_initialize_by create_or_find_by first_or_create"
    " first_or_initialize find_signed find_signed!"
)
_QUERYING = word_set(
    "all where not or and order reorder limit offset includes preload eager_load joins left_joins"
    " left_outer_joins references distinct merge none unscoped unscope rewhere reverse_order lock"
    " readonly strict_loading excluding load to_a sort_by reverse page per paginate"
)
_ASSOCIATIONS = ("belongs_to", "has_one", "has_many", "has_and_belongs_to_many")
_BASES = ("ActiveRecord::Base", "ApplicationRecord")


class _Model(NamedTuple):
    scopes: frozenset[str]
    associations: Mapping[str, Values]


_NO_MODEL: Final = _Model(frozenset(), {})


class Records(Framework):
    extends_resolver = True

    def reads(self, code: Code, path: str) -> bool:
        return code.language_of(path) == "ruby" and code.mentions(path, *_ASSOCIATIONS)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for call in code.terms(path).of_kind("call", *_ASSOCIATIONS):
            name = _class_name(call).rpartition("::")[2]
            given, meaning = call.keyword("class_name", "source_type"), partial(_meaning, call)
            if not name or call.receiver or not call.enclosing("class"):
                continue
            if given is None:
                # The link is on the macro, since the symbol names methods and a column as well.
                yield Link(path, call.at, call.text_end, name, meaning, only_listed)
            elif given.kind == "text":
                yield Link(path, given.text_end - len(name.encode()), given.text_end, name, meaning)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_class = decl.binding.kind == "class" and decl.unit.language.name == "ruby"
        return (decl.binding.name,) if is_class else ()

    def linking(self, code: Code, decl: Decl) -> Iterable[str]:
        if not self.spellings(code, decl):
            return ()
        word = _underscored(decl.binding.name)
        return [path for path in code.files("ruby", word, plural(word)) if self.reads(code, path)]

    def rename_warning(self, code: Code, decl: Decl) -> str:
        if not self.spellings(code, decl) or _model(code, decl) is _NO_MODEL:
            return ""
        return (
            f"Rails finds {decl.unit.path} by the name {decl.binding.name}, and may so find"
            " a table, partials, routes, fixtures and the values of type columns"
        )

    def resolution(self, code: Code, unit: Unit, expr: int, found: Resolution) -> Resolution:
        """A call of a method that nothing declares."""
        result = unit.exprs[expr]
        if found != UNRESOLVED or not isinstance(result, Either) or result.otherwise != NONE:
            return found
        call, callee = unit.exprs[result.then], unit.exprs[result.test]
        callee = unit.exprs[callee.test] if isinstance(callee, Either) else callee
        if not isinstance(call, Call) or not isinstance(callee, Member):
            return found
        if call.args and callee.name in ENDS:
            return found
        values = result_of(code, code.r.value(unit, callee.base), callee.name)
        return found if values == UNKNOWN_VALUES else Resolution((), values)

    def member(self, code: Code, receivers: Values, name: str, found: Resolution) -> Resolution:
        """A relation passes calls on to its model's class, and may be extended with any others."""
        models = [model for each in receivers if (model := _listed(each))]
        if not models:
            return found
        passed_on = [code.r.member((Meta(Instance(model)),), name) for model in models]
        others = [found] if len(models) < len(receivers) else []
        return combine([*others, *[each if each.decls else UNRESOLVED for each in passed_on]])


def result_of(code: Code, receivers: Values, name: str) -> Values:
    return union(_result(code, each, name) for each in receivers) or UNKNOWN_VALUES


def _result(code: Code, receiver: Value, name: str) -> Values:
    held = receiver.instance if isinstance(receiver, Meta) else receiver
    decl = held.decl if isinstance(held, Instance | Variable) else _listed(receiver)
    if decl is None or not decl.is_ours or (model := _model(code, decl)) is _NO_MODEL:
        return UNKNOWN_VALUES
    if isinstance(receiver, Instance | Variable):
        return (receiver,) if name == "reload" else model.associations.get(name, UNKNOWN_VALUES)
    if name in _QUERYING or name in model.scopes:
        return _relation((Instance(decl),))
    is_one = name in _FINDING or name in ENDS or name.startswith("find_by_")
    return (Instance(decl),) if is_one and name != "find_by_sql" else UNKNOWN_VALUES


def _underscored(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _relation(records: Values) -> Values:
    return (LibraryValue(_RELATION, (records,)),)


def _listed(value: Value) -> Decl | None:
    """The model of a relation."""
    is_relation = isinstance(value, LibraryValue) and value.name == _RELATION
    record = value.args[0][0] if isinstance(value, LibraryValue) and is_relation else None
    return record.decl if isinstance(record, Instance) else None


@memoized(_NO_MODEL)
def _model(code: Code, decl: Decl) -> _Model:
    if decl.binding.kind != "class" or not decl.binding.name:
        return _NO_MODEL
    ours = [each for each in ancestry(code.r, decl).classes if each.is_ours]
    if not any(code.mentions(each.unit.path, *_BASES) for each in ours):
        return _NO_MODEL
    holders = [term for each in reversed(ours) if (term := code.term_of(each))]
    if not any(holder.type and source_of(code, holder.type) in _BASES for holder in holders):
        return _NO_MODEL
    calls = [call for each in holders for call in macros(each, *_ASSOCIATIONS, "scope")]
    named = {spelled(first_of(call)): call for call in calls}
    return _Model(
        frozenset([name for name, call in named.items() if call.text == "scope"]),
        {name: _associated(code, c) for name, c in named.items() if c.text != "scope"},
    )


def _associated(code: Code, call: Term) -> Values:
    if (decl := _class_of(code, call)) is None:
        return UNKNOWN_VALUES
    return _relation((Instance(decl),)) if call.text.endswith("many") else (Instance(decl),)


def _class_name(call: Term) -> str:
    """Of an association; empty if that depends on the data, or on another association."""
    name, given = spelled(first_of(call)), call.keyword("class_name", "source_type")
    if call.keyword("polymorphic") or (
        call.keyword("through") and call.keyword("source") and not given
    ):
        return ""
    return spelled(given) or pascal_case(singular(name) if call.text.endswith("many") else name)


def _class_of(code: Code, call: Term) -> Decl | None:
    written = _class_name(call)
    for package, last in _readings(code, call, written) if written else ():
        unit = code.r.unit(PACKAGE + package, BY_DIALECT["ruby"])
        if found := exported(code.r, unit, last).decls:
            return found[0]
    return None


def _meaning(call: Term, code: Code) -> Meaning:
    return Meaning((decl,)) if (decl := _class_of(code, call)) else UNKNOWN_MEANING


def _readings(code: Code, call: Term, written: str) -> Iterator[tuple[str, str]]:
    """A class's name is looked for from the model outwards."""
    around, holder = list[str](), call.enclosing("class")
    while holder is not None and not written.startswith("::"):
        head = code.text(call.path)[holder.start : holder.text_end].decode(errors="replace")
        around[:0], holder = head.split()[-1].strip(":").split("::"), holder.enclosing("class")
    *modules, last = written.strip(":").split("::")
    yield from ((".".join(around[:n] + modules), last) for n in range(len(around), -1, -1))


FRAMEWORK = Records()
