"""Read Razor, which goes back and forth between markup and C#, for its names, tags and directives.

What is not understood is passed over, and so is left to the search for mentions.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from lodemap_index.languages.rules import word_set
from lodemap_index.wiring.templates import Chain, Local, Step

TYPE: Final = ":"
"""Before a type as it is written, the name of a step that has a value of that type."""
ITEM: Final = "[]"
Scope = Mapping[str, Local]

_NAME = rb"[A-Za-z_]\w*"
_TYPE = rb"%b(?:\.%b)*(?:<[\w ,.<>?\[\]]{1,200}>)?\??(?:\[\])?" % (_NAME, _NAME)
_WORD = re.compile(_NAME)
_STEP = re.compile(rb"[?!]?\.(%b)" % _NAME)
_SPACED_STEP = re.compile(rb"\s*[?!]?\.(%b)" % _NAME)
_DECLARATION = re.compile(rb"(%b)\s+(%b)\s*(=(?![=>])|in\b|(?=[;,(){&|]|=>))\s*" % (_TYPE, _NAME))
_LAMBDA = re.compile(rb"(%b|\((?:\s*%b\s*,?)*+\))\s*=>" % (_NAME, _NAME))
_TOKEN = re.compile(
    rb"""@\*.*?(?:\*@|\Z)|//[^\n]*|/\*.*?(?:\*/|\Z)|@\$?"(?:[^"]|"")*"?|"(?:[^"\\\n]|\\.)*"?"""
    rb"|'(?:[^'\\\n]|\\.)'|@:|@?<(?=[A-Za-z])|\d\w*|\.\s*%b|%b|\S" % (_NAME, _NAME),
    re.S,
)
_DIRECTIVE = re.compile(rb"(page|model|using|inject|inherits|namespace|layout)\b(?! *\()[ \t]*(.*)")
_BLOCK = re.compile(rb"(if|for|foreach|while|switch|using|lock|try|do|code|functions)\b\s*(?=[({])")
_CLAUSE = re.compile(rb"\s*(?:else\s+if|else|catch|finally|while)\b\s*(?=[({])")
_TAG = re.compile(rb"<(/?)([A-Za-z][\w.:-]*)")
_ATTRIBUTE = re.compile(rb"""\s*(?:(/?>|<|\Z)|(@?[\w:.-]+)\s*=\s*(["']?)|(@)|[^\s@<>/]+|.)""", re.S)
_HOLDS_CODE = re.compile(
    r"\S+ (@(on\w+|bind(-\w+)?|ref|key)(:(get|set|after))?|asp-items)|partial model"
)
_OF_MODEL = ("asp-for", "asp-validation-for")
_VOID = word_set("area base br col embed hr img input link meta source track wbr")
_KEYWORDS = word_set(
    "and as async await break case catch const continue default do else false finally for foreach"
    " if in internal is lock new not null or out override private protected public readonly ref"
    " required return static switch throw true try typeof using virtual when while with yield"
)
_OVER_ELEMENTS = re.compile(
    r"Where|Select(Many)?|Any|All|Count|Sum|(Min|Max)(By)?|Average|(First|Last|Single)(OrDefault)?"
    r"|(Order|Then)By(Descending)?|(Group|Distinct)By"
)
_DEEPEST: Final = 80


class Word(NamedTuple):
    text: str
    start: int
    end: int


class Tag(NamedTuple):
    name: Word
    attributes: dict[str, tuple[Word, Word]]
    is_closing: bool = False


@dataclass
class Scan:
    chains: list[Chain] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    types: list[Word] = field(default_factory=list)
    directives: dict[str, list[Word]] = field(default_factory=lambda: defaultdict(list))
    members: dict[str, str] = field(default_factory=dict)
    """The types of what `@code` and `@inject` declare."""
    calls: list[tuple[str, list[Word]]] = field(default_factory=list)
    """Each with the strings that its arguments start with; `Layout = "x"` is one too."""


def scan(text: bytes) -> Scan:
    scanner = _Scanner(text)
    scanner.markup({}, 0)
    return scanner.found


