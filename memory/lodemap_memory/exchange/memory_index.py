"""Find the notes in a `MEMORY.md`, which lists the files beside it and may also state facts.

## Gotchas
- [Testing](testing.md) - how to run them     a pointer: `testing.md` is the note
- The API tests need Redis                    a gotcha with the title "Gotchas"
  - on port 6380                              a part of that note
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lodemap_memory.exchange import markdown
from lodemap_memory.model import Kind

_KINDS: dict[str, Kind] = {
    "preference": "preference",
    "decision": "decision",
    "todo": "todo",
    **dict.fromkeys(("rule", "convention", "feedback"), "rule"),
    **dict.fromkeys(("gotcha", "pitfall", "caveat"), "gotcha"),
    **dict.fromkeys(("reference", "link"), "reference"),
}
_HEADING = re.compile(r" {0,3}#{1,6}\s+(.*)|\*\*([^*]{1,60})\*\*:?$")
_BULLET = re.compile(r"[-*+\u2022]\s+")
_ITEM = re.compile(rf"\s*(?:{_BULLET.pattern}|\d+[.)]\s|\|)")
_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*$")
_RULER = re.compile(r"[-*_=\s]{3,}$")
_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_FILE = re.compile(
    r"\[.{0,200}?\]\(<?(?:\./)?(?P<link>[^():#>]{1,200}\.md)[^()]{0,200}\)"
    r"|\[\[(?P<wiki>[^\]|#]{1,200})|(?<![\w./-])(?:\./|memory/)?(?P<bare>[\w./-]{1,200}\.md)\b"
)
_FILLERS = re.compile(r"\b(?:see|also|read|full|more|details?|notes|in|for|are|is)\b|\d", re.I)
_ABOUT_ITSELF = re.compile(
    r"\b(?:memories|this\s(?:file|index)|(?:memory|per)\s(?:files?|entry))\b"
)
_LONGEST_LABEL = 3
_LONGEST_TITLE = 100


class Entry(NamedTuple):
    line: int
    heading: str
    text: str

    @property
    def kind(self) -> Kind:
        """By the heading's last word: "Key decisions" are decisions, "Decision engine" is not."""
        words = re.findall(r"[a-z]+", self.heading.lower().partition("(")[0])
        return _KINDS.get(words[-1].removesuffix("s"), "fact") if words else "fact"


class _Block(NamedTuple):
    line: int
    heading: str
    parts: list[str]
    """Each is a paragraph, a list's item, a table's row or fenced code."""


def entries(document: str, files: Collection[str]) -> Iterator[Entry]:
    """`files` are the paths of the notes beside the index, from its folder."""
    body = markdown.parse(document)[1]
    first_line = 1 + document.count("\n") - body.count("\n")
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
    for number, (line, heading, parts) in enumerate(_blocks(body, first_line)):
        kept = [part for part in parts if not _is_pointer(part, files)]
        text = _without_bullet("\n".join(kept).strip())
        is_preface = not number and not _ITEM.match(parts[0]) and _ABOUT_ITSELF.search(text.lower())
        if re.search(r"\w", text) and not is_preface and (kept == parts or not _is_label(text)):
            yield Entry(line, heading[:_LONGEST_TITLE], text)


def _blocks(body: str, first_line: int) -> list[_Block]:
    """A bullet or a paragraph, with what is indented under it, fenced after it or led in by it."""
    blocks: list[_Block] = []
    heading, fence, before = "", "", ""
    parts: list[str] = []
    for number, line in enumerate(map(str.rstrip, body.split("\n")), first_line):
        opening = _FENCE.match(line)
        if fence:
            parts[-1] += f"\n{line}"
            fence = "" if opening and opening[1].startswith(fence) else fence
        elif found := _HEADING.match(line):
            heading, parts = (found[1] or found[2]).strip("#*: \t"), []
        elif _RULER.match(line):
            if len(parts) == 1 and parts[0] == before and not _ITEM.match(before):
                heading = blocks.pop().parts[0]
            parts = []
        elif line:
            fence = opening[1] if opening else ""
            if parts and before and not (fence or _ITEM.match(line) or _FILE.match(line)):
                parts[-1] += f"\n{line}"
            elif parts and (fence or _belongs(line, parts)):
                parts.append(line)
            else:
                blocks.append(_Block(number, heading, parts := [line]))
        before = line
    return blocks


def _belongs(line: str, parts: list[str]) -> bool:
    """Numbered steps and a table's rows mean little apart."""
    first = parts[0]
    if len(line) - len(line.lstrip()) > len(first) - len(first.lstrip()) + 1 or line[0] == "\t":
        return True
    is_led_in = first.rstrip("*").endswith(":") and not _ITEM.match(first)
    if _BULLET.match(line.lstrip()):
        return is_led_in
    is_continued = is_led_in or bool(_ITEM.match(first) and not _BULLET.match(first.lstrip()))
    return bool(_ITEM.match(line)) and is_continued


def _is_pointer(part: str, files: Collection[str]) -> bool:
    """It starts with a note's file, or with a label for one. A fact may cite one too."""
    if _FENCE.match(part.partition("\n")[0]) or not (found := _FILE.search(part)):
        return False
    name = unquote(found["link"] or found["bare"] or f"{found['wiki']}.md")
    # A link in the index's own form is a pointer even if its file is gone.
    if name not in files and not (found["link"] and "/" not in name):
        return False
    lead = _FILLERS.sub("", part[: found.start()])
    if not (words := re.findall(r"\w+", lead)):
        return True
    is_labelled = re.search(r"[:|\u2013\u2014\u2192>-][\s*`]*$", lead)
    return bool(is_labelled) and len(words) <= _LONGEST_LABEL


def _is_label(text: str) -> bool:
    """What only introduced pointers, such as the head of their table."""
    is_head = text.startswith("|") and text.count("\n") < 2
    return is_head or text.rstrip("*").endswith(":") or len(text.split()) <= _LONGEST_LABEL


def _without_bullet(text: str) -> str:
    return text[found.end() :] if (found := _BULLET.match(text)) else text
