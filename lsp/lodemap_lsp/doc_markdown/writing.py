"""Write Markdown in which text stays text. Nothing else in the package makes markup of text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

_ADDRESS = re.compile(
    r"""(?P<web>\bhttps?://(?:[^\s<>`"()\[\]]|\([^\s<>`"()]*\))+(?<![.,;:!?'*_]))
    | \b[a-z]{2,12}://[^\s<>`]*[\w/] | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+""",
    re.X | re.I,
)
_MARKUP = re.compile(
    r"[\\`*\[\]<~|]|\b_+|_+\b|&(?=#?\w+;)|\$(?=\()"
    # An editor that took these for the start of an address would swallow the escapes after them.
    r"|:(?=//)|(?<=www)\.|(?<=[\w.+-])@",
    re.I,
)
_BLOCK_START = re.compile(r"(?m)^ *(\d*)((?<=\d)[.)](?= |$)|(?<!\d)(?:[#>=+-]|:(?=-)))")


def escaped(words: str) -> str:
    """Only what could start markup, since some editors show the backslashes."""
    return _MARKUP.sub(lambda found: "".join(f"\\{each}" for each in found[0]), words)


def text(words: str) -> str:
    """Addresses on the web become links. Others become code, which no editor makes a link of."""
    parts, at = [], 0
    for found in _ADDRESS.finditer(words):
        address = f"<{_quoted(found[0])}>" if found["web"] else code(found[0])
        parts += [escaped(words[at : found.start()]), address]
        at = found.end()
    return joined([*parts, escaped(words[at:])])


def code(source: str) -> str:
    if not (source := " ".join(source.split())):
        return ""
    ticks, pad = _ticks(source, 1), " " if "`" in source else ""
    return f"{ticks}{pad}{source}{pad}{ticks}"


def link(label: str, address: str) -> str:
    """The label is Markdown already. It stands alone unless the address is on the web."""
    if not re.match(r"(?i)https?://\w", address):
        return label
    return f"[{label}]({_quoted(address)})" if label.strip() else f"<{_quoted(address)}>"


def emphasis(inner: str, marks: str) -> str:
    if not inner.strip() or inner.startswith("*"):
        return inner
    return f"{marks}{inner.strip()}{marks}" + (" " if inner.endswith(" ") else "")


def joined(parts: Iterable[str]) -> str:
    """Keeps neighbours from making something else, as `!` and a link would make an image."""
    whole = ""
    for part in filter(None, parts):
        if whole.endswith("!") and part[0] == "[":
            whole = whole[:-1] + "\\!"
        elif whole.endswith("`") and part[0] == "`":
            whole += " "
        whole += part
    return whole


def paragraph(inline: str) -> str:
    """Each line stays a line, and none starts a heading, a list or code."""
    lines = "  \n".join(filter(None, (line.strip() for line in inline.split("\n"))))
    return _BLOCK_START.sub(r"\1\\\2", lines)


def fenced(source: str, language: str) -> str:
    ticks = _ticks(source, 3)
    language = language if re.fullmatch(r"[\w+#-]+", language) else "text"
    return f"{ticks}{language}\n{source}\n{ticks}"


def item(marker: str, blocks: str) -> str:
    first, *rest = blocks.split("\n")
    indent = " " * (len(marker) + 1)
    return "\n".join([f"{marker} {first}", *(indent + line if line else "" for line in rest)])


def quotation(blocks: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in blocks.split("\n"))


def labelled(label: str, blocks: str, separator: str = " — ") -> str:
    """The label goes on the first line, if that is a paragraph's."""
    if not label or not blocks:
        return label or blocks
    is_block = re.match(r"```|- |\d+\. |>|\|", blocks)
    return f"{label}\n\n{blocks}" if is_block else f"{label}{separator}{blocks}"


def _ticks(source: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", source))])


def _quoted(address: str) -> str:
    return quote(address, safe="%/:?#@!$&'+,;=", errors="replace")
