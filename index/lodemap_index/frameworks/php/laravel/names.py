"""Classes and methods as Laravel is told of them: `Book::class`, `'App\\\\Book'`, `'Book@show'`."""

from lodemap_index.model.declarations import CLASS_KINDS
from lodemap_index.model.exprs import CALLABLE
from lodemap_index.model.terms import Term
from lodemap_index.resolve.values import Decl, Instance
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code, remembered
from lodemap_index.wiring.strings import HOLE, string


def is_class(term: Term | None) -> bool:
    return term is not None and (term.kind, term.text) == ("member", "class")


def is_static(call: Term) -> bool:
    """`A::b()`, and not `$a->b()`."""
    receiver = call.receiver
    return receiver is not None and receiver.kind == "name" and not receiver.text.startswith("$")


def chain_of(call: Term) -> list[Term]:
    """The calls of `a()->b()->c()`, given any of them."""
    while (above := call.parent) and above.kind == "member" and above.parent:
        if above.parent.kind != "call" or above.parent.callee is not above:
            break
        call = above.parent
    found = [call]
    while (receiver := found[-1].receiver) and receiver.kind == "call":
        found.append(receiver)
    return found[::-1]


def items(code: Code, *terms: Term | None) -> list[Term]:
    """Laravel mostly takes one thing, several, or an array of them."""
    return [each for term in terms for each in flow.elements(code, term)]


def texts(code: Code, *terms: Term | None) -> list[str]:
    return [string(code, each) for each in items(code, *terms)]


def pairs(code: Code, term: Term | None) -> list[Term]:
    return [
        pair
        for source in flow.sources(code, term)
        if source.kind == "map"
        for pair in source.keywords
    ]


def class_of(code: Code, term: Term | None, namespace: str = "") -> Decl | None:
    if term is not None and is_class(term):
        return next(iter(code.decls(term.receiver)), None)
    return class_named(code, string(code, term), namespace)


def class_named(code: Code, name: str, namespace: str = "") -> Decl | None:
    """Where the namespace is not known for sure, the one class whose full name ends so."""
    own, outer = (each.replace("\\\\", "\\").replace("\\", ".") for each in (name, namespace))
    whole = own if own.startswith(".") else f"{outer}.{own}"
    ending = f".{whole.rpartition(HOLE)[2].strip('.')}"
    classes = _classes(code, ending.rpartition(".")[2])
    found = [d for full, d in classes if full == ending]
    found = found or [d for full, d in classes if full.endswith(ending) and not own.startswith(".")]
    usual = [d for full, d in classes if full == f".App.Http.Controllers{ending}"]
    return found[0] if len(found) == 1 else usual[0] if len(usual) == 1 else None


@remembered
def _classes(code: Code, name: str) -> list[tuple[str, Decl]]:
    paths = code.r.declaring(name, set(code.files("php", name))) if name.isidentifier() else ()
    return [
        (f".{namespace}.{name}".replace("..", "."), Decl(unit, number))
        for unit in map(code.query.unit, paths)
        for namespace, scope in unit.facts.shared.items()
        for number in unit.scopes[scope].names.get(name, ())
        if unit.bindings[number].kind in CLASS_KINDS
    ]


def method_of(code: Code, owner: Decl | None, name: str) -> Decl | None:
    found = code.r.member((Instance(owner),), name.lower(), CALLABLE).decls if owner else []
    return next(iter(found), None)


def written_name(code: Code, decl: Decl) -> str:
    """A method is filed in lower case."""
    return code.text(decl.unit.path)[decl.binding.at : decl.binding.end].decode(errors="replace")
