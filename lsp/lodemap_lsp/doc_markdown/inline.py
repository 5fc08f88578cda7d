"""Read what is inside a paragraph: code, links, emphasis, roles and inline tags."""

import html
import re
from collections.abc import Callable, Mapping
from functools import cache

from lodemap_lsp.doc_markdown import writing
from lodemap_lsp.doc_markdown.styles import Style

BRACED = r"(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*"
"""Text whose braces are balanced."""
_LABEL = r"((?:[^\[\]]|\[[^\[\]]*\]){0,300})"
_NAME = re.compile(r"(?:\w+@)?[*&]?[A-Za-z_][\w.:/]*(?:<.*>)?(?:\(\)|!)?")
_DEEPEST = 4


class Inline:
    def __init__(self, style: Style, addresses: Mapping[str, str]) -> None:
        self.style, self.addresses = style, addresses
        self._depth = 0
        self._in_label = False

    def __call__(self, source: str) -> str:
        if self._depth > _DEEPEST:
            return self._text(source)
        self._depth += 1
        finder, rules = _rules(self.style)
        parts, at = [], 0
        for found in finder.finditer(source):
            pattern, write = rules[int(str(found.lastgroup)[1:])]
            if own := pattern.match(source, found.start()):
                parts += [self._text(source[at : found.start()]), write(self, own)]
                at = found.end()
        self._depth -= 1
        return writing.joined([*parts, self._text(source[at:])])

    def _text(self, source: str) -> str:
        words = re.sub(r"[^\S\n]+", " ", _decoded(source) if self.style.html else source)
        return writing.escaped(words) if self._in_label else writing.text(words)

    def link(self, label: str, address: str) -> str:
        was_in_label, self._in_label = self._in_label, True
        written = self(" ".join(label.split()))
        self._in_label = was_in_label
        return written if was_in_label else writing.link(written, address)

    def bracketed(self, found: re.Match[str]) -> str:
        label, reference = found[1], found[2]
        address = self.addresses.get((reference or label).lower(), "")
        is_name = self.style.bracket_links and _NAME.fullmatch(label)
        if address.startswith("http") or (address and not is_name):
            return self.link(label, address)
        if is_name:
            return writing.code(label.rpartition("@")[2])
        if re.fullmatch(r"`[^`]+`", label) or (reference and self.style.bracket_links):
            return self(label)
        rest = "" if reference is None else f"\\[{self(reference)}\\]"
        return f"\\[{self(label)}\\]{rest}"

    def role(self, found: re.Match[str]) -> str:
        role, target = found[1], " ".join(found[2].split())
        if titled := re.fullmatch(r"(.+?) ?<[^<>]+>", target):
            target = titled[1]
        elif target.startswith("~"):
            target = target[1:].rpartition(".")[2]
        if role in ("pep", "rfc"):
            return self._text(f"{role.upper()} {target}")
        if role in ("ref", "doc", "term", "abbr", "dfn", "guilabel", "emphasis"):
            return self._text(target)
        return writing.code(target.lstrip("!."))

    def reference(self, found: re.Match[str]) -> str:
        label, _, address = found[1].partition("<")
        address = "".join(address.rstrip(">").split())
        return self.link(label, address or self.addresses.get(" ".join(label.lower().split()), ""))

    def tag(self, found: re.Match[str]) -> str:
        name, inside = found[1].lower(), found[2].strip()
        if name in ("link", "linkcode", "linkplain", "see", "tutorial"):
            return self.target(inside)
        if name in ("code", "value", "systemproperty", "snippet"):
            return writing.code(inside.lstrip("#") if name == "value" else inside)
        if name == "return":
            return f"Returns {self(inside)}."
        return self._text(inside) if name == "literal" else self(inside)

    def target(self, inside: str) -> str:
        """Of a link, as in `List#add(int, E) the label`."""
        found = re.match(r"(?s)((?:[^\s|(]|\([^()]*\))*)[\s|]*(.*)", inside)
        target, label = found.groups() if found else ("", inside)
        if label or target.startswith("http"):
            return self.link(label, target)
        return writing.code(target.lstrip("#").replace("#", "."))

    def element(self, found: re.Match[str]) -> str:
        """`<a href>`, and the `<see cref>` and `<paramref name>` of C#."""
        attributes = dict(re.findall(r"""(\w+)\s*=\s*["']([^"']*)""", found[1]))
        label = found.groupdict().get("label") or ""
        if label or "href" in attributes:
            return self.link(label, _decoded(attributes.get("href", "")))
        name = attributes.get("cref") or attributes.get("langword") or attributes.get("name", "")
        name = re.sub(r"^\w:|`+\d+", "", _decoded(name))
        return writing.code(name.replace("{", "<").replace("}", ">"))


def _decoded(source: str) -> str:
    return re.sub(r"&#?\w+;", lambda found: re.sub(r"\s", " ", html.unescape(found[0])), source)


def html_code(source: str) -> str:
    """The text of a `<code>` or a `<pre>`."""
    source = re.sub(r"</?(?:code|a|b|i|em|strong|var|span|sup|sub)(?:\s[^<>]*)?>", "", source)
    return _decoded(re.sub(rf"\{{@(?:code|literal|link)\s({BRACED})\}}", r"\1", source))


