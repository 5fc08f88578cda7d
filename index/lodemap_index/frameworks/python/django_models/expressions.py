"""The expressions whose types rest on a model: shortcuts, `super()`, `request.user`, keywords."""

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import (
    lookups,
    members,
    options,
    querysets,
    schema,
)
from lodemap_index.frameworks.python.sketches import held, list_of, sketch, takes_fields
from lodemap_index.model.exprs import NONE, Call, Keyword, Member, Super, Typed
from lodemap_index.resolve.ancestry import head_name
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Hit,
    Instance,
    Meta,
    Resolution,
    Unit,
    Values,
    Variable,
    union,
)
from lodemap_index.wiring.code import Code

_ANNOTATIONS = ("QuerySet", "Manager", "BaseManager", "RelatedManager")
_MAKERS = ("get_user_model", "get_model", *lookups.SHORTCUTS)


def resolution(code: Code, unit: Unit, use: Member | Keyword, found: Resolution) -> Resolution:
    if isinstance(use, Keyword):
        found = found if found.hits else _keyword(code, unit, use, found)
    else:
        found = _member(code, unit, use, found)
    # A migration means the column of its own day, even where it imports today's model.
    is_dated = found.hits and names.is_migration(unit.path)
    return UNRESOLVED if is_dated and any(schema.is_column(code, d) for d in found.decls) else found


def _member(code: Code, unit: Unit, use: Member, found: Resolution) -> Resolution:
    if use.base == NONE or found.decls:
        return found
    base = unit.exprs[use.base]
    if isinstance(base, Super):
        owner = Decl(unit, base.owner)
        if not use.name.startswith("__") and (rows := querysets.as_rows(code, Variable(owner))):
            return querysets.inherited_by(code, rows, use.name)
        is_held = use.name in members.HELD
        return (members.of_holder(code, owner, use.name, found) if is_held else None) or found
    if use.name == "user" and getattr(base, "name", "") == "request":
        users = tuple(map(Instance, schema.user_model(code))) or UNKNOWN_VALUES
        hits = tuple([hit._replace(held=users) for hit in found.hits])
        return Resolution(hits) if hits else found._replace(rest=users)
    if use.name == "objects" and names.library_name(code, unit, use.base) == schema.AUTH_USER:
        return code.r.member((Meta(sketch(code, schema.USER)),), use.name)._replace(open=False)
    return found


def _keyword(code: Code, unit: Unit, keyword: Keyword, found: Resolution) -> Resolution:
    """A plain one is a site of its field. A path stays open, for its links to settle."""
    r, call = code.r, names.call_given(unit, keyword)
    name = names.called_name(unit, call)
    if found.open and (made := schema.models_among(code, r.value(unit, call.callee))):
        return r.member(tuple(map(Instance, made)), keyword.name)  # Through our own `__init__`.
    if name in lookups.SHORTCUTS and call.args and _is_djangos(code, unit, call):
        models = lookups.models_given(code, r.value(unit, call.args[0]))
    elif takes_fields(code, unit, call) or (found.open and name in lookups.WITH_KEYWORDS):
        models = querysets.models_of(code, r.value(unit, names.receiver_of(unit, call)))
    else:
        return UNRESOLVED if name in lookups.CONDITIONS and _is_djangos(code, unit, call) else found
    fields = [names.field_named(code, model, keyword.name) for model in models]
    if not fields or not all(fields):
        return UNRESOLVED
    return Resolution(tuple(dict.fromkeys(Hit(field) for field in fields if field)))


def _is_djangos(code: Code, unit: Unit, call: Call) -> bool:
    return names.library_name(code, unit, call.callee).startswith(("django.", "rest_framework."))


def result(code: Code, unit: Unit, call: Call, found: Values) -> Values:
    r, name = code.r, names.called_name(unit, call)
    if name in ("as_manager", "from_queryset") and not r.resolve(unit, call.callee).decls:
        classes = r.value(unit, names.receiver_of(unit, call))
        if name == "from_queryset":
            return querysets.from_queryset(code, classes, r.value(unit, (*call.args, NONE)[0]))
        parts = querysets.Parts(r.project(classes, "instance"))
        return (querysets.manager(code, UNKNOWN_VALUES, parts),)
    maker = names.receiver_of(unit, call) if name in options.FACTORY_METHODS else call.callee
    if head_name(unit, maker).endswith("Factory"):
        rows: Values = tuple(map(Instance, members.made_by_factories(code, r.value(unit, maker))))
        return ((list_of(code, rows),) if name.endswith("_batch") else rows) if rows else found
    if name not in _MAKERS or not _is_djangos(code, unit, call) or names.is_migration(unit.path):
        return found
    if name in lookups.SHORTCUTS:
        given = r.value(unit, (*call.args, NONE)[0])
        rows = union(
            held(each, 2) if (each := querysets.as_rows(code, v)) else r.project((v,), "instance")
            for v in given
        )
        if not lookups.models_given(code, given):
            return found
        return rows if "object" in name else (list_of(code, rows),)
    if name == "get_user_model":
        models = schema.user_model(code)
    else:
        term = names.term_of_call(code, unit, call)
        models = lookups.model_got(code, term) if term else []
    return tuple([Meta(Instance(model)) for model in models]) or UNKNOWN_VALUES


def annotated(code: Code, unit: Unit, number: int, typed: Typed, found: Values) -> Values:
    """`QuerySet[Book]`, which has a parameter only in the stubs. With none, any model's."""
    name = head_name(unit, number)
    if name not in _ANNOTATIONS or not names.library_name(code, unit, number).startswith("django"):
        return found
    if any(number in unit.bindings[each].bases for each in unit.facts.derived):
        return found
    given = code.r.value(unit, (*typed.args, NONE)[0])
    if not (models := schema.models_in(code, given)) and typed.args:
        return found
    make = querysets.default_queryset if name == "QuerySet" else querysets.default_manager
    return (make(code, models),)
