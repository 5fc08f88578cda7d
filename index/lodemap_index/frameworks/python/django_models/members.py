"""The members that Django gives to models, and to the views, forms and admins of a model."""

import re
from typing import Final

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import querysets, schema
from lodemap_index.frameworks.python.sketches import (
    held,
    holding,
    installed_classes,
    plain_member,
    sketch,
    sketched_member,
    with_values,
)
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import Flag
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import in_classes
from lodemap_index.resolve.library_bases import library_bases
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import (
    EXTERNAL_VALUES,
    UNKNOWN_VALUES,
    Decl,
    Instance,
    Meta,
    Resolution,
    Value,
    Values,
    Variable,
    combine,
)
from lodemap_index.wiring.code import Code, memoized

DERIVED: Final = ("get_{}_display", "get_next_by_{}", "get_previous_by_{}")
"""The methods that a field gives its model."""
HELD: Final = frozenset(
    {"object", "instance", "object_list", "get_object", "get_queryset", "filter_queryset", "save"}
)
_STATING = ("model", "queryset")
_DERIVED = re.compile("|".join(pattern.format(r"(\w+)") for pattern in DERIVED))
_MANAGERS = ("objects", "_default_manager", "_base_manager")
_HAVING_A_MODEL = re.compile(r"View|Inline|Admin|Object")
_GIVEN_ROWS = ("queryset", "qs")
_GIVEN_A_ROW = ("obj", "instance")
PARAMETERS: Final = (*_GIVEN_ROWS, *_GIVEN_A_ROW)
_CALLED_WITH_A_ROW = re.compile(r"get_\w+|to_representation|update")


def member_of(code: Code, receiver: Value, name: str) -> Resolution | None:
    instance = receiver.instance if isinstance(receiver, Meta) else receiver
    if not isinstance(instance, Instance | Variable):
        return None
    if schema.is_model(code, instance.decl):
        found = (_of_class if isinstance(receiver, Meta) else _of_row)(code, instance, name)
        if found is None and isinstance(instance, Instance) and not instance.decl.is_ours:
            user = installed_classes(code, instance, [schema.AUTH_USER])
            return sketched_member(code, instance, name, user)
        return found
    if isinstance(receiver, Meta):
        return None
    if rows := querysets.as_rows(code, receiver):
        return querysets.member_of(code, rows, name)
    if name not in HELD and name not in _STATING:
        return None
    plain = plain_member(code, receiver, name)
    found = of_holder(code, instance.decl, name, plain) if name in HELD else None
    # `self` may be of a class below, which has another model.
    if isinstance(receiver, Variable) and (heirs := _with_other_models(code, instance.decl)):
        each = [found or plain, *(code.r.member((heir,), name) for heir in heirs)]
        return with_values(found or plain, code.r.values_of(combine(each)))
    return found


@memoized(())
def _with_other_models(code: Code, owner: Decl) -> tuple[Instance, ...]:
    below = subtypes_of(code.r, owner) if (own := models_held(code, owner)) else ()
    return tuple(Instance(each) for each in below if models_held(code, each) != own)


def _of_class(code: Code, model: Instance | Variable, name: str) -> Resolution | None:
    if field := names.declared(code, model.decl, name):
        for parts in querysets.parts_of(code, field):
            return holding([field], (querysets.manager(code, (model,), parts),))
    elif name in _MANAGERS or name.endswith("_objects"):
        parts = querysets.default_parts(code, [model.decl] if name == "_default_manager" else [])
        values = (querysets.manager(code, (model,), parts),)
        return with_values(plain_member(code, Meta(model), name), values)
    return None


def _of_row(code: Code, row: Instance | Variable, name: str) -> Resolution | None:
    model = row.decl
    if member := names.declared(code, model, name):
        for relation in schema.relation(code, member):
            values = _related(code, relation.targets, relation.is_to_many)
            return with_values(plain_member(code, row, name), values)
        return None
    if key := schema.key_named(code, model, name):
        return holding([key], EXTERNAL_VALUES)
    derived = _DERIVED.fullmatch(name)
    if derived and (field := names.field_named(code, model, derived[derived.lastindex or 0])):
        return holding([field], EXTERNAL_VALUES if derived[1] else UNKNOWN_VALUES)
    if name.startswith("_") or name in ("pk", "id", "save", "delete"):
        return None
    found = [
        holding(
            [each.named_after(each.relation.accessor)],
            _related(code, (each.source,), each.relation.kind != "OneToOneField"),
        )
        for each in schema.reverses(code, model)
        if each.spelled(each.relation.accessor) == name
    ]
    return combine(found) if found else None