class _Scanner:
    def __init__(self, text: bytes) -> None:
        self._text, self._at, self.found = text, 0, Scan()

    def _take(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        found = pattern.match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found

    def _takes(self, pattern: bytes) -> bool:
        return bool(self._take(re.compile(pattern)))

    def _word(self, start: int, end: int) -> Word:
        return Word(self._text[start:end].decode(errors="replace"), start, end)

    def markup(self, scope: Scope, depth: int, is_one_element: bool = False) -> None:
        outer, opened = "", 0
        while self._at < len(self._text):
            scope = self._content(scope, rb"<", depth)
            if (start := self._take(_TAG)) is None:
                self._at += 1
                continue
            tag = Tag(self._word(*start.span(2)), {}, bool(start[1]))
            self.found.tags.append(tag)
            is_empty = self._attributes(tag, scope, depth) or tag.name.text in _VOID
            if tag.name.text in ("script", "style") and not tag.is_closing and not is_empty:
                self._content(scope, b"</" + start[2], depth)
            outer = outer or tag.name.text
            if tag.name.text == outer and not is_empty:
                opened += -1 if tag.is_closing else 1
            if is_one_element and opened <= 0:
                return

    def _content(self, scope: Scope, end: bytes, depth: int) -> Scope:
        """Text with C# in it, up to a pattern. An `@` after a word is in an address."""
        stop = re.compile(rb"@@|@\*|(?<!\w)@|@(?=\()|(%b)" % end)
        while (found := stop.search(self._text, self._at)) and found[1] is None:
            self._at = found.start() + 1
            scope = self._transition(scope, depth)
        self._at = found.start() if found else len(self._text)
        return scope

    def _attributes(self, tag: Tag, scope: Scope, depth: int) -> bool:
        """Whether the tag closes itself."""
        while (found := self._take(_ATTRIBUTE)) and found[1] is None:
            if found[4]:
                self._transition(scope, depth)
            elif found[2]:
                name, start = self._word(*found.span(2)), self._at
                if name.text in _OF_MODEL or (tag.name.text, name.text) == ("partial", "for"):
                    self._chain(scope, depth, [Step("Model", 0, 0)])
                elif found[3] and _HOLDS_CODE.fullmatch(f"{tag.name.text} {name.text}"):
                    self._code(scope, found[3], depth + 1)
                    continue
                self._content(scope, found[3] or rb"[\s>]", depth)
                tag.attributes[name.text] = name, self._word(start, self._at)
                self._at += len(found[3])
        self._at -= bool(found and found[1] == b"<")
        return bool(found and found[1] == b"/>")

    def _transition(self, scope: Scope, depth: int) -> Scope:
        """What follows an `@` in markup."""
        if self._takes(rb"@|(?s:\*.*?(?:\*@|\Z))"):
            return scope
        if self._takes(rb"\{"):
            return self._code(scope, b"}", depth + 1)
        if self._takes(rb"\("):
            self._code(scope, b")", depth + 1)
        elif block := self._take(_BLOCK):
            self._statement(scope, depth, block[1] in (b"code", b"functions"))
        elif self._starts_a_line() and (directive := self._take(_DIRECTIVE)):
            given = self._word(
                directive.start(2), directive.start(2) + len(directive[2].rstrip(b"; \t\r"))
            )
            self.found.directives[directive[1].decode()].append(given)
        else:
            self._takes(rb"await\s+")
            self._chain(scope, depth, [], is_implicit=True)
        return scope

    def _starts_a_line(self) -> bool:
        before = self._text[max(0, self._at - 40) : self._at - 1].rpartition(b"\n")[2]
        return not before.strip(b" \t\xef\xbb\xbf")

    def _statement(self, scope: Scope, depth: int, has_members: bool) -> None:
        while True:
            inner = self._code(scope, b")", depth + 1) if self._takes(rb"\(") else scope
            if self._takes(rb"\s*\{"):
                self._code(inner, b"}", depth + 1, has_members=has_members)
            if not self._take(_CLAUSE):
                return

    def _code(
        self,
        scope: Scope,
        closer: bytes,
        depth: int,
        parameter: Local = Local(),  # noqa: B008
        has_members: bool = False,
    ) -> Scope:
        """C#, up to a closer. `parameter` is what a lambda there is handed."""
        before, header = b"{", scope
        while depth < _DEEPEST and (token := _TOKEN.search(self._text, self._at)):
            text, self._at = token[0], token.start()
            if text.startswith(closer):
                self._at += 1
                break
            if found := self._take(_LAMBDA):
                names = [name.decode() for name in _WORD.findall(found[1])]
                scope = {
                    **scope,
                    **dict.fromkeys(names, Local()),
                    **dict.fromkeys(names[:1], parameter),
                }
            elif _WORD.match(text) and text.decode() not in _KEYWORDS:
                scope = self._named(scope, depth, before, has_members)
            elif text == b"@<" or (text == b"<" and closer == b"}" and before in b"{};:"):
                self._at = token.end() - 1
                self.markup(scope, depth + 1, is_one_element=True)
                text = b";"
            else:
                self._at = token.end()
                if text == b"@:":
                    self._content(scope, b"\n", depth + 1)
                    text = b";"
                elif text == b"@" and self._text.startswith(b"model ", self._at):
                    self._transition(scope, depth)
                elif text == b"{":
                    self._code(header if before == b"(" else scope, b"}", depth + 1)
                elif text in (b"(", b"["):
                    header = self._code(scope, b")" if text == b"(" else b"]", depth + 1)
            before = before if text.startswith((b"@*", b"//", b"/*")) else text
        else:
            self._at = len(self._text)
        return scope

    def _named(self, scope: Scope, depth: int, before: bytes, has_members: bool) -> Scope:
        """What starts with a name: a declaration, a key or a chain."""
        found = _DECLARATION.match(self._text, self._at)
        if found and found[2].decode() not in _KEYWORDS:
            self._at, written, name = found.end(), self._word(*found.span(1)), found[2].decode()
            self.found.types.append(written)
            local = Local(Chain([Step(TYPE + written.text, 0, 0)], {}))
            if written.text == "var":
                chain = self._chain(scope, depth, []) if found[3] else None
                is_whole = chain is not None and self._takes(rb"\s*(?=[;)])")
                local = Local(chain if is_whole else None, found[3] == b"in")
            if has_members:
                self.found.members[name] = written.text
            return {**scope, name: local}
        if layout := self._take(re.compile(rb'Layout\s*=\s*"([^"\n]*)"')):
            self.found.calls.append(("Layout", [self._word(*layout.span(1))]))
        elif before in (b"{", b",") and self._takes(rb"%b\s*(?:=(?!=)|:)" % _NAME):
            return scope  # It may be a member of what is being made, or a parameter's name.
        else:
            self._chain(scope, depth, [])
        return scope

    def _chain(
        self, scope: Scope, depth: int, steps: list[Step], is_implicit: bool = False
    ) -> Chain | None:
        found = _WORD.match(self._text, self._at)
        if found is None or found[0].decode() in _KEYWORDS:
            return None
        name: Word | None = self._word(*found.span())
        while name is not None:
            self._at = name.end
            steps.append(Step(*name, self._text.startswith(b"(", name.end)))
            if self._takes(rb"\("):
                self._arguments(scope, depth, steps)
            while self._takes(rb"\??\["):
                steps.append(Step(ITEM, 0, 0))
                self._code(scope, b"]", depth + 1)
            found = self._take(_STEP if is_implicit else _SPACED_STEP)
            name = self._word(*found.span(1)) if found and len(steps) < _DEEPEST else None
        self.found.chains.append(chain := Chain(steps, scope))
        return chain

    def _arguments(self, scope: Scope, depth: int, steps: list[Step]) -> None:
        start, strings, parameter = self._at, [], Local()
        while found := self._take(re.compile(rb'\s*"([^"\\\n]*)"\s*(?:,|(?=\)))')):
            strings.append(self._word(*found.span(1)))
        self._at, name = start, steps[-1].name
        self.found.calls.append((name, strings))
        if steps[0].name == "Html" and name.endswith("For"):
            parameter = Local(Chain([Step("Model", 0, 0)], {}))
        elif steps[1:] and _OVER_ELEMENTS.fullmatch(name):
            parameter = Local(Chain(steps[:-1], scope), is_element=True)
        self._code(scope, b")", depth + 1, parameter)
