"""Spring Data's derived queries: `findByOwnerLastName` reads `owner`, and then its `lastName`."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Final

from lodemap_index.frameworks.java import annotations, beans, sources
from lodemap_index.model.declarations import DATA_KINDS
from lodemap_index.model.exprs import Typed
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry, head_name
from lodemap_index.resolve.generics import concrete, substitute
from lodemap_index.resolve.subtypes import subtypes_of
from lodemap_index.resolve.values import Decl, Instance, Resolution, Values, union
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.framework import Framework, Link, Meaning, meaning_of

_PACKAGE: Final = "org.springframework.data"
_VERBS: Final = "find|read|get|query|search|stream|count|exists|delete|remove"
_SUBJECT = re.compile(rf"(?:{_VERBS})(?:[A-Z].*?)??By")
_MAY_DERIVE = re.compile(rb"\b(?:%b)\w*By[A-Z]" % _VERBS.encode())
_JOINT = re.compile(r"(?:And|Or)(?=[A-Z])")
_IGNORING = re.compile(r"(?:All)?Ignor(?:ing|e)Case$")
_OPERATOR = re.compile(
    r"(?:Is)?(?:Not)?(?:Between|Null|(?:Less|Greater)Than(?:Equal)?|Before|After|Like|Empty|In|Near"
    r"|(?:Start|End)(?:ing|s)With|Contain(?:ing|s)|Within|(?:Matches)?Regex|Matches|Exists|True"
    r"|False|Equals)?$"
)
_ORDER = re.compile(r"(.+?)(?:Asc|Desc)(?=[A-Z]|$)|(.+)")
_HUMP = re.compile(r"_|(?<=[^_])(?=[A-Z])")
_DECLARED: Final = ("Query", "NativeQuery", "Procedure", "Aggregation", "CountQuery", "DeleteQuery")
_LONGEST: Final = 200

_Found = list[tuple[int, int, Resolution]]


class SpringData(Framework):
    def reads(self, code: Code, path: str) -> bool:
        is_code = code.language_of(path) in sources.LANGUAGES and code.mentions(path, "interface")
        return is_code and bool(_MAY_DERIVE.search(code.text(path)))

    def spellings(self, code: Code, decl: Decl) -> Collection[str]:
        is_data = decl.is_member and decl.binding.kind in (*DATA_KINDS, "property")
        is_ours = decl.unit.language.name in sources.LANGUAGES
        return (beans.capitalized(decl.binding.name),) if is_data and is_ours else ()

    def linking(self, code: Code, decl: Decl) -> list[str]:
        return [
            path
            for word in self.spellings(code, decl)
            for path in _repositories(code)
            if word.encode() in code.text(path)
        ]

    def links(self, code: Code, path: str) -> Iterator[Link]:
        for function in code.terms(path).of_kind("function"):
            for start, end, found in _properties(code, function):
                span = (function.at + len(function.text[:each].encode()) for each in (start, end))
                meaning = partial(_known, meaning_of(found))
                # Its callers would have to change too, so a rename lists the method.
                yield Link(path, next(span), next(span), function.text[start:end], meaning, _listed)

    def remark(self, code: Code, decl: Decl) -> str:
        is_named_so = decl.binding.kind == "method" and _SUBJECT.match(decl.binding.name)
        term = code.term_of(decl) if is_named_so and self.reads(code, decl.unit.path) else None
        if term is None or not _queried(code, term):
            return ""
        return "its name is the query: Spring Data derives what it does from that"


def _known(meaning: Meaning, code: Code) -> Meaning:
    return meaning


def _listed(new: str) -> str:
    return ""


@remembered
def _repositories(code: Code) -> list[str]:
    return sources.files(code, "interface", having=_MAY_DERIVE)


def _queried(code: Code, function: Term) -> Values:
    """The entity of a method that is a derived query; else nothing."""
    holder = function.parent
    has_body = any(part.kind != "constant" for part in function.body)
    if not _SUBJECT.match(function.text) or has_body or holder is None or holder.kind != "class":
        return ()
    repository = sources.class_at(code, holder)
    if repository is None or any(a.text in _DECLARED for a in function.of_kind("annotation")):
        return ()
    return _entity(code, repository, holder)


def _properties(code: Code, function: Term) -> _Found:
    """Where each lies in a derived query's name."""
    name, entity = function.text, _queried(code, function)
    subject = _SUBJECT.match(name) if entity and len(name) < _LONGEST else None
    paths = _paths(name, subject.end()) if subject else ()
    return [step for start, end in paths for step in _steps(code, entity, name, start, end)]


def _paths(name: str, start: int) -> Iterator[tuple[int, int]]:
    criteria, _, order = name[start:].partition("OrderBy")
    for part in _JOINT.split(criteria):
        start = name.index(part, start)
        yield start, start + len(_OPERATOR.sub("", _IGNORING.sub("", part), 1))
        start += len(part)
    start = len(name) - len(order)
    for each in _ORDER.finditer(name, start, start + len(_IGNORING.sub("", order))):
        yield each.span(1 if each[1] else 2)


def _steps(code: Code, owners: Values, name: str, start: int, end: int) -> _Found:
    """The longest head that is a property counts, if the rest is a path from there."""
    cuts = [(end, end), *reversed([c.span() for c in _HUMP.finditer(name, start + 1, end)])]
    first: _Found = []
    for stop, rest in cuts if start < end else ():
        found = beans.field(code, owners, beans.decapitalized(name[start:stop]))
        if found.decls:
            held = code.r.values_of(found)
            if not any(isinstance(each, Instance) and each.decl.is_ours for each in held):
                held = code.r.project(held, "element")
            after = _steps(code, held, name, rest, end)
            if stop == end or after:
                return [(start, stop, found), *after]
            # The rest may be a library's, as the `id` of its base class is.
            first = first or [(start, stop, found)]
    return first


@remembered
def _entity(code: Code, repository: Decl, term: Term) -> Values:
    if repository.binding.kind != "interface":
        return ()
    if mark := annotations.find(code, term, "RepositoryDefinition"):
        classes = [sources.class_at(code, each) for each in mark.given.get("domainClass", ())]
        return tuple([Instance(each) for each in classes if each])
    # An interface may leave it to its heirs to be repositories, or to say of what.
    found = _managed(code, repository)
    if not found or not all(isinstance(each, Instance) for each in found):
        heirs = subtypes_of(code.r, repository)
        if all(heir.binding.kind == "interface" for heir in heirs):  # Else it is implemented.
            found = union(_managed(code, heir) for heir in heirs) or found
    return tuple(concrete(code.r, found))


def _managed(code: Code, repository: Decl) -> Values:
    """The first type argument of the base that is Spring's."""
    for owner, env in ancestry(code.r, repository).classes.items():
        term = code.term_of(owner) if owner.is_ours else None
        theirs = [b.text for b in term.of_kind("type") if code.name_in(b, _PACKAGE)] if term else []
        for number in owner.binding.bases:
            base, name = owner.unit.exprs[number], head_name(owner.unit, number)
            if name in theirs and name.endswith("Repository") and isinstance(base, Typed):
                given = union(code.r.value(owner.unit, each) for each in base.args[:1])
                return substitute(code.r, given, env)
    return ()


FRAMEWORK = SpringData()
