"""Work out the arguments in a file of routes, as far as they are written out."""

from collections.abc import Callable, Mapping
from typing import Any, Final

from lodemap_index.frameworks.ruby.rails.calls import positional
from lodemap_index.frameworks.ruby.rails.route_scopes import listed, text_of
from lodemap_index.model.terms import Term
from lodemap_index.wiring import flow
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.inflection import plural, singular
from lodemap_index.wiring.strings import HOLE, string

Variables = Mapping[str, Any]

_DEEPEST: Final = 12
_LONGEST: Final = 500
_CONSTANTS = {"true": True, "false": False, "nil": None}
_OF_TEXT: dict[str, Callable[[str], str]] = {
    "to_s": str,
    "downcase": str.lower,
    "pluralize": plural,
    "singularize": singular,
    "dasherize": lambda text: text.replace("_", "-"),
}


class Written(str):
    """A string or a symbol, with its place."""

    term: Term
    is_symbol: bool


def evaluate(code: Code, term: Term, variables: Variables, depth: int = 0) -> Any:
    """A term that cannot be worked out is its own value."""

    def of(inner: Term | None) -> Any:
        return inner and evaluate(code, inner, variables, depth + 1)

    match term.kind if depth < _DEEPEST else "other":
        case "text":
            return _written(term.text, term, _is_symbol(code, term))
        case "constant":
            return _CONSTANTS.get(term.text, term.text)
        case "list":
            items = (listed(of(p.value)) if p.kind == "spread" else [of(p)] for p in term.parts)
            return [each for some in items for each in some][:_LONGEST]
        case "map":
            return {text_of(of(pair.parts[0])): of(pair.value) for pair in term.keywords}
        case "join":
            pieces = [of(part) for part in term.parts]
            if all(isinstance(piece, list) for piece in pieces):
                return [each for piece in pieces for each in piece][:_LONGEST]
            return "".join(map(text_of, pieces))[:_LONGEST]
        case "item" if len(term.parts) == 2 and isinstance(table := of(term.parts[0]), dict):
            return table.get(text_of(of(term.parts[1])))
        case "choice" if len(term.parts) == 2:
            return of(term.parts[0]) or of(term.parts[1])
        case "name" if term.text in variables:
            return variables[term.text]
        case "name" | "member" if term.text[:1].isupper():
            sources = flow.sources(code, term)
            return of(sources[0]) if len(sources) == 1 and sources[0] != term else term
        case "call":
            return _returned(code, term, of)
    return term


def _returned(code: Code, call: Term, of: Callable[[Term | None], Any]) -> Any:
    receiver = of(call.receiver)
    if call.text in ("freeze", "dup"):
        return receiver
    if isinstance(receiver, str) and call.text in _OF_TEXT:
        return _OF_TEXT[call.text](str(receiver))
    if isinstance(receiver, str) and call.text == "to_sym":
        return _written(receiver, call, True)
    if isinstance(receiver, dict) and call.text == "merge" and not positional(call):
        return receiver | {pair.text: of(pair.value) for pair in call.keywords}
    is_text = call.text == "fetch" and (text := string(code, call)) != HOLE
    return text if is_text else call


def _is_symbol(code: Code, term: Term) -> bool:
    text, above = code.text(term.path), term.parent
    is_in_words = above is not None and text.startswith((b"%w", b"%W"), above.start)
    return not is_in_words and not text.startswith((b'"', b"'"), term.start)


def _written(text: str, term: Term, is_symbol: bool) -> Written:
    made = Written(text)
    made.term, made.is_symbol = term, is_symbol
    return made


def arguments(code: Code, call: Term, variables: Variables) -> tuple[list[Any], dict[str, Any]]:
    """In `get "a" => "b#c"`, the path becomes an argument, and its value the option `=>`."""
    given: list[Any] = []
    options: dict[str, Any] = {}
    for part in call.parts[1:]:
        held = part.value if part.kind in ("pair", "spread") else None
        value = evaluate(code, held or part, variables)
        if part.kind == "pair":
            key = evaluate(code, part.parts[0], variables)
            is_path = not given and not getattr(key, "is_symbol", False)
            given += [key] if is_path else []
            options["=>" if is_path else text_of(key)] = value
        elif isinstance(value, dict):
            options |= value
        elif part.kind == "spread":
            given += value if isinstance(value, list) else []
        elif part.kind != "function":
            given.append(value)
    return given, options
