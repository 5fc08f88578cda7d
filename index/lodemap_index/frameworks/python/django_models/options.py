"""The fields that classes list: in `Meta`, in an admin, in a view, and as a serializer's source."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import members, paths, schema
from lodemap_index.frameworks.python.django_models.lookups import class_around, label_links
from lodemap_index.frameworks.python.django_models.paths import Step, links_in
from lodemap_index.languages.rules import word_set
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, Instance
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning, meaning_of, only_listed

HOOKS: Final = ("clean_", "validate_")
"""Before a field's name, a method that a form or a serializer calls."""
FACTORY_METHODS: Final = ("create", "build", "create_batch", "build_batch")

_OF_QUERIES = word_set(
    "ordering unique_together index_together get_latest_by order_with_respect_to list_filter"
    " search_fields list_select_related date_hierarchy ordering_fields filterset_fields"
)
_OF_ATTRIBUTES = word_set(
    "fields exclude read_only_fields localized_fields widgets labels help_texts error_messages"
    " field_classes extra_kwargs list_display list_display_links list_editable readonly_fields"
    " sortable_by raw_id_fields autocomplete_fields filter_horizontal filter_vertical radio_fields"
    " prepopulated_fields fieldsets add_fieldsets fk_name actions"
)
_OF_USERS = word_set("USERNAME_FIELD EMAIL_FIELD REQUIRED_FIELDS")
_HOOK = re.compile(rf"(?:(?<=^{HOOKS[0]})|(?<=^{HOOKS[1]}))\w+")


def links(code: Code, path: str) -> Iterator[Link]:
    terms = code.terms(path)
    for statement in terms.of_kind("assignment"):
        name, value, holder = statement.parts[0].text, statement.value, statement.parent
        if value is None or holder is None:
            continue
        if name == schema.USER_SETTING or (name == "model" and holder.text == "Meta"):
            yield from label_links(value, partial(_labelled, value))
        elif holder.kind == "class":
            yield from _of_option(name, value, holder)
            yield from _of_namesake(statement.parts[0], holder)
    for call in terms.of_kind("call"):
        factory = call.receiver if call.text in FACTORY_METHODS else call.callee
        if factory and factory.text.endswith("Factory"):
            for pair in call.keywords:
                yield from links_in(pair, partial(_made, factory), partial(_of_factory, factory))
    for method in terms.of_kind("function"):
        for start, end, name in names.pieces(method, _HOOK):
            # Whatever calls it by name would be left behind, so a rename only lists it.
            yield Link(path, start, end, name, partial(_tied, method, name), only_listed)
        yield from _of_hook(method)


def _of_hook(method: Term) -> Iterator[Link]:
    """In place of `self`, factory_boy passes the row that it has made."""
    if any(each.text == "post_generation" for each in method.of_kind("annotation")):
        first = [each.text for each in method.of_kind("parameter")[:1]]
        for term in method.walk(skipping=("function", "class")):
            base = term.receiver if term.kind == "member" else None
            if base and base.kind == "name" and base.text in first:
                yield Link(term.path, term.at, term.text_end, term.text, partial(_of_row, term))


def _of_row(member: Term, code: Code) -> Meaning:
    rows = tuple(map(Instance, _held(member, code)))
    found = code.r.member(rows, member.text) if rows else None
    return meaning_of(found) if found and found.decls else UNKNOWN_MEANING


def _of_option(name: str, value: Term, holder: Term) -> Iterator[Link]:
    if name in _OF_QUERIES or name in _OF_USERS:
        models = partial(_models if name in _OF_QUERIES else _own_model, value)
        for text in _listed(name, value):
            yield from links_in(text, models)
    elif name in _OF_ATTRIBUTES:
        for text in _listed(name, value):
            yield from links_in(text, partial(_held, value), partial(_attribute, text))
    elif value.kind == "call" and (source := value.keyword("source", "field_name", "attribute")):
        for text in names.texts_in(source):
            yield from links_in(text, partial(_held, value), paths.by_attribute)


def _of_namesake(name: Term, holder: Term) -> Iterator[Link]:
    """A field of a form, a serializer or a factory stands for the model's field of its name."""
    if any(each.text == "Meta" for each in holder.of_kind("class")):
        meaning = partial(_tied, name, name.text)
        yield Link(name.path, name.at, name.text_end, name.text, meaning, only_listed)


def _made(factory: Term, code: Code) -> list[Decl]:
    return members.made_by_factories(code, code.values(factory))


def _of_factory(factory: Term, code: Code, model: Decl, name: str) -> Step | None:
    is_own = any(names.declared(code, decl, name) for decl in code.decls(factory))
    return None if is_own else paths.in_query(code, model, name)


def _listed(option: str, value: Term) -> list[Term]:
    if option.endswith("fieldsets"):
        maps = [each for each in value.walk() if each.kind == "map"]
        return [text for each in maps for text in names.texts_in(each.keyword("fields"))]
    if value.kind != "map":
        return list(names.texts_in(value))
    given = [pair.parts[0] for pair in value.keywords]
    given += [pair.parts[-1] for pair in value.keywords if option == "prepopulated_fields"]
    return [text for each in given for text in names.texts_in(each)]


def _labelled(label: Term, code: Code) -> list[Decl]:
    return schema.model_named(code, label)


def _own_model(term: Term, code: Code) -> list[Decl]:
    owner = class_around(code, term)
    return [owner] if owner and schema.is_model(code, owner) else []


def _held(term: Term, code: Code) -> Sequence[Decl]:
    return members.models_held(code, owner) if (owner := class_around(code, term)) else ()


def _models(term: Term, code: Code) -> Sequence[Decl]:
    holder = term.enclosing("class")
    return (_own_model(term, code) if holder and holder.text == "Meta" else []) or _held(term, code)


def _attribute(text: Term, code: Code, model: Decl, name: str) -> Step | None:
    """The class that lists a name may declare it. If the model does too, it stays in doubt."""
    owner = class_around(code, text) if name == text.text else None
    own = names.declared(code, owner, name) if owner else None
    step = paths.by_attribute(code, model, name)
    if own is None:
        return step
    return Step((own,)) if step is None else None


def _tied(member: Term, name: str, code: Code) -> Meaning:
    owner = class_around(code, member)
    models = _held(member, code) if owner and names.declared(code, owner, "Meta") else ()
    found = [names.field_named(code, model, name) for model in models]
    return Meaning(tuple(filter(None, found))) if any(found) else UNKNOWN_MEANING
