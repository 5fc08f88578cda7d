"""Which classes SQLAlchemy maps, and what their relationships hold."""

from typing import Final, Literal, NamedTuple

from lodemap_index.frameworks.python import classes, names
from lodemap_index.frameworks.python.sketches import instances_in
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.exprs import NONE, Typed
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import head_name
from lodemap_index.resolve.values import Decl, Meta, Values, our_declarations
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, memoized
from lodemap_index.wiring.inflection import snake_case

COLUMNS: Final = ("Column", "mapped_column")
RELATIONSHIPS: Final = ("relationship", "relation", "Relationship", "dynamic_loader")
_WRAPPERS = ("Mapped", "DynamicMapped", "WriteOnlyMapped")

Shape = Literal["one", "list", "query", ""]
"""Empty if it is not known."""


class Relationship(NamedTuple):
    field: Decl
    target: Decl
    shape: Shape
    backref: str
    back_shape: Shape


def maker_of(decl: Decl) -> str:
    return names.called_name(decl.unit, call) if (call := names.call_in(decl)) else ""


@memoized(False)
def is_mapped(code: Code, decl: Decl) -> bool:
    if not decl.is_ours or decl.binding.kind != "class":
        return False
    for owner in classes.lineage(code, decl):
        members = [Decl(owner.unit, numbers[0]) for numbers in names.own_names(owner).values()]
        for member in members:
            if member.binding.name in ("__tablename__", "__table__") or maker_of(member) in COLUMNS:
                return True
            if head_name(member.unit, member.binding.type) in _WRAPPERS:
                return True
    return "SQLModel" in code.bases_in(decl, "sqlmodel")


def model_among(code: Code, values: Values) -> Decl | None:
    """Of a class."""
    made = instances_in(code, tuple([each.instance for each in values if isinstance(each, Meta)]))
    return made[0].decl if len(values) == len(made) == 1 and is_mapped(code, made[0].decl) else None


@memoized(())
def named(code: Code, name: str) -> tuple[Decl, ...]:
    """As the registry finds one, by its name or by the end of its dotted path."""
    module, _, word = name.rpartition(".")
    found = (
        names.classes_named(code, word, lambda d: is_mapped(code, d)) if word.isidentifier() else []
    )
    ending = f".{module}" if module else ""
    return tuple([d for d in found if f".{PYTHON.module_name(d.unit.path)}".endswith(ending)])


def annotated(code: Code, field: Decl) -> Values | None:
    """What `Mapped[...]` wraps."""
    unit, number = field.unit, field.binding.type
    typed = unit.exprs[number] if number != NONE else None
    if isinstance(typed, Typed) and typed.args and head_name(unit, number) in _WRAPPERS:
        return code.r.value(unit, typed.args[0])
    return None


def _target(code: Code, field: Decl, call: Term) -> Decl | None:
    given = call.argument(0, "argument")
    given = next(iter(flow.returns(given)), None) if given and given.kind == "function" else given
    if given is not None and given.kind != "text":
        return model_among(code, code.values(given))
    if given is not None:
        found = list(named(code, given.text))
    elif not (
        found := our_declarations(
            annotated(code, field) or code.r.value(field.unit, field.binding.type)
        )
    ):
        # The name need not be imported.
        written = call.parent.type if call.parent else None
        texts = [each.text for each in written.walk() if each.kind == "text"] if written else []
        found = [decl for text in texts for decl in named(code, text)]
    return found[0] if len(found) == 1 and is_mapped(code, found[0]) else None


@memoized(())
def relationship(code: Code, field: Decl) -> tuple[Relationship, ...]:
    """One, if the field is a relationship to a known class."""
    call = names.assigned(code, field) if maker_of(field) in RELATIONSHIPS else None
    if call is None or field.owner is None or (target := _target(code, field, call)) is None:
        return ()
    back = call.keyword("backref")
    options = back if back and back.kind == "call" else None
    back = options.argument(0, "name") if options else back
    ahead, behind = _directions(code, field.owner, target, call, options)
    name = back.text if back and back.kind == "text" else ""
    return (Relationship(field, target, _shape(call, ahead), name, _shape(options, behind)),)


def _directions(
    code: Code, owner: Decl, target: Decl, call: Term, back: Term | None
) -> tuple[Shape, Shape]:
    """The side that holds the foreign key has one of the other."""
    if call.argument(1, "secondary"):
        return "list", "list"
    if owner == target:
        is_child = call.keyword("remote_side") and not (back and back.keyword("remote_side"))
        return ("one", "list") if is_child else ("list", "one")
    ours, theirs = _refers_to(code, owner, target), _refers_to(code, target, owner)
    if ours == theirs:
        return "", ""
    return ("one", "list") if ours else ("list", "one")


def _shape(options: Term | None, default: Shape) -> Shape:
    lazy, listed = (options.keyword(name) if options else None for name in ("lazy", "uselist"))
    if options and (options.text == "dynamic_loader" or (lazy and lazy.text == "dynamic")):
        return "query"
    if options and options.keyword("collection_class"):
        return ""
    return default if listed is None else "one" if listed.text == "False" else "list"


def _refers_to(code: Code, model: Decl, other: Decl) -> bool:
    tables = {_table(code, each) for each in classes.lineage(code, other)}
    for body in classes.bodies(code, model):
        for key in (
            each for each in body.walk() if each.kind == "call" and each.text == "ForeignKey"
        ):
            column = key.argument(0, "column")
            if column and column.kind == "text" and column.text.split(".")[-2:][0] in tables:
                return True
            if column and column.receiver and other in code.decls(column.receiver):
                return True
    return False


def _table(code: Code, model: Decl) -> str:
    """Flask-SQLAlchemy names it after the class."""
    given = names.attribute(code, model, "__tablename__")
    is_stated = given is not None and given.kind == "text"
    return given.text if given and is_stated else snake_case(model.binding.name)


def backrefs(code: Code, model: Decl, name: str) -> list[Relationship]:
    """Those that give a model a member of this name."""
    above = classes.lineage(code, model)
    return [each for each in _backrefs(code, name) if each.target in above]


@memoized(())
def _backrefs(code: Code, name: str) -> tuple[Relationship, ...]:
    declaring = set(code.files(PYTHON.name, "backref"))
    paths = [p for p in code.files(PYTHON.name, name) if p in declaring] if declaring else []
    return tuple(
        each
        for unit in code.r.units([p for p in paths if not names.is_migration(p)], PYTHON)
        for owner in (Decl(unit, number) for number in unit.facts.derived)
        for field in names.fields(code, owner)
        if field.owner == owner
        for each in relationship(code, field)
        if each.backref == name
    )
