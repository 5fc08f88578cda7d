"""The patterns that an application adds to the admin site. The site's own are a library's."""

from collections.abc import Iterator

from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.django_models.schema import app_label
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source


def is_site(code: Code, source: Source | None) -> bool:
    return any(
        code.name_in(term, "django") == "site" or flow.made_as(code, term, ["AdminSite"], "django")
        for term, _ in (flow.follow(code, source) if source else ())
    )


def added_patterns(code: Code) -> Iterator[tuple[str, Source]]:
    """What the `get_urls` of each model's admin class returns, with the model's prefix."""
    for call in code.find(code.files("python", "get_urls"), "call", "register"):
        for model, admin in _registered(code, call):
            prefix = f"{app_label(code, model)}/{model.binding.name.lower()}/"
            yield from ((prefix, each) for each in classes.results(code, admin, "get_urls"))


def _registered(code: Code, call: Term) -> list[tuple[Decl, Decl]]:
    is_decorator = call.parent is not None and call.parent.kind == "annotation"
    given = call.enclosing("class") if is_decorator else call.argument(1, "admin_class")
    models = call.arguments if is_decorator else call.arguments[:1]
    return [
        (model, admin)
        for admin in classes.classes_of(code, Source(given) if given else None)
        for each in models
        for model in classes.classes_of(code, Source(each))
    ]
