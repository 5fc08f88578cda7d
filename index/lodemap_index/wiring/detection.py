"""Tell which frameworks the code uses, and give the resolver those that extend it."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from lodemap_index.db.query import Query
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.spec import Language
from lodemap_index.resolve.context import Extension
from lodemap_index.resolve.values import Resolution, Unit, Values
from lodemap_index.wiring.code import Code, remembered, signs_of
from lodemap_index.wiring.framework import Framework


@remembered
def _is_shown(code: Code, language: Language, sign: str) -> bool:
    """A comment that names a framework is no sign of it."""
    snapshot = code.snapshot
    if sign.startswith("*"):
        return snapshot.has_file_like(sign)
    word = re.compile(rb"\b%b\b" % sign.encode())
    for path in snapshot.mentioning(sign):
        if snapshot.language(path) is language:
            comments = code.query.facts(path, language).regions("comment")
            if not all(comments.around(found.start()) for found in word.finditer(code.text(path))):
                return True
    return False


def _shown(code: Code, language: Language, clients: bool = False) -> Iterator[Framework]:
    """Of the modules named `clients`, or else of the others."""
    for module, words in signs_of(language).items():
        is_wanted = module.endswith(".clients") == clients
        if is_wanted and any(_is_shown(code, language, word) for word in words):
            yield import_module(module).FRAMEWORK


@remembered
def _is_used(code: Code, framework: Framework) -> bool:
    return framework.is_used(code)


@remembered
def _languages(code: Code) -> list[Language]:
    return list(dict.fromkeys(BY_DIALECT[dialect] for dialect in code.snapshot.dialects()))


@remembered
def frameworks(code: Code) -> list[Framework]:
    def in_use(clients: bool) -> list[Framework]:
        shown = [each for language in _languages(code) for each in _shown(code, language, clients)]
        return [each for each in shown if _is_used(code, each)]

    found = in_use(False)
    # Requests matter only where something serves them.
    if any(type(each).routes is not Framework.routes for each in found):
        found += [*in_use(True), import_module("lodemap_index.frameworks.html").FRAMEWORK]
    return list(dict.fromkeys(found))


class _Extension(NamedTuple):
    framework: Framework
    code: Code

    def resolution(self, unit: Unit, expr: int, found: Resolution) -> Resolution:
        return self.framework.resolution(self.code, unit, expr, found)

    def member(self, receivers: Values, name: str, found: Resolution) -> Resolution:
        return self.framework.member(self.code, receivers, name, found)

    def value(self, unit: Unit, expr: int, found: Values) -> Values:
        return self.framework.value(self.code, unit, expr, found)


def extending(code: Code, language: Language) -> list[Framework]:
    return [e for e in _shown(code, language) if e.extends_resolver and _is_used(code, e)]


def extensions(query: Query, language: Language) -> list[Extension]:
    """For the resolver. The whole memo rests on them, so no single entry has to."""
    code = Code(query)
    known, reads = code.r.memo.extending, code.r.reads
    if language not in known:
        known[language], code.r.reads = extending(code, language), reads
    return [_Extension(each, code) for each in known[language]]


def check_extensions(query: Query) -> None:
    """A memo that was taken over holds only if the same frameworks extend the resolver."""
    code = Code(query)
    memo = code.r.memo
    earlier = memo.extending.copy().items()
    memo.is_checked = all(extending(code, language) == found for language, found in earlier)
