"""Where Python names a template, and with what context it is rendered."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Final

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.python import classes
from lodemap_index.frameworks.python.evaluation import Call, entered, occasions
from lodemap_index.frameworks.python.templates import contexts, generic_views
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import NOTHING, Resolution, combine
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.flow import Source
from lodemap_index.wiring.routes import content_of
from lodemap_index.wiring.strings import HOLE, Strings
from lodemap_index.wiring.templates import Context, Rendering

Find = Callable[[str], Sequence[str]]

_LOADING: Final = ("get_template", "select_template", "get_or_select_template")
_WITH_KEYWORDS: Final = ("render_template", "stream_template", "render_theme_template")
_OF_LOADED: Final = ("render", "render_async", "stream", "generate")
_RENDERING: Final = ("render", "render_to_string", "render_to_response", "TemplateResponse")
_NAMES: Final = (*_RENDERING, "SimpleTemplateResponse", *_WITH_KEYWORDS)
_KEYWORDS: Final = ("template_name", "template", "name", "template_name_or_list")
_COMPUTES = re.compile(
    rb"""\b(%b)\(\s*+([\w.]*request\s*,\s*+)?+(?!["'][\w./-]+["']\s*[,)]|\)|self\b\s*[,)])"""
    % "|".join([*_NAMES, *_LOADING]).encode()
)
_DEEPEST: Final = 2


@remembered
def computing_names(code: Code) -> list[str]:
    """The files that render a template whose name is not written out at that place."""
    return code.files("python", *_NAMES, *_LOADING, having=_COMPUTES)


def renderings_in(code: Code, path: str, find: Find) -> Iterator[Rendering]:
    terms, taken = code.terms(path), set[Term]()
    for term in terms.of_kind("call", *_NAMES, *_OF_LOADED):
        for given in _names_given(code, Call(term)):
            taken.update((given.term, *given.term.walk()))
            yield from _of_call(code, term, given, find)
    for literal in terms.of_kind("text"):
        if "." in literal.text and literal not in taken and (found := find(literal.text)):
            yield Rendering(content_of(literal), found, _context_around(code, literal))


def _names_given(code: Code, call: Call) -> list[Source]:
    """The argument that names the template, if the call is a library's and renders one."""
    term = call.term
    if any(decl.binding.kind in ("function", "method") for decl in code.decls(term)):
        return []
    if term.text in _OF_LOADED and call.receiver and not code.name_in(term, "django"):
        ends = flow.follow(code, call.receiver, to_callers=False)
        loads = [
            Call(*end) for end in ends if end.term.kind == "call" and end.term.text in _LOADING
        ]
        return [name for each in loads if (name := each.argument(0, *_KEYWORDS))]
    if term.text not in _NAMES:
        return []
    return list(filter(None, [call.argument(_position(code, term), *_KEYWORDS)]))


def _position(code: Code, call: Term) -> int:
    """Of the template's name. Starlette takes it before or after the request."""
    name = code.name_in(call, "django") or call.text
    if name == "TemplateResponse":
        return int(any("req" in each.text and each.kind != "text" for each in call.arguments[:1]))
    return int(name in ("render", "render_theme_template"))


def _of_call(code: Code, term: Term, given: Source, find: Find) -> Iterator[Rendering]:
    own = Strings(code, to_callers=False)
    own.of(given)
    for call in occasions(code, Source(term)) if own.unfilled else [Call(term)]:
        listed = [each for name in _names_given(code, call) for each in _choices(code, name)]
        # A name that a caller writes out is found there, and so leads to that caller alone.
        listed = [each for each in listed if not _is_written_by(call.caller, each.term)]
        names = [name for each in listed for name in Strings(code, True).of(each)]
        found = [path for name in names if name != HOLE for path in find(name)]
        place = content_of(given.term if given.term.path == term.path else term)
        if found:
            yield Rendering(place, list(dict.fromkeys(found)), partial(_of_arguments, call))


def _is_written_by(caller: Call | None, name: Term) -> bool:
    if caller is None or name.kind != "text":
        return False
    return name.enclosing("call") == caller.term or _is_written_by(caller.caller, name)


def _choices(code: Code, name: Source) -> Iterator[Source]:
    """A list names templates to try in turn."""
    for term, given in flow.follow(code, name):
        yield from (Source(each, given) for each in (term.parts if term.kind == "list" else [term]))


def _of_arguments(call: Call, code: Code, name: str) -> Resolution:
    term = call.term
    is_loaded = term.text in _OF_LOADED and term.receiver and not code.name_in(term, "django")
    skipped = 0 if is_loaded else _position(code, term) + 1
    takes_keywords = term.text in _WITH_KEYWORDS or (is_loaded and not call.keyword("request"))
    if takes_keywords and not call.keyword("context"):
        return contexts.variable(code, contexts.in_arguments(code, call, name, skipped))
    given = call.argument(skipped, "context")
    return contexts.variable(code, contexts.in_argument(code, call, given, name) if given else ())


def _context_around(code: Code, literal: Term) -> Context:
    above = literal.enclosing("call", "assignment", "return", "function", "class")
    holder = above.enclosing("function", "class") if above else None
    # A test mostly names a template to see that it was used.
    if above is not None and above.kind == "call" and not is_test_file(literal.path):
        return partial(_of_taker, above, literal)
    attribute = above.parts[0].text if above and above.kind == "assignment" else ""
    if holder and holder.text == "get_template_names":
        attribute, holder = holder.text, holder.enclosing("class")
    if holder and holder.kind == "class" and attribute in ("template_name", "get_template_names"):
        for view in code.decls(holder):
            return partial(generic_views.inherited_context, view, attribute)
    return lambda code, name: NOTHING  # What renders it is found by following this value.


def _of_taker(call: Term, literal: Term, code: Code, name: str) -> Resolution:
    """Of a call that is given a template's name, and is not known to render it itself."""
    found: list[Resolution] = []
    if call.text == "as_view":
        extra = Call(call).keyword("extra_context")
        if extra and any(entries := list(contexts.in_dictionary(code, extra, name))):
            return contexts.variable(code, entries)
        views = classes.classes_of(code, Call(call).receiver)
        found = [generic_views.context(view, code, name) for view in views] or [NOTHING]
    elif call.text == "inclusion_tag" and call.parent and call.parent.kind == "annotation":
        functions = code.decls(call.parent.parent)
        found = [contexts.variable(code, contexts.returned_by(code, functions, name))]
    else:
        found = [_of_arguments(each, code, name) for each in _within(code, Call(call), literal, 0)]
    return combine(found) if found else contexts.UNKNOWN_VARIABLE


def _within(code: Code, caller: Call, literal: Term, depth: int) -> Iterator[Call]:
    """The calls that render a name, inside the function of ours that is handed it."""
    for function in filter(None, map(code.term_of, code.decls(caller.term))):
        for term in function.walk() if function.kind == "function" else ():
            if term.kind != "call":
                continue
            call = entered(code, caller, function, term)
            if names := _names_given(code, call) if term.text in (*_NAMES, *_OF_LOADED) else []:
                if any(end.term == literal for n in names for end in flow.follow(code, n, False)):
                    yield call
            elif depth < _DEEPEST and _hands_on(code, call, literal):
                yield from _within(code, call, literal, depth + 1)


def _hands_on(code: Code, call: Call, literal: Term) -> bool:
    named = [each for each in call.arguments if each.term.kind == "name"]
    return any(end.term == literal for each in named for end in flow.follow(code, each, False))
