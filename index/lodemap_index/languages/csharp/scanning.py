"""What can be read from a C# text without parsing it."""

import html
import re
from collections.abc import Iterator

from lodemap_index.lowering.comments import clean_comment

GLOBAL_USINGS = "(usings)"
"""Stands among a file's namespaces if it has `global using` directives."""
EXTENDS = "_extends_"
"""The implied name of a file with extension members."""
INDEXER = "_indexer_"

_NAMESPACE = rb"namespace\s+(?P<name>[\w.@\x80-\xff]+)"
_TYPE = rb"\b(?:class|struct|interface|enum|record|delegate)\s"
_PROSE = rb'//[^\n]*|/\*.*?\*/|""".*?"""|@\$?"(?:""|[^"])*"|"(?:\\.|[^"\\\n])*"|\'\\?.\'|#[^\n]*'
_OPENING = re.compile(_NAMESPACE + rb"(?=\s*[;{/#])")
_TOKEN = re.compile(rb"(?s)%b|%b\s*(?P<whole>;)?|(?P<type>%b)|[{}]" % (_PROSE, _NAMESPACE, _TYPE))
_AFTER_THE_END = re.compile(rb"\n}(?:\s|//.*|#.*)*+[^\s]")
_GLOBAL_USING = re.compile(rb"global\s+using\s")
_EXTENSION = re.compile(rb"this\s+[\w(@]|extension\s*[(<]")
_ATTRIBUTES = re.compile(rb"\[\s*(?:\w+\s*:\s*)?[A-Za-z](?:[^\[\]]|\[[^\[\]]*\])*\]")
_ATTRIBUTE = re.compile(rb"[\[,.:]\s*([A-Za-z]\w*)(?=\s*[\](,<])")


def namespaces(text: bytes) -> list[str]:
    """The full names of the namespaces that a text declares in."""
    marks = [GLOBAL_USINGS] if _GLOBAL_USING.search(text) else []
    found = list(_OPENING.finditer(text))
    if not found:
        return ["", *marks]
    head = re.sub(rb"(?s)" + _PROSE, b"", text[: found[0].start()])
    if len(found) == 1 and not re.search(_TYPE, head):
        is_whole = text[found[0].end() :].lstrip().startswith(b";")
        is_code = not text[text.rfind(b"\n", 0, found[0].start()) + 1 : found[0].start()].strip()
        if is_code and (is_whole or not _AFTER_THE_END.search(text)):
            return [_name(found[0]), *marks]
    return [*_nested(text), *marks]


def _name(match: re.Match[bytes]) -> str:
    return match["name"].decode(errors="replace")


def _nested(text: bytes) -> Iterator[str]:
    opened: list[tuple[str, int]] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        if token["name"]:
            # The branches of an `#if` may each open a namespace, so the nesting can mislead.
            opened = [(name, level) for name, level in opened if level < depth]
            yield _name(token)
            opened.append((_name(token), -1 if token["whole"] else depth))
            yield ".".join(name for name, _ in opened)
        elif token["type"] and not opened:
            yield ""
        elif token[0] == b"{":
            depth += 1
        elif token[0] == b"}":
            depth -= 1
            opened = [(name, level) for name, level in opened if level < depth]


def implied_names(text: bytes) -> set[str]:
    listed = b"".join(_ATTRIBUTES.findall(text))
    names = {f"{name.decode()}Attribute" for name in _ATTRIBUTE.findall(listed)}
    if _EXTENSION.search(text):
        names.add(EXTENDS)
    return names | {INDEXER} if b"[" in text else names


def clean_doc(comment: str) -> str:
    """A doc comment's XML as plain text."""
    text = re.sub(
        r'<\w+\s+(?:cref|name|langword|href)="([^"]*)"\s*/>', r"\1", clean_comment(comment)
    )
    text = re.sub(r'<(?:param|typeparam|exception)\s+\w+="([^"]*)"\s*>', r"\1: ", text)
    text = re.sub(r"</?[a-z]+(?:\s[^<>]*)?/?>", "", text.replace("<returns>", "Returns: "))
    return html.unescape(re.sub(r"\n\s*\n", "\n", text)).strip()
