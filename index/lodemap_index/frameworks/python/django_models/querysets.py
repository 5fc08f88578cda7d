"""The types of managers and querysets, with the classes of ours that they are made of."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Final, NamedTuple

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import schema
from lodemap_index.frameworks.python.sketches import (
    held,
    installed_classes,
    instances_in,
    sketch,
    sketch_name,
    sketched_member,
)
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import MODULE_SCOPE
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.class_members import in_classes
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    Decl,
    Instance,
    Meta,
    Resolution,
    Value,
    Values,
    Variable,
)
from lodemap_index.wiring.code import Code, memoized

QUERYSET: Final = "_django.QuerySet"
MANAGER: Final = "_django.Manager"
_INSTALLED = {
    QUERYSET: ("django.db.models.QuerySet",),
    MANAGER: ("django.db.models.Manager", "django.db.models.QuerySet"),
}


class Parts(NamedTuple):
    """The classes behind a manager."""

    querysets: Values = ()
    managers: Values = ()


def queryset(code: Code, models: Values, classes: Values) -> Instance:
    return sketch(code, QUERYSET, models, classes, models)


def manager(code: Code, models: Values, parts: Parts) -> Instance:
    return sketch(code, MANAGER, models, parts.querysets, models, parts.managers)


def default_parts(code: Code, models: Sequence[Decl]) -> Parts:
    """Of a model's first manager, which its relations and views use."""
    found = (parts_of(code, f) for model in models[:1] for f in names.fields(code, model))
    return next(chain.from_iterable(found), Parts())


def default_manager(code: Code, models: Sequence[Decl]) -> Instance:
    values = tuple(map(Instance, models)) or UNKNOWN_VALUES
    return manager(code, values, default_parts(code, models))


def default_queryset(code: Code, models: Sequence[Decl]) -> Instance:
    made = default_manager(code, models)
    return queryset(code, held(made, 0), held(made, 1))


@memoized("")
def kind_of(code: Code, decl: Decl) -> str:
    """`MANAGER` or `QUERYSET`, for a class of ours that is one."""
    if not decl.is_ours or decl.binding.kind != "class":
        return ""
    above = ancestry(code.r, decl)
    bases = code.bases_in(decl, "django") if above.external else []
    bases += [
        c.binding.name for c in above.classes if "/db/models/" in c.unit.path and not c.is_ours
    ]
    if any(sketch_name(c) == MANAGER for c in above.classes):
        return MANAGER
    if any(name.endswith(("Manager", "QuerySet")) for name in bases):
        return QUERYSET if "QuerySet" in bases else MANAGER
    return ""


@memoized(())
def parts_of(code: Code, field: Decl) -> tuple[Parts, ...]:
    """One, if a model's field holds a manager."""
    call = names.call_in(field)
    if call is None or names.called_name(field.unit, call).endswith(("Field", "Key")):
        return ()
    values = code.r.value(field.unit, field.binding.value)
    made = instances_in(code, values)
    maker = names.library_name(code, field.unit, call.callee)
    is_manager = (
        field.binding.name == "objects"
        or (maker.startswith("django.") and maker.endswith("Manager"))
        or any(MANAGER in (sketch_name(each), kind_of(code, each.decl)) for each in made)
    )
    return (_merged(code, made),) if is_manager else ()


def _merged(code: Code, managers: Iterable[Instance]) -> Parts:
    querysets: list[Value] = []
    own: list[Value] = []
    for each in managers:
        if sketch_name(each):
            querysets += held(each, 1)
        else:
            own.append(Instance(each.decl))
            querysets += _querysets_of(code, each.decl)
    return Parts(tuple(dict.fromkeys(querysets)), tuple(own))


@memoized(())
def _querysets_of(code: Code, made: Decl) -> Values:
    """Those that a manager's class names: as `from_queryset`'s, or in its `get_queryset`."""
    found: list[Value] = []
    for name in ("get_queryset", "_queryset_class") if made.is_ours else ():
        member = names.declared(code, made, name)
        term = member and (names.assigned(code, member) or code.term_of(member))
        for each in (term, *term.walk()) if term else ():
            named = code.decls(each) if each.kind in ("name", "member") else []
            found += [Instance(decl) for decl in named if kind_of(code, decl) == QUERYSET]
    for above, env in ancestry(code.r, made).classes.items():
        found += held(Instance(above, env), 1) if sketch_name(above) == MANAGER else ()
    return tuple(dict.fromkeys(found))


