"""The template and the variables that Django gives a class-based view."""

import re
from collections.abc import Iterator

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.django_models.members import models_held
from lodemap_index.frameworks.python.django_models.schema import app_label, models_in
from lodemap_index.frameworks.python.evaluation import text
from lodemap_index.frameworks.python.templates import contexts
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import NOTHING, Decl, Instance, Resolution, Values, combine
from lodemap_index.wiring.code import Code, remembered

_SUFFIXES = {
    "_list": ("ListView", "MultipleObjectMixin"),
    "_filter": ("FilterView",),
    "_form": ("CreateView", "UpdateView"),
    "_confirm_delete": ("DeleteView",),
    "_detail": ("DetailView", "SingleObjectMixin"),
}
_LISTING = ("_list", "_filter")
_MODEL = re.compile(rb"(?:model *=|queryset *=|return)[ (\n]*+(?:[a-z_]\w*+\.)*+([A-Z]\w*)")
_DEFAULT_NAME = re.compile(r"/([a-z0-9]+)_\w+\.html\Z")


@remembered
def _suffix(code: Code, view: Decl) -> str:
    names = [base.text for base in classes.library_bases(code, view)]
    return next((s for s, bases in _SUFFIXES.items() if any(n.endswith(bases) for n in names)), "")


def _result(code: Code, view: Decl, method: str) -> Values:
    r = code.r
    return r.project(r.values_of(r.member((Instance(view),), method)), "result")


def _models(code: Code, view: Decl) -> list[Decl]:
    rows = _result(code, view, "get_queryset")
    return list(models_held(code, view)) or models_in(code, code.r.project(rows, "element"))


def default_templates(code: Code, view: Decl) -> list[str]:
    if not (suffix := _suffix(code, view)) or classes.attribute(code, view, "template_name"):
        return []
    suffix = text(code, classes.attribute(code, view, "template_name_suffix"), suffix)
    return [
        f"{app_label(code, m)}/{m.binding.name.lower()}{suffix}.html" for m in _models(code, view)
    ]


def files_with_views(code: Code, template: str) -> list[str]:
    """Those that may have a view whose default template this is."""
    found = _DEFAULT_NAME.search(template)
    return _files_by_model(code).get(found[1], []) if found else []


@remembered
def _files_by_model(code: Code) -> dict[str, list[str]]:
    """A shortlist, by a model's name in lower case."""
    found: dict[str, list[str]] = {}
    for path in code.files("python", "model", "queryset", "get_queryset"):
        for name in set(_MODEL.findall(code.text(path))):
            found.setdefault(name.decode().lower(), []).append(path)
    return found


def named_after(code: Code, model: Decl) -> list[str]:
    """The variables and templates that views know by a model's name."""
    found = []
    for term in code.find(_files_by_model(code).get(model.binding.name.lower(), []), "class"):
        for view in code.decls(term):
            if _suffix(code, view) and model in _models(code, view):
                is_given = classes.attribute(code, view, "context_object_name")
                found += ([] if is_given else _variables(code, view)) + default_templates(
                    code, view
                )
    return sorted(set(found))


def _variables(code: Code, view: Decl) -> list[str]:
    ending = "_list" if _suffix(code, view) in _LISTING else ""
    return [model.binding.name.lower() + ending for model in _models(code, view)]


def inherited_context(view: Decl, attribute: str, code: Code, name: str) -> Resolution:
    """Of the template that a class names for itself and for those that inherit from it."""
    found = [context(each, code, name) for each in _heirs(code, view, attribute)]
    return combine([each for each in found if each != NOTHING] or [NOTHING])


@remembered
def _heirs(code: Code, view: Decl, attribute: str) -> list[Decl]:
    own = classes.declared(code, view, attribute)[:1]
    below = [view, *subtypes_of(code.r, view)]
    return [each for each in below if classes.declared(code, each, attribute)[:1] == own]


def context(view: Decl, code: Code, name: str) -> Resolution:
    entries = list(
        contexts.returned_by(code, classes.declared(code, view, "get_context_data"), name)
    )
    if extra := classes.attribute(code, view, "extra_context"):
        entries += contexts.in_dictionary(code, extra, name)
    if not any(entries):
        for values in _provided(code, view, name):
            return Resolution((), values)
    return contexts.variable(code, entries)


def _provided(code: Code, view: Decl, name: str) -> Iterator[Values]:
    if name == "view":
        yield (Instance(view),)
    elif name == "form" and not classes.declared(code, view, "get_form_class"):
        forms = classes.classes_of(code, classes.attribute(code, view, "form_class"))
        yield from [tuple(map(Instance, forms))] if forms else []
    elif suffix := _suffix(code, view):
        ending = "_list" if suffix in _LISTING else ""
        given = text(code, classes.attribute(code, view, "context_object_name"))
        names = [given] if given else _variables(code, view)
        if name in (*names, f"object{ending}") or (ending and name == "page_obj"):
            yield _result(code, view, "get_queryset" if ending else "get_object")
