"""The code that Django's settings have each request run."""

from collections.abc import Iterable

from lodemap_index.frameworks.python.dotted import ours_at
from lodemap_index.frameworks.python.evaluation import configured
from lodemap_index.frameworks.python.views import with_hooks
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered

_AROUND = ("MIDDLEWARE", "MIDDLEWARE_CLASSES", "AUTHENTICATION_BACKENDS", "REST_FRAMEWORK")


@remembered
def around_requests(code: Code) -> tuple[Decl, ...]:
    values = [value for name in _AROUND for value in configured(code, name)]
    paths = code.files("python", "MIDDLEWARE")
    changes = code.find(paths, "call", "append", "insert", "extend")
    values += [each for each in changes if each.receiver and each.receiver.text in _AROUND]
    return (*with_hooks(code, _named_in(code, values)), *context_processors(code))


@remembered
def context_processors(code: Code) -> list[Decl]:
    pairs = code.find(code.files("python", "TEMPLATES"), "pair", "context_processors")
    return _named_in(code, pairs)


def _named_in(code: Code, values: Iterable[Term]) -> list[Decl]:
    texts = [each for value in values for each in value.walk() if each.kind == "text"]
    found = (ours_at(code, each.path, each.text) for each in texts if "." in each.text)
    return list(dict.fromkeys(decl for each in found for decl in each.decls))
