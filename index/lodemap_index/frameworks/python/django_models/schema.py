"""Which classes are Django's models, and their fields and relations."""

import posixpath
import re
from typing import Final, NamedTuple

from lodemap_index.frameworks.python import classes, names
from lodemap_index.frameworks.python.django_settings import setting
from lodemap_index.frameworks.python.sketches import instances_in, sketch, sketch_name
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, Meta, Values
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, memoized
from lodemap_index.wiring.strings import strings

USER: Final = "_django.User"
AUTH_USER: Final = "django.contrib.auth.models.User"
USER_SETTING: Final = "AUTH_USER_MODEL"
CLASS: Final = "%(class)s"
RELATION: Final = re.compile(r"(?<!Generic)(ForeignKey|ParentalKey|OneToOneField|ManyToManyField)$")

_BASES = ("Model", "AbstractUser", "AbstractBaseUser", "PermissionsMixin", "User")
_FIELD = re.compile(r"django\.(?:contrib\.gis\.)?db\.models\..*(?:Field|ForeignKey)")
_RELATING = ("on_delete", "related_name", "ForeignKey", "OneToOneField", "ManyToManyField")


class Relation(NamedTuple):
    field: Decl
    targets: tuple[Decl, ...]
    """None if the model is not known."""
    kind: str
    accessor: str
    """On the other side. It and `query` may hold `CLASS`, for the model's name in lower case."""
    query: str

    @property
    def is_to_many(self) -> bool:
        return self.kind == "ManyToManyField"


class Reverse(NamedTuple):
    """A relation as the model that it leads to has it."""

    relation: Relation
    source: Decl

    def spelled(self, pattern: str) -> str:
        return pattern.replace(CLASS, self.source.binding.name.lower())

    def named_after(self, pattern: str) -> Decl:
        return self.source if CLASS in pattern else self.relation.field


@memoized(False)
def is_model(code: Code, decl: Decl) -> bool:
    if not decl.is_ours or decl.binding.kind != "class":
        return sketch_name(decl) == USER
    above = ancestry(code.r, decl)
    if not (above.external or above.unknown):
        return False
    if any(
        c.unit.path.endswith(("/db/models/base.py", "/db/models/base.pyi")) for c in above.classes
    ):
        return True
    if any(name in _BASES for name in code.bases_in(decl, "django")):
        return True
    # Another library's base that is not installed. An expression has an `output_field`.
    return any(sketch_name(each) == USER for each in above.classes) or any(
        _FIELD.fullmatch(names.library_name(code, field.unit, call.callee))
        for field in names.fields(code, decl)
        if field.binding.name != "output_field" and (call := names.call_in(field))
    )


def is_column(code: Code, decl: Decl) -> bool:
    owner, call = decl.owner if decl.is_member else None, names.call_in(decl)
    if owner is None or call is None or not names.is_field(decl) or not is_model(code, owner):
        return False
    return not names.called_name(decl.unit, call).lower().endswith(("manager", "property"))


def key_named(code: Code, model: Decl, name: str) -> Decl | None:
    """The field `author`, for `author_id`."""
    field = names.field_named(code, model, name[:-3]) if name.endswith("_id") else None
    return field if field and any(not r.is_to_many for r in relation(code, field)) else None


def option(code: Code, owner: Decl, name: str) -> Term | None:
    """A value in a class's `Meta`, which may inherit it."""
    meta = names.declared(code, owner, "Meta")
    return names.attribute(code, meta, name) if meta else None


def is_abstract(code: Code, model: Decl) -> bool:
    metas = [Decl(model.unit, number) for number in names.own_names(model).get("Meta", ())]
    return any("abstract" in names.own_names(meta) for meta in metas)


def models_in(code: Code, values: Values) -> list[Decl]:
    """Of some instances; none unless all are models."""
    found = [each.decl for value in values for each in instances_in(code, (value,))]
    return found if len(found) >= len(values) and all(is_model(code, d) for d in found) else []


def models_among(code: Code, values: Values) -> list[Decl]:
    """As `models_in`, of classes."""
    made = tuple([value.instance for value in values if isinstance(value, Meta)])
    return models_in(code, made) if len(made) == len(values) else []


def model_named(code: Code, term: Term | None, owner: Decl | None = None) -> list[Decl]:
    """By a class or a label, as a relation takes it."""
    if term is None:
        return []
    if term.kind != "text":
        if code.name_in(term, "django.contrib.auth") == "User":
            return [sketch(code, USER).decl]
        if term.text == USER_SETTING:
            return user_model(code)
        if found := models_among(code, code.values(term)):
            return found
        given = [each for each in flow.follow(code, flow.Source(term), False) if each.term != term]
        ends = [each.term for each in given]
        if any(USER_SETTING in (t.text for t in (end, *end.walk())) for end in ends):
            return user_model(code)
        return [m for end in ends if end.kind == "text" for m in model_named(code, end, owner)]
    if term.text == "self":
        return [owner] if owner else []
    label, _, name = term.text.rpartition(".")
    return list(labelled(code, (label or (app_label(code, owner) if owner else ""), name)))


