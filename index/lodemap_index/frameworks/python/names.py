"""What Python's frameworks share: dotted paths, and the way between expressions and terms."""

import re
from collections.abc import Callable, Iterator, Sequence

from lodemap_index.frameworks.python import classes
from lodemap_index.languages.python import LANGUAGE as PYTHON
from lodemap_index.model.declarations import MODULE_SCOPE, Flag
from lodemap_index.model.exprs import NONE, Call, Keyword, Member, Module, Name
from lodemap_index.model.facts import Role
from lodemap_index.model.terms import Term
from lodemap_index.resolve.imported_names import imported_name
from lodemap_index.resolve.modules import imported
from lodemap_index.resolve.values import NOTHING, UNKNOWN_VALUES, Decl, Resolution, Unit, Values
from lodemap_index.wiring.code import Code

LAST_WORD = re.compile(r"\w+$")
_MIGRATION = re.compile(r"(?:^|/)(?:migrations/(?:versions/)?|versions/)\w*\d\w*\.py$")


def is_migration(path: str) -> bool:
    """Its names are those of the day when it was written."""
    return bool(_MIGRATION.search(path))


def is_current(code: Code, path: str) -> bool:
    """Whether a file is Python, and no migration."""
    return code.language_of(path) == PYTHON.name and not is_migration(path)


def found_at(code: Code, near: Unit, dotted: str) -> Resolution:
    """What `a.b.C` is to a file that imports it, be it ours or installed."""
    r, steps = code.r, dotted.split(".")
    for count in range(len(steps), 0, -1):
        if (found := imported(r, near, Module(".".join(steps[:count])))).hits:
            for step in steps[count:]:
                found = r.member(r.values_of(found), step)
            return found
    return NOTHING


def classes_named(code: Code, name: str, is_wanted: Callable[[Decl], bool]) -> list[Decl]:
    """The models of a name, in any module."""
    paths = [path for path in code.files(PYTHON.name, name) if not is_migration(path)]

    def among(paths: Sequence[str]) -> list[Decl]:
        units = [code.r.unit(path, PYTHON) for path in paths]
        found = [Decl(u, n) for u in units for n in u.scopes[MODULE_SCOPE].names.get(name, ())]
        return [decl for decl in found if decl.binding.kind == "class" and is_wanted(decl)]

    # Going by outlines ties the memo to every file that mentions the model.
    return among([p for p in paths if "model" in p]) or among(code.r.declaring(name, paths))


def library_name(code: Code, unit: Unit, expr: int) -> str:
    """The dotted path by which an expression names something of a library."""
    name = imported_name(code.r, unit, expr)
    return name.dotted if name else ""


def own_names(decl: Decl) -> dict[str, list[int]]:
    members = decl.binding.members
    return {} if members == NONE else decl.unit.scopes[members].names


def call_in(decl: Decl) -> Call | None:
    """The call whose result a variable or a field is given."""
    value = decl.binding.value
    is_data = decl.binding.kind in ("field", "variable") and value != NONE
    return call if is_data and isinstance(call := decl.unit.exprs[value], Call) else None


def is_field(decl: Decl) -> bool:
    """Whether a class's body assigns it the result of a call."""
    return not decl.binding.flags & Flag.ATTACHED and call_in(decl) is not None


def fields(code: Code, model: Decl) -> Iterator[Decl]:
    """With those that it inherits."""
    for owner in classes.lineage(code, model):
        for numbers in own_names(owner).values():
            yield from filter(is_field, (Decl(owner.unit, number) for number in numbers))


def declared(code: Code, owner: Decl, name: str) -> Decl | None:
    return next(iter(classes.declared(code, owner, name)), None)


def field_named(code: Code, model: Decl, name: str) -> Decl | None:
    return found if (found := declared(code, model, name)) and is_field(found) else None


def attribute(code: Code, owner: Decl, name: str) -> Term | None:
    return found.term if (found := classes.attribute(code, owner, name)) else None


def called_name(unit: Unit, call: Call) -> str:
    return "" if call.callee == NONE else getattr(unit.exprs[call.callee], "name", "")


def call_given(unit: Unit, keyword: Keyword) -> Call:
    call = unit.exprs[keyword.call]
    assert isinstance(call, Call)
    return call


def receiver_of(unit: Unit, call: Call) -> int:
    callee = None if call.callee == NONE else unit.exprs[call.callee]
    return callee.base if isinstance(callee, Member) else NONE


def untyped_parameter(code: Code, unit: Unit, expr: int, wanted: Sequence[str]) -> Decl | None:
    """The one that an expression names, if it has one of some names."""
    if not isinstance(use := unit.exprs[expr], Name) or use.name not in wanted:
        return None
    decls = code.r.resolve(unit, expr).decls
    is_one = len(decls) == 1 and decls[0].binding.kind == "parameter"
    return decls[0] if is_one and decls[0].binding.type == NONE else None


def term_of_call(code: Code, unit: Unit, call: Call) -> Term | None:
    for site in unit.facts.sites(called_name(unit, call)):
        if site.node == call.callee and site.role == Role.CALL:
            return callee.parent if (callee := code.terms(unit.path).at(site.start)) else None
    return None


def receivers(code: Code, call: Term) -> Values:
    """Of a method, also where the receiver has no name, as in `(a | b).filter()`."""
    if (found := code.site(call)) and found[1].role != Role.DECLARE:
        unit, site = found
        if isinstance(callee := unit.exprs[site.node], Member):
            return code.r.value(unit, callee.base)
    return UNKNOWN_VALUES


def assigned(code: Code, decl: Decl) -> Term | None:
    """The value in the statement that declares a variable or a field."""
    name = code.term_of(decl)
    above = name.parent if name and name.kind == "name" else None
    return above.value if above and above.kind == "assignment" else None


def texts_in(term: Term | None) -> Iterator[Term]:
    """A plain string, or those in a list, however deep."""
    if term is not None and term.kind == "text":
        yield term
    elif term is not None and term.kind in ("list", "choice", "spread"):
        yield from (text for part in term.parts for text in texts_in(part))
    elif term is not None and term.kind == "call" and term.text in ("sorted", "list", "tuple"):
        yield from texts_in(term.argument(0))
    elif term is not None and term.kind == "join":
        lists = [part for part in term.parts if part.kind != "text"]
        yield from (text for part in lists for text in texts_in(part))


def pieces(term: Term, pattern: re.Pattern[str]) -> Iterator[tuple[int, int, str]]:
    """The matches in a string or a keyword, each with its place in the file."""
    for found in pattern.finditer(term.text):
        start = term.at + len(term.text[: found.start()].encode(errors="replace"))
        yield start, start + len(found[0].encode(errors="replace")), found[0]
