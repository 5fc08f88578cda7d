"""What a class of ours declares or inherits, as a framework would find it with `getattr`."""

from lodemap_index.frameworks.python.evaluation import is_constant
from lodemap_index.model.declarations import Flag
from lodemap_index.model.exprs import NONE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.ancestry import ancestry
from lodemap_index.resolve.values import Decl
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source


def classes_of(code: Code, source: Source | None) -> list[Decl]:
    """Ours that a value may be."""
    ends = flow.follow(code, source) if source else []
    return [decl for end in ends if end.term.kind == "class" for decl in code.decls(end.term)]


def lineage(code: Code, decl: Decl) -> list[Decl]:
    """It and those of its ancestors that are ours, in the order of lookup."""
    return [each for each in ancestry(code.r, decl).classes if each.is_ours]


def bodies(code: Code, decl: Decl) -> list[Term]:
    return [term for each in lineage(code, decl) if (term := code.term_of(each))]


def library_bases(code: Code, decl: Decl) -> list[Term]:
    written = [base for body in bodies(code, decl) for base in body.of_kind("type")]
    return [base for base in written if base.text != "object" and not code.decls(base)]


def declared(code: Code, decl: Decl, name: str) -> list[Decl]:
    """The members of a name in the bodies of its lineage. The first hides the others."""
    found = [
        Decl(owner.unit, number)
        for owner in lineage(code, decl)
        if owner.binding.members != NONE
        for number in reversed(owner.unit.scopes[owner.binding.members].names.get(name, ()))
    ]
    return [member for member in found if not member.binding.flags & Flag.ATTACHED]


def attribute(code: Code, decl: Decl, name: str) -> Source | None:
    """The value that its body, or an ancestor's, assigns to a name. A null counts as none."""
    target = next((code.term_of(member) for member in declared(code, decl, name)), None)
    statement = target.parent if target else None
    value = statement.value if statement and statement.kind == "assignment" else None
    return None if value is None or is_constant(Source(value), "None") else Source(value)


def results(code: Code, decl: Decl, name: str) -> list[Source]:
    """What a method returns, with the methods that it overrides, as it mostly calls them."""
    methods = filter(None, (code.term_of(member) for member in declared(code, decl, name)))
    return [Source(value) for method in methods for value in flow.returns(method)]


def model_of(code: Code, queryset: Source | None) -> Term | None:
    """`Book` of `Book.objects.filter(...)`, whether it is ours or not."""
    ends = flow.follow(code, queryset, until=flow.is_call) if queryset else []
    term = ends[0].term if ends else None
    while term is not None and not (term.kind != "call" and term.text[:1].isupper()):
        term = term.parts[0] if term.kind in ("call", "member", "item") else None
    return term