def _related(code: Code, models: tuple[Decl, ...], are_many: bool) -> Values:
    if are_many:
        return (querysets.default_manager(code, models),)
    return tuple(map(Instance, models)) or UNKNOWN_VALUES


def of_holder(code: Code, owner: Decl, name: str, found: Resolution) -> Resolution | None:
    """A member that a view, a form or an admin has by knowing its model."""
    if any(not decl.binding.flags & Flag.ATTACHED for decl in found.decls):
        return None
    if not (models := models_held(code, owner)):
        return None
    rows = querysets.default_queryset(code, models)
    holder = sketch(code, "_django.Holder", held(rows, 0), held(rows, 1))
    return with_values(found, code.r.values_of(in_classes(code.r, holder, name, holder, False)))


@memoized(())
def models_held(code: Code, owner: Decl) -> tuple[Decl, ...]:
    """The model of a view, a form, a serializer, a filter set, an admin or a factory."""
    if not owner.is_ours or owner.binding.kind != "class" or not ancestry(code.r, owner).external:
        return ()
    bases = base_names(code, owner)
    if "Test" in bases or schema.is_model(code, owner):
        return ()
    if rows := names.attribute(code, owner, "queryset"):
        return tuple(querysets.models_of(code, code.values(rows)))
    stated = names.attribute(code, owner, "model") if _HAVING_A_MODEL.search(bases) else None
    if named := schema.option(code, owner, "model") or stated:
        return tuple(schema.model_named(code, named))
    given = _registered(code, owner) if "Admin" in bases else []
    each = [schema.model_named(code, term) for term in given]
    return tuple(dict.fromkeys(model for found in each for model in found)) if all(each) else ()


def base_names(code: Code, owner: Decl) -> str:
    """Of the libraries' classes that it derives from, with spaces between them."""
    return " ".join(base.written for base in library_bases(code.r, [owner], "(any)"))


def given_to(code: Code, parameter: Decl) -> Values:
    """What an admin, a filter set or a serializer is called with, by the usual names."""
    method = parameter.owner
    owner = method.owner if method and method.is_member else None
    if method is None or owner is None or not (models := models_held(code, owner)):
        return ()
    bases, name = base_names(code, owner), method.binding.name
    is_admin = "Admin" in bases and "Inline" not in bases  # An inline is given its parent.
    if name.startswith("_"):
        return ()
    if parameter.binding.name in _GIVEN_ROWS:
        is_given = is_admin or "FilterSet" in bases or name == "filter_queryset"
        return (querysets.default_queryset(code, models),) if is_given else ()
    is_given = is_admin or ("Serializer" in bases and bool(_CALLED_WITH_A_ROW.fullmatch(name)))
    return tuple(map(Instance, models)) if is_given else ()


def made_by_factories(code: Code, values: Values) -> list[Decl]:
    """The model of a class of factory_boy's."""
    made = values[0].instance.decl if len(values) == 1 and isinstance(values[0], Meta) else None
    is_factory = made and models_held(code, made) and code.bases_in(made, "factory")
    return list(models_held(code, made)) if made and is_factory else []


def _registered(code: Code, admin: Decl) -> list[Term]:
    """By `@admin.register(Book)`, or by `site.register(Book, BookAdmin)`."""
    term = code.term_of(admin)
    decorators = (
        [each for each in term.of_kind("annotation") if each.text == "register"] if term else []
    )
    found = [model for each in decorators for model in each.arguments]
    registering = set(code.files(PYTHON.name, "register"))
    paths = [path for path in code.files(PYTHON.name, admin.binding.name) if path in registering]
    for call in code.find([p for p in paths if not names.is_migration(p)], "call", "register"):
        if admin in code.decls(call.argument(1, "admin_class")) and (model := call.argument(0)):
            found += model.parts if model.kind == "list" else [model]
    return found
