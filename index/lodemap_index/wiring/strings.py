"""Work out the strings that a term may be. A part that is not known is a `HOLE`."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import Final

from lodemap_index.model.terms import Term
from lodemap_index.wiring.code import Code
from lodemap_index.wiring.flow import Source, follow

HOLE: Final = "\0"

_MOST: Final = 16
_DEEPEST: Final = 10
_MOST_PARTS: Final = 200
"""That are followed for one string. One that is built from itself has millions."""
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+#0-9.]*[a-z]|\{[\w:?!.]*\}")
_FORMATTING = ("%", "format", "formatted", "Sprintf", "sprintf", "Format")
_SAME_TEXT = ("str", "String", "to_string", "to_owned", "toString", "to_s", "as_str", "into")
_VERB = re.compile(r"(?i)(?:http\.method|\w*methods?\.)(get|post|put|patch|delete|head|options)")
_WITH_DEFAULT = ("getenv", "get", "env", "fetch", "getProperty", "getOrDefault")
_TRIMMING = {"strip": str.strip, "rstrip": str.rstrip, "lstrip": str.lstrip}


def strings(code: Code, term: Term | None) -> list[str]:
    """At least one, but for a missing term."""
    return Strings(code, to_callers=True).of(Source(term)) if term else []


def string(code: Code, term: Term | None, default: str = "") -> str:
    """The one that is best known."""
    return min(strings(code, term), key=lambda text: text.count(HOLE), default=default)


class Strings:
    def __init__(self, code: Code, to_callers: bool) -> None:
        self._code, self._to_callers = code, to_callers
        self._parts = 0
        self.unfilled: list[Term] = []
        """The parameters that it has left holes for."""

    def of(self, source: Source, depth: int = 0) -> list[str]:
        self._parts = self._parts + 1 if depth else 0
        goes_on = depth < _DEEPEST and self._parts < _MOST_PARTS
        ends = follow(self._code, source, self._to_callers) if goes_on else []
        found = (text for end in ends[:_MOST] for text in self._spelled(end, depth + 1))
        return list(dict.fromkeys(found))[:_MOST] or [HOLE]

    def _spelled(self, source: Source, depth: int) -> Iterator[str]:
        term, given = source
        if term.kind == "text" or (term.kind == "constant" and term.text.isdigit()):
            yield term.text
        elif term.kind == "join":
            options = [self.of(Source(part, given), depth) for part in term.parts]
            yield from map("".join, islice(product(*options), _MOST))
        elif term.kind == "call":
            yield from self._returned(source, depth)
        elif term.receiver and (verb := _VERB.fullmatch(f"{term.receiver.text}.{term.text}")):
            yield verb[1].upper()
        elif term.kind != "constant":  # A null is the lack of a string.
            holders = [source]
            if term.kind == "member" and not self._to_callers:
                holders = follow(self._code, Source(term.parts[0], given), to_callers=False)
            self.unfilled += [
                t for t, filled in holders if t.kind == "parameter" and t not in filled
            ]
            yield HOLE

    def _returned(self, source: Source, depth: int) -> list[str]:
        """By the standard library, whose functions are much alike in every language."""
        call, given = source

        def of(term: Term) -> list[str]:
            return self.of(Source(term, given), depth)

        receiver, arguments = call.receiver, call.arguments
        if call.text in _FORMATTING:
            is_method = receiver and (not arguments or of(receiver) != [HOLE])
            template, *rest = (
                [receiver, *arguments] if receiver and is_method else arguments or [call]
            )
            if template != call:
                named = {pair.text: of(pair)[0] for pair in call.keywords}
                options = islice(product(of(template), *map(of, rest)), _MOST)
                return [_filled(text, values, named) for text, *values in options]
        elif call.text in _SAME_TEXT and (inner := next(iter(arguments), receiver)):
            return of(inner)
        elif call.text == "Join" and receiver and receiver.text in ("path", "filepath"):
            joins = islice(product(*map(of, arguments)), _MOST)
            return [re.sub("/+", "/", "/".join(filter(None, each))) for each in joins]
        elif call.text in _WITH_DEFAULT and len(arguments) == 2 and arguments[0].text.isupper():
            return of(arguments[1])  # An environment variable that is not set.
        elif call.text in _TRIMMING and receiver and [each.kind for each in arguments] == ["text"]:
            return [_TRIMMING[call.text](text, arguments[0].text) for text in of(receiver)]
        elif call.text.startswith("replace") and receiver and len(arguments) == 2:
            return [_replaced(text, arguments[0], of(arguments[0])[0]) for text in of(receiver)]
        elif call.text == "join" and receiver and receiver.kind == "list" and arguments:
            return [of(arguments[0])[0].join(of(part)[0] for part in receiver.parts)]
        elif call.text == "URL" and arguments and not call.keywords:
            is_address = [text.startswith(("/", HOLE, "http")) for text in of(arguments[0])]
            return of(arguments[0]) if all(is_address) else [f"{HOLE}/{of(arguments[0])[0]}"]
        return [HOLE]


def _replaced(text: str, sought: Term, spelled: str) -> str:
    """A placeholder may stay for what fills it, and slashes that are tidied away do no harm."""
    is_tidying = sought.kind == "constant" and re.fullmatch(r"/[\\/^$+*?&|\[\]]+/g?", sought.text)
    return text if is_tidying or spelled.startswith(("{", ":")) else HOLE


def _filled(template: str, values: list[str], named: dict[str, str]) -> str:
    rest = iter(values)

    def value(found: re.Match[str]) -> str:
        key = re.sub(r"^\{|[:!}].*", "", found[0]) if found[0].startswith("{") else ""
        if key.isdigit():
            return values[int(key)] if int(key) < len(values) else HOLE
        return named.get(key, HOLE) if key else next(rest, HOLE)

    return _PLACEHOLDER.sub(value, template)
