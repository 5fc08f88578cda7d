"""Classes as frameworks find them: by name, in a project, with attributes and inherited methods."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered


@remembered
def project_of(code: Code, folder: str) -> str:
    """The nearest folder that has a project file, from one upwards."""
    return folder if not folder or folder in _projects(code) else home_of(code, folder)


def home_of(code: Code, path: str) -> str:
    return project_of(code, posixpath.dirname(path))


@remembered
def _projects(code: Code) -> set[str]:
    return {posixpath.dirname(p) for p in code.snapshot.ordered if p.endswith(".csproj")}


@remembered
def types_named(code: Code, name: str) -> list[tuple[str, Decl]]:
    """Each with its namespace and the types around it."""
    declares = re.compile(
        rb"\b(?:class|record|struct|interface|enum)\s+%b\b" % re.escape(name.encode())
    )
    found = []
    for path in code.each(code.files("csharp", name, having=declares)):
        unit = code.query.unit(path)
        symbols = code.outline(path).symbols
        for symbol in symbols:
            if symbol.name == name and unit.bindings[symbol.binding].kind in CLASS_KINDS:
                names, above = [name], symbol
                while above.parent >= 0:
                    names.append((above := symbols[above.parent]).name)
                found.append((".".join(names[::-1]), Decl(unit, symbol.binding)))
    return found


def type_in(code: Code, name: str, namespaces: Iterable[str], near: str) -> list[Decl]:
    """The parts of the one type that a name means, if it does mean one."""
    wanted = {name, *(f"{each}.{name}" for each in namespaces)}
    found = [each for each in types_named(code, name.rpartition(".")[2]) if each[0] in wanted]
    found = [e for e in found if home_of(code, e[1].unit.path) == home_of(code, near)] or found
    homes = {(whole, home_of(code, decl.unit.path)) for whole, decl in found}
    return [decl for _, decl in found] if len(homes) == 1 else []


def has_modifier(term: Term, *words: str) -> bool:
    return any(each.text in words for each in term.of_kind("annotation"))


def attributes(code: Code, terms: Iterable[Term], *names: str) -> list[tuple[str, Term]]:
    """Those that are, or derive from, some of a library's; each with that one's name."""
    found = []
    for each in [each for term in terms for each in term.of_kind("annotation")]:
        ours = [d for d in code.decls(each) if d.binding.kind in (*CLASS_KINDS, "method")]
        classes = [(d.owner or d) if d.binding.kind == "method" else d for d in ours]
        known = [base for decl in classes for base in library_bases(code, decl)]
        for name in known if ours else [each.text]:
            if (name := name.removesuffix("Attribute")) in names:
                found.append((name, each))
    return found


@remembered
def lineage(code: Code, decl: Decl) -> list[list[Term]]:
    """The parts of a class, and then those of each class of ours that it derives from."""
    found: dict[tuple[str, int], list[Term]] = {}
    for each in ancestry(code.r, decl).classes:
        term = code.term_of(each) if each.is_ours and each.binding.kind == "class" else None
        if term is not None:
            named = [code.term_of(part) for part in _parts(code, each, term)]
            key = term.text, len(each.binding.type_params)
            found[key] = list(dict.fromkeys([*found.get(key, ()), *filter(None, named)]))
    return list(found.values())


def _parts(code: Code, decl: Decl, term: Term) -> list[Decl]:
    if not has_modifier(term, "partial"):
        return [decl]
    whole = next((name for name, each in types_named(code, term.text) if each == decl), "")
    return type_in(code, whole, (), term.path) or [decl]


def library_bases(code: Code, decl: Decl) -> list[str]:
    bases = (b for parts in lineage(code, decl) for part in parts for b in part.of_kind("type"))
    return [base.text for base in bases if not code.decls(base)]


def public_methods(code: Code, decl: Decl) -> Iterator[tuple[Decl, list[Term]]]:
    """Of an instance, each with its term and those of the methods that it overrides."""
    found: dict[tuple[str, int], list[list[Term]]] = {}
    for parts in lineage(code, decl):
        earlier = {key: list(each) for key, each in found.items()}
        for method in [each for part in parts for each in part.of_kind("function")]:
            if not has_modifier(method, "public") or has_modifier(method, "static"):
                continue
            key = method.text, len(method.of_kind("parameter"))
            heirs = [e for e in earlier.get(key, ()) if has_modifier(e[-1], "override", "new")]
            if heirs and has_modifier(heirs[0][-1], "override"):
                heirs[0].append(method)
            elif not heirs and method.type is not None:
                found.setdefault(key, []).append([method])
    for terms in [terms for each in found.values() for terms in each]:
        own = [each for each in code.decls(terms[0]) if each.binding.at == terms[0].at]
        yield from ((each, terms) for each in own[:1] if each.binding.kind == "method")
