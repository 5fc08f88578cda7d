"""The views that controllers name, and the attributes that they put in the model."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from typing import Final

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.java import annotations, beans, sources
from lodemap_index.frameworks.java.spring import mappings
from lodemap_index.frameworks.java.spring.guards import ADVICE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import (
    NOTHING,
    UNKNOWN_VALUES,
    Instance,
    Resolution,
    Values,
    union,
)
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.routes import Place, content_of
from lodemap_index.wiring.strings import strings
from lodemap_index.wiring.templates import Context

_NAMING: Final = ("ModelAndView", "setViewName")
_ENGINES: Final = ("TemplateEngine", "ITemplateEngine", "SpringTemplateEngine")
_ADDING: Final = (
    "addAttribute",
    "addObject",
    "addFlashAttribute",
    "setAttribute",
    "modelAttribute",
    "setVariable",
)
_MODELS: Final = ("Model", "ModelMap", "ModelAndView", "Map", "MutableMap", "HttpServletRequest")
_DEEPEST: Final = 3

_Model = dict[str, list[Term]]
"""For each attribute, the values, parameters and functions that give it."""


@remembered
def rendering(code: Code) -> frozenset[str]:
    """The files that may name a view."""
    paths = (
        *annotations.bearing(code, "Controller", "ControllerAdvice"),
        *sources.files(code, *_NAMING, *_ENGINES),
    )
    return frozenset(path for path in paths if not is_test_file(path))


def naming_by_constant(code: Code, template: str) -> list[str]:
    """The files that may name a view by a constant which another file declares."""
    stem = posixpath.basename(template).partition(".")[0]
    declares = re.compile(
        rb'\b([A-Z]\w*+)\s*+(?::\s*String\s*)?=[^;\n=]{0,200}?\b%b"' % re.escape(stem.encode())
    )
    texts = map(code.text, sources.files(code, stem))
    names = {name.decode() for text in texts for name in declares.findall(text)}
    return sources.files(code, *names)


def views(code: Code, path: str) -> Iterator[tuple[Place, str, Context]]:
    terms = code.terms(path)
    named = [
        (call.enclosing("function"), call.argument(0)) for call in terms.of_kind("call", *_NAMING)
    ]
    for call in terms.of_kind("call", "process"):
        if not set(_ENGINES).isdisjoint(sources.type_names(code, call.receiver)):
            named.append((call.enclosing("function"), call.argument(0)))
    for function in terms.of_kind("function"):
        if _returns_views(code, function):
            named += [(function, value) for value in flow.returns(function)]
    for holder, value in named:
        for each in _branches(value) if value else ():
            for name in strings(code, each):
                # What follows `::` selects a fragment.
                yield content_of(each), name.partition("::")[0].strip(), partial(_given, holder)


def _branches(value: Term) -> list[Term]:
    if value.kind != "choice":
        return [value]
    return [each for part in value.parts if part.kind != "condition" for each in _branches(part)]


def _returns_views(code: Code, function: Term) -> bool:
    holder, result = function.parent, function.type
    if (
        holder is None
        or holder.kind != "class"
        or (result and result.text not in ("String", "Any", "Object"))
    ):
        return False
    if any(annotations.find(code, each, "ResponseBody") for each in (function, holder)):
        return False
    if annotations.find(code, holder, "RestController", "RestControllerAdvice"):
        return False
    if annotations.find(code, function, *mappings.MAPPINGS, "ExceptionHandler"):
        return True
    controller, decls = sources.class_at(code, holder), code.decls(function)
    return controller is not None and any(
        h.decl in decls for h in mappings.handlers(code, controller)
    )


def _given(function: Term | None, code: Code, name: str) -> Resolution:
    givers = _model(code, function).get(name) if function else None
    if not givers:
        return NOTHING
    return Resolution((), union(_values(code, each) for each in givers))


def _values(code: Code, giver: Term) -> Values:
    if giver.kind == "constant" and giver.text == "null":
        return ()
    values = code.values(giver)
    return (
        code.r.project(values, "result") if giver.kind == "function" else values or UNKNOWN_VALUES
    )


@remembered
def _model(code: Code, function: Term) -> _Model:
    """What a handler sets counts before what its class, or advice, sets for every handler."""
    holder = sources.class_at(code, function.enclosing("class"))
    classes = [*(sources.hierarchy(code, holder) if holder else ()), *_advice(code)]
    shared: _Model = {}
    for each in [each for term in classes for each in term.of_kind("function")]:
        if annotations.find(code, each, "ModelAttribute"):
            _add(code, shared, _attribute_names(code, each), each)
            _add_calls(code, shared, each, 0)
    own: _Model = {}
    for parameter in function.of_kind("parameter"):
        marks = {each.text for each in parameter.of_kind("annotation")}
        if "ModelAttribute" in marks or marks <= {"Valid", "Validated"}:
            _add(code, own, _attribute_names(code, parameter), parameter)
    _add_calls(code, own, function, 0)
    return shared | own


@remembered
def _advice(code: Code) -> list[Term]:
    paths = [path for path in sources.files(code, *ADVICE) if code.mentions(path, "ModelAttribute")]
    return [term for term in code.find(paths, "class") if annotations.find(code, term, *ADVICE)]


def _add(code: Code, model: _Model, names: list[str], giver: Term) -> None:
    for name in names or _names_by_type(code, giver):
        model.setdefault(name, []).append(giver)


def _attribute_names(code: Code, holder: Term) -> list[str]:
    mark = annotations.find(code, holder, "ModelAttribute")
    return mark.texts(code, "value", "name") if mark else []


def _names_by_type(code: Code, giver: Term) -> list[str]:
    classes = [v.decl for v in _values(code, giver) if isinstance(v, Instance) and v.decl.is_ours]
    return [beans.decapitalized(decl.binding.name) for decl in classes]


def _add_calls(code: Code, model: _Model, function: Term, depth: int) -> None:
    """Also those of the helpers that it hands the model to."""
    for term in function.walk():
        given = term.arguments if term.kind == "call" else []
        if term.kind == "assignment" and term.parts[0].kind == "item" and term.value:
            target, *keys = term.parts[0].parts
            if keys and _is_model(code, target):
                _add(code, model, strings(code, keys[0]), term.value)
        elif given and (
            term.text in _ADDING or (term.text == "put" and _is_model(code, term.receiver))
        ):
            if "session" not in (term.receiver or term).text.lower():
                _add(code, model, strings(code, given[0]) if given[1:] else [], given[-1])
        elif term.text == "ModelAndView" and given[1:]:
            if given[2:]:
                _add(code, model, strings(code, given[1]), given[2])
            for key, value in _entries(given[1]):
                _add(code, model, strings(code, key), value)
        elif depth < _DEEPEST and any(_is_model(code, each) for each in given):
            for helper in filter(None, map(code.term_of, code.decls(term))):
                _add_calls(code, model, helper, depth + 1)


def _entries(given: Term) -> list[tuple[Term, Term]]:
    """Of `Map.of(…)`, or Kotlin's `mapOf(…)`."""
    if given.kind == "call" and given.text in ("of", "singletonMap"):
        return list(zip(given.arguments[::2], given.arguments[1::2], strict=False))
    return [(pair.parts[0], pair.parts[-1]) for pair in given.keywords if given.kind == "map"]


def _is_model(code: Code, term: Term | None) -> bool:
    """A map is the model only as a parameter."""
    if term is None or term.kind != "name":
        return False
    is_parameter = any(decl.binding.kind == "parameter" for decl in code.decls(term))
    names = sources.type_names(code, term)
    return any(name in _MODELS and (is_parameter or "Model" in name) for name in names)
