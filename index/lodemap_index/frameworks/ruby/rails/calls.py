"""The parts of a call in Ruby."""

from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code


def positional(call: Term) -> list[Term]:
    return [each for each in call.arguments if each.kind not in ("function", "spread")]


def first_of(call: Term) -> Term | None:
    return next(iter(positional(call)), None)


def block_of(call: Term) -> Term | None:
    last = call.parts[-1] if call.kind == "call" else None
    return last if last and last.kind == "function" else None


def option(call: Term, *names: str) -> Term | None:
    """Among its keywords, or in a hash that is written out."""
    return next(filter(None, (e.keyword(*names) for e in (call, *call.of_kind("map")))), None)


def words(*terms: Term | None) -> list[Term]:
    """The symbols and strings that some terms are, or list."""
    listed = [part for t in terms if t for part in (t.parts if t.kind == "list" else [t])]
    return [each for each in listed if each.kind == "text"]


def source_of(code: Code, term: Term) -> str:
    """As it is written, but for the `::` before a constant."""
    return code.text(term.path)[term.start : term.end].decode(errors="replace").lstrip(":")


def macros(holder: Term, *names: str) -> list[Term]:
    """The calls in the body of a class or a module, with those in blocks such as `included`."""
    found = []
    for call in holder.of_kind("call"):
        if call.text in names and call.receiver is None:
            found.append(call)
        elif block := block_of(call):
            found += macros(block, *names)
    return found