def _built_on(code: Code, parts: Parts, base: Decl) -> bool:
    classes = instances_in(code, parts.querysets + parts.managers)
    return any(base in ancestry(code.r, each.decl).classes for each in classes)


@memoized(())
def users_of(code: Code, base: Decl) -> tuple[Decl, ...]:
    """The models whose managers are made of a class of ours."""
    words, searched, found = [base.binding.name], set[str](), list[Decl]()
    relevant = set(code.files(PYTHON.name, "models", "Model", "Manager", "from_queryset"))
    for word in words:
        paths = [p for p in code.files(PYTHON.name, word) if p in relevant and p not in searched]
        searched.update(paths)
        for unit in code.r.units([p for p in paths if not names.is_migration(p)], PYTHON):
            for decl in (
                Decl(unit, n) for ns in unit.scopes[MODULE_SCOPE].names.values() for n in ns
            ):
                if decl.binding.bases and schema.is_model(code, decl):
                    own = [field for field in names.fields(code, decl) if field.owner == decl]
                    parts = [each for field in own for each in parts_of(code, field)]
                    found += [decl] if any(_built_on(code, each, base) for each in parts) else []
                elif _built_on(code, _parts_made_by(code, decl), base):
                    words.append(decl.binding.name)
    return tuple(found)


def _parts_made_by(code: Code, decl: Decl) -> Parts:
    """By a class, or by a variable that holds one from `from_queryset`."""
    if (call := names.call_in(decl)) and names.called_name(decl.unit, call) == "from_queryset":
        classes = code.r.value(decl.unit, decl.binding.value)
        return _merged(code, instances_in(code, code.r.project(classes, "instance")))
    is_one = decl.binding.bases and kind_of(code, decl)
    return _merged(code, [Instance(decl)]) if is_one else Parts()


def from_queryset(code: Code, managers: Values, querysets: Values) -> Values:
    """As two classes, so that whatever derives from it still derives from our manager."""
    made = manager(code, UNKNOWN_VALUES, Parts(code.r.project(querysets, "instance")))
    ours = [each for each in managers if isinstance(each, Meta) and each.instance.decl.is_ours]
    return (*ours, Meta(made))


def as_rows(code: Code, value: Value) -> Instance | None:
    """A manager or a queryset as its sketch, which it may be already."""
    if not isinstance(value, Instance | Variable):
        return None
    if isinstance(value, Instance) and sketch_name(value) in _INSTALLED:
        return value
    if not (kind := kind_of(code, value.decl)):
        return None
    tags = [v for d, v in value.env if sketch_name(d)] if isinstance(value, Instance) else []
    # As variables, so that each caller of a method gets its own model back.
    models = tags[0] if tags else tuple(map(Variable, users_of(code, value.decl))) or UNKNOWN_VALUES
    if kind == QUERYSET:
        return queryset(code, models, (value,))
    return manager(code, models, Parts(_querysets_of(code, value.decl), (value,)))


def models_of(code: Code, values: Values) -> list[Decl]:
    """Of some managers or querysets; none unless all are known."""
    rows = [as_rows(code, value) for value in values]
    each = [schema.models_in(code, held(one, 0)) if one else [] for one in rows]
    return list(dict.fromkeys(chain.from_iterable(each))) if all(each) else []


def member_of(code: Code, rows: Instance, name: str) -> Resolution:
    r, models = code.r, held(rows, 0)
    own = instances_in(code, held(rows, 3) + held(rows, 1))
    for each in own:
        tagged = Instance(each.decl, ((rows.decl, models),))
        found = in_classes(r, Instance(each.decl), name, tagged, False)
        if found.decls:
            users = tuple(
                [(user, models) for user in users_of(code, found.decls[0].owner or each.decl)]
            )
            return Resolution(tuple([hit._replace(env=hit.env + users) for hit in found.hits]))
    return inherited_by(code, rows, name)


def classes_behind(code: Code, rows: Instance) -> Values:
    """Those in which `member_of` looks."""
    theirs = installed_classes(code, rows, _INSTALLED[sketch_name(rows)])
    return (*instances_in(code, held(rows, 3) + held(rows, 1)), *theirs, rows)


def inherited_by(code: Code, rows: Instance, name: str) -> Resolution:
    """A member that no class of ours gives it."""
    own = instances_in(code, held(rows, 3) + held(rows, 1))
    bases = [c for each in own for c in ancestry(code.r, each.decl).classes if c.is_installed]
    theirs = installed_classes(code, rows, _INSTALLED[sketch_name(rows)])
    return sketched_member(code, rows, name, chain(map(Instance, bases[:1]), theirs))
