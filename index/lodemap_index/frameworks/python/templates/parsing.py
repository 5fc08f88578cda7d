"""Read a template's tags: its chains of names, its own variables, and what else it names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Final, Literal, NamedTuple

from lodemap_index.frameworks.python.templates.scanning import (
    Tag,
    Token,
    listed,
    outermost,
    split,
    tags,
    within,
)
from lodemap_index.wiring.templates import Chain, Inclusion, Local, Step, Template

HelperKind = Literal["filter", "test", "tag", "global"]

_WORDS: Final = ("and", "or", "not", "in", "is", "if", "else", "as", "with", "only", "reversed")
_OPERATORS: Final = (*_WORDS[:7], *"+-*/~%,<>[", "==", "!=", "<=", ">=")
_SAME_ITEMS = (
    "sort dictsort dictsortreversed reverse list unique select reject selectattr rejectattr"
)
_KEEPING: Final = frozenset(_SAME_ITEMS.split())
_BINDING: Final = ("with", "trans", "blocktrans", "blocktranslate")
_INCLUDING: Final = ("extends", "include", "import", "from")
_LONGEST: Final = 20
_MOST_LOCALS: Final = 200


class Url(NamedTuple):
    name: Token
    tag_start: int
    end: int


class MacroParameter(NamedTuple):
    """In a macro, it stands for a variable of the context whose name no template can spell."""

    macro: str
    position: int
    name: str

    def local(self) -> Local:
        return Local(Chain([Step(" ".join(map(str, self)), 0, 0)], {}))

    @staticmethod
    def spelled_as(variable: str) -> "MacroParameter | None":
        macro, *rest = variable.split(" ")
        return MacroParameter(macro, int(rest[0]), rest[1]) if rest else None


class Invocation(NamedTuple):
    tokens: list[Token]
    first: int
    """The position of its first argument."""
    scope: Mapping[str, Local] | None
    """None within a macro, whose own parameters would have to be worked out first."""


@dataclass
class Page(Template):
    helpers: list[tuple[HelperKind, Token]] = field(default_factory=list)
    keywords: list[tuple[HelperKind, str, Token]] = field(default_factory=list)
    """Each with the name of what it is passed to, which may be a helper."""
    libraries: list[Token] = field(default_factory=list)
    urls: list[Url] = field(default_factory=list)
    calls: dict[str, list[Invocation]] = field(default_factory=dict)
    aliased: set[str] = field(default_factory=set)
    """The macros that it imports under other names."""


def parse(text: bytes, is_jinja: bool) -> Page:
    parser = _Parser(is_jinja)
    for tag in tags(text, spans_lines=is_jinja):
        if len(parser.scope) > _MOST_LOCALS:  # Each scope is a copy. The rest stays possible.
            break
        parser.read(tag)
    return parser.page


def arguments_of(call: Invocation) -> dict[int | str, Local]:
    """By position or by keyword."""
    parser, found = _Parser(is_jinja=True), dict[int | str, Local]()
    parser.scope = call.scope or {}
    for position, tokens in enumerate(listed(call.tokens, call.first)):
        keyword, value = split(tokens, "=")
        held = parser.expression(value or tokens) if call.scope is not None else Local()
        found[keyword[0].text if keyword and value else position] = held
    return found


class _Parser:
    def __init__(self, is_jinja: bool) -> None:
        self.page, self._is_jinja = Page(), is_jinja
        self.scope: Mapping[str, Local] = {}
        self._open: list[tuple[str, Mapping[str, Local]]] = []
        self._tag_start = self._typed = self._macros = 0

    def read(self, tag: Tag) -> None:
        name, tokens, self._tag_start = tag.name.text if tag.name else "", tag.tokens, tag.start
        if self._open and name in (f"end{self._open[-1][0]}", "else", "elif", "empty"):
            self._leave_branch(is_last=name.startswith("end"))
        if name in ("if", "for", "block", "macro", "call") or (
            name in _BINDING and self._opens(name)
        ):
            self._open.append((name, self.scope))
        if tag.name is None or name in ("if", "elif", "do"):
            self.expression(tokens)
        elif name == "for":
            self._loop(tokens)
        elif name in _BINDING and self._opens(name):
            self._bind(self._assignments(tokens))
        elif name in _INCLUDING:
            self._inclusion(name, tokens)
        elif self._is_jinja:
            self._jinja_tag(name, tokens)
        else:
            self._django_tag(tag.name, tokens)

    def _opens(self, name: str) -> bool:
        return name != "trans" or self._is_jinja

    def _leave_branch(self, is_last: bool) -> None:
        kind, before = self._open.pop() if is_last else self._open[-1]
        self._macros -= is_last and kind == "macro"
        if kind != "if":
            self.scope = before
            return
        # What a branch sets outlasts it, but the branch may not have been taken.
        self.scope = {n: v if before.get(n) is v else Local() for n, v in self.scope.items()}

    def _bind(self, added: Mapping[str, Local]) -> None:
        self._typed += len(added)
        is_typed = self._typed < _MOST_LOCALS  # Each may be worked out through all before it.
        self.scope = {**self.scope, **(added if is_typed else _unknown(added))}

    def _loop(self, tokens: list[Token]) -> None:
        targets, rest = split(tokens, "in")
        whole, condition = split(rest, "if", "recursive")
        chain = self.expression(whole).chain
        self._bind(_unknown([*_names(targets), "loop" if self._is_jinja else "forloop"]))
        if len(targets) == 1:
            self._bind({targets[0].text: Local(chain, is_element=True)})
        self.expression(condition)

    def _assignments(self, tokens: list[Token]) -> dict[str, Local]:
        """`a=x b=y`, or Django's older `x as a`."""
        starts = [position - 1 for position, token in outermost(tokens) if token.text == "="]
        if not starts or starts[0] < 0:
            value, names = split(tokens, "as")
            return dict.fromkeys(_names(names[:1]), self.expression(value))
        self.expression(tokens[: starts[0]])
        found = {}
        for start, end in pairwise([*starts, len(tokens)]):
            value = tokens[start + 2 : end]
            is_followed = value[1:] and value[-1].text in (",", "only", "count", "trimmed")
            is_cut = is_followed and value[-2].text not in (".", "|")
            found[tokens[start].text] = self.expression(value[:-1] if is_cut else value)
        return found

    def _inclusion(self, name: str, tokens: list[Token]) -> None:
        named, rest = split(tokens, "with", "without", "only", "as", "import", "ignore")
        self.expression(named)
        words = [token.text for token in tokens[len(named) :]]
        if self._is_jinja:
            inherits = "with" in words if name in ("import", "from") else "without" not in words
            given = {}
        else:
            inherits, given = "only" not in words[-1:], self._assignments(rest)
        outer = _unknown(self.scope) if self._macros else self.scope
        scope = {**outer, **given} if inherits else given
        for each in filter(None, (token.content for token in named)):
            self.page.inclusions.append(Inclusion(*each, scope, inherits))
        if name in ("import", "from"):
            self._bind(_unknown(_names(rest)))
            self.page.aliased.update(a.text for a, b in pairwise(rest) if b.text == "as")

    def _jinja_tag(self, name: str, tokens: list[Token]) -> None:
        if name == "set":
            targets, value = split(tokens, "=")
            held = self.expression(value)
            if len(targets) == 1 or all(token.text != "." for token in targets):
                self._bind(
                    {targets[0].text: held} if len(targets) == 1 else _unknown(_names(targets))
                )
        elif name in ("macro", "call"):
            starts = (position for position, token in outermost(tokens) if token.text == ")")
            has_parameters = name == "macro" or (tokens and tokens[0].text == "(")
            end = next(starts, 0) if has_parameters else 0
            self.expression(tokens[end:])
            self._bind(_unknown([*_names(tokens[:end]), "caller", "varargs", "kwargs"]))
            self._macros += name == "macro"
            for position, each in enumerate(listed(tokens, 2) if name == "macro" else ()):
                parameter = MacroParameter(tokens[0].text, position, each[0].text)
                if tokens[0].is_name and each[0].is_name and position < _LONGEST:
                    self._bind({parameter.name: parameter.local()})
        elif name == "filter":
            self.expression([Token("|", 0, 0), *tokens])
        elif name != "block":
            self.expression(tokens)

    def _django_tag(self, name: Token, tokens: list[Token]) -> None:
        if name.text == "load":
            first, library = split(tokens, "from")
            self.page.libraries += library or first
            kinds: tuple[HelperKind, ...] = ("filter", "tag") if library else ()
            self.page.helpers += [(kind, token) for token in first for kind in kinds]
        elif name.text == "filter":
            self.expression([Token("|", 0, 0), *tokens])
        elif name.text not in ("block", "endblock"):
            self.page.helpers.append(("tag", name))
            if name.text == "url":
                self._url(tokens)
            arguments, results = split(tokens, "as")
            self.expression(arguments)
            self.page.keywords += [
                ("tag", name.text, a) for a, b in pairwise(arguments) if b.text == "="
            ]
            self._bind(_unknown(_names(results)))

    def _url(self, arguments: list[Token]) -> None:
        follows = arguments[1].text if arguments[1:] else ""
        if arguments and (name := arguments[0].content) and follows not in ("|", "~", "+", "%"):
            self.page.urls.append(Url(name, self._tag_start, arguments[-1].end))

    def expression(self, tokens: list[Token]) -> Local:
        """Takes note of its parts, and gives what a variable would hold that is set to it."""
        chains: list[Chain] = []
        steps: list[Step] | None = None  # Of the chain that a dot would go on with.
        waiting: list[list[Step] | None] = []  # For a closing bracket.
        callees: list[tuple[HelperKind, str]] = []  # Likewise.
        texts, is_plain = ["", "", *(token.text for token in tokens), ""], True
        for position, token in enumerate(tokens):
            earlier, before, word, after = texts[position : position + 4]
            if not waiting and before != ".":
                is_plain &= word not in _OPERATORS and (before != "|" or word in _KEEPING)
            if word in ("(", "[", "{"):
                is_call = word == "(" and steps and not steps[-1].is_called
                if is_call and steps:
                    steps[-1] = steps[-1]._replace(is_called=True)
                    call = Invocation(tokens, position + 1, None if self._macros else self.scope)
                    self.page.calls.setdefault(before, []).append(call)
                if word == "(" and self._is_jinja and before in ("url_for", "url"):
                    self._url(within(tokens, position + 1))
                is_plain &= bool(waiting or is_call or earlier == "|")
                waiting.append(steps if is_call else None)
                is_global = earlier != "." and before not in self.scope
                callees.append(
                    ("filter", before)
                    if earlier == "|"
                    else ("global", before if is_global else "")
                )
                steps = None
            elif word in (")", "]", "}"):
                steps = waiting.pop() if waiting else None
                del callees[-1:]
            elif before == "." and token.is_name and steps and len(steps) < _LONGEST:
                steps.append(Step(*token))
            elif word != ".":
                steps = None
                is_plain &= before != "." or bool(waiting)
                if after == "=" and callees:
                    self.page.keywords.append((*callees[-1], token))
                if not token.is_name or before == "." or after == "=" or word in _WORDS:
                    continue
                if before == "|":
                    self.page.helpers.append(("filter", token))
                elif self._is_jinja and (before == "is" or (earlier, before) == ("is", "not")):
                    self.page.helpers.append(("test", token))
                else:
                    chains.append(Chain(steps := [Step(*token)], self.scope))
        self.page.chains += chains
        is_whole = is_plain and chains and chains[0].steps[0].start == tokens[0].start
        return Local(chains[0]) if is_whole else Local()


def _names(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens if token.is_name]


def _unknown(names: Iterable[str]) -> dict[str, Local]:
    return {name: Local() for name in names}
