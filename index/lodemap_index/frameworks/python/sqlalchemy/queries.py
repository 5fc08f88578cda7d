"""The types of relationships, queries and their rows, where the library's own do not tell."""

import re
from typing import Final

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.frameworks.python.sketches import (
    held,
    holding,
    installed_classes,
    instances_in,
    list_of,
    plain_member,
    sketch,
    sketch_name,
    sketched_member,
    with_values,
)
from lodemap_index.frameworks.python.sqlalchemy import mapping
from lodemap_index.model.exprs import NONE, Call, Keyword, Member, Name
from lodemap_index.resolve.ancestry import head_name
from lodemap_index.resolve.class_members import in_classes
from lodemap_index.resolve.values import (
    UNKNOWN_VALUES,
    UNRESOLVED,
    Decl,
    Instance,
    Meta,
    Resolution,
    Unit,
    Value,
    Values,
    Variable,
    combine,
    our_declarations,
)
from lodemap_index.wiring.code import Code

QUERY: Final = "_sqlalchemy.Query"
_INSTALLED = {
    QUERY: ("flask_sqlalchemy.query.Query", "flask_sqlalchemy.BaseQuery", "sqlalchemy.orm.Query"),
    "_sqlalchemy.Pagination": (
        "flask_sqlalchemy.pagination.Pagination",
        "flask_sqlalchemy.Pagination",
    ),
    "_sqlalchemy.Result": ("sqlalchemy.engine.Result",),
}
_STARTING = ("select", "query", "update", "insert", "delete")
_JOINING = ("join", "outerjoin", "select_from", "join_from")
_GETTING = ("get", "get_one", "get_or_404")
_TO_ROW = ("scalar", "first_or_404", "one_or_404")
_RUNNING = ("scalars", "exec", "execute", "paginate", *_TO_ROW)
_SESSION = re.compile(r"(?i)sess|^db")
_LONGEST_CHAIN = 30


def query_of(code: Code, model: Instance | Variable) -> Instance:
    given = names.attribute(code, model.decl, "query_class")
    own = [Instance(decl) for decl in code.decls(given) if decl.binding.kind == "class"]
    return sketch(code, QUERY, (model,), tuple(own), (model,))


def member_of(code: Code, receiver: Value, name: str) -> Resolution | None:
    value = receiver.instance if isinstance(receiver, Meta) else receiver
    if isinstance(receiver, Instance) and sketch_name(receiver) in _INSTALLED:
        own = instances_in(code, held(receiver, 1)) if sketch_name(receiver) == QUERY else []
        for each in own:
            if (found := in_classes(code.r, each, name, each, False)).decls:
                return found
        theirs = installed_classes(code, receiver, _INSTALLED[sketch_name(receiver)])
        return sketched_member(code, receiver, name, theirs)
    if not isinstance(value, Instance | Variable) or not mapping.is_mapped(code, value.decl):
        return None
    member = names.declared(code, value.decl, name)
    if name == "query" and (member is None or mapping.maker_of(member) == "query_property"):
        return with_values(plain_member(code, receiver, name), (query_of(code, value),))
    if member is None:
        backrefs = [] if name.startswith("_") else mapping.backrefs(code, value.decl, name)
        found_back = [
            holding([each.field], _shaped(code, each.field.owner, each.back_shape, receiver))
            for each in backrefs
        ]
        return combine(found_back) if found_back else None
    values = None if isinstance(receiver, Meta) else _held_by(code, member)
    return None if values is None else with_values(plain_member(code, receiver, name), values)


def member_sources(code: Code, receiver: Value) -> tuple[Values, list[str]]:
    """Where `member_of` looks."""
    if isinstance(receiver, Instance) and (homes := _INSTALLED.get(sketch_name(receiver))):
        own = held(receiver, 1) if sketch_name(receiver) == QUERY else ()
        return (*own, *installed_classes(code, receiver, homes)), []
    is_model = isinstance(receiver, Meta) and mapping.is_mapped(code, receiver.instance.decl)
    return (), ["query"] if is_model and is_library(code, "flask_sqlalchemy") else []


