"""Celery: tasks that are sent or scheduled by name, and the keywords that `delay` passes on."""

from collections.abc import Collection, Iterator
from functools import partial

from lodemap_index.frameworks.python import dotted, names
from lodemap_index.frameworks.python.packages import is_library
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.exprs import NONE, Call, Keyword
from lodemap_index.model.terms import Term
from lodemap_index.resolve import calls
from lodemap_index.resolve.values import Decl, Resolution, Unit
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.framework import UNKNOWN_MEANING, Framework, Link, Meaning
from lodemap_index.wiring.strings import string

_DECORATORS = ("shared_task", "task", "periodic_task")
_SENDING = ("send_task", "signature", "subtask", "Signature")
_PASSING = ("delay", "delay_on_commit", "s", "si")
_ROUTES = ("task_routes", "CELERY_TASK_ROUTES", "CELERY_ROUTES")


def _decorator(code: Code, decl: Decl) -> Term | None:
    """The one that makes a function a task."""
    if decl.binding.kind != "function" or decl.binding.decorated == NONE or not decl.is_ours:
        return None
    function = code.term_of(decl) if code.mentions(decl.unit.path, *_DECORATORS) else None
    for each in function.of_kind("annotation") if function else ():
        if each.text in _DECORATORS and (
            code.name_in(each, "celery") or flow.makers(code, each.receiver, ["Celery"], "celery")
        ):
            return each
    return None


def _given_name(code: Code, decl: Decl) -> str | None:
    """Empty for a task that goes by its function's path, and None for what is no task."""
    decorator = _decorator(code, decl)
    return None if decorator is None else string(code, decorator.keyword("name"))


def _by_path(text: Term, code: Code) -> Meaning:
    found = dotted.ours_at(code, text.path, text.text)
    tasks = [decl for decl in found.decls if _given_name(code, decl) == ""]
    return Meaning(tuple(tasks)) if tasks else UNKNOWN_MEANING


def _by_given_name(text: Term, word: str, code: Code) -> Meaning:
    paths = [path for path in code.files(PYTHON.name, word) if code.mentions(path, *_DECORATORS)]
    named = [each.parent for each in code.find(paths, "annotation", *_DECORATORS)]
    tasks = [d for each in named for d in code.decls(each) if _given_name(code, d) == text.text]
    return Meaning(tuple(tasks), (), len(tasks) == 1) if tasks else UNKNOWN_MEANING


def _task_names(code: Code, path: str) -> Iterator[Term | None]:
    terms = code.terms(path)
    yield from (call.argument(0, "name") for call in terms.of_kind("call", *_SENDING))
    yield from (pair.value for pair in terms.of_kind("pair", "task"))
    yield from (item.parts[-1] for item in terms.of_kind("item") if item.parts[0].text == "tasks")
    for each in *terms.of_kind("assignment"), *terms.of_kind("pair", *_ROUTES):
        if each.parts[0].text in _ROUTES and each.value:
            yield from (pair.parts[0] for pair in each.value.keywords)


class Celery(Framework):
    extends_resolver = True

    def is_used(self, code: Code) -> bool:
        return is_library(code, "celery")

    def resolution(self, code: Code, unit: Unit, expr: int, found: Resolution) -> Resolution:
        if found.decls or not isinstance(keyword := unit.exprs[expr], Keyword):
            return found
        call = names.call_given(unit, keyword)
        task = names.receiver_of(unit, call)
        if names.called_name(unit, call) not in _PASSING or task == NONE:
            return found
        if any(_decorator(code, decl) for decl in code.r.resolve(unit, task).decls):
            return calls.keyword(code.r, unit, Call(task), keyword.name)
        return found

    def reads(self, code: Code, path: str) -> bool:
        words = ("task", "tasks", *_SENDING, *_ROUTES)
        return names.is_current(code, path) and code.mentions(path, *words)

    def may_link(self, code: Code, path: str, start: int, end: int) -> bool:
        return code.is_in_string(path, start)

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for text in [each for each in _task_names(code, path) if each and each.kind == "text"]:
            for start, end, word in names.pieces(text, names.LAST_WORD):
                yield Link(path, start, end, word, partial(_by_path, text))
                yield Link(path, start, end, word, partial(_by_given_name, text, word), None)

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        given = _given_name(code, decl)
        return () if given is None else names.LAST_WORD.findall(given or decl.binding.name)

    def rename_warning(self, code: Code, decl: Decl) -> str:
        if _given_name(code, decl) != "":
            return ""
        return f"queued messages and stored schedules know the task as {decl.binding.name}"


FRAMEWORK = Celery()
