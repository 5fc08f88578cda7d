"""The names of fields and models in calls: `filter(title__in=...)`, `F("price")`, `"shop.Book"`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from lodemap_index.frameworks.python import names
from lodemap_index.frameworks.python.django_models import paths, querysets, schema
from lodemap_index.frameworks.python.django_models.paths import Models, links_in
from lodemap_index.languages.rules import word_set
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, Values
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning

SHORTCUTS: Final = (
    "get_object_or_404",
    "get_list_or_404",
    "aget_object_or_404",
    "aget_list_or_404",
)
_AWAITABLE = "get create update get_or_create update_or_create"
WITH_KEYWORDS: Final = word_set(
    f"filter exclude create_user create_superuser {_AWAITABLE} a{_AWAITABLE.replace(' ', ' a')}"
)
_WITH_STRINGS = word_set(
    "order_by values values_list select_related prefetch_related only defer distinct"
    " latest earliest alatest aearliest"
)
_WITH_EXPRESSIONS = word_set("annotate alias aggregate aaggregate")
_DEFAULTS = ("defaults", "create_defaults")
_OF_ROWS: dict[str, tuple[int, tuple[str, ...]]] = {
    "dates": (0, ("field_name",)),
    "datetimes": (0, ("field_name",)),
    "in_bulk": (9, ("field_name",)),
    "bulk_update": (1, ("fields",)),
    "abulk_update": (1, ("fields",)),
    "bulk_create": (9, ("update_fields", "unique_fields")),
}
"""The position, and the keywords, of the arguments that name fields."""
_OF_A_ROW = {"save": "update_fields", "asave": "update_fields", "refresh_from_db": "fields"}
_METHODS = WITH_KEYWORDS | _WITH_STRINGS | _WITH_EXPRESSIONS
_OF_ONE_FIELD = re.compile(
    r"F|OuterRef|Prefetch|FilteredRelation|Count|Sum|Avg|Min|Max|StdDev|Variance|Lower|Upper|Length"
    r"|Cast|Abs|Round|Ceil|Floor|[LR]?Trim|Substr|Left|Right|Replace|Collate|(Trunc|Extract)\w*|\w+Agg"
)
_OF_FIELDS = re.compile(r"Coalesce|Concat|Greatest|Least|SearchVector|\w*Index|UniqueConstraint")
CONDITIONS: Final = ("Q", "When")
_PASSING = ("other", "join", "pair", "list", "map", "spread", "choice")
_DEEPEST = 4


def links(code: Code, path: str) -> Iterator[Link]:
    for call in code.terms(path).of_kind("call"):
        name = call.text
        if call.receiver:
            yield from _of_method(call)
        if name in SHORTCUTS:
            yield from _of_keywords(call, partial(_queried, call))
        elif name in CONDITIONS or _OF_ONE_FIELD.fullmatch(name) or _OF_FIELDS.fullmatch(name):
            yield from _of_expression(call)
        elif name == "get_model" and call.arguments:
            yield from label_links(call.arguments[-1], partial(_got, call))
        elif schema.RELATION.search(name):
            yield from _of_relation(call)


def _of_method(call: Term) -> Iterator[Link]:
    name, models = call.text, partial(_queried, call)
    if name in WITH_KEYWORDS:
        yield from _of_keywords(call, models)
    elif name in _WITH_STRINGS:
        stepper = paths.by_attribute if name == "prefetch_related" else paths.in_query
        yield from _of_strings(call.arguments, models, stepper)
    elif name in _OF_ROWS:
        position, keywords = _OF_ROWS[name]
        yield from _of_strings([call.argument(position), *map(call.keyword, keywords)], models)
    elif name in _OF_A_ROW:
        yield from _of_strings([call.keyword(_OF_A_ROW[name])], partial(_of_row, call))
    elif name == "get_field" and call.receiver and call.receiver.text == "_meta":
        yield from _of_strings([call.argument(0)], partial(_of_row, call.receiver))


def _of_keywords(call: Term, models: Models, skipping: Sequence[str] = _DEFAULTS) -> Iterator[Link]:
    maps = [each.value for each in call.arguments if each.kind == "spread"]
    maps += [pair.value for pair in call.keywords if pair.text in _DEFAULTS]
    keys = [pair for pair in call.keywords if pair.text not in skipping]
    keys += [
        p for each in maps if each and each.kind == "map" for p in each.keywords if _is_quoted(p)
    ]
    for key in keys:
        yield from links_in(key, models)


def _is_quoted(pair: Term) -> bool:
    return pair.parts[0].kind == "text"


def _of_strings(
    given: Sequence[Term | None], models: Models, stepper: paths.Stepper = paths.in_query
) -> Iterator[Link]:
    for text in (text for each in given for text in names.texts_in(each)):
        yield from links_in(text, models, stepper)


def _of_expression(call: Term) -> Iterator[Link]:
    models = partial(_of_djangos, call)
    if call.text in CONDITIONS:
        yield from _of_keywords(call, models, ("then", "condition", "_connector", "_negated"))
    elif _OF_FIELDS.fullmatch(call.text):
        given = [*call.arguments, call.keyword("fields"), call.keyword("include")]
        yield from _of_strings(given, models)
    else:
        stepper = paths.by_attribute if call.text == "Prefetch" else paths.in_query
        yield from _of_strings([call.argument(0, "lookup")], models, stepper)


def _of_relation(call: Term) -> Iterator[Link]:
    for given in filter(None, [call.argument(0, "to"), call.keyword("through")]):
        yield from label_links(given, partial(_related, given))
    if target := call.argument(0, "to"):
        limits = call.keyword("limit_choices_to")
        keys = (
            [pair.parts[0] for pair in limits.keywords] if limits and limits.kind == "map" else []
        )
        yield from _of_strings([call.keyword("to_field"), *keys], partial(_related, target))


def label_links(label: Term, models: Models) -> Iterator[Link]:
    """For the model's name in `"shop.Book"`."""
    for start, end, name in names.pieces(label, names.LAST_WORD) if label.kind == "text" else ():
        if name != "self":
            yield Link(label.path, start, end, name, partial(_labelled, models))


