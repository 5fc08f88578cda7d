"""What completion offers of models and querysets, beside what their classes declare."""

from collections.abc import Iterator

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import members, querysets, schema
from lodemap_index.frameworks.python.sketches import takes_fields
from lodemap_index.model.exprs import Call
from lodemap_index.resolve.values import Decl, Instance, Meta, Unit, Value, Values, Variable
from lodemap_index.wiring.code import Code


def member_sources(code: Code, receiver: Value) -> tuple[Values, list[str]]:
    row = receiver.instance if isinstance(receiver, Meta) else receiver
    if isinstance(row, Instance | Variable) and schema.is_model(code, row.decl):
        return (), ["objects"] if isinstance(receiver, Meta) else list(_of_row(code, row.decl))
    rows = querysets.as_rows(code, receiver)
    return (querysets.classes_behind(code, rows) if rows else ()), []


def _of_row(code: Code, model: Decl) -> Iterator[str]:
    for field in names.fields(code, model):
        yield f"{field.binding.name}_id"
        if (call := names.call_in(field)) and "choices" in call.keywords:
            yield members.DERIVED[0].format(field.binding.name)
    yield from (each.spelled(each.relation.accessor) for each in schema.reverses(code, model))


def keywords_of(code: Code, unit: Unit, call: Call) -> list[Decl]:
    """The fields, in `filter(...)` and its like."""
    if not takes_fields(code, unit, call):
        return []
    models = querysets.models_of(code, code.r.value(unit, names.receiver_of(unit, call)))
    fields = [field for model in models for field in names.fields(code, model)]
    return [field for field in fields if schema.is_column(code, field)]
