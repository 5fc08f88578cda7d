"""Follow a path of fields from a model, such as `author__name__startswith`."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import querysets, schema
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, Instance
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning

Models = Callable[[Code], Sequence[Decl]]
"""Those that a path starts from; none if they are not known."""

_PATH = re.compile(r"[-^=@$]?\w+(?:\.\w+)*")
_STEP = re.compile(r"(?:(?<=__)|(?<!\w))_?[^\W_]+(?:_[^\W_]+)*(?:_(?!_))?")


class Step(NamedTuple):
    decls: tuple[Decl, ...] = ()
    leads_to: Sequence[Decl] = ()
    is_last: bool = False
    """Whether all that follows is a lookup, a transform or a key, and so no name of ours."""


Stepper = Callable[[Code, Decl, str], Step | None]


def in_query(code: Code, model: Decl, name: str) -> Step | None:
    if field := names.field_named(code, model, name) or schema.key_named(code, model, name):
        for relation in schema.relation(code, field):
            return Step((field,), relation.targets)
        call = names.call_in(field)
        maker = names.library_name(code, field.unit, call.callee) if call else ""
        return Step((field,), (), maker.startswith("django.") and "Generic" not in maker)
    if name in ("pk", "id") or (not model.is_ours and name in names.own_names(model)):
        return Step(is_last=True)
    found = [e for e in schema.reverses(code, model) if e.spelled(e.relation.query) == name]
    decls = tuple(dict.fromkeys(each.named_after(each.relation.query) for each in found))
    return Step(decls, [each.source for each in found]) if found else None


def by_attribute(code: Code, model: Decl, name: str) -> Step | None:
    """As `prefetch_related` and a serializer go: also through methods, and by reverse accessors."""
    found = code.r.member((Instance(model),), name)
    values = code.r.values_of(found)
    models = schema.models_in(code, values) or querysets.models_of(code, values)
    return Step(tuple(found.decls), models) if found.decls else in_query(code, model, name)


def links_in(term: Term, models: Models, stepper: Stepper = in_query) -> Iterator[Link]:
    """One for each step of a string or a keyword."""
    steps = list(names.pieces(term, _STEP)) if _PATH.fullmatch(term.text) else []
    for count, (start, end, name) in enumerate(steps, 1):
        path = [each for _, _, each in steps[:count]]
        yield Link(term.path, start, end, name, partial(_meaning, models, stepper, path))


def _meaning(models: Models, stepper: Stepper, path: list[str], code: Code) -> Meaning:
    each = [_follow(code, model, stepper, path) for model in models(code)]
    decls = tuple(dict.fromkeys(decl for meaning in each for decl in meaning.decls))
    if not each:
        return UNKNOWN_MEANING
    is_one = len({(decl.unit, decl.binding.scope) for decl in decls}) <= 1
    return Meaning(decls, (), is_one and all(meaning.is_certain for meaning in each))


def _follow(code: Code, model: Decl, stepper: Stepper, path: list[str]) -> Meaning:
    if (step := stepper(code, model, path[0])) is None:
        return UNKNOWN_MEANING
    if not path[1:]:
        return Meaning(step.decls)
    if step.is_last:
        return Meaning()
    return _meaning(lambda code: step.leads_to, stepper, path[1:], code)