def _labelled(models: Models, code: Code) -> Meaning:
    found = models(code)
    ours = tuple([model for model in found if model.is_ours])
    return Meaning(ours, (), len(found) == 1) if found else UNKNOWN_MEANING


def class_around(code: Code, term: Term) -> Decl | None:
    """Skipping a `Meta`."""
    above = term.enclosing("class")
    above = above.enclosing("class") if above and above.text == "Meta" else above
    return next(iter(code.decls(above)), None)


def _related(given: Term, code: Code) -> list[Decl]:
    owner = class_around(code, given)
    return schema.model_named(code, given, owner) if owner and schema.is_model(code, owner) else []


def model_got(code: Code, call: Term) -> list[Decl]:
    """By the registry's `get_model`."""
    if any(each.kind != "text" for each in call.arguments):
        return schema.model_named(code, call.arguments[0]) if len(call.arguments) == 1 else []
    label, _, name = ".".join(each.text for each in call.arguments).rpartition(".")
    return list(schema.labelled(code, (label, name)))


def _got(call: Term, code: Code) -> list[Decl]:
    return model_got(code, call) if code.name_in(call, "django.apps") else []


def models_given(code: Code, values: Values) -> list[Decl]:
    """To a shortcut, which takes a model or its rows."""
    return schema.models_among(code, values) or querysets.models_of(code, values)


def _queried(call: Term, code: Code) -> list[Decl]:
    if call.text not in SHORTCUTS:
        return querysets.models_of(code, names.receivers(code, call))
    is_theirs = code.name_in(call, "django", "rest_framework")
    return models_given(code, code.values(call.argument(0, "klass"))) if is_theirs else []


def _of_row(use: Term, code: Code) -> list[Decl]:
    values = names.receivers(code, use)
    return schema.models_in(code, values) or schema.models_among(code, values)


def _of_djangos(call: Term, code: Code) -> list[Decl]:
    if not code.name_in(call, "django"):
        return []
    queries = _queries_with(code, call, 0)
    if call.text == "OuterRef":
        outer = [_queries_with(code, _whole_chain(each), 0) for each in queries]
        queries = [each for found in outer for each in found] if all(outer) else []
    each = [_models_of(code, query) for query in queries]
    return list(dict.fromkeys(model for found in each for model in found)) if all(each) else []


def _models_of(code: Code, query: Term) -> list[Decl]:
    if query.kind == "call":
        return _queried(query, code)
    owner = class_around(code, query)
    return [owner] if owner and schema.is_model(code, owner) else []


def _whole_chain(term: Term) -> Term:
    """`a.filter().values()[:1]`, for `a.filter()`."""
    while (
        (above := term.parent)
        and above.kind in ("member", "call", "item")
        and above.parts[0] == term
    ):
        term = above
    return term


@remembered
def _queries_with(code: Code, term: Term, depth: int) -> list[Term]:
    """The queries, or a model's options, that an expression ends up in; none if it may escape."""
    while (above := term.parent) is not None:
        if above.kind == "assignment":
            holder = above.enclosing("class", "function")
            if holder and holder.text == "Meta":
                return [above]
            is_local = holder and holder.kind == "function" and above.parts[0].kind == "name"
            return (
                _through(code, above.parts[0], depth + 1) if is_local and depth < _DEEPEST else []
            )
        if above.kind == "call" and above.callee != term:
            if above.text in SHORTCUTS or (above.receiver and above.text in _METHODS):
                return [above]
            if above.text in ("append", "add") and above.receiver and depth < _DEEPEST:
                return _through(code, above.receiver, depth + 1)
            if above.text != "reduce" and not code.name_in(above, "django"):
                return []
            if schema.RELATION.search(above.text):
                return []
        elif above.kind not in (*_PASSING, "member", "call", "item"):
            return []
        term = above
    return []


def _through(code: Code, variable: Term, depth: int) -> list[Term]:
    """The queries that a local variable is given to."""
    function, found = variable.enclosing("function"), []
    for use in function.walk() if function and variable.kind == "name" else ():
        if use.kind == "name" and use.text == variable.text and not _stays_in(use):
            if not (queries := _queries_with(code, _whole_chain(use), depth)):
                return []
            found += queries
    return found


def _stays_in(use: Term) -> bool:
    """Whether a use of a variable only sets it, tests it, or adds to it."""
    above = _whole_chain(use).parent
    while above and above.kind in ("other", "join"):
        above = above.parent
    if above is None or above.kind in ("function", "loop", "condition"):
        return True
    return above.kind == "assignment" and above.parts[0].text == use.text
