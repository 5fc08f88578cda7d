"""The files and classes of a project on the JVM."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring.code import Code, remembered

LANGUAGES: Final = ("java", "kotlin")


def files(code: Code, *words: str, having: re.Pattern[bytes] | None = None) -> list[str]:
    return [path for each in LANGUAGES for path in code.files(each, *words, having=having)]


def module_of(path: str) -> str:
    """The folder that holds its `src`."""
    return f"/{path}".rpartition("/src/")[0]


def class_at(code: Code, term: Term | None) -> Decl | None:
    """The class of ours that a term declares or names."""
    return next((decl for decl in code.decls(term) if decl.binding.kind in CLASS_KINDS), None)


def classes_in(code: Code, paths: Sequence[str]) -> Iterator[tuple[Term, Decl]]:
    for term in code.find(paths, "class"):
        if decl := class_at(code, term):
            yield term, decl


def hierarchy(code: Code, decl: Decl) -> list[Term]:
    """A class, and then the classes and interfaces of ours that it derives from."""
    terms = (code.term_of(each) for each in ancestry(code.r, decl).classes if each.is_ours)
    return [term for term in terms if term is not None]


def has_keyword(declaration: Term, keyword: str) -> bool:
    return any(part.text == keyword for part in declaration.of_kind("constant"))


def type_names(code: Code, term: Term | None) -> list[str]:
    """As they are written where a variable or a function is declared."""
    names = []
    for declaring in filter(None, map(code.term_of, code.decls(term))):
        holder = declaring.parent if declaring.kind == "name" else declaring
        if holder and (written := holder.type):
            names.append(written.text)
    return names


@remembered
def classes_named(code: Code, name: str) -> list[Decl]:
    """By a whole name, in which `$` may stand for a dot, or by a simple one."""
    steps = re.split(r"[.$]", name)
    found = []
    for path in code.query.each(_declaring(code, steps)):
        unit, outline = code.query.unit(path), code.outline(path)
        for symbol in outline.named(steps[-1]):
            whole = [f"{key}.{outline.qualified(symbol)}".lstrip(".") for key in unit.facts.shared]
            decl = Decl(unit, symbol.binding)
            if decl.binding.kind in CLASS_KINDS and (not steps[1:] or ".".join(steps) in whole):
                found.append(decl)
    return found


def _declaring(code: Code, steps: list[str]) -> list[str]:
    """Java, unlike Kotlin, keeps a public class in the file of its name."""
    homes = tuple([f"/{step}.java" for step in steps])
    return [p for p in files(code, steps[-1]) if not p.endswith(".java") or f"/{p}".endswith(homes)]
