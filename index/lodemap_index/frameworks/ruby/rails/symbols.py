"""Symbols that name methods: in filters and callbacks, and in the tests of a controller."""

from collections.abc import Iterator
from functools import partial

from lodemap_index.files.is_test import is_test_file
from lodemap_index.frameworks.ruby.rails import controllers
from lodemap_index.frameworks.ruby.rails.calls import first_of, words
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Link, Meaning, meaning_of
from lodemap_index.wiring.routes import METHODS, content_of

_EVENTS = ("validation", "save", "create", "update", "destroy", "commit", "perform", "enqueue")
_NAMING = (
    *controllers.FILTERS,
    *[f"{when}_{event}" for when in ("before", "around", "after") for event in _EVENTS],
    *[f"after_{event}_commit" for event in ("save", "create", "update", "destroy")],
    *[f"after_{event}" for event in ("initialize", "find", "touch", "rollback")],
    "validate",
    "helper_method",
    "layout",
)
_WITH_OPTIONS = (*_NAMING, "validates", "rescue_from")
_SENDING = tuple(map(str.lower, METHODS))


def may_name(code: Code, path: str) -> bool:
    return _tests_controller(path) or code.mentions(path, *_WITH_OPTIONS)


def _tests_controller(path: str) -> bool:
    return path.endswith(("_controller_test.rb", "_controller_spec.rb")) and is_test_file(path)


def links(code: Code, path: str) -> Iterator[Link]:
    text = code.text(path)
    for call in code.terms(path).of_kind("call", *_WITH_OPTIONS):
        holder, function = call.enclosing("class"), call.enclosing("function")
        if holder is None or call.receiver or (function and function.text):
            continue
        keys = ["if", "unless", *(("only", "except") if call.text in controllers.FILTERS else ())]
        named = words(*map(call.keyword, [*keys, "with"] if call.text == "rescue_from" else keys))
        for word in named + (words(*call.arguments) if call.text in _NAMING else []):
            if call.text != "layout" or text.startswith(b":", word.start):
                yield Link(*content_of(word), word.text, partial(_method, call, holder, word.text))
    for call in code.terms(path).of_kind("call", *_SENDING) if _tests_controller(path) else ():
        for word in words(first_of(call)) if call.receiver is None else ():
            if word.text.isidentifier():
                yield Link(*content_of(word), word.text, partial(_action, call, word.text))


def _method(call: Term, holder: Term, name: str, code: Code) -> Meaning:
    found = controllers.member_of(code, holder, name)
    return meaning_of(found) if found.decls and not code.decls(call) else UNKNOWN_MEANING


def _action(call: Term, name: str, code: Code) -> Meaning:
    holders = filter(None, map(code.term_of, _tested(code, call)))
    found = controllers.member_of(code, next(holders, None), name)
    return meaning_of(found) if found.decls else UNKNOWN_MEANING


def _tested(code: Code, call: Term) -> list[Decl]:
    """The controller that a group describes, or that a test's file is named after."""
    group = call.enclosing("call")
    while group is not None:
        described = first_of(group) if group.text == "describe" else None
        if described is not None and described.kind in ("name", "member"):
            return code.decls(described)
        group = group.enclosing("call")
    for naming in code.terms(call.path).of_kind("call", "tests"):
        return code.decls(first_of(naming))
    folders = call.path.rpartition("_controller_")[0].split("/")
    paths = (
        controllers.file_of(code, "/".join(folders[n:]), call.path) for n in range(len(folders))
    )
    return code.decls(controllers.class_in(code, next(filter(None, paths), None)))
