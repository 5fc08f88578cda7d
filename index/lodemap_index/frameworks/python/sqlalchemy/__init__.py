"""SQLAlchemy, with SQLModel and Flask-SQLAlchemy. This file has the names in strings."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.frameworks.python.sketches import by_receiver
from lodemap_index.frameworks.python.sqlalchemy import mapping, queries
from lodemap_index.model.exprs import Call, Keyword
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, Instance, Resolution, Unit, Value, Values
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import (
    UNKNOWN_MEANING,
    Framework,
    Link,
    Meaning,
    Respell,
    meaning_of,
)

_EVALUATED = ("order_by", "primaryjoin", "secondaryjoin", "foreign_keys", "remote_side")
_OF_OWN = ("validates", "association_proxy", "synonym")
_ATTRIBUTE = re.compile(r"(?<![\w.])[^\W\d]\w*\.\w+")


class SqlAlchemy(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        is_own = code.snapshot.has("lib/sqlalchemy/__init__.py")
        return is_library(code, "sqlalchemy") and not is_own

    def member(self, code: Code, receivers: Values, name: str, found: Resolution) -> Resolution:
        return by_receiver(code, receivers, name, found, queries.member_of)

    def member_sources(self, code: Code, receiver: Value) -> tuple[Values, list[str]]:
        return queries.member_sources(code, receiver)

    def resolution(self, code: Code, unit: Unit, expr: int, found: Resolution) -> Resolution:
        if not found.decls and isinstance(use := unit.exprs[expr], Keyword):
            return queries.keyword(code, unit, use, found)
        return found

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        call = unit.exprs[expr]
        return queries.result(code, unit, call, found) if isinstance(call, Call) else found

    def reads(self, code: Code, path: str) -> bool:
        return names.is_current(code, path) and code.mentions(
            path, *mapping.RELATIONSHIPS, *_OF_OWN
        )

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for call in code.terms(path).of_kind("call", *mapping.RELATIONSHIPS, "backref", *_OF_OWN):
            if call.enclosing("class"):
                yield from _of_own(call) if call.text in _OF_OWN else _of_relationship(call)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_named = decl.is_member or mapping.is_mapped(code, decl)
        return (decl.binding.name,) if is_named else ()

    def generated(self, code: Code, decl: Decl) -> dict[str, Respell]:
        return {each.backref: None for each in mapping.relationship(code, decl) if each.backref}

    def rename_warning(self, code: Code, decl: Decl) -> str:
        if not decl.is_member or not decl.owner or not mapping.is_mapped(code, decl.owner):
            return ""
        maker, call = mapping.maker_of(decl), names.assigned(code, decl)
        is_column = maker in mapping.COLUMNS or (
            decl.binding.type >= 0 and decl.binding.kind == "field"
        )
        stated = call.argument(0, "name") if call and maker in mapping.COLUMNS else None
        if not is_column or maker in mapping.RELATIONSHIPS or (stated and stated.kind == "text"):
            return ""
        return f"{decl.binding.name} names a column; add a migration for it"


def _of_relationship(call: Term) -> Iterator[Link]:
    for text in names.texts_in(call.argument(0, "argument") if call.text != "backref" else None):
        for start, end, word in names.pieces(text, names.LAST_WORD):
            yield Link(call.path, start, end, word, partial(_model, text.text))
    for text in names.texts_in(call.keyword("back_populates")):
        yield Link(call.path, text.at, text.text_end, text.text, partial(_other_side, call, text))
    for text in (text for key in _EVALUATED for text in names.texts_in(call.keyword(key))):
        for start, end, written in names.pieces(text, _ATTRIBUTE):
            model, name = written.split(".")
            yield Link(call.path, start, start + len(model.encode()), model, partial(_model, model))
            yield Link(
                call.path, end - len(name.encode()), end, name, partial(_of_model, model, name)
            )


def _of_own(call: Term) -> Iterator[Link]:
    given = call.arguments if call.text == "validates" else call.arguments[:1]
    for text in (text for each in given for text in names.texts_in(each)):
        yield Link(call.path, text.at, text.text_end, text.text, partial(_own, call, text.text))


def _model(name: str, code: Code) -> Meaning:
    found = mapping.named(code, name)
    return Meaning(found, (), len(found) == 1) if found else UNKNOWN_MEANING


def _member(code: Code, models: Collection[Decl], name: str) -> Meaning:
    found = code.r.member(tuple(map(Instance, models)), name) if len(models) == 1 else None
    return meaning_of(found) if found and found.decls else UNKNOWN_MEANING


def _of_model(model: str, name: str, code: Code) -> Meaning:
    return _member(code, mapping.named(code, model), name)


def _other_side(call: Term, name: Term, code: Code) -> Meaning:
    above = call.parent
    fields = code.decls(above.parts[0]) if above and above.kind == "assignment" else []
    targets = [each.target for field in fields for each in mapping.relationship(code, field)]
    return _member(code, targets, name.text)


def _own(call: Term, name: str, code: Code) -> Meaning:
    is_theirs = code.name_in(call, "sqlalchemy")
    return _member(code, code.decls(call.enclosing("class")) if is_theirs else [], name)


FRAMEWORK = SqlAlchemy()