@memoized(())
def labelled(code: Code, key: tuple[str, str]) -> tuple[Decl, ...]:
    label, name = key
    if (label, name.lower()) == ("auth", "user"):
        return (sketch(code, USER).decl,)

    def is_wanted(decl: Decl) -> bool:
        return is_model(code, decl) and app_label(code, decl) == label

    spellings = dict.fromkeys([name, name.title()]) if name.isidentifier() else ()
    return tuple([d for each in spellings for d in names.classes_named(code, each, is_wanted)])


@memoized("")
def app_label(code: Code, model: Decl) -> str:
    if (stated := option(code, model, "app_label")) and stated.kind == "text":
        return stated.text
    folder, has = posixpath.dirname(model.unit.path), code.snapshot.has
    while folder:
        apps, *homes = (
            f"{folder}/{each}" for each in ("apps.py", "models.py", "models/__init__.py")
        )
        for given in code.terms(apps).of_kind("assignment") if has(apps) else ():
            if given.parts[0].text == "label" and given.value and given.value.kind == "text":
                return given.value.text
        if any(map(has, (apps, *homes))):
            break
        folder = posixpath.dirname(folder)
    return posixpath.basename(folder)


def user_model(code: Code) -> list[Decl]:
    return list(_user_model(code, ()))


@memoized(())
def _user_model(code: Code, _: tuple[()]) -> tuple[Decl, ...]:
    labels = [text for value in setting(code, USER_SETTING) for text in strings(code, value)]
    parts = [label.rpartition(".")[::2] for label in labels or ["auth.User"]]
    return tuple(dict.fromkeys(m for label, name in parts for m in labelled(code, (label, name))))


@memoized(())
def relation(code: Code, field: Decl) -> tuple[Relation, ...]:
    """One, if the field is a relation."""
    call, owner = names.call_in(field), field.owner
    if call is None or owner is None or not field.is_ours:
        return ()
    ours = [d for d in code.r.resolve(field.unit, call.callee).decls if d.binding.kind == "class"]
    makers = [name for decl in ours for name in code.bases_in(decl, "django")]
    makers.append(names.library_name(code, field.unit, call.callee))
    kind = next((found[1] for name in makers if (found := RELATION.search(name))), "")
    if not kind or (term := names.assigned(code, field)) is None:
        return ()
    targets = model_named(code, term.argument(0, "to"), owner)
    given = term.keyword("related_name") or option(code, owner, "default_related_name")
    related, query = (_pattern(code, owner, t) for t in (given, term.keyword("related_query_name")))
    accessor = related or (CLASS if kind == "OneToOneField" else f"{CLASS}_set")
    return (Relation(field, tuple(targets), kind, accessor, query or related or CLASS),)


def _pattern(code: Code, owner: Decl, given: Term | None) -> str:
    if given is None or given.kind == "constant":
        return ""
    text = strings(code, given)[0].replace("%(model_name)s", CLASS)
    return text.replace("%(app_label)s", app_label(code, owner)) if "%(app" in text else text


def relations(code: Code, model: Decl) -> list[Relation]:
    return [each for field in names.fields(code, model) for each in relation(code, field)]


def reverses(code: Code, model: Decl) -> list[Reverse]:
    """The relations that lead to a model, or to one that it inherits from."""
    above = [c for c in ancestry(code.r, model).classes if is_model(code, c)]
    return [each for ancestor in above for each in _reverses(code, ancestor)]


@memoized(())
def _reverses(code: Code, target: Decl) -> tuple[Reverse, ...]:
    words = [target.binding.name]
    if target in user_model(code):
        words += USER_SETTING, "get_user_model"
    relating = set(code.files(PYTHON.name, *_RELATING))
    paths = [
        p for p in code.files(PYTHON.name, *words) if p in relating and not names.is_migration(p)
    ]
    return tuple(
        Reverse(each, source)
        for unit in code.r.units(paths, PYTHON)
        for owner in (Decl(unit, number) for number in unit.facts.derived)
        if is_model(code, owner)
        for each in relations(code, owner)
        if each.field.owner == owner and target in each.targets
        for source in concrete_models(code, owner)
    )


def concrete_models(code: Code, model: Decl) -> list[Decl]:
    """Those that have a table for its fields."""
    if not is_abstract(code, model):
        return [model]
    heirs = [each for each in subtypes_of(code.r, model) if not is_abstract(code, each)]
    return [e for e in heirs if set(classes.lineage(code, e)[1:]).isdisjoint(heirs)]
