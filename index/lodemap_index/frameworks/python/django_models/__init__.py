"""Django's models: what they generate, and the strings and keywords that name their fields.

`schema.py` reads the models. `querysets.py`, `members.py` and `expressions.py` give the resolver
its types. `lookups.py` and `options.py` find the links, whose steps `paths.py` follows.
"""

from collections.abc import Collection, Iterator
from functools import partial

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import (
    completion,
    expressions,
    lookups,
    members,
    options,
    schema,
)
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.frameworks.python.sketches import by_receiver
from lodemap_index.model.exprs import Call, Keyword, Member, Typed
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import UNKNOWN_VALUES, Decl, Resolution, Unit, Value, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import Framework, Link, Respell


class DjangoModels(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        return is_library(code, "django")

    def member(self, code: Code, receivers: Values, name: str, found: Resolution) -> Resolution:
        return by_receiver(code, receivers, name, found, members.member_of)

    def member_sources(self, code: Code, receiver: Value) -> tuple[Values, list[str]]:
        return completion.member_sources(code, receiver)

    def keywords_of(self, code: Code, unit: Unit, call: Call) -> list[Decl]:
        return completion.keywords_of(code, unit, call)

    def resolution(self, code: Code, unit: Unit, expr: int, found: Resolution) -> Resolution:
        if isinstance(use := unit.exprs[expr], Member | Keyword):
            return expressions.resolution(code, unit, use, found)
        return found

    def value(self, code: Code, unit: Unit, expr: int, found: Values) -> Values:
        if isinstance(made := unit.exprs[expr], Call):
            return expressions.result(code, unit, made, found)
        if isinstance(made, Typed):
            return expressions.annotated(code, unit, expr, made, found)
        if found == UNKNOWN_VALUES and (
            parameter := names.untyped_parameter(code, unit, expr, members.PARAMETERS)
        ):
            return members.given_to(code, parameter) or found
        return found

    def reads(self, code: Code, path: str) -> bool:
        return names.is_current(code, path)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        yield from lookups.links(code, path)
        yield from options.links(code, path)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        owner = decl.owner if decl.is_member else decl
        is_named = owner and owner.binding.kind == "class" and _may_be_named(code, owner)
        return (decl.binding.name,) if is_named else ()

    def linking(self, code: Code, decl: Decl) -> list[str]:
        if not self.spellings(code, decl):
            return []
        words = [decl.binding.name, *self.generated(code, decl)]
        pieces = [piece.encode() for word in words for piece in (f"{word}__", f"__{word}")]
        pieces += [f" {hook}{words[0]} ".encode() for hook in options.HOOKS]
        found = code.snapshot.code_having(*pieces)
        # These may declare the name too, so the resolver would seem to explain it.
        holding = code.snapshot.mentioning(words[0])
        found += [p for p in holding if code.mentions(p, "Meta") and code.mentions(p, "model")]
        return [path for path in found if self.reads(code, path)]

    def generated(self, code: Code, decl: Decl) -> dict[str, Respell]:
        return _generated(code, decl)

    def rename_warning(self, code: Code, decl: Decl) -> str:
        name = decl.binding.name
        if not schema.is_column(code, decl):
            return ""
        return f"{name} names a column, and may name an input or a key; add a migration for it"


@remembered
def _may_be_named(code: Code, owner: Decl) -> bool:
    """Whether a class is a model or has one, or gives its members to such a class."""

    def is_one(decl: Decl) -> bool:
        return schema.is_model(code, decl) or bool(members.models_held(code, decl))

    return is_one(owner) or any(map(is_one, subtypes_of(code.r, owner)))


@remembered
def _generated(code: Code, decl: Decl) -> dict[str, Respell]:
    found: dict[str, Respell] = {}
    if decl.binding.kind == "class" and schema.is_model(code, decl):
        for pattern in (p for r in schema.relations(code, decl) for p in (r.accessor, r.query)):
            if schema.CLASS in pattern:
                respell = partial(_after_class, pattern)
                found[respell(decl.binding.name)] = respell
    elif schema.is_column(code, decl):
        patterns = list(members.DERIVED)
        for relation in schema.relation(code, decl):
            patterns += [] if relation.is_to_many else ["{}_id"]
            given = {relation.accessor, relation.query} - {decl.binding.name}
            found |= dict.fromkeys(sorted(filter(str.isidentifier, given)))
        found |= {pattern.format(decl.binding.name): pattern.format for pattern in patterns}
    return found


def _after_class(pattern: str, name: str) -> str:
    return pattern.replace(schema.CLASS, name.lower())


FRAMEWORK = DjangoModels()