_Write = Callable[[Inline, re.Match[str]], str]
_COMMON: list[tuple[str, _Write]] = [
    (r"(?<!`)```(?!`)(.+?)```(?!`)", lambda _, found: writing.code(found[1])),
    (r"(?<!`)``(?!`)(.+?)``(?!`)", lambda _, found: writing.code(found[1])),
    (r"(?<!`)`([^`]+)`(?!`)", lambda _, found: writing.code(found[1])),
    (
        rf"(?<![\w\]])!?\[{_LABEL}\]\(<?((?:[^\s()<>]|\([^\s()]*\))*)>?(?:\s+\"[^\"]*\")?\)",
        lambda inline, found: inline.link(found[1], found[2]),
    ),
    (r"\[\[([\w.#$]+)\]\]", lambda inline, found: inline.target(found[1])),
    (rf"(?<![\w\]])\[{_LABEL}\](?:\[([^\[\]]*)\])?(?!\w)", Inline.bracketed),
    (r"<([\w.+-]+@[\w.-]+)>", lambda _, found: writing.code(found[1])),
    (r"<(https?://[^\s<>]+)>", lambda inline, found: inline.link("", found[1])),
]
_STARS: list[tuple[str, _Write]] = [
    (
        r"(?<![\w*])\*\*(?![\s*])((?:[^*`]|`[^`]*`)+?)(?<!\s)\*\*(?![\w*])",
        lambda inline, found: writing.emphasis(inline(found[1]), "**"),
    ),
    (
        r"(?<![\w*])\*(?![\s*,)])((?:[^*`]|`[^`]*`)+?)(?<![\s(])\*(?![\w*])",
        lambda inline, found: writing.emphasis(inline(found[1]), "*"),
    ),
    (r"\\([*_`\[\]<>#|])", lambda _, found: writing.escaped(found[1])),
]
_MARKDOWN: list[tuple[str, _Write]] = [
    (
        r"(?<![\w/])_(?![\s_])([^_`]+)(?<!\s)_(?!\w)",
        lambda inline, found: writing.emphasis(inline(found[1]), "*"),
    ),
]
_REST: list[tuple[str, _Write]] = [
    (r"(?::[\w+-]{1,30}){0,2}:([\w-]{1,30}):`([^`]+)`", Inline.role),
    (r"(?<!`)`([^`]+)`__?(?!\w)", Inline.reference),
    (r"(?<!`)`~[\w.]*?(\w+)`", lambda _, found: writing.code(found[1])),
    (r"\[(\w+)\]_(?!\w)", lambda _, found: writing.escaped(f"[{found[1]}]")),
    (r"\b[CL]\{([\w.]+)\}", lambda _, found: writing.code(found[1])),
]
_TAGS: list[tuple[str, _Write]] = [(rf"\{{@(\w+)({BRACED})\}}", Inline.tag)]
_DOXYGEN: list[tuple[str, _Write]] = [
    (r"(?<!\w)[\\@](?:[acp]|ref)\s+([\w:.>*-]*\w(?:\(\))?)", lambda _, f: writing.code(f[1])),
    (r"(?<!\w)[\\@](?:b|e|em)\s+(\w+)", lambda inline, f: writing.emphasis(inline(f[1]), "*")),
]
_HTML: list[tuple[str, _Write]] = [
    (
        r"<(?i:code|tt|c|kbd|samp)>(.*?)</(?i:code|tt|c|kbd|samp)>",
        lambda _, found: writing.code(html_code(found[1])),
    ),
    (r"<(?:see|seealso|paramref|typeparamref)(\s[^<>]*)/>", Inline.element),
    (r"<(?i:a|see|seealso)(\s[^<>]*)>(?P<label>.*?)</(?i:a|see|seealso)>", Inline.element),
    (
        r"<(?:b|strong)>(.*?)</(?:b|strong)>",
        lambda inline, found: writing.emphasis(inline(found[1]), "**"),
    ),
    (
        r"<(?:i|em|var|cite|dfn)>(.*?)</(?:i|em|var|cite|dfn)>",
        lambda inline, found: writing.emphasis(inline(found[1]), "*"),
    ),
    (r"<(?i:br)\s*/?>", lambda _, found: "\n"),
    (r"<sup>", lambda _, found: "^"),
    (r"</?(?:sup|sub|span|small|u|font|img|inheritdoc|include)\b[^<>]*>", lambda _, found: ""),
]


@cache
def _rules(style: Style) -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], _Write]]]:
    """One pattern that finds the next piece of markup, and each rule, to read its groups."""
    rules = [
        *(_REST if style.rest else ()),
        *_COMMON,
        *(_STARS if style.markdown or style.rest else ()),
        *(_MARKDOWN if style.markdown else ()),
        *(_TAGS if style.tags else ()),
        *(_DOXYGEN if "\\" in style.tags else ()),
        *(_HTML if style.html else ()),
    ]
    finder = "|".join(f"(?P<r{number}>{pattern})" for number, (pattern, _) in enumerate(rules))
    return re.compile(finder, re.S), [(re.compile(each, re.S), write) for each, write in rules]