def _held_by(code: Code, field: Decl) -> Values | None:
    written = mapping.annotated(code, field)
    for each in mapping.relationship(code, field):
        is_query = head_name(field.unit, field.binding.type) in ("DynamicMapped", "WriteOnlyMapped")
        stated = written or code.r.value(field.unit, field.binding.type)
        if is_query or each.shape == "query" or not our_declarations(stated):
            return _shaped(code, each.target, "query" if is_query else each.shape, None)
    return written


def _shaped(code: Code, model: Decl | None, shape: mapping.Shape, receiver: Value | None) -> Values:
    if model is None or not shape or isinstance(receiver, Meta):
        return UNKNOWN_VALUES
    row = Instance(model)
    return (
        row
        if shape == "one"
        else list_of(code, (row,))
        if shape == "list"
        else query_of(code, row),
    )


def _subject(code: Code, unit: Unit, expr: int, is_filtered: bool) -> Decl | None:
    """The model that a statement selects, or else the one that `filter_by` would now go by."""
    r = code.r
    for _ in range(_LONGEST_CHAIN):
        made = unit.exprs[expr] if expr != NONE else None
        name = names.called_name(unit, made) if isinstance(made, Call) else ""
        if isinstance(made, Call) and made.args and not r.resolve(unit, made.callee).decls:
            first = mapping.model_among(code, r.value(unit, made.args[0]))
            if is_filtered and name in _JOINING:
                return first if name != "join_from" else None
            if name in _STARTING:
                return first if is_filtered or len(made.args) == 1 else None
        values = r.value(unit, expr)
        if len(values) == 1 and isinstance(values[0], Instance) and sketch_name(values[0]) == QUERY:
            rows = held(values[0], 0 if is_filtered else 2)
            return mapping.model_among(code, r.project(rows, "class"))
        if isinstance(made, Call) and r.member((sketch(code, QUERY),), name).hits:
            expr = names.receiver_of(unit, made)
        elif isinstance(made, Name) and len(bound := r.resolve(unit, expr).decls) == 1:
            unit, expr = bound[0].unit, bound[0].binding.value
        else:
            break
    return None


def result(code: Code, unit: Unit, call: Call, found: Values) -> Values:
    name = names.called_name(unit, call)
    if not call.args or name not in ("select", "query", *_GETTING, *_RUNNING):
        return found
    if any(isinstance(v, Instance) for v in found) or code.r.resolve(unit, call.callee).decls:
        return found
    if name in _RUNNING:
        model = _subject(code, unit, call.args[0], False)
    else:
        model = mapping.model_among(code, code.r.value(unit, call.args[0]))
    if model is None:
        return found
    rows = (Instance(model),)
    if name in _GETTING:
        holder = head_name(unit, names.receiver_of(unit, call))
        return rows if _SESSION.search(holder) else found
    if name in ("execute", "paginate"):
        made = "_sqlalchemy.Result" if name == "execute" else "_sqlalchemy.Pagination"
        return (sketch(code, made, rows),)
    if name in _TO_ROW:
        return rows
    is_one = name in _RUNNING or len(call.args) == 1
    return (sketch(code, QUERY, rows, (), rows if is_one else UNKNOWN_VALUES),)


def keyword(code: Code, unit: Unit, use: Keyword, found: Resolution) -> Resolution:
    call = names.call_given(unit, use)
    name = names.called_name(unit, call)
    if name in ("filter_by", "values") and isinstance(unit.exprs[call.callee], Member):
        model = _subject(code, unit, names.receiver_of(unit, call), True)
        found = UNRESOLVED if name == "filter_by" else found
    else:  # Through our own `__init__`.
        model = mapping.model_among(code, code.r.value(unit, call.callee)) if found.open else None
    if model is None or names.is_migration(unit.path):
        return found
    return member if (member := code.r.member((Instance(model),), use.name)).decls else UNRESOLVED
