"""What names mean in a Razor file: its model, its class's members, what it injects, and types."""

import posixpath
import re
from collections.abc import Iterator

from lodemap_index.frameworks.csharp.classes import home_of, type_in, types_named
from lodemap_index.frameworks.csharp.razor_syntax import TYPE, Scan, Word, scan
from lodemap_index.languages.registry import BY_DIALECT
from lodemap_index.languages.rules import word_set
from lodemap_index.languages.spec import PRELUDE
from lodemap_index.resolve.context import prelude_scope
from lodemap_index.resolve.generics import applied
from lodemap_index.resolve.values import (
    NOTHING,
    UNKNOWN_VALUES,
    Decl,
    Hit,
    Instance,
    Resolution,
    Values,
)
from lodemap_index.wiring.code import Code, remembered

ENDINGS = (".cshtml", ".razor")
_GLOBAL_USING = re.compile(rb"\bglobal\s+using\s+([\w.]+)\s*;")
_OF_EVERY_VIEW = word_set(
    "Component Context Html HttpContext Json Layout ModelState Output PageContext Path Request"
    " Response RouteData TempData Url User ViewBag ViewContext ViewData"
)


@remembered
def razor_files(code: Code) -> list[str]:
    return [path for path in code.snapshot.not_code if path.endswith(ENDINGS)]


@remembered
def scanned(code: Code, path: str) -> Scan:
    return scan(code.text(path))


def folders_above(code: Code, path: str) -> Iterator[str]:
    """Up to its project's."""
    home = home_of(code, path)
    while path != home:
        yield (path := posixpath.dirname(path))


def _directives(code: Code, path: str, name: str) -> list[Word]:
    return [word for _, word in _directives_above(code, path, name)]


def _directives_above(code: Code, path: str, name: str) -> list[tuple[str, Word]]:
    """A file's own and those that it imports, each with its folder."""
    imports = "_Imports.razor" if path.endswith(".razor") else "_ViewImports.cshtml"
    paths = [path, *(posixpath.join(folder, imports) for folder in folders_above(code, path))]
    return [
        (posixpath.dirname(each), word)
        for each in paths
        if code.snapshot.has(each)
        for word in scanned(code, each).directives.get(name, ())
    ]


@remembered
def _global_usings(code: Code, home: str) -> list[str]:
    paths = [p for p in code.files("csharp", "global") if home_of(code, p) == home]
    return [name.decode() for path in paths for name in _GLOBAL_USING.findall(code.text(path))]


@remembered
def _namespaces(code: Code, path: str) -> list[list[str]]:
    """In the order in which they are looked into: its own from the inside, then the imported."""
    own = [whole.rpartition(".")[0] for whole, _ in _behind(code, path)]
    for folder, word in _directives_above(code, path, "namespace")[:1]:
        below = posixpath.dirname(path).removeprefix(folder).strip("/").replace("/", ".")
        own.append(f"{word.text}.{below}".rstrip("."))
    steps = own[0].split(".") if own else []
    used = [word.text for word in _directives(code, path, "using")]
    enclosing = [[".".join(steps[:count])] for count in range(len(steps), 0, -1)]
    return [*enclosing, used + _global_usings(code, home_of(code, path))]


def _behind(code: Code, path: str) -> list[tuple[str, Decl]]:
    """The types in the file that goes with it."""
    if not code.snapshot.has(behind := f"{path}.cs"):
        return []
    names = [term.text for term in code.terms(behind).root.of_kind("class")]
    return [e for name in names for e in types_named(code, name) if e[1].unit.path == behind]


def type_named(code: Code, path: str, name: str) -> list[Decl]:
    found = (type_in(code, name, each, path) for each in _namespaces(code, path))
    return next(filter(None, found), [])


def class_of(code: Code, path: str) -> list[Decl]:
    """A page's model, or the class whose members a component has."""
    stem = posixpath.basename(path).removesuffix(".razor")
    if own := [decl for _, decl in _behind(code, path) if decl.binding.name == stem]:
        return own
    written = _directives(code, path, "inherits" if path.endswith(".razor") else "model")
    return type_named(code, path, written[0].text.partition("<")[0]) if written else []


def values_of_type(code: Code, path: str, written: str) -> Values:
    tokens = re.findall(r"[\w.:]+|\[\]|[<>,(]", written)[:40][::-1]
    return _values(code, path, tokens) if tokens and "(" not in tokens else UNKNOWN_VALUES


def _values(code: Code, path: str, pending: list[str]) -> Values:
    name, arguments = pending.pop(), []
    if pending[-1:] == ["<"]:
        while pending and pending.pop() != ">" and pending:
            arguments.append(_values(code, path, pending))
    values = _instance(code, type_named(code, path, name) or _standard(code, name), arguments)
    while pending[-1:] == ["[]"] and pending.pop():
        values = _instance(code, _standard(code, "List"), [values])
    return values


def _standard(code: Code, name: str) -> list[Decl]:
    prelude = code.r.unit(PRELUDE, BY_DIALECT["csharp"])
    return [Decl(prelude, n) for n in prelude_scope(prelude).names.get(name.rpartition(".")[2], ())]


def _instance(code: Code, decls: list[Decl], arguments: list[Values]) -> Values:
    for decl in decls:
        if len(decl.binding.type_params) == len(arguments):
            return (Instance(decl, applied(code.r, decl, arguments)),)
    return UNKNOWN_VALUES


def meaning_in(code: Code, path: str, name: str) -> Resolution:
    """Of a name that starts a chain."""
    is_view = path.endswith(".cshtml")
    injected = [word.text.rpartition(" ") for word in _directives(code, path, "inject")]
    declared = {**{given: kind for kind, _, given in injected}, **scanned(code, path).members}
    if is_view and (models := _directives(code, path, "model")):
        declared["Model"] = models[0].text
    if name.startswith(TYPE) or name in declared:
        return Resolution((), values_of_type(code, path, declared.get(name, name[1:])))
    if is_view and (name in _OF_EVERY_VIEW or name == "Model"):
        return NOTHING
    own = tuple(map(Instance, class_of(code, path)[:1])) if not is_view else ()
    if name == "this" and own:
        return Resolution((), own)
    if own and (member := code.r.member(own, name)).hits:
        return member
    types = type_named(code, path, name) if name[:1].isupper() else []
    return Resolution(tuple(map(Hit, types)))
